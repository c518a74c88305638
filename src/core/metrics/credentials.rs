//! Hiding the credentials that a script printed, so that no page, report or webhook repeats them.

use std::borrow::Cow;

use super::printed::Pattern;

/// Narrower than what is hidden in parameters, because a log also has figures such as `loss_per_token=0.3`.
static CREDENTIAL: Pattern = Pattern::new(concat!(
    r"(?-u:\b)hf_[A-Za-z0-9]{30,}|(?-u:\b)sk-[A-Za-z0-9_-]{20,}|(?<scheme>://)[^/@: ]+:[^/@ ]+(?<at>@)|",
    r#"(?<name>(?i-u:(?:hub|hf|access|auth)[-_]token|secret|password|api[-_]?key)["']?(?:=|: ?)["']?)"#,
    r#"[^ &,"'<)]{8,}"#,
));

pub fn hidden(line: &str) -> Cow<'_, str> {
    match CREDENTIAL.regex() {
        Some(credential) => credential.replace_all(line, "${scheme}${name}<HIDDEN>${at}"),
        None => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_figures_stay() {
        for (printed, shown) in [
            ("Namespace(hub_token='private-words', lr=1)", "Namespace(hub_token='<HIDDEN>', lr=1)"),
            ("+ export WANDB_API_KEY=0123456789abcdef", "+ export WANDB_API_KEY=<HIDDEN>"),
            ("login hf_privateAAAAAAAAAAAAAAAAAAAAAAAAAAA.", "login <HIDDEN>."),
            ("401 for https://me:private@example.org/a", "401 for https://<HIDDEN>@example.org/a"),
        ] {
            assert_eq!(hidden(printed), shown);
        }
        for line in ["{'loss_per_token': 0.31415926}", "hub_token=None,", "hub_token=<HUB_TOKEN>", "ssh://me@box/a"] {
            assert_eq!(hidden(line), line);
        }
    }
}
