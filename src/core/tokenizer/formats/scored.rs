//! SentencePiece's kind of vocabulary, pieces with scores, as `.model` and GGUF files hold it.

use serde_json::json;

use super::Format;
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::{Added, Merge, Table};
use crate::core::tokenizer::normalizer::{CharacterMap, MARK, Step};
use crate::core::tokenizer::subword::{Rule, Subword, Vocabulary, Words};
use crate::core::tokenizer::{Model, Tokenizer, spelling};

/// The kinds of pieces, from `sentencepiece_model.proto`. GGUF has the same.
const NORMAL: i32 = 1;
pub const UNKNOWN: i32 = 2;
const CONTROL: i32 = 3;
const USER_DEFINED: i32 = 4;
const BYTE: i32 = 6;

/// An unknown character scores this much below the worst piece.
const UNKNOWN_PENALTY: f32 = 10.0;
/// SentencePiece's own limit on a piece's length, in bytes.
const LONGEST: usize = 2048;

pub struct Piece {
    pub text: String,
    pub score: f32,
    pub kind: i32,
}

#[derive(Default)]
pub struct Scored {
    /// By id.
    pub pieces: Vec<Piece>,
    /// Otherwise the neighbours join that make the best piece.
    pub is_unigram: bool,
    pub adds_space: bool,
    pub squeezes_space: bool,
    /// Precompiled, or empty.
    pub character_map: Vec<u8>,
    /// llama.cpp cuts control and user-defined pieces out of the raw text. SentencePiece never finds a control piece.
    pub finds_specials: bool,
    /// The ids of those that take the white space after them, in order.
    pub taking_space: Vec<u32>,
}

impl Scored {
    pub fn build(self, format: Format) -> Result<Tokenizer, Cause> {
        let mut table = Table::default();
        let mut added = Vec::new();
        let mut controls = Vec::new();
        let mut bytes = [None; 256];
        for (Piece { text, kind, .. }, id) in self.pieces.iter().zip(0..) {
            let is_special = matches!(*kind, UNKNOWN | CONTROL);
            // llama.cpp's merges can make a piece of any kind.
            let is_reachable = matches!(*kind, NORMAL | USER_DEFINED) || (self.finds_specials && !self.is_unigram);
            let fits = if is_reachable {
                table.insert(id, text.as_bytes())
            } else {
                table.insert_unreachable(id, text.as_bytes())
            };
            if !fits {
                return Err(Cause::BadId { token: text.clone() });
            }
            if self.finds_specials && (is_special || *kind == USER_DEFINED) {
                let rstrip = self.taking_space.binary_search(&id).is_ok();
                added.push(Added { id, content: text.clone(), special: is_special, rstrip, ..Added::default() });
            } else if is_special {
                controls.push(id);
            } else if *kind == BYTE
                && let Some(byte) = spelling::fallback_byte(text)
            {
                bytes[usize::from(byte)] = Some(id);
            }
        }
        let unknown = self.pieces.iter().position(|piece| piece.kind == UNKNOWN).map(|id| id as u32);
        let mut byte_fallback = None;
        if bytes.iter().any(Option::is_some) {
            let mut ids = Box::new([0; 256]);
            for byte in 0..=u8::MAX {
                let id = bytes[usize::from(byte)].or_else(|| table.id(&[byte])).or(unknown);
                ids[usize::from(byte)] = id.ok_or_else(|| Cause::MissingKey { key: format!("<0x{byte:02X}>") })?;
            }
            byte_fallback = Some(ids);
        }
        let rule = if self.is_unigram { self.unigram() } else { self.merges(&table) };
        let kept_whole = self
            .pieces
            .iter()
            .zip(0..)
            .filter(|(piece, _)| piece.kind == USER_DEFINED && !self.is_unigram && !self.finds_specials);
        let kept_whole: Vec<_> =
            kept_whole.map(|(piece, id)| Added { id, content: piece.text.clone(), ..Added::default() }).collect();
        let vocabulary = Vocabulary {
            table,
            rule,
            unknown,
            byte_fallback,
            added,
            kept_whole,
            controls: controls.clone(),
            normalizer: self.normalizer()?,
            words: Words::Whole,
            decoder: self.decoder(),
        };
        let mut subword = Subword::new(vocabulary)?;
        for id in controls {
            subword.listing.decoded.insert(id, if Some(id) == unknown { " ⁇ " } else { "" }.to_owned());
        }
        Ok(Tokenizer::new(format, Model::Subword(Box::new(subword))))
    }

    fn normalizer(&self) -> Result<Vec<Step>, Cause> {
        let mut steps = Vec::new();
        if !self.character_map.is_empty() {
            let map = CharacterMap::parse(&self.character_map);
            steps.push(Step::MapLongest(map.ok_or_else(|| Cause::damaged("SentencePiece", "precompiled_charsmap"))?));
        }
        if self.squeezes_space {
            steps.extend([Step::Squeeze, Step::StripSpaces]);
        }
        if self.adds_space {
            steps.push(Step::Prepend(MARK.into()));
        }
        steps.push(Step::Replace { from: " ".into(), to: MARK.into() });
        Ok(steps)
    }

