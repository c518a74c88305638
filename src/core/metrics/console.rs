//! Console text: LeRobot's, and through [`TrainerConsole`] a Hugging Face `Trainer`'s.

use std::ops::RangeInclusive;

use super::copies::Copies;
use super::last_launch::LastLaunch;
use super::log_lines::LogLines;
use super::overcount::Counters;
use super::printed::{self, Pattern};
use super::steps::{Solver, printed_range};
use super::tail::Parser;
use super::trainer_console::TrainerConsole;
use super::{Point, Recorded};
use crate::core::error::Cause;
use crate::core::files;

const ROUNDED_FROM: u64 = 1000;
/// The console's names for what the trackers call otherwise.
const NAMES: [(&str, &str); 10] = [
    ("smpl", "samples"),
    ("ep", "episodes"),
    ("epch", "epochs"),
    ("grdn", "grad_norm"),
    ("updt_s", "update_s"),
    ("data_s", "dataloading_s"),
    ("prep_s", "preprocessing_s"),
    ("smp/s", "samples_per_s"),
    ("mem_gb", "gpu_mem_gb"),
    ("scale", "grad_scale"),
];
/// A simulation's results: how their names end in 0.3, and what they are called from 0.4 on and in the trackers.
const SIMULATED: [(&str, &str); 3] = [("rwrd", "avg_sum_reward"), ("success", "pc_success"), ("eval_s", "eval_s")];

static INTERVAL: Pattern = Pattern::new(r"'log_freq': ([0-9]+)");
static TOTAL_STEPS: Pattern = Pattern::new(r"cfg\.steps=([0-9]+)");
static SAVE: Pattern = Pattern::new(r"Checkpoint policy after step +([0-9]+)");
static SIMULATION: Pattern = Pattern::new(r"Eval policy at step +([0-9]+)");
static EVAL_LOSS: Pattern = Pattern::new(r"step ([0-9]+): eval_loss=(\S+)");

#[derive(Clone, Default)]
pub struct Console {
    lines: LogLines,
    launches: Launches,
}

impl Console {
    /// In a log of several runs, the launches with another output folder than `only` are passed over. So is all
    /// from the first launch that began after `until`.
    pub fn new(only: Option<String>, until: Option<f64>) -> Self {
        Self {
            lines: LogLines::default(),
            launches: Launches { last: LastLaunch::new(only.clone()), only, until, ..Launches::default() },
        }
    }
}

impl Parser for Console {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        if offset == 0 {
            files::refuse_packed(bytes)?;
        }
        Ok(self.lines.feed(bytes, offset, &mut |line, number| self.launches.line(line, number)))
    }

    fn recorded(&self, rest: &[u8]) -> Recorded {
        let Self { lines, mut launches } = self.clone();
        lines.finish(rest, &mut |line, number| launches.line(line, number));
        launches.commit(true);
        launches.trainer.finish(&mut launches.recorded);
        launches.last.finish(&files::text(rest), &mut launches.recorded);
        launches.recorded.ends_in_another = launches.is_past_until;
        if let Some(every) = launches.every {
            launches.recorded.why_empty.get_or_insert(Cause::NoMetricLinesYet { every });
        }
        launches.recorded
    }
}

#[derive(Clone)]
struct Row {
    line: u64,
    time: f64,
    values: Vec<(String, f64)>,
}

/// What the lines so far have told.
#[derive(Clone, Default)]
struct Launches {
    only: Option<String>,
    is_foreign: bool,
    until: Option<f64>,
    is_past_until: bool,
    every: Option<u64>,
    solver: Option<Solver>,
    /// Lines whose steps are not certain yet.
    pending: Vec<Row>,
    /// Evaluations wait for the lines before them, since those may turn out to be a resume.
    pending_evaluations: Vec<(String, Point)>,
    last_step: u64,
    /// The steps that the log says were saved. A resume starts from one of them.
    saves: Vec<u64>,
    /// The step of the simulation whose result comes next.
    simulated_step: Option<u64>,
    output_dir: Option<String>,
    is_new_launch: bool,
    copies: Copies,
    counters: Counters,
    trainer: TrainerConsole,
    last: LastLaunch,
    recorded: Recorded,
}

impl Launches {
    fn line(&mut self, line: &str, number: u64) {
        if let Some(until) = self.until
            && printed::begins_launch(line)
            && printed::time_in(line) > until
        {
            self.is_past_until = true;
            self.last.leave();
        }
        if self.is_past_until {
            return;
        }
        let (rank, line) = printed::split_rank(line);
        let figures = printed::lerobot_figures(line);
        if figures.is_none() {
            self.last.line(rank, line);
        }
        if let Some(figures) = figures {
            if !self.is_foreign && !self.copies.is_other_rank(rank) {
                self.last.goes_on();
                self.figures(figures, printed::time_in(line), number);
            }
        } else if let Some(folder) = printed::output_dir(line) {
            self.begin_launch(folder);
        } else if let Some(every) = INTERVAL.count_in(line) {
            self.close();
            self.every = Some(every);
        } else if !self.is_foreign {
            self.message(line, number);
        }
        self.copies.note_rank(rank);
    }

