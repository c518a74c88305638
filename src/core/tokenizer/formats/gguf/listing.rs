//! The tokens of a GGUF file, with their kinds and roles.

use super::metadata::{Metadata, damaged};
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::Added;

/// The values of `tokenizer.ggml.token_type`.
pub const NORMAL: i32 = 1;
const UNKNOWN: i32 = 2;
const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;

/// Converters often give these another kind, and llama.cpp makes them control tokens all the same.
const ENDS_OF_TURNS: [&str; 8] = [
    "<|eot_id|>",
    "<|eom_id|>",
    "<|im_end|>",
    "<|end|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<end_of_turn>",
    "<end_of_utterance>",
];

/// All its ids are those of tokens.
pub struct Listing<'a> {
    pub tokens: &'a [String],
    pub kinds: Vec<i32>,
    pub bos: Option<u32>,
    pub eos: Option<u32>,
    pub unknown: Option<u32>,
    pub padding: Option<u32>,
    /// llama.cpp knows Phi-3 by its name, and lets its added tokens take the white space after them.
    is_phi3: bool,
}

impl<'a> Listing<'a> {
    pub fn of(metadata: &'a Metadata, model: &str) -> Result<Self, Cause> {
        let tokens = metadata.texts("tokenizer.ggml.tokens")?;
        if tokens.is_empty() {
            return Err(Cause::GgufNoVocabulary);
        }
        let mut kinds: Vec<_> = match per_token(metadata, "tokenizer.ggml.token_type", tokens.len())? {
            Some(kinds) => kinds.iter().map(|&kind| kind as i32).collect(),
            None => vec![NORMAL; tokens.len()],
        };
        for (token, kind) in tokens.iter().zip(&mut kinds) {
            if ENDS_OF_TURNS.contains(&token.as_str()) {
                *kind = CONTROL;
            }
        }
        // What llama.cpp takes for a missing key, and for an id that is no token's.
        let [bos, eos, unknown] = match model {
            "llama" => [Some(1), Some(2), Some(0)],
            "t5" => [None, Some(1), Some(2)],
            _ => [None; 3],
        };
        let id = |role: &str, usual: Option<u32>| -> Result<_, Cause> {
            let named = metadata.number(&format!("tokenizer.ggml.{role}_token_id"))?;
            let named = named.filter(|id| (0.0..tokens.len() as f64).contains(id)).map(|id| id as u32);
            Ok(named.or(usual.filter(|&id| (id as usize) < tokens.len())))
        };
        let name = metadata.text("general.name")?.unwrap_or_default().to_lowercase();
        Ok(Self {
            tokens,
            kinds,
            bos: id("bos", bos)?,
            eos: id("eos", eos)?,
            unknown: id("unknown", unknown)?,
            padding: id("padding", None)?,
            is_phi3: name.contains("phi-3") || name.contains("phi3"),
        })
    }

    pub fn is_added(&self, id: u32) -> bool {
        matches!(self.kinds[id as usize], UNKNOWN | CONTROL | USER_DEFINED)
    }

    /// The tokens that are found in text before anything else.
    pub fn added(&self) -> Vec<Added> {
        let added = |(id, content): (u32, &String)| Added {
            id,
            content: content.clone(),
            special: self.kinds[id as usize] != USER_DEFINED,
            rstrip: self.is_phi3 && !matches!(content.as_str(), "<unk>" | "<s>" | "<|endoftext|>"),
            ..Added::default()
        };
        (0..).zip(self.tokens).filter(|(id, _)| self.is_added(*id)).map(added).collect()
    }

    /// The ids to put before and after a text on request. The file's flags win over what is usual for its model.
    pub fn frame(&self, metadata: &Metadata, adds_bos: bool, adds_eos: bool) -> Result<(Vec<u32>, Vec<u32>), Cause> {
        let adds_bos = metadata.flag("tokenizer.ggml.add_bos_token")?.unwrap_or(adds_bos);
        let adds_eos = metadata.flag("tokenizer.ggml.add_eos_token")?.unwrap_or(adds_eos);
        Ok((Vec::from_iter(self.bos.filter(|_| adds_bos)), Vec::from_iter(self.eos.filter(|_| adds_eos))))
    }
}

/// A list with a number for each token.
pub fn per_token<'a>(metadata: &'a Metadata, key: &str, tokens: usize) -> Result<Option<&'a [f64]>, Cause> {
    metadata.numbers(key)?.map(|numbers| numbers.get(..tokens).ok_or_else(|| damaged(key))).transpose()
}
