//! A tokenizer that cannot be read, or that gives ids beyond the model's embedding.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::core::check::Verdict::Error;
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue};
use crate::core::error::Result;
use crate::core::files;
use crate::core::prompts::TextUse;
use crate::core::run::Layout;
use crate::core::tokenizer::{self, Token, Tokenizer};

/// How the names of text embeddings end.
const EMBEDDINGS: [&str; 7] = [
    "embed_tokens.weight",
    "wte.weight",
    "word_embeddings.weight",
    "token_embedding.weight",
    "tok_embeddings.weight",
    "shared.weight",
    "lm_head.weight",
];

/// The rows that all tokens need, and those that ordinary text can reach.
type Extent = [u64; 2];

/// By the file's size and checksum, because every checkpoint of a run has a copy.
#[derive(Clone, Default)]
pub struct Extents(Arc<Mutex<HashMap<(usize, u32), Extent>>>);

impl Extents {
    fn of(&self, file: &Path) -> Result<Extent> {
        let key = files::read(file, tokenizer::SIZE_LIMIT).map(|bytes| (bytes.len(), crc32fast::hash(&bytes)))?;
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(extent) = known.get(&key) {
            return Ok(*extent);
        }
        let tokenizer = Tokenizer::open(file, None)?;
        let rows = |counts: fn(&&Token) -> bool| {
            tokenizer.tokens().iter().rfind(counts).map_or(0, |token| u64::from(token.id) + 1)
        };
        Ok(*known.entry(key).or_insert([rows(|_| true), rows(|token| !token.is_special)]))
    }
}

fn tokenizer_file(subject: &Subject<'_>) -> Option<PathBuf> {
    if subject.run.layout == Layout::Trainer {
        return tokenizer::file_in(&subject.checkpoint.path);
    }
    match TextUse::of(subject.run, Some(&subject.checkpoint.path), subject.surroundings.request.places).ok()? {
        TextUse::Tokenized(recipe) => tokenizer::file_in(&recipe.found?),
        TextUse::Ignored(_) | TextUse::Opaque(_) => None,
    }
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(file) = tokenizer_file(subject) else { return Vec::new() };
    let [tokens, ordinary] = match subject.checker.tokenizers.of(&file) {
        Ok(extent) => extent,
        Err(error) => return vec![Issue::TokenizerUnusable { cause: error.cause }.judged(file, Error, Error)],
    };
    let models = subject.model().into_iter().chain(subject.base().and_then(|base| base.found()));
    let embeddings = models
        .flat_map(|model| &model.tensors)
        .filter(|(name, tensor)| tensor.shape.len() == 2 && EMBEDDINGS.iter().any(|ending| name.ends_with(ending)));
    let Some((tensor, rows)) =
        embeddings.map(|(name, tensor)| (name.clone(), tensor.shape[0])).max_by_key(|(_, rows)| *rows)
    else {
        return Vec::new();
    };
    let issue = Issue::TokenizerTooLarge { tokens, rows, tensor };
    match (ordinary > rows, tokens > rows) {
        (true, _) => vec![issue.judged(file, Error, Error)],
        (false, true) => vec![issue.warning(file)],
        (false, false) => Vec::new(),
    }
}
