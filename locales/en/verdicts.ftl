# What a release accepts
finding_config_unknown_key = LeRobot { $release }, which wrote this checkpoint, has no key { $key } and raises on it. A fork or a later release may accept it.
    .fix = { $similar ->
        [none] Remove the key, or load the checkpoint with the code that wrote it.
       *[other] If { $similar } was meant, spell it so. Otherwise remove the key.
    }
finding_config_bad_value = { $key } is { $value }, which LeRobot cannot read as that setting's type.
    .fix = Write the value as the other checkpoints or LeRobot's defaults do; a whole number has no decimal point.
finding_config_refused = LeRobot { $release } raises when { $condition }. Here, { $values }.
    .fix = Change one of these values.
finding_configs_disagree = { $key } is { $value } here and { $other } in config.json, and no other checkpoint tells which one training used.
    .fix = Set both to the value that the run was started with.
finding_crop_beyond_image = { $key } is larger than the pictures of { $camera }, which LeRobot refuses.
    .fix = Set it back to the crop that training used.
finding_type_not_in_release = { $key } is { $name }, which LeRobot { $release } does not have.
    .fix = Set it back, or use a release that has this type.
finding_type_of_plugin = { $key } is { $name }, which no release of LeRobot has. It loads only where a plugin or a fork registers it.
    .fix = Install the package that trained it on the machine that will load it.
finding_release_newer = The config has several keys beyond those of LeRobot { $release }, the newest that Trainscope knows. It seems to be from a newer release, and is judged as { $release } without those keys.
    .fix = Load it with the LeRobot that trained it, and update Trainscope to have the new keys checked.
finding_resume_trains_otherwise = { $key } is { $value }, where the other saves have { $before }. A resume will train with the new value.
    .fix = This is harmless if you meant it.
finding_wandb_run_lost = W&B is on and the config has no wandb.run_id, so a resume looks for wandb/latest-run in the run's folder, and raises without it.
    .fix = Copy the wandb folder along, or resume with --wandb.run_id or --wandb.enable=false.
finding_named_folder_gone = LeRobot loads a tokenizer or backbone from { $folder } every time, and that folder is gone.
    .fix = Put it back, or write its new place or its name on the Hub into this file.
finding_named_folder_elsewhere = LeRobot loads a tokenizer or backbone from { $name } every time, and that folder is not on this machine.
    .fix = Copy it to that place on the machine that runs the policy, or write its name on the Hub into this file.

# Processors
finding_processor_step_foreign = The processor has a step, { $step }, that no release of LeRobot has and the run's other checkpoints lack.
    .fix = Copy the file from another checkpoint, or import the code that registers the step.
finding_processor_step_added = The processor has a step, { $step }, that the run's other checkpoints lack, so the weights were not trained with it.
    .fix = Copy the file from another checkpoint of this run.
finding_processor_step_misplaced = The step { $step } stands twice, or before the step whose result it needs.
    .fix = Copy the file from another checkpoint of this run.
finding_processor_step_not_in_release = LeRobot { $release }, which wrote this checkpoint, has no processor step { $step } and raises on it.
    .fix = Use the processor that was saved with these weights, or a release that has the step.
finding_processor_step_of_plugin = No release that Trainscope knows has the processor step { $step }. It loads only where a plugin, a fork or a newer release registers it.
    .fix = Install the package that trained it on the machine that will load it.
finding_renamed_input_unscaled = { $feature } was never normalized, because this release leaves its statistics under the dataset's name, { $column }. Training and the robot agree on that.
    .fix = Leave the statistics as they are; renaming them now would break the policy. LeRobot 0.7 scales renamed inputs in new runs.
finding_statistics_renamed = The statistics of { $column } were renamed to { $feature } after training. This release trained on that input unscaled, and it now arrives scaled.
    .fix = Use the state file as it was saved.
finding_statistic_impossible = The statistic { $key } gives a spread that is negative, or zero in every dimension, which no recording has.
    .fix = Take it from a sound checkpoint, or compute the dataset's statistics again.
finding_constant_joint = { $feature ->
        [action] In the recorded actions, { $joint } is always { $value }, so the policy does not learn to move that joint.
       *[other] The joint { $joint } of { $feature } is always { $value } in the data, so normalizing magnifies any movement of it a hundred million times.
    }
    .fix = If the task does not need that joint and it stays still, ignore this. Otherwise record episodes in which it moves.

