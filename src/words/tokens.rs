//! Tokens and vocabularies in words, with everything invisible made visible.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

use super::{Lang, say};
use crate::core::tokenizer::subword::Family;
use crate::core::tokenizer::{Format, Model, Tokenizer};

/// The mark for a character that draws nothing or only blank space.
pub fn mark(character: char) -> Option<String> {
    Some(match character {
        ' ' => "·".to_owned(),
        '\t' => "→".to_owned(),
        '\n' => "↵".to_owned(),
        '\r' => "\\r".to_owned(),
        _ if character.is_whitespace() || character.width().unwrap_or(0) == 0 || character == '\u{ad}' => {
            format!("‹{:04X}›", u32::from(character))
        }
        _ => return None,
    })
}

/// A token's text, with bytes that are no whole character in hexadecimal.
pub fn visible(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            // A combining mark is seen on the letter that it follows.
            let combines = character.is_alphabetic() && shown.ends_with(char::is_alphabetic);
            match mark(character).filter(|_| !combines) {
                Some(mark) => shown.push_str(&mark),
                None => shown.push(character),
            }
        }
        for byte in chunk.invalid() {
            write!(shown, "\\x{byte:02X}").ok();
        }
    }
    shown
}

/// Decoded text as it is, with bytes that are no whole character in hexadecimal.
pub fn decoded(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &visible(chunk.invalid())).collect()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// The format, what runs it, and the split pattern.
pub fn description(lang: Lang, tokenizer: &Tokenizer) -> String {
    let runner = match &tokenizer.model {
        Model::Engine(_) => Some(lang.say("runner_engine")),
        // Its format has the same name.
        Model::Subword(_) if tokenizer.format == Format::WordPiece => None,
        Model::Subword(subword) => Some(lang.say(match subword.family() {
            Family::Bpe => "runner_character_bpe",
            Family::WordPiece => "runner_word_piece",
            Family::Unigram => "runner_unigram",
        })),
        Model::Library(_) => Some(lang.say("runner_library")),
        Model::Lookup(_) => None,
    };
    let pattern = tokenizer.pattern().map(|pattern| say!(lang, "pattern_named", name = pattern.name()));
    [Some(lang.say(&format!("format_{}", tokenizer.format.code()))), runner, pattern]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}
