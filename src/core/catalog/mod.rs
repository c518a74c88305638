//! The runs under a folder, kept current.

pub mod dataset;
mod follow;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use follow::follow;
pub use tree::{Catalog, Change, SEARCH_DEPTH};

use super::error::{At, Cause, Result};
use super::job::Job;
use super::run::{self, Run};

/// The runs that a path stands for, sorted by path.
pub struct Found {
    pub runs: Vec<Arc<Run>>,
    /// The checkpoint that the path selects.
    pub selected: Option<PathBuf>,
}

pub fn find(path: &Path, job: &Job) -> Result<Found> {
    std::fs::symlink_metadata(path).at(path)?;
    let place = run::locate(path);
    let mut catalog = Catalog::new(&place);
    catalog.search(job, &|_| {})?;
    let runs: Vec<_> = catalog.runs().cloned().collect();
    let first = runs.first().ok_or_else(|| Cause::NoRuns { depth: SEARCH_DEPTH }.at(path))?;
    let selected = place.checkpoint.and_then(|folder| Some(first.resolve(&folder)?.path.clone()));
    Ok(Found { runs, selected })
}
