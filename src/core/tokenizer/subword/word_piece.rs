//! WordPiece: the longest token from the left, again and again. A word that cannot be finished so is unknown.

use std::ops::Range;

use crate::core::tokenizer::trie::Trie;

pub struct WordPiece {
    trie: Trie,
    /// Where the tokens that continue a word begin, if there are any.
    inner: Option<u32>,
    most_characters: usize,
    unknown: u32,
}

impl WordPiece {
    pub fn new(tokens: &[(&[u8], u32)], inner_prefix: &str, most_characters: usize, unknown: u32) -> Self {
        let trie = Trie::new(tokens.to_vec());
        Self { inner: trie.node(inner_prefix.as_bytes()), trie, most_characters, unknown }
    }

    /// `found` is working memory.
    #[inline]
    pub fn tokens(&self, word: &[u8], found: &mut Vec<(usize, u32)>, mut each: impl FnMut(u32, Range<usize>)) {
        let characters = || word.iter().filter(|byte| !(0x80..0xc0).contains(*byte)).count();
        if word.len() > self.most_characters && characters() > self.most_characters {
            return each(self.unknown, 0..word.len());
        }
        found.clear();
        let (mut at, mut node) = (0, Some(Trie::ROOT));
        while at < word.len() {
            let Some((length, id)) = node.and_then(|node| self.trie.longest(node, &word[at..])) else {
                return each(self.unknown, 0..word.len());
            };
            found.push((length, id));
            (at, node) = (at + length, self.inner);
        }
        let mut start = 0;
        for &(length, id) in found.iter() {
            each(id, start..start + length);
            start += length;
        }
    }
}
