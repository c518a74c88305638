//! File events. They are only a hint to look again, so every failure here is left to polling.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// A save is many events in a row; one look serves them all.
const SETTLE: Duration = Duration::from_millis(60);

pub struct FileWatcher {
    watcher: Option<RecommendedWatcher>,
    changed: Receiver<PathBuf>,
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
            event.into_iter().flat_map(|event| event.paths).for_each(|path| drop(sender.send(path)));
        };
        // Without the mask, our own reads would be reported and answered for ever.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        Self { watcher: RecommendedWatcher::new(report, config).ok(), changed }
    }

    /// FileWatcher that never come, as on a network mount.
    pub fn none() -> Self {
        Self { watcher: None, changed: channel().1 }
    }

    pub fn watch(&mut self, folder: &Path, reach: Reach) {
        let mode = if reach == Reach::Tree { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        if let Some(watcher) = &mut self.watcher {
            watcher.watch(folder, mode).ok();
        }
    }

    pub fn unwatch(&mut self, folder: &Path) {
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
        self.changed.try_iter().chain([first]).collect()
    }
}
