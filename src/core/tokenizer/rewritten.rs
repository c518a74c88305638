//! Normalized text that knows where each of its bytes came from.

use std::ops::Range;

#[derive(Default)]
pub struct Rewritten {
    pub text: Vec<u8>,
    /// For each stretch: where it ends in `text`, and its source.
    sources: Vec<(usize, Range<usize>)>,
}

impl Rewritten {
    pub fn push(&mut self, bytes: &[u8], source: Option<Range<usize>>) {
        self.text.extend_from_slice(bytes);
        self.sources.extend(source.map(|source| (self.text.len(), source)));
    }

    /// The stretch of the original that `range` came from.
    pub fn source(&self, range: Range<usize>) -> Range<usize> {
        let of = |at: usize| {
            let found = self.sources.get(self.sources.partition_point(|(end, _)| *end <= at)).or(self.sources.last());
            found.map_or(0..0, |(_, source)| source.clone())
        };
        of(range.start).start..if range.is_empty() { of(range.start).start } else { of(range.end - 1).end }
    }
}
