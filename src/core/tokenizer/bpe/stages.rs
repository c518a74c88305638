//! From a batch of pieces through the cache to tokens, for every model.
//!
//! A batch passes one stage at a time, so that the slow reads and the merges of each stage overlap.

use std::ops::Range;

use super::cache::{Cache, Entry, INLINE, Key};
use super::merge::Lane;
use super::split::{BATCH, bits};
use crate::core::cpu;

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

/// The cache, and what is known of the batch at hand. The model fills in `found` for the pieces that are `missed`.
pub struct Stages {
    pub cache: Cache,
    pub found: Box<[Entry; BATCH]>,
    pub keys: Box<[Key; BATCH]>,
    /// Among the recent slots, for the pieces at hand.
    places: [usize; 64],
    /// The places of the pieces that a stage leaves to the next.
    pub missed: Vec<usize>,
    pub lanes: Vec<Lane>,
    pub ids: Vec<u32>,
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

impl Stages {
    /// `bounds` are those of a batch at most.
    #[inline(always)]
    pub fn find(&mut self, text: &[u8], bounds: &[usize], is_part: impl Fn(usize) -> bool) {
        self.cache.make_room();
        among_recent(text, bounds, is_part, self);
        among_all(self);
    }

    /// `long` appends the tokens of a piece that has no entry, given its place in the batch and in the text.
    #[inline(always)]
    pub fn emit(
        &mut self,
        bounds: &[usize],
        sink: &mut impl Sink,
        mut long: impl FnMut(usize, Range<usize>, &mut Cache, &mut Vec<u32>),
    ) {
        let Self { cache, found, ids, .. } = self;
        for (at, (entry, &[start, end])) in found.iter().zip(bounds.array_windows()).enumerate() {
            if entry.count > 0 {
                sink.entry(entry, cache, start..end);
            } else {
                ids.clear();
                long(at, start..end, cache, ids);
                sink.tokens(ids, start..end);
            }
        }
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
