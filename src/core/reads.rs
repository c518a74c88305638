//! What a piece of work has read, so that its result can be kept until any of that changes.
//!
//! [`super::files`] notes each file, folder and failed look here. Notes belong to the thread, so work that hands files to
//! other threads must look at them on its own first.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::lock::locked;

/// What changes when a file is written to or replaced, even if its size and modification time are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    #[serde(with = "super::clock::any_time")]
    pub modified: SystemTime,
    /// The inode's change time in nanoseconds, which no program can set back. Zero where the system has none.
    pub changed: i64,
    pub inode: u64,
}

impl From<&fs::Metadata> for Stamp {
    fn from(metadata: &fs::Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (0, 0);
        Self { size: metadata.len(), modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), changed, inode }
    }
}

impl Stamp {
    /// Notes that the work depends on the file's content, or on the folder's list of names.
    pub fn of(path: &Path) -> Option<Self> {
        look(path, Aspect::Content).ok().map(|metadata| Self::from(&metadata))
    }
}

/// What about a path the work depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// Whether it is a file, a folder or neither.
    Kind,
    Content,
    /// Its size and modification time, an empty file being as good as none. SQLite's readers touch the rest.
    Writes,
}

/// An [`Aspect`] as it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Absent,
    Kind { is_folder: bool },
    Content(Stamp),
    Writes(u64, SystemTime),
}

impl Aspect {
    fn of(self, metadata: Option<&fs::Metadata>) -> Seen {
        let Some(metadata) = metadata else { return Seen::Absent };
        let stamp = Stamp::from(metadata);
        match self {
            Self::Kind => Seen::Kind { is_folder: metadata.is_dir() },
            Self::Content => Seen::Content(stamp),
            Self::Writes if stamp.size == 0 => Seen::Absent,
            Self::Writes => Seen::Writes(stamp.size, stamp.modified),
        }
    }
}

/// Raised once, when something that is kept in memory has been replaced.
#[derive(Clone, Debug, Default)]
pub struct Superseded(Arc<AtomicBool>);

impl Superseded {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Release);
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// Tells whether a summary of other reads has changed.
type Probe = Arc<dyn Fn(&mut Looks) -> bool + Send + Sync>;

#[derive(Clone, Default)]
pub struct Reads {
    paths: BTreeMap<(PathBuf, Aspect), Seen>,
    flags: Vec<Superseded>,
    probes: Vec<Probe>,
    expires: Option<SystemTime>,
    is_urgent: bool,
}

/// What the disk said in one round of comparing, so that a path that many results share is asked for once.
#[derive(Default)]
pub struct Looks(HashMap<PathBuf, Option<fs::Metadata>>);

impl Looks {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn at(&mut self, path: &Path) -> Option<&fs::Metadata> {
        if !self.0.contains_key(path) {
            self.0.insert(path.to_owned(), fs::metadata(path).ok());
        }
        self.0.get(path)?.as_ref()
    }
}

impl Reads {
    pub fn path_count(&self) -> usize {
        self.paths.len()
    }

    /// The files that were read, and the folders that were listed.
    pub fn contents(&self) -> impl Iterator<Item = &Path> {
        self.paths.keys().filter(|(_, aspect)| *aspect == Aspect::Content).map(|(path, _)| path.as_path())
    }

    pub fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    /// Whether it is known to be stale without asking the disk.
    pub fn is_superseded(&self) -> bool {
        self.flags.iter().any(Superseded::is_raised) || self.expires.is_some_and(|time| time <= SystemTime::now())
    }

    pub fn has_changed(&self, looks: &mut Looks) -> bool {
        self.is_superseded()
            || self.paths.iter().any(|((path, aspect), then)| aspect.of(looks.at(path)) != *then)
            || self.probes.iter().any(|has_changed| has_changed(looks))
    }

    pub fn has_same_paths(&self, other: &Self) -> bool {
        self.paths == other.paths
    }

    /// Leaves out the paths that the caller watches in another way.
    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.paths.retain(|(path, _), _| keep(path));
    }

    /// Of a path that both have, the earlier sight stands, so that a change in between is not missed.
    pub fn add(&mut self, later: &Self) {
        for (key, seen) in &later.paths {
            self.paths.entry(key.clone()).or_insert(*seen);
        }
        self.flags.extend(later.flags.iter().cloned());
        self.probes.extend(later.probes.iter().cloned());
        self.expires = [self.expires, later.expires].into_iter().flatten().min();
    }
}

