//! `tokenizer.json`: the engine takes byte-level BPE, our own lookups are recognised, and the crate takes the rest.

use std::path::Path;

use jiter::{Jiter, Peek};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Format, byte_level, pipeline, read_text};
use crate::core::error::{At, Cause, Result};
use crate::core::json;
use crate::core::tokenizer::bpe::{Added, Engine, Merge, RANK_LIMIT, Rule, Table, Vocabulary};
use crate::core::tokenizer::library::Library;
use crate::core::tokenizer::lookup::{Cutting, Lookup, Unit};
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
        .or_else(|| Some(Tokenizer::new(Format::TokenizerJson, Model::Lookup(lookup(&file, model, vocab)?))));
    let mut tokenizer = match own {
        Some(tokenizer) => tokenizer,
        None => Tokenizer::new(Format::TokenizerJson, Model::Library(Box::new(Library::parse(text)?))),
    };
    tokenizer.noted.extend((!file.truncation.is_null() || !file.padding.is_null()).then_some(Oddity::LengthSettings));
    Ok(tokenizer)
}

/// Nothing if any stage is not covered, or is at fault: the crate then runs it, or names the fault.
fn engine(file: &File<'_>, model: &ModelPart<'_>, vocab: &str) -> Option<Tokenizer> {
    let has_affix = [&model.continuing_subword_prefix, &model.end_of_word_suffix]
        .into_iter()
        .flatten()
        .any(|affix| !affix.is_empty());
    if model.kind.as_deref().is_some_and(|kind| kind != "BPE")
        || has_affix
        || !(file.decoder.is_null() || file.decoder["type"] == "ByteLevel")
    {
        return None;
    }
    let (nfc, (splitter, prefix_space)) =
        (pipeline::is_nfc(&file.normalizer)?, pipeline::splitter(&file.pre_tokenizer)?);
    let finish = pipeline::finish(&file.post_processor)?;
    let mut table = byte_level::table(vocab).ok()?;
    let substitutes = model.unk_token.is_some() || model.byte_fallback == Some(true);
    if substitutes && (0..=u8::MAX).any(|byte| table.id(&[byte]).is_none()) {
        return None;
    }
    let rule =
        Rule::List { merges: merges(&table, model.merges?.get())?, ignore_merges: model.ignore_merges == Some(true) };
    let added = byte_level::register(&mut table, file.added_tokens.clone(), !nfc).ok()?;
    let vocabulary = Vocabulary {
        table,
        rule,
        added,
        splitter: Some(splitter),
        nfc,
        prefix_space,
        trims_offsets: finish.trims_offsets,
    };
    let model = Model::Engine(Box::new(Engine::new(vocabulary).ok()?));
    Some(Tokenizer { frame: (finish.before, finish.after), ..Tokenizer::new(Format::TokenizerJson, model) })
}

/// Each merge is `"a b"` or `["a", "b"]`.
fn merges(table: &Table, array: &str) -> Option<Vec<Merge>> {
    let (mut reader, mut merges, mut bytes, mut left) =
        (Jiter::new(array.as_bytes()), Vec::new(), Vec::new(), String::new());
    let mut next = reader.next_array().ok()?;
    while let Some(peek) = next {
        if peek == Peek::String {
            let (left, right) = reader.known_str().ok()?.split_once(' ')?;
            merges.push(byte_level::merge(table, left, right, &mut bytes).ok()?);
        } else {
            reader.next_array().ok()??;
            reader.next_str().ok()?.clone_into(&mut left);
            reader.array_step().ok()??;
            merges.push(byte_level::merge(table, &left, reader.next_str().ok()?, &mut bytes).ok()?);
            reader.array_step().ok()?.is_none().then_some(())?;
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
