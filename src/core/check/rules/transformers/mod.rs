//! What transformers and PEFT will do with a model's folder, or with a `Trainer`'s checkpoint.

mod adapter;
pub mod ends;
mod vocabulary;
mod weights;

use super::tokenizer;
use crate::core::chat::Templates;
use crate::core::check::Verdict::{Error, Ok, Unknown};
use crate::core::check::extents::TOKENIZER_CONFIG;
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::{Pretrained, has_mark};
use crate::core::check::{Finding, Issue, Severity};
use crate::core::error::Cause;
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::names::TRAINER_STATE;
use crate::core::run::POLICY_CONFIG;
use crate::core::weights::{ADAPTER_CONFIG, SHARD_INDEX};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(pretrained) = subject.pretrained() else { return Vec::new() };
    let mut findings = unreadable_settings(subject, pretrained);
    findings.extend(unreadable_for_tokenizer(subject));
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
    for path in [POLICY_CONFIG, ADAPTER_CONFIG].map(|name| subject.in_model(name)) {
        if has_mark(&path) {
            findings.push(Issue::ByteOrderMark.judged(path, Error, Ok));
        }
    }
    if let Some(model) = subject.model().filter(|model| model.path.ends_with(SHARD_INDEX) && has_mark(&model.path)) {
        findings.push(Issue::ByteOrderMark.judged(&model.path, Error, Error));
    }
    let state = subject.in_model(TRAINER_STATE);
    if has_mark(&state) {
        findings.push(Issue::ByteOrderMark.judged(state, Ok, Error));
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

/// The first of the files beside the vocabulary that `AutoTokenizer` or a chat would fail on.
fn unreadable_for_tokenizer(subject: &Subject<'_>) -> Option<Finding> {
    let names = [TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json"];
    for path in names.map(|name| subject.in_model(name)).into_iter().filter(|path| path.is_there()) {
        let cause = match Json::read(&path) {
            Err(error) => error.cause,
            Result::Ok(_) if has_mark(&path) => return Some(Issue::ByteOrderMark.judged(path, Error, Ok)),
            // transformers reads the older files only beside a config that is as old.
            Result::Ok(settings) if settings.get("added_tokens_decoder").is_some() => break,
            Result::Ok(settings) if settings.is_object() => continue,
            Result::Ok(_) => Cause::NotAnObject,
        };
        return Some(Issue::TokenizerUnusable { cause }.judged(path, Error, Ok));
    }
    let fault = Templates::in_folder(&subject.checkpoint.model_folder).fault()?;
    let finding = Issue::ChatTemplateUnusable { cause: fault.cause }.judged(fault.path?, Unknown, Ok);
    Some(finding.with_severity(Severity::Warning))
}
