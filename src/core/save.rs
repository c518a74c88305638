//! Atomic writes: a reader sees the old file or the new one, never a part.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::error::{At, Cause, Result};

/// What becomes of a file that is already at the path.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Existing {
    Keep,
    Replace,
}

/// Writes `bytes` to `path`, creating its parent folders.
pub fn write(path: &Path, bytes: &[u8], existing: Existing) -> Result<()> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Err(Cause::NotAFile.at(path)),
        Ok(_) if existing == Existing::Keep => return Err(Cause::Exists.at(path)),
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at(path)?;
    // Created the ordinary way, so that the file gets the user's usual permissions.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name)).at(path)?;
    draft.as_file_mut().write_all(bytes).and_then(|()| draft.as_file().sync_all()).at(path)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// Replaces `path` with a file that, on Unix, only its owner can read at any moment.
pub fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at(path)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder).at(path)?;
    draft.write_all(bytes).at(path)?;
    draft.as_file().sync_all().at(path)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}
