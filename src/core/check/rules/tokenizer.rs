//! A tokenizer that cannot be read, or that gives ids beyond the model's embedding.

use std::path::PathBuf;
use std::sync::Arc;

use super::non_finite;
use crate::core::check::Verdict::{Error, Ok, Unknown};
use crate::core::check::extents::Extent;
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue};
use crate::core::error::{Cause, Result};
use crate::core::files::Look;
use crate::core::prompts::TextUse;
use crate::core::tokenizer;
use crate::core::weights::Model;

/// How the names of the modules end that have a row for each token.
const EMBEDDINGS: [&str; 9] = [
    "embed_tokens",
    "embed_in",
    "wte",
    "word_embeddings",
    "token_embedding",
    "tok_embeddings",
    "backbone.embeddings",
    "shared",
    "lm_head",
];

/// A tensor with a row for each token.
#[derive(Clone, Copy)]
pub struct Embedding<'a> {
    pub tensor: &'a str,
    pub rows: u64,
}

pub fn embeddings(model: &Model) -> Vec<Embedding<'_>> {
    let mut found = Vec::new();
    for (name, tensor) in &model.tensors {
        // PEFT saves an adapted embedding under the second name. Quantizing packs a matrix into one column.
        let module = name.strip_suffix(".base_layer.weight").or(name.strip_suffix(".weight")).unwrap_or_default();
        if let [rows, width] = tensor.shape[..]
            && width > 1
            && EMBEDDINGS.iter().any(|ending| module.ends_with(ending))
        {
            found.push(Embedding { tensor: name, rows });
        }
    }
    found
}

/// The largest of the checkpoint and of its base.
pub fn embedding<'a>(subject: &'a Subject<'_>) -> Option<Embedding<'a>> {
    let models = subject.model().into_iter().chain(subject.base().and_then(|base| base.found()));
    models.flat_map(|model| embeddings(model)).max_by_key(|embedding| embedding.rows)
}

pub fn file(subject: &Subject<'_>) -> Option<PathBuf> {
    let request = subject.dependencies.request;
    if subject.run.layout.is_transformers() {
        if let Some(pointed) = request.tokenizer {
            return tokenizer::file_in(pointed).or(Some(pointed.to_owned()));
        }
        // Listing the run's folder would make each new save renew every verdict.
        let of_run = || Some(subject.run.path.join("tokenizer.json")).filter(|file| file.is_a_file());
        let of_base = || tokenizer::file_in(subject.base()?.found()?.path.parent()?);
        return tokenizer::file_in(&subject.checkpoint.path).or_else(of_run).or_else(of_base);
    }
    match TextUse::of(subject.run, Some(&subject.checkpoint.path), request.places).ok()? {
        TextUse::Tokenized(recipe) => tokenizer::file_in(&recipe.found?),
        TextUse::Ignored(_) | TextUse::Opaque(_) => None,
    }
}

/// Nothing without a tokenizer, and for an older checkpoint whose verdict still waits for its weights to be read.
pub fn measured(subject: &Subject<'_>) -> Option<(PathBuf, Result<Arc<Extent>>)> {
    let file = file(subject)?;
    let mut newest = subject.run.final_models().chain(subject.run.newest_finished());
    let is_newest = newest.any(|saved| saved.path == subject.checkpoint.path);
    let may_read = subject.scan.is_some() || is_newest || non_finite::is_scanned(subject);
    let extent = subject.checker.tokenizers.of(&file, may_read)?;
    Some((file, extent))
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some((file, extent)) = measured(subject) else { return Vec::new() };
    let extent = match extent {
        Result::Ok(extent) => extent,
        Err(error) => return vec![unusable(subject, file, error.cause)],
    };
    let Some(Embedding { tensor, rows }) = embedding(subject) else { return Vec::new() };
    let issue = Issue::TokenizerTooLarge { tokens: extent.rows, rows, tensor: tensor.to_owned() };
    // Every chat, and every text that was trained on, has its end token.
    let needs_ends = subject.pretrained().is_some_and(|pretrained| pretrained.generates());
    let end_is_beyond = [&extent.end, &extent.end_of_turn].into_iter().flatten().any(|end| end.id >= rows);
    if extent.ordinary_rows > rows || (needs_ends && end_is_beyond) {
        vec![issue.judged(file, Error, Error)]
    } else if extent.rows > rows {
        vec![issue.warning(file)]
    } else {
        Vec::new()
    }
}

/// The tokenizer classes of transformers read older files, such as `vocab.json`, in more ways than are known here.
fn unusable(subject: &Subject<'_>, file: PathBuf, cause: Cause) -> Finding {
    let is_damage = matches!(cause, Cause::Empty | Cause::LfsPointer | Cause::JsonCut { .. } | Cause::Denied);
    if subject.run.layout.is_transformers() && !is_damage && !file.ends_with("tokenizer.json") {
        return Issue::TokenizerUnread { cause }.judged(file, Unknown, Ok);
    }
    Issue::TokenizerUnusable { cause }.judged(file, Error, Error)
}
