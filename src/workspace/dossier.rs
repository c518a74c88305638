//! All that a report says of one run.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::candidates::{Candidates, Choice};
use super::changed::AgainstDefaults;
use super::curves::{Curves, Progress};
use super::replay::{self, Replayed};
use super::verdicts::{Pointers, Verdicts, Which};
use super::{CheckpointId, Query, RunId, Selection, Workspace};
use crate::core::check::{Depth, Report};
use crate::core::choice::Conclusion;
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::release::Changed;
use crate::core::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DossierOf {
    pub run: RunId,
    pub pointers: Pointers,
    /// Otherwise only the weights of the newest checkpoint are read, and those of one that would win.
    pub checks_all: bool,
    /// As typed for the replay. Empty for the default ones.
    pub replayed_episodes: String,
}

#[derive(Serialize, Deserialize)]
pub struct Dossier {
    pub run: Arc<Run>,
    pub progress: Progress,
    pub changed: Option<Changed>,
    pub verdicts: Report,
    pub choice: Choice,
    /// Nothing for a run whose dataset is not at hand.
    pub replays: Option<replay::Report>,
}

impl Query for DossierOf {
    type Answer = Dossier;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Dossier> {
        let run = workspace.run(&self.run)?;
        let verdicts = |which, depth| {
            Verdicts { run: self.run.clone(), which, depth, pointers: self.pointers.clone() }.answer(workspace, job)
        };
        verdicts(if self.checks_all { Which::All } else { Which::Newest }, Depth::Values)?;

        let candidates = Candidates { run: self.run.clone(), pointers: self.pointers.clone() };
        let mut choice = candidates.answer(workspace, job)?;
        if let Conclusion::Unverified { row, .. } = choice.conclusion
            && let Some(leader) = choice.rows.get(row).and_then(|row| run.checkpoint(&row.path))
        {
            verdicts(Which::One(CheckpointId::of(leader)), Depth::Values)?;
            choice = candidates.answer(workspace, job)?;
        }
        let replayed = Replayed {
            run: self.run.clone(),
            dataset: self.pointers.dataset.clone(),
            episodes: self.replayed_episodes.clone(),
        };
        Ok(Dossier {
            replays: replayed.answer(workspace, job).ok(),
            progress: Curves { run: self.run.clone(), logs: self.pointers.logs.clone() }.answer(workspace, job)?,
            changed: AgainstDefaults(Selection::of(&run, None)).answer(workspace, job)?,
            verdicts: verdicts(Which::All, Depth::Headers)?,
            choice,
            run,
        })
    }
}
