root_place = 第 { $step } 步，{ $count ->
        [one] rank
       *[other] rank
    } { $ranks }
root_operator = { $place }：{ $call } 输入相同，{ $argument } 却不同
root_module = { $place }：模块 { $call } 输入相同，{ $argument } 却不同
root_communication = { $place }：{ $call } 的 { $argument } 不同，而参与对比的各 rank 输入都相同
root_input_data = { $place }：第一个调用 { $call } 的 { $argument } 就不同，说明两次运行的数据或权重不一致
root_unrecorded = { $place }：{ $call } 的 { $argument } 不同，而直到 { $after } 都一致，差异来自未被采集的代码或数据
root_unrecorded_in_module = { $place }：{ $module } 中未被采集的代码在 { $after } 之后改变了 { $call } 的 { $argument }
root_after_lone_call = { $place }：{ $call } 的 { $argument } 不同，而它之前的 { $lone } 只在一次运行中被调用
root_extra_call = { $place }：待测一侧多了一次 { $call } 调用；数值没有差异
root_missing_call = { $place }：待测一侧少了一次 { $call } 调用；数值没有差异
root_none = 参与对比的所有调用都完全一致
root_none_statistics = 参与对比的所有调用，统计量都一致
root_none_incomplete = 没有发现差异，但 dump 中有一部分无法对比
root_none_race = 没有根因：只有原地操作的输入校验值不同，这是 msprobe 在 CPU 上取值过晚造成的
root_none_recording = 数值没有差异；每个 step 和 rank 都是同样的调用只出现在一边，说明两边的采集方式不同

# Verdicts
diverge_identical = 一致
diverge_calls_differ = 调用不同
diverge_output_differs = 输出不同
diverge_input_differs = 输入不同
diverge_received = 由通信传入
diverge_incomplete = 不完整
diverge_received_from = 差异由 { $count ->
        [one] rank
       *[other] rank
    } { $ranks } 传入
diverge_race = 仅输入校验值不同（取值过晚所致）
diverge_race_short = 校验值过晚
diverge_only_target = 待测侧独有
diverge_only_golden = 标杆侧独有
diverge_both = 两边都有
diverge_at_side = { $place }（{ $side }）
diverge_ranks_verdict = { $count ->
        [one] rank
       *[other] rank
    } { $ranks }：{ $verdict }
diverge_no_checksums = dump 中没有校验值，只能对比统计量，可能漏掉差异。请在 msprobe 配置中设置 "summary_mode": "md5" 后重新采集。

# What is left out
diverge_left_out = 未参与对比的内容
rule_named = { $op }：{ $keys }（{ $remarks }）
rule_standard = 标准规则
rule_extended = 扩展规则
rule_off_source = 仅非 src 的 rank
rule_received = 仅 irecv 项
rule_left_out = { $rule }，{ $count } 个参数
rule_excluded = { $prefix }（手动排除），{ $count } 个调用
rule_applies = 按规则忽略：{ $rule }
rule_matches_nothing = 没有以 { $prefix } 开头的调用；前缀按点号分段匹配

# The box of a rank; a label may be 20 columns wide
box_api = 首个问题API
box_chain = API所在Module层级
diverge_chain = 所在模块层级
box_api_evidence = API分析依据
box_module = 首个问题Module
box_module_evidence = Module分析依据
box_verdict = 结论
box_last_equal = 最后一致的调用
box_non_finite = 首个非有限值
box_one_sided = 单边调用
box_stack = 调用栈
box_none = 无
box_matching = 一致的输入：{ $inputs }
box_more = 另有 { $count } 项

# The page
diverge_target = 待测
diverge_golden = 标杆
diverge_choose = 选择{ $side } dump…
diverge_chosen = { $side }：{ $name }
diverge_depths = dump 文件夹、step 文件夹或 rank 文件夹
diverge_empty = 找出两次运行从哪里开始不同
diverge_empty_detail = 用 msprobe 采集两次运行，再打开或拖入待测运行和标杆运行的 dump
diverge_or_results = 如果只有 msprobe compare 生成的 CSV 或 XLSX
diverge_open_results = 打开比对结果…
diverge_swap = 交换
diverge_close = 关闭对比
diverge_reload = 重新读取
diverge_save = 保存报告…
diverge_copy = 复制报告
diverge_rank = Rank { $rank }
diverge_cell = 第 { $step } 步，rank { $rank }：{ $verdict }
diverge_all = 全部
diverge_different = 有差异
diverge_filter = 筛选调用
diverge_no_calls = 这里没有可对比的调用
diverge_call = 调用
diverge_first = 首个差异
diverge_lone_calls = { $count } 个单边调用，首个为
diverge_golden_name = 在标杆运行中名为 { $name }
diverge_excluded = 已排除
diverge_excluded_by = 已按 { $prefix } 排除
diverge_exclude_call = 排除此调用
diverge_exclude_op = 排除同类调用
diverge_exclude_typed = 排除名称以此开头的调用
diverge_include = 恢复对比 { $prefix }
root_after_excluded = { $place }：{ $call } 的 { $argument } 不同；在它之前，已排除的 { $excluded } 就有差异
root_reordered = { $place }：两次运行调用 { $call } 的先后顺序不同；数值没有差异
root_non_finite = { $cause }，其中一次运行在这里首次出现 NaN 或无穷值
