//! Added tokens, which are cut out of the text before anything else.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::core::error::Cause;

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
    automaton: Option<AhoCorasick>,
}

impl Finder {
    pub fn new(tokens: Vec<Added>) -> Result<Self, Cause> {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        let automaton = (!tokens.is_empty()).then(|| builder.build(tokens.iter().map(|token| &token.content)));
        Ok(Self { automaton: automaton.transpose().map_err(|error| Cause::damaged("added_tokens", error))?, tokens })
    }

    /// Calls `each` for the stretches of `text` in order, with the id of those that are an added token.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        specials_as_text: bool,
        mut each: impl FnMut(Range<usize>, Option<u32>) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let mut done = 0;
        for found in self.automaton.iter().flat_map(|automaton| automaton.find_iter(text)) {
            let (token, Range { mut start, mut end }) = (&self.tokens[found.pattern()], found.range());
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
