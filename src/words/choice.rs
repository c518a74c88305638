//! Success rates, what follows from them, and trials as a table.

use super::{Lang, numbers, say, text};
use crate::core::check::Verdict;
use crate::core::choice::{Basis, Candidate, Conclusion, Rate};
use crate::core::files;
use crate::core::notes::RunNotes;
use crate::workspace::candidates::Choice;
use crate::workspace::replay;

/// More rivals than this are counted instead of named.
const NAMED_RIVALS: usize = 4;

pub fn name(candidate: &Candidate) -> String {
    let step = candidate.step.map_or_else(|| files::name(&candidate.path), numbers::count);
    match &candidate.copy_name {
        Some(copy) if *copy != step => format!("{step} {}", copy.strip_prefix("pretrained_model_").unwrap_or(copy)),
        _ => step,
    }
}

/// Such as `70% (40–89%)`.
pub fn rate(rate: &Rate) -> String {
    let [share, low, high] = [rate.share, rate.low, rate.high].map(|share| numbers::fixed(share * 100.0, 0));
    if rate.tries == 0 { format!("{share}%") } else { format!("{share}% ({low}–{high}%)") }
}

/// Such as `7/10 · 70% (40–89%)`.
pub fn counted_rate(counted: &Rate) -> String {
    format!("{}/{} · {}", counted.successes(), counted.tries, rate(counted))
}

pub fn conclusion(lang: Lang, conclusion: &Conclusion, rows: &[Candidate]) -> String {
    let named = |row: usize| rows.get(row).map(name).unwrap_or_default();
    let about =
        |key: &str, basis: Basis, row: usize| say!(lang, key, checkpoint = named(row), place = place(lang, basis));
    match conclusion {
        Conclusion::AllUnsound => lang.say("choice_all_unsound"),
        Conclusion::Untried => lang.say("choice_untried"),
        Conclusion::NoneSound => lang.say("choice_none_sound"),
        Conclusion::DifferentTasks => lang.say("choice_different_tasks"),
        Conclusion::OnlyOne { basis, row } => about("choice_only_one", *basis, *row),
        Conclusion::Unverified { basis, row } => about("choice_unverified", *basis, *row),
        Conclusion::Winner { basis, row } => about("choice_winner", *basis, *row),
        Conclusion::CannotTell { basis, leader, rivals } => {
            let rivals = if rivals.len() > NAMED_RIVALS {
                say!(lang, "choice_many_rivals", count = rivals.len())
            } else {
                lang.list(rivals.iter().map(|row| named(*row)))
            };
            say!(lang, "choice_cannot_tell", checkpoint = named(*leader), rivals = rivals, place = place(lang, *basis))
        }
    }
}

/// In place of the advice to try some checkpoints, if each that may be sound did badly in its replay.
pub fn all_replayed_badly(lang: Lang, choice: &Choice, replays: Option<&replay::Report>) -> Option<String> {
    let replays = replays.filter(|_| choice.conclusion == Conclusion::Untried)?;
    let mut may_be_sound = choice.rows.iter().filter(|row| row.verdict < Verdict::Wrong);
    may_be_sound.all(|row| replays.went_badly(&row.path)).then(|| lang.say("choice_all_replayed_badly"))
}

fn place(lang: Lang, basis: Basis) -> String {
    match basis {
        Basis::Robot => lang.say("choice_on_robot"),
        Basis::Simulation => lang.say("choice_in_simulation"),
    }
}

pub fn outcome(lang: Lang, is_success: bool) -> String {
    if is_success { lang.say("trial_success") } else { lang.say("trial_failure") }
}

/// One row for each trial. A run without trials gets one row, for its tags and its note.
pub fn csv(lang: Lang, run: &str, notes: &RunNotes) -> Vec<u8> {
    let titles = ["run", "checkpoint", "step", "time", "outcome", "note", "present", "tags", "run_note"];
    let mut rows = vec![titles.map(|title| lang.say(&format!("trials_column_{title}"))).to_vec()];
    let mut add = |of_trial: [String; 6]| {
        rows.push([&[run.to_owned()][..], &of_trial, &[notes.tags.join(", "), notes.note.clone()]].concat());
    };
    for trial in &notes.trials {
        add([
            trial.folder.clone(),
            trial.step.map(|step| step.to_string()).unwrap_or_default(),
            numbers::time(trial.time),
            outcome(lang, trial.is_success),
            trial.note.clone(),
            lang.say(if trial.checkpoint.is_some() { "trial_weights_present" } else { "trial_weights_gone" }),
        ]);
    }
    if notes.trials.is_empty() {
        add(Default::default());
    }
    text::csv(rows)
}
