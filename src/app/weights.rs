//! The weights on show, and what they are compared with.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use super::asked::Asked;
use super::runs::Runs;
use super::tasks::Label;
use crate::core::run::{Checkpoint, Role, Run};
use crate::workspace::weights::{HistogramOf, HistoryOf, Weigh, WhichModel};
use crate::workspace::{RunId, Selection};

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
    pub shown: Asked<Weigh>,
    pub histogram: Asked<HistogramOf>,
    pub history: Asked<HistoryOf>,
}

/// Whether it is worth offering for a comparison.
pub fn has_weights(checkpoint: &Checkpoint) -> bool {
    let is_lone = checkpoint.files.len() == 1;
    checkpoint.files.iter().any(|file| file.name.contains(".safetensors") && (is_lone || file.name.contains("model")))
        && !checkpoint.gaps.iter().any(|gap| gap.role == Role::Weights)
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

    /// The checkpoint on show, or the likeliest one while the answer is awaited.
    pub fn checkpoint<'a>(&'a self, runs: &'a Runs) -> Option<&'a Arc<Checkpoint>> {
        let answered = self.shown.value().filter(|_| self.view == View::Tensors);
        runs.chosen_checkpoint().or(answered.and_then(|weighed| weighed.checkpoint.as_ref())).or(runs
            .selected()?
            .run
            .checkpoints
            .last())
    }
}

impl State {
    pub(super) fn update_weights(&mut self) {
        let Some(run) = self.runs.selected().map(|entry| &*entry.run) else { return };
        let weights = &mut self.weights;
        let jobs = &self.jobs;
        let averaged = weights.averaged;
        let label = || Label("job_scanning", run.name.clone());
        if weights.view == View::History {
            weights.history.keep(jobs, HistoryOf { run: RunId::of(run), averaged }, label);
            return;
        }
        let model_of = |run: &Run, checkpoint: Option<&Arc<Checkpoint>>| WhichModel::OfRun {
            selection: Selection::of(run, checkpoint.map(Arc::as_ref)),
            averaged,
        };
        let query = Weigh {
            model: model_of(run, self.runs.chosen_checkpoint()),
            against: weights.base(&self.runs).map(|(other, base)| model_of(other, Some(base))),
        };
        // The tensors stay on show while they are compared with another base.
        if weights.shown.value().is_some() && weights.shown.query().is_some_and(|before| before.model == query.model) {
            weights.shown.keep_showing(jobs, query, || Label("job_comparing", String::new()));
        } else {
            weights.shown.keep(jobs, query, label);
        }
        if let (Some(weighed), Some(tensor)) = (weights.shown.value(), &weights.tensor) {
            let query = HistogramOf { model: model_of(run, weighed.checkpoint.as_ref()), tensor: tensor.clone() };
            weights.histogram.keep(jobs, query, || Label("job_reading", tensor.clone()));
        }
    }
}
