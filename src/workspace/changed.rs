//! What a run's config sets otherwise than the defaults of its release.

use serde::{Deserialize, Serialize};

use super::{Query, Selection, Workspace};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::release::Changed;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgainstDefaults(pub Selection);

impl Query for AgainstDefaults {
    /// Nothing without a config that a release of LeRobot wrote.
    type Answer = Option<Changed>;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Option<Changed>> {
        let run = workspace.run(&self.0.run)?;
        Ok(run.config(self.0.checkpoint_path()).and_then(|config| Changed::of(config.json())))
    }
}
