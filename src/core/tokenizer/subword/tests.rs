//! The engine against the `tokenizers` crate, on pipelines put together at random.

use std::collections::BTreeMap;

use base64::Engine as _;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::core::testing::{seeded, tricky_text};
use crate::core::tokenizer::library::Library;
use crate::core::tokenizer::testing::assert_queued_alike;
use crate::core::tokenizer::view::View;
use crate::core::tokenizer::{Model, Options, Tokenizer};

/// A precompiled map in which every node has a block of its own for its children.
fn precompiled() -> Value {
    let rules = [
        ("e\u{301}", "é"),
        ("™", "TM"),
        ("ﬁ", "fi"),
        ("\x1c", ""),
        ("\r", " "),
        ("\n", " "),
        ("，", ","),
        ("ʰ", "h"),
        ("½", "1⁄2"),
        ("\u{200b}", " "),
    ];
    let (mut units, mut replacements) = (vec![0u32; 512], String::new());
    units[0] = 256 << 10;
    for (old, new) in rules {
        let mut node = 0;
        for byte in old.bytes() {
            node ^= (units[node] >> 10) as usize ^ usize::from(byte);
            if units[node] == 0 {
                units[node] = ((node ^ units.len()) as u32) << 10 | u32::from(byte);
                units.extend([0; 256]);
            }
        }
        units[node] |= 1 << 8;
        let leaf = node ^ (units[node] >> 10) as usize;
        units[leaf] = 1 << 31 | replacements.len() as u32;
        replacements.extend([new, "\0"]);
    }
    let mut blob: Vec<u8> = [units.len() as u32 * 4].iter().chain(&units).flat_map(|unit| unit.to_le_bytes()).collect();
    blob.extend(replacements.bytes());
    json!({ "type": "Precompiled", "precompiled_charsmap": base64::engine::general_purpose::STANDARD.encode(blob) })
}

fn normalizers() -> Vec<Value> {
    let kind = |name: &str| json!({ "type": name });
    let bert = |lowercase: bool| json!({ "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": lowercase });
    let replace = |by: &str, old: &str, new: &str| json!({ "type": "Replace", "pattern": { by: old }, "content": new });
    let strip = |left: bool| json!({ "type": "Strip", "strip_left": left, "strip_right": true });
    let (prepend, mark) = (json!({ "type": "Prepend", "prepend": "▁" }), replace("String", " ", "▁"));
    let sequences = [
        vec![],
        vec![mark.clone()],
        vec![prepend.clone(), mark.clone()],
        vec![strip(true), mark, prepend],
        vec![bert(true)],
        vec![bert(false), kind("NFC")],
        vec![kind("Nmt"), kind("NFKC"), replace("Regex", " {2,}", " ")],
        vec![replace("String", "--", "-"), kind("NFKD"), kind("StripAccents"), kind("Lowercase")],
        vec![precompiled()],
        vec![precompiled(), strip(false), replace("Regex", " {2,}", "▁")],
    ];
    sequences.map(|steps| json!({ "type": "Sequence", "normalizers": steps })).into()
}

