//! Rank files: `base64(bytes) rank` on each line, with an optional `encoding.json` beside them.

use std::path::Path;

use base64::Engine as _;

use super::llama::Llama;
use super::{Format, known, read_text};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::tokenizer::bpe::{Splitter, Table, Vocabulary};
use crate::core::tokenizer::{Pattern, Tokenizer};

fn entry(line: &str) -> Option<(Vec<u8>, u32)> {
    let (token, rank) = line.trim_end().rsplit_once([' ', '\t'])?;
    // Whisper's files write the empty token as bare padding.
    let token = Some(token.trim()).filter(|token| *token != "=").unwrap_or_default();
    Some((base64::engine::general_purpose::STANDARD.decode(token).ok()?, rank.parse().ok()?))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Llama 3 calls its rank file `tokenizer.model`, and tiktoken's cache gives no extension at all.
pub fn is_rank_file(path: &Path) -> bool {
    let head = files::head(path, 256).unwrap_or_default();
    lines(&files::text(&head))
        .filter(|line| !line.trim().is_empty())
        .take(3)
        .filter_map(entry)
        .map(|(_, rank)| rank)
        .eq(0..3)
}

fn table(text: &str) -> Result<Table, Cause> {
    let mut table = Table::default();
    for (line, number) in lines(text).zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let (token, rank) = entry(line).ok_or(Cause::BadRankLine { line: number })?;
        if !table.insert(rank, &token) {
            return Err(Cause::BadId { token: line.to_owned() });
        }
    }
    Ok(table)
}

pub fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    let mut vocabulary = Vocabulary { table: table(&read_text(path)?).at(path)?, ..Vocabulary::default() };
    let beside = path.with_file_name("encoding.json");
    if beside.is_there() {
        let encoding = Json::read(&beside)?;
        vocabulary.splitter =
            encoding["pattern"].text().map(|pattern| Splitter::from_regex(pattern, false)).transpose().at(&beside)?;
        for (content, id) in encoding["special_tokens"].entries() {
            let id = id
                .count()
                .and_then(|id| u32::try_from(id).ok())
                .ok_or_else(|| Cause::BadId { token: content.clone() }.at(&beside))?;
            vocabulary.added.push(known::special(content, id));
        }
    }
    match Llama::of(&vocabulary.table) {
        Some(llama) if vocabulary.added.is_empty() => llama.complete(vocabulary, picked).at(path),
        _ => known::complete(Format::Tiktoken, vocabulary, picked).at(path),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::{damaged_bytes, seeded};
    use crate::core::tokenizer::Options;

    #[test]
    fn a_damaged_llama_file_is_refused_or_runs() {
        proptest!(seeded(200), |(bytes in damaged_bytes(b"YQ== 0\nYg== 1\nYWI= 2\nYWJhYg== 3\n".to_vec()))| {
            if let Ok(table) = table(&String::from_utf8_lossy(&bytes)) {
                let tokenizer = Llama::Three.complete(Vocabulary { table, ..Vocabulary::default() }, None).unwrap();
                let ids = tokenizer.encode(b"abab<|eot_id|>", Options::default()).unwrap().ids;
                prop_assert!(tokenizer.decode(&ids).unwrap().ends_with(b"<|eot_id|>"));
            }
        });
    }
}
