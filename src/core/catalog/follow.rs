//! Keeping a catalog current: events say where to look, and polling finds what they miss.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::tree::{Catalog, Change, Report};
use crate::core::error::Result;
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::run::{CHECKPOINTS, Layout};
use crate::core::watch::{Hints, Reach};

const TICK: Duration = Duration::from_millis(500);
/// Folders whose times are compared in one tick. It bounds the cost of an idle tree of any size.
const POLLED_PER_TICK: usize = 100;
/// Setting up watches waits for a later round after this long, so that changes are not held up.
const WATCH_BUDGET: Duration = Duration::from_millis(100);
/// A change deep inside a checkpoint touches no polled folder, so one folder in turn is read whole this often.
const TICKS_PER_FULL_READ: u32 = 4;

/// Searches, then reports changes until `lifetime` is cancelled. `search` is the job of the first search.
pub fn follow(mut catalog: Catalog, mut hints: Hints, search: &Job, lifetime: &Job, report: Report<'_>) -> Result<()> {
    let searched = catalog.search(search, report);
    report(Change::Searched);
    searched?;
    let mut poll = Poll::default();
    let mut next_tick = Instant::now() + TICK;
    while !lifetime.is_cancelled() {
        let mut stale = catalog.rewatch(&mut hints);
        let idle = stale.is_empty() && catalog.to_rewatch.is_empty();
        let patience = if idle { next_tick.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
        for changed in hints.wait(patience) {
            stale.extend(catalog.owners(&changed));
        }
        let is_tick = Instant::now() >= next_tick;
        if is_tick {
            stale.extend(poll.tick(&catalog));
            next_tick = Instant::now() + TICK;
        }
        for folder in stale {
            if folder == catalog.root || catalog.folders.contains_key(&folder) {
                catalog.revisit(&folder, lifetime, report)?;
            }
        }
        if is_tick && poll.ticks.is_multiple_of(2) {
            catalog.look_for_unsaved(report);
        }
    }
    Ok(())
}

impl Catalog {
    /// The known folders to read again when `changed` changes.
    fn owners(&mut self, changed: &Path) -> Vec<PathBuf> {
        let mut known = changed.ancestors().filter(|folder| self.folders.contains_key(*folder)).map(Path::to_owned);
        let mut owners: Vec<_> = known.next().into_iter().collect();
        if owners.first().is_some_and(|owner| owner == changed) {
            owners.extend(known.next());
            // The folder itself was touched. If it was replaced, its watch went with the old one.
            self.to_rewatch.push(changed.to_owned());
        }
        owners
    }

    /// Brings the watches up to date, and gives the folders that changed before theirs was set.
    fn rewatch(&mut self, hints: &mut Hints) -> BTreeSet<PathBuf> {
        let mut missed = BTreeSet::new();
        let started = Instant::now();
        while started.elapsed() < WATCH_BUDGET {
            let Some(path) = self.to_rewatch.pop() else { break };
            let Some(folder) = self.folders.get(&path) else {
                hints.unwatch(&path);
                continue;
            };
            let owns_its_tree = folder.run.as_ref().is_some_and(|run| run.layout != Layout::Flat);
            hints.watch(&path, if owns_its_tree { Reach::Tree } else { Reach::Folder });
            if owns_its_tree && path.join(CHECKPOINTS).is_symlink() {
                hints.watch(&path.join(CHECKPOINTS).join(""), Reach::Tree);
            }
            if has_changed(&folder.stamps) {
                missed.insert(path);
            }
        }
        missed
    }
}

fn has_changed(stamps: &[(PathBuf, Option<Stamp>)]) -> bool {
    stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
}

#[derive(Default)]
struct Poll {
    ticks: u32,
    compared_up_to: PathBuf,
    read_up_to: PathBuf,
}

impl Poll {
    fn tick(&mut self, catalog: &Catalog) -> Vec<PathBuf> {
        if catalog.folders.is_empty() {
            return vec![catalog.root.clone()];
        }
        let after = |cursor: PathBuf| {
            let rest = catalog.folders.range((Bound::Excluded(cursor), Bound::Unbounded));
            rest.chain(&catalog.folders).take(catalog.folders.len())
        };
        // Only time turns `writing` into `incomplete`.
        let mut stale: Vec<_> = catalog.runs().filter(|run| run.is_writing()).map(|run| run.path.clone()).collect();
        for (path, folder) in after(self.compared_up_to.clone()).take(POLLED_PER_TICK) {
            if has_changed(&folder.stamps) {
                stale.push(path.clone());
            }
            self.compared_up_to.clone_from(path);
        }
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_PER_FULL_READ)
            && let Some((path, _)) = after(self.read_up_to.clone()).find(|(_, folder)| folder.run.is_some())
        {
            self.read_up_to.clone_from(path);
            stale.push(path.clone());
        }
        stale
    }
}
