//! File events. They are only a hint to look again, so every failure here is left to polling.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is many events in a row; one look serves them all.
const SETTLE: Duration = Duration::from_millis(60);

pub struct FileWatcher {
    watcher: Option<RecommendedWatcher>,
    changed: Receiver<PathBuf>,
    /// Windows holds a watched folder open, and refuses to rename any folder above one that is open. So there one watch
    /// of this root stands for all inside it.
    root: Option<PathBuf>,
    /// What is wanted of the root's events.
    inside_root: BTreeMap<PathBuf, Reach>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Folder,
    Tree,
}

impl FileWatcher {
    pub fn from_events() -> Self {
        let (sender, changed) = channel();
        let report = move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            for path in event.paths {
                sender.send(path).ok();
            }
        };
        // Without the mask, our own reads would be reported and answered for ever.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        Self {
            watcher: RecommendedWatcher::new(report, config).ok(),
            changed,
            root: None,
            inside_root: BTreeMap::new(),
        }
    }

    /// For events that never come, as on a network mount.
    pub fn none() -> Self {
        Self { watcher: None, changed: channel().1, root: None, inside_root: BTreeMap::new() }
    }

    /// Names the folder that holds all, or nearly all, that will be watched.
    pub fn set_root(&mut self, root: &Path) {
        if cfg!(windows) {
            self.root = Some(root.to_owned());
        }
    }

    pub fn watch(&mut self, folder: &Path, mut reach: Reach) {
        if let Some(root) = self.root.as_ref().filter(|root| folder.starts_with(root)) {
            self.inside_root.insert(folder.to_owned(), reach);
            if folder != root {
                return;
            }
            reach = Reach::Tree;
        }
        let mode = if reach == Reach::Tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if let Some(watcher) = &mut self.watcher {
            watcher.watch(folder, mode).ok();
        }
    }

    pub fn unwatch(&mut self, folder: &Path) {
        self.inside_root.remove(folder);
        if let Some(watcher) = &mut self.watcher {
            watcher.unwatch(folder).ok();
        }
    }

    /// The paths that changed, waiting up to `patience` for the first.
    pub fn wait(&self, patience: Duration) -> BTreeSet<PathBuf> {
        if self.watcher.is_none() {
            std::thread::sleep(patience);
        }
        let Ok(first) = self.changed.recv_timeout(patience) else { return BTreeSet::new() };
        std::thread::sleep(SETTLE);
        self.changed.try_iter().chain([first]).filter(|path| self.is_wanted(path)).collect()
    }

    fn is_wanted(&self, changed: &Path) -> bool {
        if self.root.as_ref().is_none_or(|root| !changed.starts_with(root)) {
            return true;
        }
        changed.ancestors().enumerate().any(|(levels_up, folder)| match self.inside_root.get(folder) {
            Some(Reach::Tree) => true,
            Some(Reach::Folder) => levels_up <= 1,
            None => false,
        })
    }
}
