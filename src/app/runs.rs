//! The open run folders, and what is selected in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use super::tasks::{JobGuard, Jobs, Label};
use crate::core::catalog::Change;
use crate::core::error::{Cause, Error, Result, guard};
use crate::core::job::Job;
use crate::core::places::Places;
use crate::core::prompts::ignores_text;
use crate::core::run::{Checkpoint, Layout, Run, SearchRoot};
use crate::core::{files, location};
use crate::workspace::{Following, Selection, Watching};

/// How many runs can have a colour of their own; more get dashes.
pub const COLOURS: usize = 10;
/// The name of the home view, for `--page` and the settings.
pub const HOME: &str = "home";

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Tab {
    #[default]
    Overview,
    Parameters,
    Curves,
    Log,
    Checkpoints,
    Choice,
    Weights,
    Prompts,
    Disk,
    Table,
}

impl Tab {
    pub const ALL: [Self; 10] = [
        Self::Overview,
        Self::Parameters,
        Self::Curves,
        Self::Log,
        Self::Checkpoints,
        Self::Choice,
        Self::Weights,
        Self::Prompts,
        Self::Disk,
        Self::Table,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Parameters => "parameters",
            Self::Checkpoints => "checkpoints",
            Self::Curves => "curves",
            Self::Log => "log",
            Self::Choice => "trials",
            Self::Disk => "disk",
            Self::Weights => "weights",
            Self::Prompts => "prompts",
            Self::Table => "table",
        }
    }
}

pub enum RunsCommand {
    Watch(SearchRoot),
    Close(PathBuf),
    Select(PathBuf),
    Tick(PathBuf),
    UntickAll,
    /// Nothing stands for the newest.
    SelectCheckpoint(Option<PathBuf>),
    Show(Tab),
    ShowHome,
}

pub struct Folder {
    pub root: PathBuf,
    pub fault: Option<Error>,
    holds: BTreeSet<PathBuf>,
    search: Option<JobGuard>,
    lifetime: Job,
    changes: Receiver<Result<Change>>,
}

impl Folder {
    fn open(root: &SearchRoot, watching: Watching, places: Option<Places>, jobs: &Jobs) -> Self {
        let search = jobs.list(Label("job_searching", files::name(&root.folder)));
        let lifetime = Job::default();
        let (sender, changes) = channel();
        let following =
            Following { root: root.clone(), watching, places, search: search.job.clone(), lifetime: lifetime.clone() };
        let workspace = jobs.workspace.clone();
        let wake = jobs.wake.clone();
        std::thread::spawn(move || {
            let report = |change| {
                if sender.send(change).is_ok() {
                    wake();
                }
            };
            match guard(|| workspace.follow(following, &|change| report(Ok(change)))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => report(Err(error)),
                Err(detail) => report(Err(Cause::Internal { detail }.into())),
            }
        });
        Self { root: root.folder.clone(), fault: None, holds: BTreeSet::new(), search: Some(search), lifetime, changes }
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.lifetime.cancel();
    }
}

/// A run in the list, with what the window has added to it.
pub struct Entry {
    pub run: Arc<Run>,
    pub colour: usize,
    /// Rises with every change to its checkpoints.
    pub revision: u64,
}

/// A checkpoint that the user chose, to come back to. After a further save, the run opens on its newest again.
struct Bookmark {
    checkpoint: PathBuf,
    revision: u64,
}

#[derive(Default)]
pub struct Runs {
    watching: Watching,
    /// The user's own trackers have no part in the demo.
    demo: PathBuf,
    pub ticked: BTreeSet<PathBuf>,
    pub folders: Vec<Folder>,
    pub all: BTreeMap<PathBuf, Entry>,
    pub tab: Tab,
    /// The home view is asked for. It shows if there are several runs.
    pub wants_home: bool,
    /// Whether any metrics of the selected run were found.
    pub(super) selected_has_metrics: bool,
    selected: Option<PathBuf>,
    checkpoint: Option<PathBuf>,
    /// By run.
    bookmarks: BTreeMap<PathBuf, Bookmark>,
    /// The folder whose run is to be selected once it has been searched.
    awaited: Option<PathBuf>,
    revisions: u64,
    colours_given: usize,
    /// The runs whose colours may still be exchanged, because the search that found them goes on.
    newly_found: BTreeSet<PathBuf>,
}

impl Runs {
    pub fn new(watching: Watching, demo: PathBuf) -> Self {
        Self { watching, demo, ..Self::default() }
    }

    pub fn shows_home(&self) -> bool {
        self.wants_home && self.all.len() > 1
    }

    pub fn follows_host(&self, host: &str) -> bool {
        self.folders.iter().any(|folder| location::host_of(&folder.root) == Some(host))
    }

    pub fn spans_machines(&self) -> bool {
        let mut hosts = self.folders.iter().map(|folder| location::host_of(&folder.root));
        hosts.next().is_some_and(|first| hosts.any(|other| other != first))
    }

