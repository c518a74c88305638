//! What transformers and PEFT will do with a model's folder, or with a `Trainer`'s checkpoint.

mod adapter;
pub mod ends;
mod vocabulary;
mod weights;

use super::tokenizer;
use crate::core::check::Verdict::{Error, Ok, Unknown};
use crate::core::check::extents::TOKENIZER_CONFIG;
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::{Pretrained, has_mark};
use crate::core::check::{Finding, Issue};
use crate::core::error::Cause;
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::run::POLICY_CONFIG;
use crate::core::weights::ADAPTER_CONFIG;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(pretrained) = subject.pretrained() else { return Vec::new() };
    let mut findings = unreadable_settings(subject, pretrained);
    findings.extend(weights::check(subject, pretrained));
    findings.extend(adapter::check(subject, pretrained));
    findings.extend(vocabulary::of_config(subject, pretrained));
    if let Some((file, Result::Ok(extent))) = tokenizer::measured(subject) {
        findings.extend(vocabulary::of_tokenizer(subject, pretrained, &file, &extent));
        findings.extend(ends::check(subject, pretrained, &extent));
    } else if tokenizer::file(subject).is_none() && tokenizer::embedding(subject).is_some() {
        findings.push(Issue::TokenizerAbsent.judged(&subject.checkpoint.path, Unknown, Ok));
    }
    findings
}

/// The rule for files reports the checkpoint's own configs that do not parse.
fn unreadable_settings(subject: &Subject<'_>, pretrained: &Pretrained) -> Vec<Finding> {
    let mut findings = Vec::new();
    for path in [POLICY_CONFIG, ADAPTER_CONFIG, TOKENIZER_CONFIG].map(|name| subject.in_model(name)) {
        if has_mark(&path) {
            findings.push(Issue::ByteOrderMark.judged(path, Error, Ok));
        }
    }
    let of_tokenizer = subject.in_model(TOKENIZER_CONFIG);
    if of_tokenizer.is_there()
        && let Err(error) = Json::read(&of_tokenizer)
    {
        findings.push(Issue::TokenizerUnusable { cause: error.cause }.judged(of_tokenizer, Error, Ok));
    }
    if let Some(Err(error)) = &pretrained.generation {
        let cause = error.cause.clone();
        findings.push(Issue::GenerationConfigUnusable { cause }.warning(&pretrained.generation_path));
    }
    let is_of_base = !pretrained.config_path.starts_with(&subject.checkpoint.path);
    if is_of_base && !pretrained.config.is_object() {
        let cause = Json::read(&pretrained.config_path).err().map_or(Cause::NotAnObject, |error| error.cause);
        findings.push(Issue::BaseModelUnusable { cause }.judged(&pretrained.config_path, Error, Error));
    }
    findings
}