# A loss that ran away
finding_saved_after_leap = The loss leapt at step { $step }, from about { $level } to as much as { $peak }, and had not come back when the checkpoint was saved.
    .fix = Use a checkpoint from before the leap, and go on from there with a lower learning rate.
finding_saved_after_non_finite = This was saved after the loss stopped being finite at step { $step }.
    .fix = Use a checkpoint from before that, and go on from there with a lower learning rate.
finding_loss_leapt_at_save = The loss leapt at step { $step }, from about { $level } to { $peak }. The log does not tell whether these weights were harmed.
    .fix = Check again when more is logged, or use an earlier checkpoint.
finding_weights_grew = The weights are about { $times } times as large as at step { $since }, which happens only when training runs away.
    .fix = Use a checkpoint from before they grew, and go on from there with a lower learning rate.
finding_weights_outlandish = Many weight matrices have values of about { $size }, where sound training leaves them well below 1. Training ran away before this was saved.
    .fix = Use an earlier checkpoint, or train again with a lower learning rate.
finding_copied_from = This is a copy of { $source }, and keeps what was found there.
    .fix = Keep trainscope_source.json with the weights when you move them.
finding_found_at_source = Before this model was copied, its check found { $code }.
    .fix = Check the original to learn more, and copy a sound checkpoint. If you have mended the copy, delete trainscope_source.json.
finding_source_record_unreadable = The record of this copy is damaged or from a newer Trainscope, so what was found at its source is not known.
    .fix = Copy the model again.
finding_source_record_foreign = The record of this copy describes other weights than these.
    .fix = Copy the model again. If you replaced the weights on purpose, delete trainscope_source.json.
finding_loss_ran_away = The loss leapt at step { $step } and has not come back. The last sound checkpoint is that of step { $clean }.
    .fix = Use that checkpoint, or start a new run from its weights with a lower learning rate.
finding_loss_ran_away_early = The loss leapt at step { $step } and has not come back, and no sound checkpoint from before that was found.
    .fix = Start again with a lower learning rate.
verdict_last_sound = The last sound checkpoint is that of step { $step }.
verdict_only_old = Only in LeRobot 0.3

# Evidence
evidence_title = Checked
evidence_files = Whether the files needed to load it are there ({ $count } in all)
evidence_release = Every key, value and processor step, against LeRobot { $release }
evidence_second_config = config.json against train_config.json
evidence_tensors = The names and shapes of { $count } tensors, against the config
evidence_values = All { $count } values of the weights, for NaN, infinity and zeros
evidence_normalization = The normalization of { $count ->
        [one] one feature
       *[other] { $count } features
    }
evidence_loss = The training loss at the time of the save
evidence_growth = A sample of the weights, for signs that training ran away
evidence_neighbours = Agreement with { $count ->
        [one] the neighbouring checkpoint
       *[other] { $count } neighbouring checkpoints
    }
evidence_training_state = The optimizer, scheduler, random state and step
evidence_dataset = The dataset of { $episodes } episodes, against the run
unchecked_title = Not checked
unchecked_release = The config's keys, because no file tells the release
unchecked_new_keys = The keys that a newer release added
unchecked_settings = Settings that leave no trace in the weights, such as n_heads: there is no second config to compare
unchecked_tensors = Whether the tensors are all that this model needs
unchecked_values = The values of the weights, which have not been read
unchecked_loss = The loss at the time of the save: no log covers it
unchecked_dataset = The dataset, which is not at hand
unchecked_download = { $name }, which LeRobot will download to load this
unchecked_skill = How well it does its task, which no file tells
finding_not_scanned = The values of the weights, or the frames of the dataset, have not been read yet.
    .fix = Select the checkpoint, or choose Check all.
unchecked_frames = The dataset's frames and videos, which have not been read
findings_check_all = Check all
findings_code = The manual lists this finding as { $code }.
findings_check_all_hint = { $count ->
        [one] Reads the weights of the one checkpoint that has not been scanned
       *[other] Reads the weights of the { $count } checkpoints that have not been scanned
    }
