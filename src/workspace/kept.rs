//! The dear part of an answer, kept for the next query that shares it.

use std::sync::Mutex;

use super::locked;
use crate::core::reads::{self, Looks, Reads};

/// The newest value alone, until a file that it was made from changes.
pub(super) struct Kept<K, V>(Mutex<Option<(K, V, Reads)>>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: Clone + PartialEq, V: Clone> Kept<K, V> {
    /// The answer that is being worked out then depends on the value's files.
    pub fn get(&self, key: &K) -> Option<V> {
        let (own_key, value, read) = locked(&self.0).clone()?;
        if own_key != *key || read.has_changed(&mut Looks::default()) {
            return None;
        }
        reads::depend_on(&read);
        Some(value)
    }

    /// Also if its files have changed. The answer that is being worked out is then stale at once.
    pub fn get_as_it_was(&self, key: &K, is_wanted: impl FnOnce(&V) -> bool) -> Option<V> {
        let (own_key, value, read) = locked(&self.0).clone()?;
        if own_key != *key || !is_wanted(&value) {
            return None;
        }
        reads::depend_on(&read);
        Some(value)
    }

    pub fn set(&self, key: K, value: V, read: Reads) {
        *locked(&self.0) = Some((key, value, read));
    }
}
