//! The engine for vocabularies of characters: BPE as in Gemma and Llama 2, WordPiece and Unigram.
//!
//! Where a file writes spaces as `▁`, the engine writes `▁` as a space instead, in tokens and text alike. That comes to
//! the same, and leaves nearly every text as it is.

mod characters;
mod cuts;
mod ids;
mod listing;
mod offsets;
#[cfg(test)]
mod tests;
mod unigram;
mod vocabulary;
mod word_piece;

use std::ops::Range;

use characters::{CharacterBpe, StandIn, Symbols};
use cuts::Cuts;
pub use ids::Scratch;
use listing::Listing;
use unigram::{Best, Unigram};
pub use vocabulary::{Prefix, Rule, Vocabulary, Words};
use word_piece::WordPiece;

use super::bpe::{Added, Finder, RANK_LIMIT, Splitter};
use super::normalizer::{Buffers, MARK, Normalizer, Step};
use super::rewritten::Tracking;
use super::trie::Trie;
use crate::core::error::Cause;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Bpe,
    WordPiece,
    Unigram,
}

enum Model {
    Bpe(Box<CharacterBpe>),
    WordPiece(WordPiece),
    Unigram(Unigram),
}

/// What the models work in.
#[derive(Default)]
struct Work {
    symbols: Symbols,
    found: Vec<(usize, u32)>,
    best: Vec<Best>,
}

pub struct Subword {
    pub listing: Listing,
    /// Set if offsets leave out spaces; true if a prefix space stays in them.
    pub trims_offsets: Option<bool>,
    before_normalizer: Finder,
    normalizer: Normalizer,
    after_normalizer: Finder,
    /// The steps by which words come to begin with a space.
    spacer: Normalizer,
    prefix: Prefix,
    splitter: Option<Splitter>,
    /// The space before a word is no part of it.
    drops_spaces: bool,
    cuts: Cuts,
    model: Model,
}

impl Subword {
    pub fn new(vocabulary: Vocabulary) -> Result<Self, Cause> {
        let Vocabulary {
            table,
            rule,
            unknown,
            byte_fallback,
            added,
            mut kept_whole,
            controls,
            mut normalizer,
            words,
            decoder,
        } = vocabulary;
        let (mut late, early): (Vec<_>, Vec<_>) =
            added.iter().filter(|added| !added.content.is_empty()).cloned().partition(|added| added.normalized);
        let is_marked = matches!(words, Words::Marked { .. } | Words::MarkedAtBlanks);
        let mark_is_safe = match byte_fallback {
            // Otherwise it would fall back to the byte of a space, and not to its own three.
            Some(_) => table.id(MARK.as_bytes()).is_some(),
            // After a dropped character, the reference's offsets depend on how long a `▁` is.
            None => unknown.is_some(),
        };
        if is_marked && !mark_is_safe {
            return Err(Cause::MissingKey { key: MARK.into() });
        }
        let may_unmark =
            mark_is_safe && matches!(words, Words::Whole) && !late.iter().any(|added| added.lstrip || added.rstrip);
        let is_unmarked = may_unmark && unmark(&mut normalizer);

        let unmarking = || Step::Replace { from: MARK.into(), to: " ".into() };
        let drops_spaces = matches!(words, Words::AtBlanks { .. });
        let (mut spacer, prefix, spaces_begin_words, splitter) = match words {
            Words::Whole => (vec![], Prefix::Never, false, None),
            Words::Marked { prefix, splits } => (vec![unmarking()], prefix, splits, None),
            Words::MarkedAtBlanks => {
                (vec![Step::BlanksToSpaces, Step::MarkWords, unmarking()], Prefix::Always, true, None)
            }
            Words::AtBlanks { punctuation: false } => {
                (vec![Step::BlanksToSpaces, Step::Squeeze], Prefix::Never, true, None)
            }
            Words::AtBlanks { punctuation: true } => {
                (vec![Step::BlanksToSpaces, Step::SpaceAroundPunctuation, Step::Squeeze], Prefix::Never, true, None)
            }
            Words::Split(splitter) => (vec![], Prefix::Never, false, Some(splitter)),
        };
        // With nothing to do between the two, they take one pass.
        if late.is_empty() && kept_whole.is_empty() && prefix != Prefix::First {
            normalizer.append(&mut spacer);
        }
        let normalizer = Normalizer::new(normalizer);
        for Added { content, .. } in &mut late {
            let normalized = normalizer.rewrite(content.as_bytes(), &mut Buffers::default())?.to_vec();
            *content = String::from_utf8_lossy(&normalized).into_owned();
        }

        let mut listing = Listing::new(table, unknown, added, controls, decoder);
        listing.note_normalized(&late, is_unmarked);
        for Added { content, .. } in kept_whole.iter_mut().filter(|_| is_unmarked) {
            *content = content.replace(MARK, " ");
        }
        late.append(&mut kept_whole);
        let written = listing.reachable(is_marked || is_unmarked);
        let tokens: Vec<_> = written.iter().map(|(token, id)| (token.as_ref(), *id)).collect();
        let mut cuts = Cuts::at_words(spaces_begin_words);
        let inner_prefix =
            if let Rule::WordPiece { inner_prefix, .. } = &rule { Some(inner_prefix.clone()) } else { None };
        let model = Model::new(rule, &tokens, unknown, byte_fallback, &mut cuts)?;
        listing.inner_prefix = inner_prefix;
        Ok(Self {
            listing,
            trims_offsets: None,
            before_normalizer: Finder::new(early),
            normalizer,
            after_normalizer: Finder::new(late),
            spacer: Normalizer::new(spacer),
            prefix,
            splitter,
            drops_spaces,
            cuts,
            model,
        })
    }

