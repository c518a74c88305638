//! One token on each line: BERT's WordPiece, or a vocabulary of characters or words.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Format, read_text, tiktoken, tokenizer_json};
use crate::core::error::{At, Cause, Result};
use crate::core::json::Json;
use crate::core::tokenizer::lookup::{Cutting, Lookup, Unit, is_blank};
use crate::core::tokenizer::{Model, Pattern, Tokenizer};

const BERT_SPECIALS: [&str; 5] = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"];

pub fn starts_like_a_vocabulary(start: &str) -> bool {
    start
        .lines()
        .take(2)
        .any(|line| ["[UNK]", "<unk>", "[PAD]", "<pad>"].iter().any(|name| line.eq_ignore_ascii_case(name)))
}

pub fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    if tiktoken::is_rank_file(path) {
        return tiktoken::load(path, picked);
    }
    let entries = entries(&read_text(path)?);
    let has = |token: &str| entries.iter().any(|entry| entry == token);
    let has_inner_pieces = || entries.iter().any(|entry| entry.len() > 2 && entry.starts_with("##"));
    // Keras's lists begin with the padding, and d2l's with `<unk>`.
    let is_counted = entries.first().is_some_and(|first| first.is_empty() || first == "<unk>");
    if has("[UNK]") && !is_counted && (has_inner_pieces() || (has("[CLS]") && has("[SEP]"))) {
        let config = Json::read(&path.with_file_name("tokenizer_config.json")).unwrap_or_default();
        let tokenizer = tokenizer_json::parse(&word_pieces(&entries, &config).to_string()).at(path)?;
        return Ok(Tokenizer { format: Format::WordPiece, ..tokenizer });
    }
    let lookup = lookup(entries).at(path)?;
    Ok(Tokenizer::new(
        if lookup.cutting.unit == Unit::Word { Format::Words } else { Format::Characters },
        Model::Lookup(lookup),
    ))
}

/// A carriage return can be a token, so it ends a line only where it ends the first.
fn entries(text: &str) -> Vec<String> {
    let is_crlf = text.split('\n').next().is_some_and(|first| first.ends_with('\r'));
    let mut lines: Vec<_> =
        text.split('\n').map(|line| line.strip_suffix('\r').filter(|_| is_crlf).unwrap_or(line).to_owned()).collect();
    while lines.pop_if(|last| last.is_empty()).is_some() {}
    lines
}

fn lookup(mut entries: Vec<String>) -> Result<Lookup, Cause> {
    let unit = Lookup::unit_of(&entries);
    if unit == Unit::Character {
        for entry in entries.iter_mut().filter(|entry| *entry == "\\n") {
            *entry = "\n".into();
        }
    } else if let Some(index) =
        entries.iter().position(|entry| entry.contains(is_blank) && !entry.starts_with(['<', '[']))
    {
        return Err(Cause::NotOneToken { line: index + 1 });
    } else if entries.is_empty() {
        return Err(Cause::Empty);
    }
    Ok(Lookup::new(entries, Cutting { unit, letters_only: false }))
}

/// BERT's pipeline around the list.
pub fn word_pieces(entries: &[String], config: &Json) -> Value {
    let vocab: Map<_, _> =
        entries.iter().map(|entry| entry.trim_end().to_owned()).zip((0..).map(|id: u32| Value::from(id))).collect();
    let is_cased = entries
        .iter()
        .any(|entry| !entry.starts_with(['[', '<']) && entry.contains(|letter: char| letter.is_ascii_uppercase()));
    let added = |content: &&str| {
        let id = vocab.get(*content)?;
        Some(
            json!({ "id": id, "content": content, "single_word": false, "lstrip": false, "rstrip": false, "normalized": false, "special": true }),
        )
    };
    let frame = vocab.get("[CLS]").zip(vocab.get("[SEP]"));
    json!({
        "version": "1.0",
        "added_tokens": BERT_SPECIALS.iter().filter_map(added).collect::<Vec<_>>(),
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "strip_accents": config["strip_accents"].flag(),
            "handle_chinese_chars": config["tokenize_chinese_chars"].flag().unwrap_or(true),
            "lowercase": config["do_lower_case"].flag().unwrap_or(!is_cased),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": frame.map(|(first, last)| json!({ "type": "BertProcessing", "cls": ["[CLS]", first], "sep": ["[SEP]", last] })),
        "decoder": { "type": "WordPiece", "prefix": "##", "cleanup": true },
        "model": { "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": vocab },
    })
}
