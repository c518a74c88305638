//! What a stored fact is filed under.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ring::digest::{Context, SHA256};

use crate::core::reads::{self, Stamp};

/// The longest tick of a file system that keeps fractions of a second, with a margin.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The same for one that keeps whole seconds. FAT counts in twos.
const COARSE_TICK: Duration = Duration::from_secs(3);

pub(super) type Digest = [u8; 32];

/// The code that works out one kind of fact.
#[derive(Clone, Copy)]
pub struct Scanner {
    pub kind: &'static str,
    /// Raise it whenever the fact's type or meaning changes.
    pub version: u32,
}

/// Names one fact of some files as they were stamped. Make it before the files are read.
pub struct Key {
    pub(super) digest: Digest,
    /// False if a file is so young that another write could leave its stamp as it is.
    pub(super) is_settled: bool,
    files: Vec<(PathBuf, Stamp)>,
}

impl Key {
    /// `detail` is whatever else the fact depends on. The present work now depends on the files, read or not.
    pub fn new(scanner: Scanner, detail: &str, files: Vec<(PathBuf, Stamp)>) -> Self {
        let mut hash = Context::new(&SHA256);
        let mut add = |part: &[u8]| {
            hash.update(&(part.len() as u64).to_le_bytes());
            hash.update(part);
        };
        add(scanner.kind.as_bytes());
        add(&scanner.version.to_le_bytes());
        add(detail.as_bytes());
        for (path, stamp) in &files {
            reads::depend_on_content(path);
            add(path.as_os_str().as_encoded_bytes());
            add(&postcard::to_stdvec(stamp).unwrap_or_default());
        }
        let mut digest = Digest::default();
        digest.copy_from_slice(hash.finish().as_ref());
        let now = SystemTime::now();
        Self { digest, is_settled: files.iter().all(|(_, stamp)| is_settled(stamp, now)), files }
    }

    /// Whether the files are still as they were stamped.
    pub(super) fn is_current(&self) -> bool {
        self.files.iter().all(|(path, stamp)| Stamp::of(path) == Some(*stamp))
    }
}

pub(super) fn is_settled(stamp: &Stamp, now: SystemTime) -> bool {
    let since_epoch = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let written = match u64::try_from(stamp.changed) {
        Ok(0) | Err(_) => since_epoch(stamp.modified),
        Ok(nanoseconds) => Duration::from_nanos(nanoseconds),
    };
    let tick = if written.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    since_epoch(now).saturating_sub(written) >= tick
}
