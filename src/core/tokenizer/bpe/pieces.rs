//! The hot loop: from plain text through the splitter and the cache to tokens.

use super::Engine;
use super::cache::{Cache, PACKED};
use super::split::{BATCH, Batch, Splitter};
use super::stages::{Sink, Stages};
use crate::core::error::Cause;

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    batch: Batch,
    /// In place of the batch, for a pattern that is not known: the bounds of pieces with no gap between them.
    touching: Vec<usize>,
    /// The batch's bounds with the seams among them, and whether each part is less than its piece.
    bounds: Vec<usize>,
    is_part: Vec<bool>,
    pub stages: Stages,
}

impl Engine {
    /// Encodes text that holds no added token and is normalized already. Its parts are split alone, and none is empty.
    pub fn plain(
        &self,
        text: &[u8],
        mut part_ends: &[usize],
        scratch: &mut Scratch,
        sink: &mut impl Sink,
    ) -> Result<(), Cause> {
        let Scratch { batch, touching, bounds, is_part, stages } = scratch;
        let mut encode = |pieces: &[usize]| {
            if text[pieces[0]..pieces[pieces.len() - 1]].is_ascii() {
                return self.look_up(text, pieces, |_| false, stages, sink);
            }
            self.cut_at_seams(text, pieces, bounds, is_part);
            for (first, is_part) in (0..).step_by(BATCH).zip(is_part.chunks(BATCH)) {
                self.look_up(text, &bounds[first..=first + is_part.len()], |at| is_part[at], stages, sink);
            }
        };
        let splitter = self.vocabulary.splitter.as_ref().ok_or(Cause::NeedsPattern)?;
        let Splitter::Known(pattern) = *splitter else {
            touching.clear();
            let mut origin = 0;
            for &end in part_ends {
                splitter.pieces(&text[origin..end], |piece| {
                    if touching.last() != Some(&(origin + piece.start)) || touching.len() == BATCH {
                        if touching.len() > 1 {
                            encode(touching);
                        }
                        touching.clear();
                        touching.push(origin + piece.start);
                    }
                    touching.push(origin + piece.end);
                })?;
                origin = end;
            }
            if touching.len() > 1 {
                encode(touching);
            }
            return Ok(());
        };
        let mut at = 0;
        while at < text.len() {
            at = batch.fill(pattern, text, at, &mut part_ends);
            encode(batch.bounds());
        }
        Ok(())
    }

    fn cut_at_seams(&self, text: &[u8], pieces: &[usize], bounds: &mut Vec<usize>, is_part: &mut Vec<bool>) {
        bounds.clear();
        is_part.clear();
        bounds.push(pieces[0]);
        for &[start, end] in pieces.array_windows() {
            let (bytes, before) = (&text[start..end], bounds.len());
            // A dropped byte brings its neighbours together, so such a piece has no safe seams.
            if bytes.len() >= 6 && bytes[bytes.len() - 1] >= 0x80 && !self.drops_from(bytes) {
                self.seams.find(bytes, start, bounds);
            }
            bounds.push(end);
            is_part.resize(bounds.len() - 1, self.whole_pieces && bounds.len() > before + 1);
        }
    }

    /// `bounds` are those of a batch at most.
    #[inline(always)]
    fn look_up(
        &self,
        text: &[u8],
        bounds: &[usize],
        is_part: impl Fn(usize) -> bool,
        stages: &mut Stages,
        sink: &mut impl Sink,
    ) {
        stages.find(text, bounds, &is_part);
        if !stages.missed.is_empty() {
            self.merge_missed(text, bounds, &is_part, stages);
        }
        stages.emit(bounds, sink, |at, piece, cache, ids| self.long(&text[piece], is_part(at), cache, ids));
    }

    #[inline(never)]
    fn merge_missed(&self, text: &[u8], bounds: &[usize], is_part: impl Fn(usize) -> bool, stages: &mut Stages) {
        let Stages { cache, found, keys, missed, lanes, ids, .. } = stages;
        lanes.clear();
        for index in 0..missed.len() {
            let at = missed[index];
            let (key, bytes) = (keys[at], &text[bounds[at]..bounds[at + 1]]);
            if bytes.len() > PACKED {
                found[at] = cache.put(key, [].into_iter());
            } else if self.is_exceptional(bytes, is_part(at), ids) {
                found[at] = cache.put(key, ids.iter().copied());
            } else {
                missed[lanes.len()] = at;
                lanes.push(self.merger.lane(bytes));
            }
        }
        self.merger.merge_lanes(lanes);
        for (lane, &at) in lanes.iter().zip(missed.iter()) {
            found[at] = cache.put(keys[at], lane.ids());
        }
    }

    #[inline(never)]
    fn long(&self, bytes: &[u8], is_part: bool, cache: &mut Cache, ids: &mut Vec<u32>) {
        if !self.is_exceptional(bytes, is_part, ids) {
            match cache.get_long(bytes) {
                Some(known) => ids.extend_from_slice(known),
                None => {
                    self.merger.merge(bytes, ids);
                    cache.put_long(bytes, ids);
                }
            }
        }
    }

    /// Whether a piece is taken whole or loses bytes. If so `ids` are its tokens, and otherwise empty.
    #[inline(always)]
    fn is_exceptional(&self, bytes: &[u8], is_part: bool, ids: &mut Vec<u32>) -> bool {
        ids.clear();
        match (self.whole_pieces && !is_part).then(|| self.vocabulary.table.id(bytes)).flatten() {
            Some(id) => ids.push(id),
            None if self.drops_from(bytes) => self.merger.merge(&self.kept(bytes), ids),
            None => return false,
        }
        true
    }

    #[inline(always)]
    fn drops_from(&self, bytes: &[u8]) -> bool {
        self.lacks_bytes && bytes.iter().any(|&byte| self.merger.lacks(byte))
    }

    /// `bytes` without those that have no token.
    pub(super) fn kept(&self, bytes: &[u8]) -> Vec<u8> {
        bytes.iter().copied().filter(|&byte| !self.merger.lacks(byte)).collect()
    }
}
