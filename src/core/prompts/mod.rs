//! What a language policy makes of a task.

mod recipe;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use recipe::{Recipe, TextUse};

use super::error::Result;
use super::json::Json;
use super::tokenizer::{Encoding, Options, Tokenizer};
use crate::core::files::Look;

const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// Tokenizers that are known to cut the start, for when their `tokenizer_config.json` is not at hand.
const CUTTING_LEFT: [&str; 1] = ["SmolVLM2"];
/// Each value of the state is written as one of these.
const BINS: Range<i32> = -1..256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn code(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

pub struct Prompter {
    pub recipe: Recipe,
    pub tokenizer: Tokenizer,
    pub side: Side,
    /// No `tokenizer_config.json` was there to say it.
    pub side_is_assumed: bool,
    /// The bins that take the fewest and the most tokens.
    bins: [i32; 2],
}

pub struct Prompt {
    pub task: String,
    pub worst: Reading,
    /// Only where the state is part of the text.
    pub best: Option<Reading>,
}

pub struct Reading {
    pub text: String,
    /// Before the cut. Added special tokens have empty offsets.
    pub encoding: Encoding,
    /// The tokens that the policy never gets.
    pub lost: Range<usize>,
}

impl Reading {
    pub fn is_cut(&self) -> bool {
        !self.lost.is_empty()
    }

    pub fn kept_ids(&self) -> Vec<u32> {
        [&self.encoding.ids[..self.lost.start], &self.encoding.ids[self.lost.end..]].concat()
    }

    pub fn lost_text(&self) -> &str {
        let offsets = &self.encoding.offsets[self.lost.clone()];
        offsets
            .first()
            .zip(offsets.last())
            .and_then(|(first, last)| self.text.get(first.start..last.end))
            .unwrap_or_default()
    }
}

impl Prompter {
    pub fn open(recipe: Recipe, vocabulary: &Path) -> Result<Arc<Self>> {
        let tokenizer = Tokenizer::open(vocabulary, None)?;
        tokenizer.ready()?;
        let folders = recipe.found.as_deref().into_iter().chain(tokenizer.path.as_deref().and_then(Path::parent));
        let config = folders.map(|folder| folder.join(TOKENIZER_CONFIG)).find(|path| path.is_there());
        let config = config.as_deref().map(Json::read).transpose()?;
        let cuts_left = match &config {
            Some(config) => config["truncation_side"].text() == Some(Side::Left.code()),
            None => CUTTING_LEFT.iter().any(|name| recipe.tokenizer.contains(name)),
        };
        let cost = |bin: &i32| {
            tokenizer.encode(format!("0 {bin} {bin}").as_bytes(), Options::default()).map_or(0, |found| found.ids.len())
        };
        let bins = [BINS.min_by_key(cost), BINS.max_by_key(cost)].map(Option::unwrap_or_default);
        let side = if cuts_left { Side::Left } else { Side::Right };
        Ok(Arc::new(Self { recipe, tokenizer, side, side_is_assumed: config.is_none(), bins }))
    }

    pub fn prompt(&self, task: &str) -> Result<Prompt> {
        let [best, worst] = self.bins.map(|bin| self.recipe.text(task, bin));
        let best = self.recipe.has_state().then(|| self.read(best)).transpose()?;
        Ok(Prompt { task: task.to_owned(), worst: self.read(worst)?, best })
    }

    fn read(&self, text: String) -> Result<Reading> {
        let encode = |add_special| {
            self.tokenizer.encode(text.as_bytes(), Options { add_special, exact_offsets: true, ..Options::default() })
        };
        let (plain, encoding) = (encode(false)?.ids, encode(true)?);
        // The special tokens around the text stay when it is cut.
        let start =
            (0..=encoding.ids.len().saturating_sub(plain.len())).find(|&at| encoding.ids[at..].starts_with(&plain));
        let own = start.map_or(0..encoding.ids.len(), |start| start..start + plain.len());
        let excess = if self.recipe.truncates {
            encoding.ids.len().saturating_sub(self.recipe.max_length).min(own.len())
        } else {
            0
        };
        let lost = match self.side {
            Side::Left => own.start..own.start + excess,
            Side::Right => own.end - excess..own.end,
        };
        Ok(Reading { text, encoding, lost })
    }
}
