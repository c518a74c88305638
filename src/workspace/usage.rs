//! What one vocabulary makes of one corpus, for setting it beside others.

use serde::{Deserialize, Serialize};

use super::corpora::CorpusSource;
use super::vocabularies::VocabularyId;
use super::{Asker, Query, Workspace};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::vocab::usage::{self, Measured};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub corpus: CorpusSource,
    pub vocabulary: VocabularyId,
    /// Also what a smaller vocabulary would cost, which takes a second pass.
    pub with_curve: bool,
}

impl Query for Measure {
    type Answer = Measured;

    fn answer(&self, workspace: &Workspace, job: &Job) -> Result<Measured> {
        let vocabulary = workspace.vocabulary(self.vocabulary)?;
        usage::measure(vocabulary.tokenizer(), &self.corpus.open()?, self.with_curve, job)
    }

    fn prepare_host(&self, asker: &mut Asker<'_>, host: &str) -> Result<()> {
        asker.lend(self.vocabulary, host)
    }
}
