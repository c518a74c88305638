//! `tokenizer.json`: the engines take what they cover exactly, our own lookups are recognised, and the crate takes the rest.

use std::path::Path;

use jiter::{Jiter, Peek};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Format, byte_level, character_level, pipeline, read_text};
use crate::core::error::{At, Cause, Result, guard};
use crate::core::json;
use crate::core::tokenizer::bpe::{Added, Engine, Merge, RANK_LIMIT, Rule, Table, Vocabulary};
use crate::core::tokenizer::library::Library;
use crate::core::tokenizer::lookup::{Cutting, Lookup, Unit};
use crate::core::tokenizer::normalizer::{Form, Normalizer, Step};
use crate::core::tokenizer::subword::{self, Family, Subword};
use crate::core::tokenizer::{Model, Oddity, Pattern, Tokenizer};

#[derive(Default, Deserialize)]
#[serde(default)]
struct File<'a> {
    truncation: Value,
    padding: Value,
    added_tokens: Vec<Added>,
    normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
    decoder: Value,
    #[serde(borrow)]
    model: Option<ModelPart<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModelPart<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(borrow)]
    vocab: Option<&'a RawValue>,
    #[serde(borrow)]
    merges: Option<&'a RawValue>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
    byte_fallback: Option<bool>,
    ignore_merges: Option<bool>,
    fuse_unk: Option<bool>,
    unk_id: Option<u32>,
    max_input_chars_per_word: Option<usize>,
}

impl ModelPart<'_> {
    fn is_plain_bpe(&self) -> bool {
        let affixes = [&self.continuing_subword_prefix, &self.end_of_word_suffix];
        self.kind.as_deref().is_none_or(|kind| kind == "BPE")
            && self.merges.is_some()
            && affixes.into_iter().flatten().all(String::is_empty)
    }
}

pub fn load(path: &Path, _: Option<Pattern>) -> Result<Tokenizer> {
    parse(&read_text(path)?).at(path)
}

pub fn parse(text: &str) -> Result<Tokenizer, Cause> {
    let file: File<'_> = serde_json::from_str(text).map_err(|error| match error.classify() {
        serde_json::error::Category::Data => Cause::BadTokenizer { detail: error.to_string() },
        _ => json::explain_serde(&error),
    })?;
    let model = file.model.as_ref().ok_or(Cause::MissingKey { key: "model".into() })?;
    let vocab = model.vocab.ok_or(Cause::MissingKey { key: "model.vocab".into() })?.get();
    let own = engine(&file, model, vocab)
        .or_else(|| subword(&file, model, vocab))
        .or_else(|| Some(Tokenizer::new(Format::TokenizerJson, Model::Lookup(lookup(&file, model, vocab)?))));
    let mut tokenizer = match own {
        Some(tokenizer) => tokenizer,
        None => Tokenizer::new(Format::TokenizerJson, Model::Library(Box::new(Library::parse(text)?))),
    };
    if !file.truncation.is_null() || !file.padding.is_null() {
        tokenizer.noted.push(Oddity::LengthSettings);
    }
    Ok(tokenizer)
}

/// Nothing if any stage is not covered, or is at fault: the crate then runs it, or names the fault.
fn engine(file: &File<'_>, model: &ModelPart<'_>, vocab: &str) -> Option<Tokenizer> {
    if !model.is_plain_bpe() || !(file.decoder.is_null() || file.decoder["type"] == "ByteLevel") {
        return None;
    }
    let (splitter, prefix_space) = pipeline::splitter(&file.pre_tokenizer)?;
    let mut steps = pipeline::normalizer(&file.normalizer)?;
    let round_trips = steps.is_empty();
    // NFC alone has a quicker form, which also takes bytes that are not UTF-8.
    let nfc = matches!(steps[..], [Step::Unicode(Form::Nfc)]);
    if nfc {
        steps.clear();
    }
    let finish = pipeline::finish(&file.post_processor)?;
    let mut table = byte_level::table(vocab).ok()?;
    let substitutes = model.unk_token.is_some() || model.byte_fallback == Some(true);
    if substitutes && (0..=u8::MAX).any(|byte| table.id(&[byte]).is_none()) {
        return None;
    }
    let mut bytes = Vec::new();
    let merges = merges(model.merges?.get(), |left, right| byte_level::merge(&table, left, right, &mut bytes).ok())?;
    let rule = Rule::List { merges, ignore_merges: model.ignore_merges == Some(true) };
    let added = byte_level::register(&mut table, file.added_tokens.clone(), round_trips).ok()?;
    let vocabulary = Vocabulary {
        table,
        rule,
        added,
        splitter: Some(splitter),
        nfc,
        normalizer: Normalizer::new(steps),
        prefix_space,
        trims_offsets: finish.trims_offsets,
    };
    let model = Model::Engine(Box::new(Engine::new(vocabulary).ok()?));
    Some(Tokenizer { frame: (finish.before, finish.after), ..Tokenizer::new(Format::TokenizerJson, model) })
}

