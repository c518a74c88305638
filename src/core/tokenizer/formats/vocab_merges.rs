//! `vocab.json` with `merges.txt`, also under GPT-2's original names.

use std::path::Path;

use super::{Format, byte_level, known, read_text, tokenizer_json};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::json::Json;
use crate::core::tokenizer::bpe::{Added, RANK_LIMIT, Rule, Vocabulary};
use crate::core::tokenizer::{Pattern, Tokenizer};

const PAIRS: [[&str; 2]; 2] = [["vocab.json", "merges.txt"], ["encoder.json", "vocab.bpe"]];

pub fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    let name = files::name(path);
    let pair_of =
        |pair: &[&str; 2]| {
            let own = pair.iter().find(|ending| name.to_lowercase().ends_with(*ending))?;
            let stem = name.get(..name.len() - own.len())?;
            Some(pair.map(
                |ending| if ending == *own { path.to_owned() } else { path.with_file_name([stem, ending].concat()) },
            ))
        };
    let [vocab, list] = PAIRS.iter().find_map(pair_of).ok_or_else(|| Cause::NoVocabulary.at(path))?;
    let text = read_text(&vocab)?;
    // People also save a whole pipeline under this name.
    if text.contains("\"pre_tokenizer\"") && text.contains("\"added_tokens\"") {
        return tokenizer_json::parse(&text).at(&vocab);
    }
    let table = byte_level::table(&text).at(&vocab)?;
    if table.id(b" ").is_none() || text.contains("</w>\"") {
        return Err(Cause::NotByteLevel.at(&vocab));
    }
    let lines = read_text(&list)?;
    let mut bytes = Vec::new();
    let is_merge =
        |(line, number): &(&str, usize)| !(line.trim().is_empty() || (*number == 1 && line.starts_with("#version")));
    let merge = |(line, number): (&str, usize)| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [left, right] if number < RANK_LIMIT => byte_level::merge(&table, left, right, &mut bytes),
        _ => Err(Cause::BadMergeLine { line: number }),
    };
    let merges = lines.lines().zip(1..).filter(is_merge).map(merge).collect::<Result<_, _>>().at(&list)?;
    let config = Json::read(&path.with_file_name("tokenizer_config.json")).unwrap_or_default();
    let listed = added_in(&config);
    let vocabulary = Vocabulary {
        table,
        rule: Rule::List { merges, ignore_merges: false },
        added: if listed.is_empty() { added_in_old_file(path) } else { listed },
        prefix_space: config["add_prefix_space"].flag() == Some(true),
        ..Vocabulary::default()
    };
    let tokenizer = known::complete(Format::VocabMerges, vocabulary, picked).at(&vocab)?;
    Ok(Tokenizer { frame: frame(&tokenizer, &config), ..tokenizer })
}

/// RoBERTa's and BART's tokenizers always put BOS and EOS around a text; the others only if asked to.
fn frame(tokenizer: &Tokenizer, config: &Json) -> (Vec<u32>, Vec<u32>) {
    let class = config["tokenizer_class"].text().unwrap_or_default();
    let always = ["Roberta", "Bart", "Longformer", "LED"].iter().any(|family| class.starts_with(family));
    let end = |name: &str, usual: &str| {
        let named = &config[format!("{name}_token").as_str()];
        let content = named.text().or(named["content"].text()).unwrap_or(if always { usual } else { "<|endoftext|>" });
        let is_added = always || config[format!("add_{name}_token").as_str()].flag() == Some(true);
        if !is_added {
            return Vec::new();
        }
        let token = tokenizer.tokens().iter().find(|token| token.spelling == content);
        token.map(|token| token.id).into_iter().collect()
    };
    (end("bos", "<s>"), end("eos", "</s>"))
}

/// Older versions of `transformers` keep them apart, and do not say which are special.
fn added_in_old_file(path: &Path) -> Vec<Added> {
    let listed = Json::read(&path.with_file_name("added_tokens.json")).unwrap_or_default();
    let specials = Json::read(&path.with_file_name("special_tokens_map.json")).unwrap_or_default().to_string();
    let added = |(content, id): &(String, Json)| {
        let special = specials.contains(&Json::Text(content.clone()).to_string());
        Some(Added { id: id.count()?.try_into().ok()?, content: content.clone(), special, ..Added::default() })
    };
    listed.entries().iter().filter_map(added).collect()
}

fn added_in(config: &Json) -> Vec<Added> {
    let added = |(id, token): &(String, Json)| {
        Some(Added { id: id.parse().ok()?, ..serde_json::from_str(&token.to_string()).ok()? })
    };
    config["added_tokens_decoder"].entries().iter().filter_map(added).collect()
}
