//! The hand-written splitters against the regular expressions that they stand for.

use proptest::prelude::*;

use super::*;
use crate::core::testing::{seeded, tricky_text};

fn pieces(splitter: &Splitter, text: &[u8]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    splitter.pieces(text, |piece| pieces.push(piece)).unwrap();
    pieces
}

fn by_regex(source: &str) -> Splitter {
    Splitter::Regex { regex: Box::new(fancy_regex::Regex::new(source).unwrap()), keeps_gaps: true }
}

#[test]
fn each_pattern_cuts_like_its_regex() {
    for (pattern, source) in SPELLINGS {
        let reference = by_regex(source);
        proptest!(seeded(1200), |(text in tricky_text())| {
            prop_assert_eq!(pieces(&Splitter::Known(pattern), text.as_bytes()), pieces(&reference, text.as_bytes()), "{:?}", pattern);
        });
    }
}

#[test]
fn smollm2_is_gpt2_between_single_digits() {
    let (digits, gpt2) = (by_regex(r"\p{N}"), by_regex(GPT2));
    proptest!(seeded(1200), |(text in tricky_text())| {
        let text = text.as_bytes();
        let within = |part: Range<usize>| pieces(&gpt2, &text[part.clone()]).into_iter().map(move |piece| part.start + piece.start..part.start + piece.end);
        prop_assert_eq!(pieces(&Splitter::Known(Pattern::SmolLm2), text), pieces(&digits, text).into_iter().flat_map(within).collect::<Vec<_>>());
    });
}

#[test]
fn the_portable_form_agrees_on_any_bytes() {
    proptest!(seeded(500), |(text in prop::collection::vec(prop_oneof![8 => 0..0x80u8, 1 => any::<u8>()], 1..150))| {
        for pattern in Pattern::NAMED {
            let (mut chosen, mut portable) = (Batch::default(), Batch::default());
            chosen.fill(pattern, &text, 0);
            portable.fill_with(Masks::portable, pattern, &text, 0);
            let next = |&at: &usize| (at < text.len()).then(|| scalar::piece_end(pattern, &CLASSES, &text, at));
            prop_assert_eq!(chosen.bounds(), portable.bounds());
            prop_assert_eq!(chosen.bounds(), std::iter::successors(Some(0), next).collect::<Vec<_>>());
        }
    });
}

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
#[test]
fn neon_classifies_each_byte_in_each_place_as_the_portable_form_does() {
    for shift in 0..=u8::MAX {
        let block = std::array::from_fn(|place| (place as u8).wrapping_mul(37).wrapping_add(shift));
        // SAFETY: every such processor that runs a desktop system has NEON.
        assert_eq!(unsafe { Masks::neon(&block) }, Masks::portable(&block));
    }
}
