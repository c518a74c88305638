//! SentencePiece `.model` files, converted to a pipeline for the `tokenizers` crate.

use std::collections::HashMap;
use std::path::Path;

use prost::Message;
use serde_json::{Map, Value, json};

use super::{Format, SIZE_LIMIT, tiktoken};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::tokenizer::character_map::CharacterMap;
use crate::core::tokenizer::library::Library;
use crate::core::tokenizer::{Model, Oddity, Pattern, Tokenizer};

const NORMAL: i32 = 1;
const UNKNOWN: i32 = 2;
const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;
const UNIGRAM: i32 = 1;
const BPE: i32 = 2;

#[derive(Message)]
struct File {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<Piece>,
    #[prost(message, optional, tag = "2")]
    trainer: Option<Trainer>,
    #[prost(message, optional, tag = "3")]
    normalizer: Option<Normalizer>,
}

#[derive(Message)]
struct Piece {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
    #[prost(int32, optional, tag = "3", default = "1")]
    kind: Option<i32>,
}

#[derive(Message)]
struct Trainer {
    #[prost(int32, optional, tag = "3", default = "1")]
    model: Option<i32>,
    #[prost(bool, optional, tag = "22", default = "true")]
    splits_by_space: Option<bool>,
    #[prost(bool, tag = "24")]
    space_is_suffix: bool,
    #[prost(bool, tag = "26")]
    has_runs_of_space: bool,
    #[prost(bool, tag = "35")]
    byte_fallback: bool,
    #[prost(int32, optional, tag = "41", default = "1")]
    bos: Option<i32>,
    #[prost(int32, optional, tag = "42", default = "2")]
    eos: Option<i32>,
}

#[derive(Message)]
struct Normalizer {
    #[prost(bytes = "vec", tag = "2")]
    character_map: Vec<u8>,
    #[prost(bool, optional, tag = "3", default = "true")]
    adds_space: Option<bool>,
    #[prost(bool, optional, tag = "4", default = "true")]
    squeezes_space: Option<bool>,
}

pub fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    if tiktoken::is_rank_file(path) {
        return tiktoken::load(path, picked);
    }
    let mut file = File::decode(files::read(path, SIZE_LIMIT)?.as_slice())
        .map_err(|error| Cause::damaged("SentencePiece", error).at(path))?;
    // SentencePiece never finds its control pieces in text.
    let reserved = file.pieces.iter_mut().zip(0..).filter(|(piece, _)| matches!(piece.kind(), UNKNOWN | CONTROL));
    let hidden = reserved.map(|(piece, id)| (piece.text.insert(0, ' '), id).1).collect();
    let mut library = convert(&file).and_then(|pipeline| Library::parse(&pipeline.to_string())).at(path)?;
    library.hidden = hidden;
    if let Some(Normalizer { character_map, .. }) =
        file.normalizer.filter(|normalizer| !normalizer.character_map.is_empty())
    {
        library.character_map = Some(
            CharacterMap::parse(&character_map)
                .ok_or_else(|| Cause::damaged("SentencePiece", "precompiled_charsmap").at(path))?,
        );
    }
    let tokenizer = Tokenizer::new(Format::SentencePiece, Model::Library(Box::new(library)));
    Ok(Tokenizer { noted: vec![Oddity::Converted], ..tokenizer })
}

fn replace(kind: &str, pattern: &str, content: &str) -> Value {
    json!({ "type": "Replace", "pattern": { kind: pattern }, "content": content })
}

