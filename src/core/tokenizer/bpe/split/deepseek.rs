//! DeepSeek's three splits in one pass. Digits and runs of Han or kana are parts that the word pattern cannot see past.

use std::sync::LazyLock;

use super::class::{BLANK, Classes, MARK, NEWLINE, NUMBER, SPACE, SYMBOL};

pub const SPELLING: [&str; 3] = [
    r"\p{N}{1,3}",
    "[\u{4e00}-\u{9fa5}\u{3040}-\u{309f}\u{30a0}-\u{30ff}]+",
    concat!(
        r##"[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|"##,
        "[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
    ),
];

const LETTER: u8 = 1;
/// Set beside its class for a character of the second split.
const HAN: u8 = 2;
/// Control, format and unassigned characters, which only ever match before a word.
const UNMATCHED: u8 = 4;
const WORD: u8 = LETTER | MARK;

pub static CLASSES: LazyLock<Classes> = LazyLock::new(|| {
    let sets = [
        (r"\p{L}", LETTER),
        (r"\p{M}", MARK),
        (r"\p{N}", NUMBER),
        (r"[\p{P}\p{S}]", SYMBOL),
        (r"\s", BLANK),
        (r"[\r\n]", NEWLINE),
    ];
    let mut classes = Classes::new(&sets, UNMATCHED);
    classes.flag(0x4e00..=0x9fa5, HAN);
    classes.flag(0x3040..=0x30ff, HAN);
    classes
});

/// Where the piece that starts at `start` ends.
#[inline(always)]
pub fn piece_end(classes: &Classes, text: &[u8], start: usize) -> usize {
    let (first, length) = classes.at(text, start);
    let (side, second) = (first & HAN, start + length);
    // Class 0 beyond the part.
    let within = |at: usize| match classes.at(text, at) {
        (class, length) if class & (HAN | NUMBER) == side => (class, length),
        _ => (0, 0),
    };
    let skip = |mut at: usize, wanted: u8| loop {
        let (class, length) = classes.at(text, at);
        if class & wanted == 0 || class & HAN != side {
            return at;
        }
        at += length;
    };
    if first & WORD != 0 {
        return skip(second, WORD);
    }
    if first == NUMBER {
        let digit = |at: usize| if let (NUMBER, length) = classes.at(text, at) { at + length } else { at };
        return digit(digit(second));
    }
    if text[start].is_ascii_punctuation() && text.get(second).is_some_and(u8::is_ascii_alphabetic) {
        return second + text[second..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    }
    let next = within(second).0;
    if first & (BLANK | UNMATCHED) != 0 && next & WORD != 0 {
        return skip(second, WORD);
    }
    if first & SYMBOL != 0 || (text[start] == b' ' && next & SYMBOL != 0) {
        return skip(skip(second, SYMBOL), NEWLINE);
    }
    let end = skip(second, if first & SPACE != 0 { SPACE } else { UNMATCHED });
    if let Some(newline) = text[start..end].iter().rposition(|byte| matches!(byte, b'\r' | b'\n')) {
        return start + newline + 1;
    }
    let takes_last = if first & SPACE != 0 { within(end).0 != 0 } else { within(end).0 & WORD != 0 };
    if !takes_last || end == second {
        return end;
    }
    // A byte that is not UTF-8 is a character of its own, so the last one is found from the front.
    let mut last = second;
    while last + classes.at(text, last).1 < end {
        last += classes.at(text, last).1;
    }
    last
}
