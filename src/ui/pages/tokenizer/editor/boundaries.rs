//! Where characters, words and lines begin and end. A character is what the reader sees as one, so CRLF is one too.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

pub fn previous_character(text: &str, at: usize) -> usize {
    at - text[..at].graphemes(true).next_back().map_or(0, str::len)
}

pub fn next_character(text: &str, at: usize) -> usize {
    at + text[at..].graphemes(true).next().map_or(0, str::len)
}

pub fn previous_word(text: &str, at: usize) -> usize {
    text[..at].trim_end_matches(|letter| !is_in_word(letter)).trim_end_matches(is_in_word).len()
}

pub fn next_word(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(|letter| !is_in_word(letter)).trim_start_matches(is_in_word).len()
}

/// The word that touches `at`, or else the character after it.
pub fn word_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].trim_end_matches(is_in_word).len();
    let end = text.len() - text[at..].trim_start_matches(is_in_word).len();
    if start < end { start..end } else { at..next_character(text, at) }
}

/// Without its line break.
pub fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1);
    start..start + without_line_break(&text[start..end]).len()
}

pub fn without_line_break(line: &str) -> &str {
    line.strip_suffix("\r\n").or_else(|| line.strip_suffix('\n')).unwrap_or(line)
}

/// Accents have no width, and belong to their letter.
fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter.width() == Some(0)
}
