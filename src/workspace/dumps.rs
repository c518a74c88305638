//! Where two runs that msprobe recorded part.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::kept::Kept;
use super::{Query, Workspace, locked};
use crate::core::determinism::{self, Analysis, Input, Study};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::reads;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompareDumps {
    /// A folder that is given as results may hold the two dumps instead.
    pub input: Input,
    /// Calls that start with one of these are left out.
    pub excluded: Vec<String>,
    /// The revision of an earlier answer. While that is held, its study is used even if the files have changed since.
    pub keeps_study: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Divergence {
    pub study: Arc<Study>,
    /// Differs each time that files are read. An analysis names calls by their places in its own study.
    pub study_revision: u64,
    pub analysis: Analysis,
}

/// The study that was read last, so that other exclusions need not read the dumps again.
#[derive(Default)]
pub(super) struct Studies {
    newest: Kept<Input, (Weak<Study>, u64)>,
    /// Set on a server, where no answer outlives its sending to hold the study.
    held: OnceLock<Mutex<Option<Arc<Study>>>>,
}

impl Query for CompareDumps {
    type Answer = Divergence;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Divergence> {
        let (study, study_revision) = workspace.0.studies.of(self, job)?;
        Ok(Divergence { analysis: Analysis::of(&study, &self.excluded), study, study_revision })
    }
}

impl Studies {
    pub fn hold_the_newest(&self) {
        self.held.get_or_init(Mutex::default);
    }

    fn of(&self, query: &CompareDumps, job: &Job) -> Result<(Arc<Study>, u64)> {
        let input = &query.input;
        let is_named =
            |(study, revision): &(Weak<Study>, u64)| query.keeps_study == Some(*revision) && study.strong_count() > 0;
        if let Some((study, revision)) = self.newest.get_as_it_was(input, is_named)
            && let Some(study) = study.upgrade()
        {
            return Ok((study, revision));
        }
        let (outcome, read) = reads::record(|| match dumps_in(input) {
            Some(dumps) => Study::read(&Input::Dumps(dumps), job),
            None => Study::read(input, job),
        });
        reads::depend_on(&read);
        let study = Arc::new(outcome?);
        if let Some(held) = self.held.get() {
            *locked(held) = Some(study.clone());
        }
        // Not a count, which would repeat on another machine or after a dropped line.
        let revision = RandomState::new().hash_one(SystemTime::now());
        self.newest.set(input.clone(), (Arc::downgrade(&study), revision), read);
        Ok((study, revision))
    }
}

fn dumps_in(input: &Input) -> Option<[PathBuf; 2]> {
    match input {
        Input::Results(folder) => determinism::pair_in(folder),
        Input::Dumps(_) => None,
    }
}
