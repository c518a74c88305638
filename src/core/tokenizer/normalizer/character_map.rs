//! SentencePiece's precompiled normalizer. `tokenizers` applies the same table to whole graphemes, and loses stacked marks.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::core::tokenizer::rewritten::{Rewritten, Tracking};

/// `tokenizers` looks up a longer grapheme one character at a time.
const LONGEST_GRAPHEME: usize = 5;

/// A double-array trie over UTF-8, whose values point at replacements that end in NUL.
pub struct CharacterMap {
    trie: Vec<u32>,
    replacements: String,
}

impl CharacterMap {
    pub fn parse(blob: &[u8]) -> Option<Self> {
        let (length, rest) = blob.split_first_chunk()?;
        let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let trie = trie.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Some(Self { trie, replacements: str::from_utf8(replacements).ok()?.to_owned() })
    }

    pub fn map_longest(&self, text: &str, out: &mut Rewritten) {
        let (bytes, mut copied, mut at) = (text.as_bytes(), 0, 0);
        while at < text.len() {
            let Some((length, replacement)) = self.rule(&text[at..], true) else {
                at += bytes[at].leading_ones().max(1) as usize;
                continue;
            };
            out.push(&bytes[copied..at], copied..at);
            out.push(replacement.as_bytes(), at..at + length);
            at += length;
            copied = at;
        }
        out.push(&bytes[copied..], copied..text.len());
    }

    pub fn map_graphemes(&self, text: &str, out: &mut Rewritten) {
        if out.tracking != Tracking::Reference {
            return self.each_change(text, |old, new| out.push(new.as_bytes(), old));
        }
        // The reference pairs old and new characters in order, and charges the difference to the last new ones.
        let mut changes: Vec<(char, i32)> = Vec::new();
        self.each_change(text, |old, new| {
            let (old_count, first) = (text[old].chars().count(), changes.len());
            changes.extend(new.chars().enumerate().map(|(index, new)| (new, i32::from(index >= old_count))));
            let lost = old_count.saturating_sub(changes.len() - first);
            if let Some((_, change)) = changes.last_mut() {
                *change = change.saturating_sub(lost as i32);
            }
        });
        out.push_changes(text, 0, changes.into_iter().map(|(new, change)| (new, change as isize)));
    }

    fn each_change(&self, text: &str, mut each: impl FnMut(Range<usize>, &str)) {
        for (start, grapheme) in text.grapheme_indices(true) {
            if grapheme.len() <= LONGEST_GRAPHEME
                && let Some((_, new)) = self.rule(grapheme, false)
            {
                each(start..start + grapheme.len(), new);
                continue;
            }
            for (at, old) in grapheme.char_indices() {
                let range = start + at..start + at + old.len_utf8();
                let old = &text[range.clone()];
                each(range, self.rule(old, false).map_or(old, |(_, new)| new));
            }
        }
    }

    /// The longest or the shortest rule that `text` begins with: its length and replacement.
    #[inline(always)]
    fn rule(&self, text: &str, longest: bool) -> Option<(usize, &str)> {
        let children = |unit: u32| ((unit >> 10) << ((unit & 1 << 9) >> 6)) as usize;
        let (mut node, mut found) = (children(*self.trie.first()?), None);
        for (byte, length) in text.bytes().zip(1..) {
            node ^= usize::from(byte);
            let Some(&unit) =
                self.trie.get(node).filter(|&&unit| byte != 0 && unit & (1 << 31 | 0xff) == u32::from(byte))
            else {
                break;
            };
            node ^= children(unit);
            if unit & 1 << 8 != 0 && text.is_char_boundary(length) {
                found = Some((length, *self.trie.get(node)? as usize & 0x7fff_ffff));
                if !longest {
                    break;
                }
            }
        }
        let (length, start) = found?;
        let rest = self.replacements.get(start..)?;
        Some((length, &rest[..rest.bytes().position(|byte| byte == 0).unwrap_or(rest.len())]))
    }
}
