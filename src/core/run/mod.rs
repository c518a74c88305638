//! Runs on disk: finding them, their checkpoints and their parameters.

mod arguments;
mod checkpoint;
pub mod diff;
mod find;
mod layout;
mod pace;
pub mod params;
mod scan;
mod schedule;
pub mod search;
mod secrets;
mod trainer;
mod whole;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use checkpoint::{Checkpoint, FileProblem, Role, State};
pub use find::{SearchRoot, layout_of, locate};
pub use layout::Layout;
pub use pace::Pace;
pub use schedule::Schedule;
pub use trainer::step_of as step_of_trainers_folder;

use super::error::{Error, Result};
use super::json::Json;

pub const CHECKPOINTS: &str = "checkpoints";
pub const LAST: &str = "last";
pub const MODEL_FOLDER: &str = "pretrained_model";
pub const EMA_FOLDER: &str = "pretrained_model_ema";
pub const STATE_FOLDER: &str = "training_state";
pub const TRAIN_CONFIG: &str = "train_config.json";
pub const POLICY_CONFIG: &str = "config.json";
pub const GENERATION_CONFIG: &str = "generation_config.json";
pub const TRAINING_ARGUMENTS: &str = "training_args.bin";
pub const PREPROCESSOR: &str = "policy_preprocessor.json";
pub const POSTPROCESSOR: &str = "policy_postprocessor.json";

/// One training, download or lone model, as a scan of its folder found it. Its metrics are read apart.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Run {
    pub path: PathBuf,
    pub name: String,
    pub layout: Layout,
    /// By step; one without a step comes last.
    pub checkpoints: Vec<Arc<Checkpoint>>,
    /// Models in other folders than a step's own: a `last` that is a copy, averaged or converted weights, and a
    /// `Trainer`'s `final`.
    pub copies: Vec<Arc<Checkpoint>>,
    pub last: Last,
    /// A `train_config.json` that belongs to no checkpoint.
    pub loose_config: Option<Config>,
    /// Bytes on disk, with logs and videos.
    pub size: u64,
    /// For a run without a folder: the logs and databases that tell of it.
    pub found_through: Vec<PathBuf>,
}

/// What `checkpoints/last` is.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Last {
    Absent,
    Dangling,
    /// A link to the checkpoint at this path.
    Link(PathBuf),
    /// A real folder, as zip and scp leave it, with the checkpoint that it repeats.
    Copy(Option<PathBuf>),
    /// A plain file where the link was.
    File,
}

/// A configuration file, read or not.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Config {
    pub path: PathBuf,
    pub content: Result<Arc<Json>>,
    /// The files of a transformers model that make up the content. Empty for LeRobot's one file.
    pub joined_from: Vec<PathBuf>,
    /// Those that could not be read, and are left out of it.
    pub faults: Vec<Error>,
}

impl Config {
    pub fn new(path: PathBuf, content: Result<Arc<Json>>) -> Self {
        Self { path, content, joined_from: Vec::new(), faults: Vec::new() }
    }

    /// The content, or null if it could not be read.
    pub fn json(&self) -> &Json {
        self.content.as_deref().unwrap_or(&Json::Null)
    }
}

/// Whether a training with this config has had a save due before `step`.
pub fn is_past_first_save(config: &Json, step: u64) -> bool {
    config["save_freq"].count().is_some_and(|every| every > 0 && step > every)
}

