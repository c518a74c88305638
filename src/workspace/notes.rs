//! A run's note, tags and robot trials, and changes to them.

use serde::{Deserialize, Serialize};

use super::{Query, RunId, Workspace};
use crate::core::error::{Error, Result};
use crate::core::job::Job;
use crate::core::notes::{Edit, RunNotes};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    pub run: RunId,
}

#[derive(Serialize, Deserialize)]
pub struct Noted {
    pub notes: RunNotes,
    /// A store that was damaged or newer has been set aside, which the user has to be told.
    pub set_aside: Option<Error>,
}

impl Query for Notes {
    type Answer = Noted;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Noted> {
        let run = workspace.run(&self.run)?;
        let notes = workspace.0.notes.of_run(&run)?;
        Ok(Noted { notes, set_aside: workspace.0.notes.set_aside() })
    }
}

/// Ask it once: each asking makes the change again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditNotes {
    pub run: RunId,
    pub edit: Edit,
}

impl Query for EditNotes {
    type Answer = ();

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<()> {
        let run = workspace.run(&self.run)?;
        workspace.0.notes.edit(&run, &self.edit)
    }
}
