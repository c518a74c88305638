//! The runs under a folder, kept current.

pub mod dataset;
mod follow;
mod logs;
pub mod sources;
pub mod status;
mod tree;
mod unsaved;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use follow::follow;
pub use logs::Logs;
pub use tree::{Catalog, Change, SEARCH_DEPTH};
pub use unsaved::is_source;

use super::error::{At, Cause, Result};
use super::job::Job;
use super::places::Places;
use super::run::{self, Run};

/// The runs that a path stands for, sorted by path.
pub struct Found {
    pub runs: Vec<Arc<Run>>,
    /// The checkpoint that the path selects.
    pub selected: Option<PathBuf>,
}

impl Found {
    /// The run, where `path` stands for only one.
    pub fn only(&self, path: &Path) -> Result<&Arc<Run>> {
        if let [run] = self.runs.as_slice() {
            Ok(run)
        } else {
            Err(Cause::SeveralRuns { count: self.runs.len() }.at(path))
        }
    }
}

/// The same, where the answer must be about the very files that `path` leads to. See [`Run::with_named`].
pub fn find_named(path: &Path, job: &Job) -> Result<Found> {
    let found = find(path, job)?;
    let named =
        found.runs.first().zip(found.selected.as_ref()).and_then(|(run, selected)| run.with_named(selected, path));
    Ok(named.map_or(found, |(run, selected)| Found { runs: vec![Arc::new(run)], selected: Some(selected) }))
}

pub fn find(path: &Path, job: &Job) -> Result<Found> {
    let is_file = std::fs::metadata(path).or_else(|_| std::fs::symlink_metadata(path)).at(path)?.is_file();
    let place = run::locate(path);
    if is_file && place.layout.is_none() && !is_source(path) {
        return Err(Cause::UnknownFile.at(path));
    }
    let mut catalog = Catalog::new(&place, Places::from_environment());
    catalog.search(job, &|_| {})?;
    let mut runs: Vec<_> = catalog.runs().chain(catalog.unsaved.values()).cloned().collect();
    runs.sort_by(|a, b| a.path.cmp(&b.path));
    let first = runs.first().ok_or_else(|| Cause::NoRuns { depth: SEARCH_DEPTH }.at(path))?;
    let selected = place.checkpoint.and_then(|folder| Some(first.resolve(&folder)?.path.clone()));
    Ok(Found { runs, selected })
}
