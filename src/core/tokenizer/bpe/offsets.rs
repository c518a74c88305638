//! Encoding with the place of each token, and the merges behind one piece.

use std::ops::Range;

use super::pieces::Scratch;
use super::stages::Sink;
use super::{Engine, Part};
use crate::core::error::Cause;
use crate::core::tokenizer::{Encoding, Options};

/// Offsets are running sums of token lengths from the start of each piece.
struct Placed<'a> {
    engine: &'a Engine,
    text: &'a [u8],
    /// Whether to step over bytes that were dropped. The reference does not.
    exact: bool,
    out: &'a mut Encoding,
}

impl Sink for Placed<'_> {
    fn tokens(&mut self, ids: &[u32], piece: Range<usize>) {
        let mut kept = piece.filter(|&at| !(self.exact && self.engine.merger.lacks(self.text[at])));
        for &id in ids {
            let length = self.engine.vocabulary.table.get(id).map_or(1, <[u8]>::len);
            let first = kept.next().unwrap_or_default();
            let last = length.checked_sub(2).and_then(|between| kept.nth(between)).unwrap_or(first);
            self.out.push(id, first..last + 1);
        }
    }
}

/// How one piece became its tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Merges {
    pub bytes: Vec<u8>,
    /// Where each of the bytes or characters starts that the merges begin with.
    pub starts: Vec<usize>,
    /// In order: the rank, and the offset in `bytes` of the join that it closed.
    pub steps: Vec<(u32, usize)>,
    /// The token that the piece is, where a rule takes such a piece whole.
    pub whole: Option<u32>,
}

impl Engine {
    pub fn encode(&self, text: &[u8], options: Options, scratch: &mut Scratch) -> Result<Encoding, Cause> {
        let mut out = Encoding::default();
        self.parts(text, options, true, |part, source| {
            let first = out.ids.len();
            match part {
                Part::Added(id, length) => out.push(id, 0..length),
                Part::Plain(text) => self.plain(
                    text,
                    &[text.len()],
                    scratch,
                    &mut Placed { engine: self, text, exact: options.exact_offsets, out: &mut out },
                )?,
            }
            out.offsets[first..].iter_mut().for_each(|range| *range = widened(text, source(range.clone())));
            Ok(())
        })?;
        if let Some(keeps_prefix) = self.vocabulary.trims_offsets.filter(|_| !options.exact_offsets) {
            self.trim(text, &mut out, keeps_prefix);
        }
        Ok(out)
    }

    /// Leaves a token's spaces out of its offsets, as RoBERTa's post-processor does.
    fn trim(&self, text: &[u8], encoding: &mut Encoding, keeps_prefix: bool) {
        for (index, (id, range)) in encoding.ids.iter().zip(&mut encoding.offsets).enumerate() {
            let is_added = self.vocabulary.added.iter().any(|added| added.id == *id);
            let token =
                if is_added { &text[range.clone()] } else { self.vocabulary.table.get(*id).unwrap_or_default() };
            let is_space = |byte: &&u8| **byte == b' ' || (is_added && byte.is_ascii_whitespace());
            let (leading, trailing) =
                (token.iter().take_while(is_space).count(), token.iter().rev().take_while(is_space).count());
            if !(keeps_prefix && leading == 1 && (index == 0 || range.start == 0)) {
                range.start = (range.start + leading).min(range.end);
            }
            range.end = range.end.checked_sub(trailing).map_or(range.end, |end| end.max(range.start));
        }
    }

    /// The merges of the piece that holds byte `at` of `text`; nothing if an added token is there.
    pub fn merges_at(&self, text: &[u8], at: usize, options: Options) -> Result<Option<Merges>, Cause> {
        let splitter = self.vocabulary.splitter.as_ref().ok_or(Cause::NeedsPattern)?;
        let mut found = None;
        self.parts(text, options, true, |part, source| {
            let Part::Plain(plain) = part else { return Ok(()) };
            splitter.pieces(plain, |piece| {
                if source(piece.clone()).contains(&at) {
                    found = Some(plain[piece].to_vec());
                }
            })
        })?;
        Ok(found.map(|piece| self.merges_of(&piece)))
    }

    /// Calls `each` for the pieces of `text` between its added tokens.
    pub fn pieces(&self, text: &[u8], mut each: impl FnMut(&[u8])) -> Result<(), Cause> {
        let splitter = self.vocabulary.splitter.as_ref().ok_or(Cause::NeedsPattern)?;
        self.parts(text, Options::default(), false, |part, _| match part {
            Part::Plain(plain) => splitter.pieces(plain, |piece| each(&plain[piece])),
            Part::Added(..) => Ok(()),
        })
    }

    pub fn merges_of(&self, piece: &[u8]) -> Merges {
        let (mut steps, mut ids, bytes) = (Vec::new(), Vec::new(), self.kept(piece));
        self.merger.merge_long(&bytes, &mut ids, |step| steps.push(step));
        Merges {
            starts: (0..bytes.len()).collect(),
            bytes,
            steps,
            whole: self.vocabulary.table.id(piece).filter(|_| self.whole_pieces),
        }
    }
}

/// `range` grown to whole characters.
fn widened(text: &[u8], range: Range<usize>) -> Range<usize> {
    let around = |at: usize| {
        if text.get(at).is_none_or(|byte| !(0x80..0xc0).contains(byte)) {
            return None;
        }
        let start = (at.saturating_sub(3)..at).rfind(|&start| text[start] >= 0xc0)?;
        let end = start + text[start].leading_ones() as usize;
        (end > at && str::from_utf8(text.get(start..end)?).is_ok()).then_some(start..end)
    };
    around(range.start).map_or(range.start, |whole| whole.start)..around(range.end).map_or(range.end, |whole| whole.end)
}
