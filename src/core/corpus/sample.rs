//! One document, kept so that the playground can open it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::documents::Entry;

/// The most text that the playground takes.
const LIMIT: usize = 16 * crate::core::files::MB as usize;
const EXCERPT: usize = 600;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sample {
    pub file: PathBuf,
    /// Or its row, in a table. The first is 1.
    pub line: u64,
    /// The start of what it says.
    pub excerpt: String,
    /// Its text, up to the limit. For a chat, its row as JSON.
    pub content: Arc<str>,
    pub is_chat: bool,
}

impl Sample {
    pub(super) fn new(file: &Path, entry: &Entry<'_>) -> Self {
        let start = |text: &str, most: usize| text[..text.floor_char_boundary(most)].to_owned();
        let row = entry.chat.map(|chat| chat.to_json().to_string()).filter(|row| row.len() <= LIMIT);
        let excerpt = match entry.chat {
            Some(chat) => start(&chat.plain_text(), EXCERPT),
            None => start(entry.text, EXCERPT),
        };
        let is_chat = row.is_some();
        let content = row.unwrap_or_else(|| start(entry.text, LIMIT)).into();
        Self { file: file.to_owned(), line: entry.line, excerpt, content, is_chat }
    }
}
