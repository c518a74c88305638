//! The table of the open dataset's episodes: their flags, their order, and which the user leaves out.

use std::collections::BTreeSet;
use std::path::Path;

use super::State;
use super::asked::Asked;
use super::player::PlayerCommand;
use super::settings::settings_key;
use super::tasks::{Label, fingerprint};
use crate::core::coded::Coded;
use crate::core::episodes::Split;
use crate::core::error::Error;
use crate::core::files;
use crate::core::flags::Review;
use crate::workspace::episodes::{EpisodeFlags, Scope};

const SCOPES: [Scope; 3] = [Scope::Numbers, Scope::VideoFiles, Scope::Pictures];

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub enum SortBy {
    #[default]
    Index,
    Length,
    Role,
    Flags,
    Task,
}

pub enum EpisodesCommand {
    /// A second time, it turns the order round.
    Sort(SortBy),
    LeaveOut(Vec<u64>),
    TakeBack(Vec<u64>),
}

#[derive(Default)]
pub struct EpisodeTable {
    /// One for each of `SCOPES`. Each waits for the one before, so that quick answers come first.
    reviews: [Asked<EpisodeFlags>; 3],
    pub sort_by: SortBy,
    pub descends: bool,
    /// For each row, its episode's place in the review.
    pub rows: Vec<usize>,
    /// The fingerprint of what `rows` was made from.
    sorted_for: u64,
}

impl EpisodeTable {
    /// An answer that is being renewed may lack episodes, so a lesser one stands in for it.
    fn shown(&self) -> usize {
        self.reviews.iter().rposition(|asked| asked.value().is_some() && !asked.is_running()).unwrap_or(0)
    }

    /// The fullest that is there.
    pub fn review(&self) -> Option<&Review> {
        self.reviews[self.shown()].value()
    }

    pub fn error(&self) -> Option<&Error> {
        self.reviews.iter().filter(|asked| !asked.is_running()).find_map(Asked::error)
    }

    pub fn is_looking_at_cameras(&self) -> bool {
        self.reviews[1..].iter().any(Asked::is_running)
    }
}

impl State {
    /// The selected run's name and split, if the open dataset is that run's.
    pub fn split_of_dataset(&self) -> Option<(&str, &Split)> {
        let run = &self.runs.selected()?.run;
        let found = self.run_dataset.value()?.as_ref()?;
        let is_its_dataset = self.datasets.episodes_root.as_ref() == Some(&found.dataset.root);
        is_its_dataset.then_some((run.name.as_str(), &found.split))
    }

    pub fn left_out(&self) -> &BTreeSet<u64> {
        static NONE: BTreeSet<u64> = BTreeSet::new();
        let root = self.datasets.episodes_root.as_deref();
        root.and_then(|root| self.settings.left_out_episodes.get(&settings_key(root))).unwrap_or(&NONE)
    }

    /// What the next training should get: the selected run's choice in its order, or else all, without those left out.
    pub fn kept_episodes(&self, review: &Review) -> Vec<u64> {
        let mut kept = match self.split_of_dataset() {
            Some((_, split)) => split.chosen.clone(),
            None => review.episodes.iter().map(|episode| episode.index).collect(),
        };
        let left_out = self.left_out();
        kept.retain(|episode| !left_out.contains(episode));
        kept
    }

    pub(super) fn apply_to_episodes(&mut self, command: EpisodesCommand) {
        match command {
            EpisodesCommand::Sort(by) => {
                let table = &mut self.episode_table;
                table.descends = table.sort_by == by && !table.descends;
                table.sort_by = by;
            }
            EpisodesCommand::LeaveOut(episodes) => self.change_left_out(|left_out| left_out.extend(episodes)),
            EpisodesCommand::TakeBack(episodes) => self.change_left_out(|left_out| {
                for episode in episodes {
                    left_out.remove(&episode);
                }
            }),
        }
    }

    fn change_left_out(&mut self, change: impl FnOnce(&mut BTreeSet<u64>)) {
        let Some(root) = &self.datasets.episodes_root else { return };
        let by_dataset = &mut self.settings.left_out_episodes;
        change(by_dataset.entry(settings_key(root)).or_default());
        by_dataset.retain(|_, left_out| !left_out.is_empty());
    }

    pub(super) fn review_episodes(&mut self, root: &Path) {
        let table = &mut self.episode_table;
        if table.reviews[0].query().is_some_and(|query| query.dataset != root) {
            *table = EpisodeTable::default();
        }
        for (asked, scope) in table.reviews.iter_mut().zip(SCOPES) {
            let doing = if scope == Scope::Pictures { "job_viewing" } else { "job_checking" };
            asked
                .keep(&self.jobs, EpisodeFlags { dataset: root.to_owned(), scope }, || Label(doing, files::name(root)));
            if asked.value().is_none_or(|review| review.cameras.is_empty()) {
                break;
            }
        }
        self.find_run_dataset();
        self.sort_episodes();
        if self.player.episode().is_none_or(|(dataset, _)| dataset != root) {
            let first = self.episode_table.review().and_then(|review| review.episodes.first());
            let command = match first {
                Some(first) => PlayerCommand::Open { dataset: root.to_owned(), episode: first.index, frame: 0 },
                None => PlayerCommand::Close,
            };
            self.apply_to_player(command);
        }
    }

    fn sort_episodes(&mut self) {
        let table = &self.episode_table;
        let Some(review) = table.review() else { return };
        let split = self.split_of_dataset().map(|(_, split)| split);
        let answer = (table.shown(), table.reviews[table.shown()].revision());
        let version = fingerprint((answer, split.map(|_| self.run_dataset.revision()), table.sort_by, table.descends));
        if version == table.sorted_for {
            return;
        }
        let rows = sorted_rows(review, split, table.sort_by, table.descends);
        let order = rows.iter().map(|row| review.episodes[*row].index).collect();
        self.apply_to_player(PlayerCommand::SetOrder(order));
        self.episode_table.rows = rows;
        self.episode_table.sorted_for = version;
    }
}

fn sorted_rows(review: &Review, split: Option<&Split>, by: SortBy, descends: bool) -> Vec<usize> {
    let episodes = &review.episodes;
    let mut rows: Vec<usize> = (0..episodes.len()).collect();
    match by {
        SortBy::Index => rows.sort_by_key(|row| episodes[*row].index),
        SortBy::Length => rows.sort_by_key(|row| episodes[*row].length),
        SortBy::Role => rows.sort_by_key(|row| split.map(|split| split.role(episodes[*row].index))),
        // The flagged come first, by kind, and then those that were not checked.
        SortBy::Flags => rows.sort_by_key(|row| {
            let episode = &episodes[*row];
            (episode.flags.is_empty(), episode.flags.first().map(|flag| flag.reason.code()), episode.is_checked())
        }),
        SortBy::Task => rows.sort_by_key(|row| &episodes[*row].tasks),
    }
    if descends {
        rows.reverse();
    }
    rows
}
