//! What vocabularies are made of, and what they share.

use unicode_script::{Script as Writing, UnicodeScript};

use crate::core::corpus::Lengths;
use crate::core::tokenizer::{Token, Tokenizer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Script {
    Latin,
    Han,
    Cyrillic,
    KanaHangul,
    OtherLetters,
    Digits,
    Symbols,
    PartialBytes,
    Special,
}

impl Script {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Latin, "latin"),
        (Self::Han, "han"),
        (Self::Cyrillic, "cyrillic"),
        (Self::KanaHangul, "kana_hangul"),
        (Self::OtherLetters, "other_letters"),
        (Self::Digits, "digits"),
        (Self::Symbols, "symbols"),
        (Self::PartialBytes, "partial_bytes"),
        (Self::Special, "special"),
    ];

    /// A token belongs to the script of its first letter.
    fn of(token: &Token) -> Self {
        let Ok(text) = str::from_utf8(&token.bytes) else { return Self::PartialBytes };
        match text.chars().find(|character| character.is_alphabetic()).map(|letter| letter.script()) {
            _ if token.is_special => Self::Special,
            Some(Writing::Latin) => Self::Latin,
            Some(Writing::Han) => Self::Han,
            Some(Writing::Cyrillic) => Self::Cyrillic,
            Some(Writing::Hiragana | Writing::Katakana | Writing::Hangul) => Self::KanaHangul,
            Some(_) => Self::OtherLetters,
            None if text.contains(char::is_numeric) => Self::Digits,
            None => Self::Symbols,
        }
    }
}

pub struct Profile {
    /// In the order of [`Script::ALL`].
    pub scripts: [u64; Script::ALL.len()],
    /// In bytes.
    pub lengths: Lengths,
}

impl Profile {
    pub fn of(tokenizer: &Tokenizer) -> Self {
        let mut scripts = [0; Script::ALL.len()];
        for token in tokenizer.tokens() {
            scripts[Script::of(token) as usize] += 1;
        }
        Self { scripts, lengths: tokenizer.tokens().iter().map(|token| token.bytes.len() as u64).collect() }
    }
}

/// Tokens are compared by the bytes that they stand for, so that `Ġ`, `▁` and `##` hide no match.
fn texts(tokenizer: &Tokenizer) -> foldhash::HashSet<&[u8]> {
    tokenizer.tokens().iter().map(|token| token.bytes.as_slice()).collect()
}

pub fn overlap(tokenizers: &[&Tokenizer]) -> Vec<Vec<usize>> {
    let sets: Vec<_> = tokenizers.iter().map(|tokenizer| texts(tokenizer)).collect();
    sets.iter().map(|row| sets.iter().map(|column| row.intersection(column).count()).collect()).collect()
}

/// The tokens of both, of the first alone and of the second alone, in the order of their ids.
pub fn shared_and_unique(first: &Tokenizer, second: &Tokenizer) -> [Vec<Vec<u8>>; 3] {
    let split = |own: &Tokenizer, other: &Tokenizer| -> (Vec<_>, Vec<_>) {
        let mut unseen = texts(own);
        let others = texts(other);
        let distinct = own.tokens().iter().filter(|token| unseen.remove(token.bytes.as_slice()));
        distinct.map(|token| token.bytes.clone()).partition(|bytes| others.contains(bytes.as_slice()))
    };
    let (shared, only_first) = split(first, second);
    [shared, only_first, split(second, first).1]
}
