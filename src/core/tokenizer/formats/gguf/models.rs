//! A tokenizer for each value of `tokenizer.ggml.model`.

use serde_json::{Map, Value, json};

use super::listing::{Listing, NORMAL, per_token};
use super::metadata::{Metadata, damaged};
use super::splits::Split;
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::tokenizer::bpe::{Added, Engine, Merge, RANK_LIMIT, Rule, Splitter, Table, Vocabulary};
use crate::core::tokenizer::formats::scored::{Piece, Scored};
use crate::core::tokenizer::formats::{byte_level, lines, tokenizer_json};
use crate::core::tokenizer::{Format, Model, Pattern, Tokenizer, spelling};

const MERGES: &str = "tokenizer.ggml.merges";

/// `gpt2`. Where the file names no split, llama.cpp guesses, and here the user picks.
pub fn byte_level(metadata: &Metadata, listing: &Listing<'_>, picked: Option<Pattern>) -> Result<Tokenizer, Cause> {
    let name = metadata.text("tokenizer.ggml.pre")?.filter(|name| !matches!(*name, "" | "default"));
    let split = name.and_then(Split::named);
    let splitter = match (split, name, picked) {
        (Some(split), ..) => Some(split.splitter()?),
        (None, Some(name), None) => return Err(Cause::UnknownSplit { name: name.to_owned() }),
        (None, _, picked) => picked.map(Splitter::Known),
    };
    let table = table(listing)?;
    let merges = merges(metadata, &table)?;
    let vocabulary = Vocabulary {
        table,
        rule: Rule::List { merges, ignore_merges: split.is_some_and(|split| split.ignores_merges) },
        added: listing.added(),
        splitter,
        nfc: metadata.flag("tokenizer.ggml.normalizer.nfc")? == Some(true),
        ..Vocabulary::default()
    };
    let frame = listing.frame(metadata, split.is_some_and(|split| split.adds_bos), false)?;
    let tokenizer = Tokenizer::new(Format::Gguf, Model::Engine(Box::new(Engine::new(vocabulary)?)));
    Ok(Tokenizer { frame, pattern_is_open: split.is_none(), ..tokenizer })
}

fn table(listing: &Listing<'_>) -> Result<Table, Cause> {
    let last_normal = listing.kinds.iter().rposition(|&kind| kind == NORMAL).unwrap_or(0);
    let mut table = Table::default();
    let mut bytes = Vec::new();
    for (id, token) in (0..).zip(listing.tokens) {
        bytes.clear();
        // A token that was added after the vocabulary is plain text, also where it could be read as spelled bytes.
        let is_appended = listing.is_added(id) && id as usize > last_normal;
        let fits = if !is_appended && spelling::read(token, &mut bytes) {
            table.insert(id, &bytes)
        } else {
            table.insert_unreachable(id, token.as_bytes())
        };
        if !fits {
            return Err(Cause::BadId { token: token.clone() });
        }
    }
    Ok(table)
}

/// The left half may itself begin with a space.
fn halves(merge: &str) -> Result<(&str, &str), Cause> {
    let space = merge.char_indices().skip(1).find(|(_, character)| *character == ' ');
    let (at, _) = space.ok_or_else(|| Cause::BadMerge { merge: merge.to_owned() })?;
    Ok((&merge[..at], &merge[at + 1..]))
}

/// Of a merge that stands twice, the first counts.
fn merges(metadata: &Metadata, table: &Table) -> Result<Vec<Merge>, Cause> {
    let listed = metadata.texts(MERGES)?;
    if listed.len() >= RANK_LIMIT {
        return Err(damaged(MERGES));
    }
    let mut merges = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let mut bytes = Vec::new();
    for merge in listed {
        let (left, right) = halves(merge)?;
        let merge = byte_level::merge(table, left, right, &mut bytes)?;
        if seen.insert((merge.left, merge.right)) {
            merges.push(merge);
        }
    }
    Ok(merges)
}