    fn begin_launch(&mut self, folder: &str) {
        self.close();
        self.is_foreign = self.only.as_ref().is_some_and(|only| only != folder);
        self.is_new_launch = true;
        self.simulated_step = None;
        self.copies = Copies::default();
        self.counters = Counters::default();
        let earlier = self.output_dir.replace(folder.to_owned());
        if let Some(first) = earlier.filter(|earlier| self.only.is_none() && earlier != folder) {
            self.recorded.caution = Some(Cause::SeveralRunsInLog { first, second: folder.to_owned() });
        }
    }

    /// Any line but those with LeRobot's counters.
    fn message(&mut self, line: &str, number: u64) {
        if let Some(step) = SAVE.count_in(line) {
            self.saves.push(step);
            self.anchor(step);
        } else if let Some(step) = SIMULATION.count_in(line) {
            self.simulated_step = Some(step);
            self.anchor(step);
        } else if let Some(found) = EVAL_LOSS.captures(line) {
            let (Ok(step), Ok(value)) = (found[1].parse(), found[2].parse()) else {
                return self.recorded.note_unread(number);
            };
            self.anchor(step);
            self.evaluation("eval_loss", Point { step, value, time: printed::time_in(line) });
        } else if line.contains("Suite overall aggregated") {
            self.simulation_result(line, number);
        } else if let Some(total) = TOTAL_STEPS.count_in(line) {
            self.recorded.total_steps = Some(total);
        } else if self.counters.read(line) {
            if let Some(batch) = self.counters.batch.filter(|batch| !self.recorded.batches.contains(batch)) {
                self.recorded.batches.push(batch);
            }
        } else if printed::starts_evaluation(line) {
            self.recorded.why_empty = Some(Cause::EvaluationLog);
        } else if !self.trainer.line(line, &mut self.recorded) && printed::looks_like_metrics(line) {
            self.recorded.note_unread(number);
        }
    }

    fn simulation_result(&mut self, line: &str, number: u64) {
        let (Some(step), Some(results)) = (self.simulated_step, printed::dict_numbers(line)) else {
            return self.recorded.note_unread(number);
        };
        for (name, value) in results {
            if SIMULATED.iter().any(|(_, tracked)| *tracked == name) {
                self.evaluation(&name, Point { step, value, time: printed::time_in(line) });
            }
        }
    }

