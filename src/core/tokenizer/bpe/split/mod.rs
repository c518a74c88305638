//! Cutting text into the pieces that merges stay within.

mod automaton;
mod block;
mod by_regex;
mod class;
mod deepseek;
mod scalar;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use block::bits;
use block::{BLOCK, Masks};
pub use by_regex::Behavior;
use by_regex::RegexSplit;
use class::{CLASSES, Classes};

use crate::core::error::Cause;

/// The patterns that have a hand-written splitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Gpt2,
    SmolLm2,
    Cl100k,
    /// tiktoken's spelling, which keeps white space at the end of a text whole.
    Cl100kPossessive,
    Qwen,
    O200k,
    Tekken,
    DeepSeek,
}

pub const GPT2: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";
const SPELLINGS: [(Pattern, &str); 7] = [
    (Pattern::Gpt2, GPT2),
    (Pattern::Gpt2, r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"),
    (
        Pattern::Cl100k,
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    ),
    (
        Pattern::Cl100kPossessive,
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
    (
        Pattern::Qwen,
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    ),
    (
        Pattern::O200k,
        concat!(
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|",
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|",
            r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        ),
    ),
    (
        Pattern::Tekken,
        concat!(
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|",
            r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|",
            r"\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        ),
    ),
];

impl Pattern {
    /// Those that a user can pick.
    pub const NAMED: [Self; 7] =
        [Self::Gpt2, Self::SmolLm2, Self::Cl100k, Self::Qwen, Self::O200k, Self::Tekken, Self::DeepSeek];

    pub fn name(self) -> &'static str {
        match self {
            Self::Gpt2 => "gpt2",
            Self::SmolLm2 => "smollm2",
            Self::Cl100k | Self::Cl100kPossessive => "cl100k",
            Self::Qwen => "qwen",
            Self::O200k => "o200k",
            Self::Tekken => "tekken",
            Self::DeepSeek => "deepseek",
        }
    }

    /// Takes the spellings that people use, such as `GPT-2`, `cl100k_base` and `qwen2`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('-', "");
        Self::NAMED.into_iter().find(|pattern| name.starts_with(pattern.name()))
    }

    #[inline(always)]
    fn has_single_digits(self) -> bool {
        matches!(self, Self::Qwen | Self::Tekken)
    }

    /// These also let punctuation take the slashes after it.
    #[inline(always)]
    fn splits_by_case(self) -> bool {
        matches!(self, Self::O200k | Self::Tekken)
    }

    fn classes(self) -> &'static Classes {
        if self == Self::DeepSeek { &deepseek::CLASSES } else { &CLASSES }
    }
}

pub enum Splitter {
    Known(Pattern),
    Regex(RegexSplit),
    /// Each stage splits the pieces of the one before. With no stage, the text is one piece.
    Chain(Vec<Splitter>),
}

impl Splitter {
    /// Text between matches is a piece too for Hugging Face, and is lost for tiktoken.
    pub fn from_regex(source: &str, keeps_gaps: bool) -> Result<Self, Cause> {
        Self::with_behavior(source, if keeps_gaps { Behavior::Isolated } else { Behavior::OnlyMatches })
    }

    pub fn with_behavior(source: &str, behavior: Behavior) -> Result<Self, Cause> {
        // The known patterns leave no gaps.
        let known = SPELLINGS.iter().find(|(_, spelling)| *spelling == source);
        match (known, behavior) {
            (Some((pattern, _)), Behavior::Isolated | Behavior::OnlyMatches) => Ok(Self::Known(*pattern)),
            _ => Ok(Self::Regex(RegexSplit::new(source, behavior)?)),
        }
    }

    /// From the patterns of a chain, of which some whole ones have a hand-written form.
    pub fn from_stages(stages: &[(String, Behavior)]) -> Result<Self, Cause> {
        let is = |sources: &[&str]| {
            let isolated = sources.iter().map(|source| (*source, Behavior::Isolated));
            stages.iter().map(|(source, behavior)| (source.as_str(), *behavior)).eq(isolated)
        };
        if is(&deepseek::SPELLING) {
            return Ok(Self::Known(Pattern::DeepSeek));
        }
        if is(&[r"\p{N}", GPT2]) {
            return Ok(Self::Known(Pattern::SmolLm2));
        }
        let stages = stages.iter().map(|(source, behavior)| Self::with_behavior(source, *behavior));
        Ok(Self::chain(stages.collect::<Result<_, _>>()?))
    }

    pub fn chain(mut stages: Vec<Self>) -> Self {
        if stages.len() == 1 { stages.remove(0) } else { Self::Chain(stages) }
    }

