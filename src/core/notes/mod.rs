//! What the user typed: a run's note and tags, robot trials, and which checkpoint an evaluation was of.
//!
//! To remember a further thing, add a step to `schema::MIGRATIONS`, and a file beside `records.rs` that uses
//! [`NotesStore::read`] and [`NotesStore::write`].

mod database;
mod identity;
mod records;
mod schema;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::SystemTime;

pub use database::NotesStore;
use serde::{Deserialize, Serialize};

use super::evaluation::Evaluation;

/// All that is kept about one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunNotes {
    pub note: String,
    pub tags: Vec<String>,
    /// Oldest first.
    pub trials: Vec<Trial>,
    pub evaluations: Vec<AssignedEvaluation>,
}

/// One try of a checkpoint on the robot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub id: i64,
    /// Unset once the weights that were tried have been deleted or saved over.
    pub checkpoint: Option<PathBuf>,
    /// The checkpoint's folder within the run, at the time.
    pub folder: String,
    pub step: Option<u64>,
    pub is_success: bool,
    pub note: String,
    pub time: SystemTime,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssignedEvaluation {
    pub checkpoint: PathBuf,
    pub evaluation: Evaluation,
}

/// One change to the notes of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    SetNote(String),
    /// As typed: one tag, or several with commas between them.
    AddTags(String),
    RemoveTag(String),
    AddTrial {
        checkpoint: PathBuf,
        is_success: bool,
    },
    /// Takes back the checkpoint's newest trial.
    UndoTrial {
        checkpoint: PathBuf,
    },
    SetTrialNote {
        trial: i64,
        note: String,
    },
    /// Says which checkpoint an `eval_info.json` is of, which the file does not.
    AssignEvaluation {
        checkpoint: PathBuf,
        file: PathBuf,
    },
    UnassignEvaluations {
        checkpoint: PathBuf,
    },
}
