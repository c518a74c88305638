//! Joining neighbours: the lowest rank first, the leftmost on a tie.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use super::table::Table;

/// A pair that does not merge, or a byte without a token.
const NONE: u32 = u32::MAX;
const RANK_BITS: u32 = 22;
pub const RANK_LIMIT: usize = (1 << RANK_BITS) - 1;
const EMPTY: u64 = u64::MAX;
const FILTER_BITS: u32 = 21;
/// Pieces up to this long are merged on the stack.
const SHORT: usize = 64;

#[derive(Clone, Copy)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}

/// Both merge rules as one table from a pair of ids to its rank.
pub struct Merger {
    /// Open addressing; a slot packs two ids and a rank.
    slots: Vec<u64>,
    shift: u32,
    /// Two bits for each hashed pair. Most pairs do not merge, and this says so without leaving the near caches.
    filter: Vec<u64>,
    /// The token that each rank makes.
    results: Vec<u32>,
    byte_ids: [u32; 256],
    /// The ranks of all pairs of bytes, with which every piece begins.
    byte_pairs: Vec<u32>,
}

impl Merger {
    /// Only listed pairs join, by their place in the list.
    pub fn from_list(table: &Table, merges: &[Merge]) -> Self {
        let ranked: Vec<_> = merges.iter().copied().zip(0..).collect();
        Self::new(table, &ranked, merges.iter().map(|merge| merge.result).collect())
    }

    /// Any two neighbours join if their bytes together are a token, whose id is the rank.
    pub fn from_ranks(table: &Table) -> Self {
        let lengths: HashSet<_, foldhash::fast::RandomState> = table.iter().map(|(_, token)| token.len()).collect();
        let mut ranked = Vec::new();
        for (result, token) in table.iter().filter(|(id, token)| table.id(token) == Some(*id)) {
            let may_split = |&cut: &usize| {
                token.len() < SHORT || (lengths.contains(&cut) && lengths.contains(&(token.len() - cut)))
            };
            let halves =
                |cut| Some((Merge { left: table.id(&token[..cut])?, right: table.id(&token[cut..])?, result }, result));
            ranked.extend((1..token.len()).filter(may_split).filter_map(halves));
        }
        Self::new(table, &ranked, (0..=table.iter().last().map_or(0, |(id, _)| id)).collect())
    }

    fn new(table: &Table, ranked: &[(Merge, u32)], results: Vec<u32>) -> Self {
        let size = (ranked.len() * 5 / 2).next_power_of_two().max(16);
        let byte_ids = std::array::from_fn(|byte| table.id(&[byte as u8]).unwrap_or(NONE));
        let mut merger = Self {
            slots: crate::core::cpu::table(EMPTY, size),
            shift: 64 - size.ilog2(),
            filter: vec![0; 1 << (FILTER_BITS - 6)],
            results,
            byte_ids,
            byte_pairs: vec![NONE; 1 << 16],
        };
        for &(merge, rank) in ranked {
            let key = key(merge.left, merge.right);
            let index = merger.find(key);
            merger.slots[index] = key << RANK_BITS | u64::from(rank);
            let (word, bit) = filter_place(key);
            merger.filter[word] |= bit;
            if let (Some(&[left]), Some(&[right])) = (table.get(merge.left), table.get(merge.right)) {
                merger.byte_pairs[usize::from(left) << 8 | usize::from(right)] = rank;
            }
        }
        merger
    }

    pub fn lacks(&self, byte: u8) -> bool {
        self.byte_ids[usize::from(byte)] == NONE
    }

