//! Well-known encodings, recognised by their tokens, for files that name neither pattern nor special tokens.

use super::Format;
use crate::core::error::Cause;
use crate::core::tokenizer::bpe::{Added, Engine, Pattern, Splitter, Table, Vocabulary};
use crate::core::tokenizer::{Model, Tokenizer};

const FINGERPRINTED: usize = 50_000;
const END: &str = "<|endoftext|>";

/// The CRC-32 of the first tokens' bytes, the pattern, and the special tokens.
type Encoding = (u32, Pattern, &'static [(&'static str, u32)]);
const ENCODINGS: [Encoding; 5] = [
    (0x6821_56b5, Pattern::Gpt2, &[(END, 50256)]),
    (0x7568_d944, Pattern::SmolLm2, &[(END, 0), ("<|im_start|>", 1), ("<|im_end|>", 2)]),
    (
        0x93e9_962a,
        Pattern::Cl100kPossessive,
        &[
            (END, 100_257),
            ("<|fim_prefix|>", 100_258),
            ("<|fim_middle|>", 100_259),
            ("<|fim_suffix|>", 100_260),
            ("<|endofprompt|>", 100_276),
        ],
    ),
    (0x1dc6_62c8, Pattern::O200k, &[(END, 199_999), ("<|endofprompt|>", 200_018)]),
    (0xc695_2d73, Pattern::Qwen, &[(END, 151_643), ("<|im_start|>", 151_644), ("<|im_end|>", 151_645)]),
];

pub fn special(content: &str, id: u32) -> Added {
    Added { id, content: content.to_owned(), special: true, ..Added::default() }
}

/// The CRC-32 of the bytes of the first `count` tokens.
pub fn fingerprint(table: &Table, count: usize) -> u32 {
    let mut checksum = crc32fast::Hasher::new();
    for (_, token) in table.iter().take(count) {
        checksum.update(token);
    }
    checksum.finalize()
}

/// Fills in what `vocabulary` lacks: from a known encoding, or else with the pattern that the user `picked`.
pub fn complete(format: Format, mut vocabulary: Vocabulary, picked: Option<Pattern>) -> Result<Tokenizer, Cause> {
    let checksum = fingerprint(&vocabulary.table, FINGERPRINTED);
    let table = &mut vocabulary.table;
    // A vocabulary that extends a known one has other tokens where that has its special ones.
    let is_free = |&(content, id): &(&str, u32)| table.get(id).is_none_or(|token| token == content.as_bytes());
    // A file that was cut short begins the same. A whole one reaches its first special token, or leaves one id free.
    let is_whole = |specials: &[(&str, u32)]| table.get(specials[0].1.saturating_sub(2)).is_some();
    let known = ENCODINGS
        .iter()
        .find(|(known, _, specials)| *known == checksum && is_whole(specials) && specials.iter().all(is_free));
    // Tokens that were added later all come after the encoding's own.
    let lacks =
        |specials: &[(&str, u32)]| vocabulary.added.iter().all(|added| specials.iter().all(|(_, id)| added.id > *id));
    if let Some((_, _, specials)) = known.filter(|(_, _, specials)| lacks(specials)) {
        vocabulary.added.extend(specials.iter().map(|&(content, id)| special(content, id)));
    }
    for added in &vocabulary.added {
        if !table.insert_unreachable(added.id, added.content.as_bytes())
            && table.get(added.id) != Some(added.content.as_bytes())
        {
            return Err(Cause::BadId { token: added.content.clone() });
        }
    }
    let pattern_is_open = vocabulary.splitter.is_none() && known.is_none();
    vocabulary.splitter =
        picked.map(Splitter::Known).or(vocabulary.splitter).or(known.map(|(_, pattern, _)| Splitter::Known(*pattern)));
    Ok(Tokenizer { pattern_is_open, ..Tokenizer::new(format, Model::Engine(Box::new(Engine::new(vocabulary)?))) })
}
