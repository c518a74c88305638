//! Audits, kept until a file of their dataset changes.

use std::path::Path;
use std::sync::Arc;

use super::{Audit, Fault};
use crate::core::episodes::Dataset;
use crate::core::error::Result;
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::priority;
use crate::core::store::{Kept, Key, Scanner, Store};

const AUDIT: Scanner = Scanner { kind: "dataset audit", version: 1 };

#[derive(Clone)]
pub struct Audits {
    /// Every audit of this process, while it is recent.
    recent: Arc<Kept<Audit>>,
    /// Those that could read all their files. A disk that failed once must not condemn a dataset for good.
    lasting: Arc<Kept<Audit>>,
}

impl Audits {
    pub fn new(store: &Store) -> Self {
        Self { recent: Arc::new(Kept::new(&Store::default())), lasting: Arc::new(Kept::new(store)) }
    }

    /// The audit, if it is there without reading the frames.
    pub fn known(&self, dataset: &Dataset, tolerance: f64) -> Option<Arc<Audit>> {
        let key = key(&dataset.root, tolerance, &Job::default()).ok()?;
        self.recent.get(&key).or_else(|| self.lasting.get(&key))
    }

    pub fn of(&self, dataset: &Dataset, tolerance: f64, job: &Job) -> Result<Arc<Audit>> {
        let key = key(&dataset.root, tolerance, job)?;
        self.recent.get_or_scan(&key, job, || {
            if let Some(stored) = self.lasting.get(&key) {
                return Ok(Arc::unwrap_or_clone(stored));
            }
            // The caller's outline may be older than the key.
            let dataset = Dataset::outline(&dataset.root)?;
            let audit = priority::bulk_reading(|| Audit::of(&dataset, tolerance, job))?;
            if dataset.faults.is_empty() && !has_unreadable_files(&audit) {
                self.lasting.put(&key, &Arc::new(audit.clone()));
            }
            Ok(audit)
        })
    }
}

fn has_unreadable_files(audit: &Audit) -> bool {
    audit.found.iter().any(|problem| matches!(problem.fault, Fault::FramesUnreadable | Fault::VideoUnreadable { .. }))
}

fn key(root: &Path, tolerance: f64, job: &Job) -> Result<Key> {
    let mut stamps = Vec::new();
    for folder in ["meta", "data", "videos"] {
        for entry in files::walk(&root.join(folder), 3) {
            job.check_cancelled()?;
            if let Some(stamp) = Stamp::of(entry.path()) {
                stamps.push((entry.into_path(), stamp));
            }
        }
    }
    // What an audit looks for grows from release to release.
    Ok(Key::new(AUDIT, &format!("{} {tolerance}", env!("CARGO_PKG_VERSION")), stamps))
}
