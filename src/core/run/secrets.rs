//! Taking credentials out of a run's parameters as they are read, so that no view, export or log can hold one.

use std::sync::LazyLock;

use regex::Regex;

use crate::core::json::Json;

const HIDDEN: &str = "<HIDDEN>";
/// A shorter secret is not looked for under other keys, where it would hide ordinary words.
const SHORTEST_SOUGHT: usize = 8;
const MOST_SOUGHT: usize = 64;

static SECRET_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)token$|secret|passw(or)?d|credential|authorization|webhook|",
        r"(api|access|private|auth|wandb|license|account)[-_]?key",
    ))
    .ok()
});
/// These are a tokenizer's, and worth seeing.
static SPECIAL_TOKEN_KEY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(bos|eos|pad|unk|sep|cls|mask|image|video|audio)_token$").ok());
/// A token of the Hub or of an API, a user in an address, and a setting within a text.
static SECRET_TEXT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"\bhf_[A-Za-z0-9]{30,}|\bsk-[A-Za-z0-9_-]{20,}|(?<scheme>://)[^/@ ]+(?<at>@)|",
        r#"(?<name>(?i:token|secret|password|api_?key)["']?(?:=|": ?|': ?)["']?)[^ &,"'<]+"#,
    ))
    .ok()
});

/// A secret becomes its key's name, such as `<HUB_TOKEN>`, which is how transformers prints one.
pub fn hide(parameters: &mut Json) {
    let mut secrets = Vec::new();
    hide_by_key(parameters, &mut secrets);
    secrets.retain(|secret| secret.len() >= SHORTEST_SOUGHT);
    secrets.truncate(MOST_SOUGHT);
    for_each_text(parameters, &mut |text| {
        if secrets.iter().any(|secret| text.contains(secret)) {
            *text = HIDDEN.to_owned();
        } else if let Some(pattern) = SECRET_TEXT.as_ref().filter(|pattern| pattern.is_match(text)) {
            *text = pattern.replace_all(text, format!("${{scheme}}${{name}}{HIDDEN}${{at}}")).into_owned();
        }
    });
}

fn is_secret(key: &str) -> bool {
    let matches = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|pattern| pattern.is_match(key));
    matches(&SECRET_KEY) && !matches(&SPECIAL_TOKEN_KEY)
}

fn hide_by_key(section: &mut Json, secrets: &mut Vec<String>) {
    match section {
        Json::Array(items) => {
            for item in items {
                hide_by_key(item, secrets);
            }
        }
        Json::Object(entries) => {
            for (key, value) in entries {
                // A number or a flag, such as `num_experts_per_token`, is a setting.
                if is_secret(key) && matches!(value, Json::Text(_) | Json::Array(_) | Json::Object(_)) {
                    for_each_text(value, &mut |text| secrets.push(std::mem::take(text)));
                    *value = Json::Text(format!("<{}>", key.to_uppercase()));
                } else {
                    hide_by_key(value, secrets);
                }
            }
        }
        _ => {}
    }
}

fn for_each_text(value: &mut Json, change: &mut impl FnMut(&mut String)) {
    match value {
        Json::Text(text) => change(text),
        Json::Array(items) => {
            for item in items {
                for_each_text(item, change);
            }
        }
        Json::Object(entries) => {
            for (_, value) in entries {
                for_each_text(value, change);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_wherever_they_stand_and_settings_stay() {
        let mut parameters = Json::parse(
            r#"{"hub_token": "first-private", "model_init_kwargs": {"token": "private", "copy": ["x first-private"]},
            "WANDB_API_KEY": "private", "headers": {"Authorization": ["private"]}, "push_to_hub_token": null,
            "repo": "https://me:private@example.org/a", "optim_args": "a=1,token=private,b=2",
            "note": "hf_privateAAAAAAAAAAAAAAAAAAAAAAAAAAA", "eos_token": "</s>", "experts_per_token": 4,
            "tokenizer": "gpt2"}"#,
        )
        .unwrap();
        hide(&mut parameters);
        assert!(!parameters.to_string().contains("private"), "{parameters}");
        let shown =
            ["hub_token", "repo", "optim_args", "eos_token", "tokenizer"].map(|key| parameters[key].text().unwrap());
        assert_eq!(shown, ["<HUB_TOKEN>", "https://<HIDDEN>@example.org/a", "a=1,token=<HIDDEN>,b=2", "</s>", "gpt2"]);
        assert!(parameters["push_to_hub_token"].is_null() && parameters["experts_per_token"].count() == Some(4));
    }
}
