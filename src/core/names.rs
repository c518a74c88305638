//! Names of files that parts of the core share without knowing each other.

/// A Hugging Face `Trainer` keeps both its progress and its log in this.
pub const TRAINER_STATE: &str = "trainer_state.json";
