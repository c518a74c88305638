# 各版本接受什么
finding_config_unknown_key = 写出此检查点的 LeRobot { $release } 没有 { $key } 这个键，加载时会报错。分支版本或更新的版本可能接受它。
    .fix = { $similar ->
        [none] 删除这个键，或用写出它的代码加载。
       *[other] 如果本意是 { $similar }，请改正拼写；否则删除这个键。
    }
finding_config_bad_value = { $key } 的值是 { $value }，LeRobot 无法将它解析为该配置项的类型。
    .fix = 参照其他检查点或 LeRobot 默认值的写法；整数不要带小数点。
finding_config_refused = LeRobot { $release } 在 { $condition } 时会报错。此处 { $values }。
    .fix = 修改其中一个值。
finding_configs_disagree = { $key } 在此处是 { $value }，在 config.json 中是 { $other }，也没有其他检查点能说明训练用的是哪个。
    .fix = 把两处都改成启动训练时的值。
finding_crop_beyond_image = { $key } 大于 { $camera } 的画面，LeRobot 会拒绝加载。
    .fix = 改回训练时的裁剪尺寸。
finding_type_not_in_release = { $key } 是 { $name }，但 LeRobot { $release } 没有这个类型。
    .fix = 改回原值，或使用包含该类型的版本。
finding_type_of_plugin = { $key } 是 { $name }，LeRobot 的任何版本都没有这个类型。只有插件或分支版本注册了它才能加载。
    .fix = 在要加载它的机器上安装训练时用的软件包。
finding_release_newer = 配置中有多个键超出了 LeRobot { $release }（Trainscope 所知的最新版本）。它可能来自更新的版本，现按 { $release } 判定，不含这些键。
    .fix = 用训练它的 LeRobot 加载；更新 Trainscope 后即可检查新增的键。
finding_resume_trains_otherwise = { $key } 是 { $value }，而其他检查点是 { $before }。续训将使用新值。
    .fix = 若是有意修改，无需处理。
finding_wandb_run_lost = W&B 已启用，但配置中没有 wandb.run_id，续训时会在训练目录中查找 wandb/latest-run，找不到就报错。
    .fix = 把 wandb 目录一并复制过来，或续训时加上 --wandb.run_id 或 --wandb.enable=false。
finding_named_folder_gone = LeRobot 每次都要从 { $folder } 加载分词器或主干模型，但该目录已不存在。
    .fix = 把它放回原处，或在此文件中写上它的新位置或 Hub 上的名称。
finding_named_folder_elsewhere = LeRobot 每次都要从 { $name } 加载分词器或主干模型，但本机没有该目录。
    .fix = 在运行策略的机器上把它复制到该位置，或在此文件中写上它在 Hub 上的名称。

# 处理器
finding_processor_step_foreign = 处理器中的步骤 { $step } 不属于 LeRobot 的任何版本，本次训练的其他检查点也没有它。
    .fix = 从其他检查点复制该文件，或导入注册此步骤的代码。
finding_processor_step_added = 处理器中的步骤 { $step } 是其他检查点没有的，权重训练时并未经过它。
    .fix = 从本次训练的其他检查点复制该文件。
finding_processor_step_misplaced = 步骤 { $step } 出现了两次，或排在了它所依赖的步骤之前。
    .fix = 从本次训练的其他检查点复制该文件。
finding_processor_step_not_in_release = 写出此检查点的 LeRobot { $release } 没有处理器步骤 { $step }，加载时会报错。
    .fix = 使用与这些权重一同保存的处理器，或改用包含该步骤的版本。
finding_processor_step_of_plugin = Trainscope 所知的版本都没有处理器步骤 { $step }。只有插件、分支版本或更新的版本注册了它才能加载。
    .fix = 在要加载它的机器上安装训练时用的软件包。
finding_renamed_input_unscaled = { $feature } 从未被归一化，因为此版本仍把它的统计量存在数据集中的名称 { $column } 下。训练和推理在这一点上是一致的。
    .fix = 保持统计量不变，现在改名反而会破坏策略。LeRobot 0.7 会在新的训练中归一化改名后的输入。
finding_statistics_renamed = { $column } 的统计量在训练后被改名为 { $feature }。此版本训练时该输入未经归一化，现在却会被归一化。
    .fix = 使用保存时的原始状态文件。
finding_statistic_impossible = 统计量 { $key } 给出的范围为负，或在所有维度上都为零，真实数据不会如此。
    .fix = 从正常的检查点取回，或重新计算数据集的统计量。
