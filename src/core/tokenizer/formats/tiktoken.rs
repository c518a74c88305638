//! Rank files: `base64(bytes) rank` on each line, with an optional `encoding.json` beside them.

use std::path::Path;

use base64::Engine as _;

use super::{Format, known, read_text};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::tokenizer::bpe::{Splitter, Vocabulary};
use crate::core::tokenizer::{Pattern, Tokenizer};

fn entry(line: &str) -> Option<(Vec<u8>, u32)> {
    let (token, rank) = line.trim_end().rsplit_once([' ', '\t'])?;
    // Whisper's files write the empty token as bare padding.
    let token = Some(token.trim()).filter(|token| *token != "=").unwrap_or_default();
    Some((base64::engine::general_purpose::STANDARD.decode(token).ok()?, rank.parse().ok()?))
}

/// Llama 3 calls its rank file `tokenizer.model`, and tiktoken's cache gives no extension at all.
pub fn is_rank_file(path: &Path) -> bool {
    let head = files::head(path, 64).unwrap_or_default();
    files::text(&head).lines().take(3).filter_map(entry).map(|(_, rank)| rank).eq(0..3)
}

pub fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    let mut vocabulary = Vocabulary::default();
    for (line, number) in read_text(path)?.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let (token, rank) = entry(line).ok_or_else(|| Cause::BadRankLine { line: number }.at(path))?;
        if !vocabulary.table.insert(rank, &token) {
            return Err(Cause::BadId { token: line.to_owned() }.at(path));
        }
    }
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
    known::complete(Format::Tiktoken, vocabulary, picked).at(path)
}
