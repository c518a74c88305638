//! Normalized text that knows where each of its bytes came from.

use std::ops::Range;

use super::Options;

/// Whether, and how, the source of each byte is noted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tracking {
    #[default]
    Off,
    /// As the reference does: what several characters became comes from one of them.
    Reference,
    Exact,
}

impl Tracking {
    pub fn of(options: Options) -> Self {
        if options.exact_offsets { Self::Exact } else { Self::Reference }
    }
}

struct Stretch {
    /// In the new text.
    end: usize,
    source: Range<usize>,
}

#[derive(Default)]
pub struct Rewritten {
    pub text: Vec<u8>,
    pub tracking: Tracking,
    /// One that is as long as its source matches it byte for byte.
    stretches: Vec<Stretch>,
    last_is_even: bool,
}

impl Rewritten {
    pub fn new(tracking: Tracking) -> Self {
        Self { tracking, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8], source: Range<usize>) {
        self.text.extend_from_slice(bytes);
        if self.tracking == Tracking::Off || bytes.is_empty() {
            return;
        }
        let end = self.text.len();
        let is_even = bytes.len() == source.len();
        match self.stretches.last_mut() {
            Some(last) if is_even && self.last_is_even && last.source.end == source.start => {
                last.end = end;
                last.source.end = source.end;
            }
            _ => self.stretches.push(Stretch { end, source }),
        }
        self.last_is_even = is_even;
    }

    #[inline]
    pub fn push_char(&mut self, character: char, source: Range<usize>) {
        self.push(character.encode_utf8(&mut [0; 4]).as_bytes(), source);
    }

    /// Appends the characters that `original` became, which lies at `origin`. Each comes with a change: positive if it
    /// was inserted, and otherwise minus the number of further characters that it swallowed.
    pub fn push_changes(&mut self, original: &str, origin: usize, changes: impl Iterator<Item = (char, isize)>) {
        let mut originals = original.char_indices().map(|(at, old)| origin + at..origin + at + old.len_utf8());
        let mut source = origin..origin;
        for (character, change) in changes {
            if change <= 0 {
                source = originals.next().unwrap_or(source);
            }
            self.push_char(character, source.clone());
            source = originals.by_ref().take(change.min(0).unsigned_abs()).last().unwrap_or(source);
        }
    }

    /// The stretch of the original that `range` came from. Its ends may lie within characters.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let start = self.source_of_byte(range.start).start;
        start..if range.is_empty() { start } else { self.source_of_byte(range.end - 1).end }
    }

    fn source_of_byte(&self, at: usize) -> Range<usize> {
        let index = self.stretches.partition_point(|stretch| stretch.end <= at);
        let Some(Stretch { end, source }) = self.stretches.get(index) else {
            return self.stretches.last().map_or(0..0, |last| last.source.end..last.source.end);
        };
        let start = index.checked_sub(1).map_or(0, |before| self.stretches[before].end);
        if end - start == source.len() {
            source.start + at - start..source.start + at - start + 1
        } else {
            source.clone()
        }
    }
}
