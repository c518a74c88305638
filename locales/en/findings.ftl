finding_weights_unusable = The tensors cannot be loaded: { $cause }.
    .fix = Copy or download the file again, or use another checkpoint.
finding_policy_config_unusable = The model's config cannot be loaded: { $cause }.
    .fix = Copy config.json from another checkpoint of this run, or download it again. In LeRobot, train_config.json holds it as its policy section.
finding_processor_unusable = The processor file { $name } cannot be loaded: { $cause }.
    .fix = Download the model's whole folder again, or copy the file from another checkpoint of its run; processors do not change during training.
finding_train_config_unusable = The training config cannot be loaded: { $cause }.
    .fix = Copy train_config.json from another checkpoint of this run.
finding_training_state_unusable = A resume cannot load { $name }: { $cause }.
    .fix = Resume from another checkpoint, or start a new run from these weights (with --policy.path in LeRobot, or from_pretrained in transformers).
finding_ema_unusable = The averaged (EMA) weights cannot be loaded: { $cause }.
    .fix = Use pretrained_model, which is not affected. Without its state, a resume starts the average again.
finding_tokenizer_unusable = The tokenizer cannot be loaded: { $cause }.
    .fix = Copy it from another checkpoint of this run, or download it again.
finding_byte_order_mark = The file starts with a byte order mark, which Python's JSON reader refuses.
    .fix = Save it as UTF-8 without a BOM.
finding_still_writing = This checkpoint was written to in the last minute and may not be finished.
    .fix = Check it again when the save or copy is done.
finding_no_training_state = It has no training state, so its training cannot be resumed. Running it needs none.
    .fix = To train further, start a new run from its weights (with --policy.path in LeRobot, or from_pretrained in transformers).
finding_weights_alone = This file holds weights alone. Only their values can be checked, because a model also needs its config, and a policy its processors.
    .fix = Download the model's whole folder, and open that.
finding_weights_distributed = The weights are saved only as distributed shards, which inference does not load.
    .fix = Convert them with lerobot-convert-dcp.
finding_weights_unread = The weights are not in the safetensors format, so their tensors were not checked.
    .fix = Save them as safetensors to have them checked.
finding_config_changed = { $key } is { $value }, but the weights were trained with { $expected }.
    .fix = Set it back.
finding_action_steps_beyond_chunk = n_action_steps is { $steps }, more than the chunk_size of { $chunk } that the policy predicts.
    .fix = Lower n_action_steps to the chunk size or less.
finding_tensor_missing = { $count ->
        [one] The tensor { $tensor } is missing.
       *[other] { $count } tensors are missing, among them { $tensor }.
    } Loading only warns, and goes on with random values.
    .fix = Copy the weights again from their source, or use another checkpoint.
finding_tensor_of_shape_missing = The optimizer trained { $count ->
        [one] a tensor
       *[other] { $count } tensors
    } that the weights lack, the first of shape { $shape }. LeRobot only warns, and goes on with random values.
    .fix = Copy the weights again from their source, or use another checkpoint.
finding_tensor_extra = { $count ->
        [one] The tensor { $tensor } is
       *[other] { $count } tensors, among them { $tensor }, are
    } not part of the model, and will be ignored.
    .fix = This is harmless unless the file was meant for another model.
finding_tensor_shape = The tensor { $tensor } has the shape { $shape }, where the model needs { $expected }.
    .fix = Use the weights that were saved with this config.
finding_tensor_non_finite = { $count ->
        [one] The tensor { $tensor } holds
       *[other] { $count } tensors, among them { $tensor }, hold
    } values that are not finite (NaN: { $nan }, infinite: { $infinite }).
    .fix = Take an earlier checkpoint. If the run is yours, lower the learning rate or clip the gradients.
finding_processor_step_missing = The processor lacks its step { $step }.
    .fix = Copy the file from another checkpoint of this run.
finding_feature_not_normalized = The policy takes { $feature }, but the normalizer does not list it, so it arrives unscaled.
    .fix = Give the feature the same name in the processor and in config.json.
finding_mode_differs = norm_map has { $mode } for { $kind }, but the policy was trained with { $expected }.
    .fix = Set it back.
finding_statistics_absent = There are no statistics for { $feature }, so LeRobot silently leaves it unscaled.
    .fix = Copy the processor and its state file from a sound checkpoint, or rebuild them from the dataset's statistics.
