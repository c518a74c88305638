//! Stepping through the merges of a BPE that the crate runs. It shows none itself, so its list is merged again here.

use tokenizers::models::bpe::BPE;
use tokenizers::{Model, ModelWrapper, OffsetReferential, OffsetType, PreTokenizer};

use super::{Library, guarded};
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::{ID_LIMIT, Merge, Merger, Merges, RANK_LIMIT, Table};
use crate::core::tokenizer::{Options, spelling};

/// Stands for a character without a token, and is in no merge.
const NO_TOKEN: u32 = ID_LIMIT - 1;

impl Library {
    pub fn has_merges(&self) -> bool {
        matches!(self.pipeline.get_model(), ModelWrapper::BPE(_))
    }

    pub fn merges_at(&self, text: &str, at: usize, options: Options) -> Result<Option<Merges>, Cause> {
        let ModelWrapper::BPE(model) = self.pipeline.get_model() else { return Ok(None) };
        let Some(word) = self.word_at(text, at, options)? else { return Ok(None) };
        let mut merges = Merges::default();
        let mut symbols = Vec::new();
        let is_byte_level = self.is_byte_level();
        for (start, character) in word.char_indices() {
            let spelled = &word[start..start + character.len_utf8()];
            let prefix = model.continuing_subword_prefix.as_deref().filter(|_| start > 0).unwrap_or_default();
            let suffix = model.end_of_word_suffix.as_deref().filter(|_| start + spelled.len() == word.len());
            let id = model.token_to_id(&[prefix, spelled, suffix.unwrap_or_default()].concat());
            if id.is_none() && model.unk_token.is_none() && !model.byte_fallback {
                continue;
            }
            symbols.push(id.map_or(NO_TOKEN, |id| id.min(NO_TOKEN)));
            merges.starts.push(merges.bytes.len());
            if !(is_byte_level && spelling::read(spelled, &mut merges.bytes)) {
                merges.bytes.extend_from_slice(spelled.as_bytes());
            }
        }
        let merger = self.merger.get_or_init(|| Merger::from_ranked(&Table::default(), &ranked(model)));
        merger.trace_symbols(&symbols, |(rank, join)| merges.steps.push((rank, merges.starts[join])));
        merges.whole = model.token_to_id(&word).filter(|_| model.ignore_merges);
        Ok(Some(merges))
    }

    /// What the model is given for the word that holds byte `at`.
    fn word_at(&self, text: &str, at: usize, options: Options) -> Result<Option<String>, Cause> {
        let pipeline = self.pipeline_for(options);
        guarded(|| {
            let mut parts = pipeline.get_added_vocabulary().extract_and_normalize(pipeline.get_normalizer(), text);
            if let Some(splitter) = pipeline.get_pre_tokenizer() {
                splitter.pre_tokenize(&mut parts)?;
            }
            let mut words = parts.get_splits(OffsetReferential::Original, OffsetType::Byte).into_iter();
            let found = words.find(|(_, (start, end), added)| added.is_none() && (*start..*end).contains(&at));
            Ok(found.map(|(word, ..)| word.to_owned()))
        })
    }
}

/// The crate gives its merges only by writing them out.
fn ranked(model: &BPE) -> Vec<(Merge, u32)> {
    let written = serde_json::to_value(model).unwrap_or_default();
    let id = |token: &str| model.token_to_id(token).filter(|&id| id < NO_TOKEN);
    let prefix = model.continuing_subword_prefix.as_ref().map_or(0, String::len);
    let merge = |(pair, rank): (&serde_json::Value, u32)| {
        let (left, right) = (pair[0].as_str()?, pair[1].as_str()?);
        Some((Merge { left: id(left)?, right: id(right)?, result: id(&[left, right.get(prefix..)?].concat())? }, rank))
    };
    written["merges"].as_array().into_iter().flatten().zip(0..RANK_LIMIT as u32).filter_map(merge).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_last_character_merges_with_its_suffix() {
        let vocab = json!({ "a": 0, "b": 1, "b</w>": 2, "ab": 3, "ab</w>": 4 });
        let model =
            json!({ "type": "BPE", "vocab": vocab, "merges": ["a b</w>", "a b"], "end_of_word_suffix": "</w>" });
        let library = Library::parse(&json!({ "pre_tokenizer": { "type": "Whitespace" }, "model": model }).to_string());
        let merges = library.unwrap().merges_at("b abab", 3, Options::default()).unwrap().unwrap();
        assert_eq!((merges.bytes, merges.steps), (b"abab".to_vec(), vec![(0, 3), (1, 1)]));
    }
}
