//! What a check finds, and what follows from it.

use std::path::PathBuf;

use crate::core::coded::{Size, coded};
use crate::core::episodes::Problem;
use crate::core::error::Cause;

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Verdict {
    #[default]
    Ok,
    /// Something that is needed cannot be looked for here.
    Unknown,
    /// No exception, but other results than it should give.
    Wrong,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// One issue in one file, with what it means for running the checkpoint and for resuming it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Finding {
    pub issue: Issue,
    pub file: PathBuf,
    pub inference: Verdict,
    pub resume: Verdict,
    pub severity: Severity,
}

coded! {
    Issue, "finding_" {
        WeightsUnusable { cause: Cause } = "weights_unusable",
        PolicyConfigUnusable { cause: Cause } = "policy_config_unusable",
        ProcessorUnusable { name: String, cause: Cause } = "processor_unusable",
        TrainConfigUnusable { cause: Cause } = "train_config_unusable",
        TrainingStateUnusable { name: String, cause: Cause } = "training_state_unusable",
        EmaUnusable { cause: Cause } = "ema_unusable",
        TokenizerUnusable { cause: Cause } = "tokenizer_unusable",
        ByteOrderMark = "byte_order_mark",
        NotScanned = "not_scanned",
        StillWriting = "still_writing",
        NoTrainingState = "no_training_state",
        WeightsAlone = "weights_alone",
        WeightsDistributed = "weights_distributed",
        WeightsUnread = "weights_unread",
        /// `similar` is a field that it may be a slip for, or `none`.
        ConfigUnknownKey { key: String, release: String, similar: String } = "config_unknown_key",
        ConfigBadValue { key: String, value: String } = "config_bad_value",
        ConfigRefused { release: String, condition: String, values: String } = "config_refused",
        ConfigsDisagree { key: String, value: String, other: String } = "configs_disagree",
        CropBeyondImage { key: String, camera: String } = "crop_beyond_image",
        TypeNotInRelease { key: String, name: String, release: String } = "type_not_in_release",
        TypeOfPlugin { key: String, name: String } = "type_of_plugin",
        ReleaseNewer { release: String } = "release_newer",
        ResumeTrainsOtherwise { key: String, value: String, before: String } = "resume_trains_otherwise",
        WandbRunLost = "wandb_run_lost",
        NamedFolderGone { folder: PathBuf } = "named_folder_gone",
        NamedFolderElsewhere { name: String } = "named_folder_elsewhere",
        ConfigChanged { key: String, value: String, expected: String } = "config_changed",
        ActionStepsBeyondChunk { steps: u64, chunk: u64 } = "action_steps_beyond_chunk",
        EnsembleNeedsOneStep { steps: u64 } = "ensemble_needs_one_step",
        TensorMissing { tensor: String, count: usize } = "tensor_missing",
        TensorOfShapeMissing { shape: String, count: usize } = "tensor_of_shape_missing",
        TensorExtra { tensor: String, count: usize } = "tensor_extra",
        TensorShape { tensor: String, shape: String, expected: String } = "tensor_shape",
        TensorMisnamed { tensor: String, expected: String, count: usize } = "tensor_misnamed",
        TensorLeftOut { tensor: String } = "tensor_left_out",
        TensorRefused { tensor: String, count: usize } = "tensor_refused",
        TensorsForeign { policy: String } = "tensors_foreign",
        TensorsUnverified { policy: String } = "tensors_unverified",
        WeightsSkipped { cause: Cause } = "weights_skipped",
        AdapterTargetBare { module: String } = "adapter_target_bare",
        AdapterRestarts = "adapter_restarts",
        OptimizerParameters { saved: usize, built: usize } = "optimizer_parameters",
        StateKey { key: String } = "state_key",
        ScalerRestarts = "scaler_restarts",
        TensorZeroed { tensor: String, count: usize } = "tensor_zeroed",
        TensorNegative { tensor: String } = "tensor_negative",
        TensorNarrowed { tensor: String, count: usize, dtype: String } = "tensor_narrowed",
        TensorNonFinite { tensor: String, count: usize, nan: u64, infinite: u64 } = "tensor_non_finite",
        ProcessorStepMissing { step: String } = "processor_step_missing",
        ProcessorStepForeign { step: String } = "processor_step_foreign",
        ProcessorStepAdded { step: String } = "processor_step_added",
        ProcessorStepMisplaced { step: String } = "processor_step_misplaced",
        ProcessorStepNotInRelease { step: String, release: String } = "processor_step_not_in_release",
        ProcessorStepOfPlugin { step: String } = "processor_step_of_plugin",
        RenamedInputUnscaled { feature: String, column: String } = "renamed_input_unscaled",
        StatisticsRenamed { feature: String, column: String } = "statistics_renamed",
        StatisticImpossible { key: String } = "statistic_impossible",
        FeatureRenamedAway { feature: String } = "feature_renamed_away",
        FeatureNotNormalized { feature: String } = "feature_not_normalized",
        ModeDiffers { kind: String, mode: String, expected: String } = "mode_differs",
        StatisticsAbsent { feature: String } = "statistics_absent",
        StatisticsMisnamed { feature: String, found: String } = "statistics_misnamed",
        StatisticMissing { key: String } = "statistic_missing",
        StatisticWidth { key: String, width: u64, expected: u64 } = "statistic_width",
        StatisticNonFinite { key: String, value: f64 } = "statistic_non_finite",
        StatisticDiffers { key: String, index: usize, value: f64, expected: f64 } = "statistic_differs",
        DatasetMissing = "dataset_missing",
        DatasetSideFile = "dataset_side_file",
        DatasetElsewhere { name: String } = "dataset_elsewhere",
        DatasetUnusable { cause: Cause } = "dataset_unusable",
        DatasetFromHub = "dataset_from_hub",
        DatasetUnaudited = "dataset_unaudited",
        DatasetEpisodes { problem: Problem } = "dataset_episodes",
        DatasetFrames { problem: Problem } = "dataset_frames",
        DatasetColumns { problem: Problem } = "dataset_columns",
        DatasetVideo { problem: Problem } = "dataset_video",
        DatasetTimestamps { problem: Problem } = "dataset_timestamps",
        DatasetStatistics { problem: Problem } = "dataset_statistics",
        DatasetStatisticsChanged { feature: String } = "dataset_statistics_changed",
        DatasetLacksEpisode { episode: u64, count: u64 } = "dataset_lacks_episode",
        DatasetAddsInput { feature: String } = "dataset_adds_input",
        DatasetDropsInput { feature: String } = "dataset_drops_input",
        DatasetOtherCameras { camera: String } = "dataset_other_cameras",
        ActionStatisticsAbsolute = "action_statistics_absolute",
        ActionStatisticsRelative = "action_statistics_relative",
        DatasetVersion { version: String, expected: String } = "dataset_version",
        DatasetLacksFeature { feature: String, features: String } = "dataset_lacks_feature",
        DatasetFeatureShape { feature: String, shape: String, expected: String } = "dataset_feature_shape",
        DatasetNotOfModel { feature: String } = "dataset_not_of_model",
        CameraUnfed { camera: String } = "camera_unfed",
        BaseModelUnusable { cause: Cause } = "base_model_unusable",
        BaseModelElsewhere { name: String } = "base_model_elsewhere",
        StepMismatch { key: String, value: u64, step: u64 } = "step_mismatch",
        OptimizerMismatch { key: String } = "optimizer_mismatch",
        OptimizerRestarts = "optimizer_restarts",
        LastNotALink = "last_not_a_link",
        LastDangling = "last_dangling",
        TokenizerTooLarge { tokens: u64, rows: u64, tensor: String } = "tokenizer_too_large",
        TokenizerTooSmall { tokens: u64, rows: u64, tensor: String } = "tokenizer_too_small",
        TokenizerAbsent = "tokenizer_absent",
        TokenizerUnread { cause: Cause } = "tokenizer_unread",
        VocabSizeDiffers { size: u64, rows: u64, tensor: String } = "vocab_size_differs",
        /// An id is text, so that it is shown as it must be typed. `stops` is `eos_token_id` as it stands in the file.
        NeverStops { token: String, id: String, stops: String } = "never_stops",
        TurnEndUnheeded { token: String, id: String, stops: String } = "turn_end_unheeded",
        EndTokenUnheeded { token: String, id: String, stops: String } = "end_token_unheeded",
        TurnWithoutEnd = "turn_without_end",
        ChatTemplateUnusable { cause: Cause } = "chat_template_unusable",
        EndUnknown = "end_unknown",
        GenerationConfigUnusable { cause: Cause } = "generation_config_unusable",
        PaddingBeyondEmbedding { id: String, rows: u64 } = "padding_beyond_embedding",
        PaddingDiffers { id: String, other: String } = "padding_differs",
        ModelUnverified = "model_unverified",
        ShardsUnused = "shards_unused",
        AdapterWithoutEffect = "adapter_without_effect",
        AdapterOfOtherBase { module: String } = "adapter_of_other_base",
        AdapterResizes { rows: u64, base_rows: u64 } = "adapter_resizes",
        BaseModelUnnamed = "base_model_unnamed",
        TaskCut { task: String, tokens: usize, limit: usize } = "task_cut",
        ConstantJoint { feature: String, joint: String, value: f64 } = "constant_joint",
        OldLayout { migration: String } = "old_layout",
        RetiredKey = "retired_key",
        RateAtFloor { rate: f64, step: u64, steps: u64 } = "rate_at_floor",
        SplitNeverEvaluated { split: f64 } = "split_never_evaluated",
        SavedAfterLeap { step: u64, level: f64, peak: f64 } = "saved_after_leap",
        SavedAfterNonFinite { step: u64 } = "saved_after_non_finite",
        LossLeaptAtSave { step: u64, level: f64, peak: f64 } = "loss_leapt_at_save",
        WeightsGrew { times: u64, since: u64 } = "weights_grew",
        WeightsOutlandish { size: f64 } = "weights_outlandish",
        CopiedFrom { source: String } = "copied_from",
        FoundAtSource { code: String } = "found_at_source",
        SourceRecordUnreadable = "source_record_unreadable",
        SourceRecordForeign = "source_record_foreign",
        LossRanAway { step: u64, clean: u64 } = "loss_ran_away",
        LossRanAwayEarly { step: u64 } = "loss_ran_away_early",
        LossNonFinite { step: u64, clean: u64 } = "loss_non_finite",
        LossNonFiniteEarly { step: u64 } = "loss_non_finite_early",
        WaitingForData { percent: u64 } = "waiting_for_data",
        DiskWillFill { step: u64, free: Size, each: Size, spare: Size } = "disk_will_fill",
    }
}

