//! Added tokens, which are cut out of the text before anything else.

use std::ops::Range;

use crate::core::error::Cause;
use crate::core::tokenizer::trie::Trie;

#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Added {
    pub id: u32,
    pub content: String,
    pub special: bool,
    pub single_word: bool,
    pub lstrip: bool,
    pub rstrip: bool,
    /// Looked for after the normalizer, not before.
    pub normalized: bool,
}

pub struct Finder {
    tokens: Vec<Added>,
    /// To their places in `tokens`.
    trie: Trie,
    first_bytes: Vec<u8>,
    is_first_byte: [bool; 256],
}

impl Finder {
    pub fn new(tokens: Vec<Added>) -> Self {
        let mut is_first_byte = [false; 256];
        for first in tokens.iter().filter_map(|token| token.content.bytes().next()) {
            is_first_byte[usize::from(first)] = true;
        }
        let first_bytes = (0..=u8::MAX).filter(|&byte| is_first_byte[usize::from(byte)]).collect();
        let trie = Trie::new(tokens.iter().map(|token| token.content.as_bytes()).zip(0..).collect());
        Self { tokens, trie, first_bytes, is_first_byte }
    }

    /// The leftmost token from `at` on, and of those the longest.
    #[inline]
    fn find(&self, text: &[u8], mut at: usize) -> Option<(&Added, Range<usize>)> {
        loop {
            let rest = &text[at..];
            at += match self.first_bytes[..] {
                [] => None,
                [only] => memchr::memchr(only, rest),
                [one, other] => memchr::memchr2(one, other, rest),
                [one, two, three] => memchr::memchr3(one, two, three, rest),
                _ => rest.iter().position(|&byte| self.is_first_byte[usize::from(byte)]),
            }?;
            if let Some((length, index)) = self.trie.longest(Trie::ROOT, &text[at..]) {
                return Some((&self.tokens[index as usize], at..at + length));
            }
            at += 1;
        }
    }

    /// Calls `each` for the stretches of `text` in order, with the id of those that are an added token.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        specials_as_text: bool,
        mut each: impl FnMut(Range<usize>, Option<u32>) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let (mut done, mut searched) = (0, 0);
        while let Some((token, Range { mut start, mut end })) = self.find(text, searched) {
            searched = end;
            let touches_word = || {
                [last_char(&text[..start]), first_char(&text[end..])]
                    .into_iter()
                    .flatten()
                    .any(regex_syntax::is_word_character)
            };
            if (token.special && specials_as_text) || (token.single_word && touches_word()) {
                continue;
            }
            while let Some(blank) =
                last_char(&text[done.min(start)..start]).filter(|last| token.lstrip && last.is_whitespace())
            {
                start -= blank.len_utf8();
            }
            while let Some(blank) = first_char(&text[end..]).filter(|first| token.rstrip && first.is_whitespace()) {
                end += blank.len_utf8();
            }
            if done < start {
                each(done..start, None)?;
            }
            each(start..end, Some(token.id))?;
            done = end;
        }
        if done < text.len() { each(done..text.len(), None) } else { Ok(()) }
    }
}

fn first_char(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

fn last_char(bytes: &[u8]) -> Option<char> {
    let chunk = bytes[bytes.len().saturating_sub(4)..].utf8_chunks().last()?;
    chunk.valid().chars().next_back().filter(|_| chunk.invalid().is_empty())
}
