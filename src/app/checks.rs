//! The verdicts of the open runs. Cheap checks come first, and the scans of weights follow, one run at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::State;
use super::runs::Entry;
use super::settings::spelled;
use super::tasks::{Derived, Label, Task, fingerprint};
use crate::core::check::{self, Checker, Finding, Report, Request};
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::run::{Checkpoint, Last, Run, State as Saved};

struct Known {
    /// Of all that the report depends on.
    key: u64,
    report: Result<Arc<Report>>,
    is_final: bool,
}

struct Checking {
    run: PathBuf,
    key: u64,
    task: Task<Report>,
}

#[derive(Default)]
pub struct Checks {
    pub checker: Checker,
    /// The selected run's findings that come from its metrics.
    pub of_metrics: Derived<Vec<Finding>>,
    known: HashMap<PathBuf, Known>,
    /// The quick check and the scan.
    running: [Option<Checking>; 2],
    /// After Cancel, no scan starts until the user asks again.
    cancelled_in: Option<u64>,
}

impl Checks {
    pub fn outcome(&self, run: &Path) -> Option<&Result<Arc<Report>>> {
        self.known.get(run).map(|known| &known.report)
    }

    pub fn of(&self, run: &Path) -> Option<&Arc<Report>> {
        self.outcome(run)?.as_ref().ok()
    }

    pub fn is_paused(&self) -> bool {
        self.cancelled_in.is_some()
    }
}

/// Whether LeRobot is still at work on it. Once `last` has reached a step, a fresh file there is someone's edit.
pub fn is_unfinished(run: &Run, checkpoint: &Checkpoint) -> bool {
    let finished =
        if let Last::Link(path) = &run.last { run.checkpoint(path).and_then(|last| last.step) } else { None };
    checkpoint.state == Saved::Writing && (finished.is_none() || checkpoint.step > finished)
}

impl State {
    pub(super) fn check_runs(&mut self) {
        self.checks.known.retain(|path, _| self.runs.all.contains_key(path));
        self.checks.cancelled_in.take_if(|attempt| *attempt != self.jobs.attempt());
        for scans in [false, true] {
            self.take_in_check(scans);
            // A scan does not wait for the quick check to be current, which it never is while saves follow each other fast.
            let is_due = |entry: &&Entry| match self.checks.known.get(&entry.run.path) {
                Some(known) if scans => !known.is_final && !self.checks.is_paused(),
                Some(known) => known.key != self.key_of(entry),
                None => !scans,
            };
            let (urgent, busy_with) =
                (self.runs.selected().filter(is_due), self.checks.running[usize::from(scans)].as_ref());
            let next = match busy_with {
                Some(checking) => urgent.filter(|entry| entry.run.path != checking.run),
                None => urgent.or_else(|| self.runs.all.values().find(is_due)),
            };
            if let Some(checking) = next.map(|entry| self.start_check(entry, scans)) {
                self.checks.running[usize::from(scans)] = Some(checking);
            }
        }
        self.check_metrics();
    }

    fn key_of(&self, entry: &Entry) -> u64 {
        let (name, is_selected) = (spelled(&entry.run.path), self.runs.selected_path() == Some(&entry.run.path));
        let pointed = [&self.settings.run_datasets, &self.settings.run_tokenizers].map(|by_run| by_run.get(&name));
        let logged = self.curves.of(&entry.run.path).and_then(|metrics| metrics.step()).min(entry.run.step());
        fingerprint((entry.revision, logged, is_selected, pointed, self.jobs.attempt()))
    }

    fn take_in_check(&mut self, scans: bool) {
        let running = &mut self.checks.running[usize::from(scans)];
        let Some((outcome, Checking { run, key, .. })) = running
            .as_ref()
            .and_then(|checking| checking.task.poll())
            .and_then(|outcome| Some((outcome, running.take()?)))
        else {
            return;
        };
        if scans && outcome.as_ref().is_err_and(|error| error.cause == Cause::Cancelled) {
            self.checks.cancelled_in = Some(self.jobs.attempt());
        } else if !scans || self.checks.known.get(&run).is_some_and(|known| known.key == key) {
            let is_final =
                scans || outcome.iter().flat_map(|report| &report.checkpoints).all(|checked| checked.is_scanned);
            self.checks.known.insert(run, Known { key, is_final, report: outcome.map(Arc::new) });
        }
    }

    /// The list needs only the newest checkpoint of a run that is not selected.
    fn start_check(&self, entry: &Entry, scans: bool) -> Checking {
        let (run, checker, places) = (entry.run.clone(), self.checks.checker.clone(), self.environment.places.clone());
        let newest = run.checkpoints.iter().rfind(|saved| !is_unfinished(&run, saved)).map(|saved| saved.path.clone());
        let only = newest.filter(|_| self.runs.selected_path() != Some(&run.path));
        let [dataset, tokenizer] = [&self.settings.run_datasets, &self.settings.run_tokenizers]
            .map(|by_run| by_run.get(&spelled(&run.path)).map(PathBuf::from));
        let label = Label(if scans { "job_scanning" } else { "job_checking" }, run.name.clone());
        let metrics = self.curves.of(&run.path).cloned();
        let work = move |job: &Job| {
            let loss = metrics.and_then(|metrics| check::loss_history(&run, &metrics));
            if scans {
                checker.scans.prune();
            }
            checker.check(
                &Request {
                    run: &run,
                    only: only.as_deref(),
                    dataset: dataset.as_deref(),
                    tokenizer: tokenizer.as_deref(),
                    places: &places,
                    loss: loss.as_ref(),
                    scans,
                },
                job,
            )
        };
        Checking { run: entry.run.path.clone(), key: self.key_of(entry), task: Task::start(&self.jobs, label, work) }
    }

    fn check_metrics(&mut self) {
        let Some(run) = self.runs.selected().map(|entry| entry.run.clone()) else { return };
        let (metrics, report) = (self.curves.of(&run.path).cloned(), self.checks.of(&run.path).cloned());
        let version =
            (metrics.as_ref().map(|metrics| (Arc::as_ptr(metrics), metrics.step())), report.as_ref().map(Arc::as_ptr));
        self.checks.of_metrics.keep(&self.jobs, run.path.clone(), version, || {
            let work = |run: Arc<Run>| {
                move |_: &Job| {
                    Ok(metrics
                        .zip(report)
                        .map(|(metrics, report)| check::of_metrics(&run, &metrics, &report))
                        .unwrap_or_default())
                }
            };
            (Label("job_checking", run.name.clone()), work(run))
        });
    }
}