    fn decoder(&self) -> Option<tokenizers::DecoderWrapper> {
        let mut decoders = vec![
            json!({ "type": "Replace", "pattern": { "String": MARK }, "content": " " }),
            json!({ "type": "ByteFallback" }),
            json!({ "type": "Fuse" }),
        ];
        if self.adds_space {
            decoders.push(json!({ "type": "Replace", "pattern": { "Regex": r"\A " }, "content": "" }));
        }
        serde_json::from_str(&json!({ "type": "Sequence", "decoders": decoders }).to_string()).ok()
    }

    fn unigram(&self) -> Rule {
        let normal = self.pieces.iter().filter(|piece| piece.kind == NORMAL);
        let worst = normal.map(|piece| piece.score).fold(f32::MAX, f32::min);
        // A user-defined piece outscores any way to write it in normal ones, whose scores are logarithms of probabilities.
        let score = |piece: &Piece| {
            if piece.kind == USER_DEFINED { 0.1 * (piece.text.len() as f32 - 1.0) } else { piece.score }
        };
        Rule::Unigram {
            scores: self.pieces.iter().map(|piece| score(piece).into()).collect(),
            unknown_score: (worst - UNKNOWN_PENALTY).into(),
            // llama.cpp sums in doubles, which breaks ties in another way.
            sums_in_32_bits: !self.finds_specials,
        }
    }

    /// Every way to make a piece from two others. Pieces with one score share a rank.
    fn merges(&self, table: &Table) -> Rule {
        let is_made =
            |(piece, id): &(&Piece, u32)| piece.text.len() <= LONGEST && table.id(piece.text.as_bytes()) == Some(*id);
        let mut made: Vec<_> = self.pieces.iter().zip(0..).filter(is_made).collect();
        made.sort_by(|one, other| other.0.score.total_cmp(&one.0.score));
        let mut ranked = Vec::new();
        for (tied, rank) in made.chunk_by(|one, other| one.0.score == other.0.score).zip(0..) {
            for &(Piece { text, .. }, result) in tied {
                for (cut, _) in text.char_indices().skip(1) {
                    let (left, right) = text.as_bytes().split_at(cut);
                    if let Some(left) = table.id(left)
                        && let Some(right) = table.id(right)
                    {
                        ranked.push((Merge { left, right, result }, rank));
                    }
                }
            }
        }
        Rule::Merges { ranked, ignore_merges: false, fuses_unknown: true }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;
    use crate::core::tokenizer::Options;

    fn pieces(listed: &[(&str, f32, i32)]) -> Vec<Piece> {
        listed.iter().map(|&(text, score, kind)| Piece { text: text.into(), score, kind }).collect()
    }

    fn ids(scored: Scored, text: &str) -> Vec<u32> {
        let tokenizer = scored.build(Format::SentencePiece).unwrap();
        let mut ids = Vec::new();
        tokenizer.session().ids(text.as_bytes(), Options::default(), &mut ids).unwrap();
        assert_eq!(tokenizer.encode(text.as_bytes(), Options::default()).unwrap().ids, ids);
        ids
    }

    #[test]
    fn the_best_piece_is_made_first_and_the_leftmost_on_a_tie() {
        let spelled = |lengths| {
            prop::collection::vec(prop::sample::select(vec!["a", "b", "▁", "中"]), lengths)
                .prop_map(|parts| parts.concat())
        };
        proptest!(seeded(100), |(made in prop::collection::btree_map(spelled(2..5), -3..0i8, 0..40), text in spelled(0..100))| {
            let mut listed = ["a", "b", "▁", "中"].map(|single| (single, -9.0, NORMAL)).to_vec();
            listed.extend(made.iter().map(|(piece, score)| (piece.as_str(), f32::from(*score), NORMAL)));
            let mut parts: Vec<_> = text.chars().map(String::from).collect();
            while let Some((_, at)) = (1..parts.len()).filter_map(|at| Some((-made.get(&parts[at - 1..=at].concat())?, at))).min() {
                let right = parts.remove(at);
                parts[at - 1].push_str(&right);
            }
            let expected: Vec<_> = parts.iter().map(|part| listed.iter().position(|piece| piece.0 == part).unwrap() as u32).collect();
            listed.push(("<unk>", 0.0, UNKNOWN));
            prop_assert_eq!(ids(Scored { pieces: pieces(&listed), ..Scored::default() }, &text.replace(MARK, " ")), expected);
        });
    }

    #[test]
    fn a_user_defined_piece_stays_whole_and_only_llama_cpp_finds_a_control_piece() {
        let listed = [
            ("<unk>", 0.0, UNKNOWN),
            ("<s>", 0.0, CONTROL),
            ("bb", 0.0, USER_DEFINED),
            ("▁", -3.0, NORMAL),
            ("a", -3.0, NORMAL),
            ("b", -3.0, NORMAL),
            ("ab", -1.0, NORMAL),
        ];
        let scored = |is_unigram, finds_specials| Scored {
            pieces: pieces(&listed),
            is_unigram,
            finds_specials,
            adds_space: true,
            ..Scored::default()
        };
        assert_eq!(ids(scored(false, false), "abb<s>a"), [3, 4, 2, 0, 4]);
        assert_eq!(ids(scored(true, false), "abb<s>a"), [3, 4, 2, 0, 4]);
        assert_eq!(ids(scored(false, true), "abb<s>a"), [3, 4, 2, 1, 3, 4]);
    }
}
