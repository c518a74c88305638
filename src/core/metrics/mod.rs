//! Metrics from whatever a run left behind: one reader for each source, merged by step.

mod console;
mod copies;
pub mod credentials;
mod divergence;
mod ending;
mod epochs;
mod events;
mod fault;
mod last_launch;
pub mod log_lines;
mod merge;
mod overcount;
pub mod printed;
mod rate_jump;
mod reader;
mod reduce;
mod series;
mod steps;
mod system;
mod tail;
mod tensor;
mod traceback;
pub mod trackio;
pub mod trackio_launches;
mod trainer_console;
mod trainer_rows;
mod trainer_state;
mod wandb;
mod wandb_axes;
mod wire;
mod witnesses;
mod wrapping;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use divergence::{Expectation, Leap, LossAtSave, LossHistory};
pub use ending::{Ending, Outcome};
pub use fault::Fault;
pub use rate_jump::RateJump;
pub use reader::Reader;
pub use reduce::Reduced;
pub use series::{Point, Series};
use tail::Tail;
use trackio_launches::Owner;

use super::error::{Cause, Error, Result};
use super::files;
use super::job::Job;
use super::names::TRAINER_STATE;

const TRAINING_LOSS: &[u8] = b"train/loss";

/// In the order in which they are believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Kind {
    Trackio,
    TrackioInbox,
    Wandb,
    Events,
    TrainerState,
    Console,
}

impl Kind {
    pub fn code(self) -> &'static str {
        match self {
            Self::Trackio => "trackio",
            Self::TrackioInbox => "trackio_inbox",
            Self::Wandb => "wandb",
            Self::Events => "tensorboard",
            Self::TrainerState => "trainer_state",
            Self::Console => "console",
        }
    }

    /// The kinds that a file's name gives away.
    pub fn of(path: &Path) -> Option<Self> {
        let name = files::name(path);
        if name.starts_with("._") {
            None
        } else if name.ends_with(".wandb") {
            Some(Self::Wandb)
        } else if name.contains("tfevents") {
            Some(Self::Events)
        } else if name.ends_with(TRAINER_STATE) {
            Some(Self::TrainerState)
        } else {
            None
        }
    }
}

/// One file to read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Located {
    pub kind: Kind,
    /// Files of one kind and chain are launches of one run; other chains are copies.
    pub chain: String,
    /// Put before each name.
    pub prefix: String,
    pub path: PathBuf,
    /// Which run of a shared file: its name in Trackio, or its output folder in a log.
    pub run: Option<String>,
    /// Which of the trainings that share a name in Trackio.
    pub owner: Owner,
    /// A launch that began after this time is of another training. In seconds since 1970, by the file's clock.
    pub until: Option<u64>,
}

impl Located {
    pub fn new(kind: Kind, path: PathBuf) -> Self {
        Self {
            kind,
            chain: String::new(),
            prefix: String::new(),
            path,
            run: None,
            owner: Owner::default(),
            until: None,
        }
    }

    /// Where a batch job's errors are, if this is its output.
    pub fn error_stream(&self) -> Option<PathBuf> {
        let is_output = self.kind == Kind::Console && matches!(files::extension(&self.path).as_str(), "out" | "log");
        (is_output && self.chain.is_empty()).then(|| self.path.with_extension("err"))
    }

    fn open(&self) -> Box<dyn Source> {
        let path = self.path.clone();
        let run = self.run.clone();
        let until = self.until.map(|seconds| seconds as f64);
        match self.kind {
            Kind::Trackio => Box::new(trackio::Database::new(path, run.unwrap_or_default(), self.owner.clone(), until)),
            Kind::TrackioInbox => {
                Box::new(Tail::new(path, trackio::Inbox { run: run.unwrap_or_default(), until, ..Default::default() }))
            }
            Kind::Wandb => Box::new(Tail::new(path, wandb::Wandb::default())),
            Kind::Events => Box::new(Tail::new(path, events::Events::default())),
            Kind::TrainerState => Box::new(trainer_state::TrainerState::new(path)),
            Kind::Console => Box::new(Tail::new(path, console::Console::new(run, until))),
        }
    }
}

