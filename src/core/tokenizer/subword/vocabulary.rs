//! What a loader builds for BPE over characters, WordPiece or Unigram.

use crate::core::tokenizer::bpe::{Added, Merge, Splitter, Table};
use crate::core::tokenizer::normalizer::Step;

pub struct Vocabulary {
    /// Tokens as the file spells them. Those that no text is to match are unreachable.
    pub table: Table,
    pub rule: Rule,
    pub unknown: Option<u32>,
    /// The tokens for the bytes of a character that has none.
    pub byte_fallback: Option<Box<[u32; 256]>>,
    pub added: Vec<Added>,
    /// Tokens that are cut out of the normalized text as they are spelled, so that no merge reaches into them.
    pub kept_whole: Vec<Added>,
    /// Special tokens that are never found in text.
    pub controls: Vec<u32>,
    pub normalizer: Vec<Step>,
    pub words: Words,
    pub decoder: Option<tokenizers::DecoderWrapper>,
}

pub enum Rule {
    Merges {
        /// Each with its rank. Several may share one, and the leftmost then goes first.
        ranked: Vec<(Merge, u32)>,
        ignore_merges: bool,
        fuses_unknown: bool,
    },
    WordPiece {
        inner_prefix: String,
        most_characters: usize,
    },
    Unigram {
        /// By id.
        scores: Vec<f64>,
        unknown_score: f64,
        /// As SentencePiece does; `tokenizers` has 64 bits.
        sums_in_32_bits: bool,
    },
}

/// How normalized text becomes the words that tokens stay within.
pub enum Words {
    /// The whole text is one.
    Whole,
    /// Spaces become `▁`. With `splits`, a word begins at each.
    Marked {
        prefix: Prefix,
        splits: bool,
    },
    /// Cut at white space, each with a `▁` before it.
    MarkedAtBlanks,
    /// Cut at white space, and if asked around each sign of punctuation.
    AtBlanks {
        punctuation: bool,
    },
    Split(Splitter),
}

/// Which parts between added tokens get a `▁` if they begin with none.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefix {
    Always,
    First,
    Never,
}
