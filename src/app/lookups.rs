//! Decoding pasted ids and searching a vocabulary, both of which can take longer than a frame.

use super::tasks::{Derived, Jobs, Label};
use super::vocabularies::Vocabularies;
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::tokenizer::Token;
use crate::words::tokens;
use crate::workspace::vocabularies::VocabularyId;

#[derive(Default)]
pub struct Lookups {
    pub to_decode: Option<(VocabularyId, String)>,
    pub decoded: Derived<String>,
    pub to_search: Option<(VocabularyId, String)>,
    /// Indices into the tokens of that vocabulary.
    pub found: Derived<(VocabularyId, Vec<usize>)>,
}

impl Lookups {
    pub(super) fn keep(&mut self, jobs: &Jobs, vocabularies: &Vocabularies) {
        if let Some((id, typed)) = &self.to_decode
            && let Some((vocabulary, _)) = vocabularies.get(*id)
        {
            self.decoded.keep(jobs, id, typed, || {
                let vocabulary = vocabulary.clone();
                let typed = typed.clone();
                (Label("job_tokenizing", String::new()), move |_: &Job| {
                    Ok(tokens::decoded(&vocabulary.decode(&ids_in(&typed)?)?))
                })
            });
        }
        if let Some((id, typed)) = &self.to_search
            && let Some((vocabulary, _)) = vocabularies.get(*id)
        {
            self.found.keep(jobs, id, typed, || {
                let vocabulary = vocabulary.clone();
                let typed = typed.clone();
                (Label("job_searching", vocabulary.name.clone()), move |_: &Job| {
                    Ok((vocabulary.id, search(vocabulary.tokens(), &typed)))
                })
            });
        }
    }
}

/// Takes ids as Python prints them. Text with letters before or after the brackets, as in `tensor([[...]], dtype=int32)`, is no id.
fn ids_in(typed: &str) -> Result<Vec<u32>, Cause> {
    let is_remark = |outer: &str| outer.contains(char::is_alphabetic);
    let typed = typed.split_once('[').filter(|(before, _)| is_remark(before)).map_or(typed, |(_, rest)| rest);
    let typed = typed.rsplit_once(']').filter(|(_, after)| is_remark(after)).map_or(typed, |(rest, _)| rest);
    let words = typed
        .split(|character: char| character.is_whitespace() || "[](){},;，、".contains(character))
        .filter(|word| !word.is_empty());
    words.map(|word| word.parse().map_err(|_| Cause::NotAnId { word: word.chars().take(40).collect() })).collect()
}

/// The token with that id first, then those that are the text, then those that hold it.
fn search(tokens: &[Token], wanted: &str) -> Vec<usize> {
    let id = wanted.trim().parse().ok();
    let finder = memchr::memmem::Finder::new(wanted);
    let mut by_id = Vec::new();
    let mut equal = Vec::new();
    let mut holding = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if Some(token.id) == id {
            by_id.push(index);
        } else if !wanted.is_empty() && token.bytes.trim_ascii().eq_ignore_ascii_case(wanted.trim().as_bytes()) {
            equal.push(index);
        } else if finder.find(&token.bytes).is_some() || token.spelling.contains(wanted) {
            holding.push(index);
        }
    }
    [by_id, equal, holding].concat()
}
