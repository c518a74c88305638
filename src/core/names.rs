//! Names of files that parts of the core share without knowing each other.

/// A Hugging Face `Trainer` keeps both its progress and its log in this.
pub const TRAINER_STATE: &str = "trainer_state.json";

/// Whether a `Trainer` needs this file or folder of a checkpoint only to resume. `global_step` is DeepSpeed's.
pub fn is_for_resuming(name: &str) -> bool {
    ["optimizer", "scheduler.pt", "scaler.pt", "rng_state", "global_step"].iter().any(|start| name.starts_with(start))
}
