//! A query whose answer is kept current: asked in the background, and again whenever the workspace calls it stale.

use super::tasks::{Jobs, Label, Task};
use crate::core::error::{Error, Result};
use crate::workspace::{Answered, Freshness, Query};

/// A query with its latest answer, and the task that fetches the next one.
pub struct Asked<Q: Query> {
    query: Option<Q>,
    task: Option<Task<Answered<Q::Answer>>>,
    outcome: Option<Result<Q::Answer>>,
    freshness: Option<Freshness>,
    /// The query has changed since it was last asked.
    is_new: bool,
    /// The outcome is of the present query, and not of the one before.
    is_answered: bool,
    /// Its host could not be asked, so the outcome is an earlier one.
    is_last_known: bool,
    /// The user's count of retries when it was last asked.
    attempt: u64,
    /// Rises with each answer.
    revision: u64,
}

impl<Q: Query> Default for Asked<Q> {
    fn default() -> Self {
        Self {
            query: None,
            task: None,
            outcome: None,
            freshness: None,
            is_new: false,
            is_answered: false,
            is_last_known: false,
            attempt: 0,
            revision: 0,
        }
    }
}

impl<Q: Query> Asked<Q> {
    /// Keeps the answer to `query` current. The answer to another query is dropped, and its work cancelled.
    pub fn keep(&mut self, jobs: &Jobs, query: Q, label: impl FnOnce() -> Label) {
        if self.query.as_ref() != Some(&query) {
            self.outcome = None;
        }
        self.keep_showing(jobs, query, label);
    }

    /// The same, but the answer to the query before stays on show until the new one is there.
    pub fn keep_showing(&mut self, jobs: &Jobs, query: Q, label: impl FnOnce() -> Label) {
        self.set(query);
        self.take_in();
        if self.is_due(jobs) {
            self.start(jobs, label());
        }
    }

    /// Changes the query without asking it yet, for a caller that lets several take turns.
    pub fn set(&mut self, query: Q) {
        if self.query.as_ref() != Some(&query) {
            self.query = Some(query);
            self.task = None;
            self.freshness = None;
            self.is_new = true;
            self.is_answered = false;
        }
    }

    /// The same for a query that asks more or less of one subject. While its host is offline, the old answer stands.
    pub fn refine(&mut self, query: Q) {
        let is_answered = self.is_answered;
        self.set(query);
        self.is_answered = is_answered;
    }

    pub fn take_in(&mut self) {
        let Some(ended) = self.task.as_ref().and_then(Task::poll) else { return };
        self.task = None;
        self.revision += 1;
        match ended {
            Ok(answered) => {
                // What was last known of a host that is offline stays on show, under the banner that says so.
                let is_offline = answered.outcome.as_ref().is_err_and(|error| error.cause.is_of_the_connection());
                self.is_last_known = is_offline && self.is_answered && self.value().is_some();
                if !self.is_last_known {
                    self.outcome = Some(answered.outcome);
                    self.is_answered = true;
                }
                self.freshness = Some(answered.freshness);
            }
            // What was cancelled waits for the user to ask again.
            Err(error) => self.outcome = Some(Err(error)),
        }
    }

    /// One at a time: a growing file must neither pile up threads nor starve the view.
    pub fn is_due(&self, jobs: &Jobs) -> bool {
        let is_stale = self.freshness.as_ref().is_some_and(Freshness::is_stale);
        let is_retried = self.attempt != jobs.attempt() && self.error().is_some();
        self.task.is_none() && (self.is_new || is_stale || is_retried)
    }

    pub fn start(&mut self, jobs: &Jobs, label: Label) {
        let Some(query) = self.query.clone() else { return };
        let workspace = jobs.workspace.clone();
        let wake = jobs.wake.clone();
        self.task = Some(Task::start(jobs, label, move |job| Ok(workspace.ask_and_watch(&query, job, wake))));
        self.freshness = None;
        self.is_new = false;
        self.attempt = jobs.attempt();
    }

    pub fn set_shown(&self, is_shown: bool) {
        if let Some(freshness) = &self.freshness {
            freshness.set_shown(is_shown);
        }
    }

    pub fn query(&self) -> Option<&Q> {
        self.query.as_ref()
    }

    pub fn is_last_known(&self) -> bool {
        self.is_last_known
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn outcome(&self) -> Option<&Result<Q::Answer>> {
        self.outcome.as_ref()
    }

    pub fn value(&self) -> Option<&Q::Answer> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn error(&self) -> Option<&Error> {
        self.outcome.as_ref()?.as_ref().err()
    }
}
