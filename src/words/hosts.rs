//! Other machines, in words.

use std::path::Path;

use super::{Lang, findings, numbers, say};
use crate::core::check::provenance;
use crate::core::error::{Cause, Error};
use crate::core::location;
use crate::workspace::copying::Original;
use crate::workspace::remote::Outage;

/// `name`, followed by the host of `path` if it has one.
pub fn with_host(name: &str, path: &Path) -> String {
    match location::host_of(path) {
        Some(host) => format!("{name} · {host}"),
        None => name.to_owned(),
    }
}

/// An error as the window tells it, which has a button for what a command's user is told to type.
pub fn failure(lang: Lang, error: &Error) -> String {
    let has_button =
        matches!(error.cause, Cause::NotInstalled { .. } | Cause::ProgramNotThere { .. } | Cause::OtherVersion { .. });
    if has_button { lang.fault(error) } else { lang.error(error) }
}

pub fn outage(lang: Lang, outage: &Outage) -> String {
    let failure = failure(lang, &outage.cause.clone().at(&outage.host));
    let Some(since) = outage.since else { return failure };
    let next = if outage.retries { lang.say("host_keeps_trying") } else { failure };
    say!(lang, "host_offline_since", host = &outage.host, time = numbers::time(since), next = next)
}

/// What to know before a model is copied: its verdict, why, and which to take instead. Empty for a sound one.
pub fn doubts(lang: Lang, original: &Original) -> Vec<String> {
    let found = provenance::travelling(&original.checked);
    if found.is_empty() {
        return Vec::new();
    }
    let verdict = findings::verdict(lang, original.checked.inference);
    let mut lines = vec![say!(lang, "copy_model_doubt", name = &original.manifest.name, verdict = verdict)];
    lines.extend(found.iter().map(|finding| lang.tell(&finding.issue)));
    lines.extend(original.last_sound.map(|step| say!(lang, "verdict_last_sound", step = step)));
    lines
}
