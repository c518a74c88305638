//! The two dumps that are compared, and what the user excludes and selects.

use std::path::PathBuf;
use std::sync::Arc;

use super::State;
use super::tasks::{Derived, Label};
use crate::core::determinism::{Analysis, Input, Study};
use crate::core::files;
use crate::core::job::Job;

pub enum DeterminismCommand {
    Open(Input),
    /// The target is side 0.
    Set(usize, PathBuf),
    /// Fills the side that is empty, or starts a new pair.
    Add(PathBuf),
    Swap,
    Reload,
    Close,
    Exclude(String),
    Include(String),
    /// A cell, and a row of it in place of its first difference.
    Select(usize, Option<usize>),
}

#[derive(Default)]
pub struct Determinism {
    pub dumps: [Option<PathBuf>; 2],
    pub results: Option<PathBuf>,
    pub excluded: Vec<String>,
    /// Unset, it follows the root cause.
    pub selected: Option<(usize, Option<usize>)>,
    pub study: Derived<Arc<Study>>,
    pub analysis: Derived<Analysis>,
}

impl Determinism {
    pub fn input(&self) -> Option<Input> {
        let [target, golden] = self.dumps.clone();
        self.results.clone().map(Input::Results).or(target.zip(golden).map(|pair| Input::Dumps(pair.into())))
    }

    /// One for results, two for dumps.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.input()
            .map_or_else(Vec::new, |_| self.results.iter().chain(self.dumps.iter().flatten()).cloned().collect())
    }

    pub(super) fn apply(&mut self, command: DeterminismCommand) {
        self.selected = None;
        match command {
            DeterminismCommand::Select(cell, row) => return self.selected = Some((cell, row)),
            DeterminismCommand::Exclude(prefix) => {
                return self.excluded.extend(Some(prefix).filter(|new| !self.excluded.contains(new)));
            }
            DeterminismCommand::Include(prefix) => return self.excluded.retain(|own| *own != prefix),
            DeterminismCommand::Open(Input::Dumps(dumps)) => *self = Self { dumps: dumps.map(Some), ..Self::default() },
            DeterminismCommand::Open(Input::Results(path)) => {
                *self = Self { results: Some(files::absolute(&path)), ..Self::default() }
            }
            DeterminismCommand::Set(side, path) => {
                (self.dumps[side], self.results) = (Some(files::absolute(&path)), None)
            }
            DeterminismCommand::Add(path) => match self.dumps.iter().position(Option::is_none) {
                Some(side) => self.apply(DeterminismCommand::Set(side, path)),
                None => *self = Self { dumps: [Some(path), None], ..Self::default() },
            },
            DeterminismCommand::Swap => self.dumps.reverse(),
            DeterminismCommand::Reload => {}
            DeterminismCommand::Close => *self = Self::default(),
        }
        // An analysis names calls by their places in its own study.
        (self.study, self.analysis) = Default::default();
    }
}

impl State {
    pub(super) fn compare_dumps(&mut self) {
        let (own, jobs) = (&mut self.determinism, &self.jobs);
        let Some(input) = own.input() else { return };
        let name = own.paths().first().map(|path| files::name(path)).unwrap_or_default();
        own.study.keep(jobs, (), (), || {
            (Label("job_reading", name), move |job: &Job| Study::read(&input, job).map(Arc::new))
        });
        if let Some(study) = own.study.value().cloned() {
            own.analysis.keep(jobs, (), &own.excluded, || {
                let excluded = own.excluded.clone();
                (Label("job_comparing", String::new()), move |_: &Job| Ok(Analysis::of(&study, &excluded)))
            });
        }
    }
}
