//! BPE that begins with characters, not bytes.

use std::ops::Range;

use super::{character_at, fallback_of};
use crate::core::tokenizer::bpe::{Lane, Merge, Merger, Merges, Table};
use crate::core::tokenizer::trie::Trie;

pub struct CharacterBpe {
    pub merger: Merger,
    /// Each character's id plus one, by code point.
    ids: Vec<u32>,
    /// Set if a word that is a token is taken whole.
    whole: Option<Trie>,
    stand_in: StandIn,
}

/// What is put for a character that has no token.
pub enum StandIn {
    Bytes(Box<[u32; 256]>),
    Unknown { id: u32, fuses: bool },
}

/// A word before any merge.
#[derive(Default)]
pub struct Symbols {
    ids: Vec<u32>,
    starts: Vec<u32>,
}

impl CharacterBpe {
    pub fn new(tokens: &[(&[u8], u32)], ranked: &[(Merge, u32)], ignore_merges: bool, stand_in: StandIn) -> Self {
        let singles = tokens.iter().filter(|(token, _)| !token.is_empty() && character_at(token, 0).1 == token.len());
        let mut ids = vec![0; char::MAX as usize + 1];
        for (token, id) in singles {
            ids[character_at(token, 0).0] = id + 1;
        }
        // A word of ASCII can then begin as a piece of bytes does, which is quicker.
        let mut ascii = Table::default();
        for byte in 0..0x80u8 {
            let fallback = if let StandIn::Bytes(bytes) = &stand_in { Some(bytes[usize::from(byte)]) } else { None };
            if let Some(id) = ids[usize::from(byte)].checked_sub(1).or(fallback) {
                let _ = ascii.insert(id, &[byte]);
            }
        }
        let whole = ignore_merges.then(|| Trie::new(tokens.to_vec()));
        Self { merger: Merger::from_ranked(&ascii, ranked), ids, whole, stand_in }
    }

    #[inline(always)]
    pub fn whole(&self, word: &[u8]) -> Option<u32> {
        self.whole.as_ref()?.get(word)
    }

    /// `word` fits a key of the cache.
    #[inline(always)]
    pub fn lane(&self, word: &[u8], symbols: &mut Symbols) -> Lane {
        if word.iter().all(|&byte| !self.merger.lacks(byte)) {
            return self.merger.lane(word);
        }
        self.spell(word, symbols);
        self.merger.lane_of(&symbols.ids)
    }

    pub fn tokens(&self, word: &[u8], symbols: &mut Symbols, mut each: impl FnMut(u32, Range<usize>)) {
        if let Some(id) = self.whole(word) {
            return each(id, 0..word.len());
        }
        self.spell(word, symbols);
        let mut open = None;
        self.merger.merge_symbols(&symbols.ids, |first, id| {
            let start = symbols.starts[first] as usize;
            if let Some((id, from)) = open.replace((id, start)) {
                each(id, from..start);
            }
        });
        if let Some((id, from)) = open {
            each(id, from..word.len());
        }
    }

    pub fn merges_of(&self, word: &[u8]) -> Merges {
        let (mut symbols, mut steps) = (Symbols::default(), Vec::new());
        self.spell(word, &mut symbols);
        let starts: Vec<_> = symbols.starts.iter().map(|&start| start as usize).collect();
        self.merger.trace_symbols(&symbols.ids, |(rank, join)| steps.push((rank, starts[join])));
        Merges { bytes: word.to_vec(), starts, steps, whole: self.whole(word) }
    }

    #[inline(always)]
    fn spell(&self, word: &[u8], Symbols { ids, starts }: &mut Symbols) {
        ids.clear();
        starts.clear();
        let (mut at, mut follows_unknown) = (0, false);
        while at < word.len() {
            let (code, length) = character_at(word, at);
            let known = self.ids.get(code).and_then(|id| id.checked_sub(1));
            match (known, &self.stand_in) {
                (None, StandIn::Bytes(bytes)) => {
                    ids.extend(fallback_of(&word[at..at + length], bytes));
                    starts.extend(at as u32..(at + length) as u32);
                }
                (None, StandIn::Unknown { fuses: true, .. }) if follows_unknown => {}
                (Some(id), _) | (None, &StandIn::Unknown { id, .. }) => {
                    ids.push(id);
                    starts.push(at as u32);
                }
            }
            (at, follows_unknown) = (at + length, known.is_none());
        }
    }
}
