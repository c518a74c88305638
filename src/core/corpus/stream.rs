//! Handing a corpus's documents to all cores.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::Corpus;
use super::batch::Source;
use super::common::{Faults, is_blank_document};
use super::documents::{Documents, Mishaps};
use super::sample::Sample;
use super::sources::Opener;
use crate::core::error::{Cause, Error, Result, guard};
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::lock::locked;

/// The first documents as they are understood, and the fields that could be read instead.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Preview {
    pub documents: Result<Vec<Sample>>,
    pub fields: Vec<String>,
    pub field: Option<String>,
    /// Whether the choice of line, paragraph or file matters.
    pub has_plain_text: bool,
}

/// The files, one batch at a time.
struct Feed<'a> {
    corpus: &'a Corpus,
    job: &'a Job,
    opener: Opener<'a>,
    source: Option<Box<dyn Source>>,
    files_begun: usize,
    batches: u64,
    failures: Vec<Error>,
    mishaps: BTreeMap<&'a Path, Mishaps>,
}

impl<'a> Feed<'a> {
    fn new(corpus: &'a Corpus, job: &'a Job) -> Result<Self> {
        Ok(Self {
            corpus,
            job,
            opener: Opener::new(&corpus.options, job)?,
            source: None,
            files_begun: 0,
            batches: 0,
            failures: Vec::new(),
            mishaps: BTreeMap::new(),
        })
    }

    /// A bad file costs that file alone.
    fn next(&mut self) -> Option<Documents<'a>> {
        let corpus = self.corpus;
        while !self.job.is_cancelled() {
            match self.source.as_mut().map_or(Ok(None), |source| source.next()) {
                Ok(Some(batch)) => {
                    self.batches += 1;
                    return Some(Documents {
                        number: self.batches,
                        file: &corpus.files[self.files_begun - 1],
                        field: self.opener.field.clone(),
                        batch,
                        transcoded: self.opener.encoding.is_some(),
                        templates: corpus.templates.as_deref(),
                        job: self.job,
                        mishaps: Mishaps::default(),
                    });
                }
                Ok(None) => {}
                Err(cause) => self.failures.push(cause.at(&corpus.files[self.files_begun - 1])),
            }
            self.source = None;
            let path = corpus.files.get(self.files_begun)?;
            self.files_begun += 1;
            match self.opener.open(path) {
                Ok(source) => self.source = Some(source),
                Err(error) => self.failures.push(error),
            }
        }
        None
    }

    /// Fails if no file could be read to its end.
    fn faults(mut self) -> Result<Faults> {
        self.job.check_cancelled()?;
        if self.failures.len() == self.corpus.files.len() && !self.failures.is_empty() {
            return Err(self.failures.swap_remove(0));
        }
        for (file, mishaps) in self.mishaps {
            self.failures.extend(mishaps.causes().into_iter().map(|cause| cause.at(file)));
        }
        self.failures.extend_from_slice(&self.corpus.faults);
        Ok(self.failures)
    }
}

impl Corpus {
    /// Runs `work` over all batches on `threads` threads, each with a state of its own, and gives the states.
    pub fn fold<S: Send>(
        &self,
        threads: usize,
        job: &Job,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &mut Documents<'_>) -> Result<()> + Sync,
    ) -> Result<(Vec<S>, Faults)> {
        job.add_to_total(self.files.iter().filter_map(|file| Stamp::of(file)).map(|stamp| stamp.size).sum());
        let feed = Mutex::new(Feed::new(self, job)?);

        let worker = || {
            let mut state = start();
            loop {
                let Some(mut documents) = locked(&feed).next() else { return Ok(state) };
                work(&mut state, &mut documents)?;
                locked(&feed).mishaps.entry(documents.file).or_default().absorb(documents.mishaps);
            }
        };
        let states = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.clamp(1, 256)).map(|_| scope.spawn(|| guard(worker))).collect();
            let outcomes = workers.into_iter().filter_map(|worker| worker.join().ok());
            outcomes
                .map(|outcome| outcome.unwrap_or_else(|detail| Err(Cause::Internal { detail }.into())))
                .collect::<Result<_>>()
        })?;
        Ok((states, feed.into_inner().unwrap_or_else(PoisonError::into_inner).faults()?))
    }

    pub fn preview(&self, most: usize) -> Result<Preview> {
        let job = Job::default();
        let mut documents = Vec::new();
        let mut feed = Feed::new(self, &job)?;
        if let Some(mut batch) = feed.next() {
            let file = batch.file;
            let outcome = batch.each_entry(|entry| {
                if !is_blank_document(entry.text) {
                    documents.push(Sample::new(file, entry));
                }
                if documents.len() < most { Ok(()) } else { Err(Cause::Cancelled.into()) }
            });
            // It can fail only by having enough.
            outcome.ok();
        }
        let documents = match feed.failures.pop() {
            Some(failure) if documents.is_empty() => Err(failure),
            _ => Ok(documents),
        };
        let Opener { fields, field, .. } = feed.opener;
        Ok(Preview { documents, fields, field, has_plain_text: self.has_plain_text() })
    }
}
