//! Short texts, gathered to be encoded together. A line alone has too few pieces for their lookups to overlap.

use std::ops::Range;

use super::bpe::{Cache, Entry, Sink};

/// What lies at a place in the gathered text, and takes no room in it.
#[derive(Clone, Copy)]
pub enum Mark {
    Added(u32),
    EndOfText,
}

#[derive(Default)]
pub struct Queue {
    /// As the engine has prepared them.
    pub text: Vec<u8>,
    /// The ends of the parts of `text` that are split alone.
    pub part_ends: Vec<usize>,
    pub marks: Vec<(usize, Mark)>,
    pub tokens: Tokens,
}

/// The tokens of several texts.
#[derive(Default)]
pub struct Tokens {
    pub ids: Vec<u32>,
    /// For each text, where its ids end.
    pub ends: Vec<usize>,
}

impl Queue {
    pub fn mark(&mut self, mark: Mark) {
        self.marks.push((self.text.len(), mark));
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.part_ends.clear();
        self.marks.clear();
        self.tokens.ids.clear();
        self.tokens.ends.clear();
    }
}

/// Takes the tokens of the gathered text, and puts the marks among them.
pub struct Marked<'a> {
    marks: &'a [(usize, Mark)],
    /// The place of the first of them.
    next: usize,
    tokens: &'a mut Tokens,
}

impl<'a> Marked<'a> {
    pub fn new(marks: &'a [(usize, Mark)], tokens: &'a mut Tokens) -> Self {
        Self { marks, next: 0, tokens }
    }

    pub fn finish(mut self) {
        self.reach(usize::MAX);
    }

    #[inline(always)]
    fn reach(&mut self, place: usize) {
        if place < self.next {
            return;
        }
        while let Some((&(at, mark), rest)) = self.marks.split_first() {
            if at > place {
                self.next = at;
                return;
            }
            match mark {
                Mark::Added(id) => self.tokens.ids.push(id),
                Mark::EndOfText => self.tokens.ends.push(self.tokens.ids.len()),
            }
            self.marks = rest;
        }
    }
}

impl Sink for Marked<'_> {
    #[inline(always)]
    fn tokens(&mut self, ids: &[u32], piece: Range<usize>) {
        self.reach(piece.start);
        self.tokens.ids.tokens(ids, piece);
    }

    #[inline(always)]
    fn entry(&mut self, entry: &Entry, cache: &Cache, piece: Range<usize>) {
        self.reach(piece.start);
        self.tokens.ids.entry(entry, cache, piece);
    }
}
