//! LeRobot's console text, however it was saved: progress bars, colours and prefixes are passed over.

use std::sync::LazyLock;

use regex::Regex;

use super::steps::{Solver, printed_range};
use super::tail::Parser;
use super::{Point, Recorded};
use crate::core::error::Cause;
use crate::core::files;

pub const OUTPUT_DIR: &str = "Output dir: ";
const ROUNDED_FROM: u64 = 1000;
/// The console's names for what the trackers call otherwise.
const NAMES: [(&str, &str); 9] = [
    ("smpl", "samples"),
    ("ep", "episodes"),
    ("epch", "epochs"),
    ("grdn", "grad_norm"),
    ("updt_s", "update_s"),
    ("data_s", "dataloading_s"),
    ("prep_s", "preprocessing_s"),
    ("smp/s", "samples_per_s"),
    ("mem_gb", "gpu_mem_gb"),
];

fn pattern(source: &str) -> Option<Regex> {
    Regex::new(source).ok()
}

static COLOUR: LazyLock<Option<Regex>> = LazyLock::new(|| pattern(r"\x1b\[[0-9;?]*[A-Za-z]"));
static ANCHOR: LazyLock<Option<Regex>> =
    LazyLock::new(|| pattern(r"Checkpoint policy after step ([0-9]+)|step ([0-9]+): eval_loss=(\S+)"));
static SETTING: LazyLock<Option<Regex>> = LazyLock::new(|| pattern(r"('log_freq': |cfg\.steps=)([0-9]+)"));

pub fn without_colours(line: &str) -> std::borrow::Cow<'_, str> {
    COLOUR.as_ref().filter(|_| line.contains('\x1b')).map_or(line.into(), |colour| colour.replace_all(line, ""))
}

/// The pairs of a metric line, from `step:` on.
pub fn metric_pairs(line: &str) -> Option<(&str, impl Iterator<Item = (&str, &str)> + Clone)> {
    let (start, _) = line
        .match_indices("step:")
        .find(|(at, _)| !line[..*at].ends_with(|before: char| before.is_alphanumeric() || before == '_'))?;
    let mut pairs = line[start..].split_whitespace().map_while(|pair| pair.rsplit_once(':'));
    let (_, step) = pairs.next().filter(|(_, step)| !step.is_empty())?;
    Some((step, pairs))
}

#[derive(Clone)]
struct Row {
    line: u64,
    time: f64,
    values: Vec<(String, f64)>,
}

#[derive(Clone, Default)]
pub struct Console {
    /// In a log of several runs, the launches with another output folder are passed over.
    only: Option<String>,
    is_foreign: bool,
    /// Set by a byte order mark, as PowerShell writes it.
    encoding: Option<&'static encoding_rs::Encoding>,
    every: Option<u64>,
    solver: Option<Solver>,
    /// Lines whose steps are not certain yet.
    pending: Vec<Row>,
    last_step: u64,
    /// The steps that the log says were saved. A resume starts from one of them.
    saves: Vec<u64>,
    output_dir: Option<String>,
    is_new_launch: bool,
    recorded: Recorded,
}

impl Parser for Console {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        if offset == 0 {
            files::refuse_packed(bytes)?;
            self.encoding = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        }
        let line_end = usize::from(self.encoding == Some(encoding_rs::UTF_16LE)) + 1;
        let used = memchr::memrchr2(b'\n', b'\r', bytes)
            .map(|last| last + line_end)
            .filter(|used| *used <= bytes.len())
            .unwrap_or(0);
        let text = self.encoding.unwrap_or(encoding_rs::UTF_8).decode(&bytes[..used]).0;
        for line in text.split(['\n', '\r']) {
            self.line(line, offset + line.as_ptr().addr().saturating_sub(text.as_ptr().addr()) as u64);
        }
        Ok(used)
    }

    fn recorded(&self, rest: &[u8]) -> Recorded {
        let mut now = self.clone();
        // Pasted text ends without a newline; only its last word can be cut.
        if let Some((whole_words, _)) =
            String::from_utf8_lossy(rest).rsplit_once(' ').filter(|(words, _)| words.contains(" loss:"))
        {
            now.line(whole_words, 0);
        }
        now.commit(true);
        now.recorded
    }
}

impl Console {
    pub fn new(only: Option<String>) -> Self {
        Self { only, ..Self::default() }
    }

