//! Whether each episode's videos have a frame for each of its timestamps.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::{Audit, Fault};
use crate::core::episodes::video::VideoIndex;
use crate::core::episodes::{Clip, Dataset, Episode};
use crate::core::error::{Cause, Result};
use crate::core::files;
use crate::core::job::Job;

pub struct Videos<'a> {
    dataset: &'a Dataset,
    pub tolerance: f64,
    /// Seconds from one frame to the next.
    period: f64,
    unchecked: BTreeMap<u64, &'a Episode>,
    /// Each camera's latest file. Episodes that share one follow each other, so it is read once.
    open: HashMap<&'a str, (&'a Path, Result<VideoIndex>)>,
    /// The time of the last frame of each file that was read.
    ends: HashMap<&'a Path, f64>,
}

impl<'a> Videos<'a> {
    pub fn new(dataset: &'a Dataset, tolerance: f64) -> Self {
        let unchecked = dataset.episodes.iter().map(|episode| (episode.index, episode)).collect();
        let period = 1.0 / dataset.fps.unwrap_or(f64::INFINITY);
        Self { dataset, tolerance, period, unchecked, open: HashMap::new(), ends: HashMap::new() }
    }

    pub fn check(&mut self, episode: u64, times: &[f64], audit: &mut Audit) {
        let Some(episode) = self.unchecked.remove(&episode) else { return };
        for camera in self.dataset.features.iter().filter(|feature| feature.dtype == "video") {
            let Some(clip) = episode.clip(&camera.name) else {
                audit.add(Fault::VideoUnlisted { camera: camera.name.clone() }, "meta", [episode.index]);
                continue;
            };
            if let Some(fault) = self.fault_of(clip, times) {
                audit.add(fault, &clip.file, [episode.index]);
            }
        }
    }

    fn fault_of(&mut self, clip: &'a Clip, times: &[f64]) -> Option<Fault> {
        let camera = clip.camera.clone();
        if self.open.get(clip.camera.as_str()).is_none_or(|(file, _)| *file != clip.file) {
            self.open.insert(&clip.camera, (&clip.file, VideoIndex::read(&self.dataset.root.join(&clip.file))));
        }
        let index = match &self.open[clip.camera.as_str()].1 {
            Ok(index) => index,
            Err(error) if error.cause == Cause::NotFound => return Some(Fault::VideoMissing { camera }),
            Err(_) if files::extension(&clip.file) != "mp4" => return Some(Fault::Unaudited),
            Err(error) if matches!(error.cause, Cause::Cut { .. }) => return Some(Fault::VideoCut { camera }),
            Err(_) => return Some(Fault::VideoUnreadable { camera }),
        };
        self.ends.insert(&clip.file, index.last());
        let mut gap = 0.0f64;
        for time in times.iter().map(|time| clip.start + time) {
            let nearest = index.nearest(time);
            if index.lost_from.is_some_and(|lost| nearest >= lost) {
                return Some(Fault::VideoCut { camera });
            }
            if !time.is_finite() || time - index.last() > self.tolerance.max(self.period / 2.0) {
                return Some(Fault::VideoShort { camera });
            }
            gap = gap.max((time - nearest).abs());
        }
        (gap > self.tolerance).then_some(Fault::VideoTimes { camera, gap, tolerance: self.tolerance })
    }

    /// Looks at the files of episodes whose frames were not found, and at how the episodes share files.
    pub fn finish(mut self, audit: &mut Audit, job: &Job) -> Result<()> {
        while let Some(&episode) = self.unchecked.keys().next() {
            job.check_cancelled()?;
            self.check(episode, &[], audit);
        }
        let mut by_file = BTreeMap::<&Path, Vec<(u64, &Clip)>>::new();
        for episode in &self.dataset.episodes {
            for clip in &episode.clips {
                by_file.entry(&clip.file).or_default().push((episode.index, clip));
            }
        }
        for (file, mut clips) in by_file {
            clips.sort_by(|one, other| one.1.start.total_cmp(&other.1.start));
            let claimed = clips.iter().filter_map(|(_, clip)| clip.end).fold(0.0, f64::max);
            let has_unclaimed_end = self.ends.get(file).is_some_and(|last| *last > claimed);
            for ((_, before), (episode, clip)) in clips.iter().zip(&clips[1..]) {
                // An episode may be listed twice on purpose, to give it more weight.
                let is_copy = before.start == clip.start && before.end == clip.end && !has_unclaimed_end;
                if !is_copy && before.end.is_some_and(|end| end - clip.start > 1.5 * self.period) {
                    audit.add(Fault::VideoShared { camera: clip.camera.clone() }, file, [*episode]);
                }
            }
        }
        Ok(())
    }
}
