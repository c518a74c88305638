//! A tokenizer that cannot be read, or that gives ids beyond the model's embedding.

use std::path::{Path, PathBuf};

use crate::core::check::Verdict::Error;
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue};
use crate::core::error::Result;
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::prompts::TextUse;
use crate::core::run::Layout;
use crate::core::store::{Kept, Key, Scanner, Store};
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

const EXTENT: Scanner = Scanner { kind: "tokenizer extent", version: 1 };
/// How the names of the files end that are read along with a vocabulary other than a `tokenizer.json`.
const COMPANIONS: [&str; 8] = [
    "tokenizer_config.json",
    "added_tokens.json",
    "special_tokens_map.json",
    "encoding.json",
    "vocab.json",
    "merges.txt",
    "encoder.json",
    "vocab.bpe",
];

/// The rows that all tokens need, and those that ordinary text can reach.
type Extent = [u64; 2];

pub struct Extents {
    /// So that a file is read once.
    by_stamps: Kept<Extent>,
    /// So that the copies in a run's checkpoints are parsed once.
    by_content: Kept<Extent>,
}

impl Extents {
    pub fn new(store: &Store) -> Self {
        Self { by_stamps: Kept::new(store), by_content: Kept::new(&Store::default()) }
    }

    fn of(&self, file: &Path) -> Result<Extent> {
        let paths = with_companions(file);
        let stamps = paths.iter().filter_map(|path| Some((path.clone(), Stamp::of(path)?))).collect();
        let key = Key::new(EXTENT, &files::name(file), stamps);
        Ok(*self.by_stamps.get_or_scan(&key, &Job::default(), || self.of_content(file, &paths))?)
    }

    fn of_content(&self, file: &Path, paths: &[PathBuf]) -> Result<Extent> {
        let mut checksums = String::new();
        for path in paths {
            // Whether a file that cannot be read matters is for the tokenizer's loader to say.
            if let Ok(bytes) = files::read(path, tokenizer::SIZE_LIMIT) {
                checksums += &format!("{} {} {}\n", files::name(path), bytes.len(), crc32fast::hash(&bytes));
            }
        }
        let key = Key::new(EXTENT, &checksums, Vec::new());
        Ok(*self.by_content.get_or_scan(&key, &Job::default(), || measure(file))?)
    }
}

fn measure(file: &Path) -> Result<Extent> {
    let tokenizer = Tokenizer::open(file, None)?;
    let rows = |counts: fn(&&Token) -> bool| {
        tokenizer.tokens().iter().rfind(counts).map_or(0, |token| u64::from(token.id) + 1)
    };
    Ok([rows(|_| true), rows(|token| !token.is_special)])
}

fn with_companions(file: &Path) -> Vec<PathBuf> {
    let mut paths = vec![file.to_owned()];
    if let Some(folder) = file.parent().filter(|_| !file.ends_with("tokenizer.json")) {
        for entry in files::list(folder).unwrap_or_default() {
            let name = entry.name.to_lowercase();
            if entry.path != file && COMPANIONS.iter().any(|ending| name.ends_with(ending)) {
                paths.push(entry.path);
            }
        }
    }
    paths
}

fn tokenizer_file(subject: &Subject<'_>) -> Option<PathBuf> {
    if subject.run.layout == Layout::Trainer {
        return tokenizer::file_in(&subject.checkpoint.path);
    }
    match TextUse::of(subject.run, Some(&subject.checkpoint.path), subject.dependencies.request.places).ok()? {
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