impl Run {
    pub fn unsaved(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            name: super::files::name(path),
            layout: Layout::Unsaved,
            checkpoints: Vec::new(),
            copies: Vec::new(),
            last: Last::Absent,
            loose_config: None,
            size: 0,
            found_through: Vec::new(),
        }
    }

    /// A checkpoint or a copy, by its own folder.
    pub fn checkpoint(&self, path: &Path) -> Option<&Arc<Checkpoint>> {
        // The newest are asked for most.
        self.checkpoints.iter().rev().chain(&self.copies).find(|checkpoint| checkpoint.path == path)
    }

    /// The checkpoint that a path lies in. A `last` that is a link stands for the one that it leads to.
    pub fn resolve(&self, named: &Path) -> Option<&Arc<Checkpoint>> {
        let through_link = match (&self.last, named.strip_prefix(self.path.join(CHECKPOINTS).join(LAST))) {
            (Last::Link(target), Ok(rest)) => Some(target.join(rest)),
            _ => None,
        };
        through_link.as_deref().unwrap_or(named).ancestors().find_map(|folder| self.checkpoint(folder))
    }

    /// By step, each copy after the checkpoint of its step.
    pub fn with_copies(&self) -> Vec<&Arc<Checkpoint>> {
        let mut all: Vec<_> = self.checkpoints.iter().chain(&self.copies).collect();
        all.sort_by_key(|checkpoint| checkpoint.step.unwrap_or(u64::MAX));
        all
    }

    /// Whether LeRobot is still at work on it. Once `last` has reached a step, a fresh file there is someone's edit.
    pub fn is_mid_save(&self, checkpoint: &Checkpoint) -> bool {
        if checkpoint.state != State::Writing || self.layout.is_one_model() || self.layout == Layout::LoneStep {
            return false;
        }
        match &self.last {
            Last::Link(path) => self.checkpoint(path).is_none_or(|last| checkpoint.step > last.step),
            _ => checkpoint.step >= self.step(),
        }
    }

    /// Whether it is a download or a copy of one model, and not a training's own folder.
    pub fn is_lone_model(&self) -> bool {
        let is_alone = self.layout.is_one_model() || self.layout == Layout::Weights;
        self.checkpoints.first().is_some_and(|saved| is_alone || (self.layout == Layout::LoneStep && !saved.resumable))
    }

    /// What a `Trainer`'s script saved into folders of their own, such as `final`. These are the models that people run.
    pub fn final_models(&self) -> impl Iterator<Item = &Arc<Checkpoint>> {
        self.copies.iter().filter(|saved| self.layout == Layout::Trainer && !self.is_mid_save(saved))
    }

    pub fn newest_finished(&self) -> Option<&Arc<Checkpoint>> {
        self.checkpoints.iter().rfind(|checkpoint| !self.is_mid_save(checkpoint))
    }

    /// When to look again at a checkpoint that is being written, which time alone turns into an incomplete one.
    pub fn next_change_of_state(&self) -> Option<SystemTime> {
        self.is_writing().then(|| SystemTime::now() + Duration::from_secs(5))
    }

    /// A growing log changes only the size.
    pub fn is_same_but_for_size(&self, other: &Self) -> bool {
        Self { size: other.size, ..self.clone() } == *other
    }

    /// The selected checkpoint's own config; with no selection, the newest that can be read, or else the newest.
    pub fn config(&self, selected: Option<&Path>) -> Option<&Config> {
        if let Some(checkpoint) = selected.and_then(|path| self.checkpoint(path)) {
            return checkpoint.config.as_ref();
        }
        // The model in a `Trainer`'s own folder may be left from an earlier training.
        let speaks = |saved: &&Arc<Checkpoint>| {
            saved.step.is_some() || self.layout != Layout::Trainer || self.checkpoints.len() == 1
        };
        let newest_first = || {
            let saves = self.checkpoints.iter().rev().filter(speaks);
            saves.filter_map(|checkpoint| checkpoint.config.as_ref()).chain(&self.loose_config)
        };
        // A `Trainer` writes its arguments after the weights, so a save in progress lacks them.
        let with_arguments = |config: &&Config| config.content.is_ok() && config.path.ends_with(TRAINING_ARGUMENTS);
        let whole = if self.layout == Layout::Trainer { newest_first().find(with_arguments) } else { None };
        whole.or_else(|| newest_first().find(|config| config.content.is_ok())).or_else(|| newest_first().next())
    }

    /// The newest config's content, or null.
    pub fn newest_config(&self) -> &Json {
        self.config(None).map_or(&Json::Null, Config::json)
    }

    pub fn policy(&self) -> Option<&str> {
        let trained = ["policy.type", "reward_model.type"].iter().find_map(|key| self.newest_config().at(key).text());
        trained.or_else(|| self.checkpoints.last()?.policy.as_deref())
    }

    pub fn dataset(&self) -> Option<&str> {
        self.newest_config().at("dataset.repo_id").text()
    }

    pub fn total_steps(&self) -> Option<u64> {
        let key = if self.layout.is_transformers() { "max_steps" } else { "steps" };
        self.newest_config()[key].count().filter(|&steps| steps > 0)
    }

    /// The highest step that a save has begun for.
    pub fn step(&self) -> Option<u64> {
        self.checkpoints.iter().filter_map(|checkpoint| checkpoint.step).max()
    }

    pub fn is_writing(&self) -> bool {
        self.checkpoints.iter().any(|checkpoint| checkpoint.state == State::Writing)
    }

    /// `path` as seen from the run's folder.
    pub fn relative(&self, path: &Path) -> String {
        let inner = path.strip_prefix(&self.path).ok().filter(|inner| !inner.as_os_str().is_empty());
        inner.map_or_else(|| super::files::name(path), |inner| inner.display().to_string())
    }
}
