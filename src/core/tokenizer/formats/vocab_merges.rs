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
    let (lines, mut bytes) = (read_text(&list)?, Vec::new());
    let is_merge =
        |(line, number): &(&str, usize)| !(line.trim().is_empty() || (*number == 1 && line.starts_with("#version")));
    let merge = |(line, number): (&str, usize)| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [left, right] if number < RANK_LIMIT => byte_level::merge(&table, left, right, &mut bytes),
        _ => Err(Cause::BadMergeLine { line: number }),
    };
    let merges = lines.lines().zip(1..).filter(is_merge).map(merge).collect::<Result<_, _>>().at(&list)?;
    let vocabulary = Vocabulary {
        table,
        rule: Rule::List { merges, ignore_merges: false },
        added: added_beside(path),
        ..Vocabulary::default()
    };
    known::complete(Format::VocabMerges, vocabulary, picked).at(&vocab)
}

fn added_beside(path: &Path) -> Vec<Added> {
    let config = Json::read(&path.with_file_name("tokenizer_config.json")).unwrap_or_default();
    let added = |(id, token): &(String, Json)| {
        Some(Added { id: id.parse().ok()?, ..serde_json::from_str(&token.to_string()).ok()? })
    };
    config["added_tokens_decoder"].entries().iter().filter_map(added).collect()
}
