//! What a language policy makes of a task.

mod recipe;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

pub use recipe::{Recipe, TextUse, ignores_text};

use super::error::Result;
use super::json::Json;
use super::tokenizer::{Encoding, Options, Tokenizer};
use crate::core::files::Look;

const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// Tokenizers that are known to cut the start, for when their `tokenizer_config.json` is not at hand.
const CUTTING_LEFT: [&str; 1] = ["SmolVLM2"];
/// Each value of the state is written as one of these.
const BINS: Range<i32> = -1..256;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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

/// How many tokens a policy takes, and what happens to more.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Budget {
    pub max_length: usize,
    pub truncates: bool,
    pub side: Side,
    /// No `tokenizer_config.json` was there to say it.
    pub side_is_assumed: bool,
}

pub struct Prompter {
    recipe: Recipe,
    pub tokenizer: Tokenizer,
    pub budget: Budget,
    /// The bins that take the fewest and the most tokens.
    bins: [i32; 2],
}

/// One task as the policy's tokenizer takes it.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Prompt {
    pub task: String,
    pub worst: TokenizedPrompt,
    /// Only where the state is part of the text.
    pub best: Option<TokenizedPrompt>,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct TokenizedPrompt {
    pub text: String,
    /// Before the cut. Added special tokens have empty offsets.
    pub encoding: Encoding,
    /// The tokens that the policy never gets.
    pub lost: Range<usize>,
    /// The spellings of the added tokens, by id.
    pub added: BTreeMap<u32, String>,
}

impl TokenizedPrompt {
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
    /// A tokenizer that the user has `chosen` overrides the policy's own. Nothing if there is neither.
    pub fn open(recipe: &Recipe, chosen: Option<&Path>, state_width: Option<u64>) -> Result<Option<Self>> {
        let Some(vocabulary) = chosen.or(recipe.found.as_deref()) else { return Ok(None) };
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
        let budget = Budget {
            max_length: recipe.max_length,
            truncates: recipe.truncates,
            side,
            side_is_assumed: config.is_none(),
        };
        Ok(Some(Self { recipe: recipe.clone().for_state_of(state_width), tokenizer, budget, bins }))
    }

    pub fn prompt(&self, task: &str) -> Result<Prompt> {
        let [best, worst] = self.bins.map(|bin| self.recipe.text(task, bin));
        let best = self.recipe.has_state().then(|| self.read(best)).transpose()?;
        Ok(Prompt { task: task.to_owned(), worst: self.read(worst)?, best })
    }

    fn read(&self, text: String) -> Result<TokenizedPrompt> {
        let encode = |add_special| {
            self.tokenizer.encode(text.as_bytes(), Options { add_special, exact_offsets: true, ..Options::default() })
        };
        let plain = encode(false)?.ids;
        let encoding = encode(true)?;
        // The special tokens around the text stay when it is cut.
        let start =
            (0..=encoding.ids.len().saturating_sub(plain.len())).find(|&at| encoding.ids[at..].starts_with(&plain));
        let own = start.map_or(0..encoding.ids.len(), |start| start..start + plain.len());
        let excess = if self.recipe.truncates {
            encoding.ids.len().saturating_sub(self.recipe.max_length).min(own.len())
        } else {
            0
        };
        let lost = match self.budget.side {
            Side::Left => own.start..own.start + excess,
            Side::Right => own.end - excess..own.end,
        };
        let mut added = BTreeMap::new();
        for (&id, range) in encoding.ids.iter().zip(&encoding.offsets) {
            if range.is_empty()
                && let Some(token) = self.tokenizer.token(id)
            {
                added.insert(id, token.spelling.clone());
            }
        }
        Ok(TokenizedPrompt { text, encoding, lost, added })
    }
}
