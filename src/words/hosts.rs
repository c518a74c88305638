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
    // The window has a button for what a command's user is told to type.
    let failure = if error.cause.is_of_the_hosts_program() { lang.fault(&error) } else { lang.error(&error) };
    let Some(since) = outage.since else { return failure };
    let next = if outage.retries { lang.say("host_keeps_trying") } else { failure };
    say!(lang, "host_offline_since", host = &outage.host, time = numbers::time(since), next = next)
}
