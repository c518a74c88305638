//! Replay: what the scan store knows of a run's checkpoints, and the query that starts Python to learn more.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::{CheckpointId, Query, RunId, Workspace, locked};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::reads::{self, Superseded};
use crate::core::replay::{self, Attempt, Joint, Plan, Runner, Score, Target, interpreters};
use crate::core::run::{Checkpoint, Run};
use crate::core::store::{Kept, Store};

pub const CPU: &str = "cpu";

/// The replays that are in the scan store. It starts no Python.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replayed {
    pub run: RunId,
    /// Where the user said that the dataset is.
    pub dataset: Option<PathBuf>,
    /// As typed, such as `0, 3-5`. Empty for the default ones.
    pub episodes: String,
}

/// Replays checkpoints, but for those that the same interpreter and device have been through before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub subject: Replayed,
    /// Without one, all but the copies.
    pub checkpoint: Option<CheckpointId>,
    /// Without one, the likeliest.
    pub python: Option<PathBuf>,
    pub device: String,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub dataset: PathBuf,
    pub episodes: Vec<u64>,
    /// Those of the episodes that the run trained on.
    pub trained_on: Vec<u64>,
    pub joints: Vec<Joint>,
    /// By step, for the checkpoints that have been replayed.
    pub rows: Vec<Row>,
    /// The latest replay of each checkpoint that has none of these episodes, so that its flags are not forgotten.
    pub of_other_episodes: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub checkpoint: Arc<Checkpoint>,
    pub attempt: Arc<Attempt>,
    /// Nothing if the attempt failed.
    pub score: Option<Score>,
}

impl Row {
    pub fn is_unflagged(&self) -> bool {
        self.score.as_ref().is_some_and(|score| score.flags.is_empty())
    }
}

impl Report {
    pub fn went_badly(&self, checkpoint: &Path) -> bool {
        self.any_row(checkpoint).is_some_and(|row| !row.is_unflagged())
    }

    fn without_rows(plan: &Plan) -> Self {
        Self {
            dataset: plan.dataset.clone(),
            episodes: plan.episodes.clone(),
            trained_on: plan.episodes.iter().copied().filter(|index| plan.split.trained_on.contains(index)).collect(),
            joints: plan.joints.clone(),
            rows: Vec::new(),
            of_other_episodes: Vec::new(),
        }
    }

    fn scored(&self, checkpoint: &Arc<Checkpoint>, attempt: Arc<Attempt>) -> Row {
        let score = attempt.outcome.as_ref().ok().map(|episodes| Score::of(episodes, &self.joints));
        Row { checkpoint: checkpoint.clone(), attempt, score }
    }

    /// Of these episodes, or else of others.
    pub fn any_row(&self, checkpoint: &Path) -> Option<&Row> {
        self.rows.iter().chain(&self.of_other_episodes).find(|row| row.checkpoint.path == checkpoint)
    }

    pub fn row(&self, checkpoint: &Path) -> Option<&Row> {
        self.rows.iter().find(|row| row.checkpoint.path == checkpoint)
    }

    /// Any checkpoint's score, since they all have the same baseline.
    pub fn baseline(&self) -> Option<&Score> {
        self.rows.iter().find_map(|row| row.score.as_ref())
    }
}

impl Replayed {
    fn plan(&self, workspace: &Workspace, run: &Run) -> Result<Plan> {
        let dataset = workspace.dataset_of(run, run.newest_config(), self.dataset.as_deref())?;
        Plan::new(&dataset.ok_or_else(|| Cause::NoDataset.at(&run.path))?, run.newest_config(), &self.episodes)
    }
}

impl Query for Replayed {
    type Answer = Report;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Report> {
        let attempts = &workspace.0.replays;
        reads::depend_on_flag(&locked(&attempts.changed));
        let run = workspace.run(&self.run)?;
        let plan = self.plan(workspace, &run)?;
        let mut report = Report::without_rows(&plan);
        for checkpoint in run.with_copies() {
            job.check_cancelled()?;
            let target = plan.target(&run, checkpoint);
            if let Some(attempt) = attempts.kept.get(&target.key) {
                report.rows.push(report.scored(checkpoint, attempt));
            } else if let Some(attempt) = attempts.kept.get(&target.latest) {
                report.of_other_episodes.push(report.scored(checkpoint, attempt));
            }
        }
        Ok(report)
    }
}

impl Query for Replay {
    type Answer = Report;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Report> {
        let attempts = &workspace.0.replays;
        let run = workspace.run(&self.subject.run)?;
        let checkpoints = match self.checkpoint.as_ref().map(CheckpointId::path) {
            Some(path) => std::slice::from_ref(run.checkpoint(path).ok_or_else(|| Cause::NotFound.at(path))?),
            None => &run.checkpoints[..],
        };
        if checkpoints.is_empty() {
            return Err(Cause::NoCheckpoints.at(&run.path));
        }
        let plan = self.subject.plan(workspace, &run)?;
        let runner = Runner::new(interpreters::choose(self.python.as_deref())?, &self.device);

        let targets: Vec<_> = checkpoints.iter().map(|checkpoint| plan.target(&run, checkpoint)).collect();
        // A failure is tried again: memory may have been short, or a package missing.
        let is_reusable = |attempt: &Arc<Attempt>| attempt.runner == runner && attempt.outcome.is_ok();
        let mut known: Vec<_> =
            targets.iter().map(|target| attempts.kept.get(&target.key).filter(is_reusable)).collect();
        let missing: Vec<_> = (0..targets.len()).filter(|place| known[*place].is_none()).collect();
        let pending: Vec<_> = missing.iter().map(|place| &targets[*place]).collect();
        replay::replay(&plan, &pending, &runner, job, |place, attempt| {
            let attempt = Arc::new(attempt);
            attempts.put(pending[place], &attempt);
            known[missing[place]] = Some(attempt);
        })?;

        let mut report = Report::without_rows(&plan);
        for (checkpoint, attempt) in checkpoints.iter().zip(known) {
            if let Some(attempt) = attempt {
                report.rows.push(report.scored(checkpoint, attempt));
            }
        }
        Ok(report)
    }
}

/// The interpreters to offer for a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InterpretersFor(pub RunId);

#[derive(Serialize, Deserialize)]
pub struct Interpreters {
    /// The one that is used unless the user picks another.
    pub likeliest: Option<PathBuf>,
    pub all: Vec<PathBuf>,
}

impl Query for InterpretersFor {
    type Answer = Interpreters;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Interpreters> {
        let mut all = interpreters::installed();
        let likeliest = all.first().cloned();
        for python in interpreters::near(self.0.path()) {
            if !all.contains(&python) {
                all.push(python);
            }
        }
        Ok(Interpreters { likeliest, all })
    }
}

/// The replays' part of the scan store.
pub(super) struct Attempts {
    kept: Kept<Attempt>,
    /// Raised and replaced with each new attempt, so that the window shows it while the next one runs.
    changed: Mutex<Superseded>,
}

impl Attempts {
    pub(super) fn new(store: &Store) -> Self {
        Self { kept: Kept::new(store), changed: Mutex::default() }
    }

    fn put(&self, target: &Target, attempt: &Arc<Attempt>) {
        self.kept.put(&target.key, attempt);
        self.kept.put(&target.latest, attempt);
        std::mem::take(&mut *locked(&self.changed)).raise();
    }
}
