//! `watch`: one line for each checkpoint, and one for each change; on request, also alerts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use serde_json::json;

use super::alerting::Alerting;
use super::output::{Outcome, Output, Printed, path_value};
use crate::core::alerts::{Message, Outbox, Service, Webhook};
use crate::core::catalog::Change;
use crate::core::error::{Cause, Result, guard};
use crate::core::job::Job;
use crate::core::run::{Checkpoint, Run};
use crate::words::{alerts, hosts, runs, say};
use crate::workspace::remote::Outage;
use crate::workspace::resolve::FolderToFollow;
use crate::workspace::{Following, Watching};

/// Never an argument, which every user of the machine can read in the list of processes.
const WEBHOOK_VARIABLE: &str = "TRAINSCOPE_WEBHOOK";

#[derive(clap::Args)]
pub struct Arguments {
    path: PathBuf,
    #[arg(long)]
    poll: bool,
    #[arg(long)]
    alerts: bool,
    #[arg(long, value_name = "NAME", value_parser = Service::ALL.map(Service::code), ignore_case = true)]
    service: Option<String>,
    #[arg(long)]
    test_webhook: bool,
}

/// What the threads behind the command have to say.
enum Update {
    Change(Change),
    Alert(Message),
    Undelivered(Cause),
    /// The host has gone, or come back.
    Connection,
    Ended(Result<()>),
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let root = out.ask(&FolderToFollow(arguments.path.clone()))?;
    let webhook = webhook(arguments)?;
    if arguments.test_webhook
        && let Some(webhook) = &webhook
    {
        webhook.test(&alerts::test_message(out.lang))?;
        out.warn(&out.lang.say("alerts_test_sent"));
    }
    let following = Following {
        root: root.clone(),
        watching: if arguments.poll { Watching::Polling } else { Watching::EventsAndPolling },
        places: None,
        search: Job::default(),
        lifetime: Job::default(),
    };
    let (sender, all_news) = channel();
    let alerting = (arguments.alerts || webhook.is_some()).then(|| start_alerting(webhook, out, sender.clone()));
    let for_hosts = sender.clone();
    out.workspace.watch_hosts(Arc::new(move || drop(for_hosts.send(Update::Connection))));
    let workspace = out.workspace.clone();
    std::thread::spawn(move || {
        // Alerts do not pass through the printing, which a slow reader can hold up.
        let report = |change: Change| {
            if let Some(alerting) = &alerting {
                alerting.note(change.clone());
            }
            sender.send(Update::Change(change)).ok();
        };
        let ended = guard(|| workspace.follow(following, &report));
        sender.send(Update::Ended(ended.unwrap_or_else(|detail| Err(Cause::Internal { detail }.into())))).ok();
    });

    let mut known = BTreeMap::<PathBuf, Arc<Run>>::new();
    // The first search finds runs in any order, so they are held back and printed by path.
    let mut is_searching = true;
    let mut outage = None;
    for news in all_news {
        match news {
            Update::Change(Change::Found(run)) => {
                let before = known.insert(run.path.clone(), run.clone());
                if !is_searching {
                    print_changes(before.as_deref(), Some(&run), out)?;
                }
            }
            Update::Change(Change::Removed(path)) => print_changes(known.remove(&path).as_deref(), None, out)?,
            Update::Change(Change::Searched) => {
                is_searching = false;
                for run in known.values() {
                    print_changes(None, Some(run), out)?;
                }
                if known.is_empty() {
                    out.warn(&say!(out.lang, "watch_waiting", path = root.folder.clone()));
                }
            }
            Update::Alert(message) if arguments.alerts => print_alert(&message, out)?,
            Update::Alert(_) => {}
            Update::Undelivered(cause) => out.warn(&out.lang.error(&cause.into())),
            Update::Connection => outage = tell_of_connection(outage.take(), out)?,
            Update::Ended(outcome) => {
                outcome?;
                break;
            }
        }
    }
    Ok(Outcome::Done)
}

/// Gives the outage that has now been told. One that only the user can end ends the command.
fn tell_of_connection(told: Option<Outage>, out: &Output) -> Printed<Option<Outage>> {
    let outage = out.workspace.outages().pop();
    match (&told, &outage) {
        (_, Some(outage)) if !outage.retries => return Err(outage.cause.clone().at(&outage.host).into()),
        (None, Some(outage)) => out.warn(&hosts::outage(out.lang, outage)),
        (Some(ended), None) => out.warn(&say!(out.lang, "host_back", host = &ended.host)),
        _ => {}
    }
    Ok(outage)
}

fn webhook(arguments: &Arguments) -> Result<Option<Webhook>, Cause> {
    let address = std::env::var_os(WEBHOOK_VARIABLE).unwrap_or_default();
    let address = address.to_str().ok_or(Cause::WebhookAddress)?;
    if address.trim().is_empty() {
        let is_needed = arguments.test_webhook || arguments.service.is_some();
        return if is_needed { Err(Cause::WebhookUnset) } else { Ok(None) };
    }
    let name = arguments.service.as_deref().unwrap_or_default();
    let service = Service::ALL.into_iter().find(|service| service.code().eq_ignore_ascii_case(name));
    Webhook::new(address, service).map(Some)
}

fn start_alerting(webhook: Option<Webhook>, out: &Output, sender: Sender<Update>) -> Alerting {
    let for_failures = sender.clone();
    let report_failure = Arc::new(move |cause| drop(for_failures.send(Update::Undelivered(cause))));
    let outbox = webhook.map(|webhook| Outbox::new(webhook, report_failure));
    let lang = out.lang;
    Alerting::start(out.workspace.clone(), move |alert| {
        let message = alerts::message(lang, &alert);
        if let Some(outbox) = &outbox {
            outbox.send(message.clone());
        }
        sender.send(Update::Alert(message)).ok();
    })
}

fn print_alert(message: &Message, out: &mut Output) -> Printed<()> {
    if out.wants_json {
        out.json(message)?;
    } else {
        out.line(&alerts::line(out.lang, message))?;
    }
    out.flush()
}

fn print_changes(before: Option<&Run>, after: Option<&Run>, out: &mut Output) -> Printed<()> {
    let states = |run: Option<&Run>| -> BTreeMap<_, _> {
        run.iter()
            .flat_map(|run| &run.checkpoints)
            .map(|known| ((known.step, known.path.clone()), known.clone()))
            .collect()
    };
    let (old, new) = (states(before), states(after));
    let Some(run) = after.or(before) else { return Ok(()) };
    for (_, checkpoint) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        print(run, checkpoint, "removed", out)?;
    }
    for (_, checkpoint) in new.iter().filter(|(key, now)| old.get(key).is_none_or(|then| then.state != now.state)) {
        print(run, checkpoint, checkpoint.state.code(), out)?;
    }
    out.flush()
}

fn print(run: &Run, checkpoint: &Checkpoint, state: &str, out: &mut Output) -> Printed<()> {
    if out.wants_json {
        let path = path_value(&run.path);
        let folder = path_value(&checkpoint.path);
        return out.json(&json!({ "run": run.name, "path": path, "step": checkpoint.step, "state": state, "checkpoint": folder })).map(drop);
    }
    out.line(&format!(
        "{}  {}  {}",
        run.name,
        runs::step(out.lang, checkpoint),
        out.lang.say(&format!("state_{state}"))
    ))
}