thread_local! {
    static CURRENT: RefCell<Option<Reads>> = const { RefCell::new(None) };
}

fn note(change: impl FnOnce(&mut Reads)) {
    CURRENT.with_borrow_mut(|current| {
        if let Some(reads) = current {
            change(reads);
        }
    });
}

/// Gives what `work` has read. Work that this is a part of does not learn of it, unless it is passed to [`depend_on`].
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Reads) {
    /// Gives the outer work its notes back, also after a panic.
    struct Outer(Option<Reads>);
    impl Drop for Outer {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _outer = Outer(CURRENT.replace(Some(Reads::default())));
    let result = work();
    (result, CURRENT.take().unwrap_or_default())
}

/// A path's metadata, with links followed. The present work now depends on that aspect of it.
pub fn look(path: &Path, aspect: Aspect) -> std::io::Result<fs::Metadata> {
    let metadata = fs::metadata(path);
    note(|reads| {
        reads.paths.entry((path.to_owned(), aspect)).or_insert_with(|| aspect.of(metadata.as_ref().ok()));
    });
    metadata
}

/// Notes a path that is read by other means. It costs nothing where nobody records.
pub fn depend_on_content(path: &Path) {
    if CURRENT.with_borrow(Option::is_some) {
        Stamp::of(path);
    }
}

/// For a result that was worked out earlier, or apart.
pub fn depend_on(earlier: &Reads) {
    note(|reads| reads.add(earlier));
}

pub fn depend_on_flag(flag: &Superseded) {
    note(|reads| reads.flags.push(flag.clone()));
}

/// For a result of few files whose changes the user watches as they come, such as the end of a log.
pub fn mark_urgent() {
    note(|reads| reads.is_urgent = true);
}

/// For a result that the clock alone will change.
pub fn expire_at(time: SystemTime) {
    note(|reads| reads.expires = Some(reads.expires.map_or(time, |earlier| earlier.min(time))));
}

/// For work that uses only a `summary` of what `sources` hold, as a verdict does of a log. When those change, the
/// summary is made again, and only another one makes the result stale.
pub fn depend_on_summary<S>(summary: S, sources: Reads, summarize: impl Fn() -> S + Send + Sync + 'static)
where
    S: PartialEq + Send + Sync + 'static,
{
    let sources = Mutex::new(sources);
    let has_changed = move |looks: &mut Looks| {
        let mut sources = locked(&sources);
        if !sources.has_changed(looks) {
            return false;
        }
        let (now, reads) = record(&summarize);
        if now == summary {
            *sources = reads;
        }
        now != summary
    };
    note(|reads| reads.probes.push(Arc::new(has_changed)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_changed(reads: &Reads) -> bool {
        reads.has_changed(&mut Looks::default())
    }

    #[test]
    fn a_result_is_stale_when_what_it_read_or_looked_for_changes_and_only_then() {
        let folder = tempfile::tempdir().unwrap();
        let [read, sought, other] = ["read", "sought", "other"].map(|name| folder.path().join(name));
        fs::write(&read, "one").unwrap();
        let work =
            || record(|| (Stamp::of(&read), [&sought, folder.path()].map(|path| look(path, Aspect::Kind).is_ok()))).1;
        let reads = work();
        fs::write(&other, "").unwrap();
        assert!(!has_changed(&reads));
        fs::write(&sought, "").unwrap();
        assert!(has_changed(&reads));
        let reads = work();
        fs::rename(&other, &read).unwrap();
        assert!(has_changed(&reads));
    }

    #[test]
    fn a_summary_that_stays_the_same_keeps_a_result_fresh() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_owned();
        let is_long = move || Stamp::of(&path).is_some_and(|stamp| stamp.size > 3);
        let (summary, sources) = record(&is_long);
        let ((), reads) = record(|| depend_on_summary(summary, sources, is_long));
        fs::write(&file, "ab").unwrap();
        assert!(!has_changed(&reads));
        fs::write(&file, "abcd").unwrap();
        assert!(has_changed(&reads));
    }
}