    #[inline(always)]
    fn find(&self, key: u64) -> usize {
        let mut index = (hash(key) >> self.shift) as usize;
        while self.slots[index] != EMPTY && self.slots[index] >> RANK_BITS != key {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    #[inline(always)]
    fn rank(&self, left: u32, right: u32) -> u32 {
        let (word, bits) = filter_place(key(left, right));
        if self.filter[word] & bits != bits {
            return NONE;
        }
        let slot = self.slots[self.find(key(left, right))];
        if slot == EMPTY { NONE } else { slot as u32 & RANK_LIMIT as u32 }
    }

    /// Appends the tokens of `piece`, every byte of which has a token.
    pub fn merge(&self, piece: &[u8], out: &mut Vec<u32>) {
        #[cfg(target_arch = "x86_64")]
        if crate::core::cpu::has_avx2() {
            // SAFETY: the processor has the instructions, as just checked.
            return unsafe { self.merge_avx2(piece, out) };
        }
        self.merge_by_length(piece, out);
    }

    /// The same code, compiled with an instruction for the smallest of many ranks.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    fn merge_avx2(&self, piece: &[u8], out: &mut Vec<u32>) {
        self.merge_by_length(piece, out);
    }

    #[inline(always)]
    fn merge_by_length(&self, piece: &[u8], out: &mut Vec<u32>) {
        match piece.len() {
            0 => {}
            1..=8 => self.merge_short::<8>(piece, out),
            9..=16 => self.merge_short::<16>(piece, out),
            17..=SHORT => self.merge_short::<SHORT>(piece, out),
            _ => self.merge_long(piece, out, |_| {}),
        }
    }

    /// Tokens stay where their first byte is, with a bit set in `alive`, so nothing is ever moved.
    #[inline(always)]
    fn merge_short<const N: usize>(&self, piece: &[u8], out: &mut Vec<u32>) {
        // A rank above its place: the smallest is the next merge.
        let placed = |rank: u32, at: usize| rank << 6 | at as u32;
        let (mut ids, mut next) = ([0; N], [NONE; N]);
        for (id, &byte) in ids.iter_mut().zip(piece) {
            *id = self.byte_ids[usize::from(byte)];
        }
        for (at, pair) in piece.windows(2).enumerate() {
            next[at % N] = placed(self.byte_pairs[usize::from(pair[0]) << 8 | usize::from(pair[1])], at);
        }
        let mut alive = u64::MAX >> (64 - piece.len());
        loop {
            let best = next.iter().fold(NONE, |best, &candidate| best.min(candidate));
            if best >= placed(NONE, 0) {
                break;
            }
            let at = best as usize % N;
            let (before, after) = (alive & ((1 << at) - 1), alive & !1 << at);
            let (gone, beyond) = (after.trailing_zeros() as usize % N, after & after.wrapping_sub(1));
            alive &= !(1 << gone);
            (ids[at], next[gone]) = (self.results[best as usize >> 6], NONE);
            next[at] = if beyond == 0 {
                NONE
            } else {
                placed(self.rank(ids[at], ids[beyond.trailing_zeros() as usize % N]), at)
            };
            if let Some(left) = before.checked_ilog2().map(|left| left as usize % N) {
                next[left] = placed(self.rank(ids[left], ids[at]), left);
            }
        }
        while alive != 0 {
            out.push(ids[alive.trailing_zeros() as usize % N]);
            alive &= alive - 1;
        }
    }

    /// A linked list and a queue. `merged` hears each merge's rank and the offset of the join that it closes.
    pub fn merge_long(&self, piece: &[u8], out: &mut Vec<u32>, mut merged: impl FnMut((u32, usize))) {
        #[derive(Clone, Copy)]
        struct Node {
            id: u32,
            /// Of the pair that starts here.
            rank: u32,
            previous: u32,
            next: u32,
        }
        let node = |(at, &byte): (usize, &u8)| {
            let rank =
                piece.get(at + 1).map_or(NONE, |&next| self.byte_pairs[usize::from(byte) << 8 | usize::from(next)]);
            Node {
                id: self.byte_ids[usize::from(byte)],
                rank,
                previous: (at as u32).wrapping_sub(1),
                next: at as u32 + 1,
            }
        };
        let mut nodes: Vec<_> = piece.iter().enumerate().map(node).collect();
        let entry = |rank: u32, at: u32| (rank != NONE).then_some(Reverse(u64::from(rank) << 32 | u64::from(at)));
        let mut queue: BinaryHeap<_> = nodes.iter().zip(0..).filter_map(|(node, at)| entry(node.rank, at)).collect();
        while let Some(Reverse(best)) = queue.pop() {
            let (rank, at) = ((best >> 32) as u32, best as u32);
            let Node { rank: current, previous, next: gone, .. } = nodes[at as usize];
            if current != rank {
                continue;
            }
            merged((rank, gone as usize));
            let (id, next) = (self.results[rank as usize], nodes[gone as usize].next);
            nodes[gone as usize].rank = NONE;
            let rank = nodes.get_mut(next as usize).map_or(NONE, |right| {
                right.previous = at;
                self.rank(id, right.id)
            });
            nodes[at as usize] = Node { id, rank, previous, next };
            queue.extend(entry(rank, at));
            if let Some(left) = nodes.get_mut(previous as usize) {
                left.rank = self.rank(left.id, id);
                queue.extend(entry(left.rank, previous));
            }
        }
        out.extend(std::iter::successors(nodes.first(), |node| nodes.get(node.next as usize)).map(|node| node.id));
    }
}

#[inline(always)]
fn key(left: u32, right: u32) -> u64 {
    u64::from(left) << 21 | u64::from(right)
}

#[inline(always)]
fn hash(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
fn filter_place(key: u64) -> (usize, u64) {
    let hash = hash(key);
    ((hash >> (70 - FILTER_BITS)) as usize, 1 << (hash >> 43 & 63) | 1 << (hash >> 37 & 63))
}
