//! Which episodes a run trains on and which it holds out, as LeRobot's `make_train_eval_datasets` decides.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Episode;
use crate::core::json::Json;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// Both kinds, in the config's order, which decides what is held out.
    pub chosen: Vec<u64>,
    pub trained_on: BTreeSet<u64>,
    /// For the validation loss. An episode that the run did not choose is in neither set.
    pub held_out: BTreeSet<u64>,
}

/// What a run does with one episode.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    HeldOut,
    TrainedOn,
    Unused,
}

impl Role {
    pub fn code(self) -> &'static str {
        match self {
            Self::HeldOut => "held_out",
            Self::TrainedOn => "trained_on",
            Self::Unused => "unused",
        }
    }
}

impl Split {
    /// `section` is the `dataset` section of the run's config.
    pub fn of(episodes: &[Episode], section: &Json) -> Self {
        let listed = |key: &str| section[key].items().iter().filter_map(Json::count).collect::<Vec<_>>();
        let mut first_tasks = BTreeMap::new();
        for episode in episodes {
            first_tasks.insert(episode.index, episode.tasks.first().map_or("", String::as_str));
        }
        let mut chosen =
            if section["episodes"].is_null() { first_tasks.keys().copied().collect() } else { listed("episodes") };
        let excluded = BTreeSet::from_iter(listed("exclude_episodes"));
        chosen.retain(|index| first_tasks.contains_key(index) && !excluded.contains(index));

        let mut by_task = BTreeMap::<&str, Vec<u64>>::new();
        for index in &chosen {
            by_task.entry(first_tasks[index]).or_default().push(*index);
        }
        let share = section["eval_split"].real().unwrap_or(0.0);
        let mut trained_on = BTreeSet::<u64>::new();
        let mut held_out = BTreeSet::<u64>::new();
        for indices in by_task.values() {
            let held_out_count = (indices.len() as f64 * share).ceil() as usize;
            let (first, last) = indices.split_at(indices.len().saturating_sub(held_out_count));
            trained_on.extend(first);
            held_out.extend(last);
        }
        // An episode that is listed twice can fall on both sides.
        held_out.retain(|index| !trained_on.contains(index));
        Self { chosen, trained_on, held_out }
    }

    pub fn role(&self, episode: u64) -> Role {
        if self.trained_on.contains(&episode) {
            Role::TrainedOn
        } else if self.held_out.contains(&episode) {
            Role::HeldOut
        } else {
            Role::Unused
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Six episodes, whose two tasks take turns.
    fn split(section: &str) -> (Vec<u64>, Vec<u64>) {
        let episode = |index: u64| Episode { index, tasks: vec![format!("task {}", index % 2)], ..Episode::default() };
        let split = Split::of(&(0..6).map(episode).collect::<Vec<_>>(), &Json::parse(section).unwrap());
        (Vec::from_iter(split.trained_on), Vec::from_iter(split.held_out))
    }

    #[test]
    fn the_last_episodes_of_each_task_are_held_out_in_the_order_of_the_config() {
        assert_eq!(split("{}"), (vec![0, 1, 2, 3, 4, 5], vec![]));
        assert_eq!(split(r#"{"eval_split": 0.1}"#), (vec![0, 1, 2, 3], vec![4, 5]));
        assert_eq!(split(r#"{"eval_split": 0.1, "exclude_episodes": [5]}"#), (vec![0, 1, 2], vec![3, 4]));
        assert_eq!(split(r#"{"eval_split": 0.1, "episodes": [4, 2, 0, 99]}"#), (vec![2, 4], vec![0]));
    }
}