impl Issue {
    /// A finding with these verdicts for inference and for a resume.
    pub fn judged(self, file: impl Into<PathBuf>, inference: Verdict, resume: Verdict) -> Finding {
        let severity = if inference.max(resume) >= Verdict::Wrong { Severity::Error } else { Severity::Note };
        Finding { issue: self, file: file.into(), inference, resume, severity }
    }

    pub fn warning(self, file: impl Into<PathBuf>) -> Finding {
        self.note(file).with_severity(Severity::Warning)
    }

    pub fn note(self, file: impl Into<PathBuf>) -> Finding {
        self.judged(file, Verdict::Ok, Verdict::Ok)
    }

    /// The tensor in the finding's file that it is about.
    pub fn tensor(&self) -> Option<&str> {
        match self {
            Self::TensorExtra { tensor, .. }
            | Self::TensorMisnamed { tensor, .. }
            | Self::TensorLeftOut { tensor }
            | Self::TensorZeroed { tensor, .. }
            | Self::TensorNegative { tensor }
            | Self::TensorNarrowed { tensor, .. }
            | Self::TensorShape { tensor, .. }
            | Self::TensorNonFinite { tensor, .. } => Some(tensor),
            _ => None,
        }
    }
}

impl Finding {
    /// For what is as its maker meant it, whatever the verdicts.
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}

impl Verdict {
    pub fn code(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unknown => "unknown",
            Self::Wrong => "wrong",
            Self::Error => "error",
        }
    }

    /// This verdict where `applies`, and otherwise no objection.
    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::Ok }
    }
}

impl Severity {
    pub fn code(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
