//! The Hugging Face Hub's cache.

use std::path::Path;

use super::files;

/// `owner/name` for `models--owner--name/snapshots/<commit>`.
pub fn repository_of(snapshot: &Path) -> Option<String> {
    let folder = files::name(snapshot.parent().filter(|parent| parent.ends_with("snapshots"))?.parent()?);
    Some(folder.split_once("--")?.1.replace("--", "/"))
}
