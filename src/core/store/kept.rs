//! Facts of one type: the recent ones in memory, the others in the store, and each worked out by one thread only.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use hashlink::LruCache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::key::Digest;
use super::{Key, Store};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::lock::locked;

/// For each type, counted in bytes as they are stored.
const MEMORY_LIMIT: usize = 16 << 20;
/// What an entry takes beside its value.
const ENTRY_SIZE: usize = 200;
/// How often a thread that waits for another's work looks whether it has been cancelled.
const CANCEL_CHECK: Duration = Duration::from_millis(50);

/// `T` is stored with postcard, which keeps NaN and infinity but has no field names: see [`super::Scanner::version`].
pub struct Kept<T> {
    store: Store,
    recent: Mutex<Recent<T>>,
    in_work: Mutex<HashSet<Digest>>,
    work_ended: Condvar,
}

struct Recent<T> {
    /// Each value with its size.
    values: LruCache<Digest, (Arc<T>, usize)>,
    size: usize,
}

/// The right to work out one fact. Others who want it wait until this is dropped.
struct Turn<'a, T> {
    kept: &'a Kept<T>,
    digest: Digest,
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        locked(&self.kept.in_work).remove(&self.digest);
        self.kept.work_ended.notify_all();
    }
}

impl<T: Serialize + DeserializeOwned> Kept<T> {
    pub fn new(store: &Store) -> Self {
        Self {
            store: store.clone(),
            recent: Mutex::new(Recent { values: LruCache::new_unbounded(), size: 0 }),
            in_work: Mutex::default(),
            work_ended: Condvar::new(),
        }
    }

    /// The fact, if it is there without reading its files.
    pub fn get(&self, key: &Key) -> Option<Arc<T>> {
        if let Some((value, _)) = locked(&self.recent).values.get(&key.digest) {
            return Some(value.clone());
        }
        let bytes = self.store.get(key)?;
        let value: Arc<T> = Arc::new(postcard::from_bytes(&bytes).ok()?);
        self.remember(key, &value, bytes.len());
        Some(value)
    }

    /// Keeps nothing if a file has changed since the key was made.
    pub fn put(&self, key: &Key, value: &Arc<T>) {
        if key.is_current()
            && let Ok(bytes) = postcard::to_stdvec(&**value)
        {
            self.remember(key, value, bytes.len());
            self.store.put(key, &bytes);
        }
    }

    /// A second asker waits for the first, instead of reading the files too. A failure is not kept.
    pub fn get_or_scan(&self, key: &Key, job: &Job, scan: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let _turn = self.wait_for_turn(key, job)?;
        if let Some(known) = self.get(key) {
            return Ok(known);
        }
        let value = Arc::new(scan()?);
        self.put(key, &value);
        Ok(value)
    }

    fn wait_for_turn(&self, key: &Key, job: &Job) -> Result<Turn<'_, T>> {
        loop {
            let mut in_work = locked(&self.in_work);
            if in_work.insert(key.digest) {
                return Ok(Turn { kept: self, digest: key.digest });
            }
            job.check_cancelled()?;
            drop(self.work_ended.wait_timeout(in_work, CANCEL_CHECK));
        }
    }

    /// The newest value stays, whatever its size.
    fn remember(&self, key: &Key, value: &Arc<T>, stored_size: usize) {
        let mut recent = locked(&self.recent);
        let size = stored_size + ENTRY_SIZE;
        recent.size += size;
        if let Some((_, replaced)) = recent.values.insert(key.digest, (value.clone(), size)) {
            recent.size -= replaced;
        }
        while recent.size > MEMORY_LIMIT && recent.values.len() > 1 {
            if let Some((_, (_, dropped))) = recent.values.remove_lru() {
                recent.size -= dropped;
            }
        }
    }
}
