//! Joining neighbours: the lowest rank first, the leftmost on a tie.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::hint::select_unpredictable;

use super::cache::PACKED;
use super::pairs::{NONE, Pairs, Probe};
use super::split::bits;
use super::table::{ID_LIMIT, Table};
use crate::core::cpu;

/// Pieces shorter than this are merged without allocating.
const SHORT: usize = 64;

#[derive(Clone, Copy)]
pub struct Merge {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}

/// Both merge rules as one table from a pair of ids to its rank.
pub struct Merger {
    pairs: Pairs,
    /// The token that each rank makes, or [`NONE`] if several share it.
    results: Vec<u32>,
    /// What the pairs of such ranks make.
    tied: foldhash::HashMap<(u32, u32), u32>,
    /// Set where each of those is its rank plus this, as is usual.
    offset: Option<u32>,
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

    /// Listed pairs join by their ranks, which several may share. `bytes` has the tokens that [`Self::lane`] begins with.
    pub fn from_ranked(bytes: &Table, ranked: &[(Merge, u32)]) -> Self {
        let mut results = vec![None; ranked.iter().map(|(_, rank)| *rank as usize + 1).max().unwrap_or(0)];
        for &(merge, rank) in ranked {
            let result = results[rank as usize].get_or_insert(merge.result);
            if *result != merge.result {
                *result = NONE;
            }
        }
        let tied = ranked.iter().filter(|(_, rank)| results[*rank as usize] == Some(NONE));
        let tied = tied.map(|(merge, _)| ((merge.left, merge.right), merge.result)).collect();
        let results = results.into_iter().map(|result| result.unwrap_or(NONE)).collect();
        Self { tied, ..Self::new(bytes, ranked, results) }
    }

    fn new(table: &Table, ranked: &[(Merge, u32)], results: Vec<u32>) -> Self {
        let mut byte_pairs = vec![NONE; 1 << 16];
        for &(merge, rank) in ranked {
            if let (Some(&[left]), Some(&[right])) = (table.get(merge.left), table.get(merge.right)) {
                byte_pairs[usize::from(left) << 8 | usize::from(right)] = rank;
            }
        }
        let is_offset =
            |&first: &u32| results.iter().zip(0..).all(|(&id, rank)| id != NONE && id.checked_sub(rank) == Some(first));
        let offset = results.first().copied().filter(is_offset);
        Self {
            pairs: Pairs::new(ranked.iter().map(|(merge, rank)| (merge.left, merge.right, *rank))),
            byte_ids: std::array::from_fn(|byte| table.id(&[byte as u8]).unwrap_or(NONE)),
            results,
            tied: foldhash::HashMap::default(),
            offset,
            byte_pairs,
        }
    }

    pub fn lacks(&self, byte: u8) -> bool {
        self.byte_ids[usize::from(byte)] == NONE
    }

    #[inline(always)]
    fn result(&self, rank: u32, left: u32, right: u32) -> u32 {
        match self.offset {
            Some(offset) => rank + offset,
            None if self.results[rank as usize] == NONE => self.tied_result(left, right),
            None => self.results[rank as usize],
        }
    }

    #[cold]
    fn tied_result(&self, left: u32, right: u32) -> u32 {
        self.tied.get(&(left, right)).copied().unwrap_or(left)
    }

    /// Appends the tokens of `piece`, every byte of which has a token.
    pub fn merge(&self, piece: &[u8], out: &mut Vec<u32>) {
        if piece.len() >= SHORT {
            return self.merge_long(piece, out, |_| {});
        }
        out.extend(self.finished(self.lane::<SHORT>(piece)).ids());
    }

    /// Calls `each` for the tokens that `symbols` merge into, with the place of the first symbol of each.
    pub fn merge_symbols(&self, symbols: &[u32], mut each: impl FnMut(usize, u32)) {
        if symbols.len() <= PACKED {
            let lane: Lane = self.finished(self.lane_of(symbols));
            bits(lane.alive).for_each(|at| each(at, lane.ids[at]));
        } else if symbols.len() < SHORT {
            let lane = self.finished(self.lane_of::<SHORT>(symbols));
            bits(lane.alive).for_each(|at| each(at, lane.ids[at]));
        } else {
            self.merge_by_queue(self.with_ranks(symbols), |_| {}, each);
        }
    }

