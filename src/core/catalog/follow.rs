//! Keeping a catalog current: events say where to look, and polling finds what they miss.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::logs::may_be_log;
use super::tree::{Catalog, Change, Report};
use crate::core::error::Result;
use crate::core::files::Look;
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::metrics::Kind;
use crate::core::run::{CHECKPOINTS, Layout, Run};
use crate::core::watch::{FileWatcher, Reach};

const TICK: Duration = Duration::from_millis(500);
/// Folders whose times are compared in one tick. It bounds the cost of an idle tree of any size.
const POLLED_PER_TICK: usize = 100;
/// Setting up watches waits for a later round after this long, so that changes are not held up.
const WATCH_BUDGET: Duration = Duration::from_millis(100);
/// A change deep inside a checkpoint touches no polled folder, so one folder in turn is read whole this often.
const TICKS_PER_FULL_READ: u32 = 4;
/// A run of many checkpoints makes that wait longer.
const CHECKPOINTS_PER_TICK: usize = 15;

/// Searches, then reports changes until `lifetime` is cancelled. `search` is the job of the first search.
pub fn follow(
    mut catalog: Catalog,
    mut watcher: FileWatcher,
    search: &Job,
    lifetime: &Job,
    report: Report<'_>,
) -> Result<()> {
    let searched = catalog.search(search, report);
    report(Change::Searched);
    searched?;
    watcher.set_root(&catalog.root);
    let mut poll = Poll::default();
    let mut next_tick = Instant::now() + TICK;
    while !lifetime.is_cancelled() {
        let mut stale = catalog.rewatch(&mut watcher);
        let idle = stale.is_empty() && catalog.to_rewatch.is_empty();
        let patience = if idle { next_tick.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
        let mut touched = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
        for changed in watcher.wait(patience) {
            for owner in catalog.owners(&changed) {
                if !catalog.is_log_of_run(&owner, &changed) {
                    touched.entry(owner).or_default().push(changed.clone());
                }
            }
        }
        let is_tick = Instant::now() >= next_tick;
        if is_tick {
            let Polled { changed, whole } = poll.tick(&catalog);
            // Whatever is new or being written is read; an edit inside an old checkpoint waits for the whole read.
            for folder in changed {
                touched.entry(folder).or_default();
            }
            stale.extend(whole);
            next_tick = Instant::now() + TICK;
        }
        touched.retain(|folder, _| !stale.contains(folder));
        let partly = touched.iter().map(|(folder, paths)| (folder, Some(paths.as_slice())));
        for (folder, touched) in partly.chain(stale.iter().map(|folder| (folder, None))) {
            if *folder == catalog.root || catalog.folders.contains_key(folder) {
                catalog.revisit(folder, touched, lifetime, report)?;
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

    /// A log grows many times a second, and changes nothing of its run but the size, which can wait.
    fn is_log_of_run(&self, owner: &Path, changed: &Path) -> bool {
        let has_steps = |run: &Run| matches!(run.layout, Layout::Steps | Layout::Trainer);
        let is_log = may_be_log(changed) || Kind::of(changed).is_some_and(|kind| kind != Kind::TrainerState);
        let is_of_checkpoint =
            |run: &Run| run.checkpoints.iter().any(|saved| saved.path != run.path && changed.starts_with(&saved.path));
        let run = self.folders.get(owner).and_then(|folder| folder.run.as_deref());
        is_log && run.is_some_and(|run| has_steps(run) && !is_of_checkpoint(run))
    }

    /// Brings the watches up to date, and gives the folders that changed before theirs was set.
    fn rewatch(&mut self, watcher: &mut FileWatcher) -> BTreeSet<PathBuf> {
        let mut missed = BTreeSet::new();
        let started = Instant::now();
        while started.elapsed() < WATCH_BUDGET {
            let Some(path) = self.to_rewatch.pop() else { break };
            let Some(folder) = self.folders.get(&path) else {
                watcher.unwatch(&path);
                continue;
            };
            let owns_its_tree = folder.run.as_ref().is_some_and(|run| !run.layout.is_one_model());
            watcher.watch(&path, if owns_its_tree { Reach::Tree } else { Reach::Folder });
            if owns_its_tree && path.join(CHECKPOINTS).is_a_link() {
                watcher.watch(&path.join(CHECKPOINTS).join(""), Reach::Tree);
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
    next_whole_read: u32,
}

/// The folders that one tick has found to be worth a look.
struct Polled {
    changed: Vec<PathBuf>,
    /// To be read with every file of its checkpoints.
    whole: Option<PathBuf>,
}

impl Poll {
    fn tick(&mut self, catalog: &Catalog) -> Polled {
        self.ticks += 1;
        if catalog.folders.is_empty() {
            return Polled { changed: Vec::new(), whole: Some(catalog.root.clone()) };
        }
        let after = |cursor: PathBuf| {
            let rest = catalog.folders.range((Bound::Excluded(cursor), Bound::Unbounded));
            rest.chain(&catalog.folders).take(catalog.folders.len())
        };
        // Only time turns `writing` into `incomplete`.
        let mut changed: Vec<_> = catalog.runs().filter(|run| run.is_writing()).map(|run| run.path.clone()).collect();
        for (path, folder) in after(self.compared_up_to.clone()).take(POLLED_PER_TICK) {
            if has_changed(&folder.stamps) {
                changed.push(path.clone());
            }
            self.compared_up_to.clone_from(path);
        }
        let mut whole = None;
        if self.ticks >= self.next_whole_read.max(TICKS_PER_FULL_READ)
            && let Some(run) = after(self.read_up_to.clone()).find_map(|(_, folder)| folder.run.as_ref())
        {
            self.read_up_to.clone_from(&run.path);
            let pause = TICKS_PER_FULL_READ.max((run.checkpoints.len() / CHECKPOINTS_PER_TICK) as u32);
            self.next_whole_read = self.ticks + pause;
            whole = Some(run.path.clone());
        }
        Polled { changed, whole }
    }
}
