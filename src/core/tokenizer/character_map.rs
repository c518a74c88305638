//! SentencePiece's own normalizer. The crate's version works on whole graphemes and loses stacked marks.

use super::rewritten::Rewritten;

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

    pub fn apply(&self, text: &str) -> Rewritten {
        let (mut rewritten, mut at) = (Rewritten::default(), 0);
        while at < text.len() {
            let unchanged = &text[at..text.ceil_char_boundary(at + 1)];
            let (length, replacement) = self.longest_match(&text[at..]).unwrap_or((unchanged.len(), unchanged));
            rewritten.push(replacement.as_bytes(), Some(at..at + length));
            at += length;
        }
        rewritten
    }

    fn longest_match(&self, text: &str) -> Option<(usize, &str)> {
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
            }
        }
        found.and_then(|(length, start)| Some((length, self.replacements.get(start..)?.split('\0').next()?)))
    }
}
