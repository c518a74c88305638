//! What a vocabulary's own file says about chats, for the formats that have no `tokenizer_config.json`.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Embedded {
    pub chat_template: Option<String>,
    /// Further templates, by such names as `tool_use`.
    pub named_templates: BTreeMap<String, String>,
    pub bos_token: Option<String>,
    pub eos_token: Option<String>,
    pub unk_token: Option<String>,
    pub pad_token: Option<String>,
}
