weights_tensor = Tensor
weights_type = Type
weights_shape = Shape
weights_mean = Mean
weights_std = Deviation
weights_min = Min
weights_max = Max
weights_norm = Norm
weights_nan = NaN
weights_inf = Infinite
weights_change = Change
weights_total = Tensors { $tensors } · values { $elements } · norm { $norm } · NaN { $nan } · infinite { $infinite }
weights_drift = Changed by { $relative } of the other model's norm (distance { $norm })
weights_unmatched = { $count ->
        [one] { $tensor } is
       *[other] { $count } tensors, among them { $tensor }, are
    } not in both models with one shape, and left out of the change

# Prompts
prompts_ignored = The { $policy } policy ignores the task's text
prompts_opaque = The { $policy } policy prepares text in its own code, so its prompts cannot be shown
prompts_cut_left = The limit is { $limit } tokens; a longer prompt loses its start
prompts_cut_right = The limit is { $limit } tokens; a longer prompt loses its end
prompts_uncut = Prompts are padded to { $limit } tokens, and longer ones are not cut
prompts_side_assumed = There is no tokenizer_config.json beside the tokenizer, so the side that is cut is assumed
prompts_used = { $tokens } of { $limit } tokens
prompts_used_between = { $least } to { $tokens } of { $limit } tokens, by the robot's state
prompts_lost = Lost: { $text }

# The tabs
tab_weights = Weights
tab_prompts = Prompts
weights_tensors = Tensors
weights_history = Change across the run
weights_trained = Trained
weights_averaged = EMA
weights_filter = Search tensors
weights_values = Values
weights_compare = Compare with…
weights_compare_none = No comparison
weights_against = Against { $checkpoint }
weights_no_finite = It has no finite value to draw
history_none = Nothing to compare yet
history_none_detail = The change shows once the run has two checkpoints with the same tensors
history_explained = How far each layer moved since the checkpoint before, as a share of its norm; click a cell for its tensors
history_frozen = Frozen
history_exploding = Exploding (over 300%)
history_cell =
    { $layer }
    From step { $from } to { $to }: { $change }
prompts_no_tokenizer = The policy's tokenizer is not here
prompts_no_tokenizer_detail = { $name } is neither in the checkpoint nor in the Hub cache
prompts_download = Download it
prompts_choose = Choose a tokenizer…
prompts_try = Try a task of your own
prompts_tasks = { $count ->
        [one] One task
       *[other] { $count } tasks
    } in the dataset, { $cut } cut
prompts_previous = Previous tasks
prompts_next = Next tasks
prompts_fits = Fits
prompts_may_be_cut = May be cut
prompts_is_cut = Cut
prompts_rewrite = Rewrite
prompts_to_playground = Open in the tokenizer
prompts_best = Best case
prompts_worst = Worst case