finding_statistics_misnamed = The statistics of { $feature } are stored as { $found }, so LeRobot silently leaves it unscaled.
    .fix = Rename the tensors, or copy the file from a sound checkpoint.
finding_statistic_missing = The statistic { $key } is missing, and normalizing needs it.
    .fix = Take it from a sound checkpoint, or from the dataset's statistics.
finding_statistic_width = The statistic { $key } has { $width } values, where the feature has { $expected }.
    .fix = Use the statistics of the dataset that the policy was trained on.
finding_statistic_non_finite = The statistic { $key } holds { $value }, which spoils every value that it scales.
    .fix = Take it from a sound checkpoint, or compute the dataset's statistics again.
finding_statistic_differs = Value { $index } of { $key } is { $value }, but training used { $expected }.
    .fix = Copy the file from a sound checkpoint of this run.
finding_dataset_missing = The dataset is no longer where the config says.
    .fix = Put it back, or resume with --dataset.root set to its new place.
finding_dataset_elsewhere = The dataset { $name } is not at hand: the run was moved, or the dataset is on the Hub.
    .fix = Point to its folder (--dataset on the command line) to learn whether the run can be resumed.
finding_dataset_unusable = The dataset cannot be loaded: { $cause }.
    .fix = Copy or download the dataset again.
finding_dataset_version = The dataset has the format { $version }, but this run's LeRobot reads { $expected }.
    .fix = Use the dataset in the format that it had during training.
finding_dataset_lacks_feature = The policy takes { $feature }, but the dataset has only { $features }.
    .fix = Use the dataset that it was trained on, or map the names with --rename_map.
finding_dataset_feature_shape = { $feature } has the shape { $shape } in the dataset and { $expected } in the policy.
    .fix = Use the dataset that it was trained on, or mend meta/info.json.
finding_camera_unfed = The policy has a camera, { $camera }, that the dataset lacks; it is masked.
    .fix = If the dataset has it under another name, map that with --rename_map.
finding_base_model_unusable = The adapter's base model cannot be loaded: { $cause }.
    .fix = Put it back, or set base_model_name_or_path in adapter_config.json to its new place.
finding_base_model_elsewhere = The base model { $name } is not at hand: the run was moved, or the model is on the Hub or not saved as safetensors.
    .fix = Make sure that the machine that runs the adapter can load it.
finding_step_mismatch = The training state is of step { $value } (says { $key }), in the checkpoint of step { $step }. A resume goes on from the wrong place.
    .fix = Use the training state that was saved with these weights.
finding_optimizer_mismatch = The optimizer's state does not fit this model: { $key } is missing or of another size.
    .fix = Use the training state that was saved with these weights.
finding_optimizer_restarts = The state of the optimizer or of its scheduler is missing, so a resume starts the optimizer and its schedule again.
    .fix = To go on exactly, resume from a checkpoint that has optimizer.pt and scheduler.pt.
finding_last_not_a_link = last is not a link, so a resumed run dies right after its next save.
    .fix = Move last out of checkpoints, and resume from the step's folder.
finding_last_dangling = last points to a folder that does not exist.
    .fix = Name a step's folder in commands; the next save mends the link.
finding_tokenizer_too_large = The tokenizer has { $tokens } ids, but { $tensor } has only { $rows } rows; a token beyond them raises an error.
    .fix = Use the tokenizer that the model was trained with, or resize the embedding.
finding_task_cut = A task takes { $tokens } tokens and is cut to { $limit }: “{ $task }”
    .fix = Shorten it, or train with a larger --policy.tokenizer_max_length.
finding_old_layout = LeRobot 0.3 keeps the statistics inside the weights, and current LeRobot does not load that.
    .fix = { $migration ->
        [fails] Stay with that version. LeRobot's migration script does not handle a policy that reads the environment's state.
       *[works] Stay with that version, or make a copy for current LeRobot with lerobot.processor.migrate_policy_normalization.
    }
finding_retired_key = The config has eval_freq, which current LeRobot refuses on a resume.
    .fix = Resume with the version that trained it (0.5 or earlier).
finding_rate_at_floor = The learning rate reaches its floor of { $rate } at step { $step } of { $steps }, and stays there for most of the run.
    .fix = Set --policy.scheduler_decay_steps to the length of the run.
