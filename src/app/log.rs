//! The Log tab: which of the selected run's logs is shown, where, and what is being looked for.

use std::path::PathBuf;

use super::State;
use super::asked::Asked;
use super::runs::{RunsCommand, Tab};
use super::tasks::Label;
use crate::core::error::{Cause, Error};
use crate::core::files;
use crate::core::log_text::Direction;
use crate::core::metrics::Located;
use crate::workspace::RunId;
use crate::workspace::log::{LogFiles, LogRows, LogSearch, Sought};

/// More lines than this never print the same rounded step.
const STEPS_BEFORE: usize = 10_000;

pub enum LogCommand {
    Choose(PathBuf),
    /// To the row at a byte. Without one, the end is followed.
    Scroll(Option<u64>),
    FoldBars(bool),
    Find(String, Direction),
    FindTraceback,
    /// Shows the tab at the logged step that is nearest to `step`.
    FindStep {
        run: PathBuf,
        step: u64,
    },
    StopSearch,
}

#[derive(Default)]
pub struct RunLog {
    run: Option<PathBuf>,
    pub files: Asked<LogFiles>,
    pub rows: Asked<LogRows>,
    chosen: Option<PathBuf>,
    /// The offset of the row at the top. Unset while the end is followed.
    pub top: Option<u64>,
    /// The offset of the row that was found last.
    pub found: Option<u64>,
    pub shows_every_bar: bool,
    /// Until it is found.
    pub sought: Option<Sought>,
    search: Asked<LogSearch>,
    /// What the last search did not find.
    pub missed: Option<Sought>,
    pub failure: Option<Error>,
}

impl RunLog {
    pub fn shown(&self) -> Option<&Located> {
        let logs = self.files.value()?;
        logs.iter().find(|log| Some(&log.path) == self.chosen.as_ref()).or(logs.first())
    }

    fn seek(&mut self, sought: Option<Sought>) {
        self.sought = sought;
        self.search = Asked::default();
        self.missed = None;
        self.failure = None;
    }

    fn scroll(&mut self, top: Option<u64>) {
        self.top = top;
        // An offset means nothing in another file, which a newer launch would otherwise bring to the front.
        if top.is_some() {
            self.chosen = self.shown().map(|log| log.path.clone());
        }
    }

    fn take_in_search(&mut self) {
        let Some(outcome) = self.search.outcome().cloned() else { return };
        let sought = self.sought.take();
        self.seek(None);
        match outcome {
            Ok(Some((path, offset))) => {
                self.chosen = Some(path);
                self.top = Some(offset);
                self.found = Some(offset);
            }
            Ok(None) => self.missed = sought,
            Err(Error { cause: Cause::Cancelled, .. }) => {}
            Err(error) => self.failure = Some(error),
        }
    }
}

impl State {
    pub(super) fn apply_to_log(&mut self, command: LogCommand) {
        let log = &mut self.log;
        match command {
            LogCommand::Choose(path) => {
                log.chosen = Some(path);
                log.top = None;
                log.found = None;
                log.seek(None);
            }
            LogCommand::Scroll(top) => log.scroll(top),
            LogCommand::FoldBars(folds) => log.shows_every_bar = !folds,
            LogCommand::Find(words, direction) => {
                log.seek(Some(Sought::Text { words, from: log.top, direction, folds_bars: !log.shows_every_bar }));
            }
            LogCommand::FindTraceback => log.seek(Some(Sought::Traceback)),
            LogCommand::FindStep { run, step } => self.find_step(run, step),
            LogCommand::StopSearch => log.seek(None),
        }
    }

    fn find_step(&mut self, run: PathBuf, step: u64) {
        let loss = self.curves.of(&run).and_then(|metrics| metrics.loss()).map(|(_, loss)| loss);
        let step =
            loss.and_then(|loss| loss.nearest(|point| point.step as f64, step as f64)).map_or(step, |near| near.step);
        let steps = loss.into_iter().flat_map(|loss| loss.iter().rev()).map(|point| point.step);
        let logged = steps.filter(|earlier| *earlier < step).take(STEPS_BEFORE).collect();
        if self.runs.selected_path() != Some(&run) {
            self.runs.apply(RunsCommand::Select(run), &self.jobs);
        }
        self.runs.apply(RunsCommand::Show(Tab::Log), &self.jobs);
        self.forget_log_of_other_run();
        self.log.seek(Some(Sought::Step { step, logged }));
    }

    fn forget_log_of_other_run(&mut self) {
        let run = self.runs.selected_path().map(PathBuf::from);
        if self.log.run != run {
            self.log = RunLog { run, shows_every_bar: self.log.shows_every_bar, ..RunLog::default() };
        }
    }

    pub(super) fn read_log(&mut self) {
        self.forget_log_of_other_run();
        let Some(run) = self.runs.selected().map(|entry| &entry.run) else { return };
        let files = LogFiles {
            run: RunId::of(run),
            attached: self.settings.pointers(&run.path).logs,
            known: self.curves.of(&run.path).map(|metrics| metrics.sources.clone()).unwrap_or_default(),
        };
        let log = &mut self.log;
        let jobs = &self.jobs;
        log.files.keep_showing(jobs, files, || Label("job_reading", run.name.clone()));

        if let (Some(sought), Some(shown)) = (log.sought.clone(), log.shown().cloned()) {
            let label = Label("job_searching_log", files::name(&shown.path));
            let mut logs = vec![shown.clone()];
            // A step may be of an earlier launch, which has a file of its own.
            if matches!(sought, Sought::Step { .. }) {
                logs.extend(log.files.value().into_iter().flatten().filter(|other| **other != shown).cloned());
            }
            log.search.keep(jobs, LogSearch { logs, sought }, || label);
            log.take_in_search();
        }

        let Some(path) = log.shown().map(|shown| shown.path.clone()) else { return };
        let label = Label("job_reading", files::name(&path));
        let rows = LogRows { path, place: log.top, folds_bars: !log.shows_every_bar };
        log.rows.take_in();
        if log.rows.query().is_none_or(|asked| asked.path != rows.path) {
            log.rows.keep(jobs, rows, || label);
        } else if !log.rows.is_running() {
            // Scrolling moves the place in every frame, and would cancel every reading before it ends.
            log.rows.keep_showing(jobs, rows, || label);
        }
    }
}
