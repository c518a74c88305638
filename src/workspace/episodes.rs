//! The episodes of a LeRobot dataset, each with its flags.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Asker, Query, Workspace};
use crate::core::episodes::{Dataset, TOLERANCE};
use crate::core::error::Result;
use crate::core::flags::{Review, Reviewer};
use crate::core::job::Job;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EpisodeFlags {
    /// The dataset's root.
    pub dataset: PathBuf,
    pub scope: Scope,
}

/// How much is read. Each takes far longer than the one before, and includes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// The lengths, the state and the action.
    Numbers,
    /// Whether each video has its frames.
    VideoFiles,
    /// Every frame of every camera.
    Pictures,
}

impl Query for EpisodeFlags {
    type Answer = Review;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Review> {
        let dataset = Dataset::outline(&self.dataset)?;
        let mut reviewer = Reviewer::new(&dataset, job)?;
        if self.scope != Scope::Numbers {
            reviewer.add_audit(&workspace.0.checker.audits.of(&dataset, TOLERANCE, job)?.problems());
        }
        if self.scope == Scope::Pictures {
            reviewer.add_pictures(&workspace.0.viewings, &workspace.ffmpeg(), job)?;
        }
        Ok(reviewer.finish())
    }

    fn prepare_host(&self, asker: &mut Asker<'_>, host: &str) -> Result<()> {
        asker.share_ffmpeg(host)
    }
}