    /// Calls `each` for every piece. For a known pattern, the engine's hot path uses [`Batch`] instead.
    pub fn pieces(&self, text: &[u8], mut each: impl FnMut(Range<usize>)) -> Result<(), Cause> {
        match self {
            Self::Regex(split) => return split.pieces(text, each),
            Self::Chain(stages) => return chained(stages, text, 0..text.len(), &mut each),
            // Too short to repay the clearing of a batch.
            Self::Known(pattern) if text.len() < BATCH => {
                let (classes, mut at) = (pattern.classes(), 0);
                while at < text.len() {
                    let end = scalar::piece_end(*pattern, classes, text, at);
                    each(at..end);
                    at = end;
                }
            }
            Self::Known(pattern) => {
                let (mut batch, mut at) = (Batch::default(), 0);
                while at < text.len() {
                    at = batch.fill(*pattern, text, at, &mut &[text.len()][..]);
                    batch.bounds().windows(2).for_each(|piece| each(piece[0]..piece[1]));
                }
            }
        }
        Ok(())
    }
}

fn chained(
    stages: &[Splitter],
    text: &[u8],
    part: Range<usize>,
    each: &mut dyn FnMut(Range<usize>),
) -> Result<(), Cause> {
    let Some((first, rest)) = stages.split_first() else {
        if !part.is_empty() {
            each(part);
        }
        return Ok(());
    };
    let (origin, mut outcome) = (part.start, Ok(()));
    first.pieces(&text[part], |piece| {
        if outcome.is_ok() {
            outcome = chained(rest, text, origin + piece.start..origin + piece.end, each);
        }
    })?;
    outcome
}

/// Pieces in one batch: enough that the lookups and merges of the missed ones overlap.
pub const BATCH: usize = 1024;

/// The bounds of some consecutive pieces.
pub struct Batch {
    bounds: [usize; BATCH],
    count: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self { bounds: [0; BATCH], count: 0 }
    }
}

impl Batch {
    /// The first piece's start, then each piece's end.
    #[inline(always)]
    pub fn bounds(&self) -> &[usize] {
        &self.bounds[..self.count]
    }

    /// Splits from `start` on, and gives where it stopped. No piece passes one of `ends`, which are taken off when reached.
    pub fn fill(&mut self, pattern: Pattern, text: &[u8], start: usize, ends: &mut &[usize]) -> usize {
        #[cfg(target_arch = "x86_64")]
        if crate::core::cpu::has_avx2() {
            // SAFETY: the processor has the instructions, as just checked.
            return unsafe { self.fill_avx2(pattern, text, start, ends) };
        }
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        if std::arch::is_aarch64_feature_detected!("neon") {
            // SAFETY: the processor has the instructions, as just checked.
            return self.fill_with(|block| unsafe { Masks::neon(block) }, pattern, text, start, ends);
        }
        self.fill_with(Masks::portable, pattern, text, start, ends)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn fill_avx2(&mut self, pattern: Pattern, text: &[u8], start: usize, ends: &mut &[usize]) -> usize {
        self.fill_with(|block| Masks::avx2(block), pattern, text, start, ends)
    }

    #[inline(always)]
    fn fill_with(
        &mut self,
        classify: impl Fn(&[u8; BLOCK]) -> Masks,
        pattern: Pattern,
        text: &[u8],
        mut at: usize,
        ends: &mut &[usize],
    ) -> usize {
        let classes = pattern.classes();
        self.bounds[0] = at;
        let mut count = 1;
        while let Some(&end) = ends.first()
            && count + BLOCK <= BATCH
        {
            if at == end {
                *ends = &ends[1..];
                continue;
            }
            let rest = &text[at..end];
            let worth_a_block = text[at..].first_chunk::<4>().is_some_and(|start| start.is_ascii());
            let mut starts = match text[at..].first_chunk() {
                _ if !worth_a_block => 0,
                Some(block) => classify(block).starts(pattern, rest),
                None => {
                    let mut padded = [0; BLOCK];
                    padded[..rest.len()].copy_from_slice(rest);
                    classify(&padded).starts(pattern, rest)
                }
            };
            if starts == 0 {
                at = scalar::piece_end(pattern, classes, &text[..end], at);
                self.bounds[count] = at;
                count += 1;
                continue;
            }
            let (found, last) = (starts.count_ones() as usize, starts.ilog2() as usize);
            // Eight at a time, past the last one: a loop of exact length would be mispredicted.
            for eight in
                self.bounds[count..count + BLOCK].as_chunks_mut::<8>().0.iter_mut().take(found.max(24).div_ceil(8))
            {
                for bound in eight {
                    *bound = at + starts.trailing_zeros() as usize;
                    starts &= starts.wrapping_sub(1);
                }
            }
            (count, at) = (count + found, at + last);
        }
        self.count = count;
        at
    }
}
