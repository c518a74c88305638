//! Pipelines that the engine does not cover, run by the `tokenizers` crate.

use std::sync::OnceLock;

use tokenizers::{Model, ModelWrapper};

use super::character_map::CharacterMap;
use super::{Encoding, Options, Token, spelling};
use crate::core::error::{Cause, guard};

pub struct Library {
    pipeline: tokenizers::Tokenizer,
    /// The same with special tokens taken as text, which the crate can only set on a whole pipeline.
    ordinary: OnceLock<tokenizers::Tokenizer>,
    /// Set for a converted SentencePiece model; applied before the pipeline.
    pub character_map: Option<CharacterMap>,
    /// The ids of pieces that were given a leading space, which no prepared text holds, to keep them from matching.
    pub hidden: Vec<u32>,
}

fn guarded<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> Result<T, Cause> {
    let outcome = guard(|| work().map_err(|error| error.to_string())).and_then(|outcome| outcome);
    outcome.map_err(|detail| Cause::BadTokenizer { detail })
}

impl Library {
    pub fn parse(json: &str) -> Result<Self, Cause> {
        let mut pipeline = guarded(|| json.parse::<tokenizers::Tokenizer>())?;
        guarded(|| pipeline.with_padding(None).with_truncation(None).map(drop))?;
        // Dropout is for training; with it, no two counts would agree.
        if let ModelWrapper::BPE(model) = pipeline.get_model()
            && model.dropout.is_some()
        {
            let mut model = model.clone();
            model.dropout = None;
            pipeline.with_model(model);
        }
        Ok(Self { pipeline, ordinary: OnceLock::new(), character_map: None, hidden: Vec::new() })
    }

    pub fn encode(&self, text: &str, options: Options, with_offsets: bool) -> Result<Encoding, Cause> {
        let Some(rewritten) = self.character_map.as_ref().map(|map| map.apply(text)) else {
            return self.run(text, options, with_offsets);
        };
        let mut encoding = self.run(&String::from_utf8_lossy(&rewritten.text), options, with_offsets)?;
        encoding
            .offsets
            .iter_mut()
            .filter(|range| range.end > 0)
            .for_each(|range| *range = rewritten.source(range.clone()));
        Ok(encoding)
    }

    fn run(&self, text: &str, options: Options, with_offsets: bool) -> Result<Encoding, Cause> {
        let ordinary = || {
            let mut pipeline = self.pipeline.clone();
            pipeline.set_encode_special_tokens(true);
            pipeline
        };
        let pipeline = if options.specials_as_text { self.ordinary.get_or_init(ordinary) } else { &self.pipeline };
        let encode =
            if with_offsets { tokenizers::TokenizerImpl::encode } else { tokenizers::TokenizerImpl::encode_fast };
        let encoded = guarded(|| encode(pipeline, text, options.add_special))?;
        let offsets = encoded
            .get_offsets()
            .iter()
            .filter(|_| with_offsets)
            .map(|&(start, end)| text.floor_char_boundary(start)..text.ceil_char_boundary(end));
        Ok(Encoding { ids: encoded.get_ids().to_vec(), offsets: offsets.collect() })
    }

    pub fn decode(&self, ids: &[u32]) -> Result<String, Cause> {
        guarded(|| self.pipeline.decode(ids, false))
    }

    pub fn unknown(&self) -> Option<u32> {
        let model = self.pipeline.get_model();
        match model {
            ModelWrapper::BPE(bpe) => model.token_to_id(bpe.unk_token.as_ref()?),
            ModelWrapper::WordPiece(pieces) => model.token_to_id(&pieces.unk_token),
            ModelWrapper::WordLevel(words) => model.token_to_id(&words.unk_token),
            // Its field is private, but no vocabulary holds this noncharacter.
            ModelWrapper::Unigram(_) => match guarded(|| model.tokenize("\u{10ffff}")).ok()?.as_slice() {
                [only] => Some(only.id),
                _ => None,
            },
        }
    }

    pub fn tokens(&self) -> Vec<Token> {
        let added = self.pipeline.get_added_tokens_decoder();
        let stages = serde_json::json!([self.pipeline.get_pre_tokenizer(), self.pipeline.get_decoder()]).to_string();
        let (byte_level, model) = (stages.contains(r#""ByteLevel""#), self.pipeline.get_model());
        let token = |(spelling, id): (String, u32)| {
            if self.hidden.binary_search(&id).is_ok() {
                let spelling = spelling.trim_start().to_owned();
                return Token { id, bytes: spelling.clone().into_bytes(), spelling, is_special: true };
            }
            let bytes = if added.contains_key(&id) {
                spelling.clone().into_bytes()
            } else {
                bytes_of(&spelling, model, byte_level)
            };
            Token { id, bytes, spelling, is_special: added.get(&id).is_some_and(|added| added.special) }
        };
        let mut tokens: Vec<_> = self.pipeline.get_vocab(true).into_iter().map(token).collect();
        tokens.sort_by(|a, b| (a.id, &a.spelling).cmp(&(b.id, &b.spelling)));
        tokens
    }
}

/// The text that a token stands for, with a space before it where it begins a word.
fn bytes_of(token: &str, model: &ModelWrapper, byte_level: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    if byte_level && spelling::read(token, &mut bytes) {
        return bytes;
    }
    let fallback = token.strip_prefix("<0x").and_then(|rest| rest.strip_suffix('>')).filter(|digits| digits.len() == 2);
    if let Some(byte) = fallback.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
        return vec![byte];
    }
    let ModelWrapper::WordPiece(pieces) = model else { return token.replace('▁', " ").into_bytes() };
    let inner = token.strip_prefix(&pieces.continuing_subword_prefix).filter(|rest| !rest.is_empty());
    // BERT cuts out Han characters and punctuation wherever they stand, so they imply no space.
    let stands_alone =
        !token.starts_with(|first: char| first.is_alphanumeric() && !('\u{3400}'..='\u{9fff}').contains(&first));
    inner.map_or_else(|| if stands_alone { token.to_owned() } else { format!(" {token}") }, str::to_owned).into_bytes()
}
