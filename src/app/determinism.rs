//! The two dumps that are compared, and what the user excludes and selects.

use std::path::PathBuf;

use super::State;
use super::on_request::OnRequest;
use super::tasks::Label;
use crate::core::determinism::Input;
use crate::core::files;
use crate::workspace::dumps::CompareDumps;
use crate::workspace::resolve::Absolute;

pub enum DeterminismCommand {
    /// A path as the user gave it, for one side, or without a side for results. The others take absolute paths.
    Choose(Option<usize>, PathBuf),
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
    pub divergence: OnRequest<CompareDumps>,
}

impl Determinism {
    pub fn input(&self) -> Option<Input> {
        let [target, golden] = self.dumps.clone();
        self.results.clone().map(Input::Results).or(target.zip(golden).map(|pair| Input::Dumps(pair.into())))
    }

    /// One for results, two for dumps.
    pub fn paths(&self) -> Vec<PathBuf> {
        match self.input() {
            Some(Input::Results(path)) => vec![path],
            Some(Input::Dumps(dumps)) => dumps.to_vec(),
            None => Vec::new(),
        }
    }

    fn set(&mut self, side: usize, path: PathBuf) {
        self.dumps[side] = Some(path);
        self.results = None;
        self.divergence = OnRequest::default();
    }
}

impl State {
    pub(super) fn apply_to_determinism(&mut self, command: DeterminismCommand) {
        let own = &mut self.determinism;
        own.selected = None;
        match command {
            DeterminismCommand::Choose(side, path) => {
                self.ask(Label("job_opening", files::name(&path)), Absolute(path), move |path| match side {
                    Some(side) => DeterminismCommand::Set(side, path).into(),
                    None => DeterminismCommand::Open(Input::Results(path)).into(),
                });
            }
            DeterminismCommand::Select(cell, row) => own.selected = Some((cell, row)),
            DeterminismCommand::Exclude(prefix) => {
                if !own.excluded.contains(&prefix) {
                    own.excluded.push(prefix);
                }
            }
            DeterminismCommand::Include(prefix) => own.excluded.retain(|excluded| *excluded != prefix),
            DeterminismCommand::Open(Input::Dumps(dumps)) => {
                *own = Determinism { dumps: dumps.map(Some), ..Determinism::default() };
            }
            DeterminismCommand::Open(Input::Results(path)) => {
                *own = Determinism { results: Some(path), ..Determinism::default() };
            }
            DeterminismCommand::Set(side, path) => own.set(side, path),
            DeterminismCommand::Add(path) => match own.dumps.iter().position(Option::is_none) {
                Some(side) => own.set(side, path),
                None => *own = Determinism { dumps: [Some(path), None], ..Determinism::default() },
            },
            DeterminismCommand::Swap => {
                own.dumps.reverse();
                own.divergence = OnRequest::default();
            }
            DeterminismCommand::Reload => own.divergence = OnRequest::default(),
            DeterminismCommand::Close => *own = Determinism::default(),
        }
    }

    pub(super) fn compare_dumps(&mut self) {
        let own = &mut self.determinism;
        let Some(input) = own.input() else { return };
        let name = own.paths().first().map(|path| files::name(path)).unwrap_or_default();
        let query = match own.divergence.query() {
            Some(asked) if asked.input == input && asked.excluded == own.excluded => asked.clone(),
            _ => {
                let keeps_study = own.divergence.value().map(|shown| shown.study_revision);
                CompareDumps { input, excluded: own.excluded.clone(), keeps_study }
            }
        };
        own.divergence.keep_showing(&self.jobs, query, || Label("job_comparing", name));
    }
}
