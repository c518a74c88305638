help_heading_usage = 用法：
help_heading_commands = 命令
help_heading_arguments = 参数
help_heading_options = 选项
help_heading_examples = 示例：
help_unknown_language = 可选语言为 en 和 zh-CN
help_any_help = 显示帮助
help_any_version = 显示版本
help_any_lang = 界面语言，默认跟随系统
help_any_json = 输出 JSON，供脚本使用
help_any_path = 训练目录、其中的任意路径，或包含多个训练的文件夹
help_any_run = 训练目录或其中的任意路径；指定某一步的文件夹即选中该检查点

help = 查看 LeRobot 训练、检查点、分词器和数据集的仪表盘。不带命令时打开窗口。
help_examples = trainscope outputs/train
help_paths = 要打开的训练、分词器、数据集、日志或 dump 数据
help_demo = 打开内置演示
help_page = 启动后显示的页面或标签页
help_completions = 输出 shell 补全脚本
help_completions_examples = source <(trainscope completions bash)
help_completions_shell = shell 名称
help_inspect = 列出训练及其检查点和参数
help_inspect_examples = trainscope inspect outputs/train/act_cube/checkpoints/last
help_watch = 逐行输出现有检查点及之后的每次变化
help_watch_examples = trainscope watch outputs/train --json
help_watch_poll = 不使用文件事件，只靠轮询
help_any_vocab = 词表文件、含有词表的文件夹，或 Hub 缓存中的仓库名
help_any_pattern = 切分方式，用于未注明切分方式的词表文件
help_tokenize = 对文本分词
help_tokenize_examples = trainscope tokenize tokenizer.json "拿起方块"
help_tokenize_text = 文本；未给出文本或文件时读取标准输入
help_tokenize_file = 把整个文件当作一段文本
help_tokenize_jsonl = 逐行读取 `text` 字段
help_tokenize_add_special = 按分词器的设置添加 BOS/EOS
help_tokenize_specials_as_text = 把文本中的特殊 Token 当作普通文本
help_tokenize_count = 只输出 Token 数
help_vocab = 列出、下载、构建和比较词表
help_vocab_examples = trainscope vocab compare gpt2/ qwen/ --corpus corpus.txt
help_vocab_list = 按 ID 顺序输出全部 Token
help_vocab_list_examples = trainscope vocab list tokenizer.json
help_vocab_download = 把分词器下载到 Hub 缓存
help_vocab_download_examples = trainscope vocab download openai-community/gpt2
help_vocab_download_repository = Hub 上的仓库名
help_any_field = 文本所在的字段或列
help_any_document = 纯文本文件以什么为一篇文档
help_any_encoding = 文件编码，例如 gbk；默认为 UTF-8
help_any_corpus = 语料文件或文件夹
help_stats = 统计语料或 LeRobot 数据集
help_stats_examples = trainscope stats corpus.jsonl.gz --vocab tokenizer.json --seq-len 512
help_stats_paths = 语料文件、文件夹，或一个 LeRobot 数据集
help_stats_vocab = 词表；不指定时每个字符算一个 Token
help_stats_seq_len = 序列长度；none 表示每篇文档一个样本
help_stats_threads = 线程数，默认等于核心数
help_vocab_build = 从语料构建词表
help_vocab_build_examples = trainscope vocab build corpus.txt --kind bpe --size 8000 -o tokenizer.json
help_vocab_build_kind = 按字符（同 Keras）、按词（同 d2l）或字节级 BPE
help_vocab_build_output = .json 文件存为 tokenizer.json，其余每行一个 Token
help_vocab_build_min_freq = 低于此频次的不收入词表
help_vocab_build_reserved = 排在最前的保留 Token，可多次指定
help_vocab_build_split = --kind word 的切分单位
help_vocab_build_letters_only = 只保留英文字母并转为小写（不适用于 BPE）
help_vocab_build_size = 词表大小上限；BPE 默认为 8000
help_vocab_build_force = 覆盖已有文件
help_vocab_compare = 比较词表，也可以在语料上比较
help_vocab_compare_examples = trainscope vocab compare gpt2/ qwen/ --corpus corpus.txt --curve
help_vocab_compare_curve = 同时给出缩小词表后所需的 Token 数
help_metrics = 从日志和指标记录中读取训练指标
help_metrics_examples = trainscope metrics outputs/train/act_cube --csv
help_metrics_run = 训练目录，或单个日志、.wandb、事件文件、trainer_state.json
help_metrics_log = 额外的日志，可多次指定
help_metrics_csv = 以 CSV 输出全部数据点
help_diff = 列出训练或检查点之间不同的参数
help_diff_examples = trainscope diff outputs/train/a outputs/train/b
help_check = 判断检查点能否上机运行、能否续训；发现错误时退出码为 1
help_check_examples =
    trainscope check outputs/train/act
    trainscope check outputs/train/act/checkpoints/last --for inference
help_check_purpose = 只由这一项结论决定退出码
help_any_dataset = 数据集所在的文件夹（不在配置所写的位置时使用）
help_weights = 输出每个张量的统计量，以及相对另一个检查点的变化
help_weights_examples =
    trainscope weights model.safetensors
    trainscope weights outputs/train/act --against outputs/train/act/checkpoints/020000
help_weights_run = 训练、检查点或 .safetensors 文件
help_weights_against = 作为对比基准的权重
help_prompts = 输出策略实际收到的每条任务文本，以及被截掉的部分
help_prompts_examples =
    trainscope prompts outputs/train/smolvla
    trainscope prompts outputs/train/smolvla --task "把方块放进盒子"
help_prompts_vocab = 策略的分词器（检查点和 Hub 缓存里都没有时使用）
help_prompts_task = 用这条任务代替数据集中的任务，可重复
help_diverge = 找出两份 msprobe dump 最早出现差异的调用；找到根因时退出码为 1
help_diverge_examples =
    trainscope diverge dumps/target dumps/golden
    trainscope diverge compare_output --exclude-api Functional.dropout
help_diverge_target = 待测 dump；单独给出时为 msprobe compare 的结果文件或其文件夹
help_diverge_golden = 标杆 dump
help_diverge_exclude_api = 排除名称以此开头的调用（按点号分段匹配）
