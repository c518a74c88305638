//! Encoding with the place of each token, and the merges behind one piece. Neither uses the cache.

use std::ops::Range;

use super::cuts::Bounds;
use super::{Model, Subword, Work};
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::{Merges, Part, Source};
use crate::core::tokenizer::normalizer::Traced;
use crate::core::tokenizer::rewritten::Tracking;
use crate::core::tokenizer::{Encoding, Options};

fn moved(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

impl Subword {
    pub fn encode(&self, text: &str, options: Options) -> Result<Encoding, Cause> {
        let (mut out, mut work) = (Encoding::default(), Work::default());
        self.words(text.as_bytes(), options, |part, source| {
            let mut push = |id, range| {
                let Range { start, end } = source(range);
                out.push(id, text.floor_char_boundary(start)..text.ceil_char_boundary(end));
            };
            match part {
                Part::Added(id, length) => push(id, 0..length),
                Part::Plain(word) => {
                    // The reference's offsets slip past a dropped character.
                    let kept = match &self.model {
                        Model::Bpe(bpe) if options.exact_offsets => bpe.kept(word),
                        _ => None,
                    };
                    let kept = Traced::of(word, kept);
                    self.model.tokens(word, &mut work, |id, range| push(id, kept.source(range)));
                }
            }
        })?;
        if let Some(keeps_prefix) = self.trims_offsets.filter(|_| !options.exact_offsets) {
            self.trim(text, &mut out, keeps_prefix);
        }
        Ok(out)
    }

    /// Leaves a token's spaces out of its offsets, as RoBERTa's post-processor does, which counts characters as bytes.
    fn trim(&self, text: &str, encoding: &mut Encoding, keeps_prefix: bool) {
        let is_space = |character: &char| character.is_whitespace() || *character == 'Ġ';
        for (index, (&id, range)) in encoding.ids.iter().zip(&mut encoding.offsets).enumerate() {
            let token = self.listing.spelling_unless_added(id).unwrap_or(&text[range.clone()]);
            let (leading, trailing) =
                (token.chars().take_while(is_space).count(), token.chars().rev().take_while(is_space).count());
            if !(keeps_prefix && leading == 1 && (index == 0 || range.start == 0)) {
                range.start = (range.start + leading).min(range.end);
            }
            range.end = range.end.saturating_sub(trailing).max(range.start);
            *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
        }
    }

    /// The merges of the piece that holds byte `at` of `text`; nothing if an added token is there, or this is no BPE.
    pub fn merges_at(&self, text: &str, at: usize, options: Options) -> Result<Option<Merges>, Cause> {
        let Model::Bpe(bpe) = &self.model else { return Ok(None) };
        let mut found = None;
        self.words(text.as_bytes(), Options { exact_offsets: true, ..options }, |part, source| {
            if let Part::Plain(word) = part
                && source(0..word.len()).contains(&at)
            {
                found = Some(word.to_vec());
            }
        })?;
        Ok(found.map(|word| bpe.merges_of(&word)))
    }

    /// Calls `each` with the added tokens, and with the pieces between them as the model is given them.
    fn words(&self, text: &[u8], options: Options, mut each: impl FnMut(Part<'_>, Source<'_>)) -> Result<(), Cause> {
        let tracking = Tracking::of(options);
        let mut bounds = Bounds::default();
        self.before_normalizer.split(text, options.specials_as_text, |outer, id| {
            if let Some(id) = id {
                each(Part::Added(id, outer.len()), &|range| moved(range, outer.start));
                return Ok(());
            }
            let raw = &text[outer.clone()];
            let clean = self.normalizer.trace(raw, tracking)?;
            self.after_normalizer.split(clean.text(), options.specials_as_text, |inner, id| {
                let source = |range| moved(clean.source(moved(range, inner.start)), outer.start);
                if let Some(id) = id {
                    each(Part::Added(id, inner.len()), &source);
                    return Ok(());
                }
                let spaced = self.spacer.trace(&clean.text()[inner.clone()], tracking)?;
                let start = (outer.start == 0 && inner.start == 0).then_some(raw);
                if !self.needs_prefix(spaced.text(), start)? {
                    return self.cut(spaced.text(), &mut bounds, &|range| source(spaced.source(range)), &mut each);
                }
                // The added space counts as the first character.
                let unprefixed =
                    |range: Range<usize>| source(spaced.source(range.start.saturating_sub(1)..range.end.max(2) - 1));
                self.cut(&[b" ", spaced.text()].concat(), &mut bounds, &unprefixed, &mut each)
            })
        })
    }

    fn cut(
        &self,
        text: &[u8],
        bounds: &mut Bounds,
        source: Source<'_>,
        each: &mut impl FnMut(Part<'_>, Source<'_>),
    ) -> Result<(), Cause> {
        let mut cut_at_seams = |whole: Range<usize>| {
            let text = &text[whole.clone()];
            self.cuts.batches(text, bounds, |bounds| {
                for &[start, end] in bounds.array_windows() {
                    let word = self.word(&text[start..end]);
                    each(Part::Plain(word), &|range| source(moved(range, whole.start + end - word.len())));
                }
            });
        };
        match &self.splitter {
            Some(splitter) => splitter.pieces(text, cut_at_seams)?,
            None => cut_at_seams(0..text.len()),
        }
        Ok(())
    }
}
