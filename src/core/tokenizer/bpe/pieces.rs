//! The hot loop: from plain text through the splitter and the cache to tokens.
//!
//! A batch of pieces passes one stage at a time, so that the slow reads and the merges of each stage overlap.

use std::ops::Range;

use super::Engine;
use super::cache::{Cache, Entry, INLINE, Key, PACKED};
use super::merge::Lane;
use super::split::{BATCH, Batch, Splitter, bits};
use crate::core::cpu;
use crate::core::error::Cause;

/// Where tokens go.
pub trait Sink {
    fn tokens(&mut self, ids: &[u32], piece: Range<usize>);

    #[inline(always)]
    fn entry(&mut self, entry: &Entry, cache: &Cache, piece: Range<usize>) {
        self.tokens(cache.ids(entry), piece);
    }
}

/// Counts.
impl Sink for usize {
    #[inline(always)]
    fn tokens(&mut self, ids: &[u32], _: Range<usize>) {
        *self += ids.len();
    }

    #[inline(always)]
    fn entry(&mut self, entry: &Entry, _: &Cache, _: Range<usize>) {
        *self += entry.count as usize;
    }
}

impl Sink for Vec<u32> {
    #[inline(always)]
    fn tokens(&mut self, ids: &[u32], _: Range<usize>) {
        self.extend_from_slice(ids);
    }

    /// A copy of fixed length, trimmed afterwards, needs no branch on a small count.
    #[inline(always)]
    fn entry(&mut self, entry: &Entry, cache: &Cache, _: Range<usize>) {
        if entry.count as usize > INLINE {
            return self.extend_from_slice(cache.ids(entry));
        }
        self.extend_from_slice(&entry.ids);
        self.truncate(self.len() - INLINE + entry.count as usize);
    }
}

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch {
    batch: Batch,
    /// In place of the batch, for a pattern that is not known: the bounds of pieces with no gap between them.
    touching: Vec<usize>,
    /// The batch's bounds with the seams among them, and whether each part is less than its piece.
    bounds: Vec<usize>,
    is_part: Vec<bool>,
    pub(super) stages: Stages,
}

pub struct Stages {
    pub(super) cache: Cache,
    found: Box<[Entry; BATCH]>,
    keys: Box<[Key; BATCH]>,
    /// Among the recent slots, for the pieces at hand.
    places: [usize; 64],
    /// The places of the pieces that a stage leaves to the next.
    missed: Vec<usize>,
    lanes: Vec<Lane>,
    ids: Vec<u32>,
}

impl Default for Stages {
    fn default() -> Self {
        let (cache, missed, lanes, ids) = Default::default();
        Self {
            cache,
            found: Box::new([Entry::default(); BATCH]),
            keys: Box::new([Key::default(); BATCH]),
            places: [0; 64],
            missed,
            lanes,
            ids,
        }
    }
}

impl Engine {
    /// Encodes text that holds no added token and is normalized already.
    pub(super) fn plain(&self, text: &[u8], scratch: &mut Scratch, sink: &mut impl Sink) -> Result<(), Cause> {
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
            splitter.pieces(text, |piece| {
                if touching.last() != Some(&piece.start) || touching.len() == BATCH {
                    if touching.len() > 1 {
                        encode(touching);
                    }
                    touching.clear();
                    touching.push(piece.start);
                }
                touching.push(piece.end);
            })?;
            if touching.len() > 1 {
                encode(touching);
            }
            return Ok(());
        };
        let mut at = 0;
        while at < text.len() {
            at = batch.fill(pattern, text, at);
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
        stages.cache.make_room();
        among_recent(text, bounds, &is_part, stages);
        among_all(stages);
        if !stages.missed.is_empty() {
            self.merge_missed(text, bounds, &is_part, stages);
        }
        let Stages { cache, found, ids, .. } = stages;
        for (at, (entry, &[start, end])) in found.iter().zip(bounds.array_windows()).enumerate() {
            if entry.count > 0 {
                sink.entry(entry, cache, start..end);
            } else {
                sink.tokens(self.long(&text[start..end], is_part(at), cache, ids), start..end);
            }
        }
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
    fn long<'a>(&self, bytes: &[u8], is_part: bool, cache: &mut Cache, ids: &'a mut Vec<u32>) -> &'a [u32] {
        if !self.is_exceptional(bytes, is_part, ids) {
            match cache.get_long(bytes) {
                Some(known) => ids.extend_from_slice(known),
                None => {
                    self.merger.merge(bytes, ids);
                    cache.put_long(bytes, ids);
                }
            }
        }
        ids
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

/// Misses are noted as bits: a branch on each is mispredicted, and a list that grows by them holds up later loads.
#[inline(never)]
fn among_recent(text: &[u8], bounds: &[usize], is_part: impl Fn(usize) -> bool, stages: &mut Stages) {
    let Stages { cache, found, keys, places, missed, .. } = stages;
    let (recent, found, keys) = (&*cache.recent, &mut **found, &mut **keys);
    let Some(mask) = recent.len().checked_sub(1) else { return };
    missed.clear();
    for first in (0..bounds.len() - 1).step_by(64) {
        let (bounds, keys) = (&bounds[first..bounds.len().min(first + 65)], &mut keys[first..first + 64]);
        for (at, &[start, end]) in bounds.array_windows().enumerate() {
            let key = Key::of(text, start..end).marked(is_part(first + at));
            (keys[at % 64], places[at % 64]) = (key, key.hash() & mask);
            cpu::prefetch(&recent[key.hash() & mask]);
        }
        let (found, mut misses) = (&mut found[first..first + 64], 0);
        for at in (0..bounds.len() - 1).rev() {
            let slot = &recent[places[at % 64] & mask];
            (found[at % 64], misses) = (slot.entry, misses * 2 + u64::from(slot.key != keys[at % 64]));
        }
        for at in bits(misses) {
            cache.prefetch(keys[at]);
            missed.push(first + at);
        }
    }
}

#[inline(never)]
fn among_all(Stages { cache, found, keys, missed, .. }: &mut Stages) {
    missed.retain(|&at| cache.get(keys[at % BATCH]).map(|entry| found[at % BATCH] = entry).is_none());
}
