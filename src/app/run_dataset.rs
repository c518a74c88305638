//! The selected run's dataset.

use super::State;
use super::tasks::Label;
use crate::workspace::RunId;
use crate::workspace::datasets::DatasetOfRun;

impl State {
    pub(super) fn find_run_dataset(&mut self) {
        let Some(entry) = self.runs.selected() else { return };
        let run = &entry.run;
        let query = DatasetOfRun { run: RunId::of(run), pointed: self.settings.pointers(&run.path).dataset };
        self.run_dataset.keep(&self.jobs, query, || Label("job_reading", run.dataset().unwrap_or_default().to_owned()));
    }
}
