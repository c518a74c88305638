//! What the player shows: an episode with its cameras and joints, or an evaluation video.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Query, RunId, Workspace};
use crate::core::episodes::{Dataset, Feature, INFO};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::video::{Reel, Reels, Signal, signals};
use crate::core::{files, reads};

/// LeRobot's own default, for a file that does not tell.
const USUAL_FPS: f64 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Playable {
    Episode { dataset: PathBuf, episode: u64 },
    Video(PathBuf),
}

impl Playable {
    /// The dataset's root, or the video's file.
    pub fn path(&self) -> &Path {
        let (Self::Episode { dataset: path, .. } | Self::Video(path)) = self;
        path
    }
}

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub length: usize,
    pub fps: f64,
    pub tasks: Vec<String>,
    pub cameras: Vec<Camera>,
    pub signals: Vec<Signal>,
    /// All that its dataset has.
    pub episodes: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Camera {
    pub name: String,
    /// The width and the height, as the dataset states them.
    pub size: Option<(u64, u64)>,
}

impl Query for Playable {
    type Answer = Recording;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Recording> {
        match self {
            Self::Episode { dataset, episode } => {
                let dataset = workspace.outline(dataset)?;
                of_episode(&dataset, *episode, job)
            }
            Self::Video(path) => {
                let (reel, fps) = Reel::of_video(path)?;
                Ok(Recording {
                    length: reel.length(),
                    fps: fps.unwrap_or(USUAL_FPS),
                    tasks: Vec::new(),
                    cameras: vec![Camera { name: files::name(path), size: None }],
                    signals: Vec::new(),
                    episodes: Vec::new(),
                })
            }
        }
    }
}

fn of_episode(dataset: &Dataset, index: u64, job: &Job) -> Result<Recording> {
    let episode = dataset.episodes.iter().find(|episode| episode.index == index);
    let episode = episode.ok_or_else(|| Cause::NoSuchEpisode { episode: index }.at(&dataset.root))?;
    let lacks_file = || Cause::MissingKey { key: "data_path".into() }.at(dataset.root.join(INFO));
    let table = dataset.root.join(episode.data_file.as_ref().ok_or_else(lacks_file)?);
    let (length, signals) = signals(&table, index, &dataset.features, job)?;
    let camera = |feature: &Feature| Camera { name: feature.name.clone(), size: feature.picture_size() };
    Ok(Recording {
        length,
        fps: dataset.fps.unwrap_or(USUAL_FPS),
        tasks: episode.tasks.clone(),
        cameras: dataset.features.iter().filter(|feature| feature.is_camera()).map(camera).collect(),
        signals,
        episodes: dataset.episodes.iter().map(|episode| episode.index).collect(),
    })
}

impl Workspace {
    pub(super) fn reel(&self, playable: &Playable, camera: &str) -> Result<Reel> {
        match playable {
            Playable::Video(path) => Ok(Reel::of_video(path)?.0),
            Playable::Episode { dataset, episode: index } => {
                let dataset = self.outline(dataset)?;
                let episode = dataset.episodes.iter().find(|episode| episode.index == *index);
                let episode = episode.ok_or_else(|| Cause::NoSuchEpisode { episode: *index }.at(&dataset.root))?;
                Reels::new(&dataset).of(episode, camera, &Job::default())
            }
        }
    }

    /// Kept, since one episode is played after another.
    fn outline(&self, root: &Path) -> Result<Arc<Dataset>> {
        if let Some(dataset) = self.0.played.get(&root.to_owned()) {
            return Ok(dataset);
        }
        let (dataset, read) = reads::record(|| Dataset::outline(root));
        reads::depend_on(&read);
        let dataset = Arc::new(dataset?);
        self.0.played.set(root.to_owned(), dataset.clone(), read);
        Ok(dataset)
    }
}

/// The videos that training recorded in simulation, the newest step first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvaluationVideos(pub RunId);

#[derive(Serialize, Deserialize)]
pub struct EvaluationVideo {
    pub path: PathBuf,
    pub step: u64,
    /// Its path below the step's folder, without the extension.
    pub name: String,
}

impl Query for EvaluationVideos {
    type Answer = Vec<EvaluationVideo>;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Vec<EvaluationVideo>> {
        let mut videos = Vec::new();
        for folder in files::list(&self.0.path().join("eval")).unwrap_or_default() {
            let step = folder.name.strip_prefix("videos_step_").and_then(|step| step.parse::<u64>().ok());
            let Some(step) = step else { continue };
            for path in files::walk(&folder.path, 2).map(|entry| entry.into_path()) {
                if files::extension(&path) == "mp4" && !files::name(&path).starts_with('.') {
                    let inner = path.strip_prefix(&folder.path).unwrap_or(&path).with_extension("");
                    videos.push(EvaluationVideo { name: inner.to_string_lossy().into_owned(), path, step });
                }
            }
        }
        videos.sort_by_key(|video| std::cmp::Reverse(video.step));
        Ok(videos)
    }
}
