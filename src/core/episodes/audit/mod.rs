//! Holds a dataset's parts to each other: the episode list, the frames, the videos and the statistics.
//!
//! The frames are read a column at a time, so memory grows with the episodes and not with the frames.

mod cache;
mod figures;
mod frames;
mod list;
mod problem;
mod videos;

use std::path::Path;

pub use cache::Audits;
pub use figures::ActionScale;
pub use problem::{Fault, Problem};
use serde::{Deserialize, Serialize};

use super::{Dataset, INFO, Stored};
use crate::core::error::Result;
use crate::core::job::Job;

/// LeRobot's default for how many seconds a frame may lie from its timestamp.
pub const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// Each is about one file, or one episode.
    found: Vec<Problem>,
    /// Which actions the stored statistics describe, if that can be told.
    pub actions: Option<ActionScale>,
}

impl Audit {
    /// Fails only when it is cancelled.
    pub fn of(dataset: &Dataset, tolerance: f64, job: &Job) -> Result<Self> {
        let mut audit = Self::default();
        // `Dataset::faults` says why there is no list.
        if dataset.episodes.is_empty() {
            return Ok(audit);
        }
        if !dataset.is_parquet {
            audit.add(Fault::Unaudited, INFO, None);
            return Ok(audit);
        }
        let stored = Stored::read(&dataset.root, dataset.is_v2()).ok();
        let mut videos = videos::Videos::new(dataset, tolerance);
        let frames = frames::read(dataset, stored.as_ref(), &mut videos, &mut audit, job)?;
        let has_all_frames = list::compare(dataset, &frames, &mut audit);
        videos.finish(&mut audit, job)?;
        if let Some(stored) = &stored {
            figures::find_missing(dataset, stored, &mut audit);
            if has_all_frames {
                figures::compare(&frames.tallies, stored, &mut audit);
            }
        }
        Ok(audit)
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.problems_among(|_| true)
    }

    /// The problems of the whole dataset, and those of the chosen episodes.
    pub fn problems_among(&self, is_chosen: impl Fn(u64) -> bool) -> Vec<Problem> {
        let mut kept = Vec::new();
        for mut problem in self.found.iter().cloned() {
            let is_of_whole = problem.episodes.is_empty();
            problem.episodes.retain(|episode| is_chosen(*episode));
            if is_of_whole || !problem.episodes.is_empty() {
                kept.push(problem);
            }
        }
        problem::merged(kept)
    }

    fn add(&mut self, fault: Fault, file: impl AsRef<Path>, episodes: impl IntoIterator<Item = u64>) {
        match self.found.last_mut() {
            Some(last) if last.fault == fault && last.file == file.as_ref() => last.episodes.extend(episodes),
            _ => {
                self.found.push(Problem { fault, file: file.as_ref().into(), episodes: episodes.into_iter().collect() })
            }
        }
    }
}
