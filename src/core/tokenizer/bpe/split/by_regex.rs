//! Splitting by any regular expression, in each of the ways that a `tokenizer.json` can ask for.

use std::ops::Range;

use super::automaton::Automaton;
use crate::core::error::Cause;

/// What becomes of the matches, and of the gaps between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behavior {
    Isolated,
    /// tiktoken's way: the gaps are lost.
    OnlyMatches,
    OnlyGaps,
    MergedWithPrevious,
    MergedWithNext,
    /// Matches that touch are one piece.
    Contiguous,
}

enum Matcher {
    Automaton(Box<Automaton>),
    Backtracking(Box<fancy_regex::Regex>),
}

pub struct RegexSplit {
    matcher: Matcher,
    behavior: Behavior,
}

fn bad_pattern(error: fancy_regex::Error) -> Cause {
    Cause::BadPattern { detail: error.to_string() }
}

impl RegexSplit {
    pub fn new(source: &str, behavior: Behavior) -> Result<Self, Cause> {
        match Automaton::new(source) {
            Some(automaton) => Ok(Self { matcher: Matcher::Automaton(Box::new(automaton)), behavior }),
            None => Self::backtracking(source, behavior),
        }
    }

    pub fn backtracking(source: &str, behavior: Behavior) -> Result<Self, Cause> {
        let regex = fancy_regex::Regex::new(source).map_err(bad_pattern)?;
        Ok(Self { matcher: Matcher::Backtracking(Box::new(regex)), behavior })
    }

    /// Bytes that are not UTF-8 are pieces of their own.
    pub fn pieces(&self, text: &[u8], mut each: impl FnMut(Range<usize>)) -> Result<(), Cause> {
        if let Ok(text) = simdutf8::basic::from_utf8(text) {
            return self.pieces_of_valid(text, 0, &mut each);
        }
        let mut origin = 0;
        for chunk in text.utf8_chunks() {
            self.pieces_of_valid(chunk.valid(), origin, &mut each)?;
            origin += chunk.valid().len();
            if !chunk.invalid().is_empty() {
                each(origin..origin + chunk.invalid().len());
            }
            origin += chunk.invalid().len();
        }
        Ok(())
    }

    fn pieces_of_valid(&self, text: &str, origin: usize, each: &mut impl FnMut(Range<usize>)) -> Result<(), Cause> {
        let mut piece = |range: Range<usize>| {
            if !range.is_empty() {
                each(origin + range.start..origin + range.end);
            }
        };
        // Where the piece that is still open starts, and where the last match ended.
        let (mut open, mut matched) = (0, 0);
        let mut take = |found: Range<usize>| {
            let (gap, behavior) = (matched..found.start, self.behavior);
            matched = found.end;
            match behavior {
                Behavior::Isolated => {
                    piece(gap);
                    piece(found);
                }
                Behavior::OnlyMatches => piece(found),
                Behavior::OnlyGaps => piece(gap),
                Behavior::MergedWithPrevious => piece(gap.start..found.end),
                Behavior::MergedWithNext => {
                    piece(open..found.start);
                    open = found.start;
                }
                Behavior::Contiguous if gap.is_empty() => {}
                Behavior::Contiguous => {
                    piece(open..gap.start);
                    piece(gap);
                    open = found.start;
                }
            }
        };
        match &self.matcher {
            Matcher::Automaton(automaton) => automaton.matches(text, take),
            Matcher::Backtracking(regex) => {
                for found in regex.find_iter(text) {
                    take(found.map_err(bad_pattern)?.range());
                }
            }
        }
        match self.behavior {
            Behavior::OnlyMatches => {}
            Behavior::MergedWithNext => piece(open..text.len()),
            Behavior::Contiguous => {
                piece(open..matched);
                piece(matched..text.len());
            }
            _ => piece(matched..text.len()),
        }
        Ok(())
    }
}
