//! Finds where two runs that msprobe recorded begin to differ: read, exclude, align, locate.

mod align;
mod compare;
mod context;
mod dump;
mod find;
mod locate;
mod marking;
mod peers;
mod realign;
mod results;
pub mod rules;
mod texts;
mod trace;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use compare::{Compared, Outcome};
pub use find::{is_dump, is_results, pair_in};
pub use locate::{Analysis, Judged, NonFinite, Verdict};
pub use trace::{Call, Tensor, Trace, Value};

use super::error::{Cause, Error, Result};
use super::files::Stamp;
use super::job::Job;
use super::reads;

#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Input {
    /// The target's dump and the golden one.
    Dumps([PathBuf; 2]),
    /// A result of `msprobe compare`, or a folder of them.
    Results(PathBuf),
}

/// Both sides, read and aligned. What the user excludes does not change it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Study {
    /// By step, then by rank.
    pub cells: Vec<Cell>,
    pub problems: Vec<Error>,
    /// Some tensors could be compared by their statistics alone.
    pub lacks_checksums: bool,
}

/// One step of one rank.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Cell {
    pub step: u64,
    pub rank: u64,
    /// The target's, then the golden one's.
    pub traces: [Trace; 2],
    pub rows: Vec<Row>,
    /// The rows of the target's communication calls, which every other rank asks about.
    exchanges: Vec<usize>,
}

/// A call of each side, or of one alone.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Row {
    calls: [Option<u32>; 2],
    pub outcome: Outcome,
}

impl Study {
    pub fn read(input: &Input, job: &Job) -> Result<Self> {
        let mut study = Self::default();
        match input {
            Input::Dumps(dumps) => study.read_dumps(dumps, job)?,
            Input::Results(path) => study.read_results(find::results(path)?, job)?,
        }
        study.lacks_checksums = study.cells.iter().flat_map(|cell| &cell.traces).any(Trace::lacks_checksums);
        if study.cells.iter().any(|cell| !cell.rows.is_empty()) {
            return Ok(study);
        }
        // Nothing was compared, which must not pass for two runs that agree.
        let (Input::Dumps([path, _]) | Input::Results(path)) = input;
        Err(study.problems.into_iter().next().unwrap_or_else(|| Cause::NoCalls.at(path)))
    }

    fn read_dumps(&mut self, dumps: &[PathBuf; 2], job: &Job) -> Result<()> {
        let pairs = find::pairs(dumps, &mut self.problems)?;
        job.add_to_total(pairs.len() as u64);
        let mut levels = BTreeSet::new();
        for ((step, rank), files) in pairs {
            // What other threads read is not noted.
            for file in files.iter().flatten() {
                reads::depend_on_content(file);
                reads::depend_on_content(&file.with_file_name(context::STACKS));
                reads::depend_on_content(&file.with_file_name(context::PARENTS));
            }
            let has_both = files.iter().all(Option::is_some);
            let read = |side: usize| match &files[side] {
                Some(file) if has_both => dump::read(file, rank, job),
                _ => (Trace::unread(), Vec::new()),
            };
            let ((mut target, ours), (mut golden, theirs)) = rayon::join(|| read(0), || read(1));
            job.check_cancelled()?;
            self.problems.extend(ours.into_iter().chain(theirs));
            if let (Some(level), Some(other), [Some(file), Some(other_file)]) =
                (target.level.clone(), golden.level.clone(), &files)
                && level != other
            {
                target.keep_level(&other);
                golden.keep_level(&level);
                if levels.insert((level.clone(), other.clone())) {
                    self.problems
                        .push(Cause::LevelsDiffer { level, golden: other, other: other_file.clone() }.at(file));
                }
            }
            self.cells.push(Cell::new(step, rank, [target, golden]));
            job.advance(1);
        }
        Ok(())
    }

    fn read_results(&mut self, files: find::ByStepAndRank<PathBuf>, job: &Job) -> Result<()> {
        job.add_to_total(files.values().filter_map(|file| Stamp::of(file)).map(|stamp| stamp.size).sum());
        for ((step, rank), file) in files {
            let (traces, problem) = results::read(&file, rank, job);
            job.check_cancelled()?;
            self.problems.extend(problem.map(|cause| cause.at(&file)));
            self.cells.push(Cell::new(step, rank, traces));
            job.advance(Stamp::of(&file).map_or(0, |stamp| stamp.size));
        }
        Ok(())
    }
}

impl Cell {
    fn new(step: u64, rank: u64, traces: [Trace; 2]) -> Self {
        let mut cell = Self { step, rank, rows: Vec::new(), exchanges: Vec::new(), traces };
        let row = |calls| Row { calls, outcome: compare::outcome(&cell.traces, calls) };
        let mut rows: Vec<_> = align::align(&cell.traces).into_iter().map(row).collect();
        // What follows the place where one side was cut is not missing from it.
        for side in (0..2).filter(|&side| cell.traces[side].is_cut) {
            rows.truncate(rows.iter().rposition(|row| row.calls[side].is_some()).map_or(0, |last| last + 1));
        }
        cell.rows = rows;
        cell.exchanges = (0..cell.rows.len()).filter(|&row| cell.call(row, 0).and_then(peers::op).is_some()).collect();
        cell
    }

    pub fn call(&self, row: usize, side: usize) -> Option<&Call> {
        Some(&self.traces[side].calls[self.rows[row].calls[side]? as usize])
    }

    /// The target's call where the row has one, and else the golden one.
    pub fn leading(&self, row: usize) -> (&Trace, &Call) {
        let [target, golden] = &self.traces;
        let (trace, call) = match self.rows[row].calls {
            [Some(call), _] => (target, call),
            [None, call] => (golden, call.unwrap_or_default()),
        };
        (trace, &trace.calls[call as usize])
    }

    pub fn name(&self, row: usize) -> &str {
        &self.leading(row).1.name
    }

    pub fn arguments(&self, row: usize) -> Vec<Compared<'_>> {
        compare::arguments(&self.traces, self.rows[row].calls).collect()
    }

    /// The modules that a call is in, outermost first.
    pub fn modules(&self, row: usize) -> Vec<&str> {
        let (trace, call) = self.leading(row);
        trace.context.modules(&call.name)
    }

    /// Innermost first, without msprobe's own frames.
    pub fn stack(&self, row: usize) -> Vec<&str> {
        let (trace, call) = self.leading(row);
        trace.context.stack(&call.name)
    }
}
