//! The one door between the core and its two faces. The window and the commands ask the same queries here, so they
//! cannot disagree.
//!
//! Each file beside this one holds a query, its answer, and the code that joins them.

pub mod candidates;
pub mod changed;
pub mod corpora;
pub mod curves;
pub mod datasets;
pub mod differences;
pub mod disk;
pub mod dossier;
pub mod dumps;
pub mod episodes;
pub mod frames;
mod freshness;
mod identity;
mod kept;
pub mod log;
pub mod notes;
pub mod prompts;
pub mod recordings;
pub mod replay;
pub mod resolve;
mod runs;
mod texts;
pub mod usage;
pub mod verdicts;
pub mod vocabularies;
pub mod weights;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use freshness::{Freshness, Wake};
pub use identity::{CheckpointId, RunId, Selection};
pub use runs::{Following, Watching};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::core::check::Checker;
use crate::core::episodes::Dataset;
use crate::core::error::Result;
use crate::core::flags::Viewings;
use crate::core::job::Job;
use crate::core::notes::NotesStore;
use crate::core::places::Places;
use crate::core::reads;
use crate::core::store::Store;
use crate::core::video::Ffmpeg;

/// A question, as plain data. Its answer is plain too: complete, serializable and without language.
pub trait Query: Clone + PartialEq + Serialize + DeserializeOwned + Send + 'static {
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    /// Reads files through `core::files` alone, which is how the answer learns what it depends on.
    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Self::Answer>;
}

/// Cheap to clone; all clones share what has been read.
#[derive(Clone)]
pub struct Workspace(Arc<Local>);

/// What is kept between queries.
struct Local {
    places: Places,
    notes: NotesStore,
    runs: runs::KnownRuns,
    vocabularies: vocabularies::AtHand,
    prompter: kept::Kept<prompts::Policy, Arc<prompts::Prepared>>,
    counting: corpora::Counting,
    studies: dumps::Studies,
    readers: curves::Readers,
    ffmpeg: Mutex<Ffmpeg>,
    played: kept::Kept<PathBuf, Arc<Dataset>>,
    replays: replay::Attempts,
    checker: Checker,
    viewings: Viewings,
    watcher: freshness::Watcher,
}

/// An answer or its failure, with the means to learn when it is stale.
pub struct Answered<A> {
    pub outcome: Result<A>,
    pub freshness: Freshness,
}

impl Workspace {
    pub fn new(places: Places) -> Self {
        let store = places.scans.as_deref().map(Store::in_folder).unwrap_or_default();
        Self(Arc::new(Local {
            checker: Checker::new(&store),
            replays: replay::Attempts::new(&store),
            viewings: Viewings::new(&store),
            notes: NotesStore::in_folder(&places.notes),
            places,
            runs: runs::KnownRuns::default(),
            vocabularies: vocabularies::AtHand::default(),
            prompter: kept::Kept::default(),
            counting: corpora::Counting::default(),
            studies: dumps::Studies::default(),
            readers: curves::Readers::default(),
            ffmpeg: Mutex::default(),
            played: kept::Kept::default(),
            watcher: freshness::Watcher::default(),
        }))
    }

    /// Blocks until the answer is there.
    pub fn ask<Q: Query>(&self, query: &Q, job: &Job) -> Result<Q::Answer> {
        query.answer(self, job)
    }

    /// The same, and calls `wake` from another thread once the answer is stale.
    pub fn ask_and_watch<Q: Query>(&self, query: &Q, job: &Job, wake: Wake) -> Answered<Q::Answer> {
        let (outcome, reads) = reads::record(|| query.answer(self, job));
        Answered { outcome, freshness: self.0.watcher.watch(reads, wake) }
    }

    fn places(&self) -> &Places {
        &self.0.places
    }

    /// For the queries that have not moved into this layer's files yet.
    pub fn checker(&self) -> &Checker {
        &self.0.checker
    }
}

/// What is kept here is whole after every statement, so a panic elsewhere does not spoil it.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
