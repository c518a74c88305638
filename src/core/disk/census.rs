//! Every file of a run. Links are not followed, and a file with several names counts once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::core::error::Result;
use crate::core::files;
use crate::core::job::Job;
use crate::core::names::is_for_resuming;
use crate::core::run::{CHECKPOINTS, Checkpoint, Layout, Run, STATE_FOLDER};

/// Bytes, by what they are for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Holdings {
    pub models: u64,
    pub training_state: u64,
    /// Logs, videos and whatever else lies in the run's folder.
    pub other: u64,
}

impl Holdings {
    pub fn total(&self) -> u64 {
        self.models + self.training_state + self.other
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum FileId {
    #[cfg(unix)]
    Inode { device: u64, inode: u64 },
    #[cfg(not(unix))]
    Path(PathBuf),
}

struct Counted {
    id: FileId,
    size: u64,
    /// How many hard links it has, here or elsewhere.
    names: u64,
}

impl Counted {
    #[cfg(unix)]
    fn of(_: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let id = FileId::Inode { device: metadata.dev(), inode: metadata.ino() };
        Self { id, size: metadata.len(), names: metadata.nlink() }
    }

    #[cfg(not(unix))]
    fn of(path: &Path, metadata: &Metadata) -> Self {
        Self { id: FileId::Path(path.to_owned()), size: metadata.len(), names: 1 }
    }
}

/// All its paths are real ones.
#[derive(Default)]
pub struct Census {
    files: BTreeMap<PathBuf, Counted>,
    /// Each symbolic link, with what it leads to.
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
    /// Some folder could not be listed.
    pub is_partial: bool,
}

impl Census {
    /// Notes no reads, because a growing log would make the result stale all the time.
    pub fn of(run: &Run, job: &Job) -> Result<Self> {
        let mut census = Self::default();
        if run.layout == Layout::Unsaved {
            return Ok(census);
        }
        // Checkpoints are often kept on a larger disk, behind a link.
        let mut roots = vec![files::real(&run.path)];
        let linked = run.checkpoints.iter().map(|saved| saved.path.clone());
        for folder in [run.path.join(CHECKPOINTS)].into_iter().chain(linked) {
            let real = files::real(&folder);
            if real.exists() && !roots.iter().any(|root| real.starts_with(root)) {
                roots.push(real);
            }
        }
        for entry in roots.iter().flat_map(WalkDir::new) {
            job.check_cancelled()?;
            let Ok(entry) = entry else {
                census.is_partial = true;
                continue;
            };
            if entry.path_is_symlink() {
                census.links.insert(entry.path().to_owned(), files::real(entry.path()));
                // A snapshot in the Hub's cache is nothing but links to its files.
                if !run.layout.is_one_model() {
                    continue;
                }
            }
            if let Some(metadata) = std::fs::metadata(entry.path()).ok().filter(Metadata::is_file) {
                census.files.insert(entry.path().to_owned(), Counted::of(entry.path(), &metadata));
            }
        }
        Ok(census)
    }

    fn under<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Counted> {
        let from_root = self.files.range(root.to_owned()..);
        from_root.take_while(move |(path, _)| path.starts_with(root)).map(|(_, file)| file)
    }

    pub fn holdings(&self, run: &Run) -> Holdings {
        let mut seen = HashSet::new();
        let mut count = |path: &Path| -> u64 {
            self.under(&files::real(path)).filter(|file| seen.insert(file.id.clone())).map(|file| file.size).sum()
        };
        let mut holdings = Holdings::default();
        for saved in run.with_copies() {
            holdings.training_state += training_state(run, saved).iter().map(|path| count(path)).sum::<u64>();
            holdings.models += count(&saved.path);
        }
        holdings.other = total([self]).saturating_sub(holdings.total());
        holdings
    }

    /// The bytes that come free when `paths` go. A file that has a name elsewhere stays.
    pub(super) fn freed_by<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
        let mut removed = HashMap::new();
        let mut freed = 0;
        for path in paths {
            for file in self.under(&files::real(path)) {
                let names = removed.entry(file.id.clone()).or_insert(0);
                *names += 1;
                if *names == file.names {
                    freed += file.size;
                }
            }
        }
        freed
    }
}

/// What several runs hold together.
pub fn total<'a>(all: impl IntoIterator<Item = &'a Census>) -> u64 {
    let mut seen = HashSet::new();
    let each = all.into_iter().flat_map(|census| census.files.values());
    each.filter(|file| seen.insert(&file.id)).map(|file| file.size).sum()
}

/// The files and folders of a checkpoint that only a resume needs.
pub(super) fn training_state(run: &Run, checkpoint: &Checkpoint) -> Vec<PathBuf> {
    let is_state = |name: &&str| match run.layout {
        Layout::Trainer => is_for_resuming(name),
        _ => *name == STATE_FOLDER,
    };
    let mut names: Vec<_> = checkpoint.files.iter().filter_map(|file| file.name.split('/').next()).collect();
    names.retain(is_state);
    names.dedup();
    names.into_iter().map(|name| checkpoint.path.join(name)).collect()
}
