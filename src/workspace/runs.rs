//! The runs that the workspace knows, and following a folder as its runs come, change and go.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::{RunId, Workspace, locked, remote};
use crate::core::catalog::{self, Catalog, Change};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::places::Places;
use crate::core::reads::{self, Superseded};
use crate::core::run::{Layout, Run, SearchRoot};
use crate::core::watch::FileWatcher;

/// How changes in a followed folder are noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Watching {
    #[default]
    EventsAndPolling,
    /// For a disk whose events cannot be trusted.
    Polling,
}

/// A folder to follow.
pub struct Following {
    pub root: SearchRoot,
    pub watching: Watching,
    /// Other trackers than the user's own, as the demo has.
    pub places: Option<Places>,
    /// The job of the first search.
    pub search: Job,
    /// Following ends when this is cancelled.
    pub lifetime: Job,
}

struct Known {
    run: Arc<Run>,
    /// Set while a follower keeps the run current. It is raised at the run's next change.
    followed: Option<Superseded>,
}

#[derive(Default)]
pub(super) struct KnownRuns(Mutex<HashMap<PathBuf, Known>>);

impl KnownRuns {
    /// For a run that was found once, and is not followed unless it already was.
    pub fn note_found(&self, run: &Arc<Run>) {
        let mut all = locked(&self.0);
        if all.get(&run.path).is_none_or(|known| known.followed.is_none()) {
            all.insert(run.path.clone(), Known { run: run.clone(), followed: None });
        }
    }

    fn note_change(&self, run: &Arc<Run>) {
        let mut all = locked(&self.0);
        let known = all.entry(run.path.clone()).or_insert_with(|| Known { run: run.clone(), followed: None });
        if !known.run.is_same_but_for_size(run) || known.followed.is_none() {
            let earlier = known.followed.replace(Superseded::default());
            earlier.inspect(Superseded::raise);
        }
        known.run = run.clone();
    }

    fn note_unfollowed(&self, path: &PathBuf) {
        if let Some(flag) = locked(&self.0).get_mut(path).and_then(|known| known.followed.take()) {
            flag.raise();
        }
    }
}

impl Workspace {
    /// Searches a folder and then reports each change, until `following.lifetime` is cancelled.
    pub fn follow(&self, following: Following, report: &(dyn Fn(Change) + Sync)) -> Result<()> {
        if let Some(host) = remote::host_to_ask(&following.root.folder) {
            let polls = following.watching == Watching::Polling;
            return self.0.hosts.follow(host, &following.root, polls, &following.search, &following.lifetime, report);
        }
        let catalog = Catalog::new(&following.root, following.places.unwrap_or_else(|| self.places().clone()));
        let watcher = match following.watching {
            Watching::EventsAndPolling => FileWatcher::from_events(),
            Watching::Polling => FileWatcher::none(),
        };
        let held = Mutex::new(BTreeSet::new());
        let ended = catalog::follow(catalog, watcher, &following.search, &following.lifetime, &|change| {
            match &change {
                Change::Found(run) => {
                    locked(&held).insert(run.path.clone());
                    self.0.runs.note_change(run);
                }
                Change::Removed(path) => self.release(path),
                Change::Searched => {}
            }
            report(change);
        });
        for path in locked(&held).iter() {
            self.release(path);
        }
        ended
    }

    fn release(&self, run: &PathBuf) {
        self.0.runs.note_unfollowed(run);
        self.0.readers.forget(run);
        self.0.checker.forget(run);
    }

    /// The run as it is now. The answer that is being worked out depends on it.
    pub(super) fn run(&self, id: &RunId) -> Result<Arc<Run>> {
        let known = locked(&self.0.runs.0).get(id.path()).map(|known| (known.run.clone(), known.followed.clone()));
        let (run, followed) = known.ok_or_else(|| Cause::NotFound.at(id.path()))?;
        if let Some(flag) = followed {
            reads::depend_on_flag(&flag);
            return Ok(run);
        }
        if run.layout == Layout::Unsaved {
            return Ok(run);
        }
        let (run, scan_reads) = reads::record(|| Arc::new(Run::scan(&run.path, run.layout, Some(&run))));
        // A log that grows inside the run's folder changes its size and nothing else.
        reads::depend_on_summary(true, scan_reads, {
            let run = run.clone();
            move || run.is_same_but_for_size(&Run::scan(&run.path, run.layout, Some(&run)))
        });
        if let Some(time) = run.next_change_of_state() {
            reads::expire_at(time);
        }
        self.0.runs.note_found(&run);
        Ok(run)
    }
}
