//! Vocabularies of whole characters or whole words.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::Token;

/// What one entry of the vocabulary is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Unit {
    #[default]
    Character,
    Word,
}

impl Unit {
    pub fn name(self) -> &'static str {
        if self == Self::Word { "word" } else { "char" }
    }
}

fn is_bracketed(entry: &str) -> bool {
    entry.len() > 2 && entry.starts_with(['<', '[']) && entry.ends_with(['>', ']'])
}

/// How text becomes the units that are looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Cutting {
    pub unit: Unit,
    /// Each run outside A-Z and a-z becomes one space, the ends are stripped, and all is put in lower case.
    pub letters_only: bool,
}

/// Python's idea of white space, which takes in four separators that Unicode's does not.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&character)
}

impl Cutting {
    /// Calls `each` with every unit and its place.
    pub fn units(self, text: &str, mut each: impl FnMut(&str, Range<usize>)) {
        if self == Self::default() {
            for (at, unit) in text.char_indices() {
                let range = at..at + unit.len_utf8();
                each(&text[range.clone()], range);
            }
            return;
        }
        let separates =
            |character: char| if self.letters_only { !character.is_ascii_alphabetic() } else { is_blank(character) };
        let mut previous_end = None;
        for word in text.split(separates).filter(|word| !word.is_empty()) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let lowered = self.letters_only.then(|| word.to_ascii_lowercase());
            let word = lowered.as_deref().unwrap_or(word);
            if self.unit == Unit::Word {
                each(word, start..start + word.len());
                continue;
            }
            if let Some(end) = previous_end {
                each(" ", end..start);
            }
            previous_end = Some(start + word.len());
            for at in 0..word.len() {
                each(&word[at..=at], start + at..start + at + 1);
            }
        }
    }

    /// The normalizer and the pre-tokenizer that do the same in a `tokenizer.json`.
    pub fn stages(self) -> (Value, Value) {
        let clean = json!({ "type": "Sequence", "normalizers": [
            { "type": "Replace", "pattern": { "Regex": "[^A-Za-z]+" }, "content": " " },
            { "type": "Strip", "strip_left": true, "strip_right": true },
            { "type": "Lowercase" },
        ] });
        let (pattern, behavior) =
            if self.unit == Unit::Word { (r"[\s\x1c-\x1f]+", "Removed") } else { (r"[\s\S]", "Isolated") };
        let split = json!({ "type": "Split", "pattern": { "Regex": pattern }, "behavior": behavior, "invert": false });
        (if self.letters_only { clean } else { Value::Null }, split)
    }
}

pub struct Lookup {
    /// By id.
    pub entries: Vec<String>,
    pub cutting: Cutting,
    pub unknown: Option<u32>,
    ids: foldhash::HashMap<String, u32>,
}

impl Lookup {
    /// Of repeated entries the last is found.
    pub fn new(entries: Vec<String>, cutting: Cutting) -> Self {
        let unknown =
            entries.iter().position(|entry| ["[unk]", "<unk>"].iter().any(|name| entry.eq_ignore_ascii_case(name)));
        Self { ids: entries.iter().cloned().zip(0..).collect(), unknown: unknown.map(|id| id as u32), entries, cutting }
    }

    /// Whether a list that does not say is one of characters or of words. Reserved tokens come first and may be any word.
    pub fn unit_of(entries: &[String]) -> Unit {
        let is_single = |entry: &String| entry.chars().nth(1).is_none() || entry == "\\n";
        let reserved = entries.iter().take_while(|entry| entry.is_empty() || !is_single(entry));
        let words = reserved.clone().filter(|entry| !entry.is_empty() && !is_bracketed(entry)).count();
        let counted = &entries[reserved.count()..];
        if words < counted.len() && counted.iter().all(|entry| is_single(entry) || is_bracketed(entry)) {
            Unit::Character
        } else {
            Unit::Word
        }
    }

    /// Without an unknown token, an unknown unit is dropped.
    pub fn encode(&self, text: &str, mut each: impl FnMut(u32, Range<usize>)) {
        self.cutting.units(text, |unit, range| {
            if let Some(id) = self.ids.get(unit).copied().or(self.unknown) {
                each(id, range);
            }
        });
    }

    pub fn decode(&self, ids: &[u32]) -> String {
        let units: Vec<_> = ids.iter().filter_map(|&id| self.entries.get(id as usize)).map(String::as_str).collect();
        units.join(if self.cutting.unit == Unit::Word { " " } else { "" })
    }

    pub fn tokens(&self) -> Vec<Token> {
        let token = |(entry, id): (&String, u32)| {
            // Reserved tokens come first; further down, brackets are just text.
            let is_special = entry.is_empty() || Some(id) == self.unknown || (id < 16 && is_bracketed(entry));
            let space = if self.cutting.unit == Unit::Word && !is_special { " " } else { "" };
            Token { id, bytes: [space, entry].concat().into_bytes(), spelling: entry.clone(), is_special }
        };
        self.entries.iter().zip(0..).map(token).collect()
    }

    /// One token on each line, with the newline written as `\n`.
    pub fn to_lines(&self) -> String {
        self.entries.iter().map(|entry| entry.replace('\n', "\\n") + "\n").collect()
    }

    pub fn to_json(&self) -> String {
        let (normalizer, pre_tokenizer) = self.cutting.stages();
        let unknown = self.unknown.map(|id| (self.entries[id as usize].clone(), Value::from(id)));
        let vocab: Map<_, _> =
            self.entries.iter().cloned().zip((0..).map(|id: u32| Value::from(id))).chain(unknown.clone()).collect();
        let decoder = (self.cutting.unit == Unit::Character).then(|| json!({ "type": "Fuse" }));
        let model = json!({ "type": "WordLevel", "vocab": vocab, "unk_token": unknown.unwrap_or_default().0 });
        let file = json!({
            "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "normalizer": normalizer,
            "pre_tokenizer": pre_tokenizer, "post_processor": null, "decoder": decoder, "model": model,
        });
        format!("{file:#}\n")
    }
}
