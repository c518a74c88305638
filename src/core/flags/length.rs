//! The rule on an episode's length.

use std::collections::BTreeMap;

use super::flag::{Flag, Reason};
use super::usual;
use crate::core::episodes::Episode;

/// A task with fewer episodes is held to the whole dataset.
const FEWEST_OF_A_TASK: usize = 5;
/// As a share of the median length.
const SHORT_BELOW: f64 = 1.0 / 3.0;

pub fn short_episodes(episodes: &[Episode]) -> Vec<(u64, Flag)> {
    let mut by_task = BTreeMap::<_, Vec<&Episode>>::new();
    for episode in episodes {
        by_task.entry(episode.tasks.first()).or_default().push(episode);
    }
    let of_all = usual::median(episodes.iter().map(|episode| episode.length as f64).collect());
    let mut flags = Vec::new();
    for of_task in by_task.into_values() {
        let usual = if of_task.len() < FEWEST_OF_A_TASK {
            of_all
        } else {
            usual::median(of_task.iter().map(|episode| episode.length as f64).collect())
        };
        for episode in of_task {
            if episode.length < 2 || (episode.length as f64) < SHORT_BELOW * usual {
                let reason = Reason::Short { length: episode.length, usual: usual as u64 };
                flags.push((episode.index, Flag { reason, frame: episode.length.saturating_sub(1) }));
            }
        }
    }
    flags
}
