activity_crashed = 已崩溃
activity_interrupted = 已中断

status_unknown = 未知
status_loss = 损失 { $loss }
status_old_loss = 损失 { $loss }（第 { $step } 步）
status_crashed = 训练在第 { $step } 步之后崩溃
status_crashed_early = 训练还没记录任何一步就崩溃了
status_interrupted = 训练在第 { $step } 步之后被中断
status_interrupted_early = 训练还没记录任何一步就被中断了
status_by_keyboard = 这通常是按了 Ctrl+C。
status_stalled = 自 { $time } 起再无动静
status_stalled_advice = 没有文件说明原因。进程可能卡住了，也可能被杀掉了（内存耗尽时常会如此）。续训前请先确认它已退出。
status_untold = 没有文件能说明它是否还在训练
status_untold_advice = 它还没训练到最后一步，最后一次更新是在 { $time }。续训前请先确认它的进程已退出。
status_untold_resume = 如果已经停止，可以续训
status_warning = 训练已完成，但收尾时出了错
status_warning_advice = 如果出错的是上传，Hub 上可能还没有这个模型。已保存在本机磁盘上的内容不受影响。
status_warning_badge = 收尾出错
status_diverged = 损失从第 { $step } 步起发散
status_diverged_advice = 请使用这一步之前的检查点，或从它以更低的学习率继续训练。
status_diverged_early_advice = 请以更低的学习率重新训练。
status_rate_jumped = 学习率在第 { $step } 步从 { $from } 突增到 { $to }。再次训练前，请先查明是什么调高了它。
status_diverged_badge = 第 { $step } 步起发散
status_resume = 从第 { $step } 步续训，这是最后一个未发现问题的检查点
status_resume_trainer = 要继续训练，请把 resume_from_checkpoint 设为 { $path }。
status_restart = 续训会恢复原来的学习率，因此下面的命令从第 { $step } 步的权重开始新的训练，学习率降为配置值的十分之一
status_restarted_before = 已经有一次名为 { $name } 的训练，请先查看它。{ $purpose }
status_restart_by_hand = 续训会恢复原来的学习率。要调低学习率，请用 { $path } 中的权重开始新的训练。
status_with_halved = { $purpose }；--{ $option } 已减半为 { $value }
status_folder_absent = 没有找到这次训练的文件夹，无法得知它有哪些检查点。如果文件夹已移到别处，请打开那里。
status_nothing_saved = 还没有保存过检查点，只能从头训练。
status_nothing_sound = 没有可用于续训的检查点，只能从头训练。

cure_gpu_memory = 显存不足。请调小 --batch_size，并用 nvidia-smi 看看是否有别的进程占用显存。
cure_gpu_memory_trainer = 显存不足。请调小 per_device_train_batch_size 并相应调大 gradient_accumulation_steps，或开启 gradient_checkpointing。
cure_host_memory = 内存不足。请调小 { $workers } 或批大小，或为任务分配更多内存。
cure_shared_memory = 数据加载器的共享内存不足。在 Docker 中请调大 --shm-size 或加上 --ipc=host；否则请调小 { $workers }。
cure_disk_full = 磁盘已满。请腾出空间（例如删除旧检查点的训练状态），并降低保存频率。
cure_loader_worker = 数据加载器的工作进程意外退出，多半是内存不足。请调小 { $workers }；设为 0 可以看到它本身的报错。
cure_video = 有视频无法解码。请重新下载或录制该文件；如果所有视频都无法解码，可以试试 --dataset.video_backend=pyav。
crash_gpu_memory = 显存不足
crash_host_memory = 内存不足
crash_shared_memory = 共享内存不足
crash_disk_full = 磁盘已满
crash_loader_worker = 数据加载进程退出
crash_video = 视频无法解码

changed_title = 与 LeRobot { $release } 默认值不同的参数
changed_none = 所有参数都是默认值。
changed_value = 本次训练
changed_default = 默认值

help_status = 显示各次训练是否仍在进行，以及结束的原因
help_status_examples = trainscope status outputs/train
help_status_paths = 训练目录，或包含它们的文件夹
