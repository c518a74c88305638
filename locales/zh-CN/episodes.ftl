view_episodes = 回合与播放
view_figures = 统计
view_figures_with_problems = 统计 · { $count } 个问题
table_episode = 回合
table_episode_run = 用途
table_episode_flags = 标记
episode_named = 回合 { $episode }
episode_unflagged = 回合 { $episode } 未发现异常。
episode_unchecked = 回合 { $episode } 尚未查完：{ $lack }。
role_trained_on = 训练
role_held_out = 留出
role_unused = 未使用
split_summary = { $run } 用 { $trained } 个回合训练，留出 { $held } 个
job_viewing = 正在检查 { $name } 的相机画面
frame_saved = 已将该帧保存为 { $path }

flags_summary = 共 { $total } 个回合，{ $flagged } 个有标记
flags_summary_unchecked = 共 { $total } 个回合，{ $flagged } 个有标记，{ $unchecked } 个尚未查完
flags_viewing = 正在检查相机画面…
flags_none = 无
flags_joints_unchecked = 关节未检查
flags_cameras_unchecked = 相机未检查
flag_go_to = 跳到这一刻
flag_at_frame = 第 { $frame } 帧：{ $reason }
flag_name_short = 过短
flag_name_idle = 静止
flag_name_jump = 跳变
flag_name_non_finite = 非有限值
flag_name_frames_unusable = 缺少帧数据
flag_name_camera_dark = 画面过暗
flag_name_camera_frozen = 画面卡住
flag_name_video_unusable = 视频不可用
flag_short = 回合到此结束，只有 { $length } 帧，通常为 { $usual } 帧。
flag_idle = 机械臂从此处起静止，占整个回合的 { $percent }%。
flag_jump = { $feature } 的 { $joint } 在一帧内跳变 { $step }，而它的最大步幅通常为 { $usual }。
flag_non_finite = { $feature } 的 { $joint } 为 NaN 或无穷大。
flag_frames_unusable = 该回合的状态或动作缺失，或无法读取。
flag_camera_dark = { $camera } 连续 { $frames } 帧过暗。
flag_camera_frozen = 机械臂在动，{ $camera } 却连续 { $frames } 帧重复同一画面。
flag_video_unusable = { $camera } 的画面缺失、损坏，或与帧数据对不上。

left_out_count = 已排除 { $count } 个
left_out_tick = 排除回合 { $episode }
left_out_flagged = 勾选有标记的
left_out_clear = 全部取消
left_out_hint = 勾选回合，即可在下次训练中排除它们。
left_out_all = 没有可供训练的回合了。
left_out_copy = 复制 lerobot-train 的参数

error_episodes_elsewhere = 本机上找不到这次训练的数据集
    .fix = 请用 --dataset 指定它的文件夹。

help_episodes = 列出 LeRobot 数据集的回合及其标记，或保存其中一帧
help_episodes_examples =
    trainscope episodes data/so101_cams
    trainscope episodes data/so101_cams --episode 3 --frame 40 --camera observation.images.front -o frame.png
help_episodes_path = LeRobot 数据集，或使用它的一次训练
help_episodes_no_video = 只根据数值判断，不检查相机
help_episodes_episode = 要保存的帧所在的回合
help_episodes_frame = 要保存的帧，在回合内从 0 数起
help_episodes_camera = 相机，例如 observation.images.front
help_episodes_output = 要写入的 PNG 文件
help_episodes_force = 覆盖已有文件
help_episodes_ffmpeg = 优先于 PATH 使用的 ffmpeg
