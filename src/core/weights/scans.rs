//! What was worked out from whole files, kept so that each is read once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Drift, Model, Statistics};
use crate::core::error::Result;
use crate::core::files::Stamp;
use crate::core::job::Job;

type Files = Vec<(PathBuf, Stamp)>;
/// Locked while its value is worked out, so that a second asker waits instead of reading the file too.
type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

#[derive(Clone, Default)]
pub struct Scans {
    statistics: Arc<Mutex<HashMap<Files, Slot<Statistics>>>>,
    drifts: Arc<Mutex<HashMap<[Files; 2], Slot<Drift>>>>,
}

impl Scans {
    /// The figures, if they are there without waiting.
    pub fn known(&self, model: &Model) -> Option<Arc<Statistics>> {
        locked(&self.statistics).get(&model.files)?.try_lock().ok()?.clone()
    }

    /// Advances `job` by the model's elements.
    pub fn statistics(&self, model: &Arc<Model>, job: &Job) -> Result<Arc<Statistics>> {
        let slot = locked(&self.statistics).entry(model.files.clone()).or_default().clone();
        filled(&slot, || Statistics::of(model, job), || job.advance(model.elements()))
    }

    /// Advances `job` by the base's elements.
    pub fn drift(&self, model: &Model, base: &Model, job: &Job) -> Result<Arc<Drift>> {
        let slot = locked(&self.drifts).entry([model.files.clone(), base.files.clone()]).or_default().clone();
        filled(&slot, || Drift::between(model, base, job), || job.advance(base.elements()))
    }

    /// Drops what is of files that have changed or gone.
    pub fn prune(&self) {
        let is_current = |files: &Files| files.iter().all(|(path, stamp)| Stamp::of(path) == Some(*stamp));
        locked(&self.statistics).retain(|files, _| is_current(files));
        locked(&self.drifts).retain(|pair, _| pair.iter().all(is_current));
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn filled<T>(slot: &Slot<T>, work: impl FnOnce() -> Result<T>, if_known: impl FnOnce()) -> Result<Arc<T>> {
    let mut slot = locked(slot);
    match slot.as_ref().inspect(|_| if_known()) {
        Some(known) => Ok(known.clone()),
        None => Ok(slot.insert(Arc::new(work()?)).clone()),
    }
}
