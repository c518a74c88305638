//! What a path stands for. Arguments, dialogs, drops and typed paths all come through here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CheckpointId, Query, Selection, Workspace};
use crate::core::catalog::{Catalog, SEARCH_DEPTH, is_source};
use crate::core::error::{At, Cause, Result};
use crate::core::files::{self, Look};
use crate::core::job::Job;
pub use crate::core::open::Wanted;
use crate::core::open::{self, Opened};
use crate::core::run::{Run, SearchRoot};

/// The runs that a path stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolve {
    pub path: PathBuf,
    pub wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
pub struct Resolved {
    /// As it was given, for messages.
    path: PathBuf,
    /// Sorted by path, and never empty.
    pub runs: Vec<Arc<Run>>,
    /// The checkpoint of the first run that the path selects.
    pub checkpoint: Option<CheckpointId>,
    /// The path is a link to nothing, as a `last` can be. The run that it lies in was found all the same.
    pub is_dangling: bool,
}

impl Resolve {
    pub fn run(path: &Path) -> Self {
        Self { path: path.to_owned(), wanted: Wanted::Run }
    }
}

impl Resolved {
    /// The run, where the path stands for only one.
    pub fn only_run(&self) -> Result<&Arc<Run>> {
        match self.runs.as_slice() {
            [run] => Ok(run),
            several => Err(Cause::SeveralRuns { count: several.len() }.at(&self.path)),
        }
    }

    pub fn selection(&self) -> Result<Selection> {
        Ok(Selection { checkpoint: self.checkpoint.clone(), ..Selection::of(self.only_run()?, None) })
    }
}

impl Query for Resolve {
    type Answer = Resolved;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Resolved> {
        let path = &self.path;
        let is_dangling = path.is_a_link() && !path.is_there();
        let is_file = !is_dangling && !files::is_folder(path).at(path)?;
        let root = open::search_root(path, self.wanted);
        let is_read_alone = self.wanted != Wanted::Run && root.folder == files::absolute(path);
        if is_file && root.layout.is_none() && !is_read_alone && !is_source(path) {
            return Err(Cause::UnknownFile.at(path));
        }
        let mut catalog = Catalog::new(&root, workspace.places().clone());
        catalog.search(job, &|_| {})?;
        let runs = catalog.all_runs();
        let first = runs.first().ok_or_else(|| Cause::NoRuns { depth: SEARCH_DEPTH }.at(path))?;
        let checkpoint = root.checkpoint.and_then(|named| first.resolve(&named)).map(|saved| CheckpointId::of(saved));
        for run in &runs {
            workspace.0.runs.note_found(run);
        }
        Ok(Resolved { path: path.clone(), runs, checkpoint, is_dangling })
    }
}

/// What a path is, of all that Trainscope can show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identify(pub PathBuf);

#[derive(Serialize, Deserialize)]
pub struct Identified {
    /// Absolute, and without `..`.
    pub path: PathBuf,
    /// A failure still names the path in full.
    pub what: Result<Opened>,
    /// It is where LeRobot will save, in a working folder that exists. So it may be missing without being mistyped.
    pub is_awaited: bool,
}

impl Query for Identify {
    type Answer = Identified;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<Identified> {
        let path = files::absolute(&self.0);
        let outputs = path.ancestors().find(|folder| folder.ends_with("outputs"));
        let is_awaited = (path.ends_with("outputs") || path.ends_with("outputs/train"))
            && outputs.and_then(Path::parent).is_some_and(|working| working.is_a_folder());
        Ok(Identified { what: open::identify(&path), path, is_awaited })
    }
}

/// The folder to follow for a path, which need not exist yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderToFollow(pub PathBuf);

impl Query for FolderToFollow {
    type Answer = SearchRoot;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<SearchRoot> {
        let root = open::search_root(&self.0, Wanted::Run);
        if root.folder.is_a_file() { Err(Cause::UnknownFile.at(&self.0)) } else { Ok(root) }
    }
}

/// A path in full, as it is remembered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absolute(pub PathBuf);

impl Query for Absolute {
    type Answer = PathBuf;

    fn answer(&self, _: &Workspace, _: &Job) -> Result<PathBuf> {
        Ok(files::absolute(&self.0))
    }
}
