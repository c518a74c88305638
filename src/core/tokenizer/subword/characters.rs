//! BPE that begins with characters, not bytes.

use std::ops::Range;

use super::{character_at, fallback_of};
use crate::core::tokenizer::bpe::{Lane, Merge, Merger, Merges, Table};
use crate::core::tokenizer::rewritten::{Rewritten, Tracking};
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
    Nothing,
}

/// A word before any merge.
#[derive(Default)]
pub struct Symbols {
    ids: Vec<u32>,
    /// In the word without its dropped characters, as the reference counts.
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

    /// Whether a word may be cut wherever the spelling of no token spans the place.
    pub fn has_seams(&self, ranked: &[(Merge, u32)]) -> bool {
        let stand_ins: foldhash::HashSet<u32> = match &self.stand_in {
            StandIn::Bytes(bytes) => {
                (0..=u8::MAX).filter(|&byte| !self.is_token(byte)).map(|byte| bytes[usize::from(byte)]).collect()
            }
            StandIn::Unknown { id, .. } => [*id].into_iter().collect(),
            // A dropped character brings its neighbours together.
            StandIn::Nothing => return false,
        };
        let is_merged = |(merge, _): &(Merge, u32)| stand_ins.contains(&merge.left) || stand_ins.contains(&merge.right);
        self.whole.is_none() && !ranked.iter().any(is_merged)
    }

    /// Whether `byte` could belong to an unknown token that takes in its unknown neighbours.
    pub fn may_fuse(&self, byte: u8) -> bool {
        matches!(self.stand_in, StandIn::Unknown { fuses: true, .. }) && !self.is_token(byte)
    }

    fn is_token(&self, byte: u8) -> bool {
        byte.is_ascii() && self.ids[usize::from(byte)] > 0
    }

    /// `word` without the characters that are dropped from it, if any can be.
    pub fn kept(&self, word: &[u8]) -> Option<Rewritten> {
        if !matches!(self.stand_in, StandIn::Nothing) || self.whole(word).is_some() {
            return None;
        }
        let (mut kept, mut at) = (Rewritten::new(Tracking::Exact), 0);
        while at < word.len() {
            let (code, length) = character_at(word, at);
            if self.ids.get(code).is_some_and(|&id| id > 0) {
                kept.push(&word[at..at + length], at..at + length);
            }
            at += length;
        }
        Some(kept)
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
        let length = self.spell(word, symbols);
        let mut open = None;
        self.merger.merge_symbols(&symbols.ids, |first, id| {
            let start = symbols.starts[first] as usize;
            if let Some((id, from)) = open.replace((id, start)) {
                each(id, from..start);
            }
        });
        if let Some((id, from)) = open {
            each(id, from..length);
        }
    }

    pub fn merges_of(&self, word: &[u8]) -> Merges {
        let (mut symbols, mut steps) = (Symbols::default(), Vec::new());
        self.spell(word, &mut symbols);
        let starts: Vec<_> = symbols.starts.iter().map(|&start| start as usize).collect();
        self.merger.trace_symbols(&symbols.ids, |(rank, join)| steps.push((rank, starts[join])));
        Merges {
            bytes: self.kept(word).map_or_else(|| word.to_vec(), |kept| kept.text),
            starts,
            steps,
            whole: self.whole(word),
        }
    }

    /// Gives the length of what is not dropped.
    #[inline(always)]
    fn spell(&self, word: &[u8], Symbols { ids, starts }: &mut Symbols) -> usize {
        ids.clear();
        starts.clear();
        let (mut at, mut dropped, mut follows_unknown) = (0, 0, false);
        while at < word.len() {
            let (code, length) = character_at(word, at);
            let known = self.ids.get(code).and_then(|id| id.checked_sub(1));
            match (known, &self.stand_in) {
                (None, StandIn::Bytes(bytes)) => {
                    ids.extend(fallback_of(&word[at..at + length], bytes));
                    starts.extend(at as u32..(at + length) as u32);
                }
                (None, StandIn::Nothing) => dropped += length,
                (None, StandIn::Unknown { fuses: true, .. }) if follows_unknown => {}
                (Some(id), _) | (None, &StandIn::Unknown { id, .. }) => {
                    ids.push(id);
                    starts.push((at - dropped) as u32);
                }
            }
            (at, follows_unknown) = (at + length, known.is_none());
        }
        word.len() - dropped
    }
}
