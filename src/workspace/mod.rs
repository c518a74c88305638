//! The one door between the core and its two faces. The window and the commands ask the same queries here, so they
//! cannot disagree.
//!
//! Each file beside this one holds a query, its answer, and the code that joins them.

mod asker;
pub mod browse;
mod bundle;
pub mod candidates;
pub mod changed;
pub mod copying;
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
mod lending;
pub mod log;
pub mod notes;
mod pictures;
pub mod prompts;
pub mod recordings;
pub mod remote;
pub mod replay;
pub mod resolve;
mod runs;
pub mod server;
mod texts;
pub mod usage;
pub mod verdicts;
pub mod vocabularies;
pub mod weights;
mod wire;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use asker::Asker;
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
use crate::core::lock::locked;
use crate::core::notes::NotesStore;
use crate::core::places::Places;
use crate::core::reads;
use crate::core::store::Store;
use crate::core::video::Ffmpeg;

/// A question, as plain data. Its answer is plain too: complete, serializable and without language.
pub trait Query: Named + Clone + PartialEq + Serialize + DeserializeOwned + Send + 'static {
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    /// Reads files through `core::files` alone, which is how the answer learns what it depends on.
    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Self::Answer>;

    /// Gives a host what the answer needs from this machine, before it is asked.
    fn prepare_host(&self, _asker: &mut Asker<'_>, _host: &str) -> Result<()> {
        Ok(())
    }

    /// For paths on several machines. Most queries have no such answer.
    fn answer_from_parts(&self, _asker: &mut Asker<'_>) -> Option<Result<Self::Answer>> {
        None
    }
}

/// A query's name on the way to a host. It gets one by being listed in `server/queries.rs`.
pub trait Named {
    const NAME: &'static str;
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
    hosts: remote::Hosts,
    borrowed: lending::Borrowed,
    streams: pictures::Streams,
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
            hosts: remote::Hosts::default(),
            borrowed: lending::Borrowed::default(),
            streams: pictures::Streams::default(),
        }))
    }

    /// Blocks until the answer is there, from whichever machine the query's paths are on.
    pub fn ask<Q: Query>(&self, query: &Q, job: &Job) -> Result<Q::Answer> {
        Asker::new(self, job, None).ask(query)
    }

    /// The same, and calls `wake` from another thread once the answer is stale.
    pub fn ask_and_watch<Q: Query>(&self, query: &Q, job: &Job, wake: Wake) -> Answered<Q::Answer> {
        let mut asker = Asker::new(self, job, Some(wake.clone()));
        let (outcome, reads) = reads::record(|| asker.ask(query));
        Answered { outcome, freshness: self.0.watcher.watch(reads, asker.calls, wake) }
    }

    fn places(&self) -> &Places {
        &self.0.places
    }
}