finding_split_never_evaluated = dataset.eval_split holds back { $split } of the episodes, but they are never evaluated.
    .fix = Set --eval_steps to how often to evaluate, or train on all episodes.
finding_loss_non_finite = The loss is not finite from step { $step } on. The last clean checkpoint is that of step { $clean }.
    .fix = Start a new run with a lower learning rate, from a checkpoint where the loss was still low.
finding_loss_non_finite_early = The loss is not finite from step { $step } on, and no checkpoint before that is clean.
    .fix = Start again with a lower learning rate, and look for NaN in the data.
finding_waiting_for_data = { $percent }% of each step goes to waiting for data.
    .fix = Raise --num_workers, or keep the dataset on a faster disk.
finding_disk_will_fill = The disk will be full at the save of step { $step }: { $free } is free, and each checkpoint takes { $each }.
    .fix = Free some space. The training_state folders of the older checkpoints take { $spare }, and only a resume from them needs those.

# Verdicts
verdict_inference = Runs on the robot
verdict_inference_off_robot = Loads and runs
verdict_resume = Resume
verdict_ok = OK
verdict_unknown = Unknown
verdict_wrong = Silently wrong
verdict_error = Fails
severity_error = Error
severity_warning = Warning
severity_note = Note
findings_steps = Steps { $steps }
findings_range = { $count } checkpoints, from step { $first } to { $last }
command_resume = Resume training
command_extend = Train further; set --steps to the new total
command_on_host = Run on { $host }
command_in_powershell = Run in PowerShell
command_simulate = Evaluate in simulation
command_robot = Run on the robot
command_migrate = Make the copy. It lands beside this folder, with _migrated after the name. Open it here to check it, even if the script ends in an error
command_saves_over = A resume from here saves over the later checkpoints of this run.
command_port = the port that lerobot-find-port tells.
command_id = the name that you calibrated with.
command_of_old_release = { $purpose }, with the older LeRobot that trained it
command_robot_type = the type that you calibrated with, such as so101_follower.
command_camera = the number or path that lerobot-find-cameras tells.
command_camera_size = with its height, the size in which the dataset was recorded.
command_fps = the fps in the dataset's meta/info.json. Another rate moves the arm too fast or too slowly.
command_task = the sentence that the episodes were recorded with.
command_locate_dataset = Point to its dataset, to fill in what that knows…
command_new_name = a name for the recording of this trial that you have not used before.
command_first_task = The run trained on several tasks, and the command names the first.
command_unsupplied = The policy also takes { $inputs }, which LeRobot's robots do not give. Without code of your own for that, the command fails.
command_copy_first = If the robot is on this machine, copy the model first.
verdict_scanning = Scanning…
verdict_unscanned = Not scanned
runs_verdicts =
    Newest checkpoint
    { $purpose }: { $inference }
    Resume: { $resume }
job_checking = Checking { $name }
job_scanning = Scanning the weights of { $name }
findings_title = Findings
findings_more = Show { $count } more
findings_to_prompts = Show the prompts
findings_to_curves = Show the curves
findings_to_tensor = Show the tensor
findings_to_checkpoint = Show the checkpoint
commands_title = Commands · { $checkpoint }
finding_tensor_zeroed = { $count ->
        [one] The tensor { $tensor } is
       *[other] { $count } tensors, among them { $tensor }, are
    } wholly or partly zeros, which an interrupted copy leaves and training does not.
    .fix = Copy the weights again from their source, or use another checkpoint.
finding_tensor_narrowed = { $count ->
        [one] The tensor { $tensor } has
       *[other] { $count } tensors, among them { $tensor }, have
    } been rounded to { $dtype }; the run's other checkpoints hold more precision.
    .fix = Use the weights as they were saved, and keep converted ones outside the run.
finding_ensemble_needs_one_step = temporal_ensemble_coeff is set, which needs n_action_steps to be 1, not { $steps }.
    .fix = Set n_action_steps to 1, or the coefficient to null.
finding_feature_renamed_away = rename_map gives { $feature } another name, so the policy never gets it.
    .fix = The map goes from the robot's names to the policy's; turn it round or remove the entry.
findings_to_joints = Show the joints
finding_dataset_side_file = The dataset has ._ files, as a copy from macOS leaves them. LeRobot reads them as Parquet and fails.
    .fix = Delete the files whose names start with ._ from the dataset.
