//! What runs hold on the disk, and what could go. They are asked together, because one can rest on another.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::verdicts::{Pointers, Verdicts, Which};
use super::{Query, RunId, Workspace};
use crate::core::check::{self, Depth};
use crate::core::disk::{self, Census, Holdings, Plan, Situation, Uses};
use crate::core::error::{Error, Result};
use crate::core::job::Job;
use crate::core::reads;

/// Logs and videos grow unwatched, so the files are counted again after this long.
const RECOUNT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disk {
    pub runs: Vec<(RunId, Pointers)>,
}

#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub runs: Vec<RunUsage>,
    /// A file that several runs share counts once.
    pub total: u64,
}

#[derive(Serialize, Deserialize)]
pub struct RunUsage {
    pub path: PathBuf,
    pub name: String,
    pub holdings: Holdings,
    /// Some folder could not be listed.
    pub is_partial: bool,
    pub plan: Plan,
    /// Why its verdicts or its trials are missing. Nothing is offered then.
    pub fault: Option<Error>,
}

impl Query for Disk {
    type Answer = Usage;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Usage> {
        let mut counted = Vec::new();
        for (id, pointers) in &self.runs {
            // A run can vanish before the window hears of it.
            let Ok(run) = workspace.run(id) else { continue };
            counted.push((Census::of(&run, job)?, run, pointers));
        }
        let uses = Uses::of(&counted.iter().map(|(census, run, _)| (&**run, census)).collect::<Vec<_>>());
        let mut runs = Vec::new();
        for (census, run, pointers) in &counted {
            let verdicts = Verdicts {
                run: RunId::of(run),
                which: Which::All,
                depth: Depth::Headers,
                pointers: (*pointers).clone(),
            };
            let report = verdicts.answer(workspace, job);
            // The verdicts go stale when the divergence changes, so the log itself need not be watched.
            let (metrics, _) = reads::record(|| workspace.metrics(run, &pointers.logs, job));
            job.check_cancelled()?;
            let loss = check::loss_history(run, &metrics);
            let notes = workspace.0.notes.of_run(run);
            let notes = workspace.0.notes.set_aside().map_or(notes, Err);
            let plan = match &report {
                Ok(report) => {
                    Situation { run, census, report, loss: loss.as_ref(), notes: notes.as_ref().ok(), uses: &uses }
                        .plan()
                }
                Err(_) => Plan::default(),
            };
            runs.push(RunUsage {
                path: run.path.clone(),
                name: run.name.clone(),
                holdings: census.holdings(run),
                is_partial: census.is_partial,
                plan,
                fault: report.err().or(notes.err()),
            });
        }
        reads::expire_at(SystemTime::now() + RECOUNT);
        Ok(Usage { runs, total: disk::total(counted.iter().map(|(census, ..)| census)) })
    }
}
