//! `watch`: one line for each checkpoint, and one for each change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::channel;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value};
use crate::core::catalog::Change;
use crate::core::job::Job;
use crate::core::run::{Checkpoint, Run};
use crate::words::{runs, say};
use crate::workspace::resolve::FolderToFollow;
use crate::workspace::{Following, Watching};

#[derive(clap::Args)]
pub struct Arguments {
    path: PathBuf,
    #[arg(long)]
    poll: bool,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let root = out.ask(&FolderToFollow(arguments.path.clone()))?;
    let following = Following {
        root: root.clone(),
        watching: if arguments.poll { Watching::Polling } else { Watching::EventsAndPolling },
        places: None,
        search: Job::default(),
        lifetime: Job::default(),
    };
    let ((sender, changes), workspace) = (channel(), out.workspace.clone());
    let follower = std::thread::spawn(move || workspace.follow(following, &|change| drop(sender.send(change))));
    // The first search finds runs in any order, so they are held back and printed by path.
    let found = |change| if let Change::Found(run) = change { Some((run.path.clone(), run)) } else { None };
    let mut known: BTreeMap<PathBuf, Arc<Run>> = changes.iter().map_while(found).collect();
    known.values().try_for_each(|run| print_changes(None, Some(run), out))?;
    if known.is_empty() {
        out.warn(&say!(out.lang, "watch_waiting", path = root.folder));
    }
    for change in changes {
        match change {
            Change::Found(run) => {
                print_changes(known.insert(run.path.clone(), run.clone()).as_deref(), Some(&run), out)?
            }
            Change::Removed(path) => print_changes(known.remove(&path).as_deref(), None, out)?,
            Change::Searched => {}
        }
    }
    follower.join().unwrap_or(Ok(()))?;
    Ok(Outcome::Done)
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
        let (path, folder) = (path_value(&run.path), path_value(&checkpoint.path));
        return out.json(&json!({ "run": run.name, "path": path, "step": checkpoint.step, "state": state, "checkpoint": folder })).map(drop);
    }
    out.line(&format!(
        "{}  {}  {}",
        run.name,
        runs::step(out.lang, checkpoint),
        out.lang.say(&format!("state_{state}"))
    ))
}