finding_constant_joint = { $feature ->
        [action] 录制的动作中 { $joint } 始终为 { $value }，因此策略学不会转动该关节。
       *[other] { $feature } 中的关节 { $joint } 在全部数据中始终为 { $value }，归一化会把它的任何变动放大一亿倍。
    }
    .fix = 如果任务用不到该关节，且它确实保持不动，则无需处理；否则请录制该关节有运动的回合。

# 损失发散
finding_saved_after_leap = 损失在第 { $step } 步从约 { $level } 飙升，最高达 { $peak }，到保存检查点时仍未回落。
    .fix = 使用飙升之前的检查点，并从那里以更低的学习率继续训练。
finding_saved_after_non_finite = 损失从第 { $step } 步起不再是有限值，此检查点保存于那之后。
    .fix = 使用更早的检查点，并从那里以更低的学习率继续训练。
finding_loss_leapt_at_save = 损失在第 { $step } 步从约 { $level } 飙升至 { $peak }。日志无法说明这些权重是否受损。
    .fix = 等日志更多时再检查，或使用更早的检查点。
finding_weights_grew = 权重约为第 { $since } 步时的 { $times } 倍，只有训练发散才会如此。
    .fix = 使用权重增大之前的检查点，并从那里以更低的学习率继续训练。
finding_weights_outlandish = 许多权重矩阵的数值约为 { $size }，而正常训练应远小于 1。保存之前训练已经发散。
    .fix = 使用更早的检查点，或以更低的学习率重新训练。
finding_copied_from = 这是 { $source } 的副本，沿用在那里得出的检查结果。
    .fix = 移动权重时，请带上 trainscope_source.json。
finding_found_at_source = 这个模型在复制之前被查出 { $code }。
    .fix = 请检查原模型了解详情，并改为复制正常的检查点。如果已在副本中修复，请删除 trainscope_source.json。
finding_source_record_unreadable = 副本的来源记录已损坏，或出自更新版本的 Trainscope，因此无法得知原模型的检查结果。
    .fix = 请重新复制模型。
finding_source_record_foreign = 副本的来源记录描述的不是这份权重。
    .fix = 请重新复制模型。如果是有意替换了权重，请删除 trainscope_source.json。
finding_loss_ran_away = 损失在第 { $step } 步突然飙升，之后没有回落。最后一个正常的检查点在第 { $clean } 步。
    .fix = 请使用该检查点，或用它的权重以更低的学习率开始新的训练。
finding_loss_ran_away_early = 损失在第 { $step } 步突然飙升，之后没有回落，而且没有找到此前的正常检查点。
    .fix = 以更低的学习率重新开始。
verdict_last_sound = 最后一个正常的检查点在第 { $step } 步。
verdict_only_old = 仅限 LeRobot 0.3

# 依据
evidence_title = 已检查
evidence_files = 加载所需的文件是否齐全（共 { $count } 个文件）
evidence_release = 每个键、值和处理器步骤是否符合 LeRobot { $release }
evidence_second_config = config.json 与 train_config.json 是否一致
evidence_tensors = { $count } 个张量的名称和形状是否符合配置
evidence_values = 全部 { $count } 个权重值中有无 NaN、无穷大和成片的零
evidence_normalization = { $count } 个特征的归一化
evidence_loss = 保存时的训练损失
evidence_growth = 权重抽样中有无训练发散的迹象
evidence_neighbours = 与相邻 { $count } 个检查点是否一致
evidence_training_state = 优化器、调度器、随机状态和步数
evidence_dataset = 含 { $episodes } 个回合的数据集是否与训练相符
unchecked_title = 未能检查
unchecked_release = 配置中的键：没有文件能说明 LeRobot 的版本
unchecked_new_keys = 更新的版本新增的键
unchecked_settings = 不体现在权重中的配置（如 n_heads）：没有第二份配置可供比对
unchecked_tensors = 张量是否正是此模型所需的全部
unchecked_values = 权重的数值：尚未读取
unchecked_loss = 保存时的损失：没有日志覆盖到这一步
unchecked_dataset = 数据集：不在本机
unchecked_download = { $name }：LeRobot 加载时会下载它
unchecked_skill = 完成任务的效果：这无法从文件得知
finding_not_scanned = 尚未读取权重的数值或数据集的帧。
    .fix = 选中该检查点，或点击“全部检查”。
unchecked_frames = 数据集的帧和视频：尚未读取
findings_check_all = 全部检查
findings_code = 手册中此项的代码是 { $code }。
findings_check_all_hint = 读取尚未扫描的 { $count } 个检查点的权重
