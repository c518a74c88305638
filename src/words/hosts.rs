//! Other machines, in words.

use std::path::Path;

use super::{Lang, numbers, say};
use crate::core::location;
use crate::workspace::remote::Outage;

/// `name`, followed by the host of `path` if it has one.
pub fn with_host(name: &str, path: &Path) -> String {
    match location::host_of(path) {
        Some(host) => format!("{name} · {host}"),
        None => name.to_owned(),
    }
}

pub fn outage(lang: Lang, outage: &Outage) -> String {
    let error = outage.cause.clone().at(&outage.host);
    let Some(since) = outage.since else { return lang.error(&error) };
    let next = if outage.retries { lang.say("host_keeps_trying") } else { lang.error(&error) };
    say!(lang, "host_offline_since", host = &outage.host, time = numbers::time(since), next = next)
}
