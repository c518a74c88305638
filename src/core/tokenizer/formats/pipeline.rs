//! Which stages of a `tokenizer.json` the engine covers exactly. Each function gives nothing for one that it does not.

use base64::Engine as _;
use serde_json::Value;

use crate::core::tokenizer::bpe::{Behavior, GPT2, Splitter};
use crate::core::tokenizer::normalizer::{CharacterMap, Form, Step};

/// The stage itself, or those of a sequence under `key`.
pub fn stages<'a>(stage: &'a Value, key: &str) -> Vec<&'a Value> {
    match stage[key].as_array() {
        Some(inner) => inner.iter().flat_map(|stage| stages(stage, key)).collect(),
        None if stage.is_null() => Vec::new(),
        None => vec![stage],
    }
}

pub fn normalizer(normalizer: &Value) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for stage in stages(normalizer, "normalizers") {
        let flag = |name: &str| stage[name].as_bool();
        match stage["type"].as_str()? {
            "NFC" => steps.push(Step::Unicode(Form::Nfc)),
            "NFD" => steps.push(Step::Unicode(Form::Nfd)),
            "NFKC" => steps.push(Step::Unicode(Form::Nfkc)),
            "NFKD" => steps.push(Step::Unicode(Form::Nfkd)),
            "Lowercase" => steps.push(Step::Lowercase),
            "StripAccents" => steps.push(Step::StripCombiningMarks),
            "Nmt" => steps.push(Step::CleanForTranslation),
            "Strip" => steps.push(Step::Strip { left: flag("strip_left")?, right: flag("strip_right")? }),
            "Prepend" => {
                steps.push(Step::Prepend(stage["prepend"].as_str().filter(|prefix| !prefix.is_empty())?.into()))
            }
            "Replace" => steps.push(replacement(&stage["pattern"], stage["content"].as_str()?.into())?),
            "Precompiled" => {
                let blob = base64::engine::general_purpose::STANDARD.decode(stage["precompiled_charsmap"].as_str()?);
                steps.push(Step::MapGraphemes(CharacterMap::parse(&blob.ok()?)?));
            }
            "BertNormalizer" => {
                if flag("clean_text")? {
                    steps.push(Step::Clean);
                }
                if flag("handle_chinese_chars")? {
                    steps.push(Step::SpaceAroundHan);
                }
                if flag("strip_accents").or(flag("lowercase"))? {
                    steps.extend([Step::Unicode(Form::Nfd), Step::StripNonspacingMarks]);
                }
                if flag("lowercase")? {
                    steps.push(Step::Lowercase);
                }
            }
            _ => return None,
        }
    }
    Some(steps)
}

fn replacement(pattern: &Value, to: String) -> Option<Step> {
    if let Some(from) = pattern["String"].as_str() {
        return (!from.is_empty()).then(|| Step::Replace { from: from.into(), to });
    }
    match pattern["Regex"].as_str()? {
        " {2,}" if to == " " => Some(Step::Squeeze),
        source => {
            let pattern = Box::new(fancy_regex::Regex::new(source).ok()?);
            // An empty match has no place in the original.
            (!pattern.is_match("").ok()?).then_some(Step::ReplaceMatches { pattern, to })
        }
    }
}

/// The splitter, and whether a space goes before each text.
pub fn splitter(pre_tokenizer: &Value) -> Option<(Splitter, bool)> {
    let stages = stages(pre_tokenizer, "pretokenizers");
    let (bytes, before) = stages.split_last().filter(|(last, _)| last["type"] == "ByteLevel")?;
    let prefix_space = bytes["add_prefix_space"].as_bool()?;
    // After another stage, every piece would get the space.
    if prefix_space && !before.is_empty() {
        return None;
    }
    let mut patterns = split_patterns(before)?;
    if bytes["use_regex"] != false {
        patterns.push((GPT2.to_owned(), Behavior::Isolated));
    }
    Some((Splitter::from_stages(&patterns).ok()?, prefix_space))
}

/// Pre-tokenizers that only cut, each as a regular expression.
pub fn split_patterns(stages: &[&Value]) -> Option<Vec<(String, Behavior)>> {
    let pattern = |stage: &&Value| match stage["type"].as_str()? {
        "Digits" if stage["individual_digits"].as_bool()? => Some((r"\p{N}".to_owned(), Behavior::Isolated)),
        "Digits" => Some((r"\p{N}+".to_owned(), Behavior::Isolated)),
        "Whitespace" => Some((r"\w+|[^\w\s]+".to_owned(), Behavior::OnlyMatches)),
        "WhitespaceSplit" => Some((r"\S+".to_owned(), Behavior::OnlyMatches)),
        "Split" => {
            let behavior = match (stage["behavior"].as_str()?, stage["invert"].as_bool()?) {
                ("Isolated", _) => Behavior::Isolated,
                ("Contiguous", _) => Behavior::Contiguous,
                ("Removed", true) => Behavior::OnlyMatches,
                ("Removed", false) => Behavior::OnlyGaps,
                ("MergedWithPrevious", false) => Behavior::MergedWithPrevious,
                ("MergedWithNext", false) => Behavior::MergedWithNext,
                _ => return None,
            };
            let literal = stage["pattern"]["String"].as_str().map(regex::escape);
            Some((literal.or(stage["pattern"]["Regex"].as_str().map(str::to_owned))?, behavior))
        }
        _ => None,
    };
    stages.iter().map(pattern).collect()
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
