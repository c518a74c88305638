//! The tenth of a corpus that is kept back for measuring, and how to tell that a vocabulary was built on a text.

use crate::core::error::Result;

const ONE_IN: u32 = 10;
/// A longer document is shared out in passages of about this many bytes, so that a single book has a tenth too.
const PASSAGE_BYTES: usize = 2048;

/// Which part of a corpus is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Whole,
    Training,
    HeldOut,
}

impl Part {
    /// Visits what belongs to this part. The text alone decides, so a repeated document is never on both sides, and
    /// the order of the files does not count.
    pub fn each(self, document: &str, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        if self == Self::Whole {
            return visit(document);
        }
        let mut rest = document;
        while !rest.is_empty() {
            let (passage, after) = rest.split_at(passage_end(rest));
            let is_held_out = crc32fast::hash(passage.as_bytes()).is_multiple_of(ONE_IN);
            if is_held_out == (self == Self::HeldOut) {
                visit(passage)?;
            }
            rest = after;
        }
        Ok(())
    }
}

/// Before white space if there is any, so that no word is cut.
fn passage_end(text: &str) -> usize {
    if text.len() <= 2 * PASSAGE_BYTES {
        return text.len();
    }
    match memchr::memchr2(b' ', b'\n', &text.as_bytes()[PASSAGE_BYTES..2 * PASSAGE_BYTES]) {
        Some(blank) => PASSAGE_BYTES + blank,
        None => text.floor_char_boundary(PASSAGE_BYTES),
    }
}

/// Whether a text is the one that a vocabulary was built on. `uses` is how often the text takes each merge or entry,
/// in the order of their ranks.
///
/// Building takes the most frequent first, so on its own text every rank is used and the counts only fall. Any other
/// text, even from the same source, scatters each count by about its square root, and scores 0.35 or more.
pub fn is_own_text(uses: &[u64]) -> bool {
    const FEWEST_RANKS: usize = 50;
    const HIGHEST_SCORE: f64 = 0.15;
    // Bytes and reserved tokens come first, and were not chosen by count.
    let chosen = &uses[uses.iter().take_while(|&&count| count == 0).count()..];
    let mut surprises = 0.0;
    for pair in chosen.windows(2) {
        let rise = pair[1].saturating_sub(pair[0]) as f64;
        surprises += if pair[1] == 0 { 1.0 } else { (rise / (pair[1] as f64).sqrt()).min(1.0) };
    }
    chosen.len() >= FEWEST_RANKS && surprises / (chosen.len() as f64) < HIGHEST_SCORE
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::{seeded, tricky_text};

    fn bytes_in(part: Part, document: &str) -> usize {
        let mut bytes = 0;
        let count = |text: &str| {
            bytes += text.len();
            Ok(())
        };
        part.each(document, count).unwrap();
        bytes
    }

    #[test]
    fn every_byte_is_in_one_part() {
        proptest!(seeded(100), |(text in tricky_text(), times in 1..200usize, without_blanks: bool)| {
            let text = if without_blanks { text.replace([' ', '\n'], "") } else { text }.repeat(times);
            prop_assert_eq!(bytes_in(Part::Training, &text) + bytes_in(Part::HeldOut, &text), text.len());
        });
    }

    #[test]
    fn about_a_tenth_of_one_long_document_is_held_out() {
        let book: String = (0..300_000).map(|number| format!("{number} ")).collect();
        let share = bytes_in(Part::HeldOut, &book) as f64 / book.len() as f64;
        assert!((0.07..0.13).contains(&share), "{share}");
    }
}
