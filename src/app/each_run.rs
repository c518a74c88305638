//! One kind of query, kept current for every open run. The runs on show are asked at once; the others take turns.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::asked::Asked;
use super::runs::Runs;
use super::tasks::{Jobs, Label};
use crate::core::run::Run;
use crate::workspace::Query;

/// Queries for runs that are not on show, at one time.
const IN_THE_BACKGROUND: usize = 2;

pub struct EachRun<Q: Query>(HashMap<PathBuf, Asked<Q>>);

impl<Q: Query> Default for EachRun<Q> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Q: Query> EachRun<Q> {
    /// `label` is the key of the message for the status bar.
    pub fn keep(&mut self, jobs: &Jobs, runs: &Runs, label: &'static str, query: impl Fn(&Run) -> Q) {
        self.0.retain(|path, _| runs.all.contains_key(path));
        for (path, entry) in &runs.all {
            let asked = self.0.entry(path.clone()).or_default();
            asked.refine(query(&entry.run));
            asked.take_in();
            asked.set_shown(runs.is_shown(path));
        }
        let mut running = self.0.iter().filter(|(path, asked)| asked.is_running() && !runs.is_shown(path)).count();
        // Runs that have no answer yet come before those whose answer has merely aged.
        let mut due: Vec<_> = self.0.iter_mut().filter(|(_, asked)| asked.is_due(jobs)).collect();
        due.sort_by_key(|(path, asked)| (asked.revision(), *path));
        for (path, asked) in due {
            if !runs.is_shown(path) {
                if running >= IN_THE_BACKGROUND {
                    continue;
                }
                running += 1;
            }
            let name = runs.all.get(path).map(|entry| entry.run.name.clone()).unwrap_or_default();
            asked.start(jobs, Label(label, name));
        }
    }

    pub fn get(&self, run: &Path) -> Option<&Asked<Q>> {
        self.0.get(run)
    }

    pub fn value(&self, run: &Path) -> Option<&Q::Answer> {
        self.get(run)?.value()
    }
}
