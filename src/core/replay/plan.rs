//! All that a replay rests on, and the keys under which its results are kept.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Joint, episodes};
use crate::core::catalog::dataset::as_in_training;
use crate::core::episodes::{Dataset, INFO, Split, Stored, TOLERANCE};
use crate::core::error::{Cause, Result};
use crate::core::files::{self, Look};
use crate::core::json::Json;
use crate::core::reads::Stamp;
use crate::core::run::{Checkpoint, Run};
use crate::core::store::{Key, Scanner};

const SCANNER: Scanner = Scanner { kind: "replay", version: 1 };
const ACTION: &str = "action";

pub struct Plan {
    pub dataset: PathBuf,
    pub episodes: Vec<u64>,
    pub split: Split,
    pub joints: Vec<Joint>,
    /// Of all those episodes.
    pub(super) frames: u64,
    pub(super) has_videos: bool,
    /// How far a video's frame may lie from its timestamp, in seconds.
    pub(super) tolerance: f64,
    dataset_files: Vec<(PathBuf, Stamp)>,
}

/// A checkpoint to replay.
pub struct Target {
    pub key: Key,
    /// Of its latest attempt, whatever the episodes were.
    pub latest: Key,
    pub(super) folder: PathBuf,
    /// The folder of an adapter's base model. LeRobot itself looks for one that is in the Hub cache.
    pub(super) base: Option<PathBuf>,
}

impl Plan {
    /// `typed` lists the episodes. Left empty, it stands for the default ones.
    pub fn new(dataset: &Dataset, config: &Json, typed: &str) -> Result<Self> {
        let root = &dataset.root;
        if dataset.episodes.is_empty() {
            return Err(dataset.faults.first().cloned().unwrap_or_else(|| Cause::AbortedRecording.at(root)));
        }
        let all: BTreeSet<_> = dataset.episodes.iter().map(|episode| episode.index).collect();
        let split = dataset.split(&config["dataset"]);
        let chosen = if typed.trim().is_empty() {
            episodes::by_default(&split, &all)
        } else {
            episodes::from_typed(typed, &all).map_err(|cause| cause.at(root))?
        };
        let mut paths: BTreeSet<_> = files::walk(&root.join("meta"), 3).map(|entry| entry.into_path()).collect();
        let mut frames = 0u64;
        for episode in dataset.episodes.iter().filter(|episode| chosen.contains(&episode.index)) {
            frames = frames.saturating_add(episode.length);
            paths.extend(episode.data_file.iter().map(|file| root.join(file)));
            paths.extend(episode.clips.iter().map(|clip| root.join(&clip.file)));
        }
        Ok(Self {
            dataset: files::absolute(root),
            episodes: Vec::from_iter(chosen),
            split,
            dataset_files: stamped(paths),
            joints: joints(dataset)?,
            frames,
            has_videos: dataset.features.iter().any(|feature| feature.dtype == "video"),
            tolerance: config["tolerance_s"].real().unwrap_or(TOLERANCE),
        })
    }

    pub fn target(&self, run: &Run, checkpoint: &Checkpoint) -> Target {
        let folder = checkpoint.model_folder.clone();
        let base = base_model(run, &folder);
        let mut stamps = self.dataset_files.clone();
        stamps.extend(model_files(&folder));
        if let Some(base) = &base {
            stamps.extend(model_files(base));
        }
        let detail = format!("{} {:?} {}", folder.display(), self.episodes, self.tolerance);
        let latest = Key::new(SCANNER, &format!("{} latest", folder.display()), stamps.clone());
        Target { key: Key::new(SCANNER, &detail, stamps), latest, folder, base }
    }
}

fn stamped(paths: impl IntoIterator<Item = PathBuf>) -> Vec<(PathBuf, Stamp)> {
    let mut stamps = Vec::new();
    for path in paths {
        if let Some(stamp) = Stamp::of(&path) {
            stamps.push((path, stamp));
        }
    }
    stamps
}

fn model_files(folder: &Path) -> Vec<(PathBuf, Stamp)> {
    let paths = files::walk(folder, 2).map(|entry| entry.into_path());
    stamped(paths.filter(|path| matches!(files::extension(path).as_str(), "json" | "safetensors")))
}

fn base_model(run: &Run, folder: &Path) -> Option<PathBuf> {
    let adapter = Json::read(&folder.join("adapter_config.json")).ok()?;
    let base = as_in_training(run, run.newest_config(), adapter["base_model_name_or_path"].text()?)?;
    base.is_a_folder().then(|| files::absolute(&base))
}

fn joints(dataset: &Dataset) -> Result<Vec<Joint>> {
    let root = &dataset.root;
    let Some(action) = dataset.feature(ACTION).filter(|action| action.width() > 0) else {
        return Err(Cause::MissingKey { key: format!("features.{ACTION}") }.at(root.join(INFO)));
    };
    let stored = Stored::read(root, dataset.is_v2())?;
    let statistic = |name: &str| match stored.get(ACTION, name) {
        Some(values) if values.len() as u64 == action.width() && values.iter().all(|value| value.is_finite()) => {
            Ok(values)
        }
        _ => Err(Cause::MissingKey { key: format!("{ACTION}.{name}") }.at(root.join(stored.file))),
    };
    let mean = statistic("mean")?;
    let min = statistic("min")?;
    let max = statistic("max")?;
    let has_names = action.names.len() == mean.len() && BTreeSet::from_iter(&action.names).len() == mean.len();
    let mut joints = Vec::new();
    for (place, mean) in mean.iter().enumerate() {
        let name = if has_names { action.names[place].clone() } else { format!("[{place}]") };
        joints.push(Joint { name, mean: *mean, min: min[place], max: max[place] });
    }
    Ok(joints)
}
