//! The folders that `datasets` writes, in which not every Arrow file is data.

use std::path::{Path, PathBuf};

use crate::core::files::{self, Look};
use crate::core::json::Json;

/// The shards that a folder of `save_to_disk` lists, whether they are there or not. Nothing for any other folder.
pub fn shards_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let state = folder.join("state.json");
    if !state.is_a_file() {
        return None;
    }
    let state = Json::read(&state).ok()?;
    let names = state.get("_data_files")?.items().iter().filter_map(|shard| shard["filename"].text());
    Some(names.map(|name| folder.join(files::name(Path::new(name)))).collect())
}

/// What `map` and `filter` leave beside the data.
pub fn is_cache(path: &Path) -> bool {
    files::name(path).starts_with("cache-") && files::extension(path) == "arrow"
}
