//! LeRobot datasets, v2.1 and v3.0.

mod audit;
mod joints;
mod layout;
mod outlines;
mod split;
mod statistics;
mod tables;
mod video;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use audit::{ActionScale, Audit, Audits, Fault, Problem, TOLERANCE};
pub use joints::Joint;
pub use layout::{Clip, Episode, ranges};
pub use outlines::Outlines;
pub use split::{Role, Split};
pub use statistics::{STATISTICS, Stored};
pub use tables::{parquet_files, side_file};
pub use video::VideoIndex;

use super::corpus::Lengths;
use super::error::{Cause, Error, Result};
use super::job::Job;
use super::json::Json;
use crate::core::files::Look;

pub const INFO: &str = "meta/info.json";

/// A LeRobot dataset as far as it could be read, without the frames themselves.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Dataset {
    pub root: PathBuf,
    pub version: Option<String>,
    /// Whether the frames are in Parquet files, as they are by default.
    pub is_parquet: bool,
    pub robot: Option<String>,
    pub fps: Option<f64>,
    pub episode_count: u64,
    pub frames: u64,
    pub features: Vec<Feature>,
    pub episodes: Vec<Episode>,
    pub tasks: Vec<Task>,
    pub joints: Vec<Joint>,
    /// What is missing or unreadable; the rest is still shown.
    pub faults: Vec<Error>,
}

/// A column or a camera, as `info.json` declares it.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Feature {
    pub name: String,
    pub dtype: String,
    pub shape: Vec<u64>,
    /// Of its dimensions, where it has them.
    pub names: Vec<String>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Task {
    pub index: u64,
    pub text: String,
    pub episodes: Option<u64>,
    /// Unknown without the frames, if an episode changes its task midway.
    pub frames: Option<u64>,
}

/// The dataset that `path` is, or is a part of.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let is_part =
        |root: &&Path| path == *root || ["meta", "data", "videos"].iter().any(|part| path.starts_with(root.join(part)));
    let snapshot = super::hub::snapshot_in(path);
    path.ancestors()
        .filter(is_part)
        .chain(snapshot.as_deref())
        .find(|root| root.join(INFO).is_a_file())
        .map(Path::to_owned)
}

impl Feature {
    fn new((name, entry): &(String, Json)) -> Self {
        // Older datasets group the names, as in `{"motors": [...]}`.
        let lists = [&entry["names"]]
            .into_iter()
            .chain(entry["names"].entries().iter().map(|(_, list)| list))
            .chain(entry["names"].items());
        Self {
            name: name.clone(),
            dtype: entry["dtype"].text().unwrap_or_default().to_owned(),
            shape: entry["shape"].items().iter().filter_map(Json::count).collect(),
            names: lists.flat_map(Json::items).filter_map(Json::text).map(str::to_owned).collect(),
        }
    }

    pub fn is_camera(&self) -> bool {
        matches!(self.dtype.as_str(), "video" | "image")
    }

    pub fn is_numeric(&self) -> bool {
        ["float", "int", "uint"].iter().any(|kind| self.dtype.starts_with(kind))
    }

    /// Whether LeRobot offers it to a policy, as an input or an output.
    pub fn is_for_policies(&self) -> bool {
        self.is_camera() || self.name.starts_with("observation") || self.name.starts_with("action")
    }

    /// How many values one frame has.
    pub fn width(&self) -> u64 {
        self.shape.iter().fold(1, |all, side| all.saturating_mul(*side))
    }

    /// A camera's width and height. Datasets put the channels first or last.
    pub fn picture_size(&self) -> Option<(u64, u64)> {
        match self.shape[..] {
            [height, width, ..=4] | [..=4, height, width] => Some((width, height)),
            _ => None,
        }
    }
}

impl Dataset {
    pub fn read(root: &Path, job: &Job) -> Result<Self> {
        let dataset = Self::counted_by(root, || tables::frames_by_task(root, job))?;
        job.check_cancelled()?;
        Ok(dataset)
    }

    /// From `meta/` alone, which is quick for any size.
    pub fn outline(root: &Path) -> Result<Self> {
        Self::counted_by(root, || Ok(BTreeMap::new()))
    }