    pub fn family(&self) -> Family {
        match self.model {
            Model::Bpe(_) => Family::Bpe,
            Model::WordPiece(_) => Family::WordPiece,
            Model::Unigram(_) => Family::Unigram,
        }
    }

    /// Whether a space goes before `spaced`. If that begins the text, `start` is the text up to its first added token.
    fn needs_prefix(&self, spaced: &[u8], start: Option<&[u8]>) -> Result<bool, Cause> {
        /// More than a step looks ahead.
        const HEAD: usize = 32;
        match (self.prefix, start) {
            _ if spaced.first().is_none_or(|&first| first == b' ') => Ok(false),
            (Prefix::Always, _) => Ok(true),
            (Prefix::First, Some(_)) if self.normalizer.is_empty() => Ok(true),
            // For the reference, a text whose first character was removed is not the first.
            (Prefix::First, Some(start)) => {
                let length = (HEAD..start.len()).find(|&at| !(0x80..0xc0).contains(&start[at])).unwrap_or(start.len());
                let head = self.normalizer.trace(&start[..length], Tracking::Reference)?;
                Ok(!head.text().is_empty() && head.source(0..1).start == 0)
            }
            _ => Ok(false),
        }
    }

    /// The part of a piece that the model is given.
    #[inline(always)]
    fn word<'a>(&self, piece: &'a [u8]) -> &'a [u8] {
        let piece = piece.strip_prefix(&[cuts::WORD]).unwrap_or(piece);
        piece.strip_prefix(b" ").filter(|_| self.drops_spaces).unwrap_or(piece)
    }
}

/// Turns a normalizer that ends by writing spaces as `▁` into one that writes `▁` as spaces. False if it does not.
fn unmark(steps: &mut [Step]) -> bool {
    let is_marking = |step: &Step| matches!(step, Step::Replace { from, to } if from == " " && to == MARK);
    let prepends_mark = |step: &Step| matches!(step, Step::Prepend(prefix) if prefix == MARK);
    let Some(at) = steps.iter().rposition(|step| !prepends_mark(step)).filter(|&at| is_marking(&steps[at])) else {
        return false;
    };
    steps[at] = Step::Replace { from: MARK.into(), to: " ".into() };
    for step in steps[at.saturating_sub(1)..].iter_mut().filter(|step| prepends_mark(step)) {
        *step = Step::Prepend(" ".into());
    }
    true
}

impl Model {
    /// Adds to `cuts` the seams that the model allows.
    fn new(
        rule: Rule,
        tokens: &[(&[u8], u32)],
        unknown: Option<u32>,
        byte_fallback: Option<Box<[u32; 256]>>,
        cuts: &mut Cuts,
    ) -> Result<Self, Cause> {
        let needed = || unknown.ok_or(Cause::MissingKey { key: "unk_token".into() });
        match rule {
            Rule::Merges { ranked, ignore_merges, fuses_unknown } => {
                if ranked.len() >= RANK_LIMIT {
                    return Err(Cause::BadMergeLine { line: RANK_LIMIT });
                }
                let stand_in = match (byte_fallback, unknown) {
                    (Some(bytes), _) => StandIn::Bytes(bytes),
                    (None, Some(id)) => StandIn::Unknown { id, fuses: fuses_unknown },
                    (None, None) => StandIn::Nothing,
                };
                let bpe = CharacterBpe::new(tokens, &ranked, ignore_merges, stand_in);
                if bpe.has_seams(&ranked) {
                    cuts.add_seams(tokens, |byte| bpe.may_fuse(byte));
                }
                Ok(Self::Bpe(Box::new(bpe)))
            }
            Rule::WordPiece { inner_prefix, most_characters } => {
                Ok(Self::WordPiece(WordPiece::new(tokens, &inner_prefix, most_characters, needed()?)))
            }
            Rule::Unigram { scores, unknown_score, sums_in_32_bits } => {
                let (trie, unknown) = (Trie::new(tokens.to_vec()), needed()?);
                Ok(Self::Unigram(Unigram { trie, scores, unknown, unknown_score, sums_in_32_bits, byte_fallback }))
            }
        }
    }

    #[inline]
    fn tokens(&self, word: &[u8], work: &mut Work, each: impl FnMut(u32, Range<usize>)) {
        match self {
            _ if word.is_empty() => {}
            Self::Bpe(bpe) => bpe.tokens(word, &mut work.symbols, each),
            Self::WordPiece(pieces) => pieces.tokens(word, &mut work.found, each),
            Self::Unigram(unigram) => unigram.tokens(word, &mut work.best, each),
        }
    }
}

/// The code point and length of the character at `at`.
#[inline(always)]
fn character_at(text: &[u8], at: usize) -> (usize, usize) {
    let lead = text[at];
    if lead < 0x80 {
        return (lead.into(), 1);
    }
    let length = (lead.leading_ones() as usize).min(text.len() - at);
    let code = text[at + 1..at + length]
        .iter()
        .fold(usize::from(lead) & 0x7f >> length, |code, byte| code << 6 | usize::from(byte & 0x3f));
    (code, length)
}

fn fallback_of<'a>(text: &'a [u8], bytes: &'a [u32; 256]) -> impl Iterator<Item = u32> + 'a {
    text.iter().map(|&byte| bytes[usize::from(byte)])
}
