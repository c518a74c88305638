//! The hot loop: from plain text through the splitter and the cache to tokens.

use std::ops::Range;

use super::Engine;
use super::cache::{Cache, INLINE, Key, PACKED, Slot};
use super::split::{BATCH, Batch, Splitter};
use crate::core::error::Cause;

/// Where tokens go.
pub trait Sink {
    fn tokens(&mut self, ids: &[u32], piece: Range<usize>);

    #[inline(always)]
    fn slot(&mut self, slot: &Slot, piece: Range<usize>) {
        self.tokens(&slot.ids[..slot.count as usize], piece);
    }
}

/// Counts.
impl Sink for usize {
    #[inline(always)]
    fn tokens(&mut self, ids: &[u32], _: Range<usize>) {
        *self += ids.len();
    }
}

impl Sink for Vec<u32> {
    #[inline(always)]
    fn tokens(&mut self, ids: &[u32], _: Range<usize>) {
        self.extend_from_slice(ids);
    }

    /// A copy of fixed length, trimmed afterwards, needs no branch on the count.
    #[inline(always)]
    fn slot(&mut self, slot: &Slot, _: Range<usize>) {
        self.extend_from_slice(&slot.ids);
        self.truncate(self.len() - INLINE + slot.count as usize);
    }
}

/// One thread's working memory.
pub struct Scratch {
    pub(super) cache: Cache,
    batch: Batch,
    keys: [Key; BATCH],
    hashes: [usize; BATCH],
    ids: Vec<u32>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            cache: Cache::default(),
            batch: Batch::default(),
            keys: [Key::default(); BATCH],
            hashes: [0; BATCH],
            ids: Vec::new(),
        }
    }
}

impl Engine {
    /// Encodes text that holds no added token and is normalized already.
    pub(super) fn plain(&self, text: &[u8], scratch: &mut Scratch, sink: &mut impl Sink) -> Result<(), Cause> {
        let Scratch { cache, batch, keys, hashes, ids } = scratch;
        let splitter = self.vocabulary.splitter.as_ref().ok_or(Cause::NeedsPattern)?;
        let Splitter::Known(pattern) = *splitter else {
            return splitter.pieces(text, |piece| self.piece(text, piece, cache, ids, sink));
        };
        let mut at = 0;
        while at < text.len() {
            at = batch.fill(pattern, text, at);
            let pieces = || batch.bounds().windows(2).map(|bounds| bounds[0]..bounds[1]);
            // All slots are asked for before the first is read.
            for ((piece, key), hash) in pieces().zip(keys.iter_mut()).zip(hashes.iter_mut()) {
                *key = Key::of(text, piece);
                *hash = key.hash();
                cache.prefetch(*hash);
            }
            for ((piece, &key), &hash) in pieces().zip(keys.iter()).zip(hashes.iter()) {
                match cache.quick(key, hash) {
                    Some(slot) => sink.slot(slot, piece),
                    None => self.piece(text, piece, cache, ids, sink),
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn piece(&self, text: &[u8], piece: Range<usize>, cache: &mut Cache, ids: &mut Vec<u32>, sink: &mut impl Sink) {
        let bytes = &text[piece.clone()];
        // A dropped byte brings its neighbours together, so such a piece has no safe seams.
        let has_seams = bytes.len() >= 6 && bytes[bytes.len() - 1] >= 0x80 && !self.drops_from(bytes);
        if !has_seams {
            return self.part(text, piece.clone(), (Key::of(text, piece), self.whole_pieces), cache, ids, sink);
        }
        let (mut start, mut parts) = (0, [(0, Key::default()); 16]);
        while start < bytes.len() {
            // As with pieces, all slots are asked for before the first is read.
            let (mut from, mut count) = (start, 0);
            while start < bytes.len() && count < parts.len() {
                let end = self.seams.next(bytes, start);
                let key = Key::of(text, piece.start + start..piece.start + end);
                parts[count] = (end, if self.whole_pieces && end - start < bytes.len() { key.as_part() } else { key });
                cache.prefetch(parts[count].1.hash());
                (start, count) = (end, count + 1);
            }
            for &(end, key) in &parts[..count] {
                self.part(
                    text,
                    piece.start + from..piece.start + end,
                    (key, self.whole_pieces && end - from == bytes.len()),
                    cache,
                    ids,
                    sink,
                );
                from = end;
            }
        }
    }

    /// `whole_rule` says whether a part that is a token itself is taken whole.
    #[inline(always)]
    fn part(
        &self,
        text: &[u8],
        part: Range<usize>,
        (key, whole_rule): (Key, bool),
        cache: &mut Cache,
        ids: &mut Vec<u32>,
        sink: &mut impl Sink,
    ) {
        let bytes = &text[part.clone()];
        if let Some(id) = (whole_rule && bytes.len() > PACKED).then(|| self.vocabulary.table.id(bytes)).flatten() {
            sink.tokens(&[id], part);
        } else if let Some(slot) = cache.quick(key, key.hash()) {
            sink.slot(slot, part);
        } else if let Some(known) = if bytes.len() > PACKED { cache.get_long(bytes) } else { cache.get(key) } {
            sink.tokens(known, part);
        } else {
            self.merge(bytes, whole_rule, ids);
            if bytes.len() > PACKED {
                cache.put_long(bytes, ids)
            } else {
                cache.put(key, ids)
            }
            sink.tokens(ids, part);
        }
    }

    #[inline(always)]
    fn drops_from(&self, bytes: &[u8]) -> bool {
        self.lacks_bytes && bytes.iter().any(|&byte| self.merger.lacks(byte))
    }

    /// `bytes` without those that have no token.
    pub(super) fn kept(&self, bytes: &[u8]) -> Vec<u8> {
        bytes.iter().copied().filter(|&byte| !self.merger.lacks(byte)).collect()
    }

    fn merge(&self, bytes: &[u8], whole_rule: bool, ids: &mut Vec<u32>) {
        ids.clear();
        match whole_rule.then(|| self.vocabulary.table.id(bytes)).flatten() {
            Some(id) => ids.push(id),
            None if self.drops_from(bytes) => self.merger.merge(&self.kept(bytes), ids),
            None => self.merger.merge(bytes, ids),
        }
    }
}
