tab_overview = Overview
tab_parameters = Parameters
tab_checkpoints = Checkpoints
runs_filter = Filter runs
runs_unfold = Show the list of runs
runs_fold = Hide the list
runs_compare = Compare { $count } runs
runs_none = No run here yet
runs_none_detail = Trainscope looked { $depth } folders deep for checkpoints/<step>/, train_config.json and model weights. It keeps watching: a run has no folder before its first save.
runs_open_other = Open another…
watch_waiting = No run in { $path } yet; waiting for its first save

overview_policy = Policy
overview_dataset = Dataset
overview_step = Step
overview_of_total = of { $total }
overview_size = On disk
overview_checkpoints = { $count ->
        [one] { $count } checkpoint
       *[other] { $count } checkpoints
    }
overview_pace = Pace
overview_rate = { $rate } steps/s
overview_left = Time left

state_complete = Complete
state_weights_only = Weights only
state_writing = Writing
state_incomplete = Incomplete
state_removed = Removed
checkpoint_step = Step { $step }
checkpoint_without_step = Model
checkpoint_newest = Newest checkpoint
checkpoint_picker = Checkpoint shown
checkpoint_files = Files · { $checkpoint }
checkpoint_writing = This checkpoint is being saved
checkpoints_none = No checkpoint yet
checkpoints_not_found = No checkpoints were found
checkpoints_none_detail = One appears here as soon as it is saved
weights_usable = The save is not whole, but its weights are still usable
weights_unusable = The save is not whole, and its model cannot be loaded

train_params_source = Source:
train_params_empty = No train_config.json in this checkpoint; parameters unavailable.
train_group_train = Training
train_group_policy = Policy
train_group_optimizer = Optimizer
train_group_dataset = Dataset
train_group_model = Model
train_group_reward_model = Reward model
train_group_scheduler = Scheduler
train_group_peft = PEFT
train_group_ema = Weight averaging (EMA)
train_group_features = Features
train_group_logging = Logging
params_none = No parameters
params_cards = Cards
params_tree = Whole file
params_search = Search keys and values
params_copy_all = Copy the whole file
params_copy_value = Copy the selected value
