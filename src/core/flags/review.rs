//! Gathers the flags of a dataset: from its numbers, then from its audit, then from its pictures.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::arm::Arm;
use super::flag::{Flag, Reason};
use super::motion::Motion;
use super::viewing::{Viewing, Viewings};
use super::{camera, length};
use crate::core::episodes::{Dataset, Fault, Problem};
use crate::core::error::{Error, Result};
use crate::core::job::Job;
use crate::core::video::Ffmpeg;

/// Every episode of a dataset with its flags, and what could not be looked at.
#[derive(Serialize, Deserialize)]
pub struct Review {
    pub fps: Option<f64>,
    pub cameras: Vec<String>,
    pub episodes: Vec<Reviewed>,
    /// What `meta/` lacks.
    pub faults: Vec<Error>,
    /// Why some cameras could not be looked at: the first cause for each camera.
    pub hindrances: Vec<Error>,
}

/// One episode of a review.
#[derive(Serialize, Deserialize)]
pub struct Reviewed {
    pub index: u64,
    pub length: u64,
    pub tasks: Vec<String>,
    pub flags: Vec<Flag>,
    /// Whether the rules on the joints ran.
    pub joints_checked: bool,
    /// Whether each camera was either looked at or found unusable. True where there is no camera.
    pub cameras_checked: bool,
}

impl Reviewed {
    /// Only then does the lack of a flag mean anything.
    pub fn is_checked(&self) -> bool {
        self.joints_checked && self.cameras_checked
    }
}

pub struct Reviewer<'a> {
    dataset: &'a Dataset,
    arm: Arm,
    /// Of each episode in the review, by its index.
    places: HashMap<u64, usize>,
    review: Review,
}

impl<'a> Reviewer<'a> {
    /// Runs the rules on lengths and joints.
    pub fn new(dataset: &'a Dataset, job: &Job) -> Result<Self> {
        let arm = Arm::new(Motion::read(dataset, job)?);
        let cameras = dataset.features.iter().filter(|feature| feature.is_camera());
        let cameras: Vec<String> = cameras.map(|feature| feature.name.clone()).collect();
        let expects_joints = dataset.is_parquet && !arm.motion.joints.is_empty();
        let mut flags = length::short_episodes(&dataset.episodes);
        flags.extend(arm.flags());
        let mut episodes = Vec::new();
        let mut places = HashMap::new();
        for episode in &dataset.episodes {
            let joints_checked = arm.motion.episodes.contains_key(&episode.index);
            if expects_joints && !joints_checked {
                flags.push((episode.index, Flag { reason: Reason::FramesUnusable, frame: 0 }));
            }
            places.insert(episode.index, episodes.len());
            episodes.push(Reviewed {
                index: episode.index,
                length: episode.length,
                tasks: episode.tasks.clone(),
                flags: Vec::new(),
                joints_checked,
                cameras_checked: cameras.is_empty(),
            });
        }
        let review =
            Review { fps: dataset.fps, cameras, episodes, faults: dataset.faults.clone(), hindrances: Vec::new() };
        let mut reviewer = Self { dataset, arm, places, review };
        reviewer.add(flags);
        Ok(reviewer)
    }

    fn add(&mut self, flags: Vec<(u64, Flag)>) {
        for (episode, flag) in flags {
            if let Some(&place) = self.places.get(&episode) {
                self.review.episodes[place].flags.push(flag);
            }
        }
    }

    /// Flags the videos that the audit found missing, cut or out of step. That needs no ffmpeg.
    pub fn add_audit(&mut self, problems: &[Problem]) {
        for problem in problems {
            let Some(camera) = camera_of(&problem.fault) else { continue };
            for episode in &problem.episodes {
                if let Some(&place) = self.places.get(episode) {
                    mark_unusable(&mut self.review.episodes[place], camera, 0);
                }
            }
        }
    }

    pub fn add_pictures(&mut self, viewings: &Viewings, ffmpeg: &Ffmpeg, job: &Job) -> Result<()> {
        let cameras = self.review.cameras.clone();
        let frames = self.dataset.episodes.iter().fold(0u64, |sum, episode| sum.saturating_add(episode.length));
        job.add_to_total(frames.saturating_mul(cameras.len() as u64));
        for episode in &mut self.review.episodes {
            episode.cameras_checked = true;
        }
        for name in &cameras {
            let viewed = viewings.of(self.dataset, name, ffmpeg, job)?;
            let mut whole = Vec::new();
            let mut hindrance = None;
            for (episode, viewing) in self.review.episodes.iter_mut().zip(&viewed) {
                match viewing {
                    Viewing::Whole(shots) => whole.push((episode.index, shots.as_slice())),
                    Viewing::BreaksAt(frame) => mark_unusable(episode, name, *frame),
                    Viewing::NotSeen(_) if unusable_flag(episode, name).is_some() => {}
                    Viewing::NotSeen(error) => {
                        episode.cameras_checked = false;
                        hindrance = hindrance.or(Some(error));
                    }
                }
            }
            let flags = camera::flags(name, &whole, &self.arm);
            self.add(flags);
            if let Some(error) = hindrance
                && self.review.hindrances.iter().all(|known| known.cause != error.cause)
            {
                self.review.hindrances.push(error.clone());
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Review {
        self.review
    }
}

fn unusable_flag<'a>(episode: &'a mut Reviewed, name: &str) -> Option<&'a mut Flag> {
    episode.flags.iter_mut().find(|flag| matches!(&flag.reason, Reason::VideoUnusable { camera } if camera == name))
}

/// A camera gets one such flag, at the frame that was named last.
fn mark_unusable(episode: &mut Reviewed, camera: &str, frame: u64) {
    if let Some(flag) = unusable_flag(episode, camera) {
        flag.frame = frame;
    } else {
        episode.flags.push(Flag { reason: Reason::VideoUnusable { camera: camera.to_owned() }, frame });
    }
}

fn camera_of(fault: &Fault) -> Option<&str> {
    match fault {
        Fault::VideoUnlisted { camera }
        | Fault::VideoMissing { camera }
        | Fault::VideoUnreadable { camera }
        | Fault::VideoCut { camera }
        | Fault::VideoShort { camera }
        | Fault::VideoTimes { camera, .. }
        | Fault::VideoShared { camera } => Some(camera),
        _ => None,
    }
}