    pub fn is_v2(&self) -> bool {
        self.version.as_deref().is_some_and(|version| version.starts_with("v2"))
    }

    fn counted_by(root: &Path, frames_by_task: impl FnOnce() -> Result<BTreeMap<u64, u64>>) -> Result<Self> {
        let info = Json::read(&root.join(INFO))?;
        let total =
            |key: &str| info[key].count().ok_or_else(|| Cause::MissingKey { key: key.into() }.at(root.join(INFO)));
        let mut dataset = Self {
            root: root.to_owned(),
            version: info["codebase_version"].text().map(str::to_owned),
            is_parquet: matches!(info["storage_format"].text(), None | Some("lerobot")),
            robot: info["robot_type"].text().map(str::to_owned),
            fps: info["fps"].real().filter(|fps| *fps > 0.0),
            episode_count: total("total_episodes")?,
            frames: total("total_frames")?,
            features: info["features"].entries().iter().map(Feature::new).collect(),
            episodes: Vec::new(),
            tasks: Vec::new(),
            joints: Vec::new(),
            faults: Vec::new(),
        };
        if dataset.episode_count == 0 {
            dataset.faults.push(Cause::AbortedRecording.at(root));
            return Ok(dataset);
        }
        let is_v2 = dataset.is_v2();
        let videos = dataset.features.iter().filter(|feature| feature.dtype == "video");
        let cameras: Vec<_> = videos.map(|feature| feature.name.as_str()).collect();
        let episodes =
            if is_v2 { tables::episodes_v2(root, &info, &cameras) } else { tables::episodes_v3(root, &info, &cameras) };
        dataset.episodes = dataset.or_noted(episodes);
        dataset.joints = dataset.or_noted(joints::read(root, &dataset.features));
        let texts = dataset.or_noted(tables::tasks(root, is_v2));
        let frames = dataset.or_noted(frames_by_task());
        dataset.tasks = dataset.count_tasks(texts, &frames);
        Ok(dataset)
    }

    fn or_noted<T: Default>(&mut self, read: Result<T>) -> T {
        read.map_err(|error| self.faults.push(error)).unwrap_or_default()
    }

    fn count_tasks(&self, texts: BTreeMap<u64, String>, frames: &BTreeMap<u64, u64>) -> Vec<Task> {
        // A partial download has the frames of some episodes only.
        let has_all_frames = frames.values().sum::<u64>() == self.frames;
        let mut by_text = BTreeMap::<_, (u64, Option<u64>)>::new();
        for episode in &self.episodes {
            for text in episode.tasks.iter().collect::<BTreeSet<_>>() {
                let (episodes, frames) = by_text.entry(text).or_insert((0, Some(0)));
                *episodes += 1;
                *frames = frames.filter(|_| episode.tasks.len() == 1).map(|sum| sum.saturating_add(episode.length));
            }
        }
        let task = |(index, text): (u64, String)| {
            let listed = (!self.episodes.is_empty()).then(|| by_text.get(&text).copied().unwrap_or((0, Some(0))));
            let frames = if has_all_frames {
                Some(frames.get(&index).copied().unwrap_or(0))
            } else {
                listed.and_then(|(_, frames)| frames)
            };
            Task { index, text, episodes: listed.map(|(episodes, _)| episodes), frames }
        };
        texts.into_iter().map(task).collect()
    }

    pub fn feature(&self, name: &str) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.name == name)
    }

    pub fn state_width(&self) -> Option<u64> {
        self.feature("observation.state")?.shape.last().copied()
    }

    pub fn lengths(&self) -> Lengths {
        self.episodes.iter().map(|episode| episode.length).collect()
    }

    pub fn seconds(&self) -> Option<f64> {
        Some(self.frames as f64 / self.fps?)
    }

    /// What a run trained on and held out, by the `dataset` section of its config.
    pub fn split(&self, section: &Json) -> Split {
        Split::of(&self.episodes, section)
    }

    pub fn trained_on(&self, section: &Json) -> BTreeSet<u64> {
        self.split(section).trained_on
    }
}
