//! The metrics and the progress of the open runs.

use std::path::Path;
use std::sync::Arc;

use super::State;
use super::each_run::EachRun;
use crate::core::catalog::status::Status;
use crate::core::error::Error;
use crate::core::metrics::Metrics;
use crate::workspace::RunId;
use crate::workspace::curves::Curves;

#[derive(Default)]
pub struct RunCurves(EachRun<Curves>);

impl RunCurves {
    pub fn of(&self, run: &Path) -> Option<&Arc<Metrics>> {
        self.0.value(run).map(|progress| &progress.metrics)
    }

    pub fn status(&self, run: &Path) -> Option<&Status> {
        self.0.value(run).map(|progress| &progress.status)
    }

    pub fn error(&self, run: &Path) -> Option<&Error> {
        self.0.get(run)?.error()
    }
}

impl State {
    pub(super) fn follow_curves(&mut self) {
        self.curves.0.keep(&self.jobs, &self.runs, "job_metrics", |run| Curves {
            run: RunId::of(run),
            logs: self.settings.pointers(&run.path).logs,
        });
    }
}
