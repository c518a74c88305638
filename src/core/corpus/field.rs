//! Which field of a table or of JSON rows holds the text, or the chat.

use crate::core::chat::Chat;
use crate::core::error::Cause;

pub const USUAL: &str = "text";

/// Letter case and surrounding space do not matter.
pub fn is_named(name: &str, wanted: &str) -> bool {
    name.trim().to_lowercase() == wanted.trim().to_lowercase()
}

/// The field that is read.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// It holds a list of messages.
    pub is_chat: bool,
}

/// The fields that could be read.
#[derive(Default)]
pub struct Candidates {
    pub texts: Vec<String>,
    pub chats: Vec<String>,
}

impl Candidates {
    pub fn all(&self) -> Vec<String> {
        let texts = self.texts.iter().filter(|name| !self.chats.contains(name));
        self.chats.iter().chain(texts).cloned().collect()
    }

    /// The field that was asked for. Unasked: `text`, or the usual one for chats, or the only chat, or the only text.
    pub fn choose(&self, asked: Option<&str>) -> Result<Field, Cause> {
        let all = self.all();
        let named = |wanted: &str| {
            all.iter().find(|name| *name == wanted).or_else(|| all.iter().find(|name| is_named(name, wanted)))
        };
        let usual_chat = Chat::FIELDS.into_iter().filter_map(named).find(|name| self.chats.contains(name));
        let only = match (self.chats.as_slice(), self.texts.as_slice()) {
            ([only], _) | ([], [only]) => Some(only),
            _ => None,
        };
        let chosen = match asked {
            Some(asked) => named(asked),
            None => named(USUAL).or(usual_chat).or(only),
        };
        match chosen {
            Some(name) => Ok(Field { name: name.clone(), is_chat: self.chats.contains(name) }),
            None if all.is_empty() => Err(Cause::NoTextField),
            None => Err(Cause::PickField { fields: all.join(", ") }),
        }
    }
}
