//! Verdicts that were worked out before, so that a new checkpoint costs its own alone. They are kept in memory only,
//! because rules change.
//!
//! A verdict depends on checkpoints, whose files' stamps are in its key, and on files outside them such as the dataset's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Checked, Finding};
use crate::core::lock::locked;
use crate::core::reads::{self, Looks, Reads, Superseded};

/// A checkpoint's verdict, with the findings of the whole run if it was the last one that was asked for.
#[derive(Clone)]
pub struct Remembered {
    pub key: u64,
    pub checked: Arc<Checked>,
    pub of_run: Option<Vec<Finding>>,
}

/// Verdicts that have read the same files outside their checkpoints.
#[derive(Clone)]
struct Group {
    outside: Arc<Reads>,
    by_checkpoint: HashMap<PathBuf, Remembered>,
}

#[derive(Default)]
struct OfRun {
    groups: Vec<Group>,
    /// Raised when a checkpoint's values have been read, which settles a verdict that was waiting for that.
    scanned: Superseded,
}

#[derive(Default)]
pub struct Memory(Mutex<HashMap<PathBuf, OfRun>>);

/// What still holds of a run's verdicts.
pub struct Recalled {
    groups: Vec<Group>,
    pub scanned: Superseded,
}

impl Memory {
    /// The present work depends on whatever the recalled verdicts have read.
    pub fn recall(&self, run: &Path) -> Recalled {
        let mut recalled = {
            let mut all = locked(&self.0);
            let own = all.entry(run.to_owned()).or_default();
            Recalled { groups: own.groups.clone(), scanned: own.scanned.clone() }
        };
        // The disk is asked without the lock, as it may be slow.
        let mut looks = Looks::default();
        let stale: Vec<_> = recalled.groups.extract_if(.., |group| group.outside.has_changed(&mut looks)).collect();
        if let Some(own) = locked(&self.0).get_mut(run) {
            own.groups.retain(|group| stale.iter().all(|old| !old.outside.has_same_paths(&group.outside)));
        }
        for group in &recalled.groups {
            reads::depend_on(&group.outside);
        }
        recalled
    }

    pub fn keep(&self, run: &Path, verdicts: Vec<Remembered>, outside: Reads, has_scanned: bool) {
        let mut all = locked(&self.0);
        let own = all.entry(run.to_owned()).or_default();
        let place = own.groups.iter().position(|group| group.outside.has_same_paths(&outside)).unwrap_or_else(|| {
            own.groups.push(Group { outside: Arc::new(outside), by_checkpoint: HashMap::new() });
            own.groups.len() - 1
        });
        for verdict in verdicts {
            let path = verdict.checked.path.clone();
            // A quick check may end after the scan that was started beside it.
            let is_better = |known: &Remembered| known.key == verdict.key && known.checked.is_scanned;
            let mut known = own.groups.iter().filter_map(|group| group.by_checkpoint.get(&path));
            if !verdict.checked.is_scanned && known.any(is_better) {
                continue;
            }
            for group in &mut own.groups {
                group.by_checkpoint.remove(&path);
            }
            own.groups[place].by_checkpoint.insert(path, verdict);
        }
        own.groups.retain(|group| !group.by_checkpoint.is_empty());
        if has_scanned {
            std::mem::take(&mut own.scanned).raise();
        }
    }

    pub fn forget(&self, run: &Path) {
        if let Some(own) = locked(&self.0).remove(run) {
            own.scanned.raise();
        }
    }
}

impl Recalled {
    pub fn get(&self, checkpoint: &Path, key: u64) -> Option<&Remembered> {
        self.groups.iter().find_map(|group| group.by_checkpoint.get(checkpoint).filter(|known| known.key == key))
    }
}
