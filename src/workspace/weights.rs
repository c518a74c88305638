//! A model's tensors in figures: their statistics and drift, one tensor's histogram, and their change across a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::resolve::{Resolve, Wanted};
use super::{Query, RunId, Selection, Workspace};
use crate::core::catalog;
use crate::core::error::{Cause, Result};
use crate::core::files::{self, Look};
use crate::core::job::Job;
use crate::core::run::{self, Checkpoint, EMA_FOLDER};
use crate::core::weights::{Drift, Histogram, History, Model, Statistics, Tree};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WhichModel {
    /// Without a checkpoint, it is the run's newest whose headers can be read.
    OfRun {
        selection: Selection,
        /// Takes the checkpoint's averaged weights, if it has any.
        averaged: bool,
    },
    /// Weights that are no checkpoint's, such as a backup, or a `Trainer`'s final model.
    File(PathBuf),
}

/// The model that a path stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelAt(pub PathBuf);

impl Query for ModelAt {
    type Answer = WhichModel;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<WhichModel> {
        let path = &self.0;
        let found = workspace.ask(&Resolve { path: path.clone(), wanted: Wanted::Weights }, job);
        let of_run = found.and_then(|found| Ok(WhichModel::OfRun { selection: found.selection()?, averaged: false }));
        job.check_cancelled()?;
        let Some(named) = named_weights(path) else { return of_run };
        if let Ok(of_run) = of_run
            && of_run.open(workspace).is_ok_and(|(_, model)| files::real(&model.path) == files::real(&named))
        {
            return Ok(of_run);
        }
        Ok(WhichModel::File(files::absolute(&named)))
    }
}

/// The weights that a path is, or that lie in its folder. Outside a run, a file of any name may be weights.
fn named_weights(path: &Path) -> Option<PathBuf> {
    if !path.is_a_file() {
        return Model::file_in(path);
    }
    let name = files::name(path).to_lowercase();
    let is_config = name.ends_with(".json") && !name.ends_with(".index.json");
    let is_of_a_run = || run::locate(path).layout.is_some() || catalog::is_source(path);
    if !is_config && (name.contains("safetensors") || !is_of_a_run()) {
        return Some(path.to_owned());
    }
    Model::file_in(path.parent()?)
}

/// The statistics of a model, and its drift from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weigh {
    pub model: WhichModel,
    pub against: Option<WhichModel>,
}

#[derive(Serialize, Deserialize)]
pub struct Weighed {
    pub checkpoint: Option<Arc<Checkpoint>>,
    pub statistics: Arc<Statistics>,
    pub tree: Tree,
    pub comparison: Option<Comparison>,
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    pub against: WhichModel,
    /// The other model's file.
    pub base: PathBuf,
    pub drift: Arc<Drift>,
}

impl Query for Weigh {
    type Answer = Weighed;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Weighed> {
        let scans = &workspace.0.checker.scans;
        let (checkpoint, model) = self.model.open(workspace)?;
        job.add_to_total(model.elements());
        let mut comparison = None;
        // First, so that a base that cannot be opened is refused before any weights are read.
        if let Some(against) = &self.against {
            let (_, base) = against.open(workspace)?;
            job.add_to_total(base.elements());
            let drift = scans.drift(&model, &base, job)?;
            comparison = Some(Comparison { against: against.clone(), base: base.path.clone(), drift });
        }
        let statistics = scans.statistics(&model, job)?;
        Ok(Weighed { checkpoint, tree: Tree::of(&statistics), statistics, comparison })
    }
}

/// Nothing for a tensor that is absent or has no finite value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramOf {
    pub model: WhichModel,
    pub tensor: String,
}

impl Query for HistogramOf {
    type Answer = Option<Histogram>;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Option<Histogram>> {
        let scans = &workspace.0.checker.scans;
        let (_, model) = self.model.open(workspace)?;
        job.add_to_total(model.elements());
        let statistics = scans.statistics(&model, job)?;
        scans.histogram(&statistics, &self.tensor, job)
    }
}

/// How each layer changes from one checkpoint to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryOf {
    pub run: RunId,
    pub averaged: bool,
}

#[derive(Serialize, Deserialize)]
pub struct HeatMap {
    /// Those whose headers can be read.
    pub checkpoints: Vec<Arc<Checkpoint>>,
    pub history: History,
}

impl Query for HistoryOf {
    type Answer = HeatMap;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<HeatMap> {
        let run = workspace.run(&self.run)?;
        let mut checkpoints = Vec::new();
        let mut models = Vec::new();
        for checkpoint in &run.checkpoints {
            job.check_cancelled()?;
            if let Ok(model) = model_of(checkpoint, self.averaged) {
                checkpoints.push(checkpoint.clone());
                models.push(model);
            }
        }
        Ok(HeatMap { checkpoints, history: History::of(&models, &workspace.0.checker.scans, job)? })
    }
}

impl WhichModel {
    /// If no checkpoint will open, the failure is the newest one's.
    fn open(&self, workspace: &Workspace) -> Result<(Option<Arc<Checkpoint>>, Arc<Model>)> {
        let (selection, averaged) = match self {
            Self::OfRun { selection, averaged } => (selection, *averaged),
            Self::File(path) => return Ok((None, Model::open(path)?)),
        };
        let run = workspace.run(&selection.run)?;
        let candidates = match selection.checkpoint_path() {
            Some(path) => std::slice::from_ref(run.checkpoint(path).ok_or_else(|| Cause::NotFound.at(path))?),
            None => &run.checkpoints[..],
        };
        let mut failure = None;
        for checkpoint in candidates.iter().rev() {
            match model_of(checkpoint, averaged) {
                Ok(model) => return Ok((Some(checkpoint.clone()), model)),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| Cause::NoWeights.at(&run.path)))
    }
}

pub fn has_average(checkpoint: &Checkpoint) -> bool {
    checkpoint.files.iter().any(|file| file.name.split_once('/').is_some_and(|(folder, _)| folder == EMA_FOLDER))
}

fn model_of(checkpoint: &Checkpoint, averaged: bool) -> Result<Arc<Model>> {
    if averaged && has_average(checkpoint) {
        Model::in_folder(&checkpoint.path.join(EMA_FOLDER))
    } else {
        Model::in_folder(&checkpoint.model_folder)
    }
}
