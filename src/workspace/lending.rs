//! A vocabulary that is open here, lent to the host that has the corpus. Megabytes travel in place of gigabytes.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::bundle::Bundle;
use super::vocabularies::{FetchVocabulary, Vocabulary, VocabularyId};
use super::{Asker, Query, Workspace, locked, remote};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::tokenizer::{Pattern, Tokenizer};

/// More than are compared at once.
const MOST_BORROWED: usize = 16;

/// Keeps the latest loans open.
#[derive(Default)]
pub(super) struct Borrowed(Mutex<VecDeque<Arc<Vocabulary>>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct IsLent(VocabularyId);

impl Query for IsLent {
    type Answer = bool;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<bool> {
        Ok(workspace.vocabulary(self.0).is_ok())
    }
}

/// Opens a vocabulary under the id that it has on the asker's machine.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Lend {
    id: VocabularyId,
    pattern: Option<String>,
    loan: Loan,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Loan {
    /// The host has it already.
    File(PathBuf),
    Bundle(Bundle),
    /// The `tokenizer.json` of one that was built, and has no file.
    Json(String),
}

impl Query for Lend {
    type Answer = ();

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<()> {
        let pattern = self.pattern.as_deref().and_then(Pattern::from_name);
        let vocabulary = match &self.loan {
            Loan::File(file) => Vocabulary::open(self.id, file, pattern)?,
            Loan::Bundle(bundle) => {
                let (_folder, file) = bundle.unpack()?;
                Vocabulary::open(self.id, &file, pattern)?
            }
            Loan::Json(json) => Vocabulary::new(self.id, Tokenizer::from_json(json)?, None),
        };
        let mut borrowed = locked(&workspace.0.borrowed.0);
        borrowed.push_front(workspace.hold(vocabulary));
        borrowed.truncate(MOST_BORROWED);
        Ok(())
    }
}

impl Asker<'_> {
    pub(super) fn lend(&mut self, id: VocabularyId, host: &str) -> Result<()> {
        if self.ask_at(host, &IsLent(id))? {
            return Ok(());
        }
        let vocabulary = self.workspace.vocabulary(id)?;
        let pattern = vocabulary.pattern().map(|pattern| pattern.name().to_owned());
        let loan = match (vocabulary.built(), &vocabulary.path) {
            (Some(built), _) => Loan::Json(built.content_for(Path::new("tokenizer.json"))?.to_owned()),
            (None, Some(file)) if remote::host_to_ask(file) == Some(host) => Loan::File(file.clone()),
            (None, Some(file)) => {
                Loan::Bundle(self.ask(&FetchVocabulary { file: file.clone(), pattern: pattern.clone() })?.bundle)
            }
            (None, None) => return Err(Cause::NoVocabulary.into()),
        };
        self.ask_at(host, &Lend { id, pattern, loan }).map_err(|error| match (&error.cause, &vocabulary.path) {
            (Cause::FrameTooLarge { .. }, Some(file)) => error.cause.at(file),
            _ => error,
        })
    }
}
