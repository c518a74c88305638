//! The rank files of Llama 3 and 4, whose pattern and special tokens are only in Meta's code.

use std::ops::Range;

use super::{Format, known};
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::{Pattern, Splitter, Table, Vocabulary};
use crate::core::tokenizer::{Embedded, Tokenizer};

const BOS: &str = "<|begin_of_text|>";
const EOS: &str = "<|end_of_text|>";
/// The fingerprints of all the ranked tokens of Llama 3, and of the first 50,000 of Llama 4.
const LLAMA_3: u32 = 0x4827_9218;
const LLAMA_4: u32 = 0x0c6a_fcd1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Llama {
    Three,
    Four,
}

impl Llama {
    pub fn of(table: &Table) -> Option<Self> {
        // Llama 3 begins with all of cl100k, so only its whole list tells the two apart.
        if known::fingerprint(table, 128_000) == LLAMA_3 {
            Some(Self::Three)
        } else if known::fingerprint(table, 50_000) == LLAMA_4 && table.get(199_999).is_some() {
            Some(Self::Four)
        } else {
            None
        }
    }

    /// The special tokens take the ids after the last rank.
    pub fn complete(self, mut vocabulary: Vocabulary, picked: Option<Pattern>) -> Result<Tokenizer, Cause> {
        let (pattern, padding) = match self {
            Self::Three => (Pattern::Cl100k, "<|finetune_right_pad_id|>"),
            Self::Four => (Pattern::O200k, "<|finetune_right_pad|>"),
        };
        let bos = vocabulary.table.iter().last().map_or(0, |(id, _)| id + 1);
        vocabulary.added = (bos..).zip(self.specials()).map(|(id, content)| known::special(&content, id)).collect();
        vocabulary.splitter = vocabulary.splitter.or(Some(Splitter::Known(pattern)));
        let [bos_token, eos_token, pad_token] = [BOS, EOS, padding].map(|content| Some(content.to_owned()));
        let embedded = Embedded { bos_token, eos_token, pad_token, ..Embedded::default() };
        let tokenizer = known::complete(Format::Tiktoken, vocabulary, picked)?;
        Ok(Tokenizer { embedded, frame: (vec![bos], Vec::new()), ..tokenizer })
    }

    fn specials(self) -> Vec<String> {
        let named = |names: &str| names.split(' ').map(|name| format!("<|{name}|>")).collect();
        let reserved = |group: &str, numbers: Range<u32>| {
            numbers.map(|number| format!("<|{group}reserved_special_token_{number}|>")).collect()
        };
        let runs: Vec<Vec<String>> = match self {
            Self::Three => vec![
                named("begin_of_text end_of_text"),
                reserved("", 0..2),
                named("finetune_right_pad_id step_id start_header_id end_header_id eom_id eot_id python_tag image"),
                reserved("", 2..246),
            ],
            Self::Four => vec![
                named(
                    "begin_of_text end_of_text fim_prefix fim_middle fim_suffix header_start header_end eom eot step",
                ),
                reserved("text_post_train_", 0..6),
                named("python_start python_end finetune_right_pad"),
                reserved("text_post_train_", 8..69),
                named("image_start image_end"),
                reserved("vision_", 0..2),
                named("tile_x_separator tile_y_separator"),
                reserved("vision_", 2..6),
                named("image"),
                reserved("vision_", 6..7),
                named("patch"),
                reserved("vision_", 7..1048),
                reserved("reasoning_", 0..8),
                named("reasoning_thinking_start reasoning_thinking_end"),
                reserved("", 0..904),
            ],
        };
        runs.concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_special_tokens_stand_where_meta_has_them() {
        let three = Llama::Three.specials();
        let four = Llama::Four.specials();
        assert_eq!([three.len(), four.len()], [256, 2048]);
        assert_eq!([&three[9], &four[8], &four[80]], ["<|eot_id|>", "<|eot|>", "<|image_start|>"]);
    }
}
