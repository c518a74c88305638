//! Which parts of a run could go. In doubt, a checkpoint stays.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::census::training_state;
use super::{Census, Uses};
use crate::core::check::{Report, Verdict};
use crate::core::coded::coded;
use crate::core::files::{self, Look};
use crate::core::json::Json;
use crate::core::metrics::{LossAtSave, LossHistory};
use crate::core::names::TRAINER_STATE;
use crate::core::notes::RunNotes;
use crate::core::run::{Checkpoint, LAST, Last, Layout, Run, State};
use crate::core::written;

coded! {
    /// Why a checkpoint stays whole.
    Keep, "keep_" {
        Writing = "writing",
        Last = "last",
        Resume = "resume",
        /// No later checkpoint is known to resume.
        MayBeNeeded = "may_be_needed",
        Best = "best",
        Tried = "tried",
        UsedBy { run: String } = "used_by",
        Linked { link: String } = "linked",
        /// Its trials could not be read, or it cannot be named safely.
        InDoubt = "in_doubt",
        NoTrainingState = "no_training_state",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Nothing(Keep),
    TrainingState,
    /// It was saved after the loss ran away.
    Whole,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub paths: Vec<PathBuf>,
    /// What would come free.
    pub bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Each checkpoint, with what of it could go.
    pub checkpoints: Vec<(PathBuf, Part)>,
    pub old_training_state: Offer,
    pub after_divergence: Offer,
}

/// All that decides a plan.
pub struct Situation<'a> {
    pub run: &'a Run,
    pub census: &'a Census,
    pub report: &'a Report,
    pub loss: Option<&'a LossHistory>,
    /// Unset if they could not be read.
    pub notes: Option<&'a RunNotes>,
    pub uses: &'a Uses,
}

impl Situation<'_> {
    pub fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        if !matches!(self.run.layout, Layout::Steps | Layout::Trainer) {
            return plan;
        }
        let resumes_from = self.run.checkpoints.iter().rposition(|saved| self.is_known_to_resume(saved));
        let best = self.best_of_trainer();
        for (place, saved) in self.run.checkpoints.iter().enumerate().filter(|(_, saved)| saved.step.is_some()) {
            let state = training_state(self.run, saved);
            let part = if let Some(keep) = self.protection(saved) {
                Part::Nothing(keep)
            } else if resumes_from == Some(place) {
                Part::Nothing(Keep::Resume)
            } else if best.as_ref() == Some(&files::name(&saved.path)) {
                Part::Nothing(Keep::Best)
            } else if self.has_diverged(saved) {
                plan.after_divergence.paths.push(saved.path.clone());
                Part::Whole
            } else if state.is_empty() {
                Part::Nothing(Keep::NoTrainingState)
            } else if resumes_from.is_none_or(|from| place > from) {
                Part::Nothing(Keep::MayBeNeeded)
            } else {
                plan.old_training_state.paths.extend(state);
                Part::TrainingState
            };
            plan.checkpoints.push((saved.path.clone(), part));
        }
        for offer in [&mut plan.old_training_state, &mut plan.after_divergence] {
            offer.bytes = self.census.freed_by(&offer.paths);
        }
        plan
    }

    fn protection(&self, saved: &Checkpoint) -> Option<Keep> {
        let is_last = match &self.run.last {
            Last::Link(target) | Last::Copy(Some(target)) => *target == saved.path,
            // A Trainer resumes from its newest checkpoint unless it is told another.
            _ => self.run.layout == Layout::Trainer && saved.step == self.run.step(),
        };
        if saved.state == State::Writing {
            return Some(Keep::Writing);
        }
        if is_last || saved.path.ends_with(LAST) {
            return Some(Keep::Last);
        }
        let Some(notes) = self.notes else { return Some(Keep::InDoubt) };
        let mut tried = notes.trials.iter().filter_map(|trial| trial.checkpoint.as_ref());
        if tried.any(|path| path.starts_with(&saved.path)) {
            return Some(Keep::Tried);
        }
        // A path that is not UTF-8 would be another one in the command.
        let is_doubtful = saved.path.is_a_link() || saved.path.to_str().is_none();
        self.uses.of_checkpoint(self.run, saved).or(is_doubtful.then_some(Keep::InDoubt))
    }

    /// Its values have been read. An unknown verdict then means only that something, such as the dataset, is elsewhere.
    fn is_known_to_resume(&self, saved: &Checkpoint) -> bool {
        let loss = self.loss.zip(saved.step).map(|(loss, step)| loss.at_save(step, 1));
        saved.state == State::Complete
            && !training_state(self.run, saved).is_empty()
            && !matches!(loss, Some(LossAtSave::Doubtful(_) | LossAtSave::RanAway(_)))
            && self.report.of(&saved.path).is_some_and(|checked| checked.is_scanned && checked.resume < Verdict::Wrong)
    }

    /// The log and the verdict must agree.
    fn has_diverged(&self, saved: &Checkpoint) -> bool {
        let Some(leap) = self.loss.and_then(LossHistory::divergence) else { return false };
        saved.step >= Some(leap.step)
            && self
                .report
                .of(&saved.path)
                .is_some_and(|checked| checked.inference.min(checked.resume) >= Verdict::Wrong)
    }

    /// The folder that a Trainer will load at its end.
    fn best_of_trainer(&self) -> Option<String> {
        let newest_first = self.run.checkpoints.iter().rev().filter(|_| self.run.layout == Layout::Trainer);
        let state = newest_first.filter_map(|saved| Json::read(&saved.path.join(TRAINER_STATE)).ok()).next()?;
        Some(files::name(&written::path(state["best_model_checkpoint"].text()?)))
    }
}
