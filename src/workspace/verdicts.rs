//! Whether a run's checkpoints will run and resume, with the findings, the evidence and the commands to paste.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CheckpointId, Query, RunId, Workspace};
use crate::core::check::{self, Depth, Report, Request};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::metrics::Metrics;
use crate::core::run::Run;
use crate::core::{episodes, files, reads};

/// Where the user said that a run's other files are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pointers {
    pub dataset: Option<PathBuf>,
    pub tokenizer: Option<PathBuf>,
    pub logs: Vec<PathBuf>,
}

/// The checkpoints to judge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Which {
    All,
    /// The newest whose save has finished.
    Newest,
    One(CheckpointId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdicts {
    pub run: RunId,
    pub which: Which,
    pub depth: Depth,
    pub pointers: Pointers,
}

impl Query for Verdicts {
    type Answer = Report;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Report> {
        let run = workspace.run(&self.run)?;
        let dataset = match &self.pointers.dataset {
            Some(path) => Some(episodes::root_of(&files::absolute(path)).ok_or_else(|| Cause::NotADataset.at(path))?),
            None => None,
        };
        let only = match &self.which {
            Which::All => None,
            Which::Newest => run.newest_finished().map(|saved| saved.path.as_path()),
            Which::One(checkpoint) => Some(checkpoint.path()),
        };
        // Most new lines of a log change nothing that a verdict uses.
        let (metrics, log_reads) = reads::record(|| workspace.metrics(&run, &self.pointers.logs, job));
        job.check_cancelled()?;
        reads::depend_on_summary(check::summary_of_metrics(&run, &metrics), log_reads, {
            let workspace = workspace.clone();
            let run = run.clone();
            let logs = self.pointers.logs.clone();
            move || summary(&workspace, &run, &logs)
        });
        judge(
            workspace,
            &run,
            &metrics,
            &Request {
                run: &run,
                only,
                dataset: dataset.as_deref(),
                tokenizer: self.pointers.tokenizer.as_deref(),
                places: workspace.places(),
                loss: check::loss_history(&run, &metrics).as_ref(),
                depth: self.depth,
            },
            job,
        )
    }
}

fn summary(workspace: &Workspace, run: &Run, logs: &[PathBuf]) -> u64 {
    check::summary_of_metrics(run, &workspace.metrics(run, logs, &Job::default()))
}

fn judge(workspace: &Workspace, run: &Run, metrics: &Metrics, request: &Request<'_>, job: &Job) -> Result<Report> {
    let mut report = workspace.0.checker.check(request, job)?;
    let of_metrics = check::of_metrics(run, metrics, &report);
    report.findings.splice(0..0, of_metrics);
    Ok(report)
}
