//! The engine against the `tokenizers` crate, on the same files.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::core::testing::{seeded, tricky_text};
use crate::core::tokenizer::library::Library;
use crate::core::tokenizer::testing::assert_queued_alike;
use crate::core::tokenizer::view::View;
use crate::core::tokenizer::{Options, Tokenizer};

#[test]
fn the_engine_gives_the_ids_and_offsets_of_the_reference() {
    let roberta = json!({ "type": "RobertaProcessing", "cls": ["<L>", 270], "sep": ["<R>", 271], "trim_offsets": true, "add_prefix_space": false });
    let by_regex = json!({ "type": "Sequence", "pretokenizers": [
        { "type": "Split", "pattern": { "Regex": r"\p{L}{1,3}| +" }, "behavior": "Isolated", "invert": false },
        { "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false },
    ] });
    let chain = json!({ "type": "Sequence", "pretokenizers": [
        { "type": "Split", "pattern": { "String": "_" }, "behavior": "Removed", "invert": false },
        { "type": "Digits", "individual_digits": false },
        { "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": true },
    ] });
    let variants = [
        vec![],
        vec![("/model/ignore_merges", json!(true))],
        vec![("/pre_tokenizer/add_prefix_space", json!(true))],
        vec![("/pre_tokenizer", by_regex)],
        vec![("/pre_tokenizer", chain)],
        vec![(
            "/normalizer",
            json!({ "type": "Sequence", "normalizers": [{ "type": "NFKC" }, { "type": "Lowercase" }] }),
        )],
        vec![
            ("/post_processor", roberta),
            ("/normalizer", Value::Null),
            ("/added_tokens/2/lstrip", json!(false)),
            ("/added_tokens/3/rstrip", json!(false)),
            ("/added_tokens/4/lstrip", json!(false)),
            ("/added_tokens/4/rstrip", json!(false)),
        ],
    ];
    for changes in variants {
        let mut file: Value =
            serde_json::from_str(include_str!("../../../../tests/fixtures/tiny/tokenizer.json")).unwrap();
        for (place, value) in changes {
            *file.pointer_mut(place).unwrap() = value;
        }
        let ours = Tokenizer::from_json(&file.to_string()).unwrap();
        let reference = Library::parse(&file.to_string()).unwrap();
        assert!(ours.engine().is_some());
        proptest!(seeded(20), |(texts in prop::collection::vec(tricky_text(), 0..60))| assert_queued_alike(&ours, &texts));
        proptest!(seeded(300), |(text in tricky_text(), specials_as_text: bool, add_special: bool)| {
            let options = Options { specials_as_text, add_special, ..Options::default() };
            let encoding = ours.encode(text.as_bytes(), options).unwrap();
            prop_assert_eq!(ours.session().count(text.as_bytes(), options).unwrap(), encoding.ids.len());
            prop_assert_eq!(encoding, reference.encode(&text, options, true).unwrap());
        });
    }
}

#[test]
fn an_accent_that_joins_its_letter_is_not_shown_as_dropped() {
    let tokenizer = Tokenizer::from_json(include_str!("../../../../tests/fixtures/tiny/tokenizer.json")).unwrap();
    for text in ["e\u{301}", "cafe\u{301} x", "\u{1112}\u{1161}\u{11ab}!"] {
        let view = View::new(&tokenizer, text, Options::default()).unwrap();
        assert!(view.clusters.iter().all(|cluster| !cluster.tokens.is_empty()), "{:?}", view.clusters);
        assert_eq!(view.clusters.iter().map(|cluster| &text[cluster.bytes()]).collect::<String>(), text);
    }
}
