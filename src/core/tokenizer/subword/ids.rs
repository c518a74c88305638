//! The hot path: a whole text is prepared in one buffer, cut, and looked up a batch of pieces at a time.
//!
//! Added tokens are written into that buffer as pieces, so that a text with one on each line still fills its batches.

use super::cuts::{ADDED, Bounds, WORD};
use super::{Model, Subword, Work};
use crate::core::error::Cause;
use crate::core::tokenizer::Options;
use crate::core::tokenizer::bpe::{PACKED, Sink, Stages};
use crate::core::tokenizer::normalizer::Buffers;

/// The buffers of a longer text are not kept for the next.
const LONG_TEXT: usize = 1 << 22;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    normalized: Buffers,
    spaced: Buffers,
    prepared: Vec<u8>,
    bounds: Bounds,
    work: Work,
}

/// In the form of UTF-8's later bytes, between which nothing is ever cut.
#[inline(always)]
fn written(id: u32) -> [u8; 5] {
    let six_bits = |shift: u32| 0x80 | (id >> shift) as u8 & 0x3f;
    [ADDED, six_bits(18), six_bits(12), six_bits(6), six_bits(0)]
}

#[inline(always)]
fn added_in(piece: &[u8]) -> Option<u32> {
    Some(piece.strip_prefix(&[ADDED])?.iter().fold(0, |id, byte| id << 6 | u32::from(byte & 0x3f)))
}

impl Subword {
    /// Sends the ids of `text` to `sink`. Its ranges are of the prepared text.
    pub fn feed(
        &self,
        text: &str,
        options: Options,
        scratch: &mut Scratch,
        stages: &mut Stages,
        sink: &mut impl Sink,
    ) -> Result<(), Cause> {
        let mut prepared = std::mem::take(&mut scratch.prepared);
        prepared.clear();
        self.prepare(text, options, scratch, &mut prepared)?;
        self.feed_prepared(&prepared, scratch, stages, sink);
        scratch.prepared = prepared;
        if text.len() > LONG_TEXT {
            *scratch = Scratch::default();
        }
        Ok(())
    }

    pub fn feed_prepared(&self, prepared: &[u8], scratch: &mut Scratch, stages: &mut Stages, sink: &mut impl Sink) {
        let Scratch { bounds, work, .. } = scratch;
        self.cuts.batches(prepared, bounds, |bounds| {
            stages.find(prepared, bounds, |_| false);
            if !stages.missed.is_empty() {
                self.solve_missed(prepared, bounds, work, stages);
            }
            stages.emit(bounds, sink, |_, piece, cache, ids| {
                let word = self.word(&prepared[piece]);
                // Long words of other scripts seldom repeat, and only merging costs more than keeping them.
                let is_kept = matches!(self.model, Model::Bpe(_)) && word.is_ascii();
                if is_kept && let Some(known) = cache.get_long(word) {
                    return ids.extend_from_slice(known);
                }
                self.model.tokens(word, work, |id, _| ids.push(id));
                if is_kept {
                    cache.put_long(word, ids);
                }
            });
        });
    }

    /// Appends `text` to those that are prepared already. No piece joins the two.
    pub fn prepare(
        &self,
        text: &str,
        options: Options,
        scratch: &mut Scratch,
        prepared: &mut Vec<u8>,
    ) -> Result<(), Cause> {
        let (Scratch { normalized, spaced, .. }, text) = (scratch, text.as_bytes());
        self.before_normalizer.split(text, options.specials_as_text, |outer, id| {
            if let Some(id) = id {
                prepared.extend_from_slice(&written(id));
                return Ok(());
            }
            let raw = &text[outer.clone()];
            let clean = self.normalizer.rewrite(raw, normalized)?;
            self.after_normalizer.split(clean, options.specials_as_text, |inner, id| {
                if let Some(id) = id {
                    prepared.extend_from_slice(&written(id));
                    return Ok(());
                }
                let start = (outer.start == 0 && inner.start == 0).then_some(raw);
                let part = self.spacer.rewrite(&clean[inner], spaced)?;
                if let Some(splitter) = &self.splitter {
                    return splitter.pieces(part, |word| {
                        prepared.push(WORD);
                        prepared.extend_from_slice(&part[word]);
                    });
                }
                if !prepared.is_empty() {
                    prepared.push(WORD);
                }
                if self.needs_prefix(part, start)? {
                    prepared.push(b' ');
                }
                prepared.extend_from_slice(part);
                Ok(())
            })
        })
    }

    #[inline(never)]
    fn solve_missed(&self, text: &[u8], bounds: &[usize], work: &mut Work, stages: &mut Stages) {
        let Stages { cache, found, keys, missed, lanes, ids, .. } = stages;
        lanes.clear();
        for index in 0..missed.len() {
            let at = missed[index];
            let piece = &text[bounds[at]..bounds[at + 1]];
            let word = self.word(piece);
            ids.clear();
            match (added_in(piece), &self.model) {
                _ if piece.len() > PACKED => {}
                (Some(id), _) => ids.push(id),
                (None, Model::Bpe(bpe)) if !word.is_empty() && bpe.whole(word).is_none() => {
                    missed[lanes.len()] = at;
                    lanes.push(bpe.lane(word, &mut work.symbols));
                    continue;
                }
                (None, model) => model.tokens(word, work, |id, _| ids.push(id)),
            }
            found[at] = cache.put(keys[at], ids.iter().copied());
        }
        if let Model::Bpe(bpe) = &self.model {
            bpe.merger.merge_lanes(lanes);
            for (lane, &at) in lanes.iter().zip(missed.iter()) {
                found[at] = cache.put(keys[at], lane.ids());
            }
        }
    }
}
