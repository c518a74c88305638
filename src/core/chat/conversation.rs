//! A chat as people store it: a list of messages, or a row with `messages` or ShareGPT's `conversations`.

use crate::core::error::Cause;
use crate::core::json::Json;

/// What a template is given. Keys keep the file's order, because templates print them.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Chat {
    /// Objects, each with a `role`.
    pub messages: Vec<Json>,
    /// Null where there are none.
    pub tools: Json,
    pub documents: Json,
    /// A row's `chat_template_kwargs`, such as `enable_thinking`.
    pub variables: Vec<(String, Json)>,
}

impl Chat {
    /// The fields that hold a chat by custom, the most usual first.
    pub const FIELDS: [&str; 3] = ["messages", "conversations", "conversation"];
    /// The other fields of a row that a template may see.
    pub const COMPANIONS: [&str; 4] = ["tools", "documents", "chat_template_kwargs", "system"];

    /// An array of messages, or an object that holds one.
    pub fn parse(text: &str) -> Result<Self, Cause> {
        let json = Json::parse(text)?;
        if !json.is_object() {
            return Self::of_row(Json::Object(vec![(Self::FIELDS[0].to_owned(), json)]), Self::FIELDS[0]);
        }
        let named = |wanted: &&str| json.entries().iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted));
        let field = Self::FIELDS.iter().find_map(named).ok_or(Cause::NotAChat)?.0.clone();
        Self::of_row(json, &field)
    }

    /// The chat whose messages are under `field`.
    pub fn of_row(row: Json, field: &str) -> Result<Self, Cause> {
        let Json::Object(entries) = row else { return Err(Cause::NotAChat) };
        let mut chat = Self::default();
        let mut system = None;
        for (key, value) in entries {
            match key.as_str() {
                key if key == field => chat.messages = unpacked_items(value),
                "tools" => chat.tools = unpacked_list(value),
                "documents" => chat.documents = unpacked_list(value),
                "chat_template_kwargs" => chat.variables = unpacked(value).entries().to_vec(),
                "system" => system = value.text().filter(|text| !text.is_empty()).map(str::to_owned),
                _ => {}
            }
        }
        if chat.messages.is_empty() {
            return Err(Cause::NotAChat);
        }
        let is_sharegpt = chat.messages[0]["role"].is_null();
        for (index, message) in chat.messages.iter_mut().enumerate() {
            if !is_message(message) {
                return Err(Cause::NotAMessage { number: index + 1 });
            }
            if message["role"].is_null() {
                *message = from_sharegpt(message);
            }
        }
        // ShareGPT rows keep the system prompt beside the turns.
        if let Some(system) = system.filter(|_| is_sharegpt && chat.role(0) != "system") {
            chat.messages.insert(0, Self::message("system", &system));
        }
        Ok(chat)
    }

    /// A list of tools, or one alone. Null for a blank text.
    pub fn parse_tools(text: &str) -> Result<Json, Cause> {
        match Json::parse(text) {
            Err(Cause::Empty) => Ok(Json::Null),
            Ok(tool) if tool.is_object() => Ok(Json::Array(vec![tool])),
            other => other,
        }
    }

    pub fn message(role: &str, content: &str) -> Json {
        Json::Object(vec![("role".into(), Json::Text(role.into())), ("content".into(), Json::Text(content.into()))])
    }

    pub fn role(&self, index: usize) -> &str {
        self.messages.get(index).and_then(|message| message["role"].text()).unwrap_or_default()
    }

    /// Whether the model says this message. Gemma's own data calls it `model`.
    pub fn is_answer(&self, index: usize) -> bool {
        matches!(self.role(index), "assistant" | "model")
    }

    /// Something of a message that a template keeps, however it escapes the text or drops the thoughts at its start.
    pub(super) fn last_word(&self, index: usize) -> &str {
        let text = self.messages[index]["content"].text().unwrap_or_default();
        text.rsplit(|letter: char| !letter.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default()
    }

    /// What the messages say, a line end between two, without any template.
    pub fn plain_text(&self) -> String {
        let mut texts = Vec::new();
        for message in &self.messages {
            let content = &message["content"];
            texts.extend(content.text());
            texts.extend(content.items().iter().filter_map(|part| part["text"].text()));
        }
        texts.join("\n")
    }

    /// The row that [`Self::parse`] reads as this chat.
    pub fn to_json(&self) -> Json {
        let mut row = vec![("messages".to_owned(), Json::Array(self.messages.clone()))];
        for (key, value) in [("tools", &self.tools), ("documents", &self.documents)] {
            if !value.is_null() {
                row.push((key.to_owned(), value.clone()));
            }
        }
        if !self.variables.is_empty() {
            row.push(("chat_template_kwargs".to_owned(), Json::Object(self.variables.clone())));
        }
        Json::Object(row)
    }
}

/// Whether a field's value is a list of messages, as told from the first.
pub fn is_chat(value: &Json) -> bool {
    match value {
        Json::Array(items) => items.first().is_some_and(|first| is_message(&unpacked(first.clone()))),
        Json::Text(text) if text.starts_with('[') => Json::parse(text).is_ok_and(|inner| is_chat(&inner)),
        _ => false,
    }
}

fn is_message(message: &Json) -> bool {
    message["role"].text().is_some() || (message["from"].text().is_some() && message.get("value").is_some())
}

/// A table's column has one type, so datasets store what varies from row to row as JSON inside a string.
fn unpacked(value: Json) -> Json {
    match value.text().map(str::trim_start) {
        Some("") => Json::Null,
        Some(text) if text.starts_with(['[', '{']) => Json::parse(text).unwrap_or(value),
        _ => value,
    }
}

fn unpacked_list(value: Json) -> Json {
    match unpacked(value) {
        Json::Array(items) => Json::Array(items.into_iter().map(unpacked).collect()),
        other => other,
    }
}

fn unpacked_items(value: Json) -> Vec<Json> {
    if let Json::Array(items) = unpacked_list(value) { items } else { Vec::new() }
}

fn from_sharegpt(message: &Json) -> Json {
    let speaker = message["from"].text().unwrap_or_default().trim().to_lowercase();
    let role = match speaker.as_str() {
        "human" => "user",
        "gpt" | "chatgpt" | "bing" | "bard" | "function_call" => "assistant",
        "observation" | "function_response" => "tool",
        other => other,
    };
    let mut entries = vec![("role".into(), Json::Text(role.into())), ("content".into(), message["value"].clone())];
    let is_other = |key: &str| !["from", "value", "role", "content"].contains(&key);
    entries.extend(message.entries().iter().filter(|(key, _)| is_other(key)).cloned());
    Json::Object(entries)
}
