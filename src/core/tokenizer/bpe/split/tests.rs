//! The hand-written splitters against the regular expressions that they stand for.

use proptest::prelude::*;

use super::*;
use crate::core::testing::{seeded, tricky_text};

fn pieces(splitter: &Splitter, text: &[u8]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    splitter.pieces(text, |piece| pieces.push(piece)).unwrap();
    pieces
}

/// Always by the batch, which short texts otherwise skip.
fn by_hand(pattern: Pattern, text: &str) -> Vec<Range<usize>> {
    // The text after a part must not matter.
    let (mut batch, twice) = (Batch::default(), text.repeat(2));
    assert_eq!(batch.fill(pattern, twice.as_bytes(), 0, &mut &[text.len()][..]), text.len());
    batch.bounds().windows(2).map(|piece| piece[0]..piece[1]).collect()
}

fn by_regex(source: &str) -> Splitter {
    Splitter::Regex(RegexSplit::backtracking(source, Behavior::Isolated).unwrap())
}

#[test]
fn each_pattern_cuts_like_its_regexes() {
    let single = SPELLINGS.map(|(pattern, source)| (pattern, vec![source]));
    let chains = [(Pattern::SmolLm2, vec![r"\p{N}", GPT2]), (Pattern::DeepSeek, deepseek::SPELLING.to_vec())];
    for (pattern, sources) in single.into_iter().chain(chains) {
        let reference = Splitter::Chain(sources.into_iter().map(by_regex).collect());
        proptest!(seeded(800), |(text in tricky_text())| {
            let expected = pieces(&reference, text.as_bytes());
            prop_assert_eq!(&by_hand(pattern, &text), &expected, "{:?}", pattern);
            prop_assert_eq!(&pieces(&Splitter::Known(pattern), text.as_bytes()), &expected, "{:?}", pattern);
        });
    }
}

#[test]
fn the_automaton_cuts_like_the_backtracking_engine() {
    let others = [
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,2}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+",
        r"(?i:ab)|^\s|\s+(?!\S)|\d$",
        r"\w+|[^\w\s]+",
    ];
    for source in SPELLINGS.map(|(_, source)| source).into_iter().chain(deepseek::SPELLING).chain(others) {
        assert!(automaton::Automaton::new(source).is_some(), "{source}");
        let (fast, reference) =
            (Splitter::Regex(RegexSplit::new(source, Behavior::Isolated).unwrap()), by_regex(source));
        proptest!(seeded(150), |(text in tricky_text())| {
            prop_assert_eq!(pieces(&fast, text.as_bytes()), pieces(&reference, text.as_bytes()), "{}", source);
        });
    }
    for needs_backtracking in [r"\w++a", r"a(?=b)", r"(a)\1", r"a*"] {
        assert!(automaton::Automaton::new(needs_backtracking).is_none(), "{needs_backtracking}");
    }
}

#[test]
fn the_portable_form_agrees_on_any_bytes() {
    proptest!(seeded(500), |(text in prop::collection::vec(prop_oneof![8 => 0..0x80u8, 1 => any::<u8>()], 1..150))| {
        for pattern in Pattern::NAMED {
            let (mut chosen, mut portable) = (Batch::default(), Batch::default());
            chosen.fill(pattern, &text, 0, &mut &[text.len()][..]);
            portable.fill_with(Masks::portable, pattern, &text, 0, &mut &[text.len()][..]);
            let next = |&at: &usize| (at < text.len()).then(|| scalar::piece_end(pattern, pattern.classes(), &text, at));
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
