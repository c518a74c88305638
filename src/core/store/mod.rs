//! The scan store: facts that are dear to get from files, kept in the cache folder until those files change.
//!
//! It never holds a verdict, because rules change. It promises nothing either: whatever goes wrong with it is a miss.

mod database;
mod kept;
mod key;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::{Arc, Mutex};

use database::Database;
pub use kept::Kept;
pub use key::{Key, Scanner};

use super::files::MB;
use super::lock::locked;

const SIZE_LIMIT: u64 = 256 * MB;

/// Cheap to clone. Its file is opened at the first use. The default store keeps nothing.
#[derive(Clone, Default)]
pub struct Store(Option<Arc<Mutex<Database>>>);

impl Store {
    pub fn in_folder(folder: &Path) -> Self {
        Self::with_limit(folder, SIZE_LIMIT)
    }

    fn with_limit(folder: &Path, size_limit: u64) -> Self {
        Self(Some(Arc::new(Mutex::new(Database::new(folder, size_limit)))))
    }

    fn get(&self, key: &Key) -> Option<Vec<u8>> {
        locked(self.0.as_ref()?).get(&key.digest)
    }

    fn put(&self, key: &Key, value: &[u8]) {
        if let Some(database) = &self.0
            && key.is_settled
        {
            locked(database).put(&key.digest, value);
        }
    }
}
