//! Reads the state and the action of every episode. Each thread holds one column of one file at a time.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::track::Track;
use crate::core::episodes::{Dataset, Feature, parquet_files};
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::parquet::{Double, Float, Integer, Parquet};
use crate::core::reads;

const SAMPLES_PER_SECOND: f64 = 10.0;
/// LeRobot's own default.
const DEFAULT_FPS: f64 = 30.0;
/// A wider feature is no set of joints.
const MOST_JOINTS: u64 = 256;
const GRIPPER_WORDS: [&str; 5] = ["grip", "finger", "hand", "jaw", "claw"];

/// One dimension of the state or the action.
pub struct Joint {
    pub feature: String,
    pub name: String,
    pub is_gripper: bool,
    /// It tells where the arm is. An action may be a speed, so it does only in a dataset without a state.
    pub is_pose: bool,
}

pub struct Motion {
    pub fps: f64,
    pub frames_per_sample: usize,
    pub joints: Vec<Joint>,
    /// By episode, a track for each joint. An episode that could not be read is absent.
    pub episodes: BTreeMap<u64, Vec<Track>>,
}

impl Motion {
    pub fn without_episodes(joints: Vec<Joint>, fps: f64) -> Self {
        let frames_per_sample = ((fps / SAMPLES_PER_SECOND) as usize).max(1);
        Self { fps, frames_per_sample, joints, episodes: BTreeMap::new() }
    }

    /// Fails only when it is cancelled.
    pub fn read(dataset: &Dataset, job: &Job) -> Result<Self> {
        let features: Vec<&Feature> = dataset.features.iter().filter(|feature| is_motion(feature)).collect();
        let has_state = features.iter().any(|feature| is_state(feature));
        let joints = features.iter().flat_map(|feature| joints_of(feature, is_state(feature) || !has_state)).collect();
        let mut motion = Self::without_episodes(joints, dataset.fps.unwrap_or(DEFAULT_FPS));

        let paths = parquet_files(&dataset.root.join("data")).unwrap_or_default();
        let mut columns = Vec::new();
        for path in &paths {
            // What other threads read is not noted.
            reads::depend_on_content(path);
            columns.extend(features.iter().map(|feature| (path, *feature)));
        }
        let frames_per_sample = motion.frames_per_sample;
        let read: Vec<_> =
            columns.par_iter().map(|(path, feature)| tracks_in(path, feature, frames_per_sample, job)).collect();
        job.check_cancelled()?;

        let mut read = read.into_iter();
        for _ in &paths {
            let mut in_file = BTreeMap::<u64, Vec<Track>>::new();
            for column in read.by_ref().take(features.len()) {
                for (episode, tracks) in column.unwrap_or_default() {
                    in_file.entry(episode).or_default().extend(tracks);
                }
            }
            for (episode, tracks) in in_file {
                if tracks.len() == motion.joints.len() {
                    motion.episodes.entry(episode).or_insert(tracks);
                }
            }
        }
        Ok(motion)
    }
}

fn is_state(feature: &Feature) -> bool {
    feature.name.starts_with("observation.state")
}

fn is_motion(feature: &Feature) -> bool {
    (is_state(feature) || feature.name.starts_with("action"))
        && matches!(feature.dtype.as_str(), "float32" | "float64")
        && (1..=MOST_JOINTS).contains(&feature.width())
}

fn joints_of(feature: &Feature, is_pose: bool) -> Vec<Joint> {
    let is_gripper_name = |name: &str| GRIPPER_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    let names_a_gripper = feature.names.iter().any(|name| is_gripper_name(name));
    let width = feature.width() as usize;
    let mut joints = Vec::new();
    for dimension in 0..width {
        let name = feature.names.get(dimension).cloned().unwrap_or_else(|| format!("[{dimension}]"));
        // Where the names do not tell, the gripper comes last by custom.
        let is_gripper =
            is_gripper_name(&name) || is_gripper_name(&feature.name) || (!names_a_gripper && dimension + 1 == width);
        joints.push(Joint { feature: feature.name.clone(), name, is_gripper, is_pose });
    }
    joints
}

/// The tracks of one feature's joints, by episode.
fn tracks_in(path: &Path, feature: &Feature, frames_per_sample: usize, job: &Job) -> Result<BTreeMap<u64, Vec<Track>>> {
    job.check_cancelled()?;
    let file = Parquet::open(path)?;
    let episodes = file.values::<Integer>("episode_index", job).at(path)?;
    let values = match file.values::<Float>(&feature.name, job) {
        Err(Cause::MissingKey { .. }) => {
            file.values::<Double>(&feature.name, job).at(path)?.into_iter().map(|value| value as f32).collect()
        }
        floats => floats.at(path)?,
    };
    let width = feature.width() as usize;
    let mut tracks = BTreeMap::new();
    if values.len() != episodes.len() * width {
        return Ok(tracks);
    }
    let mut rest = values.as_slice();
    let mut of_joint = Vec::new();
    for rows in episodes.chunk_by(|one, next| one == next) {
        let (own, later) = rest.split_at(rows.len() * width);
        rest = later;
        let mut of_episode = Vec::new();
        for joint in 0..width {
            of_joint.clear();
            of_joint.extend(own.chunks_exact(width).map(|frame| frame[joint]));
            of_episode.push(Track::of(&of_joint, frames_per_sample));
        }
        tracks.entry(rows[0] as u64).or_insert(of_episode);
    }
    Ok(tracks)
}
