//! Byte-level BPE over a read-only [`Vocabulary`]. It knows nothing of file formats.
//!
//! The engine for characters borrows its cache, its merging and its search for added tokens.

mod cache;
mod merge;
mod nfc;
mod offsets;
mod pairs;
mod pieces;
mod seams;
mod specials;
mod split;
mod stages;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use cache::{Cache, Entry, PACKED};
pub use merge::{Lane, Merge, Merger};
pub use offsets::Merges;
pub use pairs::RANK_LIMIT;
pub use pieces::Scratch;
pub use seams::Seams;
pub use specials::{Added, Finder};
pub use split::{BATCH, Behavior, GPT2, Pattern, Splitter};
pub use stages::{Sink, Stages};
pub use table::{ID_LIMIT, Table};

use super::Options;
use super::normalizer::{Normalizer, Traced};
use super::rewritten::Tracking;
use crate::core::error::Cause;

/// What a loader builds.
#[derive(Default)]
pub struct Vocabulary {
    pub table: Table,
    pub rule: Rule,
    pub added: Vec<Added>,
    /// Unset, the tokens can be listed but nothing can be encoded.
    pub splitter: Option<Splitter>,
    pub nfc: bool,
    /// Any other, which takes UTF-8 only.
    pub normalizer: Normalizer,
    pub prefix_space: bool,
    /// Set if offsets leave out spaces; true if a prefix space stays in them.
    pub trims_offsets: Option<bool>,
}

impl Vocabulary {
    #[inline(always)]
    fn normalized<'a>(&self, text: &'a [u8], tracking: Tracking) -> Result<Traced<'a>, Cause> {
        if self.normalizer.is_empty() {
            return Ok(Traced::of(text, if self.nfc { nfc::normalize(text, tracking) } else { None }));
        }
        self.normalizer.trace(text, tracking)
    }
}

#[derive(Default)]
pub enum Rule {
    /// tiktoken's: the id is the rank, and a piece that is a token is taken whole.
    #[default]
    Ranks,
    List {
        merges: Vec<Merge>,
        ignore_merges: bool,
    },
}

pub struct Engine {
    pub vocabulary: Vocabulary,
    merger: Merger,
    seams: Seams,
    before_normalizer: Finder,
    after_normalizer: Finder,
    whole_pieces: bool,
    lacks_bytes: bool,
}

pub enum Part<'a> {
    /// Its id, and how many bytes it stands for.
    Added(u32, usize),
    Plain(&'a [u8]),
}

/// Turns a range of a part into a range of the original text.
pub type Source<'a> = &'a dyn Fn(Range<usize>) -> Range<usize>;

impl Engine {
    pub fn new(vocabulary: Vocabulary) -> Result<Self, Cause> {
        let (merger, whole_pieces) = match &vocabulary.rule {
            Rule::Ranks => (Merger::from_ranks(&vocabulary.table), true),
            Rule::List { merges, .. } if merges.len() >= RANK_LIMIT => {
                return Err(Cause::BadMergeLine { line: RANK_LIMIT });
            }
            Rule::List { merges, ignore_merges } => (Merger::from_list(&vocabulary.table, merges), *ignore_merges),
        };
        let (mut late, early): (Vec<_>, Vec<_>) = vocabulary
            .added
            .iter()
            .filter(|added| !added.content.is_empty())
            .cloned()
            .partition(|added| added.normalized);
        for added in &mut late {
            let normalized = vocabulary.normalized(added.content.as_bytes(), Tracking::Off)?;
            added.content = String::from_utf8_lossy(normalized.text()).into_owned();
        }
        Ok(Self {
            seams: Seams::new(vocabulary.table.iter().map(|(_, token)| token)),
            before_normalizer: Finder::new(early),
            after_normalizer: Finder::new(late),
            lacks_bytes: (0..=u8::MAX).any(|byte| merger.lacks(byte)),
            whole_pieces,
            merger,
            vocabulary,
        })
    }

    /// Sends the ids of `text` to `sink`: a count or a list.
    pub fn feed(
        &self,
        text: &[u8],
        options: Options,
        scratch: &mut Scratch,
        sink: &mut impl Sink,
    ) -> Result<(), Cause> {
        self.parts(text, options, false, |part, _| match part {
            Part::Added(id, length) => {
                sink.tokens(&[id], 0..length);
                Ok(())
            }
            Part::Plain(text) => self.plain(text, &[text.len()], scratch, sink),
        })
    }

    /// Cuts out the added tokens, and normalizes and prefixes what lies between them.
    #[inline(always)]
    pub fn parts(
        &self,
        text: &[u8],
        options: Options,
        with_sources: bool,
        mut each: impl FnMut(Part<'_>, Source<'_>) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        if !self.vocabulary.normalizer.is_empty()
            && let Err(error) = simdutf8::compat::from_utf8(text)
        {
            return Err(Cause::NeedsUtf8 { offset: error.valid_up_to() });
        }
        let tracking = if with_sources { Tracking::of(options) } else { Tracking::Off };
        let moved = |range: Range<usize>, by: usize| range.start + by..range.end + by;
        self.before_normalizer.split(text, options.specials_as_text, |outer, id| {
            if let Some(id) = id {
                return each(Part::Added(id, outer.len()), &|range| moved(range, outer.start));
            }
            let raw = &text[outer.clone()];
            let normalized = self.vocabulary.normalized(raw, tracking)?;
            let clean = normalized.text();
            self.after_normalizer.split(clean, options.specials_as_text, |inner, id| {
                let source = |range| moved(normalized.source(moved(range, inner.start)), outer.start);
                match (id, &clean[inner.clone()]) {
                    (Some(id), _) => each(Part::Added(id, inner.len()), &source),
                    // The added space counts as the first character.
                    (None, plain) if self.vocabulary.prefix_space && plain[0] != b' ' => {
                        each(Part::Plain(&[b" ", plain].concat()), &|range| {
                            source(range.start.saturating_sub(1)..range.end.max(2) - 1)
                        })
                    }
                    (None, plain) => each(Part::Plain(plain), &source),
                }
            })
        })
    }
}
