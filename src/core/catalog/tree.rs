//! The folders that were searched and the runs found in them. A change reads its own folder again, and no other.

use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::logs::may_be_log;
use super::unsaved::Unsaved;
use crate::core::error::Result;
use crate::core::files::Look;
use crate::core::files::{self, Entry, Stamp};
use crate::core::job::Job;
use crate::core::places::Places;
use crate::core::run::{self, CHECKPOINTS, Layout, Run, SearchRoot};

pub const SEARCH_DEPTH: usize = 8;
/// Large trees that never hold a run.
const SKIPPED: [&str; 5] = ["node_modules", "site-packages", "__pycache__", "blobs", "wandb"];

/// What is reported to whoever follows a folder.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum Change {
    Found(Arc<Run>),
    Removed(PathBuf),
    /// The first search has ended.
    Searched,
}

pub(super) type Report<'a> = &'a (dyn Fn(Change) + Sync);

pub(super) struct Folder {
    depth: usize,
    /// With links followed, so that no folder is searched twice.
    real: PathBuf,
    /// What polling compares.
    pub stamps: Vec<(PathBuf, Option<Stamp>)>,
    pub run: Option<Arc<Run>>,
    has_logs: bool,
}

pub struct Catalog {
    pub(super) root: PathBuf,
    /// The root's layout when the user named a file that makes it a run.
    fallback: Option<Layout>,
    pub(super) folders: BTreeMap<PathBuf, Folder>,
    reals: HashSet<PathBuf>,
    /// Folders that came, went or became runs since the watcher last asked.
    pub(super) to_rewatch: Vec<PathBuf>,
    pub(super) unsaved: BTreeMap<PathBuf, Arc<Run>>,
    finder: Unsaved,
}

