# transformers 模型与 Trainer 训练
overview_model = 模型
verdict_inference_of_model = 推理
train_group_memory = 精度与速度
train_group_generation = 生成
error_archive_cut = 文件不完整，缺少 torch.save 写入的结尾
    .fix = 请从原处重新复制，或改用其他检查点。
error_not_of_torch = 文件开头不像 torch.save 写出的内容
    .fix = 请从原处重新复制，或改用其他检查点。
error_bad_arguments = 文件不完整或已损坏，或其中不是 4 MB 和 200,000 个值以内的 Trainer 参数
    .fix = 请从本次训练的其他检查点复制。续训不需要这个文件。

# 结束符
finding_never_stops = 模型生成时停不下来：它用 { $token }（ID { $id }）结束回答，而 eos_token_id 是 { $stops }。
    .fix = 请把 { $id } 加入 generation_config.json 的 eos_token_id，该项可以是列表。
finding_turn_end_unheeded = 对话模板用 { $token }（ID { $id }）结束回答，而 eos_token_id 是 { $stops }。用这种对话训练出的模型答完后还会继续生成。
    .fix = 请把 { $id } 加入 generation_config.json 的 eos_token_id。只做续写的基础模型无需处理。
finding_end_token_unheeded = 对话能停下，纯文本却可能停不下：分词器用 { $token }（ID { $id }）结束文本，而 eos_token_id 是 { $stops }。
    .fix = 请把 { $id } 加入 generation_config.json 的 eos_token_id，该项可以是列表。
finding_turn_without_end = 对话模板在回答之后没有写任何特殊 Token，用这种对话训练出的模型学不会停下。
    .fix = 请在模板中用 eos_token 结束每个回答，或使用与该模板配套的分词器。
finding_chat_template_unusable = 对话模板无法使用：{ $cause }。无法判断模型回答之后能否停下。
    .fix = 请修复它，或从其他检查点或基础模型复制。
finding_end_unknown = 文件中没有同时写明文本的结束符和生成时等待的结束符，无法判断生成能否停下。
    .fix = 请设置 tokenizer_config.json 的 eos_token 和 generation_config.json 的 eos_token_id。
finding_generation_config_unusable = 生成配置无法加载：{ $cause }。transformers 不会报错，而是改用 config.json 中的设置。
    .fix = 请修复并另存为不带 BOM 的 UTF-8，或从其他检查点复制。

# 词表
finding_vocab_size_differs = vocab_size 是 { $size }，但 { $tensor } 有 { $rows } 行，加载时会报错。
    .fix = 请把 vocab_size 改为实际行数，或使用与这份配置一起保存的权重。
finding_tokenizer_too_small = 分词器只有 { $tokens } 个 ID，而 { $tensor } 有 { $rows } 行。如果它属于另一个模型，运行时不会报错，但输出是乱码。
    .fix = 请使用训练该模型的分词器。如果正是这一个，多出的行只是浪费内存。
finding_tokenizer_absent = 模型旁边没有分词器，因此没有检查 ID 范围和结束符。
    .fix = 请用 tokenizer.save_pretrained 保存到该文件夹，或用 trainscope check --vocab 指定。
finding_tokenizer_unread = Trainscope 无法读取这个分词器，因此没有检查：{ $cause }。
    .fix = 如果 transformers 能加载，则无需处理。tokenizer.json 格式可以检查。
finding_padding_beyond_embedding = pad_token_id 是 { $id }，但嵌入层只有 { $rows } 行，加载模型或处理带填充的批次时会报错。
    .fix = 请改为模型已有的 Token，或扩大嵌入层。
finding_padding_differs = pad_token_id 在这里是 { $id }，在模型的其他文件中是 { $other }。单条输入的回答不受影响。
    .fix = 如果要对批次做填充，请把它们改成一致。

# 权重与适配器
finding_model_unverified = 无法从配置推出这类模型应有的张量，缺失或形状不对的张量可能不会被发现。
    .fix = 请连同本次训练的其他检查点一起检查，或加载一次并查看 transformers 的警告。
finding_shards_unused = 文件夹中同时有 model.safetensors 和分片索引。即使分片更新，transformers 也只加载单个文件。
    .fix = 请删除之前保存时遗留的那一份。
finding_adapter_without_effect = 适配器是空的，或所有 lora_B 矩阵都是零，模型的回答与基础模型相同。
    .fix = 请改用其他检查点。使用 DeepSpeed ZeRO-3 或 FSDP 时，保存前要先汇集权重。
finding_adapter_of_other_base = 适配器与基础模型在 { $module } 处不匹配：有一方缺少该模块，或大小不同。
    .fix = 请把 adapter_config.json 中的 base_model_name_or_path 改为训练时所用的模型。
finding_adapter_resizes = 适配器的嵌入层有 { $rows } 行，基础模型的有 { $base_rows } 行，直接用 PeftModel.from_pretrained 加载会报错。
    .fix = 请先对基础模型调用 resize_token_embeddings，或改用 AutoPeftModel 加载。
finding_base_model_unnamed = 适配器没有写明基础模型，因此没有与之核对。
    .fix = 请设置 adapter_config.json 中的 base_model_name_or_path。

evidence_vocabulary = 分词器的 { $tokens } 个 ID 是否与嵌入层相符
evidence_end_token = 生成是否会在 { $token } 处停下
evidence_adapter = 适配器的模块和大小是否与基础模型相符
unchecked_end_learnt = 模型是否学会了输出结束符：它同时是填充符，有些 data collator 不对它计算损失
