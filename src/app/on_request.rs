//! An answer that takes too long to renew at each change of its files. It says that it is outdated, and the user decides.

use super::asked::Asked;
use super::tasks::{Jobs, Label};
use crate::core::error::Result;
use crate::workspace::Query;

/// Replacing it with the default asks again.
pub struct OnRequest<Q: Query> {
    asked: Asked<Q>,
    is_outdated: bool,
}

impl<Q: Query> Default for OnRequest<Q> {
    fn default() -> Self {
        Self { asked: Asked::default(), is_outdated: false }
    }
}

impl<Q: Query> OnRequest<Q> {
    /// The answer to another query is dropped, and its work cancelled.
    pub fn keep(&mut self, jobs: &Jobs, query: Q, label: impl FnOnce() -> Label) {
        if self.asked.query() != Some(&query) {
            *self = Self::default();
        }
        self.keep_showing(jobs, query, label);
    }

    /// The answer to the query before stays on show until the new one is there. What was outdated stays so.
    pub fn keep_showing(&mut self, jobs: &Jobs, query: Q, label: impl FnOnce() -> Label) {
        let is_new = self.asked.query() != Some(&query);
        self.asked.set(query);
        self.asked.take_in();
        if !self.asked.is_due(jobs) {
            return;
        }
        if is_new || self.asked.value().is_none() {
            self.asked.start(jobs, label());
        } else {
            self.is_outdated = true;
        }
    }

    pub fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub fn query(&self) -> Option<&Q> {
        self.asked.query()
    }

    pub fn outcome(&self) -> Option<&Result<Q::Answer>> {
        self.asked.outcome()
    }

    pub fn value(&self) -> Option<&Q::Answer> {
        self.asked.value()
    }
}
