//! Sixty-four bytes of ASCII at a time: one bit for each byte, and piece starts by bit arithmetic.
//!
//! A block always begins where a piece begins. No pattern looks back, so nothing is carried between blocks.

use super::Pattern;
use super::scalar::contraction;

pub const BLOCK: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Masks {
    upper: u64,
    lower: u64,
    digit: u64,
    /// All white space.
    white: u64,
    space: u64,
    newline: u64,
    apostrophe: u64,
    slash: u64,
    /// From `!` to `~`.
    graphic: u64,
    not_ascii: u64,
}

impl Masks {
    #[inline(always)]
    fn from_ranges(within: impl Fn(u8, u8) -> u64) -> Self {
        let space = within(b' ', b' ');
        Self {
            upper: within(b'A', b'Z'),
            lower: within(b'a', b'z'),
            digit: within(b'0', b'9'),
            white: within(b'\t', b'\r') | space,
            space,
            newline: within(b'\n', b'\n') | within(b'\r', b'\r'),
            apostrophe: within(b'\'', b'\''),
            slash: within(b'/', b'/'),
            graphic: within(b'!', b'~'),
            not_ascii: !within(0, 0x7f),
        }
    }

    /// Eight bytes at a time in ordinary registers.
    #[inline(always)]
    pub fn portable(block: &[u8; BLOCK]) -> Self {
        const EACH: u64 = u64::MAX / 255;
        const HIGH: u64 = EACH * 0x80;
        Self::from_ranges(|first, last| {
            block.as_chunks().0.iter().enumerate().fold(0, |mask, (index, word)| {
                let word = u64::from_le_bytes(*word);
                let at_least = |bound: u8| (word & !HIGH) + EACH * u64::from(0x80 - bound);
                let hits = at_least(first) & !at_least(last + 1) & !word & HIGH;
                mask | ((hits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index)
            })
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn avx2(block: &[u8; BLOCK]) -> Self {
        use std::arch::x86_64::*;
        let [low, high]: [__m256i; 2] = bytemuck::cast(*block);
        Self::from_ranges(|first, last| {
            let half = |bytes| {
                let offset = _mm256_sub_epi8(bytes, _mm256_set1_epi8(first as i8));
                let hits = _mm256_cmpeq_epi8(_mm256_min_epu8(offset, _mm256_set1_epi8((last - first) as i8)), offset);
                u64::from(_mm256_movemask_epi8(hits) as u32)
            };
            let mut mask = half(low) | half(high) << 32;
            // The compiler would take later arithmetic on the masks back to the vectors, and do it a byte at a time.
            // SAFETY: it holds no instruction.
            unsafe { std::arch::asm!("/* {0} */", inout(reg) mask, options(pure, nomem, nostack, preserves_flags)) };
            mask
        })
    }

    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    #[target_feature(enable = "neon")]
    #[inline]
    pub fn neon(block: &[u8; BLOCK]) -> Self {
        use std::arch::aarch64::*;
        // Byte `4 * i + k` goes to lane `i` of the `k`th vector, so four shifts gather the bits of four neighbours.
        // SAFETY: it reads the 64 bytes of `block`, and needs no alignment.
        let uint8x16x4_t(a, b, c, d) = unsafe { vld4q_u8(block.as_ptr()) };
        Self::from_ranges(|first, last| {
            let hits = |bytes| vcleq_u8(vsubq_u8(bytes, vdupq_n_u8(first)), vdupq_n_u8(last - first));
            let in_top_half = vsriq_n_u8::<2>(vsriq_n_u8::<1>(hits(d), hits(c)), vsriq_n_u8::<1>(hits(b), hits(a)));
            let in_both_halves = vsriq_n_u8::<4>(in_top_half, in_top_half);
            vget_lane_u64::<0>(vreinterpret_u64_u8(vshrn_n_u16::<4>(vreinterpretq_u16_u8(in_both_halves))))
        })
    }

    /// The piece starts after the first that are certain, whatever follows the block's ASCII.
    /// `text` may end within the block, and its end then counts as a start.
    #[inline(always)]
    pub fn starts(mut self, pattern: Pattern, text: &[u8]) -> u64 {
        let beyond = u64::MAX.unbounded_shl(text.len().min(BLOCK) as u32);
        self.apostrophe &= !beyond;
        // DeepSeek's pattern does not take control characters for punctuation.
        let stops = beyond | if pattern == Pattern::DeepSeek { !(self.graphic | self.white) } else { self.not_ascii };
        let ascii = !stops & stops.wrapping_sub(1);
        // Where white space is cut depends on what ends it.
        let certain = u64::MAX.checked_shr((ascii & !self.white).leading_zeros()).unwrap_or(0);
        let starts = match pattern {
            Pattern::Gpt2 | Pattern::SmolLm2 => self.gpt2(pattern, text),
            _ => self.cl100k(pattern, text),
        };
        starts & certain & !1 | beyond & certain << 1
    }

    #[inline(always)]
    fn gpt2(&self, pattern: Pattern, text: &[u8]) -> u64 {
        let letter = self.upper | self.lower;
        let other = !(letter | self.digit | self.white);
        let lone = if pattern == Pattern::SmolLm2 { self.digit } else { 0 };
        let words = (firsts(letter) | firsts(self.digit) | firsts(other)) & !(self.space << 1);
        let last_blanks = self.white & !((self.white | lone) >> 1);
        let mut starts = words | lone | firsts(self.white) | last_blanks;
        for at in bits(self.apostrophe & starts) {
            starts = joined(starts, at, contraction(&text[at..], false));
        }
        starts
    }

    #[inline(always)]
    fn cl100k(&self, pattern: Pattern, text: &[u8]) -> u64 {
        let letter = self.upper | self.lower;
        let other = !(letter | self.digit | self.white);
        // Punctuation takes the newlines after it. A carry runs through each such stretch.
        let trailing = self.newline | if pattern.splits_by_case() { self.slash } else { 0 };
        let seeds = other << 1 & self.newline;
        let taken = (trailing.wrapping_add(seeds) ^ trailing) & trailing | seeds;
        let (other, white, blank) = (other & !taken, self.white & !taken, self.white & !self.newline);

        let punctuation = firsts(other) & !(self.space << 1);
        let words = firsts(letter) & !((blank | punctuation) << 1);
        // With digits cut out first, a run of blanks before one stands at the end of its part.
        let part_ends = if pattern == Pattern::DeepSeek { self.digit } else { 0 };
        let mut starts = words | punctuation | firsts(white) | blank & !((self.white | part_ends) >> 1);
        for at in bits(self.newline << 1 & blank) {
            let after = at as u32 + (blank >> at).trailing_ones();
            starts |= (!self.newline.unbounded_shr(after) & 1) << at;
        }
        let mut groups = if pattern.has_single_digits() { self.digit } else { firsts(self.digit) };
        while groups != 0 {
            starts |= groups;
            groups = groups << 3 & self.digit & self.digit << 1 & self.digit << 2 & !starts;
        }
        if pattern == Pattern::DeepSeek {
            return starts;
        }
        if !pattern.splits_by_case() {
            return bits(self.apostrophe & starts)
                .fold(starts, |starts, at| joined(starts, at, contraction(&text[at..], true)));
        }
        starts |= self.upper & self.lower << 1;
        if pattern == Pattern::Tekken {
            return starts;
        }
        // A word takes one contraction, not two.
        let mut previous_end = 0;
        for at in bits(self.apostrophe & letter << 1) {
            let length = contraction(&text[at..], true);
            if length > 0 && at != previous_end {
                (starts, previous_end) = (joined(starts, at, length) & !(1 << at), at + length);
            }
        }
        starts
    }
}

/// The first bit of each run.
#[inline(always)]
fn firsts(mask: u64) -> u64 {
    mask & !(mask << 1)
}

/// `starts` with one piece of `length` bytes at `at`; unchanged for length 0.
#[inline(always)]
fn joined(starts: u64, at: usize, length: usize) -> u64 {
    if length == 0 { starts } else { starts & !(((1 << length) - 2) << at) | (1 << length) << at }
}

#[inline(always)]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(at)
    })
}
