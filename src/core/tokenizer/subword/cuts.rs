//! Where prepared text is cut into pieces: where a word begins, and at seams, which no token spans.
//!
//! The tokens on each side of a seam do not depend on the other side, and short pieces repeat where long ones do not.

use crate::core::tokenizer::bpe::{BATCH, Seams};

/// UTF-8 has neither byte. The first begins a word, and the second the id of an added token.
pub const WORD: u8 = 0xfe;
pub const ADDED: u8 = 0xff;
const BLOCK: usize = 64;

pub struct Cuts {
    /// 1 where a piece ends between two bytes, by [`index`].
    between: Box<[u8; 1 << 16]>,
    wide: Option<Seams>,
}

/// Room for the bounds of one batch.
pub struct Bounds {
    narrow: Box<[usize; BATCH]>,
    all: Vec<usize>,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { narrow: Box::new([0; BATCH]), all: Vec::new() }
    }
}

#[inline(always)]
fn index(pair: [u8; 2]) -> usize {
    usize::from(u16::from_le_bytes(pair))
}

impl Cuts {
    pub fn at_words(spaces_begin_words: bool) -> Self {
        let mut between = Box::new([0; 1 << 16]);
        for before in 0..=u8::MAX {
            between[index([before, WORD])] = 1;
            between[index([before, ADDED])] = 1;
            between[index([before, b' '])] = u8::from(spaces_begin_words && before != WORD);
        }
        Self { between, wide: None }
    }

    /// `may_fuse` tells the bytes that could belong to an unknown token which takes in its unknown neighbours.
    pub fn add_seams(&mut self, tokens: &[(&[u8], u32)], may_fuse: impl Fn(u8) -> bool) {
        let mut is_spanned = vec![false; 1 << 16];
        for &pair in tokens.iter().flat_map(|(token, _)| token.array_windows()) {
            is_spanned[index(pair)] = true;
        }
        let may_fuse: Vec<_> = (0..=u8::MAX).map(may_fuse).collect();
        for before in 0..0xc0 {
            for after in (0..0x80).chain(0xc0..WORD) {
                let fuses = may_fuse[usize::from(before)] && may_fuse[usize::from(after)];
                self.between[index([before, after])] |= u8::from(!is_spanned[index([before, after])] && !fuses);
            }
        }
        if !may_fuse[0x80] {
            self.wide = Some(Seams::new(tokens.iter().map(|(token, _)| *token)));
        }
    }

    /// Calls `each` with the bounds of consecutive pieces, a batch at most at a time.
    #[inline(always)]
    pub fn batches(&self, text: &[u8], Bounds { narrow, all }: &mut Bounds, mut each: impl FnMut(&[usize])) {
        let mut start = 0;
        while start < text.len() {
            let count = self.fill(text, start, narrow);
            let (pieces, end) = (&narrow[..count], narrow[count - 1]);
            match &self.wide {
                Some(seams) if may_have_wide(&text[start..end]) => {
                    all.clear();
                    all.push(start);
                    for &[start, end] in pieces.array_windows() {
                        if end - start >= 6 && text[end - 1] >= 0x80 {
                            seams.find(&text[start..end], start, all);
                        }
                        all.push(end);
                    }
                    for first in (0..all.len() - 1).step_by(BATCH) {
                        each(&all[first..all.len().min(first + BATCH + 1)]);
                    }
                }
                _ => each(pieces),
            }
            start = end;
        }
    }

    /// Gives the number of bounds, which is at least two.
    #[inline(never)]
    fn fill(&self, text: &[u8], start: usize, bounds: &mut [usize; BATCH]) -> usize {
        bounds[0] = start;
        let (mut count, mut at) = (1, start + 1);
        while at < text.len() {
            if count + BLOCK >= BATCH {
                return count;
            }
            // Every place is written, and the next overwrites one that is no cut: a branch could not be predicted.
            for &pair in text[at - 1..text.len().min(at + BLOCK)].array_windows() {
                bounds[count % BATCH] = at;
                count += usize::from(self.between[index(pair)]);
                at += 1;
            }
        }
        bounds[count] = text.len();
        count + 1
    }
}

fn may_have_wide(text: &[u8]) -> bool {
    text.iter().fold(false, |any, byte| any | (0xe0..WORD).contains(byte))
}
