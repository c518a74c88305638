//! From a pair of ids to its rank, by a perfect hash: two reads and no branch, so that many lookups overlap.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use crate::core::cpu;

/// A pair that does not merge.
pub const NONE: u32 = u32::MAX;
const RANK_BITS: u32 = 22;
pub const RANK_LIMIT: usize = (1 << RANK_BITS) - 1;
const EMPTY: u64 = u64::MAX;

#[derive(Clone, Copy, Default)]
pub struct Probe {
    key: u64,
    place: usize,
}

pub struct Pairs {
    /// For each bucket of pairs, the number that sends all of them to free slots.
    pilots: Vec<u16>,
    /// Each packs two ids and a rank.
    slots: Vec<u64>,
    multiplier: u64,
}

#[inline(always)]
fn key(left: u32, right: u32) -> u64 {
    u64::from(left) << 21 | u64::from(right)
}

/// A place below `count`, from the high bits of `hash`.
#[inline(always)]
fn scaled(hash: u64, count: usize) -> usize {
    ((u128::from(hash) * count as u128) >> 64) as usize
}

impl Pairs {
    /// Of a pair that is given twice, the later rank counts.
    pub fn new(ranked: impl DoubleEndedIterator<Item = (u32, u32, u32)>) -> Self {
        let mut entries: Vec<_> =
            ranked.rev().map(|(left, right, rank)| key(left, right) << RANK_BITS | u64::from(rank)).collect();
        let (mut size, mut multiplier) = (entries.len() * 5 / 4 + 16, 0x9e37_79b9_7f4a_7c15u64);
        loop {
            let mut pairs = Self { pilots: vec![0; size / 4], slots: cpu::table(EMPTY, size), multiplier };
            if pairs.fill(&mut entries).is_some() {
                return pairs;
            }
            (size, multiplier) = (size + size / 8, multiplier.wrapping_mul(0xd134_2543_de82_ef95));
        }
    }

    /// The fullest buckets go first, while there is most room. Nothing if a bucket finds no pilot.
    fn fill(&mut self, entries: &mut Vec<u64>) -> Option<()> {
        let (multiplier, buckets) = (self.multiplier, self.pilots.len());
        let hash = |entry: &u64| (entry >> RANK_BITS).wrapping_mul(multiplier);
        entries.sort_by_key(hash);
        entries.dedup_by_key(|entry| *entry >> RANK_BITS);
        let mut groups: Vec<_> =
            entries.chunk_by(|one, other| scaled(hash(one), buckets) == scaled(hash(other), buckets)).collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        let (mut is_taken, mut places) = (vec![false; self.slots.len()], Vec::new());
        for group in groups {
            let fits = |&pilot: &u16| {
                places.clear();
                group.iter().map(|entry| self.place(hash(entry), pilot)).all(|place| {
                    let is_free = !is_taken[place] && !places.contains(&place);
                    places.push(place);
                    is_free
                })
            };
            let pilot = (0..=u16::MAX).find(fits)?;
            self.pilots[scaled(hash(&group[0]), buckets)] = pilot;
            for (&place, &entry) in places.iter().zip(group) {
                (self.slots[place], is_taken[place]) = (entry, true);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn place(&self, hash: u64, pilot: u16) -> usize {
        let piloted = hash ^ u64::from(pilot).wrapping_mul(0x517c_c1b7_2722_0a95);
        scaled(piloted.wrapping_mul(0xff51_afd7_ed55_8ccd), self.slots.len())
    }

    #[inline(always)]
    pub fn rank(&self, left: u32, right: u32) -> u32 {
        self.rank_at(self.probe(left, right))
    }

    /// The first half of a lookup, which asks for the slot to be fetched.
    #[inline(always)]
    pub fn probe(&self, left: u32, right: u32) -> Probe {
        let hash = key(left, right).wrapping_mul(self.multiplier);
        let place = self.place(hash, self.pilots[scaled(hash, self.pilots.len())]);
        cpu::prefetch(&self.slots[place]);
        Probe { key: key(left, right), place }
    }

    #[inline(always)]
    pub fn rank_at(&self, Probe { key, place }: Probe) -> u32 {
        let slot = self.slots[place];
        select_unpredictable(slot >> RANK_BITS == key, slot as u32 & RANK_LIMIT as u32, NONE)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn it_answers_as_a_map_does() {
        proptest!(crate::core::testing::seeded(40), |(ranked in prop::collection::vec((0..40u32, 0..40u32, 0..9999u32), 0..2000))| {
            let map: std::collections::HashMap<_, _> = ranked.iter().map(|&(left, right, rank)| ((left, right), rank)).collect();
            let pairs = Pairs::new(ranked.into_iter());
            for (left, right) in (0..41).flat_map(|left| (0..41).map(move |right| (left, right))) {
                prop_assert_eq!(pairs.rank(left, right), map.get(&(left, right)).copied().unwrap_or(NONE));
            }
        });
    }
}