    /// A line of training, or in 0.3 a simulation's result, from `step:` on.
    fn figures(&mut self, figures: &str, time: f64, number: u64) {
        let mut pairs = printed::pairs(figures);
        let Some(steps) = pairs.next().and_then(|(_, step)| printed_range(step)) else {
            // The line still has its place in the count.
            if let Some(solver) = &mut self.solver {
                solver.lines += 1;
            }
            return self.recorded.note_unread(number);
        };
        let pairs: Vec<_> = pairs.collect();
        let has = |wanted: &str| pairs.iter().any(|(name, _)| *name == wanted);
        if has("success") && !has("loss") {
            return self.simulation_figures(&pairs, &steps, time, number);
        }
        if self.copies.is_copy(figures, time, steps.start() == steps.end()) {
            return;
        }
        let mut is_whole = has("loss");
        let mut values = Vec::with_capacity(pairs.len());
        for (name, text) in pairs {
            let tracked = NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, tracked)| tracked);
            match printed::number(text) {
                Some(value) => values.push((["train/", tracked].concat(), value)),
                // A fork may print words as well.
                None => is_whole &= name != "loss" && text.starts_with(char::is_alphabetic),
            }
        }
        if !is_whole {
            self.recorded.note_unread(number);
        }
        self.metrics(&steps, time, values);
    }

    fn simulation_figures(&mut self, pairs: &[(&str, &str)], steps: &RangeInclusive<u64>, time: f64, number: u64) {
        let exact = (steps.start() == steps.end()).then_some(*steps.start());
        let announced = self.simulated_step.filter(|step| steps.contains(step));
        let Some(step) = exact.or(announced) else { return self.recorded.note_unread(number) };
        for (name, text) in pairs {
            if let Some((_, tracked)) = SIMULATED.iter().find(|(end, _)| name.ends_with(end))
                && let Some(value) = printed::number(text)
            {
                self.evaluation(tracked, Point { step, value, time });
            }
        }
    }

    fn anchor(&mut self, step: u64) {
        if let Some(solver) = &mut self.solver {
            solver.anchor(step);
        }
        self.commit(false);
    }

    fn evaluation(&mut self, name: &str, point: Point) {
        self.pending_evaluations.push((format!("eval/{name}"), point));
        self.commit(false);
    }

    fn metrics(&mut self, printed: &RangeInclusive<u64>, time: f64, values: Vec<(String, f64)>) {
        if !self.solver.as_mut().is_some_and(|solver| solver.accept(printed)) {
            self.solve_afresh(printed);
        }
        if let Some(solver) = &self.solver {
            self.pending.push(Row { line: solver.lines - 1, time, values });
        }
        self.commit(false);
    }

    /// Lines were lost, or the run was resumed: what follows is solved by itself.
    fn solve_afresh(&mut self, printed: &RangeInclusive<u64>) {
        let every = self.every.or(self.solver.as_ref().and_then(Solver::every));
        let had_lines = self.solver.is_some();
        self.close();
        let after = if self.is_new_launch || *printed.end() <= self.last_step { 0 } else { self.last_step };
        // Rounded steps show a lost line late, so the last few before this one may lie further on.
        if had_lines && after >= ROUNDED_FROM {
            for series in self.recorded.series.values_mut() {
                series.is_estimated = true;
            }
        }
        for (every, after) in [(every, after), (None, after), (Some(1), 0)] {
            let mut solver = Solver::new(every, after);
            if solver.accept(printed) {
                self.solver = Some(solver);
                return;
            }
        }
    }

    fn close(&mut self) {
        self.commit(true);
        self.solver = None;
    }

    /// Records the pending lines if their steps are certain, or if a guess `must_do`.
    fn commit(&mut self, must_do: bool) {
        if let Some(solver) = &self.solver {
            let (step_of, is_exact) = solver.solution(&self.saves);
            if !is_exact && !must_do {
                return;
            }
            for row in std::mem::take(&mut self.pending) {
                self.record(step_of(row.line), row, is_exact);
            }
        }
        for (name, point) in self.pending_evaluations.drain(..) {
            self.recorded.push(name.as_bytes(), point);
        }
    }

    fn record(&mut self, step: u64, mut row: Row, is_exact: bool) {
        let is_resumed = self.is_new_launch && self.last_step > 0;
        self.is_new_launch = false;
        self.counters.correct(step, if is_exact { 0 } else { ROUNDED_FROM }, &mut row.values);
        self.recorded.begin_training_row(step);
        for (name, value) in row.values {
            let series = self.recorded.push(name.as_bytes(), Point { step, value, time: row.time });
            series.is_estimated |= !is_exact;
            if is_resumed && step >= self.last_step {
                series.resumes.push((step, self.last_step));
            }
        }
        self.last_step = step;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn printed(step: u64) -> String {
        if step < 1000 { step.to_string() } else { format!("{:.0}K", step as f64 / 1000.0) }
    }

    fn steps_of(log: &str, read: usize) -> (Vec<u64>, bool) {
        let mut console = Console::default();
        let mut rest = Vec::new();
        for part in log.as_bytes().chunks(read) {
            rest.extend_from_slice(part);
            rest.drain(..console.feed(&rest, 1).unwrap());
        }
        let loss = console.recorded(&rest).series.remove(b"train/loss".as_slice()).unwrap();
        (loss.iter().map(|point| point.step).collect(), loss.is_estimated)
    }

    #[test]
    fn steps_are_true_or_marked_as_estimated() {
        let intervals = prop::sample::select(vec![7, 10, 50, 200, 250, 1000]);
        proptest!(crate::core::testing::seeded(60), |(every in intervals, first in 1..400u64, lines in 1..150u64, is_stated: bool, read in 1..300usize)| {
            let steps: Vec<u64> = (first..first + lines).map(|line| line * every).collect();
            let line = |step: &u64| format!("\rTraining: 4%| 3/9 [9step/s]\x1b[32mINFO\x1b[0m t.py:1 step:{} smpl:2K l1_loss:1 loss:0.5\n", printed(*step));
            let log = format!("{}{}", if is_stated { format!(" 'log_freq': {every},\n") } else { String::new() }, steps.iter().map(line).collect::<String>());
            let (found, is_estimated) = steps_of(&log, read);
            prop_assert_eq!(found.iter().copied().map(printed).collect::<Vec<_>>(), steps.iter().copied().map(printed).collect::<Vec<_>>());
            prop_assert!(is_estimated || found == steps);
            if is_stated {
                prop_assert_eq!(steps_of(&format!("{log}Checkpoint policy after step {}\n", steps[steps.len() - 1] + every / 2), read), (steps, false));
            }
        });
    }
}
