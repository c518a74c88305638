//! Holds the languages to each other, and to the code.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::*;
use crate::core::error::Cause;

/// Each key, with the values that its message mentions.
fn messages(lang: Lang) -> BTreeMap<String, BTreeSet<String>> {
    let start = Regex::new(r"^(\w+) =").unwrap();
    let variable = Regex::new(r"\{ \$(\w+)").unwrap();
    let mut messages = BTreeMap::<_, BTreeSet<_>>::new();
    for source in lang.sources() {
        assert!(FluentResource::try_new(source.to_owned()).is_ok(), "syntax error near {:?}", source.lines().next());
        let mut key = String::new();
        for line in source.lines() {
            if let Some(found) = start.captures(line) {
                key = found[1].to_owned();
                assert!(messages.insert(key.clone(), BTreeSet::new()).is_none(), "{key} stands twice");
            }
            for found in variable.captures_iter(line) {
                messages.get_mut(&key).unwrap().insert(found[1].to_owned());
            }
        }
    }
    messages
}

#[test]
fn both_languages_have_the_same_keys_and_values() {
    let english = messages(Lang::English);
    let chinese = messages(Lang::Chinese);
    let differing: Vec<_> =
        english.keys().chain(chinese.keys()).filter(|key| english.get(*key) != chinese.get(*key)).collect();
    assert!(english.len() > 100 && differing.is_empty(), "{differing:?}");
}

#[test]
fn every_key_that_the_code_names_exists() {
    let call = Regex::new(r#"(?:\.say\(|say!\(\s*[\w.]+,\s*)"(\w+)""#).unwrap();
    let sources = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().flatten();
    let code: String = sources.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()).collect();
    let named: Vec<_> = call.captures_iter(&code).map(|found| found[1].to_owned()).filter(|key| key != "key").collect();
    let missing: Vec<_> = named.iter().filter(|key| !Lang::English.knows(key)).collect();
    assert!(named.len() > 50 && missing.is_empty(), "{missing:?}");
}

fn assert_told<T: Coded>(needs_fix: bool) {
    for lang in Lang::ALL {
        let messages = messages(lang);
        for (code, fields) in T::ALL {
            let key = [T::PREFIX, code].concat();
            let fields: BTreeSet<_> = fields.iter().map(|field| (*field).to_owned()).collect();
            assert_eq!(messages.get(&key), Some(&fields), "{key}");
            let fix = lang.bundle().get_message(&key).unwrap().get_attribute("fix");
            assert_eq!(fix.is_some(), needs_fix, "{key}");
        }
    }
}

#[test]
fn every_code_has_its_sentence_and_next_step() {
    assert_told::<Cause>(true);
    assert_told::<crate::core::disk::Keep>(false);
    assert_told::<crate::core::check::Issue>(true);
    assert_told::<crate::core::episodes::Fault>(true);
    assert_told::<crate::core::flags::Reason>(false);
    assert_told::<crate::core::check::Evidence>(false);
    assert_told::<crate::core::check::Unchecked>(false);
    assert_told::<crate::core::tokenizer::Oddity>(false);
}

#[test]
fn a_locale_tag_gives_its_language() {
    assert_eq!(Lang::from_tag("zh_TW.UTF-8"), Some(Lang::Chinese));
    assert_eq!(Lang::from_tag("en-GB"), Some(Lang::English));
    assert_eq!(Lang::from_tag("de"), None);
}
