//! Where each row of the wrapped text begins, from the widths of single characters.

use std::ops::Range;

use super::boundaries::previous_character;

/// Characters without a width would otherwise make a row of any length.
const MOST_BYTES_IN_A_ROW: usize = 4096;
/// Kana, Han and Hangul, before each of which a row may end.
const UNSPACED_SCRIPTS: Range<char> = '\u{3041}'..'\u{d7a4}';

pub struct Rows {
    /// Never empty. A text that ends with a line break has an empty last row.
    starts: Vec<u32>,
    width: f32,
}

impl Default for Rows {
    fn default() -> Self {
        Self { starts: vec![0], width: 0.0 }
    }
}

impl Rows {
    pub fn new(text: &str, width: f32, advance: impl FnMut(char) -> f32) -> Self {
        let mut rows = Self { width, ..Self::default() };
        rows.follow(text, 0..0, text.len(), advance);
        rows
    }

    pub fn width(&self) -> f32 {
        self.width
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn containing(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= at) - 1
    }

    /// With the row's line break.
    pub fn bytes(&self, text: &str, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts.get(row + 1).map_or(text.len(), |&next| next as usize)
    }

    /// Wraps `text` anew where `inserted` bytes took the place of `removed`, until a row begins as it did before.
    pub fn follow(&mut self, text: &str, removed: Range<usize>, inserted: usize, mut advance: impl FnMut(char) -> f32) {
        // A row's end is decided by the first character that does not fit, which may stand two rows further down.
        let first = self.containing(removed.start).saturating_sub(2);
        let (mut start, mut kept, mut fresh) = (self.starts[first] as usize, first + 1, Vec::new());
        loop {
            let Some(length) = row_length(&text[start..], self.width, &mut advance) else {
                kept = self.starts.len();
                break;
            };
            start += length;
            if start >= removed.start + inserted {
                let before_the_edit = (start - inserted + removed.len()) as u32;
                while self.starts.get(kept).is_some_and(|&old| old < before_the_edit) {
                    kept += 1;
                }
                if self.starts.get(kept) == Some(&before_the_edit) {
                    break;
                }
            }
            fresh.push(start as u32);
        }
        for start in &mut self.starts[kept..] {
            *start = *start + inserted as u32 - removed.len() as u32;
        }
        self.starts.splice(first + 1..kept, fresh);
    }
}

/// The bytes in the first row of `text`, or nothing if no row follows it.
fn row_length(text: &str, width: f32, advance: &mut impl FnMut(char) -> f32) -> Option<usize> {
    let (mut used, mut word_start) = (0.0, 0);
    for (at, letter) in text.char_indices() {
        if letter == '\n' {
            return Some(at + 1);
        }
        if UNSPACED_SCRIPTS.contains(&letter) {
            word_start = at;
        }
        used += advance(letter);
        if at > 0 && (used > width || at > MOST_BYTES_IN_A_ROW) {
            if word_start > 0 {
                return Some(word_start);
            }
            let character_start = previous_character(text, at + letter.len_utf8());
            return Some(if character_start > 0 { character_start } else { at });
        }
        if letter == ' ' || letter == '\t' {
            word_start = at + 1;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn advance(letter: char) -> f32 {
        match letter {
            '\r' | '\u{301}' => 0.0,
            'W' | '损' => 3.0,
            _ => 1.0,
        }
    }

    #[test]
    fn rows_end_between_words_and_else_between_characters() {
        let text = "one two three\r\nabcdefge\u{301}h损损损\n";
        let rows = Rows::new(text, 8.0, advance);
        let wrapped: Vec<_> = (0..rows.count()).map(|row| &text[rows.bytes(text, row)]).collect();
        assert_eq!(wrapped, ["one two ", "three\r\n", "abcdefge\u{301}", "h损损", "损\n", ""]);
    }

    proptest! {
        #[test]
        fn an_edit_gives_the_rows_of_a_fresh_start(
            parts in prop::array::uniform4("(\r\n|[ \n]|[aaW损\u{301}]{1,9}){0,12}"),
            width in 1.0f32..20.0,
        ) {
            let [before, removed, inserted, after] = parts;
            let mut rows = Rows::new(&format!("{before}{removed}{after}"), width, advance);
            let text = format!("{before}{inserted}{after}");
            rows.follow(&text, before.len()..before.len() + removed.len(), inserted.len(), advance);
            prop_assert_eq!(rows.starts, Rows::new(&text, width, advance).starts);
        }
    }
}
