//! The steps of a normalizer, each written plainly and with the reference's Unicode tables.

use std::ops::Range;

use unicode_categories::UnicodeCategories;
use unicode_normalization_alignments::char::{canonical_combining_class, is_combining_mark};
use unicode_normalization_alignments::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_segmentation::UnicodeSegmentation;

use super::character_map::CharacterMap;
use crate::core::error::Cause;
use crate::core::tokenizer::rewritten::{Rewritten, Tracking};

/// What SentencePiece writes for a space.
pub const MARK: &str = "▁";

#[derive(Clone, Copy)]
pub enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

pub enum Step {
    Unicode(Form),
    Lowercase,
    StripCombiningMarks,
    StripNonspacingMarks,
    /// BERT's: control characters go, and white space becomes spaces.
    Clean,
    /// The same, as SentencePiece's translation models have it.
    CleanForTranslation,
    BlanksToSpaces,
    SpaceAroundHan,
    SpaceAroundPunctuation,
    /// A precompiled map as `tokenizers` applies it.
    MapGraphemes(CharacterMap),
    /// The same as SentencePiece does.
    MapLongest(CharacterMap),
    Replace {
        from: String,
        to: String,
    },
    ReplaceMatches {
        pattern: Box<fancy_regex::Regex>,
        to: String,
    },
    /// Of a run of spaces, the last stays.
    Squeeze,
    /// One space stays before each word that has no `▁`, and counts as its first character.
    MarkWords,
    Strip {
        left: bool,
        right: bool,
    },
    StripSpaces,
    Prepend(String),
}

impl Step {
    /// Whether it changes a character whatever stands around it, if [`Self::leaves_alone`] says so of all three.
    pub fn is_local(&self) -> bool {
        !matches!(
            self,
            Self::MapLongest(_)
                | Self::Replace { .. }
                | Self::ReplaceMatches { .. }
                | Self::Squeeze
                | Self::MarkWords
                | Self::Strip { .. }
                | Self::StripSpaces
                | Self::Prepend(_)
        )
    }

    /// Whether it never joins `character` to another of which this is true.
    pub fn leaves_alone(&self, character: char) -> bool {
        match self {
            Self::Unicode(_) => {
                let starts = |(first, _): (char, isize)| {
                    canonical_combining_class(first) == 0 && is_nfc_quick([first].into_iter()) == IsNormalized::Yes
                };
                let alone = character.to_string();
                alone.nfd().next().is_some_and(starts) && alone.nfkd().next().is_some_and(starts)
            }
            Self::MapGraphemes(_) => {
                character != '\r' && format!("a{character}{character}a").graphemes(true).count() == 4
            }
            _ => true,
        }
    }

    /// Appends what the UTF-8 `text` becomes. False if it stays as it is, and nothing was appended.
    pub fn apply(&self, text: &[u8], out: &mut Rewritten) -> Result<bool, Cause> {
        match self {
            _ if text.is_empty() => return Ok(false),
            Self::Replace { from, to } => return Ok(replace(text, occurrences(text, from.as_bytes()), to, out)),
            Self::Squeeze => squeeze(text, false, out),
            Self::MarkWords => squeeze(text, true, out),
            Self::Prepend(prefix) => {
                let first = text[0].leading_ones().max(1) as usize;
                out.push(prefix.as_bytes(), 0..first);
                out.push(text, 0..text.len());
            }
            _ => {
                let text = simdutf8::basic::from_utf8(text).map_err(|_| Cause::NeedsUtf8 { offset: 0 })?;
                return self.apply_to_characters(text, out);
            }
        }
        Ok(true)
    }

    fn apply_to_characters(&self, text: &str, out: &mut Rewritten) -> Result<bool, Cause> {
        match self {
            Self::Unicode(_) | Self::StripCombiningMarks | Self::StripNonspacingMarks | Self::SpaceAroundHan
                if text.is_ascii() =>
            {
                return Ok(false);
            }
            Self::Unicode(Form::Nfc) => out.push_changes(text, 0, text.nfc()),
            Self::Unicode(Form::Nfd) => out.push_changes(text, 0, text.nfd()),
            Self::Unicode(Form::Nfkc) => out.push_changes(text, 0, text.nfkc()),
            Self::Unicode(Form::Nfkd) => out.push_changes(text, 0, text.nfkd()),
            Self::Lowercase => map(text, out, char::to_lowercase),
            Self::StripCombiningMarks => map(text, out, |old| (!is_combining_mark(old)).then_some(old)),
            Self::StripNonspacingMarks => {
                map(text, out, |old| (old.is_ascii() || !old.is_mark_nonspacing()).then_some(old))
            }
            Self::Clean => map(text, out, cleaned),
            Self::CleanForTranslation => map(text, out, cleaned_for_translation),
            Self::BlanksToSpaces => map(text, out, |old| [if old.is_whitespace() { ' ' } else { old }]),
            Self::SpaceAroundHan => map(text, out, |old| spaced(old, is_han(old))),
            Self::SpaceAroundPunctuation => map(text, out, |old| spaced(old, is_punctuation(old))),
            Self::MapGraphemes(characters) => characters.map_graphemes(text, out),
            Self::MapLongest(characters) => characters.map_longest(text, out),
            Self::ReplaceMatches { pattern, to } => {
                let found = pattern.find_iter(text).map(|found| found.map(|found| found.range()));
                let found: Vec<_> =
                    found.collect::<Result<_, _>>().map_err(|error| Cause::BadPattern { detail: error.to_string() })?;
                return Ok(replace(text.as_bytes(), found.into_iter(), to, out));
            }
            Self::Strip { left, right } => {
                let start = if *left { text.len() - text.trim_start().len() } else { 0 };
                return Ok(keep(text, start..if *right { text.trim_end().len() } else { text.len() }, out));
            }
            Self::StripSpaces => {
                let start = text.len() - text.trim_start_matches(' ').len();
                return Ok(keep(text, start..text.trim_end_matches(' ').len(), out));
            }
            Self::Replace { .. } | Self::Squeeze | Self::MarkWords | Self::Prepend(_) => {
                return self.apply(text.as_bytes(), out);
            }
        }
        Ok(true)
    }
}