    fn line(&mut self, line: &str, offset: u64) {
        let line = &*without_colours(line);
        if let Some((_, folder)) = line.split_once(OUTPUT_DIR) {
            self.close();
            (self.is_foreign, self.is_new_launch) =
                (self.only.as_ref().is_some_and(|only| only != folder.trim()), true);
            self.recorded.has_ended &= self.is_foreign;
            let (now, earlier) = (folder.trim().to_owned(), self.output_dir.replace(folder.trim().to_owned()));
            if let Some(first) = earlier.filter(|earlier| self.only.is_none() && *earlier != now) {
                self.recorded.caution = Some(Cause::SeveralRunsInLog { first, second: now });
            }
        } else if let Some(setting) = SETTING
            .as_ref()
            .filter(|_| line.contains("log_freq") || line.contains("cfg."))
            .and_then(|setting| setting.captures(line))
        {
            match setting[1].starts_with("cfg") {
                true if !self.is_foreign => self.recorded.total_steps = setting[2].parse().ok(),
                true => {}
                false => {
                    self.close();
                    self.every = setting[2].parse().ok();
                }
            }
        } else if self.is_foreign {
        } else if let Some((step, pairs)) =
            metric_pairs(line).filter(|(_, pairs)| pairs.clone().any(|(name, _)| matches!(name, "loss" | "smpl")))
        {
            let Some(printed) = printed_range(step) else { return self.recorded.note_damage(offset) };
            if pairs.clone().any(|(name, text)| name == "loss" && number(text).is_none()) {
                self.recorded.note_damage(offset);
            }
            let named = |name: &str| {
                format!("train/{}", NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, tracked)| tracked))
            };
            self.metrics(
                &printed,
                time_in(line),
                pairs.filter_map(|(name, text)| Some((named(name), number(text)?))).collect(),
            );
        } else if let Some(anchor) =
            ANCHOR.as_ref().filter(|_| line.contains("step ")).and_then(|anchor| anchor.captures(line))
        {
            let Some(step) = anchor.get(1).or(anchor.get(2)).and_then(|step| step.as_str().parse().ok()) else {
                return;
            };
            self.solver.iter_mut().for_each(|solver| solver.anchor(step));
            self.saves.extend(anchor.get(1).map(|_| step));
            self.commit(false);
            if let Some(value) = anchor.get(3).and_then(|loss| loss.as_str().parse().ok()) {
                self.recorded.push(b"eval/eval_loss", Point { step, value, time: time_in(line) });
            }
        } else if line.contains("End of training") {
            self.recorded.has_ended = true;
        }
    }

    fn metrics(&mut self, printed: &std::ops::RangeInclusive<u64>, time: f64, values: Vec<(String, f64)>) {
        if !self.solver.as_mut().is_some_and(|solver| solver.accept(printed)) {
            // Lines were lost, or the run was resumed: what follows is solved by itself.
            let (every, had_lines) =
                (self.every.or(self.solver.as_ref().and_then(Solver::every)), self.solver.is_some());
            self.close();
            let after = if self.is_new_launch || *printed.end() <= self.last_step { 0 } else { self.last_step };
            // Rounded steps show a lost line late, so the last few before this one may lie further on.
            if had_lines && after >= ROUNDED_FROM {
                self.recorded.series.values_mut().for_each(|series| series.is_estimated = true);
            }
            let attempts = [(every, after), (None, after), (Some(1), 0)]
                .into_iter()
                .map(|(every, after)| Solver::new(every, after));
            self.solver = attempts.filter_map(|mut solver| solver.accept(printed).then_some(solver)).next();
        }
        self.pending.extend(self.solver.as_ref().map(|solver| Row { line: solver.lines - 1, time, values }));
        self.commit(false);
    }

    fn close(&mut self) {
        self.commit(true);
        self.solver = None;
    }

    /// Records the pending lines if their steps are certain, or if a guess `must_do`.
    fn commit(&mut self, must_do: bool) {
        let Some((step_of, is_exact)) = self
            .solver
            .as_ref()
            .map(|solver| solver.solution(&self.saves))
            .filter(|(_, is_exact)| *is_exact || must_do)
        else {
            return;
        };
        for Row { line, time, values } in self.pending.drain(..) {
            let (step, is_resumed) = (step_of(line), std::mem::take(&mut self.is_new_launch) && self.last_step > 0);
            for (name, value) in values {
                let series = self.recorded.push(name.as_bytes(), Point { step, value, time });
                series.is_estimated |= !is_exact;
                series.resumes.extend((is_resumed && step >= self.last_step).then_some((step, self.last_step)));
            }
            self.last_step = step;
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| {
        printed_range(text)
            .map(|range| if *range.start() == 1000 { 1000 } else { range.start().midpoint(*range.end()) } as f64)
    })
}

/// LeRobot prints local time, after the level.
fn time_in(line: &str) -> f64 {
    let civil = line.find("INFO ").and_then(|at| line.get(at + 5..at + 24)?.parse::<jiff::civil::DateTime>().ok());
    civil
        .and_then(|civil| jiff::tz::TimeZone::system().to_timestamp(civil).ok())
        .map_or(f64::NAN, |time| time.as_duration().as_secs_f64())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn printed(step: u64) -> String {
        if step < 1000 { step.to_string() } else { format!("{:.0}K", step as f64 / 1000.0) }
    }

    fn steps_of(log: &str, read: usize) -> (Vec<u64>, bool) {
        let (mut console, mut rest) = (Console::default(), Vec::new());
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
