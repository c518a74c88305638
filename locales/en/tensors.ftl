finding_weights_skipped = The tensors cannot be loaded: { $cause }. This policy only prints a line, and moves the robot with random weights.
    .fix = Copy or download the file again, or use another checkpoint.
finding_tensor_misnamed = The model needs { $expected }, but the file has it as { $tensor }. LeRobot only warns, and leaves { $count ->
        [one] it
       *[other] { $count } tensors
    } random.
    .fix = Give the tensors the model's names, or set compile_model as it was in training.
finding_tensor_left_out = The config builds the model without the part that { $tensor } belongs to, so it behaves otherwise than it was trained to.
    .fix = Use the config that was saved with these weights.
finding_tensor_refused = The loader demands exactly its own tensors, and { $count ->
        [one] { $tensor } is
       *[other] { $count } of them, among them { $tensor }, are
    } missing or unknown to it.
    .fix = Use the weights as they were saved with this config.
finding_tensors_foreign = None of these tensors belongs to the { $policy } policy, so released LeRobot would run it on random weights. A fork may build it otherwise.
    .fix = Use the config and the LeRobot that these weights were saved with.
finding_tensors_unverified = The tensors of this { $policy } policy are not known from its config, so a missing or misshapen one could go unnoticed.
    .fix = Check it beside the other checkpoints of its run, or load it once and read LeRobot's warnings.
finding_adapter_restarts = LeRobot 0.4.3 to 0.5.1 starts a new adapter when it resumes, and drops what this one has learnt without a word.
    .fix = Resume with LeRobot 0.6.0 or later.
finding_optimizer_parameters = The optimizer was saved for { $saved } parameter tensors, but the policy in train_config.json has { $built }.
    .fix = Set the policy back, or start a new run from these weights with --policy.path.
finding_state_key = The key { $key } is missing, unexpected, or of another type or length than a resume demands; even 0 for 0.0 is refused.
    .fix = Restore the file as it was saved, and keep the optimizer and scheduler in train_config.json as they were.
finding_scaler_restarts = The loss scaler's state is missing, so a resume skips a few updates while it finds the scale again.
    .fix = Copy scaler_state.json from the source if it has one; otherwise resume as it is.
finding_tensor_negative = { $tensor } holds variances, and some are below zero. Their square root is NaN, and so is all that follows from it.
    .fix = Use the file as it was saved. Merging or extrapolating checkpoints can cause this.
finding_adapter_target_bare = adapter_config.json adapts { $module }, but the file has no matrices for it. Nothing here tells whether they were lost or the target was added after training.
    .fix = Compare both files with their source, or check the adapter beside its training state.
