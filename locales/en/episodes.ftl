view_episodes = Episodes and player
view_figures = Figures
view_figures_with_problems = Figures · { $count ->
        [one] 1 problem
       *[other] { $count } problems
    }
table_episode = Episode
table_episode_run = Run
table_episode_flags = Flags
episode_named = Episode { $episode }
episode_unflagged = Nothing unusual was found in episode { $episode }.
episode_unchecked = Episode { $episode } is not fully checked: { $lack }.
role_trained_on = Trained on
role_held_out = Held out
role_unused = Not used
split_summary = { $run } trained on { $trained } and held out { $held }
split_summary_none_held = { $run } trained on { $trained }
job_viewing = Looking at the cameras of { $name }
frame_saved = Saved the frame as { $path }

flags_summary = { $flagged } of { $total } episodes flagged
flags_summary_unchecked = { $flagged } of { $total } episodes flagged, { $unchecked } not fully checked
flags_viewing = Looking at the cameras…
flags_none = None
flags_joints_unchecked = joints unchecked
flags_cameras_unchecked = cameras unchecked
flag_go_to = Go to this moment
flag_at_frame = Frame { $frame }: { $reason }
flag_name_short = Too short
flag_name_idle = Idle
flag_name_jump = Jump
flag_name_non_finite = Not finite
flag_name_frames_unusable = No frames
flag_name_camera_dark = Dark camera
flag_name_camera_frozen = Frozen camera
flag_name_video_unusable = Unusable video
flag_short = the episode ends here, with a length of { $length } where { $usual } is usual.
flag_idle = the arm rests from here, for { $percent }% of the episode.
flag_jump = { $joint } of { $feature } leaps by { $step } in one frame, where its largest step is usually { $usual }.
flag_non_finite = { $joint } of { $feature } is NaN or infinite.
flag_frames_unusable = the state or the action of this episode is missing or cannot be read.
flag_camera_dark = { $camera } is dark for { $frames } frames.
flag_camera_frozen = { $camera } repeats one picture for { $frames } frames while the arm moves.
flag_video_unusable = the pictures of { $camera } are missing, damaged or out of step with the frames.

left_out_count = { $count } left out
left_out_tick = Leave out episode { $episode }
left_out_flagged = Tick the flagged
left_out_clear = Untick all
left_out_hint = Tick episodes to leave them out of the next training.
left_out_all = No episode is left to train on.
left_out_kept = Trains on { $kept } of { $total }
left_out_kept_after_run = Trains on { $kept } of { $total }; { $more } more { $more ->
        [one] was
       *[other] were
    } already left out by { $run }
left_out_still_flagged = { $count ->
        [one] 1 flagged episode is
       *[other] { $count } flagged episodes are
    } still included
left_out_still_unchecked = { $count ->
        [one] 1 included episode is
       *[other] { $count } included episodes are
    } not fully checked
left_out_still_viewing = Cameras are still being checked; more may be flagged
left_out_argument = Add this to your lerobot-train command
left_out_copy = Copy the argument for lerobot-train

error_episodes_elsewhere = this run's dataset was not found on this machine
    .fix = Point to its folder; on the command line, with --dataset.

help_episodes = List a LeRobot dataset's episodes with their flags, or save one frame
help_episodes_examples =
    trainscope episodes data/so101_cams
    trainscope episodes data/so101_cams --episode 3 --frame 40 --camera observation.images.front -o frame.png
help_episodes_path = A LeRobot dataset, or a run that trained on one
help_episodes_no_video = Judge by the numbers alone, and leave the cameras unchecked
help_episodes_episode = The episode of the frame to save
help_episodes_frame = The frame to save, counted from 0 in its episode
help_episodes_camera = The camera, such as observation.images.front
help_episodes_output = The PNG file to write
help_episodes_force = Replace an existing file
help_episodes_ffmpeg = The ffmpeg to try before those on the path
