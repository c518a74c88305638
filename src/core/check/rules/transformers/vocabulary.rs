//! The embedding's rows against the config and the tokenizer, and the padding token.

use std::path::Path;

use crate::core::check::Verdict::{Error, Ok, Unknown};
use crate::core::check::extents::Extent;
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::Pretrained;
use crate::core::check::rules::tokenizer::{Embedding, embedding, embeddings};
use crate::core::check::{Finding, Issue, Severity};

const PADDING: &str = "pad_token_id";
/// Embeddings are rounded up for speed: by this many rows, or by this part of their size.
const USUAL_SPARE_ROWS: u64 = 256;
const USUAL_SPARE_PART: u64 = 16;
/// A vocabulary up to this size may be rounded to a power of two.
const SMALL: u64 = 8192;

pub fn of_config(subject: &Subject<'_>, pretrained: &Pretrained) -> Vec<Finding> {
    let Some(whole) = subject.full_weights().filter(|_| !pretrained.has_own_code()) else { return Vec::new() };
    let all = embeddings(whole);
    let Some(&Embedding { tensor, rows }) = all.iter().max_by_key(|embedding| embedding.rows) else {
        return Vec::new();
    };
    let config = &pretrained.config;
    let tensor = tensor.to_owned();
    let mut findings = Vec::new();
    // A model of several parts has a size for each.
    let sections = config.entries().iter().map(|(_, section)| section);
    let sizes: Vec<_> = [config].into_iter().chain(sections).filter_map(|part| part["vocab_size"].count()).collect();
    if let Some(&size) = sizes.first()
        && !all.iter().any(|embedding| sizes.contains(&embedding.rows))
    {
        let issue = Issue::VocabSizeDiffers { size, rows, tensor };
        findings.push(issue.judged(&pretrained.config_path, Error, Error));
    }
    if let Some(id) = pretrained.setting(PADDING).and_then(|id| id.count()).filter(|id| *id >= rows) {
        let issue = Issue::PaddingBeyondEmbedding { id: id.to_string(), rows };
        // These hand the id to PyTorch's embedding. The others use it only to fill a batch.
        let builds_with_it = all.iter().any(|embedding| {
            embedding.tensor.contains("embed_tokens") || embedding.tensor.contains("embeddings.word_embeddings")
        });
        let path = &pretrained.config_path;
        findings.push(if builds_with_it { issue.judged(path, Error, Error) } else { issue.warning(path) });
    } else if let Some((id, path)) = pretrained.for_generating(PADDING)
        && let Some(id) = id.count().filter(|id| *id >= rows)
    {
        findings.push(Issue::PaddingBeyondEmbedding { id: id.to_string(), rows }.warning(path));
    }
    findings
}

pub fn of_tokenizer(subject: &Subject<'_>, pretrained: &Pretrained, file: &Path, extent: &Extent) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(Embedding { tensor, rows }) = embedding(subject)
        && extent.is_exact
    {
        let is_rounded = rows <= SMALL && rows == extent.rows.next_power_of_two();
        if rows.saturating_sub(extent.rows) > USUAL_SPARE_ROWS.max(rows / USUAL_SPARE_PART) && !is_rounded {
            let issue = Issue::TokenizerTooSmall { tokens: extent.rows, rows, tensor: tensor.to_owned() };
            findings.push(issue.judged(file, Unknown, Ok).with_severity(Severity::Warning));
        }
    }
    let of_config = pretrained.setting(PADDING).and_then(|id| id.count());
    let expected = extent.padding.as_ref().map(|padding| padding.id).or(of_config);
    let named = pretrained.for_generating(PADDING).and_then(|(id, path)| Some((id.count()?, path)));
    let mut all = named.into_iter().chain(of_config.map(|id| (id, pretrained.config_path.as_path())));
    if let Some(other) = expected
        && let Some((id, path)) = all.find(|(id, _)| *id != other)
    {
        findings.push(Issue::PaddingDiffers { id: id.to_string(), other: other.to_string() }.note(path));
    }
    findings
}