impl Catalog {
    pub fn new(place: &SearchRoot, places: Places) -> Self {
        let fallback = place.layout.filter(|layout| *layout == Layout::Flat);
        Self {
            root: place.folder.clone(),
            fallback,
            folders: BTreeMap::new(),
            reals: HashSet::new(),
            to_rewatch: Vec::new(),
            unsaved: BTreeMap::new(),
            finder: Unsaved::new(places),
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.folders.values().filter_map(|folder| folder.run.as_ref())
    }

    /// With those that have no folder yet, sorted by path.
    pub fn all_runs(&self) -> Vec<Arc<Run>> {
        let mut runs: Vec<_> = self.runs().chain(self.unsaved.values()).cloned().collect();
        runs.sort_by(|a, b| a.path.cmp(&b.path));
        runs
    }

    /// Searches the root, reporting each run as soon as it is read.
    pub fn search(&mut self, job: &Job, report: Report<'_>) -> Result<()> {
        if self.root.is_a_folder() {
            files::list(&self.root)?;
        }
        self.revisit(&self.root.clone(), None, job, report)?;
        self.look_for_unsaved(report);
        Ok(())
    }

    pub(super) fn look_for_unsaved(&mut self, report: Report<'_>) {
        let with_logs: Vec<_> =
            self.folders.iter().filter(|(_, folder)| folder.has_logs).map(|(path, _)| path.as_path()).collect();
        let saved: Vec<_> = self.folders.values().filter_map(|folder| folder.run.as_ref()).collect();
        let is_saved = |path: &Path| self.folders.get(path).is_some_and(|folder| folder.run.is_some());
        let mut found =
            if is_saved(&self.root) { BTreeMap::new() } else { self.finder.find(&self.root, &with_logs, &saved) };
        found.retain(|path, _| !is_saved(path));
        for path in self.unsaved.keys().filter(|path| !found.contains_key(*path) && !is_saved(path)) {
            report(Change::Removed(path.clone()));
        }
        let before = std::mem::take(&mut self.unsaved);
        for (path, run) in found {
            let run = Arc::new(run);
            if before.get(&path) != Some(&run) {
                report(Change::Found(run.clone()));
            }
            self.unsaved.insert(path, run);
        }
    }

    /// Reads one folder again, and whatever is new below it. `touched` is as for [`Run::rescan`].
    pub(super) fn revisit(
        &mut self,
        path: &Path,
        touched: Option<&[PathBuf]>,
        job: &Job,
        report: Report<'_>,
    ) -> Result<()> {
        let (depth, real) =
            self.folders.get(path).map_or_else(|| (0, files::real(path)), |known| (known.depth, known.real.clone()));
        let mut level = vec![(path.to_owned(), real)];
        // Level by level, so that a run is known by its shortest path and the first ones show at once.
        for depth in depth..=SEARCH_DEPTH {
            job.add_to_total(level.len() as u64);
            let read: Vec<_> =
                level.par_iter().map(|(path, real)| self.read(path, depth, real, touched, job, report)).collect();
            job.check_cancelled()?;
            let mut below = Vec::new();
            for ((path, _), outcome) in level.into_iter().zip(read) {
                match outcome {
                    Some((folder, children)) => below.extend(self.adopt(path, folder, children, report)),
                    None => self.forget(&path, report),
                }
            }
            below.sort_by_key(|(entry, _): &(Entry, PathBuf)| entry.is_link);
            level = below
                .into_iter()
                .filter(|(_, real)| self.reals.insert(real.clone()))
                .map(|(entry, real)| (entry.path, real))
                .collect();
        }
        Ok(())
    }

    fn read(
        &self,
        path: &Path,
        depth: usize,
        real: &Path,
        touched: Option<&[PathBuf]>,
        job: &Job,
        report: Report<'_>,
    ) -> Option<(Folder, Vec<Entry>)> {
        job.check_cancelled().ok()?;
        // Stamped before reading: a change in between then shows at the next poll.
        let stamp = |path: PathBuf| (path.clone(), Stamp::of(&path));
        let mut stamps = vec![stamp(path.to_owned())];
        let mut entries = files::list(path).ok()?;
        let has = |name: &str| entries.iter().any(|entry| entry.name == name);
        if has(CHECKPOINTS) {
            stamps.push(stamp(path.join(CHECKPOINTS)));
        }
        let fallback = self.fallback.filter(|_| depth == 0 && has(run::TRAIN_CONFIG));
        let layout = run::layout_of(path, &entries).or(fallback);
        let previous = self.folders.get(path).and_then(|folder| folder.run.as_ref());
        let run =
            layout.map(|layout| Run::rescan(path, layout, previous.map(Arc::as_ref), touched)).map(
                |run| match previous {
                    Some(known) if **known == run => known.clone(),
                    _ => {
                        let run = Arc::new(run);
                        report(Change::Found(run.clone()));
                        run
                    }
                },
            );
        let is_dataset = has("meta") && path.join("meta/info.json").is_there();
        let has_logs = layout.is_none() && entries.iter().any(|entry| may_be_log(&entry.path));
        let descends = depth < SEARCH_DEPTH && !is_dataset && layout.is_none_or(Layout::is_one_model);
        let is_own = |entry: &Entry| layout == Some(Layout::Model) && entry.name == "runs";
        entries.retain(|entry| descends && entry.is_folder && is_searched(&entry.name) && !is_own(entry));
        job.advance(1);
        Some((Folder { depth, real: real.to_owned(), stamps, run, has_logs }, entries))
    }

    /// Stores what was read, and gives the subfolders that are new.
    fn adopt(
        &mut self,
        path: PathBuf,
        folder: Folder,
        children: Vec<Entry>,
        report: Report<'_>,
    ) -> Vec<(Entry, PathBuf)> {
        let present: HashSet<&Path> = children.iter().map(|entry| entry.path.as_path()).collect();
        let is_gone = |known: &&PathBuf| known.parent() == Some(&path) && !present.contains(known.as_path());
        let gone: Vec<_> = self.below(&path).filter(is_gone).cloned().collect();
        for child in &gone {
            self.forget(child, report);
        }

        let layout = |folder: &Folder| folder.run.as_ref().map(|run| run.layout);
        let before = self.folders.get(&path).map(layout);
        if before != Some(layout(&folder)) {
            self.to_rewatch.push(path.clone());
        }
        if before.flatten().is_some() && folder.run.is_none() {
            report(Change::Removed(path.clone()));
        }
        let with_real = |entry: Entry| {
            let real = if entry.is_link {
                files::real(&entry.path)
            } else {
                folder.real.join(entry.path.file_name().unwrap_or_default())
            };
            (entry, real)
        };
        let new = children.into_iter().filter(|entry| !self.folders.contains_key(&entry.path)).map(with_real).collect();
        self.reals.insert(folder.real.clone());
        self.folders.insert(path, folder);
        new
    }

    /// `path` and the known folders inside it.
    fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_here = self.folders.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.map(|(known, _)| known).take_while(move |known| known.starts_with(path))
    }

    fn forget(&mut self, path: &Path, report: Report<'_>) {
        self.reals.remove(&files::real(path));
        for known in self.below(path).cloned().collect::<Vec<_>>() {
            let Some(folder) = self.folders.remove(&known) else { continue };
            self.reals.remove(&folder.real);
            if folder.run.is_some() {
                report(Change::Removed(known.clone()));
            }
            self.to_rewatch.push(known);
        }
    }
}

fn is_searched(name: &str) -> bool {
    (!name.starts_with('.') || name == ".cache") && !SKIPPED.contains(&name)
}
