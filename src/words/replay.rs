//! What a replay found, in words.

use std::path::Path;

use super::{Lang, numbers, runs, say};
use crate::core::episodes::ranges;
use crate::workspace::replay::{Report, Row};

pub fn error(value: f64) -> String {
    numbers::significant(value, 3)
}

/// Which episodes are replayed, and whether the run has seen them.
pub fn episodes(lang: Lang, report: &Report) -> String {
    let episodes = ranges(report.episodes.iter().copied());
    if report.episodes.len() == 1 {
        let key = if report.trained_on.is_empty() { "replay_one_unseen" } else { "replay_one_all_seen" };
        say!(lang, key, episodes = episodes)
    } else if report.trained_on.is_empty() {
        say!(lang, "replay_unseen", episodes = episodes)
    } else if report.trained_on == report.episodes {
        say!(lang, "replay_all_seen", episodes = episodes)
    } else {
        say!(lang, "replay_some_seen", episodes = episodes, seen = ranges(report.trained_on.iter().copied()))
    }
}

/// For someone who is about to put this checkpoint on a robot. Nothing unless its replay went badly.
pub fn warning(lang: Lang, report: &Report, checkpoint: &Path) -> Option<String> {
    let row = report.any_row(checkpoint).filter(|row| !row.is_unflagged())?;
    let worst = row.score.as_ref().and_then(|score| score.flags.first());
    let why = lang.say(&format!("replay_why_{}", worst.map_or("failed", |flag| flag.code())));
    Some(say!(lang, "replay_warning", checkpoint = runs::step(lang, &row.checkpoint), why = why))
}

pub fn result(lang: Lang, row: &Row) -> String {
    match &row.score {
        None => lang.say("replay_failed"),
        Some(score) if score.flags.is_empty() => lang.say("replay_no_flag"),
        Some(score) => {
            let names: Vec<_> =
                score.flags.iter().map(|flag| lang.say(&format!("replay_flag_{}", flag.code()))).collect();
            names.join(" · ")
        }
    }
}
