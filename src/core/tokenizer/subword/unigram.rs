//! Unigram: of all ways to write a word in tokens, the one with the highest sum of scores.
//!
//! A word has no seams here: the rounding of the sum so far decides between ways that would otherwise tie.

use std::ops::Range;

use super::fallback_of;
use crate::core::tokenizer::trie::Trie;

pub struct Unigram {
    pub trie: Trie,
    pub scores: Vec<f64>,
    pub unknown: u32,
    pub unknown_score: f64,
    pub sums_in_32_bits: bool,
    pub byte_fallback: Option<Box<[u32; 256]>>,
}

/// The best way to reach a place, by its last token.
#[derive(Clone, Copy)]
pub struct Best {
    sum: f64,
    id: u32,
    /// Zero while the place is not reached.
    length: u32,
}

impl Unigram {
    /// `best` is working memory.
    #[inline]
    pub fn tokens(&self, word: &[u8], best: &mut Vec<Best>, mut each: impl FnMut(u32, Range<usize>)) {
        best.clear();
        best.resize(word.len() + 1, Best { sum: 0.0, id: 0, length: 0 });
        if self.sums_in_32_bits {
            self.search(word, best, |sum| f64::from(sum as f32));
        } else {
            self.search(word, best, |sum| sum);
        }
        // Turns the path round, so that each token is noted where it starts.
        let (mut end, mut last) = (word.len(), best[word.len()]);
        while end > 0 {
            end -= last.length as usize;
            last = std::mem::replace(&mut best[end], last);
        }
        let mut start = 0;
        while start < word.len() {
            let (id, mut end) = (best[start].id, start + best[start].length as usize);
            if id != self.unknown {
                each(id, start..end);
                start = end;
                continue;
            }
            while end < word.len() && best[end].id == self.unknown {
                end += best[end].length as usize;
            }
            match (self.trie.get(&word[start..end]), &self.byte_fallback) {
                (None, Some(bytes)) => fallback_of(&word[start..end], bytes).for_each(|id| each(id, start..end)),
                (known, _) => each(known.unwrap_or(self.unknown), start..end),
            }
            start = end;
        }
    }

    #[inline(always)]
    fn search(&self, word: &[u8], best: &mut [Best], rounded: impl Fn(f64) -> f64) {
        let mut at = 0;
        while at < word.len() {
            let (so_far, width) = (best[at].sum, (word[at].leading_ones().max(1) as usize).min(word.len() - at));
            let mut offer = |length: usize, id: u32, score: f64| {
                let (sum, held) = (rounded(so_far + score), &mut best[at + length]);
                let offered = Best { sum, id, length: length as u32 };
                *held = std::hint::select_unpredictable((held.length == 0) | (sum > held.sum), offered, *held);
            };
            let mut is_known = false;
            self.trie.prefixes(Trie::ROOT, &word[at..], |length, id| {
                is_known |= length == width;
                offer(length, id, self.scores[id as usize]);
            });
            if !is_known {
                offer(width, self.unknown, self.unknown_score);
            }
            at += width;
        }
    }
}
