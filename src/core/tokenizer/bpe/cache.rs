//! The tokens of pieces seen before. It grows with use up to a bound, and then starts afresh.

use std::ops::Range;

use crate::core::cpu;

/// A piece up to this long is its own key.
pub const PACKED: usize = 15;
pub const INLINE: usize = 3;
const LONGEST_KEPT: usize = 256;
const MOST_LONG_PIECES: usize = 1 << 15;
const FIRST_SLOTS: usize = 1 << 12;
/// Few enough to stay in the near caches and the TLB.
const RECENT_SLOTS: usize = 1 << 15;
/// Slots for all cores together: 64 MB.
const SLOT_BUDGET: usize = 1 << 21;

/// A piece's bytes, with its length in the last byte. Never zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key(u128);

impl Key {
    /// All longer pieces have one key.
    #[inline(always)]
    pub fn of(text: &[u8], piece: Range<usize>) -> Self {
        const MASKS: [u128; PACKED + 2] = {
            let (mut masks, mut length) = ([0; PACKED + 2], 0);
            while length <= PACKED {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let length = piece.end.wrapping_sub(piece.start).min(PACKED + 1);
        let bytes = match text.get(piece.start..piece.start.wrapping_add(16)).and_then(<[u8]>::first_chunk) {
            Some(bytes) => u128::from_le_bytes(*bytes),
            None => near_the_end(text, piece.start),
        };
        Self(bytes & MASKS[length] | (length as u128) << 120)
    }

    /// Marks the bytes as a part of a longer piece, which the whole-piece rule does not apply to.
    #[inline(always)]
    pub fn marked(self, is_part: bool) -> Self {
        Self(self.0 | u128::from(is_part) << 127)
    }

    #[inline(always)]
    pub fn hash(self) -> usize {
        let folded = u128::from(self.0 as u64 ^ 0x243f_6a88_85a3_08d3)
            * u128::from((self.0 >> 64) as u64 ^ 0x9e37_79b9_7f4a_7c15);
        (folded as u64 ^ (folded >> 64) as u64) as usize
    }
}

fn near_the_end(text: &[u8], start: usize) -> u128 {
    match text.last_chunk() {
        Some(last) => u128::from_le_bytes(*last).unbounded_shr(8 * (start + 16 - text.len()) as u32),
        None => text[start..].iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte)),
    }
}

/// A piece's tokens.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// The ids, or where they start in the spill.
    pub ids: [u32; INLINE],
    /// Zero for a piece that is too long for its key.
    pub count: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Slot {
    pub key: Key,
    pub entry: Entry,
}

pub struct Cache {
    /// The last piece that was asked for at each hash.
    pub recent: Box<[Slot]>,
    slots: Vec<Slot>,
    filled: usize,
    most_slots: usize,
    spill: Vec<u32>,
    long: foldhash::HashMap<Box<[u8]>, Box<[u32]>>,
}

impl Default for Cache {
    fn default() -> Self {
        Self::bounded((SLOT_BUDGET / cpu::cores().next_power_of_two()).clamp(1 << 15, 1 << 20))
    }
}

impl Cache {
    pub fn bounded(most_slots: usize) -> Self {
        let [recent, slots] = [RECENT_SLOTS, FIRST_SLOTS].map(|count| vec![Slot::default(); count.min(most_slots)]);
        Self {
            recent: recent.into(),
            slots,
            filled: 0,
            most_slots,
            spill: Vec::new(),
            long: foldhash::HashMap::default(),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        cpu::prefetch(&self.slots[key.hash() & (self.slots.len() - 1)]);
    }

    #[inline(always)]
    fn find(&self, key: Key) -> usize {
        let mut index = key.hash() & (self.slots.len() - 1);
        while self.slots[index].key != key && self.slots[index].key != Key::default() {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    #[inline(always)]
    pub fn get(&mut self, key: Key) -> Option<Entry> {
        let slot = Some(&self.slots[self.find(key)]).filter(|slot| slot.key == key)?;
        self.recent[key.hash() & (self.recent.len() - 1)] = *slot;
        Some(slot.entry)
    }

    #[inline(always)]
    pub fn ids<'a>(&'a self, entry: &'a Entry) -> &'a [u32] {
        let count = entry.count as usize;
        entry.ids.get(..count).unwrap_or_else(|| &self.spill[entry.ids[0] as usize..][..count])
    }

    /// The entry holds until [`Self::make_room`].
    #[inline(always)]
    pub fn put(&mut self, key: Key, ids: impl Iterator<Item = u32>) -> Entry {
        let start = self.spill.len();
        self.spill.extend(ids);
        let mut entry = Entry { ids: [start as u32, 0, 0], count: (self.spill.len() - start) as u32 };
        if entry.count as usize <= INLINE {
            self.spill.extend([0; INLINE]);
            entry.ids.copy_from_slice(&self.spill[start..start + INLINE]);
            self.spill.truncate(start);
        }
        if self.filled * 4 >= self.slots.len() && self.slots.len() < self.most_slots {
            self.grow();
        }
        if !self.is_full() {
            let index = self.find(key);
            (self.slots[index], self.filled) = (Slot { key, entry }, self.filled + 1);
        }
        entry
    }

    fn is_full(&self) -> bool {
        self.filled * 8 >= self.most_slots * 5
    }

    /// Starts afresh if it is full.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.is_full() {
            self.slots.fill(Slot::default());
            self.recent.fill(Slot::default());
            self.spill.clear();
            self.filled = 0;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = cpu::table(Slot::default(), (self.slots.len() * 4).min(self.most_slots));
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.key != Key::default()) {
            let index = self.find(slot.key);
            self.slots[index] = slot;
        }
    }

    pub fn get_long(&self, piece: &[u8]) -> Option<&[u32]> {
        (piece.len() <= LONGEST_KEPT).then(|| self.long.get(piece).map(AsRef::as_ref))?
    }

    pub fn put_long(&mut self, piece: &[u8], ids: &[u32]) {
        if self.long.len() >= MOST_LONG_PIECES.min(self.most_slots / 16) {
            self.long.clear();
        }
        if piece.len() <= LONGEST_KEPT {
            self.long.insert(piece.into(), ids.into());
        }
    }
}
