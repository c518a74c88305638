//! SentencePiece `.model` files.

use std::path::Path;

use prost::Message;

use super::scored::{self, Scored, UNKNOWN};
use super::{Format, SIZE_LIMIT, tiktoken};
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::tokenizer::{Pattern, Tokenizer};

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
    #[prost(bool, tag = "24")]
    space_is_suffix: bool,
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
    let file = File::decode(files::read(path, SIZE_LIMIT)?.as_slice())
        .map_err(|error| Cause::damaged("SentencePiece", error).at(path))?;
    build(file).at(path)
}

fn build(File { pieces, trainer, normalizer }: File) -> Result<Tokenizer, Cause> {
    let missing = |key: &str| Cause::MissingKey { key: key.into() };
    // Both follow the pieces, so a file that was cut between two pieces lacks them.
    let trainer = trainer.ok_or(missing("trainer_spec"))?;
    let normalizer = normalizer.ok_or(missing("normalizer_spec"))?;
    if !pieces.iter().any(|piece| piece.kind() == UNKNOWN) {
        return Err(missing("<unk>"));
    }
    if trainer.space_is_suffix || ![UNIGRAM, BPE].contains(&trainer.model()) {
        return Err(Cause::UnsupportedSentencePiece);
    }
    // BOS if the model has one, and otherwise EOS.
    let id = |id: i32| u32::try_from(id).ok().filter(|&id| (id as usize) < pieces.len());
    let frame = match id(trainer.bos()) {
        Some(first) => (vec![first], Vec::new()),
        None => (Vec::new(), Vec::from_iter(id(trainer.eos()))),
    };
    let piece = |piece: Piece| scored::Piece { kind: piece.kind(), score: piece.score, text: piece.text };
    let scored = Scored {
        pieces: pieces.into_iter().map(piece).collect(),
        is_unigram: trainer.model() == UNIGRAM,
        adds_space: normalizer.adds_space(),
        squeezes_space: normalizer.squeezes_space(),
        character_map: normalizer.character_map,
        ..Scored::default()
    };
    Ok(Tokenizer { frame, ..scored.build(Format::SentencePiece)? })
}
