//! The weights on show, and what they are compared with.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use super::runs::Runs;
use super::tasks::{Derived, Label};
use crate::core::job::Job;
use crate::core::run::{Checkpoint, EMA_FOLDER, Role, Run};
use crate::core::weights::{Drift, Histogram, History, Model, Statistics, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum View {
    #[default]
    Tensors,
    History,
}

pub enum WeightsCommand {
    Show(View),
    SetAveraged(bool),
    /// A checkpoint of any open run.
    CompareWith(Option<PathBuf>),
    Select(String),
    Filter(String),
}

#[derive(Default)]
pub struct Weights {
    pub view: View,
    pub averaged: bool,
    pub against: Option<PathBuf>,
    pub tensor: Option<String>,
    pub filter: String,
    pub shown: Derived<(Arc<Statistics>, Tree)>,
    pub drift: Derived<Arc<Drift>>,
    pub histogram: Derived<Option<Histogram>>,
    /// With the checkpoints that it is of.
    pub history: Derived<(Vec<Arc<Checkpoint>>, History)>,
}

pub fn has_weights(checkpoint: &Checkpoint) -> bool {
    let is_lone = checkpoint.files.len() == 1;
    checkpoint.files.iter().any(|file| file.name.contains(".safetensors") && (is_lone || file.name.contains("model")))
        && !checkpoint.gaps.iter().any(|gap| gap.role == Role::Weights)
}

pub fn has_average(checkpoint: &Checkpoint) -> bool {
    checkpoint.files.iter().any(|file| file.name.starts_with(EMA_FOLDER))
}

impl Runs {
    /// The chosen checkpoint, or else the newest whose weights are whole.
    pub fn weighed_checkpoint(&self) -> Option<&Arc<Checkpoint>> {
        let all = &self.selected()?.run.checkpoints;
        self.chosen_checkpoint().or(all.iter().rfind(|saved| has_weights(saved))).or(all.last())
    }
}

impl Weights {
    pub(super) fn apply(&mut self, command: WeightsCommand) {
        match command {
            WeightsCommand::Show(view) => self.view = view,
            WeightsCommand::SetAveraged(averaged) => self.averaged = averaged,
            WeightsCommand::CompareWith(checkpoint) => self.against = checkpoint,
            WeightsCommand::Select(tensor) => self.tensor = Some(tensor),
            WeightsCommand::Filter(filter) => self.filter = filter,
        }
    }

    pub fn base<'a>(&self, runs: &'a Runs) -> Option<(&'a Run, &'a Arc<Checkpoint>)> {
        let path = self.against.as_ref()?;
        runs.all.values().find_map(|entry| Some((&*entry.run, entry.run.checkpoint(path)?)))
    }
}

fn folder_of(checkpoint: &Checkpoint, averaged: bool) -> PathBuf {
    if averaged && has_average(checkpoint) { checkpoint.path.join(EMA_FOLDER) } else { checkpoint.model_folder.clone() }
}

impl State {
    pub(super) fn weigh(&mut self) {
        let (Some(entry), Some(checkpoint)) = (self.runs.selected(), self.runs.weighed_checkpoint()) else { return };
        let (weights, jobs, scans) = (&mut self.weights, &self.jobs, || self.jobs.workspace.checker().scans.clone());
        let (averaged, label) = (weights.averaged, || Label("job_scanning", entry.run.name.clone()));
        if weights.view == View::History {
            return weights.history.keep(jobs, (&entry.run.path, averaged), entry.revision, || {
                let (all, scans) = (entry.run.checkpoints.clone(), scans());
                (label(), move |job: &Job| {
                    let opened = all
                        .into_iter()
                        .filter_map(|saved| Some((Model::in_folder(&folder_of(&saved, averaged)).ok()?, saved)));
                    let (models, checkpoints): (Vec<_>, Vec<_>) = opened.unzip();
                    Ok((checkpoints, History::of(&models, &scans, job)?))
                })
            });
        }
        let folder = folder_of(checkpoint, averaged);
        weights.shown.keep(jobs, &folder, entry.revision, || {
            let (folder, scans) = (folder.clone(), scans());
            (label(), move |job: &Job| {
                let model = Model::in_folder(&folder)?;
                job.add_to_total(model.elements());
                scans.statistics(&model, job).map(|statistics| (statistics.clone(), Tree::of(&statistics)))
            })
        });
        let Some((statistics, _)) = weights.shown.value() else { return };
        if let Some(base) = weights.base(&self.runs).map(|(_, base)| folder_of(base, averaged)) {
            weights.drift.keep(jobs, (&folder, &base), Arc::as_ptr(statistics), || {
                let (model, base, scans) = (statistics.model.clone(), base.clone(), scans());
                (Label("job_comparing", String::new()), move |job: &Job| {
                    let base = Model::in_folder(&base)?;
                    job.add_to_total(base.elements());
                    scans.drift(&model, &base, job)
                })
            });
        }
        if let Some(name) = &weights.tensor {
            weights.histogram.keep(jobs, (&folder, name), Arc::as_ptr(statistics), || {
                let (statistics, name) = (statistics.clone(), name.clone());
                (Label("job_reading", name.clone()), move |job: &Job| statistics.histogram(&name, job))
            });
        }
    }
}
