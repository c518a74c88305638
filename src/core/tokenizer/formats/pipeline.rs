//! Which stages of a `tokenizer.json` the engine covers exactly. Each function gives nothing for one that it does not.

use serde_json::Value;

use crate::core::tokenizer::bpe::{Pattern, Splitter};

/// The stage itself, or those of a sequence under `key`.
fn stages<'a>(stage: &'a Value, key: &str) -> Vec<&'a Value> {
    match stage[key].as_array() {
        Some(inner) => inner.iter().flat_map(|stage| stages(stage, key)).collect(),
        None if stage.is_null() => Vec::new(),
        None => vec![stage],
    }
}

pub fn is_nfc(normalizer: &Value) -> Option<bool> {
    let stages = stages(normalizer, "normalizers");
    stages.iter().all(|stage| stage["type"] == "NFC").then_some(!stages.is_empty())
}

/// The splitter, and whether a space goes before each text.
pub fn splitter(pre_tokenizer: &Value) -> Option<(Splitter, bool)> {
    let stages = stages(pre_tokenizer, "pretokenizers");
    let (bytes, before) = stages.split_last().filter(|(last, _)| last["type"] == "ByteLevel")?;
    let (prefix_space, uses_regex) = (bytes["add_prefix_space"].as_bool()?, bytes["use_regex"] != false);
    let splitter = match (before, uses_regex, prefix_space) {
        ([], true, _) => Splitter::Known(Pattern::Gpt2),
        ([digits], true, false) if digits["type"] == "Digits" && digits["individual_digits"] == true => {
            Splitter::Known(Pattern::SmolLm2)
        }
        ([split], false, false) if split["type"] == "Split" => {
            let keeps_gaps = match (split["behavior"].as_str()?, split["invert"].as_bool()?) {
                ("Isolated", _) => true,
                ("Removed", true) => false,
                _ => return None,
            };
            Splitter::from_regex(split["pattern"]["Regex"].as_str()?, keeps_gaps).ok()?
        }
        _ => return None,
    };
    Some((splitter, prefix_space))
}

#[derive(Default)]
pub struct Finish {
    pub before: Vec<u32>,
    pub after: Vec<u32>,
    pub trims_offsets: Option<bool>,
}

pub fn finish(post_processor: &Value) -> Option<Finish> {
    let mut finish = Finish::default();
    let id = |value: &Value| u32::try_from(value.as_u64()?).ok();
    for stage in stages(post_processor, "processors") {
        if stage["trim_offsets"] == true {
            finish.trims_offsets = Some(stage["add_prefix_space"] == true);
        }
        let (before, after) = match stage["type"].as_str()? {
            "ByteLevel" => continue,
            "RobertaProcessing" | "BertProcessing" => (vec![id(&stage["cls"][1])?], vec![id(&stage["sep"][1])?]),
            "TemplateProcessing" => {
                let ids = |items: &[Value]| {
                    let lists = items
                        .iter()
                        .map(|item| stage["special_tokens"][item["SpecialToken"]["id"].as_str()?]["ids"].as_array());
                    lists.collect::<Option<Vec<_>>>()?.into_iter().flatten().map(id).collect::<Option<Vec<_>>>()
                };
                let template = stage["single"].as_array()?;
                let text = template.iter().position(|item| item["Sequence"].is_object())?;
                (ids(&template[..text])?, ids(&template[text + 1..])?)
            }
            _ => return None,
        };
        finish.before.splice(..0, before);
        finish.after.extend(after);
    }
    Some(finish)
}
