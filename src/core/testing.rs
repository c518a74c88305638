//! What the property tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// `sound` with a few bytes changed, dropped or repeated.
pub fn damaged_bytes(sound: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), 0..13u8, b'0'..=b'9', b'a'..=b'z', Just(0xff)];
    prop::collection::vec((any::<prop::sample::Index>(), byte, 0..8), 1..4).prop_map(move |changes| {
        let mut bytes = sound.clone();
        for (place, byte, how) in changes {
            let at = place.index(bytes.len());
            match how {
                0 => drop(bytes.remove(at)),
                1 => bytes.insert(at, bytes[at]),
                _ => bytes[at] = byte,
            }
        }
        bytes
    })
}

/// Text made of what tokenizers stumble over: mostly ASCII in some cases, mixed in others.
pub fn tricky_text() -> impl Strategy<Value = String> {
    const ASCII: &[&str] = &[
        " ", " ", "  ", "\n", "\r\n", "\t", "\x0b", "\x1c", "'", "'s", "'S", "'ll", "'rE", "'d", "a", "ab", "abc",
        "xyz", "Ab", "B", "word", "1", "234", "!", "/", "--", "_", "<|a|>", "<|b|>", "<L>", "<R>", "<LR>",
    ];
    const WIDE: &[&str] = &[
        "中",
        "文字",
        "，",
        "\u{3000}",
        "\u{a0}",
        "\u{85}",
        "é",
        "e\u{301}",
        "\u{301}",
        "\u{323}",
        "ſ",
        "ǅ",
        "ʰ",
        "Я",
        "½",
        "٣",
        "😀",
        "𠀀",
        "\u{e0100}",
        "café",
        "cafe\u{301}",
        "naïve",
        "한",
        "\u{1112}\u{1161}",
        "\u{212b}",
        "\u{344}",
        "か",
        "\u{3099}",
        "・",
        "\u{3040}",
        "\u{200b}",
        "\u{200d}",
        "▁",
        "İ",
        "ﬁ",
        "™",
        "\u{fffd}",
        "\u{600}",
    ];
    let of = |parts: Vec<&'static str>| {
        prop::collection::vec(prop::sample::select(parts), 0..70).prop_map(|parts| parts.concat())
    };
    prop_oneof![of(ASCII.to_vec()), of([ASCII, WIDE].concat())]
}
