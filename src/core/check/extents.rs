//! What the checks need of a tokenizer: how far its ids reach, and which of them end and pad a text.
//! A run has a copy of some megabytes in each checkpoint, so each file is read once and each content parsed once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::core::chat::Templates;
use crate::core::error::Result;
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::store::{Kept, Key, Scanner, Store};
use crate::core::tokenizer::{self, Format, Token, Tokenizer};

pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

const EXTENT: Scanner = Scanner { kind: "tokenizer extent", version: 2 };
/// The files that are read along with any vocabulary.
const SETTINGS: [&str; 5] =
    [TOKENIZER_CONFIG, "added_tokens.json", "special_tokens_map.json", "chat_template.jinja", "chat_template.json"];
/// How the names of those end that are read along with one other than a `tokenizer.json`.
const HALVES: [&str; 5] = ["encoding.json", "vocab.json", "merges.txt", "encoder.json", "vocab.bpe"];
/// Gemma 3's models for text alone are published with this token, and without a row for it.
const WITHOUT_ROW: &str = "<image_soft_token>";
/// The defaults of the tokenizer classes whose published configs name no end token.
const USUAL_ENDS: [&str; 2] = ["<|endoftext|>", "</s>"];
/// The other classes renumber the pieces of a SentencePiece model.
const KEEP_SENTENCEPIECE_IDS: [&str; 3] = ["Llama", "Gemma", "T5"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Extent {
    /// The rows of an embedding that all tokens need, and those that ordinary text can reach.
    pub rows: u64,
    pub ordinary_rows: u64,
    /// False where code of transformers or of the model adds tokens or renumbers them.
    pub is_exact: bool,
    pub end: Option<Special>,
    /// False if the end is only the usual one of such a vocabulary.
    pub is_end_declared: bool,
    pub padding: Option<Special>,
    /// What the chat template writes after an assistant's answer.
    pub end_of_turn: Option<Special>,
    /// There is a template, and it writes no such token, nor the end token further on.
    pub leaves_turn_open: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Special {
    pub id: u64,
    pub text: String,
}

pub struct Extents {
    by_stamps: Kept<Extent>,
    by_content: Kept<Extent>,
}

impl Extents {
    pub fn new(store: &Store) -> Self {
        Self { by_stamps: Kept::new(store), by_content: Kept::new(&Store::default()) }
    }

    /// Nothing if the files have not been read before and may not be now.
    pub fn of(&self, file: &Path, may_read: bool) -> Option<Result<Arc<Extent>>> {
        let stamps: Vec<_> =
            with_companions(file).into_iter().filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))).collect();
        let paths: Vec<_> = stamps.iter().map(|(path, _)| path.clone()).collect();
        let key = Key::new(EXTENT, &files::name(file), stamps);
        if !may_read {
            return self.by_stamps.get(&key).map(Ok);
        }
        Some(self.by_stamps.get_or_scan(&key, &Job::default(), || self.of_content(file, &paths)))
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
        self.by_content.get_or_scan(&key, &Job::default(), || measure(file)).map(Arc::unwrap_or_clone)
    }
}

fn with_companions(file: &Path) -> Vec<PathBuf> {
    let mut paths = vec![file.to_owned()];
    paths.extend(SETTINGS.map(|name| file.with_file_name(name)));
    if let Some(folder) = file.parent()
        && !file.ends_with("tokenizer.json")
    {
        for entry in files::list(folder).unwrap_or_default() {
            let name = entry.name.to_lowercase();
            if !paths.contains(&entry.path) && HALVES.iter().chain(&SETTINGS).any(|ending| name.ends_with(ending)) {
                paths.push(entry.path);
            }
        }
    }
    paths
}

fn measure(file: &Path) -> Result<Extent> {
    let tokenizer = Tokenizer::open(file, None)?;
    let config = Json::read(&file.with_file_name(TOKENIZER_CONFIG)).unwrap_or_default();
    let class = config["tokenizer_class"].text().unwrap_or_default();
    let is_renumbered = tokenizer.format == Format::SentencePiece
        && !KEEP_SENTENCEPIECE_IDS.iter().any(|start| class.starts_with(start));
    let is_whole = tokenizer.format == Format::TokenizerJson;
    let is_exact = is_whole || (!is_renumbered && config["auto_map"].is_null());

    let tokens = tokenizer.tokens();
    let rows = |counts: fn(&&Token) -> bool| tokens.iter().rfind(counts).map_or(0, |token| u64::from(token.id) + 1);
    let mut all_rows = rows(|token| token.spelling != WITHOUT_ROW);
    let mut ordinary_rows = rows(|token| !token.is_special);
    let added = added_by_config(&config);
    for (token, is_special) in added.iter().filter(|(token, _)| token.text != WITHOUT_ROW) {
        all_rows = all_rows.max(token.id + 1);
        if !is_special {
            ordinary_rows = ordinary_rows.max(token.id + 1);
        }
    }

    let named = |text: &str| {
        let own = tokens.iter().rfind(|token| token.spelling == text).filter(|_| is_exact);
        let own = own.map(|token| Special { id: token.id.into(), text: text.to_owned() });
        own.or_else(|| added.iter().map(|(token, _)| token).find(|token| token.text == text).cloned())
    };
    // transformers gives a special token that the vocabulary lacks the next free id.
    let declared =
        |text: &str| named(text).or_else(|| is_whole.then(|| Special { id: all_rows, text: text.to_owned() }));
    let templates = Templates::of(&tokenizer);
    let usual: Vec<_> = USUAL_ENDS.into_iter().filter_map(named).collect();
    let end = match (templates.special("eos_token"), usual.as_slice()) {
        (Some(text), _) => declared(text),
        (None, [only]) => Some(only.clone()),
        (None, _) => None,
    };
    let is_end_declared = templates.special("eos_token").is_some();
    let end_of_turn = templates.end_of_turn(&tokenizer).and_then(|id| named(&tokenizer.token(id)?.spelling));
    let lacks_end = |after: String| end.as_ref().is_none_or(|end| !after.contains(&end.text));
    let leaves_turn_open = is_whole && end_of_turn.is_none() && templates.after_answer().is_some_and(lacks_end);
    let padding = templates.special("pad_token").and_then(declared);
    let reach = [&end, &padding].into_iter().flatten().map(|token| token.id + 1).max().unwrap_or(0);
    Ok(Extent {
        rows: all_rows.max(reach),
        ordinary_rows,
        is_exact,
        end,
        is_end_declared,
        padding,
        end_of_turn,
        leaves_turn_open,
    })
}

/// Each with whether it is special.
fn added_by_config(config: &Json) -> Vec<(Special, bool)> {
    let mut added = Vec::new();
    for (id, token) in config["added_tokens_decoder"].entries() {
        if let (Ok(id), Some(text)) = (id.parse::<u32>(), token["content"].text()) {
            added.push((Special { id: id.into(), text: text.to_owned() }, token["special"].flag() != Some(false)));
        }
    }
    added
}
