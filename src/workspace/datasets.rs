//! LeRobot datasets: which one a path or a run stands for, its figures, and what its audit finds.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Query, RunId, Workspace};
use crate::core::catalog::dataset;
use crate::core::episodes::{self, Dataset, Problem, Split};
use crate::core::error::{Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::run::Run;

/// Takes a path as data, whatever else it could be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataAt(pub PathBuf);

/// Either path is absolute.
#[derive(Serialize, Deserialize)]
pub enum Data {
    /// The root of the LeRobot dataset that the path lies in.
    Episodes(PathBuf),
    Corpus(PathBuf),
}

impl Query for DataAt {
    type Answer = Data;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Data> {
        let path = files::absolute(&self.0);
        Ok(match episodes::root_of(&path) {
            Some(root) => Data::Episodes(root),
            None => Data::Corpus(path),
        })
    }
}

/// The episodes, tasks and joints of the dataset with this root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetFigures(pub PathBuf);

impl Query for DatasetFigures {
    type Answer = Dataset;

    fn answer(&self, _: &Workspace, job: &Job) -> Result<Dataset> {
        Dataset::read(&self.0, job)
    }
}

/// What the audit finds in the dataset with this root. It reads every frame, so the figures do not wait for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetProblems(pub PathBuf);

impl Query for DatasetProblems {
    type Answer = Vec<Problem>;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Vec<Problem>> {
        let audit = workspace.0.checker.audits.of(&Dataset::outline(&self.0)?, episodes::TOLERANCE, job)?;
        Ok(audit.problems())
    }
}

/// The dataset that a run trained on, if it is on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetOfRun {
    pub run: RunId,
    /// Where the user said that it is.
    pub pointed: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct RunDataset {
    /// From its `meta/` alone.
    pub dataset: Dataset,
    pub split: Split,
}

impl Query for DatasetOfRun {
    type Answer = Option<RunDataset>;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Option<RunDataset>> {
        let run = workspace.run(&self.run)?;
        let config = run.newest_config();
        let found = workspace.dataset_of(&run, config, self.pointed.as_deref())?;
        Ok(found.map(|dataset| RunDataset { split: dataset.split(&config["dataset"]), dataset }))
    }
}

impl Workspace {
    /// Where the user has `pointed` to something that is no dataset, no other takes its place.
    pub(super) fn dataset_of(&self, run: &Run, config: &Json, pointed: Option<&Path>) -> Result<Option<Dataset>> {
        let root = match pointed {
            Some(path) => Some(episodes::root_of(&files::absolute(path)).ok_or_else(|| Cause::NotADataset.at(path))?),
            None => dataset::locate(run, config, self.places()),
        };
        root.as_deref().map(Dataset::outline).transpose()
    }
}
