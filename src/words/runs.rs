//! Runs, checkpoints and parameters in words.

use super::{Lang, numbers, say};
use crate::core::json::Json;
use crate::core::run::params::Row;
use crate::core::run::{Checkpoint, Config, FileProblem, Run, State};
use crate::workspace::differences::Compared;

pub fn state(lang: Lang, state: State) -> String {
    lang.say(&format!("state_{}", state.code()))
}

pub fn step(lang: Lang, checkpoint: &Checkpoint) -> String {
    let step = step_number(lang, checkpoint.step);
    match &checkpoint.copy_name {
        Some(folder) if checkpoint.step.is_none() => folder.clone(),
        Some(folder) => format!("{step} · {folder}"),
        None => step,
    }
}

fn step_number(lang: Lang, step: Option<u64>) -> String {
    step.map_or_else(|| lang.say("checkpoint_without_step"), |step| say!(lang, "checkpoint_step", step = step))
}

/// The title of a config's column in a comparison.
/// The run's name, with its host if it has one.
pub fn label(run: &Run) -> String {
    super::hosts::with_host(&run.name, &run.path)
}

pub fn compared_name(lang: Lang, compared: &Compared) -> String {
    let name = super::hosts::with_host(&compared.run_name, compared.selection.run.path());
    match compared.selection.checkpoint {
        Some(_) => format!("{name} ({})", step_number(lang, compared.step)),
        None => name,
    }
}

pub fn gap(lang: Lang, gap: &FileProblem) -> String {
    say!(lang, "fault_in_file", file = &gap.file, cause = lang.tell(&gap.cause))
}

pub fn usability(lang: Lang, checkpoint: &Checkpoint) -> String {
    lang.say(if checkpoint.weights_are_usable() { "weights_usable" } else { "weights_unusable" })
}

pub fn group_title(lang: Lang, group: &str) -> String {
    lang.say(&format!("train_group_{group}"))
}

/// The file that the parameters are from, and the names of any others beside it.
pub fn config_source(lang: Lang, run: &Run, config: &Config) -> String {
    let others = config.joined_from.iter().skip(1).map(|path| crate::core::files::name(path));
    lang.list([run.relative(&config.path)].into_iter().chain(others))
}

pub fn parameter(row: &Row<'_>) -> String {
    row.value.count().filter(|_| row.counts_steps).map_or_else(|| value(row.value), numbers::count)
}

pub fn value(value: &Json) -> String {
    match value.text() {
        Some("") => numbers::DASH.to_owned(),
        Some(text) => text.to_owned(),
        None => value.to_string(),
    }
}

/// In a comparison, where an absent key must differ from null.
pub fn compared(lang: Lang, compared: Option<&Json>) -> String {
    compared.map_or_else(|| lang.say("diff_absent"), value)
}

/// Why there are no parameters to show, if there are none.
pub fn config_fault(lang: Lang, config: Option<&Config>) -> Option<String> {
    use crate::core::error::Cause;
    match config.map(|config| (config, &config.content)) {
        Some((_, Ok(json))) if !json.entries().is_empty() => None,
        Some((config, Ok(json))) if !json.is_object() && !json.is_null() => {
            Some(lang.error(&Cause::NotAnObject.at(&config.path)))
        }
        Some((_, Err(error))) if error.cause != Cause::Empty => Some(lang.error(error)),
        _ => Some(lang.say("train_params_empty")),
    }
}
