//! One saved checkpoint: its files, and the state that they add up to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Config;
use crate::core::error::Cause;
use crate::core::files::Stamp;
use crate::core::reads;

/// How long after its last write an unfinished checkpoint still counts as being written.
const QUIET: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Checkpoint {
    pub path: PathBuf,
    pub step: Option<u64>,
    /// For a copy, the name of its folder, such as `last` or `pretrained_model_ema`.
    pub copy_name: Option<String>,
    /// Where the weights and `config.json` are.
    pub model_folder: PathBuf,
    pub state: State,
    pub files: Vec<File>,
    /// What a finished save has and this one lacks.
    pub gaps: Vec<FileProblem>,
    /// Whether training state belongs to it. A download has none.
    pub resumable: bool,
    pub config: Option<Config>,
    /// The policy's type, from `config.json`.
    pub policy: Option<String>,
    #[serde(with = "crate::core::clock::any_time")]
    pub modified: SystemTime,
}

/// How much of a checkpoint has been saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum State {
    Complete,
    WeightsOnly,
    Writing,
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct File {
    /// Within the checkpoint, with `/` between folders.
    pub name: String,
    pub stamp: Stamp,
}

/// A file of a checkpoint that is missing or unusable, and why.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct FileProblem {
    /// Within the checkpoint.
    pub file: String,
    pub role: Role,
    pub cause: Cause,
}

/// What a file is needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Role {
    PolicyConfig,
    Weights,
    Processor,
    TrainConfig,
    TrainingState,
    /// The averaged copy of the model.
    EmaModel,
    EmaState,
}

impl Role {
    pub fn is_needed_for_inference(self) -> bool {
        matches!(self, Self::PolicyConfig | Self::Weights | Self::Processor)
    }
}

impl State {
    pub fn code(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::WeightsOnly => "weights_only",
            Self::Writing => "writing",
            Self::Incomplete => "incomplete",
        }
    }
}

impl Checkpoint {
    pub fn has_tokenizer(&self) -> bool {
        self.files.iter().any(|file| file.name.ends_with("tokenizer.json") || file.name == "tokenizer_config.json")
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.stamp.size).sum()
    }

    pub fn weights_are_usable(&self) -> bool {
        !self.gaps.iter().any(|gap| gap.role.is_needed_for_inference())
    }

    pub(super) fn state_at(&self, now: SystemTime) -> State {
        // A file server's clock can be ahead of ours.
        let is_recent = |time: SystemTime| now.duration_since(time).unwrap_or_else(|ahead| ahead.duration()) < QUIET;
        let active = is_recent(self.modified) || self.files.iter().any(|file| is_recent(file.stamp.modified));
        match (self.gaps.is_empty(), active) {
            (true, true) if self.is_being_overwritten(is_recent) => State::Writing,
            (true, _) if self.resumable => State::Complete,
            (true, _) => State::WeightsOnly,
            (false, true) => State::Writing,
            (false, false) => State::Incomplete,
        }
    }

    /// A resume from an earlier step saves over this one. Every file is whole then, but they are of two saves.
    fn is_being_overwritten(&self, is_recent: impl Fn(SystemTime) -> bool) -> bool {
        let time_of = |name: &str| self.files.iter().find(|file| file.name == name).map(|file| file.stamp.modified);
        let (Some(first), Some(last)) =
            (time_of("pretrained_model/config.json"), time_of("training_state/optimizer_param_groups.json"))
        else {
            return false;
        };
        let weights_follow = (self.files.iter()).any(|file| {
            (file.name.contains("/.tmp") || file.name.ends_with("model.safetensors")) && file.stamp.modified >= first
        });
        is_recent(first) && weights_follow && first.duration_since(last).is_ok_and(|lead| lead > QUIET)
    }
}

/// The files in `folder`, down to `depth` levels of folders, sorted by name.
pub(super) fn list_files(folder: &Path, depth: usize) -> Vec<File> {
    let mut files = Vec::new();
    collect(folder, "", depth, &mut files);
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

fn collect(folder: &Path, prefix: &str, depth: usize, files: &mut Vec<File>) {
    reads::depend_on_content(folder);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        // A listing on Windows has the size that a file had when it was last closed.
        let metadata = if is_link || cfg!(windows) { fs::metadata(entry.path()) } else { entry.metadata() };
        let Ok(metadata) = metadata else { continue };
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if !metadata.is_dir() {
            reads::depend_on_content(&entry.path());
            files.push(File { name, stamp: Stamp::from(&metadata) });
        } else if depth > 0 {
            collect(&entry.path(), &(name + "/"), depth - 1, files);
        }
    }
}
