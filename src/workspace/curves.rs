//! A run's metrics from all their sources, and how far the run is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Query, RunId, Workspace, locked};
use crate::core::catalog::status::Status;
use crate::core::catalog::{Logs, sources};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::metrics::{Metrics, Reader};
use crate::core::run::Run;
use crate::core::{check, reads};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub run: RunId,
    /// Logs that the user attached, besides those that are found.
    pub logs: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub metrics: Arc<Metrics>,
    pub status: Status,
}

impl Query for Curves {
    type Answer = Progress;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Progress> {
        let run = workspace.run(&self.run)?;
        let metrics = workspace.metrics(&run, &self.logs, job);
        job.check_cancelled()?;
        let now = SystemTime::now();
        let divergence = check::loss_history(&run, &metrics).and_then(|history| history.divergence());
        let diverged_at = divergence.map(|leap| leap.step);
        let rate_jump = diverged_at.and_then(|step| metrics.rate_jump_before(step));
        let status = Status { diverged_at, rate_jump, ..Status::of(&run, Some(&metrics), now) };
        if let Some(time) = status.expires(now) {
            reads::expire_at(time);
        }
        Ok(Progress { metrics, status })
    }
}

/// One run's sources, each remembering where it stopped, and what they came to.
#[derive(Default)]
struct Followed {
    reader: Reader,
    metrics: Option<Arc<Metrics>>,
}

#[derive(Default)]
pub(super) struct Readers {
    by_run: Mutex<HashMap<PathBuf, Arc<Mutex<Followed>>>>,
    logs: Mutex<Logs>,
}

impl Readers {
    pub fn forget(&self, run: &Path) {
        locked(&self.by_run).remove(run);
    }
}

impl Workspace {
    /// Reads only what was appended since the last call. If `job` is cancelled, the metrics are those read so far.
    pub(super) fn metrics(&self, run: &Run, attached: &[PathBuf], job: &Job) -> Arc<Metrics> {
        let readers = &self.0.readers;
        let sources = sources::find(run, attached, self.places(), &mut locked(&readers.logs));
        let followed = locked(&readers.by_run).entry(run.path.clone()).or_default().clone();
        let mut followed = locked(&followed);
        let has_news = followed.reader.poll(&sources, job);
        match &followed.metrics {
            Some(metrics) if !has_news => metrics.clone(),
            _ => {
                let mut metrics = followed.reader.metrics();
                // The run was deleted and is trained again. Its old end must not be taken for this one's.
                if metrics.is_starting_over && run.checkpoints.is_empty() {
                    metrics.series.clear();
                }
                followed.metrics.insert(Arc::new(metrics)).clone()
            }
        }
    }
}
