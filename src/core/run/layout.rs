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
    /// TensorBoard event files.
    Events,
    /// A safetensors file outside any run.
    Weights,
    /// Known only from a log or a tracker.
    Unsaved,
}

/// Of a name that is all digits.
pub(super) fn step_number(name: &str) -> Option<u64> {
    if name.bytes().all(|byte| byte.is_ascii_digit()) { name.parse().ok() } else { None }
}
