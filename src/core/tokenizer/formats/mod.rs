//! The files that people have. Each format is a loader, and a line in [`FORMATS`].

mod byte_level;
mod character_level;
pub mod gguf;
mod known;
mod lines;
mod llama;
mod pipeline;
mod scored;
mod sentencepiece;
mod tekken;
#[cfg(test)]
mod tests;
mod tiktoken;
mod tokenizer_json;
mod vocab_merges;

use std::path::{Path, PathBuf};

pub use tokenizer_json::parse as from_json;

use super::{Pattern, Tokenizer};
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, MB};
use crate::core::hub;

pub const SIZE_LIMIT: u64 = 512 * MB;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    TokenizerJson,
    VocabMerges,
    Tiktoken,
    Tekken,
    Gguf,
    WordPiece,
    SentencePiece,
    Characters,
    Words,
}

impl Format {
    pub fn code(self) -> &'static str {
        match self {
            Self::TokenizerJson => "tokenizer_json",
            Self::VocabMerges => "vocab_merges",
            Self::Tiktoken => "tiktoken",
            Self::Tekken => "tekken",
            Self::Gguf => "gguf",
            Self::WordPiece => "wordpiece",
            Self::SentencePiece => "sentencepiece",
            Self::Characters => "characters",
            Self::Words => "words",
        }
    }
}

type Loader = fn(&Path, Option<Pattern>) -> Result<Tokenizer>;

/// How a file's name ends, best first. In a folder only these count.
const FORMATS: [(&str, Loader); 10] = [
    ("tokenizer.json", tokenizer_json::load),
    ("vocab.json", vocab_merges::load),
    ("merges.txt", vocab_merges::load),
    ("encoder.json", vocab_merges::load),
    ("vocab.bpe", vocab_merges::load),
    ("tekken.json", tekken::load),
    (".tiktoken", tiktoken::load),
    (".model", sentencepiece::load),
    ("vocab.txt", lines::load),
    (".gguf", gguf::load),
];

fn rank_of(path: &Path) -> Option<usize> {
    let name = files::name(path).to_lowercase();
    FORMATS.iter().position(|(ending, _)| name.ends_with(ending) && !name.starts_with("._"))
}

/// For the formats that their first bytes tell, under whatever name.
fn loader_by_content(path: &Path) -> Option<Loader> {
    if gguf::is_gguf(path) {
        Some(gguf::load)
    } else if tekken::is_tekken(path) {
        Some(tekken::load)
    } else {
        None
    }
}

/// Whether a file is a vocabulary and not a corpus, by its name or its first bytes.
pub fn is_vocabulary_file(path: &Path) -> bool {
    let head = files::head(path, 4096).unwrap_or_default();
    let start = files::text(&head);
    let is_pipeline = files::extension(path) == "json"
        && ["\"added_tokens\"", "\"pre_tokenizer\""].iter().any(|key| start.contains(key));
    rank_of(path).is_some()
        || is_pipeline
        || loader_by_content(path).is_some()
        || lines::starts_like_a_vocabulary(&start)
}

/// The vocabulary file of a folder, a checkpoint or a repository in the Hub cache.
pub fn file_in(folder: &Path) -> Option<PathBuf> {
    let inner =
        ["", "tokenizer", "pretrained_model/tokenizer", "checkpoints/last/pretrained_model/tokenizer", "original"]
            .map(|inner| folder.join(inner));
    inner.into_iter().chain(hub::snapshot_in(folder)).find_map(|folder| {
        let entries = files::list(&folder).ok()?.into_iter().filter(|entry| !entry.is_folder);
        // `tokenizer.json` itself goes before `my_tokenizer.json`.
        entries
            .filter(|entry| files::extension(&entry.path) != "gguf" || gguf::seems_to_hold_a_vocabulary(&entry.path))
            .filter_map(|entry| Some((rank_of(&entry.path)?, entry.name.len(), entry.path)))
            .min()
            .map(|(.., path)| path)
    })
}

pub fn open(path: &Path, pattern: Option<Pattern>) -> Result<Tokenizer> {
    let is_folder = files::is_folder(path).at(path)?;
    let file = if is_folder { file_in(path).ok_or_else(|| Cause::NoVocabulary.at(path))? } else { path.to_owned() };
    if files::open(&file)?.1 == 0 {
        return Err(Cause::Empty.at(file));
    }
    let by_kind: Loader = if files::extension(&file) == "json" { tokenizer_json::load } else { lines::load };
    let by_name = rank_of(&file).map(|rank| FORMATS[rank].1);
    let load = loader_by_content(&file).or(by_name).unwrap_or(by_kind);
    let file = files::absolute(&file);
    Ok(Tokenizer { name: name_of(&file), path: Some(file.clone()), ..load(&file, pattern)? })
}

/// A file with a standard name is known by its folder or repository.
fn name_of(file: &Path) -> String {
    const STANDARD: [&str; 8] =
        ["tokenizer", "vocab", "merges", "encoder", "spiece", "pretrained_model", "sentencepiece.bpe", "original"];
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let folders =
        file.ancestors().skip(1).map(|folder| hub::repository_of(folder).unwrap_or_else(|| files::name(folder)));
    [stem.clone()].into_iter().chain(folders).find(|name| !STANDARD.contains(&name.as_str())).unwrap_or(stem)
}

fn read_text(path: &Path) -> Result<String> {
    let text = files::strict_text(&files::read(path, SIZE_LIMIT)?).at(path)?;
    if text.is_empty() { Err(Cause::Empty.at(path)) } else { Ok(text) }
}
