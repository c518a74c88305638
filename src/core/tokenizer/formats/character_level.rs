//! The stages of a `tokenizer.json` whose tokens are made of characters. Each function gives nothing for one that the
//! engine does not cover exactly.

use serde_json::Value;

use super::pipeline::{split_patterns, stages};
use crate::core::tokenizer::bpe::{Added, Splitter, Table};
use crate::core::tokenizer::normalizer::{MARK, Step};
use crate::core::tokenizer::subword::{Prefix, Words};

pub fn words(pre_tokenizer: &Value, normalizer: &[Step]) -> Option<Words> {
    let mut stages = stages(pre_tokenizer, "pretokenizers");
    // Gemma splits at spaces, after its normalizer has replaced them all.
    if matches!(normalizer.last(), Some(Step::Replace { from, to }) if from == " " && to == MARK) {
        stages.retain(|stage| {
            !(stage["type"] == "Split" && stage["pattern"]["String"] == " " && stage["invert"] == false)
        });
    }
    let kinds: Vec<_> = stages.iter().map(|stage| stage["type"].as_str()).collect::<Option<_>>()?;
    match kinds[..] {
        [] => Some(Words::Whole),
        ["BertPreTokenizer"] => Some(Words::AtBlanks { punctuation: true }),
        ["WhitespaceSplit"] => Some(Words::AtBlanks { punctuation: false }),
        ["Metaspace"] => metaspace(stages[0]).map(|(prefix, splits)| Words::Marked { prefix, splits }),
        ["WhitespaceSplit", "Metaspace"] => {
            (metaspace(stages[1])? == (Prefix::Always, true)).then_some(Words::MarkedAtBlanks)
        }
        _ => Splitter::from_stages(&split_patterns(&stages)?).ok().map(Words::Split),
    }
}

fn metaspace(stage: &Value) -> Option<(Prefix, bool)> {
    let prefix = match stage["prepend_scheme"].as_str().unwrap_or("always") {
        "never" => Prefix::Never,
        _ if stage["add_prefix_space"] == false => return None,
        "always" => Prefix::Always,
        "first" => Prefix::First,
        _ => return None,
    };
    (stage["replacement"] == MARK).then_some((prefix, stage["split"] != false))
}

/// The tokens of bytes, if every character can fall back to them. Gemma 2 has a tab in place of `<0x09>`.
pub fn byte_fallback(table: &Table, is_unigram: bool) -> Option<Box<[u32; 256]>> {
    let mut ids = Box::new([0; 256]);
    for byte in 0..=u8::MAX {
        let own = table.id(&[byte]).filter(|_| !is_unigram && byte != b' ');
        ids[usize::from(byte)] = table.id(format!("<0x{byte:02X}>").as_bytes()).or(own)?;
    }
    Some(ids)
}

/// Gives added tokens their ids as the reference does: the vocabulary's where it has them, and otherwise the next free ones.
pub fn register(table: &mut Table, listed: &[Added]) -> Option<Vec<Added>> {
    let mut added = Vec::new();
    let mut next_id = table.iter().count() as u32;
    let mut seen = foldhash::HashSet::default();
    for token in listed.iter().filter(|token| !token.content.is_empty()) {
        let known = table.id(token.content.as_bytes());
        if !seen.insert(&token.content)
            || (known.is_none() && !table.insert_unreachable(next_id, token.content.as_bytes()))
        {
            return None;
        }
        added.push(Added { id: known.unwrap_or(next_id), ..token.clone() });
        next_id += u32::from(known.is_none());
    }
    Some(added)
}
