//! The tokens of pieces seen before. It grows with use up to a bound, and then starts afresh.

use std::ops::Range;

use crate::core::cpu;

/// A piece up to this long is its own key.
pub const PACKED: usize = 15;
pub const INLINE: usize = 3;
const LONGEST_KEPT: usize = 256;
const MOST_LONG_PIECES: usize = 1 << 15;
const FIRST_SLOTS: usize = 1 << 12;
/// Slots for all cores together: 64 MB.
const SLOT_BUDGET: usize = 1 << 21;

/// A piece's bytes, with its length in the last byte. Never zero.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key(u128);

impl Key {
    /// For a longer piece, a key that is in no cache.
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

    /// The same bytes as a part of a longer piece, which the whole-piece rule does not apply to.
    #[inline(always)]
    pub fn as_part(self) -> Self {
        Self(self.0 | 1 << 127)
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

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Slot {
    key: Key,
    /// The ids, or where they start in the spill.
    pub ids: [u32; INLINE],
    pub count: u32,
}

pub struct Cache {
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
        let slots = vec![Slot::default(); FIRST_SLOTS.min(most_slots)];
        Self { slots, filled: 0, most_slots, spill: Vec::new(), long: foldhash::HashMap::default() }
    }

    #[inline(always)]
    fn home(&self, hash: usize) -> &Slot {
        &self.slots[hash & (self.slots.len() - 1)]
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: usize) {
        cpu::prefetch(self.home(hash));
    }

    /// The slot of `key` if it is at home and holds its ids itself, as nearly all do.
    #[inline(always)]
    pub fn quick(&self, key: Key, hash: usize) -> Option<&Slot> {
        Some(self.home(hash)).filter(|slot| slot.key == key && slot.count as usize <= INLINE)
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
    pub fn get(&self, key: Key) -> Option<&[u32]> {
        let slot = Some(&self.slots[self.find(key)]).filter(|slot| slot.key == key)?;
        let count = slot.count as usize;
        Some(slot.ids.get(..count).unwrap_or_else(|| &self.spill[slot.ids[0] as usize..][..count]))
    }

    pub fn put(&mut self, key: Key, ids: &[u32]) {
        let is_full_size = self.slots.len() == self.most_slots;
        if self.filled * 8 >= self.slots.len() * if is_full_size { 5 } else { 2 } {
            self.make_room();
        }
        let mut slot = Slot { key, ids: [self.spill.len() as u32, 0, 0], count: ids.len() as u32 };
        match slot.ids.get_mut(..ids.len()) {
            Some(inline) => inline.copy_from_slice(ids),
            None => self.spill.extend_from_slice(ids),
        }
        let index = self.find(key);
        self.slots[index] = slot;
        self.filled += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        if self.slots.len() == self.most_slots {
            self.slots.fill(Slot::default());
            self.spill.clear();
            self.filled = 0;
            return;
        }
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