#[inline(always)]
fn map<New: IntoIterator<Item = char>>(text: &str, out: &mut Rewritten, change: impl Fn(char) -> New) {
    for (at, old) in text.char_indices() {
        for new in change(old) {
            out.push_char(new, at..at + old.len_utf8());
        }
    }
}

fn keep(text: &str, kept: Range<usize>, out: &mut Rewritten) -> bool {
    if kept.len() == text.len() {
        return false;
    }
    out.push(text.as_bytes().get(kept.clone()).unwrap_or_default(), kept);
    true
}

fn occurrences<'a>(text: &'a [u8], wanted: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut done = 0;
    // By the last byte, which tells wide characters apart best. Setting up a real search costs more than a line takes.
    memchr::memchr_iter(wanted.last().copied().unwrap_or(0), text).filter_map(move |last| {
        if last < done || wanted.is_empty() || !text[done..=last].ends_with(wanted) {
            return None;
        }
        done = last + 1;
        Some(done - wanted.len()..done)
    })
}

fn replace(text: &[u8], found: impl Iterator<Item = Range<usize>>, to: &str, out: &mut Rewritten) -> bool {
    let (mut done, mut is_changed) = (0, false);
    for found in found {
        out.push(&text[done..found.start], done..found.start);
        let last = text[..found.end].iter().rposition(|byte| !(0x80..0xc0).contains(byte)).unwrap_or(0);
        let start = if out.tracking == Tracking::Exact { found.start.min(last) } else { last };
        out.push(to.as_bytes(), start..found.end);
        (done, is_changed) = (found.end, true);
    }
    if is_changed {
        out.push(&text[done..], done..text.len());
    }
    is_changed
}

fn squeeze(text: &[u8], marks_words: bool, out: &mut Rewritten) {
    let text = if marks_words { text.trim_ascii_end() } else { text };
    if out.tracking == Tracking::Off && !(marks_words && occurrences(text, MARK.as_bytes()).next().is_some()) {
        // Every byte is written, and the next overwrites one that is not wanted: a branch could not be predicted.
        let mut end = out.text.len();
        out.text.resize(end + text.len(), 0);
        let written = out.text.as_mut_slice();
        for &pair in text.array_windows() {
            written[end] = pair[0];
            end += usize::from(pair != *b"  ");
        }
        out.text.truncate(end);
        out.text.extend(text.last());
        return;
    }
    for (at, &byte) in text.iter().enumerate() {
        let rest = &text[at + 1..];
        if byte != b' ' {
            out.push(&[byte], at..at + 1);
        } else if !(rest.starts_with(b" ") || (marks_words && rest.starts_with(MARK.as_bytes()))) {
            let source = at + usize::from(marks_words);
            out.push(b" ", source..source + 1);
        }
    }
}

fn cleaned(old: char) -> Option<char> {
    match old {
        '\t' | '\n' | '\r' => Some(' '),
        ' '..='~' => Some(old),
        _ if old == '\u{fffd}' || old.is_other() => None,
        _ => Some(if old.is_whitespace() { ' ' } else { old }),
    }
}

fn cleaned_for_translation(old: char) -> Option<char> {
    match u32::from(old) {
        0x01..=0x08 | 0x0b | 0x0e..=0x1f | 0x7f | 0x8f | 0x9f => None,
        0x09 | 0x0a | 0x0c | 0x0d | 0x1680 | 0x200b..=0x200f | 0x2028 | 0x2029 | 0x2581 | 0xfeff | 0xfffd => Some(' '),
        _ => Some(old),
    }
}

fn spaced(character: char, is_spaced: bool) -> impl Iterator<Item = char> {
    let space = is_spaced.then_some(' ');
    [space, Some(character), space].into_iter().flatten()
}

fn is_punctuation(character: char) -> bool {
    if character.is_ascii() { character.is_ascii_punctuation() } else { character.is_punctuation() }
}

/// The reference's list, which leaves out U+2B820 to U+2B91F.
fn is_han(character: char) -> bool {
    matches!(
        u32::from(character),
        0x3400..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x2a6df | 0x2a700..=0x2b81f | 0x2b920..=0x2ceaf | 0x2f800..=0x2fa1f
    )
}