    /// Whether a run is selected or ticked.
    pub fn is_shown(&self, run: &Path) -> bool {
        self.ticked.contains(run) || self.selected.as_deref() == Some(run)
    }

    pub fn selection(&self) -> Option<Selection> {
        Some(Selection::of(&self.selected()?.run, self.chosen_checkpoint().map(|chosen| &**chosen)))
    }

    /// The ticked runs and the selected one.
    pub fn compared(&self) -> Vec<&Entry> {
        self.all.iter().filter(|(path, _)| self.is_shown(path)).map(|(_, entry)| entry).collect()
    }

    /// A run keeps its colour, unless another that it is now compared with has the same.
    fn tick(&mut self, path: PathBuf) {
        if !self.ticked.remove(&path) {
            let taken: Vec<_> = self
                .compared()
                .iter()
                .filter(|other| other.run.path != path)
                .map(|other| other.colour % COLOURS)
                .collect();
            if let Some(entry) = self.all.get_mut(&path).filter(|entry| taken.contains(&(entry.colour % COLOURS))) {
                entry.colour = (0..COLOURS).find(|colour| !taken.contains(colour)).unwrap_or(entry.colour);
            }
            self.ticked.insert(path);
        }
    }

    pub fn selected(&self) -> Option<&Entry> {
        self.all.get(self.selected.as_ref()?)
    }

    pub fn selected_path(&self) -> Option<&Path> {
        self.selected.as_deref()
    }

    /// Whether the selected run is a download, with nothing that tells of its training.
    pub fn shows_bare_model(&self) -> bool {
        self.selected().is_some_and(|entry| entry.run.is_lone_model()) && !self.selected_has_metrics
    }

    /// The tabs that have something to show for the selected run.
    pub fn tabs(&self) -> Vec<Tab> {
        let run = self.selected().map(|entry| &entry.run);
        let has_content = |tab: &Tab| match tab {
            _ if run.is_some_and(|run| run.layout == Layout::Weights) => *tab == Tab::Weights,
            Tab::Table => self.all.len() > 1,
            Tab::Disk => run.is_some_and(|run| run.layout != Layout::Unsaved && !run.is_lone_model()),
            Tab::Weights => run.is_some_and(|run| !run.checkpoints.is_empty()),
            Tab::Prompts => run.is_some_and(|run| {
                !run.layout.is_transformers() && run.policy().is_some_and(|policy| !ignores_text(policy))
            }),
            Tab::Curves | Tab::Log => !self.shows_bare_model(),
            Tab::Choice => run.is_none_or(|run| run.layout != Layout::Model),
            _ => true,
        };
        Tab::ALL.into_iter().filter(has_content).collect()
    }

    pub fn shown_tab(&self) -> Tab {
        let tabs = self.tabs();
        if tabs.contains(&self.tab) { self.tab } else { tabs[0] }
    }

    /// The checkpoint that the user chose, if it is still there.
    pub fn chosen_checkpoint(&self) -> Option<&Arc<Checkpoint>> {
        self.selected()?.run.resolve(self.checkpoint.as_ref()?)
    }

    pub(super) fn apply(&mut self, command: RunsCommand, jobs: &Jobs) {
        match command {
            RunsCommand::Watch(place) => {
                self.watch(&place, jobs);
                self.wants_home = place.layout.is_none();
                // Whoever opens a download wants its verdict, whichever tab was on show.
                if place.layout.is_some_and(|layout| layout.is_one_model() || layout == Layout::LoneStep) {
                    self.tab = Tab::Overview;
                }
                self.awaited = Some(place.folder);
                self.checkpoint = place.checkpoint;
            }
            RunsCommand::Close(root) => {
                self.folders.retain(|folder| folder.root != root);
                self.drop_unheld();
            }
            RunsCommand::Select(path) => {
                self.checkpoint = self.bookmarked(&path);
                self.selected = Some(path);
                self.awaited = None;
                self.wants_home = false;
            }
            RunsCommand::SelectCheckpoint(path) => self.choose_checkpoint(path),
            RunsCommand::Tick(path) => self.tick(path),
            RunsCommand::UntickAll => self.ticked.clear(),
            RunsCommand::Show(tab) => {
                self.tab = tab;
                self.wants_home = false;
            }
            RunsCommand::ShowHome => self.wants_home = true,
        }
    }

    fn choose_checkpoint(&mut self, checkpoint: Option<PathBuf>) {
        self.checkpoint.clone_from(&checkpoint);
        let Some(entry) = self.selected() else { return };
        let run = entry.run.path.clone();
        match checkpoint {
            Some(checkpoint) => self.bookmarks.insert(run, Bookmark { checkpoint, revision: entry.revision }),
            None => self.bookmarks.remove(&run),
        };
    }

    fn bookmarked(&self, run: &Path) -> Option<PathBuf> {
        let bookmark = self.bookmarks.get(run)?;
        (self.all.get(run)?.revision == bookmark.revision).then(|| bookmark.checkpoint.clone())
    }

