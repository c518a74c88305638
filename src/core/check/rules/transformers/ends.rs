//! A model that never stops: `generate` waits for other ids than the one with which the model ends an answer.

use crate::core::check::Verdict::{Ok, Unknown, Wrong};
use crate::core::check::extents::{Extent, Special};
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::Pretrained;
use crate::core::check::{Finding, Issue, Severity};
use crate::core::hub;
use crate::core::json::Json;
use crate::core::run::{Layout, TRAINING_ARGUMENTS};

const KEY: &str = "eos_token_id";
/// In the name of a published model, these say that it was trained to chat.
const TUNED: [&str; 5] = ["instruct", "chat", "-it", "sft", "dpo"];

fn ids(listed: &Json) -> Vec<u64> {
    listed.items().iter().chain([listed]).filter_map(Json::count).collect()
}

/// The tokenizer's end token. One that it does not declare needs the config to agree.
fn end_of_text<'a>(pretrained: &Pretrained, extent: &'a Extent) -> Option<&'a Special> {
    let is_in_config = |end: &Special| pretrained.setting(KEY).is_some_and(|listed| ids(listed).contains(&end.id));
    extent.end.as_ref().filter(|end| extent.is_end_declared || is_in_config(end))
}

/// The token that ends an answer, if the model generates and the files also tell what `generate` waits for.
pub fn compared<'a>(pretrained: &Pretrained, extent: &'a Extent) -> Option<&'a Special> {
    pretrained.for_generating(KEY).filter(|_| pretrained.generates())?;
    extent.end_of_turn.as_ref().or(end_of_text(pretrained, extent))
}

pub fn is_fine_tuned(subject: &Subject<'_>) -> bool {
    subject.run.layout == Layout::Trainer
        || subject.model().is_some_and(|model| model.is_adapter())
        || subject.checkpoint.files.iter().any(|file| file.name == TRAINING_ARGUMENTS)
}

pub fn check(subject: &Subject<'_>, pretrained: &Pretrained, extent: &Extent) -> Option<Finding> {
    // Without a config, another finding says what is lacking.
    if !pretrained.generates() || (!pretrained.config.is_object() && pretrained.generation.is_none()) {
        return None;
    }
    let Some((listed, file)) = pretrained.for_generating(KEY).filter(|_| compared(pretrained, extent).is_some()) else {
        return Some(Issue::EndUnknown.judged(&subject.checkpoint.path, Unknown, Ok));
    };
    let of_text = end_of_text(pretrained, extent);
    let of_turn = extent.end_of_turn.as_ref();
    let unheeded = |token: Option<&Special>| token.filter(|token| !ids(listed).contains(&token.id)).cloned();
    let stops = listed.to_string();
    match (unheeded(of_text), unheeded(of_turn)) {
        // A model with several ends, such as GLM, may stop at the token that begins the next turn.
        (None, None) if extent.leaves_turn_open && ids(listed).len() == 1 => {
            Some(Issue::TurnWithoutEnd.judged(&subject.checkpoint.path, Unknown, Ok).with_severity(Severity::Warning))
        }
        (None, None) => None,
        (Some(end), None) if of_turn.is_some() => {
            Some(Issue::EndTokenUnheeded { token: end.text, id: end.id.to_string(), stops }.warning(file))
        }
        (None, Some(turn)) if of_text.is_some() => {
            // Base models are published with a template that they were never trained on.
            let published = hub::repository_of(&subject.checkpoint.path).map(|name| name.to_lowercase());
            let is_base = published.is_some_and(|name| !TUNED.iter().any(|word| name.contains(word)));
            let severity = if is_base && !is_fine_tuned(subject) { Severity::Note } else { Severity::Warning };
            let issue = Issue::TurnEndUnheeded { token: turn.text, id: turn.id.to_string(), stops };
            Some(issue.judged(file, Unknown, Ok).with_severity(severity))
        }
        (end, turn) => {
            let end = turn.or(end)?;
            Some(Issue::NeverStops { token: end.text, id: end.id.to_string(), stops }.judged(file, Wrong, Ok))
        }
    }
}
