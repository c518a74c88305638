//! Mistral's `tekken.json`: ranks as in tiktoken, whose ids come after a block of special tokens.

use std::path::Path;

use base64::Engine as _;
use serde::Deserialize;

use super::{Format, known, read_text};
use crate::core::error::{At, Cause, Result};
use crate::core::tokenizer::bpe::{Engine, Splitter, Vocabulary};
use crate::core::tokenizer::{Embedded, Model, Pattern, Tokenizer};
use crate::core::{files, json};

/// Real files have a thousand. They take no room in the file, so nothing else bounds them.
const MOST_SPECIALS: u32 = 1 << 16;

/// Those of a file that lists none.
const FIRST_SPECIALS: [&str; 20] = [
    "<unk>",
    "<s>",
    "</s>",
    "[INST]",
    "[/INST]",
    "[AVAILABLE_TOOLS]",
    "[/AVAILABLE_TOOLS]",
    "[TOOL_RESULTS]",
    "[/TOOL_RESULTS]",
    "[TOOL_CALLS]",
    "[IMG]",
    "<pad>",
    "[IMG_BREAK]",
    "[IMG_END]",
    "[PREFIX]",
    "[MIDDLE]",
    "[SUFFIX]",
    "[SYSTEM_PROMPT]",
    "[/SYSTEM_PROMPT]",
    "[TOOL_CONTENT]",
];

#[derive(Deserialize)]
struct File {
    config: Config,
    vocab: Vec<Ranked>,
    special_tokens: Option<Vec<Special>>,
}

#[derive(Deserialize)]
struct Config {
    pattern: String,
    default_vocab_size: u32,
    default_num_special_tokens: u32,
}

#[derive(Deserialize)]
struct Ranked {
    rank: u32,
    token_bytes: String,
}

#[derive(Deserialize)]
struct Special {
    rank: u32,
    token_str: String,
}

/// By its first keys, because Mistral also ships it as `tekken_240911.json`.
pub fn is_tekken(path: &Path) -> bool {
    let head = files::head(path, 4096).unwrap_or_default();
    let start = files::text(&head);
    files::extension(path) == "json"
        && ["\"default_num_special_tokens\"", "\"token_bytes\""].iter().any(|key| start.contains(key))
}

pub fn load(path: &Path, _: Option<Pattern>) -> Result<Tokenizer> {
    parse(&read_text(path)?).at(path)
}

fn parse(text: &str) -> Result<Tokenizer, Cause> {
    let file: File = serde_json::from_str(text).map_err(|error| match error.classify() {
        serde_json::error::Category::Data => Cause::BadTokenizer { detail: error.to_string() },
        _ => json::explain_serde(&error),
    })?;
    let splitter = Some(Splitter::from_regex(&file.config.pattern, false)?);
    let mut vocabulary = Vocabulary { splitter, ..Vocabulary::default() };
    for (id, content) in (0..).zip(specials(&file)?) {
        if !vocabulary.table.insert_unreachable(id, content.as_bytes()) {
            return Err(Cause::BadId { token: content });
        }
        vocabulary.added.push(known::special(&content, id));
    }
    // The file lists more ranks than the model has rows for.
    let first_id = file.config.default_num_special_tokens;
    let used = file.config.default_vocab_size.checked_sub(first_id).and_then(|count| file.vocab.get(..count as usize));
    for (rank, token) in (0..).zip(used.ok_or_else(|| damaged("default_vocab_size"))?) {
        let bytes = base64::engine::general_purpose::STANDARD.decode(&token.token_bytes);
        let bytes = bytes.map_err(|_| damaged(&format!("vocab[{rank}].token_bytes")))?;
        if token.rank != rank || !vocabulary.table.insert(first_id + rank, &bytes) {
            return Err(damaged(&format!("vocab[{rank}].rank")));
        }
    }
    let find = |content: &str| vocabulary.added.iter().find(|added| added.content == content);
    let [bos_token, eos_token, unk_token, pad_token] =
        ["<s>", "</s>", "<unk>", "<pad>"].map(|content| find(content).map(|added| added.content.clone()));
    let embedded = Embedded { bos_token, eos_token, unk_token, pad_token, ..Embedded::default() };
    let frame = (Vec::from_iter(find("<s>").map(|bos| bos.id)), Vec::new());
    let model = Model::Engine(Box::new(Engine::new(vocabulary)?));
    Ok(Tokenizer { embedded, frame, ..Tokenizer::new(Format::Tekken, model) })
}

fn damaged(key: &str) -> Cause {
    Cause::damaged("Tekken", key)
}

/// By id.
fn specials(file: &File) -> Result<Vec<String>, Cause> {
    let count = file.config.default_num_special_tokens;
    if count > MOST_SPECIALS {
        return Err(damaged("default_num_special_tokens"));
    }
    let mut specials: Vec<_> = (0..count).map(|id| format!("<SPECIAL_{id}>")).collect();
    let named: Vec<_> = match &file.special_tokens {
        Some(listed) => listed.iter().map(|special| (special.rank, special.token_str.as_str())).collect(),
        None => (0..).zip(FIRST_SPECIALS).collect(),
    };
    for (id, content) in named {
        content.clone_into(specials.get_mut(id as usize).ok_or_else(|| damaged("default_num_special_tokens"))?);
    }
    Ok(specials)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::core::testing::{damaged_bytes, seeded};
    use crate::core::tokenizer::Options;

    /// `a`, `b`, `ab`, and `abab` beyond the size.
    fn file() -> Value {
        let ranked = |(rank, bytes): (u32, &str)| json!({ "rank": rank, "token_bytes": bytes, "token_str": null });
        json!({
            "config": { "pattern": r"\p{L}+|.", "default_vocab_size": 25, "default_num_special_tokens": 22 },
            "vocab": (0..).zip(["YQ==", "Yg==", "YWI=", "YWJhYg=="]).map(ranked).collect::<Vec<_>>(),
        })
    }

    fn ids(file: &Value, text: &str) -> Vec<u32> {
        let options = Options { add_special: true, ..Options::default() };
        parse(&file.to_string()).unwrap().encode(text.as_bytes(), options).unwrap().ids
    }

    #[test]
    fn ids_follow_the_specials_and_end_at_the_size() {
        let mut file = file();
        assert_eq!(ids(&file, "[INST]abab<SPECIAL_21>"), [1, 3, 24, 24, 21]);
        file["special_tokens"] = json!([{ "rank": 0, "token_str": "<s>" }, { "rank": 1, "token_str": "[THINK]" }]);
        assert_eq!(ids(&file, "[THINK]a<SPECIAL_3>"), [0, 1, 22, 3]);
        file["config"]["default_vocab_size"] = 27.into();
        assert_eq!(parse(&file.to_string()).err(), Some(damaged("default_vocab_size")));
    }

    #[test]
    fn a_damaged_file_is_refused_or_runs() {
        proptest!(seeded(1000), |(bytes in damaged_bytes(file().to_string().into_bytes()))| {
            if let Ok(tokenizer) = parse(&String::from_utf8_lossy(&bytes))
                && let Ok(encoding) = tokenizer.encode(b"abab [INST]", Options::default())
            {
                prop_assert!(tokenizer.decode(&encoding.ids).is_ok());
            }
        });
    }
}