fn pre_tokenizers() -> Vec<Value> {
    let kind = |name: &str| json!({ "type": name });
    let metaspace = |scheme: &str, split: bool| json!({ "type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split });
    let split = |pattern: &str, behavior: &str| json!({ "type": "Split", "pattern": { "Regex": pattern }, "behavior": behavior, "invert": false });
    let sequences = [
        vec![],
        vec![
            json!({ "type": "Split", "pattern": { "String": " " }, "behavior": "MergedWithPrevious", "invert": false }),
        ],
        vec![metaspace("always", true)],
        vec![metaspace("first", false)],
        vec![metaspace("never", true)],
        vec![kind("WhitespaceSplit"), metaspace("always", true)],
        vec![kind("WhitespaceSplit")],
        vec![kind("BertPreTokenizer")],
        vec![kind("Whitespace"), json!({ "type": "Digits", "individual_digits": false })],
        vec![split("[ ▁]", "MergedWithNext"), split(r"\p{P}", "Contiguous"), split("b", "Removed")],
    ];
    sequences.map(|stages| json!({ "type": "Sequence", "pretokenizers": stages })).into()
}

/// The characters of `sample`, and what comes of joining random neighbours in it.
fn grown(sample: &str, picks: &[Index]) -> (Vec<String>, Vec<[String; 2]>) {
    let mut parts: Vec<String> = "▁a".chars().chain(sample.replacen(' ', "▁", 9).chars()).map(String::from).collect();
    let (mut tokens, mut merges) = (parts.clone(), Vec::new());
    for pick in picks.iter().take(parts.len() - 1) {
        let at = pick.index(parts.len() - 1);
        let pair = [parts[at].clone(), parts.remove(at + 1)];
        parts[at] = pair.concat();
        tokens.push(pair.concat());
        merges.push(pair);
    }
    (tokens, merges)
}

fn model(kind: usize, flags: [bool; 3], drops: bool, sample: &str, picks: &[Index]) -> Value {
    let (mut tokens, merges) = grown(sample, picks);
    tokens.push("<L>".into());
    if kind == 1 {
        tokens.extend(tokens.clone().iter().map(|token| format!("##{token}")));
    } else if flags[0] {
        tokens.extend((0..=255).map(|byte| format!("<0x{byte:02X}>")));
    }
    tokens.sort();
    tokens.dedup();
    let ids: BTreeMap<_, _> = tokens.iter().zip(0..).collect();
    // Few scores, so that paths tie, or would if tenths were not rounded.
    let score = |id: u32| -f64::from(id * 7 % 5 + 1) / if flags[1] { 1.0 } else { 10.0 };
    let scored: Vec<_> = ids.iter().map(|(token, id)| json!([token, score(*id)])).collect();
    match kind {
        0 => {
            json!({ "type": "BPE", "vocab": ids, "merges": merges, "unk_token": (!drops).then_some("<L>"), "byte_fallback": flags[0], "fuse_unk": flags[1], "ignore_merges": flags[2] })
        }
        1 => {
            json!({ "type": "WordPiece", "vocab": ids, "unk_token": "<L>", "continuing_subword_prefix": "##", "max_input_chars_per_word": 12 })
        }
        _ => json!({ "type": "Unigram", "vocab": scored, "unk_id": ids[&"<L>".to_owned()], "byte_fallback": flags[0] }),
    }
}

fn added_tokens(some_are_normalized: bool) -> Value {
    let added = |content: &str, special: bool, strips: bool, normalized: bool| json!({ "id": 0, "content": content, "special": special, "single_word": false, "lstrip": strips, "rstrip": false, "normalized": normalized });
    json!([
        added("<L>", true, false, false),
        added("<LR>", true, true, false),
        added("\t", false, false, false),
        added("xyz", false, false, some_are_normalized)
    ])
}

#[test]
fn every_family_gives_the_ids_offsets_and_text_of_the_reference() {
    let stages = (select(normalizers()), select(pre_tokenizers()), 0..3usize, any::<[bool; 3]>(), any::<bool>());
    let texts = (tricky_text(), prop::collection::vec(any::<Index>(), 0..60), prop::collection::vec(tricky_text(), 3));
    proptest!(seeded(300), |((normalizer, pre_tokenizer, kind, flags, late) in stages, (sample, picks, others) in texts, specials_as_text: bool, add_special: bool)| {
        let trims = kind == 1 && flags[2] && pre_tokenizer.to_string().contains("Bert");
        let drops = picks.len() % 3 == 0 && !pre_tokenizer.to_string().contains("Metaspace");
        let file = json!({
            "added_tokens": added_tokens(late), "normalizer": normalizer, "pre_tokenizer": pre_tokenizer, "model": model(kind, flags, drops, &sample, &picks),
            "post_processor": { "type": "RobertaProcessing", "cls": ["<L>", 1], "sep": ["<R>", 2], "trim_offsets": trims, "add_prefix_space": flags[0] },
            "decoder": { "type": "Metaspace", "replacement": "▁" },
        }).to_string();
        let (ours, reference) = (Tokenizer::from_json(&file).unwrap(), Library::parse(&file).unwrap());
        prop_assert!(matches!(ours.model, Model::Subword(_)));
        prop_assert_eq!(ours.tokens(), reference.tokens());
        assert_queued_alike(&ours, &others);
        let (options, mut ids) = (Options { specials_as_text, add_special, ..Options::default() }, Vec::new());
        for text in others.iter().chain([&sample, &sample.repeat(3)]) {
            let expected = reference.encode(text, options, true).unwrap();
            prop_assert_eq!(&ours.encode(text.as_bytes(), options).unwrap(), &expected, "{:?}", text);
            ours.session().ids(text.as_bytes(), options, &mut ids).unwrap();
            prop_assert_eq!(&ids, &expected.ids, "{:?}", text);
            prop_assert_eq!(ours.decode(&ids).unwrap(), reference.decode(&ids).unwrap().into_bytes());
            let view = View::new(&ours, text, options).unwrap();
            prop_assert_eq!(&view.ids, &ids);
            prop_assert_eq!(&view.clusters.iter().map(|cluster| &text[cluster.bytes()]).collect::<String>(), text);
        }
    });
}

#[test]
fn merges_are_stepped_from_characters() {
    let vocab = json!({ "<unk>": 0, "▁": 1, "中": 2, "文": 3, "中文": 4, "▁中文": 5 });
    let file = json!({
        "normalizer": { "type": "Replace", "pattern": { "String": " " }, "content": "▁" },
        "model": { "type": "BPE", "vocab": vocab, "merges": ["中 文", "▁ 中文"], "unk_token": "<unk>" },
    });
    let tokenizer = Tokenizer::from_json(&file.to_string()).unwrap();
    let merges = tokenizer.merges_at("文 中文", 4, Options::default()).unwrap().unwrap();
    assert_eq!((merges.bytes, merges.starts, merges.steps), (" 中文".into(), vec![0, 1, 4], vec![(0, 4), (1, 1)]));
}