    /// Starts following a folder, unless it is followed already.
    pub(super) fn watch(&mut self, place: &SearchRoot, jobs: &Jobs) {
        self.folders.retain(|folder| folder.root != place.folder || folder.fault.is_none());
        if !self.folders.iter().any(|folder| {
            folder.root == place.folder || (place.layout.is_some() && folder.holds.contains(&place.folder))
        }) {
            let places = place.folder.starts_with(&self.demo).then(|| Places::under(&self.demo));
            self.folders.push(Folder::open(place, self.watching, places, jobs));
        }
    }

    /// `is_offline` tells of a path whether its host is.
    pub(super) fn update(&mut self, is_offline: impl Fn(&Path) -> bool) {
        let mut found = BTreeMap::new();
        let mut shrank = false;
        let had_chosen = self.chosen_checkpoint().is_some();
        for folder in &mut self.folders {
            for change in folder.changes.try_iter() {
                match change {
                    Ok(Change::Found(run)) => {
                        folder.holds.insert(run.path.clone());
                        found.insert(run.path.clone(), run);
                    }
                    Ok(Change::Removed(path)) => shrank |= folder.holds.remove(&path),
                    Ok(Change::Searched) => folder.search = None,
                    Err(error) => {
                        folder.search = None;
                        folder.fault = Some(error);
                    }
                }
            }
        }
        let has_found = !found.is_empty();
        for (path, run) in found {
            let same = self.all.get(&path).filter(|known| known.run.is_same_but_for_size(&run));
            self.revisions += 1;
            let revision = same.map_or(self.revisions, |known| known.revision);
            let colour = self.all.get(&path).map(|known| known.colour).unwrap_or_else(|| {
                self.newly_found.insert(path.clone());
                self.colours_given += 1;
                self.colours_given - 1
            });
            self.all.insert(path, Entry { run, colour, revision });
        }
        if has_found {
            self.drop_logs_of_listed_runs();
        }
        if shrank {
            self.drop_unheld();
        }
        // A checkpoint that is saved under a deleted one's name is another.
        if had_chosen && self.chosen_checkpoint().is_none() && !self.selected.as_deref().is_some_and(&is_offline) {
            self.checkpoint = None;
        }
        if !self.folders.iter().any(Folder::is_searching) {
            self.order_new_colours();
        }
        // The runs of a host that is coming back arrive one by one, and the selected one may be the last.
        let is_awaited =
            self.selected.as_deref().is_some_and(&is_offline) && self.all.keys().all(|run| is_offline(run));
        if !is_awaited || self.awaited.is_some() {
            self.settle_selection();
        }
    }

    /// A search finds runs in any order, and yet a run should have the same colour at every start.
    fn order_new_colours(&mut self) {
        let mut paths = std::mem::take(&mut self.newly_found);
        paths.retain(|path| self.all.contains_key(path) && !self.ticked.contains(path));
        let mut colours: Vec<_> = paths.iter().map(|path| self.all[path].colour).collect();
        colours.sort_unstable();
        for (path, colour) in paths.iter().zip(colours) {
            if let Some(entry) = self.all.get_mut(path) {
                entry.colour = colour;
            }
        }
    }

    /// Before the first save, one open folder may know a run by its path, and another only by its log.
    fn drop_logs_of_listed_runs(&mut self) {
        let mut logs = Vec::new();
        for Entry { run, .. } in self.all.values() {
            logs.extend(run.found_through.iter().filter(|source| **source != run.path).cloned());
        }
        for log in logs {
            let was_opened = self.folders.iter().any(|folder| folder.root == log);
            if !was_opened {
                self.all.remove(&log);
            }
        }
    }

    fn drop_unheld(&mut self) {
        self.all.retain(|path, _| self.folders.iter().any(|folder| folder.holds.contains(path)));
    }

    /// A folder that was just opened shows its most recent run. After that, only the user moves the selection.
    fn settle_selection(&mut self) {
        let searching = self.folders.iter().any(Folder::is_searching);
        // A second run that starts later must not take the first off the screen.
        if !searching && self.all.len() < 2 {
            self.wants_home = false;
        }
        if let Some(root) = &self.awaited {
            let inside = self.all.values().map(|entry| &entry.run).filter(|run| run.path.starts_with(root));
            let newest =
                inside.max_by_key(|run| (run.path == *root, run.checkpoints.last().map(|saved| saved.modified)));
            if let Some(run) = newest.filter(|_| !searching || self.selected().is_none()) {
                self.selected = Some(run.path.clone());
                self.wants_home &= run.layout != Layout::Weights;
            }
            self.awaited.take_if(|_| !searching);
        } else if self.selected().is_none() && !searching && !self.all.is_empty() {
            self.selected = self.all.keys().next().cloned();
            self.checkpoint = None;
        }
    }
}
