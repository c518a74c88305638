//! The selected run's replays: those that are stored, and the one that the user has started.

use std::path::{Path, PathBuf};

use super::asked::Asked;
use super::datasets::DatasetsCommand;
use super::player::{Overlay, PlayerCommand};
use super::tasks::{Label, Task};
use super::{Page, State, settings};
use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::job::Job;
use crate::core::location;
use crate::core::replay::of_joint;
use crate::words::{runs, say};
use crate::workspace::replay::{CPU, InterpretersFor, Replay, Replayed, Report};
use crate::workspace::{CheckpointId, RunId};

pub enum ReplayCommand {
    /// Without a checkpoint, all of the selected run.
    Start(Option<CheckpointId>),
    UsePython(PathBuf),
    UseGpu(bool),
    SetEpisodes(String),
    /// Opens the player, with the checkpoint's actions over the recorded ones.
    Watch {
        checkpoint: CheckpointId,
        episode: u64,
    },
}

#[derive(Default)]
pub struct Replays {
    pub stored: Asked<Replayed>,
    pub interpreters: Asked<InterpretersFor>,
    /// Not remembered: after a restart the GPU may be training.
    pub uses_gpu: bool,
    /// It goes on while another run or page is on show.
    running: Option<(RunId, Task<Report>)>,
    failure: Option<(RunId, Error)>,
}

impl Replays {
    /// The run that is being replayed.
    pub fn running(&self) -> Option<(&RunId, &Job)> {
        self.running.as_ref().map(|(run, task)| (run, task.job()))
    }

    pub fn failure(&self, run: &Path) -> Option<&Error> {
        self.failure.as_ref().filter(|(failed, _)| failed.path() == run).map(|(_, error)| error)
    }

    pub fn report(&self, run: &Path) -> Option<&Report> {
        self.stored.value().filter(|_| self.stored.query().is_some_and(|query| query.run.path() == run))
    }

    pub(super) fn take_in(&mut self) {
        let Some((run, task)) = &self.running else { return };
        let Some(outcome) = task.poll() else { return };
        self.failure = outcome.err().filter(|error| error.cause != Cause::Cancelled).map(|error| (run.clone(), error));
        self.running = None;
    }
}

/// PyTorch's name for the GPU of the machine that has `run`.
fn gpu_of(run: &Path) -> &'static str {
    if cfg!(target_os = "macos") && location::host_of(run).is_none() { "mps" } else { "cuda" }
}

impl State {
    pub(super) fn apply_to_replays(&mut self, command: ReplayCommand) {
        self.replays.failure = None;
        match command {
            ReplayCommand::Start(checkpoint) => self.start_replay(checkpoint),
            ReplayCommand::UsePython(python) => self.settings.use_python(&python),
            ReplayCommand::UseGpu(uses_gpu) => self.replays.uses_gpu = uses_gpu,
            ReplayCommand::Watch { checkpoint, episode } => self.watch_replay(&checkpoint, episode),
            ReplayCommand::SetEpisodes(typed) => {
                let Some(run) = self.runs.selected_path().map(settings::settings_key) else { return };
                if typed.is_empty() {
                    self.settings.replay_episodes.remove(&run);
                } else {
                    self.settings.replay_episodes.insert(run, typed);
                }
            }
        }
    }

    /// The episodes that the user typed for a run.
    pub fn replay_episodes(&self, run: &Path) -> String {
        self.settings.replay_episodes.get(&settings::settings_key(run)).cloned().unwrap_or_default()
    }

    fn replay_subject(&self) -> Option<Replayed> {
        let run = &self.runs.selected()?.run;
        let dataset = self.settings.pointers(&run.path).dataset;
        Some(Replayed { run: RunId::of(run), dataset, episodes: self.replay_episodes(&run.path) })
    }

    pub(super) fn read_replays(&mut self) {
        let Some(subject) = self.replay_subject() else { return };
        let name = files::name(subject.run.path());
        self.replays.stored.keep(&self.jobs, subject, || Label("job_reading", name));
    }

    pub(super) fn find_interpreters(&mut self) {
        let Some(run) = self.runs.selected().map(|entry| &entry.run) else { return };
        let label = || Label("job_reading", run.name.clone());
        self.replays.interpreters.keep_showing(&self.jobs, InterpretersFor(RunId::of(run)), label);
    }

    fn watch_replay(&mut self, checkpoint: &CheckpointId, episode: u64) {
        let Some(report) = self.replays.stored.value() else { return };
        let Some(row) = report.row(checkpoint.path()) else { return };
        let Some(actions) = row.attempt.outcome.iter().flatten().find(|actions| actions.episode == episode) else {
            return;
        };
        let name = say!(self.lang, "replay_predicted", checkpoint = runs::step(self.lang, &row.checkpoint));
        let mut overlays = Vec::new();
        for (place, joint) in report.joints.iter().enumerate() {
            let points = of_joint(&actions.predicted, place, report.joints.len()).map(|value| value as f32).collect();
            overlays.push(Overlay { name: name.clone(), joint: joint.name.clone(), points });
        }
        let dataset = report.dataset.clone();
        self.page = Page::Datasets;
        self.apply(DatasetsCommand::OpenEpisodes(dataset.clone(), None).into());
        self.apply_to_player(PlayerCommand::Open { dataset, episode, frame: 0 });
        self.apply_to_player(PlayerCommand::SetOverlays(overlays));
    }

    fn start_replay(&mut self, checkpoint: Option<CheckpointId>) {
        let Some(subject) = self.replay_subject() else { return };
        let run = subject.run.clone();
        let query = Replay {
            subject,
            checkpoint,
            python: self.settings.python_for(run.path()),
            device: if self.replays.uses_gpu { gpu_of(run.path()) } else { CPU }.to_owned(),
        };
        let workspace = self.jobs.workspace.clone();
        let label = Label("job_replaying", files::name(run.path()));
        let task = Task::start(&self.jobs, label, move |job| workspace.ask(&query, job));
        self.replays.running = Some((run, task));
    }
}
