weights_tensor = 张量
weights_type = 类型
weights_shape = 形状
weights_mean = 均值
weights_std = 标准差
weights_min = 最小值
weights_max = 最大值
weights_norm = 范数
weights_nan = NaN
weights_inf = 无穷值
weights_change = 变化
weights_total = 张量 { $tensors } · 参数量 { $elements } · 范数 { $norm } · NaN { $nan } · 无穷值 { $infinite }
weights_drift = 变化量为基准模型范数的 { $relative }（距离 { $norm }）
weights_unmatched = 有 { $count } 个张量（包括 { $tensor }）在两个模型中对不上，未计入变化

# Prompts
prompts_ignored = { $policy } 策略不使用任务文本
prompts_opaque = { $policy } 策略用自己的代码处理文本，因此无法显示提示词
prompts_cut_left = 上限 { $limit } 个 Token，超出时丢掉开头
prompts_cut_right = 上限 { $limit } 个 Token，超出时丢掉结尾
prompts_uncut = 提示词会补齐到 { $limit } 个 Token，更长的不会截断
prompts_side_assumed = 分词器旁没有 tokenizer_config.json，截断方向是推测的
prompts_used = { $tokens } / { $limit } 个 Token
prompts_used_between = { $least }–{ $tokens } / { $limit } 个 Token（随机器人状态变化）
prompts_lost = 丢失：{ $text }

# The tabs
tab_weights = 权重
tab_prompts = 提示词
weights_tensors = 张量
weights_history = 随训练的变化
weights_trained = 原始权重
weights_averaged = EMA
weights_filter = 搜索张量
weights_values = 参数量
weights_compare = 对比…
weights_compare_none = 不对比
weights_against = 对比 { $checkpoint }
weights_no_finite = 没有可绘制的有限值
history_none = 还没有可对比的权重
history_none_detail = 有两个结构相同的检查点后，这里会显示变化
history_explained = 每一层相对上一个检查点的变化量（占其范数的比例），点击格子可查看其中的张量
history_frozen = 冻结
history_exploding = 爆炸（超过 300%）
history_cell =
    { $layer }
    第 { $from } 步到第 { $to } 步：{ $change }
prompts_no_tokenizer = 找不到这个策略的分词器
prompts_no_tokenizer_detail = 检查点和 Hub 缓存里都没有 { $name }
prompts_download = 下载
prompts_choose = 选择分词器…
prompts_try = 输入一条任务试试
prompts_tasks = 数据集中有 { $count } 条任务，{ $cut } 条被截断
prompts_previous = 上一页
prompts_next = 下一页
prompts_fits = 未超限
prompts_may_be_cut = 可能截断
prompts_is_cut = 被截断
prompts_rewrite = 改写
prompts_to_playground = 在分词器中打开
prompts_best = 最好情况
prompts_worst = 最坏情况