/// As [`engine`], for tokens made of characters.
fn subword(file: &File<'_>, model: &ModelPart<'_>, vocab: &str) -> Option<Tokenizer> {
    let normalizer = pipeline::normalizer(&file.normalizer)?;
    let words = character_level::words(&file.pre_tokenizer, &normalizer)?;
    let finish = pipeline::finish(&file.post_processor)?;
    let decoder = file.decoder.to_string();
    // Such tokens stand for bytes, whatever the other stages say.
    if decoder.contains("\"ByteLevel\"") {
        return None;
    }
    let is_unigram = model.kind.as_deref().is_none_or(|kind| kind == "Unigram") && vocab.starts_with('[');
    let (mut table, rule) = if is_unigram { unigram(vocab)? } else { counted(model, vocab)? };
    let unknown = match &model.unk_token {
        _ if is_unigram => Some(model.unk_id.filter(|&id| table.get(id).is_some())?),
        Some(token) => Some(table.id(token.as_bytes())?),
        None => None,
    };
    let has_bytes = (0..=u8::MAX).any(|byte| table.id(format!("<0x{byte:02X}>").as_bytes()).is_some());
    let falls_back = model.byte_fallback == Some(true) && has_bytes;
    let vocabulary = subword::Vocabulary {
        byte_fallback: if falls_back { Some(character_level::byte_fallback(&table, is_unigram)?) } else { None },
        added: character_level::register(&mut table, &file.added_tokens)?,
        table,
        rule,
        unknown,
        kept_whole: Vec::new(),
        controls: Vec::new(),
        normalizer,
        words,
        decoder: guard(|| serde_json::from_str(&decoder)).ok()?.ok()?,
    };
    let mut subword = Subword::new(vocabulary).ok()?;
    // MPNet asks for it. In the other families, an unknown token's text would count too.
    if finish.trims_offsets.is_some() && subword.family() != Family::WordPiece {
        return None;
    }
    subword.trims_offsets = finish.trims_offsets;
    let model = Model::Subword(Box::new(subword));
    Some(Tokenizer { frame: (finish.before, finish.after), ..Tokenizer::new(Format::TokenizerJson, model) })
}

/// From a list of tokens with their scores.
fn unigram(vocab: &str) -> Option<(Table, subword::Rule)> {
    /// An unknown character scores this much below the worst token.
    const UNKNOWN_PENALTY: f64 = 10.0;
    let mut table = Table::default();
    let mut scores = Vec::new();
    for ((token, score), id) in serde_json::from_str::<Vec<(String, &RawValue)>>(vocab).ok()?.into_iter().zip(0..) {
        if !table.insert(id, token.as_bytes()) {
            return None;
        }
        scores.push(score_of(score.get())?);
    }
    let unknown_score = scores.iter().copied().fold(f64::INFINITY, f64::min) - UNKNOWN_PENALTY;
    Some((table, subword::Rule::Unigram { scores, unknown_score, sums_in_32_bits: false }))
}

/// A number as the published builds of `tokenizers` read it: its digits, rounded, and then scaled by a power of ten.
/// That can be one bit off, and the bit decides between paths that would tie, as in a long row of dashes.
fn score_of(number: &str) -> Option<f64> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let Ok(digits) = [whole.trim_start_matches('-'), fraction].concat().parse::<u64>() else {
        return number.parse().ok();
    };
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let power: f64 = format!("1e{}", exponent.abs()).parse().ok()?;
    let size = if exponent < 0 { digits as f64 / power } else { digits as f64 * power };
    Some(if number.starts_with('-') { -size } else { size }).filter(|score| score.is_finite())
}