fn convert(File { pieces, trainer, normalizer }: &File) -> Result<Value, Cause> {
    let missing = |key: &str| Cause::MissingKey { key: key.into() };
    // Both follow the pieces, so a file that was cut between two pieces lacks them.
    let (trainer, normalizer) =
        (trainer.as_ref().ok_or(missing("trainer_spec"))?, normalizer.as_ref().ok_or(missing("normalizer_spec"))?);
    let unknown = pieces.iter().position(|piece| piece.kind() == UNKNOWN).ok_or(missing("<unk>"))?;
    let of_kind = |kind| pieces.iter().filter(move |piece| piece.kind() == kind).map(|piece| piece.text.as_str());
    let (model, pre_tokenizer) = match trainer.model() {
        UNIGRAM if !trainer.space_is_suffix => {
            let scored = |piece: &Piece| json!([piece.text, piece.score]);
            let model = json!({ "type": "Unigram", "unk_id": unknown, "byte_fallback": trainer.byte_fallback, "vocab": pieces.iter().map(scored).collect::<Vec<_>>() });
            let words =
                json!({ "type": "Split", "pattern": { "String": "▁" }, "behavior": "MergedWithNext", "invert": false });
            (model, (trainer.splits_by_space() && !trainer.has_runs_of_space).then_some(words))
        }
        BPE if !trainer.space_is_suffix => {
            let whole = any_of(of_kind(USER_DEFINED));
            let vocab: Map<_, _> =
                pieces.iter().zip(0..).map(|(piece, id): (_, u32)| (piece.text.clone(), id.into())).collect();
            let model = json!({
                "type": "BPE", "unk_token": pieces[unknown].text, "fuse_unk": true, "byte_fallback": trainer.byte_fallback,
                "ignore_merges": whole.is_some(), "vocab": vocab, "merges": merges(pieces),
            });
            (model, whole.map(|whole| json!({ "type": "Split", "pattern": { "Regex": whole }, "behavior": "Isolated", "invert": false })))
        }
        _ => return Err(Cause::UnsupportedSentencePiece),
    };

    let normalizers = [
        normalizer.squeezes_space().then(|| replace("Regex", " {2,}", " ")),
        normalizer.squeezes_space().then(|| replace("Regex", r"\A | \z", "")),
        normalizer.adds_space().then(|| json!({ "type": "Prepend", "prepend": "▁" })),
        Some(replace("String", " ", "▁")),
    ];
    let decoders = [
        any_of(of_kind(CONTROL)).map(|controls| replace("Regex", &format!(r"\A(?:{controls})\z"), "")),
        Some(replace("String", &pieces[unknown].text, " ⁇ ")),
        Some(replace("String", "▁", " ")),
        Some(json!({ "type": "ByteFallback" })),
        Some(json!({ "type": "Fuse" })),
        normalizer.adds_space().then(|| replace("Regex", r"\A ", "")),
    ];
    Ok(json!({
        "version": "1.0", "added_tokens": [], "model": model, "pre_tokenizer": pre_tokenizer, "post_processor": frame(pieces, trainer),
        "normalizer": { "type": "Sequence", "normalizers": normalizers.iter().flatten().collect::<Vec<_>>() },
        "decoder": { "type": "Sequence", "decoders": decoders.iter().flatten().collect::<Vec<_>>() },
    }))
}

/// A pattern for the longest of `texts`.
fn any_of<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut texts: Vec<_> = texts.collect();
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    (!texts.is_empty()).then(|| texts.into_iter().map(regex::escape).collect::<Vec<_>>().join("|"))
}

/// Every way to make a piece from two others, the best-scoring piece first.
fn merges(pieces: &[Piece]) -> Vec<[&str; 2]> {
    /// SentencePiece's own limit on a piece's length, in bytes.
    const LONGEST: usize = 2048;
    let mut normal: Vec<_> =
        pieces.iter().filter(|piece| piece.kind() == NORMAL && piece.text.len() <= LONGEST).collect();
    let ids: HashMap<_, _> = normal.iter().map(|piece| piece.text.as_str()).zip(0..).collect();
    normal.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut merges = Vec::new();
    for Piece { text, .. } in normal {
        let halves = text.char_indices().skip(1).map(|(cut, _)| [&text[..cut], &text[cut..]]);
        let mut known: Vec<(u32, _)> =
            halves.filter_map(|pair| Some((*ids.get(pair[1]).and(ids.get(pair[0]))?, pair))).collect();
        known.sort_unstable();
        merges.extend(known.into_iter().map(|(_, pair)| pair));
    }
    merges
}

/// BOS if the model has one, and otherwise EOS.
fn frame(pieces: &[Piece], trainer: &Trainer) -> Option<Value> {
    let piece = |id: i32| Some((id, &pieces.get(usize::try_from(id).ok()?)?.text));
    let (id, name) = piece(trainer.bos()).or(piece(trainer.eos()))?;
    let (special, text) =
        (json!({ "SpecialToken": { "id": name, "type_id": 0 } }), json!({ "Sequence": { "id": "A", "type_id": 0 } }));
    let single = if id == trainer.bos() { [special, text] } else { [text, special] };
    let tokens = json!({ name.as_str(): { "id": name, "ids": [id], "tokens": [name] } });
    Some(json!({ "type": "TemplateProcessing", "single": single, "pair": single, "special_tokens": tokens }))
}
