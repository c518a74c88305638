activity_crashed = Crashed
activity_interrupted = Interrupted

status_unknown = Unknown
status_loss = loss { $loss }
status_old_loss = loss { $loss } at { $step }
status_crashed = Training crashed after step { $step }
status_crashed_early = Training crashed before it logged a step
status_interrupted = Training was stopped after step { $step }
status_interrupted_early = Training was stopped before it logged a step
status_by_keyboard = That is what Ctrl+C causes.
status_stalled = Nothing has been heard since { $time }
status_stalled_advice = No file says why. The process may be hung, or may have been killed, as happens when memory runs out. Make sure that it is gone before you resume.
status_untold = No file says whether it is still training
status_untold_advice = It has not reached its last step, and was last heard from at { $time }. Before you resume, make sure that its process is gone.
status_untold_resume = If it has stopped, resume it
status_warning = Training finished, but what follows it failed
status_warning_advice = If this was the upload, the Hub may lack the model. What was saved on this disk is not affected.
status_warning_badge = Failed after the last step
status_diverged = The loss diverged from step { $step }
status_diverged_advice = Take a checkpoint from before that step, or go on from one with a lower learning rate.
status_diverged_early_advice = Train again with a lower learning rate.
status_rate_jumped = The learning rate jumped from { $from } to { $to } at step { $step }. Find what raised it before you train again.
status_diverged_badge = Diverged at { $step }
status_resume = Resume from step { $step }, the last checkpoint in which no fault was found
status_resume_trainer = To go on, set resume_from_checkpoint to { $path }.
status_restart = A resume would restore the old learning rate. This starts a new run from the weights of step { $step }, at a tenth of the configured rate
status_restarted_before = There is a run { $name } already, so look at that first. { $purpose }
status_restart_by_hand = A resume would restore the old learning rate. To lower it, start a new run from the weights in { $path }.
status_with_halved = { $purpose }, with --{ $option } halved to { $value }
status_folder_absent = The run's folder was not found, so its checkpoints are not known. If it was moved, open it there.
status_nothing_saved = No checkpoint was saved, so training has to start again.
status_nothing_sound = No checkpoint is fit for a resume, so training has to start again.

cure_gpu_memory = The GPU ran out of memory. Lower --batch_size, and see with nvidia-smi whether another process holds some.
cure_gpu_memory_trainer = The GPU ran out of memory. Lower per_device_train_batch_size and raise gradient_accumulation_steps to match, or turn on gradient_checkpointing.
cure_host_memory = The machine ran out of memory. Lower { $workers } or the batch size, or give the job more memory.
cure_shared_memory = The data loader ran out of shared memory. In Docker, raise --shm-size or pass --ipc=host; otherwise lower { $workers }.
cure_disk_full = The disk is full. Free some space, for example the training state of old checkpoints, and save less often.
cure_loader_worker = A worker of the data loader died, most often for lack of memory. Lower { $workers }; at 0, its own error shows.
cure_video = A video could not be decoded. Download or record that file again; if all of them fail, try --dataset.video_backend=pyav.
crash_gpu_memory = Out of GPU memory
crash_host_memory = Out of memory
crash_shared_memory = Out of shared memory
crash_disk_full = Disk full
crash_loader_worker = A data loader died
crash_video = A video could not be decoded

changed_title = Changed from the defaults of LeRobot { $release }
changed_none = Every parameter has its default.
changed_value = This run
changed_default = Default

help_status = Say whether each run is going, and why it ended
help_status_examples = trainscope status outputs/train
help_status_paths = Runs, or folders that hold them