/// `llama` is SentencePiece's BPE, and `t5` its Unigram.
pub fn by_scores(metadata: &Metadata, listing: &Listing<'_>, is_unigram: bool) -> Result<Tokenizer, Cause> {
    let scores = per_token(metadata, "tokenizer.ggml.scores", listing.tokens.len())?;
    let piece = |(id, text): (usize, &String)| Piece {
        text: text.clone(),
        score: scores.map_or(0.0, |scores| scores[id] as f32),
        kind: listing.kinds[id],
    };
    let mut scored = Scored {
        pieces: listing.tokens.iter().enumerate().map(piece).collect(),
        is_unigram,
        adds_space: metadata.flag("tokenizer.ggml.add_space_prefix")?.unwrap_or(!is_unigram),
        finds_specials: true,
        taking_space: listing.added().iter().filter(|added| added.rstrip).map(|added| added.id).collect(),
        ..Scored::default()
    };
    if is_unigram {
        scored.squeezes_space = metadata.flag("tokenizer.ggml.remove_extra_whitespaces")? == Some(true);
        // Its bytes are signed in some files.
        let map = metadata.numbers("tokenizer.ggml.precompiled_charsmap")?.unwrap_or_default();
        scored.character_map = map.iter().map(|&byte| byte as i16 as u8).collect();
    }
    Ok(Tokenizer { frame: listing.frame(metadata, !is_unigram, is_unigram)?, ..scored.build(Format::Gguf)? })
}

/// `bert`. The converter marks the start of a word with `▁`, where BERT marks its inside with `##`.
pub fn word_pieces(metadata: &Metadata, listing: &Listing<'_>) -> Result<Tokenizer, Cause> {
    let entry = |(id, token): (u32, &String)| match token.strip_prefix('▁') {
        Some(start) => start.to_owned(),
        None if listing.is_added(id) || (token.starts_with('[') && token.ends_with(']')) => token.clone(),
        None => format!("##{token}"),
    };
    let entries: Vec<_> = (0..).zip(listing.tokens).map(entry).collect();
    let lowercases = metadata.flag("tokenizer.ggml.normalizer.lowercase")?.unwrap_or(true);
    let strips_accents = metadata.flag("tokenizer.ggml.normalizer.strip_accents")?.unwrap_or(lowercases);
    let config = Json::Object(vec![
        ("do_lower_case".into(), Json::Bool(lowercases)),
        ("strip_accents".into(), Json::Bool(strips_accents)),
    ]);
    let mut pipeline = lines::word_pieces(&entries, &config);
    pipeline["added_tokens"] = added_tokens(listing);
    run(&pipeline)
}

/// `gemma4`: merges from a list, on characters, over the whole text.
pub fn over_whole_text(metadata: &Metadata, listing: &Listing<'_>) -> Result<Tokenizer, Cause> {
    let vocab: Map<_, _> = listing.tokens.iter().cloned().zip((0..).map(|id: u32| Value::from(id))).collect();
    let merges = metadata.texts(MERGES)?.iter().map(|merge| halves(merge)).collect::<Result<Vec<_>, _>>()?;
    let text_of = |id: u32| &listing.tokens[id as usize];
    let replace = |from: &str, to: &str| json!({ "type": "Replace", "pattern": { "String": from }, "content": to });
    // llama.cpp adds BOS whatever the file says.
    let bos_first = |bos: u32| {
        let name = text_of(bos);
        let single =
            json!([{ "SpecialToken": { "id": name, "type_id": 0 } }, { "Sequence": { "id": "A", "type_id": 0 } }]);
        let tokens = json!({ name.as_str(): { "id": name, "ids": [bos], "tokens": [name] } });
        json!({ "type": "TemplateProcessing", "single": single, "pair": single, "special_tokens": tokens })
    };
    run(&json!({
        "version": "1.0",
        "added_tokens": added_tokens(listing),
        "normalizer": replace(" ", "▁"),
        "post_processor": listing.bos.map(bos_first),
        "decoder": { "type": "Sequence", "decoders": [replace("▁", " "), { "type": "ByteFallback" }, { "type": "Fuse" }] },
        "model": {
            "type": "BPE", "unk_token": listing.unknown.map(text_of), "fuse_unk": true, "byte_fallback": true,
            "vocab": vocab, "merges": merges,
        },
    }))
}

fn added_tokens(listing: &Listing<'_>) -> Value {
    let value = |Added { id, content, special, rstrip, .. }| {
        json!({
            "id": id, "content": content, "special": special,
            "single_word": false, "lstrip": false, "rstrip": rstrip, "normalized": false,
        })
    };
    listing.added().into_iter().map(value).collect()
}

/// `pipeline` is what a `tokenizer.json` would hold.
fn run(pipeline: &Value) -> Result<Tokenizer, Cause> {
    Ok(Tokenizer { format: Format::Gguf, ..tokenizer_json::parse(&pipeline.to_string())? })
}
