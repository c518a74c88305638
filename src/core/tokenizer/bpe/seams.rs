//! Places between two wide characters that no token spans.
//!
//! A Chinese piece is a whole clause and seldom repeats. No merge can cross such a seam, so the parts between seams
//! are merged alone, and they are short enough to repeat. A false "may span" only makes a part longer.

use super::split::bits;

const BITS: u32 = 20;
/// The three bytes on each side of a seam, and the same with only the nearest byte of a side.
const WHOLE: u64 = 0xffff_ffff_ffff;
const NEAR_LEFT: u64 = 0xffff_ffff_0000;
const NEAR_RIGHT: u64 = 0x0000_ffff_ffff;

pub struct Seams {
    /// A set of hashed windows that tokens span.
    spanned: Vec<u64>,
    /// By the two bytes at a seam: whether a token that ends or starts within a character spans them.
    partly_spanned: Vec<bool>,
}

#[inline(always)]
fn may_be_seam(before: u8, after: u8) -> bool {
    after >= 0xe0 && before >= 0x80
}

#[inline(always)]
fn bit(window: u64) -> usize {
    (window.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)) as usize
}

#[inline(always)]
fn middle(window: u64) -> usize {
    usize::from((window >> 16) as u16)
}

impl Seams {
    pub fn new<'a>(tokens: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut seams = Self { spanned: vec![0; 1 << (BITS - 6)], partly_spanned: vec![false; 1 << 16] };
        for token in tokens.filter(|token| !token.is_ascii()) {
            for at in (1..token.len()).filter(|&at| may_be_seam(token[at - 1], token[at])) {
                let byte = |index: usize| {
                    (at + index).checked_sub(3).and_then(|index| token.get(index)).map_or(0, |&byte| u64::from(byte))
                };
                let known =
                    (if at < 3 { NEAR_LEFT } else { WHOLE }) & (if at + 3 > token.len() { NEAR_RIGHT } else { WHOLE });
                let window = (0..6).fold(0, |window, index| window | byte(index) << (8 * index)) & known;
                seams.spanned[bit(window) / 64] |= 1 << (bit(window) % 64);
                seams.partly_spanned[middle(window)] |= known != WHOLE;
            }
        }
        seams
    }

    /// Appends the seams of a piece that begins at `origin`.
    #[inline(always)]
    pub fn find(&self, piece: &[u8], origin: usize, seams: &mut Vec<usize>) {
        let has = |window: u64| self.spanned[bit(window) / 64] >> (bit(window) % 64) & 1 == 1;
        let mut at = 3;
        while at + 3 <= piece.len() {
            // Noted as bits, because a branch on each cannot be predicted.
            let (first, mut found) = (at, 0);
            while let Some(&[a, b, c, d, e, f]) =
                piece.get(at - 3..).and_then(<[u8]>::first_chunk).filter(|_| at < first + 64)
            {
                if !may_be_seam(c, d) {
                    at += 1;
                    continue;
                }
                let window = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
                let partly = || [NEAR_LEFT, NEAR_RIGHT, NEAR_LEFT & NEAR_RIGHT].iter().any(|known| has(window & known));
                let is_spanned = has(window) | (self.partly_spanned[middle(window)] && partly());
                (found, at) = (found | u64::from(!is_spanned) << (at - first), at + 3);
            }
            seams.extend(bits(found).map(|offset| origin + first + offset));
        }
    }
}
