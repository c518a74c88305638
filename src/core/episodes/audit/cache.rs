//! Audits, kept until a file of their dataset changes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::Audit;
use crate::core::episodes::Dataset;
use crate::core::error::Result;
use crate::core::files::{self, Stamp};
use crate::core::job::Job;

/// An audit with the fingerprint of its files. It is locked during the work, so that a second asker waits for that.
type Slot = Arc<Mutex<Option<(u64, Arc<Audit>)>>>;

/// By the dataset's root and the bits of the tolerance.
#[derive(Clone, Default)]
pub struct Audits(Arc<Mutex<HashMap<(PathBuf, u64), Slot>>>);

impl Audits {
    /// The audit, if it is there without reading the frames.
    pub fn known(&self, dataset: &Dataset, tolerance: f64) -> Option<Arc<Audit>> {
        let key = (dataset.root.clone(), tolerance.to_bits());
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key)?.clone();
        let (then, audit) = slot.try_lock().ok()?.clone()?;
        (fingerprint(&dataset.root, &Job::default()).ok()? == then).then_some(audit)
    }

    pub fn of(&self, dataset: &Dataset, tolerance: f64, job: &Job) -> Result<Arc<Audit>> {
        let key = (dataset.root.clone(), tolerance.to_bits());
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let now = fingerprint(&dataset.root, job)?;
        if let Some((then, audit)) = &*slot
            && *then == now
        {
            return Ok(audit.clone());
        }
        let audit = Arc::new(Audit::of(dataset, tolerance, job)?);
        *slot = Some((now, audit.clone()));
        Ok(audit)
    }
}

fn fingerprint(root: &Path, job: &Job) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for folder in ["meta", "data", "videos"] {
        for entry in files::walk(&root.join(folder), 3) {
            job.check_cancelled()?;
            (entry.path(), Stamp::of(entry.path())).hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}
