//! The folders that `datasets` writes, in which not every Arrow file is data.

use std::path::{Path, PathBuf};

use crate::core::error::{Cause, Result};
use crate::core::files::{self, Look};
use crate::core::json::Json;

/// The shards that a folder of `save_to_disk` lists, whether they are there or not. Nothing for any other folder.
pub fn shards_in(folder: &Path) -> Result<Option<Vec<PathBuf>>> {
    let path = folder.join("state.json");
    if !path.is_a_file() {
        return Ok(None);
    }
    match listed_in(&path) {
        Ok(shards) => Ok(Some(shards)),
        Err(error) if folder.join("dataset_info.json").is_a_file() => Err(error),
        // Other programs have files of that name too.
        Err(_) => Ok(None),
    }
}

fn listed_in(state: &Path) -> Result<Vec<PathBuf>> {
    let missing = || Cause::MissingKey { key: "_data_files".into() }.at(state);
    let mut shards = Vec::new();
    for shard in Json::read(state)?.get("_data_files").ok_or_else(missing)?.items() {
        let name = shard["filename"].text().ok_or_else(missing)?;
        shards.push(state.with_file_name(files::name(Path::new(name))));
    }
    Ok(shards)
}

/// What `map` and `filter` leave beside the data.
pub fn is_cache(path: &Path) -> bool {
    files::name(path).starts_with("cache-") && files::extension(path) == "arrow"
}
