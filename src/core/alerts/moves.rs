//! Telling a run that was renamed or moved from a new one. Its ending has been told under its old name.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::core::run::Run;

/// The newest save of every run that has been seen, also of those that are gone.
#[derive(Default)]
pub struct Moves(HashMap<PathBuf, (Option<u64>, SystemTime)>);

impl Moves {
    pub fn note(&mut self, run: &Run) {
        let Some(newest) = run.checkpoints.last() else { return };
        let save = (newest.step, newest.modified);
        if self.0.get(&run.path) != Some(&save) {
            self.0.insert(run.path.clone(), save);
        }
    }

    /// Whether its newest save has been seen at another path.
    pub fn has_moved(&self, run: &Run) -> bool {
        let Some(newest) = run.checkpoints.last() else { return false };
        self.0.iter().any(|(path, save)| *path != run.path && *save == (newest.step, newest.modified))
    }
}
