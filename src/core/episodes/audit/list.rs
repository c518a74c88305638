//! The episode list and the totals, against the frames that were found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::frames::{Frames, Stretch};
use super::{Audit, Fault};
use crate::core::episodes::{Dataset, Episode, INFO};

/// Of the episodes that only the total speaks of, this many are named. A damaged total may be any number.
const MOST_UNLISTED: u64 = 10_000;

/// Gives whether every episode has frames.
pub fn compare(dataset: &Dataset, frames: &Frames, audit: &mut Audit) -> bool {
    let list = Path::new(if dataset.is_v2() { "meta/episodes.jsonl" } else { "meta/episodes" });
    let mut found = BTreeMap::<u64, &Stretch>::new();
    for stretch in &frames.stretches {
        if found.contains_key(&stretch.episode) {
            audit.add(Fault::EpisodeRepeated, &stretch.file, [stretch.episode]);
        }
        found.entry(stretch.episode).or_insert(stretch);
    }
    let listed: BTreeSet<u64> = dataset.episodes.iter().map(|episode| episode.index).collect();
    for &episode in found.keys().filter(|episode| !listed.contains(episode)) {
        audit.add(Fault::EpisodeUnlisted, list, [episode]);
    }

    let mut has_all_frames = frames.unreadable.is_empty();
    for episode in dataset.episodes.iter().filter(|episode| !found.contains_key(&episode.index)) {
        let file = episode.data_file.as_deref().unwrap_or(Path::new("data"));
        if !frames.unreadable.contains(file) {
            audit.add(Fault::FramesMissing, file, [episode.index]);
        }
        has_all_frames = false;
    }
    let counted = 0..dataset.episode_count.min(listed.len() as u64 + MOST_UNLISTED);
    for episode in counted.filter(|episode| !listed.contains(episode) && !found.contains_key(episode)) {
        audit.add(Fault::FramesMissing, "data", [episode]);
        has_all_frames = false;
    }

    for (row, episode) in dataset.episodes.iter().enumerate() {
        // v3.0 takes an episode's entry by its row.
        if !dataset.is_v2() && episode.index != row as u64 {
            audit.add(Fault::EpisodeOrder, list, [episode.index]);
        }
        let Some(stretch) = found.get(&episode.index) else { continue };
        let total = has_all_frames.then_some(frames.count);
        for fault in of_entry(dataset, episode, stretch, total) {
            audit.add(fault, list, [episode.index]);
        }
        if stretch.frame_index.is_some_and(|first| first != 0) {
            audit.add(Fault::FrameNumbers { column: "frame_index".into() }, &stretch.file, [episode.index]);
        }
        if has_all_frames && stretch.index.is_some_and(|index| index != stretch.position) {
            audit.add(Fault::FramesDisplaced, &stretch.file, [episode.index]);
        }
    }

    if dataset.episode_count != listed.len() as u64 {
        audit.add(Fault::TotalEpisodes { stated: dataset.episode_count, found: listed.len() as u64 }, INFO, None);
    }
    let count = found.values().map(|stretch| stretch.length).sum();
    if has_all_frames && dataset.frames != count {
        audit.add(Fault::TotalFrames { stated: dataset.frames, found: count }, INFO, None);
    }
    has_all_frames
}

fn of_entry(dataset: &Dataset, episode: &Episode, stretch: &Stretch, total: Option<u64>) -> Vec<Fault> {
    let mut faults = Vec::new();
    if episode.length != stretch.length {
        faults.push(Fault::EpisodeLength);
    }
    if episode.data_file.as_ref().is_some_and(|file| *file != stretch.file) {
        faults.push(Fault::EpisodeFile);
    }
    // In v2.1 the ranges follow from the lengths.
    let first = stretch.index.unwrap_or(stretch.position);
    if !dataset.is_v2() && episode.rows != Some(first..first.saturating_add(stretch.length)) {
        let is_beyond = episode.rows.as_ref().is_none_or(|rows| total.is_some_and(|total| rows.end > total));
        faults.push(if is_beyond { Fault::EpisodeBeyondFrames } else { Fault::EpisodeRange });
    }
    faults
}
