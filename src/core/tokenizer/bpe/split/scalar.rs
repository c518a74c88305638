//! One piece at a time, for any text. Each function follows its pattern's alternatives in order.

use super::class::{BLANK, CASELESS, Classes, LETTER, LOWER, MARK, NEWLINE, NUMBER, OTHER, SPACE, UPPER};
use super::{Pattern, deepseek};

/// Where the piece that starts at `start` ends.
#[inline(always)]
pub fn piece_end(pattern: Pattern, classes: &Classes, text: &[u8], start: usize) -> usize {
    match pattern {
        Pattern::Gpt2 | Pattern::SmolLm2 => gpt2(pattern, classes, text, start),
        Pattern::Cl100k | Pattern::Cl100kPossessive | Pattern::Qwen => cl100k(pattern, classes, text, start),
        Pattern::O200k | Pattern::Tekken => o200k(pattern, classes, text, start),
        Pattern::DeepSeek => deepseek::piece_end(classes, text, start),
    }
}

/// The length of `'s`, `'ll` and the like at the start of `rest`, or 0.
#[inline(always)]
pub fn contraction(rest: &[u8], any_case: bool) -> usize {
    let [b'\'', first, after @ ..] = rest else { return 0 };
    let fold = |byte: u8| if any_case { byte.to_ascii_lowercase() } else { byte };
    match (fold(*first), after.first().copied().map(fold)) {
        (b's' | b't' | b'm' | b'd', _) => 2,
        (b'r' | b'v', Some(b'e')) | (b'l', Some(b'l')) => 3,
        // The long s folds to s.
        (0xc5, Some(0xbf)) if any_case => 3,
        _ => 0,
    }
}

#[inline(always)]
fn gpt2(pattern: Pattern, classes: &Classes, text: &[u8], start: usize) -> usize {
    let lone_digits = pattern == Pattern::SmolLm2;
    if let length @ 1.. = contraction(&text[start..], false) {
        return start + length;
    }
    let body = start + usize::from(text[start] == b' ');
    match classes.at(text, body) {
        (UPPER | LOWER | CASELESS, length) => classes.skip(text, body + length, LETTER),
        (NUMBER, length) if !lone_digits => classes.skip(text, body + length, NUMBER),
        (NUMBER, length) if body == start => start + length,
        (class, length) if class & OTHER != 0 => classes.skip(text, body + length, OTHER),
        _ => {
            let end = classes.skip(text, start, SPACE);
            // With digits cut out first, a run before one stands at the end of its part.
            if lone_digits && classes.at(text, end).0 == NUMBER { end } else { without_last_blank(text, start, end) }
        }
    }
}

#[inline(always)]
fn cl100k(pattern: Pattern, classes: &Classes, text: &[u8], start: usize) -> usize {
    let (class, length) = classes.at(text, start);
    if class & LETTER != 0 {
        return classes.skip(text, start + length, LETTER);
    }
    if let length @ 1.. = contraction(&text[start..], true) {
        return start + length;
    }
    if class & (OTHER | BLANK) != 0 && classes.at(text, start + length).0 & LETTER != 0 {
        return classes.skip(text, start + length, LETTER);
    }
    after_words(pattern, classes, text, start)
}

fn o200k(pattern: Pattern, classes: &Classes, text: &[u8], start: usize) -> usize {
    const EITHER: u8 = CASELESS | MARK;
    // `upper* lower+`, where the first run gives back up to its last character that is of both kinds.
    let ending_lower = |mut at: usize| {
        let mut given_back = None;
        loop {
            match classes.at(text, at) {
                (LOWER, _) => return Some(classes.skip(text, at, LOWER | EITHER)),
                (UPPER, length) => at += length,
                (CASELESS | MARK, length) => (at, given_back) = (at + length, Some(at + length)),
                _ => return given_back,
            }
        }
    };
    let all_upper = |at: usize| Some(classes.skip(text, at, UPPER)).filter(|&end| end > at);
    let (class, length) = classes.at(text, start);
    let prefixed = (class & (OTHER | BLANK) != 0).then_some(start + length);
    let word = (prefixed.and_then(ending_lower).or_else(|| ending_lower(start)))
        .or_else(|| all_upper(prefixed.unwrap_or(start)));
    match word {
        Some(end) if pattern == Pattern::O200k => end + contraction(&text[end..], true),
        Some(end) => end,
        None => after_words(pattern, classes, text, start),
    }
}

/// Digits, punctuation and white space, which cl100k, Qwen, o200k and tekken share.
#[inline(always)]
fn after_words(pattern: Pattern, classes: &Classes, text: &[u8], start: usize) -> usize {
    let digit = |at: usize| if let (NUMBER, length) = classes.at(text, at) { at + length } else { at };
    if digit(start) > start {
        return if pattern.has_single_digits() { digit(start) } else { digit(digit(digit(start))) };
    }
    let body = start + usize::from(text[start] == b' ');
    let end = classes.skip(text, body, OTHER);
    if end > body {
        let trails = |byte: &&u8| matches!(byte, b'\r' | b'\n') || (**byte == b'/' && pattern.splits_by_case());
        return end + text[end..].iter().take_while(trails).count();
    }
    let end = classes.skip(text, start, BLANK | NEWLINE);
    if end == text.len() && pattern == Pattern::Cl100kPossessive {
        return end;
    }
    let last_newline = text[start..end].iter().rposition(|byte| matches!(byte, b'\r' | b'\n'));
    last_newline.map_or_else(|| without_last_blank(text, start, end), |index| start + index + 1)
}

/// `\s+(?!\S)|\s+`: a run leaves its last character to the piece that follows.
#[inline(always)]
fn without_last_blank(text: &[u8], start: usize, end: usize) -> usize {
    let last = text[start..end].iter().rposition(|byte| !(0x80..0xc0).contains(byte)).unwrap_or(0);
    if end == text.len() || last == 0 { end } else { start + last }
}
