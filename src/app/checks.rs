//! The verdicts of the open runs. They come from small files and headers; the weights are read only of the checkpoint
//! that the user looks at, of one that has just been saved, or of all on request.

use std::path::{Path, PathBuf};

use super::State;
use super::asked::Asked;
use super::each_run::EachRun;
use super::tasks::{Jobs, Label, Task};
use crate::core::check::{Checked, Depth, Report, Verdict};
use crate::core::error::Result;
use crate::core::files::MB;
use crate::workspace::verdicts::{Verdicts, Which};
use crate::workspace::{CheckpointId, RunId};

/// Up to this size, "Check all" reads a run in one go. The report is renewed after each scan, which would take longer
/// than reading many small checkpoints.
const SCANNED_AT_ONCE: u64 = 512 * MB;

#[derive(Default)]
pub struct Checks {
    quick: EachRun<Verdicts>,
    /// Reads one checkpoint's values, which settles its verdict in `quick`.
    scan: Asked<Verdicts>,
    /// The same for a new checkpoint of a run that is not selected.
    background_scan: Option<(PathBuf, Task<Report>)>,
    /// The run whose checkpoints are all to be scanned.
    pub checks_all_of: Option<PathBuf>,
}

impl Checks {
    pub fn outcome(&self, run: &Path) -> Option<&Result<Report>> {
        self.quick.get(run)?.outcome()
    }

    pub fn of(&self, run: &Path) -> Option<&Report> {
        self.quick.value(run)
    }

    /// Nothing while the report is being renewed.
    pub(super) fn current(&self, run: &Path, jobs: &Jobs) -> Option<&Report> {
        let asked = self.quick.get(run)?;
        if asked.is_running() || asked.is_due(jobs) || asked.is_last_known() { None } else { asked.value() }
    }

    pub fn is_scanning(&self, checkpoint: &Path) -> bool {
        let is_asked = |query: &Verdicts| match &query.which {
            Which::One(own) => own.path() == checkpoint,
            _ => checkpoint.starts_with(query.run.path()),
        };
        self.scan.is_running() && self.scan.query().is_some_and(is_asked)
    }
}

impl State {
    pub(super) fn check_runs(&mut self) {
        // The list needs only the newest checkpoint of a run that is not selected, and its final models.
        let selected = self.runs.selected_path();
        self.checks.quick.keep(&self.jobs, &self.runs, "job_checking", |run| Verdicts {
            run: RunId::of(run),
            which: if selected == Some(&run.path) || run.final_models().next().is_some() {
                Which::All
            } else {
                Which::Newest
            },
            depth: Depth::Headers,
            pointers: self.settings.pointers(&run.path),
        });
        self.scan_next();
    }

    fn scan_next(&mut self) {
        let selected = self.runs.selected().filter(|_| !self.runs.shows_home()).map(|entry| &entry.run);
        let scan = &mut self.checks.scan;
        if scan.query().map(|query| query.run.path()) != selected.map(|run| run.path.as_path()) {
            *scan = Asked::default();
        }
        scan.take_in();
        // After Cancel, nothing more is read until the user asks again.
        if scan.error().is_some_and(|error| !error.cause.is_of_the_connection()) {
            self.checks.checks_all_of = None;
        }
        // While saves follow each other fast, a scan that gave way to each would never end.
        let Some(run) = selected.filter(|_| !scan.is_running()) else { return };
        let Some(report) = self.checks.quick.value(&run.path) else { return };
        let is_finished =
            |checked: &&Checked| run.checkpoint(&checked.path).is_some_and(|saved| !run.is_mid_save(saved));
        let newest_first = || report.checkpoints.iter().rev().map(|checked| &**checked);
        let chosen = self.runs.chosen_checkpoint().and_then(|saved| report.of(&saved.path)).filter(is_finished);
        // Where the newest is bad, the user wants to know the last sound one.
        let last_hope = newest_first().find(|checked| checked.inference < Verdict::Wrong && is_finished(checked));
        let checks_all = self.checks.checks_all_of.as_ref() == Some(&run.path);
        let others = report.all().rev().filter(|checked| checks_all && !checked.is_scanned).filter(is_finished);
        let final_model = run.final_models().next().and_then(|saved| report.of(&saved.path));
        let mut wanted =
            [chosen, newest_first().find(is_finished), final_model, last_hope].into_iter().flatten().chain(others);
        let Some(saved) = wanted.find(|checked| !checked.is_scanned).and_then(|checked| run.checkpoint(&checked.path))
        else {
            self.checks.checks_all_of.take_if(|_| checks_all);
            return;
        };
        let query = Verdicts {
            run: RunId::of(run),
            which: if checks_all && run.size <= SCANNED_AT_ONCE {
                Which::All
            } else {
                Which::One(CheckpointId::of(saved))
            },
            depth: Depth::Values,
            pointers: self.settings.pointers(&run.path),
        };
        self.checks.scan.keep(&self.jobs, query, || Label("job_scanning", run.name.clone()));
    }

    /// One at a time, because the same disk feeds the training.
    pub(super) fn scan_new_checkpoint(&mut self) {
        if let Some((run, scan)) = &self.checks.background_scan {
            let Some(outcome) = scan.poll() else { return };
            if outcome.is_err_and(|error| error.cause.is_of_the_connection()) {
                self.alerts.take_scan_back(run);
            }
        }
        self.checks.background_scan = None;
        for (path, entry) in &self.runs.all {
            if self.runs.selected_path() == Some(path) || self.hosts.is_offline(path) {
                continue;
            }
            let Some(saved) = self.alerts.take_checkpoint_to_scan(&entry.run) else { continue };
            let query = Verdicts {
                run: RunId::of(&entry.run),
                which: Which::One(CheckpointId::of(saved)),
                depth: Depth::Values,
                pointers: self.settings.pointers(path),
            };
            let workspace = self.jobs.workspace.clone();
            let label = Label("job_scanning", entry.run.name.clone());
            let scan = Task::start(&self.jobs, label, move |job| workspace.ask(&query, job));
            self.checks.background_scan = Some((path.clone(), scan));
            return;
        }
    }

    pub(super) fn check_all(&mut self, run: PathBuf) {
        self.checks.checks_all_of = Some(run);
        self.checks.scan = Asked::default();
    }
}
