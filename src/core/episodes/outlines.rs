//! The outlines of datasets, kept until their files change, since many runs train on one dataset.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hashlink::LruCache;

use super::Dataset;
use crate::core::error::Result;
use crate::core::lock::locked;
use crate::core::reads::{self, Looks, Reads};

const MOST_KEPT: usize = 8;

/// An outline with the files that it was made from. It is locked while they are read, so a second asker waits.
type Slot = Arc<Mutex<Option<(Arc<Dataset>, Reads)>>>;

pub struct Outlines(Mutex<LruCache<PathBuf, Slot>>);

impl Default for Outlines {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_KEPT)))
    }
}

impl Outlines {
    /// The present work depends on the dataset's files, whether they are read now or were before.
    pub fn of(&self, root: &Path) -> Result<Arc<Dataset>> {
        let slot = self.slot(root);
        let mut kept = locked(&slot);
        if let Some((dataset, read)) = &*kept
            && !read.has_changed(&mut Looks::default())
        {
            reads::depend_on(read);
            return Ok(dataset.clone());
        }
        let (dataset, read) = reads::record(|| Dataset::outline(root));
        reads::depend_on(&read);
        let dataset = Arc::new(dataset?);
        // A fault may pass without a change of the files, as on a mount that was away.
        *kept = dataset.faults.is_empty().then(|| (dataset.clone(), read));
        Ok(dataset)
    }

    fn slot(&self, root: &Path) -> Slot {
        let mut slots = locked(&self.0);
        let slot = slots.get(root).cloned().unwrap_or_default();
        slots.insert(root.to_owned(), slot.clone());
        slot
    }
}