trait Source: Send {
    /// Reads what is new, and gives whether there was any.
    fn poll(&mut self, job: &Job) -> Result<bool>;
    fn recorded(&self) -> Recorded;
}

/// What one file holds.
#[derive(Clone, Default)]
pub struct Recorded {
    series: hashbrown::HashMap<Vec<u8>, Series>,
    system: system::Samples,
    /// How many records, and the place of the first.
    damaged: Option<(u64, u64)>,
    /// How many lines look like metrics and could not be read, and the number of the first.
    unread: Option<(u64, u64)>,
    caution: Option<Cause>,
    /// The cause to give if there are no series.
    why_empty: Option<Cause>,
    /// What earlier launches logged from this step on is void.
    purged_from: Option<u64>,
    /// When the file was begun, if it says so.
    opened: Option<f64>,
    /// The batches of its launches on several processes.
    batches: Vec<overcount::Batch>,
    total_steps: Option<u64>,
    /// How its last launch ended.
    ending: Option<Ending>,
    /// When a console's last launch began, and its last line with a time, by the console's own clock.
    launched: Option<f64>,
    heard: Option<f64>,
    /// The step of the first line that a launch from scratch would log.
    first_due: Option<u64>,
    /// Its last launch is one from scratch, and has not logged that line yet.
    is_starting_over: bool,
    /// It goes on with a later training under the same name.
    ends_in_another: bool,
    alive: Option<SystemTime>,
}

impl Recorded {
    #[inline]
    fn push(&mut self, name: &[u8], point: Point) -> &mut Series {
        let series = self.series.entry_ref(name).or_default();
        series.push(point);
        series
    }

    fn note_damage(&mut self, place: u64) {
        self.damaged.get_or_insert((0, place)).0 += 1;
    }

    fn note_unread(&mut self, line: u64) {
        self.unread.get_or_insert((0, line)).0 += 1;
    }

    /// Call before recording a training loss. One that goes back is a resume, which abandons all that was logged
    /// from there on, evaluations too.
    fn begin_training_row(&mut self, step: u64) {
        if self.series.get(TRAINING_LOSS).and_then(Series::last).is_none_or(|last| last.step < step) {
            return;
        }
        for (name, series) in &mut self.series {
            let replaced = series.last().map(|last| last.step).filter(|last| *last > step);
            series.truncate(step);
            if let Some(replaced) = replaced
                && name.starts_with(b"train/")
            {
                series.resumes.push((step, replaced));
            }
        }
    }

    fn began(&self) -> f64 {
        let times = self.series.values().filter_map(Series::first).map(|first| first.time);
        times.chain(self.opened).fold(f64::INFINITY, f64::min)
    }

    fn faults(&self) -> impl Iterator<Item = Cause> {
        let damaged = self.damaged.map(|(count, place)| Cause::DamagedRecords { count, place });
        let unread = self.unread.map(|(count, line)| Cause::UnreadLines { count, line });
        [damaged, unread, self.caution.clone()].into_iter().flatten()
    }
}

/// The series of one run by their names, with the sources that they were read from.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Metrics {
    pub series: BTreeMap<String, Series>,
    /// Of the machine and not of the training, so they have no say in how far a run is.
    pub system: BTreeMap<String, Series>,
    pub sources: Vec<Located>,
    /// The logs among them that go on with a later training under the same name.
    pub taken_over: Vec<PathBuf>,
    pub faults: Vec<Error>,
    /// How many lines look like metrics and could not be read. Each file's count is among the faults.
    pub unread_lines: u64,
    /// Where there are no series, what each source gives as the cause.
    pub why_empty: Vec<Error>,
    pub total_steps: Option<u64>,
    /// How the latest launch ended, if a file says so.
    pub ending: Option<Ending>,
    /// The last sign of life.
    pub alive: Option<SystemTime>,
    /// The latest launch is one from scratch that has logged no step yet, so the series are of an earlier training.
    pub is_starting_over: bool,
}

