//! The selected run's dataset.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::State;
use super::settings::spelled;
use super::tasks::Label;
use crate::core::catalog::dataset;
use crate::core::episodes::{self, Dataset};
use crate::core::error::Cause;
use crate::core::job::Job;

pub struct RunDataset {
    pub dataset: Dataset,
    pub trained_on: BTreeSet<u64>,
}

impl State {
    pub(super) fn find_run_dataset(&mut self) {
        let Some((run, revision)) = self.runs.selected().map(|entry| (entry.run.clone(), entry.revision)) else {
            return;
        };
        let pointed = self.settings.run_datasets.get(&spelled(&run.path)).map(PathBuf::from);
        self.run_dataset.keep(&self.jobs, (&run.path, &pointed), revision, || {
            let (run, pointed, places) = (run.clone(), pointed.clone(), self.environment.places.clone());
            (Label("job_reading", run.dataset().unwrap_or_default().to_owned()), move |job: &Job| {
                let Some(root) = dataset::locate(&run, run.settings(), &places, pointed.as_deref()) else {
                    return pointed
                        .filter(|folder| episodes::root_of(folder).is_none())
                        .map_or(Ok(None), |folder| Err(Cause::NotADataset.at(folder)));
                };
                Dataset::read(&root, job).map(|dataset| {
                    Some(RunDataset { trained_on: dataset.trained_on(&run.settings()["dataset"]), dataset })
                })
            })
        });
    }
}
