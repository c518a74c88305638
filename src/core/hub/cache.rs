//! Finding repositories in the Hub's cache.

use std::path::{Path, PathBuf};

use crate::core::files::{self, Stamp};

/// `owner/name` for `models--owner--name/snapshots/<commit>`.
pub fn repository_of(snapshot: &Path) -> Option<String> {
    let folder = files::name(snapshot.parent().filter(|parent| parent.ends_with("snapshots"))?.parent()?);
    Some(folder.split_once("--")?.1.replace("--", "/"))
}

/// The snapshot of `main` in a repository's folder, or else its newest.
pub fn snapshot_in(repository: &Path) -> Option<PathBuf> {
    let snapshots = files::list(&repository.join("snapshots")).ok()?;
    let main = files::head(&repository.join("refs/main"), 64).unwrap_or_default();
    let preference = |snapshot: &files::Entry| {
        (snapshot.name.as_bytes() == main.trim_ascii(), Stamp::of(&snapshot.path).map(|stamp| stamp.modified))
    };
    snapshots.into_iter().filter(|snapshot| snapshot.is_folder).max_by_key(preference).map(|snapshot| snapshot.path)
}

/// The cached snapshot of a repository. `kind` is `models` or `datasets`.
pub fn cached(cache: &Path, kind: &str, repository: &str) -> Option<PathBuf> {
    if !is_repository_name(repository) {
        return None;
    }
    snapshot_in(&folder_of(cache, kind, repository))
}

pub(super) fn folder_of(cache: &Path, kind: &str, repository: &str) -> PathBuf {
    cache.join(format!("{kind}--{}", repository.replace('/', "--")))
}

/// Each cached model's name and snapshot.
pub fn cached_models(cache: &Path) -> Vec<(String, PathBuf)> {
    let models = files::list(cache).unwrap_or_default().into_iter().filter(|entry| entry.name.starts_with("models--"));
    models
        .filter_map(|entry| snapshot_in(&entry.path))
        .filter_map(|snapshot| Some((repository_of(&snapshot)?, snapshot)))
        .collect()
}

/// `name` or `owner/name`.
pub fn is_repository_name(text: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split('/').count() <= 2 && text.split('/').all(is_word)
}
