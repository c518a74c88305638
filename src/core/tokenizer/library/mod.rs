//! Pipelines that the engines do not cover, run by the `tokenizers` crate.

mod merges;
mod parts;

use std::sync::OnceLock;

use parts::SplitPoints;
use tokenizers::{Model, ModelWrapper};

use super::bpe::Merger;
use super::{Encoding, Options, Token, spelling};
use crate::core::error::{Cause, guard};

/// A longer text is encoded in parts.
const PART: usize = 1 << 16;

pub struct Library {
    pipeline: tokenizers::Tokenizer,
    /// The same with special tokens taken as text, which the crate can only set on a whole pipeline.
    ordinary: OnceLock<tokenizers::Tokenizer>,
    split_points: OnceLock<SplitPoints>,
    merger: OnceLock<Merger>,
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
        Ok(Self { pipeline, ordinary: OnceLock::new(), split_points: OnceLock::new(), merger: OnceLock::new() })
    }

    pub fn encode(&self, text: &str, options: Options, with_offsets: bool) -> Result<Encoding, Cause> {
        if text.len() <= PART {
            return self.run_whole(text, options, with_offsets);
        }
        self.run_in_parts(text, PART, options, with_offsets)
    }

    fn run_in_parts(&self, text: &str, length: usize, options: Options, with_offsets: bool) -> Result<Encoding, Cause> {
        let bare = Options { add_special: false, ..options };
        let split_points = self.split_points.get_or_init(|| SplitPoints::of(&self.tokens()));
        let mut encoding = split_points.encode(text, length, |part| self.run_whole(part, bare, with_offsets))?;
        if options.add_special {
            // The frame is learnt around one stand-in, whose id no vocabulary has.
            let stand_in = tokenizers::Token::new(u32::MAX, String::new(), (0, 0));
            let alone = tokenizers::Encoding::from_tokens(vec![stand_in], 0);
            let framed = guarded(|| self.pipeline.post_process(alone, None, true))?;
            let inner = std::mem::take(&mut encoding);
            for &id in framed.get_ids() {
                if id == u32::MAX {
                    encoding.ids.extend(&inner.ids);
                    encoding.offsets.extend_from_slice(&inner.offsets);
                } else {
                    encoding.ids.push(id);
                    if with_offsets {
                        encoding.offsets.push(0..0);
                    }
                }
            }
        }
        Ok(encoding)
    }

    fn pipeline_for(&self, options: Options) -> &tokenizers::Tokenizer {
        let ordinary = || {
            let mut pipeline = self.pipeline.clone();
            pipeline.set_encode_special_tokens(true);
            pipeline
        };
        if options.specials_as_text { self.ordinary.get_or_init(ordinary) } else { &self.pipeline }
    }

    fn run_whole(&self, text: &str, options: Options, with_offsets: bool) -> Result<Encoding, Cause> {
        let pipeline = self.pipeline_for(options);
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

    fn is_byte_level(&self) -> bool {
        let stages = serde_json::json!([self.pipeline.get_pre_tokenizer(), self.pipeline.get_decoder()]);
        stages.to_string().contains(r#""ByteLevel""#)
    }

    pub fn tokens(&self) -> Vec<Token> {
        let added = self.pipeline.get_added_tokens_decoder();
        let byte_level = self.is_byte_level();
        let model = self.pipeline.get_model();
        let token = |(spelling, id): (String, u32)| {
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
    let inner_prefix =
        if let ModelWrapper::WordPiece(pieces) = model { Some(&*pieces.continuing_subword_prefix) } else { None };
    spelling::text_of(token, inner_prefix)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::core::testing::{seeded, tricky_text};

    fn pipelines() -> Vec<Library> {
        let spelled =
            ["<unk>", "<s>", "</s>", "▁", "▁▁", "a", "b", "c", "ab", "▁ab", "▁a", "c▁", "##b", "##c", "中", "!"];
        let ids: serde_json::Map<_, _> =
            spelled.iter().zip(0..).map(|(token, id)| (token.to_string(), json!(id))).collect();
        let scored: Vec<_> =
            spelled.iter().zip(1..).map(|(token, place)| json!([token, -1.0 / f64::from(place)])).collect();
        let prepending = json!({ "type": "Sequence", "normalizers": [
            { "type": "Strip", "strip_left": true, "strip_right": true },
            { "type": "Prepend", "prepend": "▁" },
            { "type": "Replace", "pattern": { "String": " " }, "content": "▁" },
        ] });
        let merges = ["▁ ▁", "a b", "▁ ab", "▁ a", "c ▁"];
        let stages = [
            (
                json!({ "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true }),
                json!({ "type": "BertPreTokenizer" }),
                json!({ "type": "WordPiece", "vocab": ids, "unk_token": "<unk>", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100 }),
            ),
            (
                json!({ "type": "NFKC" }),
                json!({ "type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": true }),
                json!({ "type": "Unigram", "vocab": scored, "unk_id": 0 }),
            ),
            (
                prepending,
                Value::Null,
                json!({ "type": "BPE", "vocab": ids, "merges": merges, "unk_token": "<unk>", "fuse_unk": true }),
            ),
        ];
        let added = json!([{ "id": 16, "content": "<LR>", "special": true, "lstrip": true, "rstrip": true, "single_word": false, "normalized": false }]);
        let frame = json!({ "type": "BertProcessing", "cls": ["<s>", 1], "sep": ["</s>", 2] });
        let library = |(normalizer, splitter, model): (Value, Value, Value)| {
            let file = json!({ "added_tokens": added, "normalizer": normalizer, "pre_tokenizer": splitter, "model": model, "post_processor": frame });
            Library::parse(&file.to_string()).unwrap()
        };
        stages.map(library).into()
    }

    #[test]
    fn a_text_in_parts_has_the_tokens_of_the_whole() {
        for library in pipelines() {
            proptest!(seeded(12), |(texts in prop::collection::vec(tricky_text(), 0..20), length in 30..400usize, add_special: bool, with_offsets: bool)| {
            let text = texts.concat();
            let options = Options { add_special, ..Options::default() };
                            prop_assert_eq!(library.run_in_parts(&text, length, options, with_offsets), library.run_whole(&text, options, with_offsets));
                        });
        }
    }
}