    /// `merged` hears each merge's rank and the place of the symbol after the join that it closes.
    pub fn trace_symbols(&self, symbols: &[u32], merged: impl FnMut((u32, usize))) {
        self.merge_by_queue(self.with_ranks(symbols), merged, |_, _| {});
    }

    /// Each symbol with the rank of the pair that it starts.
    #[inline(always)]
    fn with_ranks(&self, symbols: &[u32]) -> impl Iterator<Item = (u32, u32)> {
        symbols
            .iter()
            .enumerate()
            .map(|(at, &id)| (id, symbols.get(at + 1).map_or(NONE, |&next| self.pairs.rank(id, next))))
    }

    #[inline(always)]
    fn finished<const N: usize>(&self, mut lane: Lane<N>) -> Lane<N> {
        cpu::widest(
            #[inline(always)]
            || {
                while lane.choose() {
                    let joined = self.join(&mut lane);
                    self.rank_pairs(&mut lane, joined);
                }
            },
        );
        lane
    }

    /// Takes one merge of each lane in turn. One merge waits for the one before; those of different lanes overlap.
    pub fn merge_lanes(&self, lanes: &mut [Lane]) {
        let mut joined = [Joined::default(); 64];
        for lanes in lanes.chunks_mut(64) {
            let mut active = u64::MAX >> (64 - lanes.len());
            cpu::widest(
                #[inline(always)]
                || {
                    // Loops, not `fold`: what is not inlined here is compiled without AVX2.
                    while active != 0 {
                        let mut still = 0;
                        for lane in bits(active) {
                            still |= u64::from(lanes[lane].choose()) << lane;
                            self.prefetch_result(lanes[lane].chosen >> 6);
                        }
                        active = still;
                        for lane in bits(active) {
                            joined[lane] = self.join(&mut lanes[lane]);
                        }
                        for lane in bits(active) {
                            self.rank_pairs(&mut lanes[lane], joined[lane]);
                        }
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn prefetch_result(&self, rank: u32) {
        if self.offset.is_none()
            && let Some(result) = self.results.get((rank as usize).min(self.results.len().wrapping_sub(1)))
        {
            cpu::prefetch(result);
        }
    }

    /// `piece` is shorter than `N`.
    #[inline(always)]
    pub fn lane<const N: usize>(&self, piece: &[u8]) -> Lane<N> {
        let mut lane = Lane { ids: [0; N], next: [NONE; N], alive: (1 << piece.len()) - 1, chosen: NONE };
        let mut previous = 0;
        for (at, &byte) in piece.iter().enumerate() {
            lane.ids[at % N] = self.byte_ids[usize::from(byte)];
            lane.next[at.wrapping_sub(1) % N] =
                placed(self.byte_pairs[previous << 8 | usize::from(byte)], at.wrapping_sub(1) % N);
            previous = byte.into();
        }
        lane.next[N - 1] = NONE;
        lane
    }

    /// There are fewer `symbols` than `N`.
    #[inline(always)]
    pub fn lane_of<const N: usize>(&self, symbols: &[u32]) -> Lane<N> {
        let mut lane = Lane { ids: [0; N], next: [NONE; N], alive: (1 << symbols.len()) - 1, chosen: NONE };
        for (at, (id, rank)) in self.with_ranks(symbols).enumerate() {
            (lane.ids[at % N], lane.next[at % N]) = (id, placed(rank, at));
        }
        lane
    }

    /// Makes the chosen merge, and begins to look up its two new pairs.
    #[inline(always)]
    fn join<const N: usize>(&self, lane: &mut Lane<N>) -> Joined {
        let at = lane.chosen as usize % N;
        let (before, after) = (lane.alive & ((1 << at) - 1), lane.alive & !1 << at);
        let (gone, beyond) = (after.trailing_zeros() as usize % N, after & after.wrapping_sub(1));
        // A neighbour that is not there is read and written at the last place, which is spare.
        let left = 63usize.wrapping_sub(before.leading_zeros() as usize) % N;
        let right = (beyond | 1 << 63).trailing_zeros() as usize % N;
        let id = self.result(lane.chosen >> 6, lane.ids[at], lane.ids[gone]);
        (lane.ids[at], lane.next[gone], lane.alive) = (id, NONE, lane.alive & !(1 << gone));
        // For such a neighbour, always the same pair is asked for: no merge has it, and its slot stays in the cache.
        let to_left = self.pairs.probe(lane.ids[left], select_unpredictable(before == 0, ID_LIMIT, id));
        let to_right = self.pairs.probe(select_unpredictable(beyond == 0, ID_LIMIT, id), lane.ids[right]);
        Joined { left, at, to_left, to_right }
    }

    #[inline(always)]
    fn rank_pairs<const N: usize>(&self, lane: &mut Lane<N>, Joined { left, at, to_left, to_right }: Joined) {
        lane.next[left % N] = placed(self.pairs.rank_at(to_left), left);
        lane.next[at % N] = placed(self.pairs.rank_at(to_right), at);
    }

    /// `merged` hears each merge's rank and the offset of the join that it closes.
    pub fn merge_long(&self, piece: &[u8], out: &mut Vec<u32>, merged: impl FnMut((u32, usize))) {
        let symbol = |(at, &byte): (usize, &u8)| {
            let rank =
                piece.get(at + 1).map_or(NONE, |&next| self.byte_pairs[usize::from(byte) << 8 | usize::from(next)]);
            (self.byte_ids[usize::from(byte)], rank)
        };
        self.merge_by_queue(piece.iter().enumerate().map(symbol), merged, |_, id| out.push(id));
    }

    /// A linked list and a queue, for any length.
    fn merge_by_queue(
        &self,
        symbols: impl Iterator<Item = (u32, u32)>,
        mut merged: impl FnMut((u32, usize)),
        mut each: impl FnMut(usize, u32),
    ) {
        #[derive(Clone, Copy)]
        struct Node {
            id: u32,
            /// Of the pair that starts here.
            rank: u32,
            previous: u32,
            next: u32,
        }
        let node = |((id, rank), at): (_, u32)| Node { id, rank, previous: at.wrapping_sub(1), next: at + 1 };
        let mut nodes: Vec<_> = symbols.zip(0..).map(node).collect();
        let entry = |rank: u32, at: u32| (rank != NONE).then_some(Reverse(u64::from(rank) << 32 | u64::from(at)));
        // Sorting the first pairs once is far cheaper than taking each from a large heap.
        let mut first: Vec<_> = nodes.iter().zip(0..).filter_map(|(node, at)| entry(node.rank, at)).collect();
        first.sort_unstable();
        let mut queue = BinaryHeap::new();
        while let Some(Reverse(best)) = if first.last() > queue.peek() { first.pop() } else { queue.pop() } {
            let (rank, at) = ((best >> 32) as u32, best as u32);
            let Node { id: left, rank: current, previous, next: gone } = nodes[at as usize];
            if current != rank {
                continue;
            }
            merged((rank, gone as usize));
            let (id, next) = (self.result(rank, left, nodes[gone as usize].id), nodes[gone as usize].next);
            nodes[gone as usize].rank = NONE;
            let rank = nodes.get_mut(next as usize).map_or(NONE, |right| {
                right.previous = at;
                self.pairs.rank(id, right.id)
            });
            nodes[at as usize] = Node { id, rank, previous, next };
            queue.extend(entry(rank, at));
            if let Some(left) = nodes.get_mut(previous as usize) {
                left.rank = self.pairs.rank(left.id, id);
                queue.extend(entry(left.rank, previous));
            }
        }
        let mut at = 0;
        while let Some(node) = nodes.get(at) {
            each(at, node.id);
            at = node.next as usize;
        }
    }
}

/// A merge whose new pairs are not ranked yet, with the places where they start.
#[derive(Clone, Copy, Default)]
struct Joined {
    left: usize,
    at: usize,
    to_left: Probe,
    to_right: Probe,
}

/// A short piece that is being merged. Tokens stay where their first byte is, so nothing is ever moved.
#[derive(Clone, Copy)]
pub struct Lane<const N: usize = { PACKED + 1 }> {
    ids: [u32; N],
    /// The [`placed`] rank of the pair that starts at each token.
    next: [u32; N],
    /// A bit for each place that has a token.
    alive: u64,
    chosen: u32,
}

impl<const N: usize> Lane<N> {
    /// False when nothing is left to merge.
    #[inline(always)]
    fn choose(&mut self) -> bool {
        self.chosen = self.next.iter().fold(NONE, |best, &candidate| best.min(candidate));
        self.chosen < placed(NONE, 0)
    }

    #[inline(always)]
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        bits(self.alive).map(|at| self.ids[at % N])
    }
}

/// A rank above its place, so that the smallest is the next merge.
#[inline(always)]
fn placed(rank: u32, at: usize) -> u32 {
    rank << 6 | at as u32
}
