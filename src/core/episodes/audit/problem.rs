//! What an audit finds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::core::coded::{Arg, Coded, coded};
use crate::core::episodes::ranges;

/// A sentence names no more episodes than this.
const MOST_NAMED: usize = 12;

/// One fault of a dataset, with where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub fault: Fault,
    /// From the dataset's root. Of several files with this fault, the first.
    pub file: PathBuf,
    /// Empty if it is a fault of the dataset as a whole.
    pub episodes: BTreeSet<u64>,
}

coded! {
    Fault, "problem_" {
        TotalEpisodes { stated: u64, found: u64 } = "total_episodes",
        TotalFrames { stated: u64, found: u64 } = "total_frames",
        EpisodeUnlisted = "episode_unlisted",
        EpisodeOrder = "episode_order",
        EpisodeLength = "episode_length",
        EpisodeRange = "episode_range",
        EpisodeBeyondFrames = "episode_beyond_frames",
        EpisodeFile = "episode_file",
        EpisodeRepeated = "episode_repeated",
        FramesMissing = "frames_missing",
        FramesUnreadable = "frames_unreadable",
        FramesDisplaced = "frames_displaced",
        FrameNumbers { column: String } = "frame_numbers",
        FrameTimes { fps: f64 } = "frame_times",
        TaskUnknown = "task_unknown",
        ColumnMissing { column: String } = "column_missing",
        ColumnUndeclared { column: String } = "column_undeclared",
        ColumnWidth { column: String, width: u64 } = "column_width",
        ValuesNonFinite { column: String } = "values_non_finite",
        VideoUnlisted { camera: String } = "video_unlisted",
        VideoMissing { camera: String } = "video_missing",
        VideoUnreadable { camera: String } = "video_unreadable",
        VideoCut { camera: String } = "video_cut",
        VideoShort { camera: String } = "video_short",
        VideoTimes { camera: String, gap: f64, tolerance: f64 } = "video_times",
        VideoShared { camera: String } = "video_shared",
        StatisticsMissing { feature: String } = "statistics_missing",
        StatisticsStale { feature: String, statistic: String } = "statistics_stale",
        QuantilesNarrow { feature: String, low: String, high: String, percent: u64 } = "quantiles_narrow",
        /// These files are of a format that is not read here.
        Unaudited = "unaudited",
    }
}

/// One problem for each kind of fault in each column or camera, however many files have it.
pub fn merged(problems: impl IntoIterator<Item = Problem>) -> Vec<Problem> {
    let mut all = Vec::<Problem>::new();
    let mut places = BTreeMap::new();
    for problem in problems {
        let mut names = Vec::new();
        for (_, value) in problem.fault.args() {
            if let Arg::Text(name) = value {
                names.push(name);
            }
        }
        let place = *places.entry((problem.fault.code(), names)).or_insert(all.len());
        let Some(first) = all.get_mut(place) else {
            all.push(problem);
            continue;
        };
        if let (Fault::VideoTimes { gap: worst, .. }, Fault::VideoTimes { gap, .. }) = (&mut first.fault, problem.fault)
        {
            *worst = worst.max(gap);
        }
        first.episodes.extend(problem.episodes);
    }
    all
}

impl From<Problem> for Arg {
    fn from(problem: Problem) -> Self {
        let fault = Arg::Told(problem.fault.key(), problem.fault.args());
        let count = problem.episodes.len();
        if count == 0 {
            return fault;
        }
        let mut named = ranges(problem.episodes.into_iter().take(MOST_NAMED));
        if count > MOST_NAMED {
            named.push('…');
        }
        let args = vec![("fault", fault), ("count", count.into()), ("episodes", named.into())];
        Arg::Told("problem_in_episodes".into(), args)
    }
}