impl Metrics {
    fn note_source(&mut self, located: &Located, recorded: &Recorded, fault: Option<&Error>) {
        self.faults.extend(recorded.faults().map(|cause| cause.at(&located.path)));
        self.faults.extend(fault.cloned());
        self.unread_lines += recorded.unread.map_or(0, |(count, _)| count);
        // A shared file that has nothing of this run is not one of its sources.
        let is_shared = matches!(located.kind, Kind::Trackio | Kind::TrackioInbox);
        if !is_shared || !recorded.series.is_empty() {
            self.sources.push(located.clone());
        }
        if recorded.ends_in_another {
            self.taken_over.push(located.path.clone());
        }
        if fault.is_none() && located.kind != Kind::TrackioInbox {
            let cause = match located.kind {
                Kind::Trackio => Cause::NotInTrackio,
                Kind::Wandb => Cause::NoHistoryYet,
                _ => recorded.why_empty.clone().unwrap_or(Cause::NoMetrics),
            };
            self.why_empty.push(cause.at(&located.path));
        }
        self.total_steps = recorded.total_steps.or(self.total_steps);
        // A Trainer's state is a part of a checkpoint, whose time may be that of a copy.
        if located.kind != Kind::TrainerState && (!is_shared || !recorded.series.is_empty()) {
            self.alive = self.alive.max(recorded.alive);
        }
    }

    /// The training loss, under whichever name its trainer uses.
    pub fn loss(&self) -> Option<(&String, &Series)> {
        self.series.iter().filter(|(name, _)| name.contains("loss")).min_by_key(|(name, _)| order(name))
    }

    /// The same, but never a held-out loss or a part of the loss in its place.
    pub fn training_loss(&self) -> Option<&Series> {
        self.loss().filter(|(name, _)| Rank::of(name) == Rank::TrainingLoss).map(|(_, loss)| loss)
    }

    /// The loss on held-out data.
    pub fn eval_loss(&self) -> Option<(&String, &Series)> {
        self.series.iter().find(|(name, _)| Rank::of(name) == Rank::EvalLoss)
    }

    pub fn rate_jump_before(&self, diverged_at: u64) -> Option<RateJump> {
        let (_, rates) = self.series.iter().find(|(name, _)| Rank::of(name) == Rank::LearningRate)?;
        rate_jump::before(rates, diverged_at)
    }

    pub fn step(&self) -> Option<u64> {
        self.loss().map(|(_, loss)| loss).or(self.series.values().next())?.last().map(|last| last.step)
    }

    pub fn epochs(&self) -> Option<Point> {
        let of_lerobot = self.series.get("train/epochs").and_then(epochs::trained);
        of_lerobot.or_else(|| self.series.get("train/epoch")?.last())
    }
}

/// What a metric is, by its name. Charts stand in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    TrainingLoss,
    EvalLoss,
    LearningRate,
    GradientNorm,
    /// Another loss, or a score such as an accuracy.
    Quality,
    Other,
    /// It only rises.
    Counter,
}

impl Rank {
    fn of(name: &str) -> Self {
        match name.rsplit('/').next().unwrap_or(name) {
            "loss" | "epoch_loss" if !name.contains("val") => Self::TrainingLoss,
            "loss" | "eval_loss" | "epoch_loss" => Self::EvalLoss,
            "lr" | "learning_rate" => Self::LearningRate,
            "grad_norm" => Self::GradientNorm,
            own if own.contains("loss") || higher_is_better(own) => Self::Quality,
            _ if is_counter(name) => Self::Counter,
            _ => Self::Other,
        }
    }
}

/// A key to sort metrics by. Of several training losses, the one with the shortest name comes first.
pub fn order(name: &str) -> (Rank, usize) {
    let rank = Rank::of(name);
    (rank, if rank == Rank::TrainingLoss { name.len() } else { 0 })
}

pub fn is_counter(name: &str) -> bool {
    matches!(name.rsplit('/').next(), Some("steps" | "samples" | "episodes" | "epochs" | "epoch"))
}

fn higher_is_better(name: &str) -> bool {
    ["accuracy", "success", "reward", "f1", "precision", "recall"].iter().any(|word| name.contains(word))
}

/// The best point of a metric that has a better end.
pub fn best(name: &str, series: &Series) -> Option<Point> {
    let all = series.summary()?;
    if name.contains("loss") { Some(all.low) } else { higher_is_better(name).then_some(all.high) }
}
