//! What each service is sent. A run's name and its exception stay text: they mention nobody and make no markup.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// From Discord's message flags: no previews of links.
const SUPPRESS_EMBEDS: u32 = 4;

/// Who receives a webhook, which decides the form of the message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    Slack,
    Discord,
    Feishu,
    Ntfy,
    #[default]
    Json,
}

impl Service {
    pub const ALL: [Self; 5] = [Self::Slack, Self::Discord, Self::Feishu, Self::Ntfy, Self::Json];

    pub fn code(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Discord => "discord",
            Self::Feishu => "feishu",
            Self::Ntfy => "ntfy",
            Self::Json => "json",
        }
    }

    pub(super) fn of_host(host: &str) -> Option<Self> {
        let host = host.to_lowercase();
        let is_in = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
        if is_in("slack.com") {
            Some(Self::Slack)
        } else if is_in("discord.com") || is_in("discordapp.com") {
            Some(Self::Discord)
        } else if is_in("feishu.cn") || is_in("larksuite.com") {
            Some(Self::Feishu)
        } else if host.starts_with("ntfy.") {
            Some(Self::Ntfy)
        } else {
            None
        }
    }
}

/// An alert in the user's language. Its title and its text are one short line each.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Message {
    pub event: &'static str,
    pub run: Option<String>,
    pub path: Option<String>,
    pub step: Option<u64>,
    pub title: String,
    pub text: String,
}

pub(super) struct Payload {
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Payload {
    pub fn new(service: Service, message: &Message) -> Self {
        // A Feishu bot can demand a keyword, and this gives it one.
        let text = format!("Trainscope · {}\n{}", message.title, message.text);
        match service {
            Service::Slack => Self::json(&json!({
                "text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
                "mrkdwn": false,
                "parse": "none",
                "link_names": false,
                "unfurl_links": false,
                "unfurl_media": false,
            })),
            Service::Discord => Self::json(&json!({
                "content": without_markdown(&text),
                "allowed_mentions": { "parse": [] },
                "flags": SUPPRESS_EMBEDS,
            })),
            // Feishu has no escape for its tags and links, so their brackets become full-width.
            Service::Feishu => Self::json(&json!({
                "msg_type": "text",
                "content": { "text": text.replace('<', "＜").replace('>', "＞").replace("](", "]（") },
            })),
            Service::Ntfy => Self {
                headers: vec![
                    ("Content-Type", "text/plain; charset=utf-8".into()),
                    // RFC 2047, which carries any text in a header.
                    ("Title", format!("=?UTF-8?B?{}?=", BASE64_STANDARD.encode(&message.title))),
                ],
                body: message.text.clone(),
            },
            Service::Json => Self::json(&json!(message)),
        }
    }

    fn json(value: &Value) -> Self {
        Self { headers: vec![("Content-Type", "application/json; charset=utf-8".into())], body: value.to_string() }
    }
}

/// Discord drops a backslash before any punctuation, and shows the mark as it is.
fn without_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(service: Service, title: &str, text: &str) -> Value {
        let message = Message { title: title.into(), text: text.into(), ..Message::default() };
        serde_json::from_str(&Payload::new(service, &message).body).unwrap()
    }

    #[test]
    fn a_name_mentions_nobody() {
        let slack = sent(Service::Slack, "<!channel> a&b", "*c*");
        assert_eq!(slack["text"], "Trainscope · &lt;!channel&gt; a&amp;b\n*c*");
        assert_eq!(slack["mrkdwn"], false);
        let discord = sent(Service::Discord, "@everyone <@1>", r"\*a_b*");
        assert_eq!(discord["content"], "Trainscope · \\@everyone \\<\\@1\\>\n\\\\\\*a\\_b\\*");
        assert_eq!(discord["allowed_mentions"], json!({ "parse": [] }));
        let feishu = sent(Service::Feishu, "<at user_id=all></at>", "[a](b)");
        assert_eq!(feishu["content"]["text"], "Trainscope · ＜at user_id=all＞＜/at＞\n[a]（b)");
    }

    #[test]
    fn a_title_makes_no_second_header() {
        let message = Message { title: "损\r\nClick: x".into(), ..Message::default() };
        assert_eq!(Payload::new(Service::Ntfy, &message).headers[1].1, "=?UTF-8?B?5o2fDQpDbGljazogeA==?=");
    }

    #[test]
    fn a_host_tells_its_service() {
        let hosts = ["Hooks.Slack.com", "discord.com", "open.feishu.cn", "ntfy.lab.example", "notslack.com"];
        let services = hosts.map(|host| Service::of_host(host).map(Service::code));
        assert_eq!(services, [Some("slack"), Some("discord"), Some("feishu"), Some("ntfy"), None]);
    }
}
