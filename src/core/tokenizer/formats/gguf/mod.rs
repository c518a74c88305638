//! The vocabulary inside a GGUF model, run as llama.cpp runs it.

mod listing;
mod metadata;
mod models;
mod splits;
#[cfg(test)]
mod tests;

use std::path::Path;

use listing::Listing;
use metadata::{MAGIC, Metadata};

use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::tokenizer::{Embedded, Pattern, Tokenizer};

/// By its first bytes, because Ollama keeps models without an extension.
pub fn is_gguf(path: &Path) -> bool {
    // The version follows, whose high bytes tell it from a text that begins with the word.
    files::head(path, 8).is_ok_and(|head| head.starts_with(MAGIC) && head.contains(&0))
}

/// A guess from the first keys. Image encoders, adapters and later shards lie beside models, and have none.
pub(super) fn seems_to_hold_a_vocabulary(path: &Path) -> bool {
    files::head(path, 1 << 16).is_ok_and(|head| memchr::memmem::find(&head, b"tokenizer.ggml.").is_some())
}

/// How many leading bytes hold all that is read. A copy that is cut there opens the same.
pub fn metadata_length(path: &Path) -> Result<u64> {
    Ok(Metadata::read(path)?.length)
}

pub(super) fn load(path: &Path, picked: Option<Pattern>) -> Result<Tokenizer> {
    build(&Metadata::read(path)?, picked).at(path)
}

fn build(metadata: &Metadata, picked: Option<Pattern>) -> Result<Tokenizer, Cause> {
    let model = metadata.text("tokenizer.ggml.model")?.filter(|name| !matches!(*name, "no_vocab" | "none"));
    let model = model.ok_or(Cause::GgufNoVocabulary)?;
    let listing = Listing::of(metadata, model)?;
    let tokenizer = match model {
        "gpt2" => models::byte_level(metadata, &listing, picked)?,
        "llama" => models::by_scores(metadata, &listing, false)?,
        "t5" => models::by_scores(metadata, &listing, true)?,
        "bert" => models::word_pieces(metadata, &listing)?,
        "gemma4" => models::over_whole_text(metadata, &listing)?,
        other => return Err(Cause::GgufModel { name: other.to_owned() }),
    };
    let text_of = |id: Option<u32>| id.map(|id| listing.tokens[id as usize].clone());
    let embedded = Embedded {
        chat_template: metadata.text("tokenizer.chat_template")?.map(str::to_owned),
        named_templates: metadata.texts_under("tokenizer.chat_template."),
        bos_token: text_of(listing.bos),
        eos_token: text_of(listing.eos),
        unk_token: text_of(listing.unknown),
        pad_token: text_of(listing.padding),
    };
    Ok(Tokenizer { embedded, ..tokenizer })
}
