//! The shapes that a run has on disk.

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Layout {
    /// Holds `checkpoints/<step>/`.
    Steps,
    /// A step folder that was copied out of its run.
    LoneStep,
    /// A download, or a config alone.
    Flat,
    /// A Hugging Face `Trainer`'s folder.
    Trainer,
    /// A model or an adapter as transformers and PEFT save it.
    Model,
    /// TensorBoard event files.
    Events,
    /// A safetensors file outside any run.
    Weights,
    /// Known only from a log or a tracker.
    Unsaved,
}

impl Layout {
    /// Whether transformers loads its models.
    pub fn is_transformers(self) -> bool {
        matches!(self, Self::Trainer | Self::Model)
    }

    /// Whether its folder is one model's, below which other runs may lie.
    pub fn is_one_model(self) -> bool {
        matches!(self, Self::Flat | Self::Model)
    }
}

/// The step that a name gives, if it is all digits.
pub(super) fn step_number(name: &str) -> Option<u64> {
    if name.bytes().all(|byte| byte.is_ascii_digit()) { name.parse().ok() } else { None }
}