/// BPE or WordPiece, from an object of tokens with their ids.
fn counted(model: &ModelPart<'_>, vocab: &str) -> Option<(Table, subword::Rule)> {
    let is_word_piece = model.kind.as_deref().is_none_or(|kind| kind == "WordPiece") && model.merges.is_none();
    if !is_word_piece && !model.is_plain_bpe() {
        return None;
    }
    let mut table = Table::default();
    let insert = |token: &str, id| {
        let is_new = table.id(token.as_bytes()).is_none() && table.insert(id, token.as_bytes());
        if is_new { Ok(()) } else { Err(Cause::BadId { token: token.to_owned() }) }
    };
    byte_level::entries(vocab, insert).ok()?;
    if is_word_piece {
        let inner_prefix = model.continuing_subword_prefix.clone()?;
        let most_characters = model.max_input_chars_per_word?;
        return Some((table, subword::Rule::WordPiece { inner_prefix, most_characters }));
    }
    let mut joined = Vec::new();
    let merges = merges(model.merges?.get(), |left, right| {
        joined.clear();
        joined.extend_from_slice(left.as_bytes());
        joined.extend_from_slice(right.as_bytes());
        Some(Merge { left: table.id(left.as_bytes())?, right: table.id(right.as_bytes())?, result: table.id(&joined)? })
    })?;
    let ignore_merges = model.ignore_merges == Some(true);
    let fuses_unknown = model.fuse_unk == Some(true);
    Some((table, subword::Rule::Merges { ranked: merges.into_iter().zip(0..).collect(), ignore_merges, fuses_unknown }))
}

/// Each merge is `"a b"` or `["a", "b"]`.
fn merges(array: &str, mut merge: impl FnMut(&str, &str) -> Option<Merge>) -> Option<Vec<Merge>> {
    let mut reader = Jiter::new(array.as_bytes());
    let mut merges = Vec::new();
    let mut left = String::new();
    let mut next = reader.next_array().ok()?;
    while let Some(peek) = next {
        if peek == Peek::String {
            let (left, right) = reader.known_str().ok()?.split_once(' ')?;
            merges.push(merge(left, right)?);
        } else {
            reader.next_array().ok()??;
            reader.next_str().ok()?.clone_into(&mut left);
            reader.array_step().ok()??;
            merges.push(merge(&left, reader.next_str().ok()?)?);
            if reader.array_step().ok()?.is_some() {
                return None;
            }
        }
        next = reader.array_step().ok()?;
    }
    (merges.len() < RANK_LIMIT).then_some(merges)
}

fn lookup(file: &File<'_>, model: &ModelPart<'_>, vocab: &str) -> Option<Lookup> {
    let is_bare =
        model.kind.as_deref() == Some("WordLevel") && file.added_tokens.is_empty() && file.post_processor.is_null();
    let mut cuttings = [Unit::Character, Unit::Word]
        .into_iter()
        .flat_map(|unit| [false, true].map(|letters_only| Cutting { unit, letters_only }));
    let cutting = cuttings
        .find(|cutting| is_bare && cutting.stages() == (file.normalizer.clone(), file.pre_tokenizer.clone()))?;
    let mut entries = Vec::new();
    let in_order = |token: &str, id| {
        entries.push(token.to_owned());
        if id as usize + 1 == entries.len() { Ok(()) } else { Err(Cause::BadId { token: token.to_owned() }) }
    };
    byte_level::entries(vocab, in_order).ok()?;
    Some(Lookup::new(entries, cutting))
        .filter(|lookup| lookup.unknown.map(|id| &lookup.entries[id as usize]) == model.unk_token.as_ref())
}

#[cfg(test)]
mod tests {
    use super::score_of;

    #[test]
    fn a_score_is_rounded_twice() {
        assert_eq!(
            ["-2.5", "0", "-1e2", "25E-1", "null"].map(score_of),
            [Some(-2.5), Some(0.0), Some(-100.0), Some(2.5), None]
        );
        assert_eq!(score_of("-2.0122928619384766"), Some(-2.012292861938477));
    }
}
