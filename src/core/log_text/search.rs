//! Finding words, the traceback and a step in a log.

use std::ops::{ControlFlow, RangeInclusive};

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::rows::without_escapes;
use super::{LogText, Row};
use crate::core::error::Result;
use crate::core::job::Job;
use crate::core::metrics::printed::{self, Pattern};

const TRACEBACK: &str = "Traceback (most recent call last)";
static TRACEBACK_OR_LAUNCH: Pattern = Pattern::new("Traceback|Output dir:");
static METRICS_OR_LAUNCH: Pattern = Pattern::new("loss|Output dir:");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Forward,
    Backward,
}

/// Matches `words` as they are typed, in any letter case.
pub fn text_pattern(words: &str) -> Option<Regex> {
    RegexBuilder::new(&regex::escape(words)).case_insensitive(true).build().ok().filter(|_| !words.is_empty())
}

impl LogText {
    /// The nearest row with `words` beyond the row at `from`. The search goes on from the other end.
    pub fn find_text(
        &self,
        words: &str,
        from: Option<u64>,
        direction: Direction,
        folds_bars: bool,
        job: &Job,
    ) -> Result<Option<u64>> {
        let Some(pattern) = text_pattern(words) else { return Ok(None) };
        let from = match from {
            Some(from) if from < self.size => self.start_of_line(from)?,
            _ => self.size,
        };
        job.add_to_total(self.size);
        let other_end = if direction == Direction::Forward { 0 } else { self.size };
        let mut found = None;
        for (start, stop, skipped) in [(from, None, Some(from)), (other_end, Some(from), None)] {
            let scan = Scan { start, stop, direction, folds_bars, hint: Some(&pattern) };
            self.scan(&scan, job, |row| {
                if Some(row.offset) == skipped || !pattern.is_match(&row.text) {
                    return ControlFlow::Continue(());
                }
                found = Some(row.offset);
                ControlFlow::Break(())
            })?;
            if found.is_some() {
                break;
            }
        }
        Ok(found)
    }

    /// The last traceback. In a log of several runs, `output_dir` says whose launches count.
    pub fn find_traceback(&self, output_dir: Option<&str>, job: &Job) -> Result<Option<u64>> {
        let mut found = None;
        self.scan_from_end(&TRACEBACK_OR_LAUNCH, job, |row| {
            if found.is_none() && row.text.contains(TRACEBACK) {
                found = Some(row.offset);
            }
            if is_foreign_launch(row, output_dir) {
                found = None;
            }
            if found.is_some() && settles_owner(row, output_dir) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }

    /// The line of metrics at `step`, in the last launch that printed one. Several lines say `step:12K`, and the
    /// steps that were `logged` just before tell which is meant.
    pub fn find_step(&self, step: u64, logged: &[u64], output_dir: Option<&str>, job: &Job) -> Result<Option<u64>> {
        // The last line comes first.
        let mut lines: Vec<u64> = Vec::new();
        let mut first_step = 0;
        let mut is_complete = false;
        self.scan_from_end(&METRICS_OR_LAUNCH, job, |row| {
            match steps_of(row) {
                Some(steps) if steps.contains(&step) && !is_complete => {
                    first_step = *steps.start();
                    lines.push(row.offset);
                }
                Some(_) => is_complete = !lines.is_empty(),
                None if is_foreign_launch(row, output_dir) => {
                    lines = Vec::new();
                    is_complete = false;
                }
                None => is_complete |= !lines.is_empty() && printed::output_dir(&row.text).is_some(),
            }
            if is_complete && settles_owner(row, output_dir) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        let earlier = logged.iter().filter(|other| (first_step..step).contains(other)).count();
        Ok(lines.iter().rev().nth(earlier).or(lines.first()).copied())
    }

    fn scan_from_end(&self, hint: &Pattern, job: &Job, visit: impl FnMut(&Row) -> ControlFlow<()>) -> Result<()> {
        job.add_to_total(self.size);
        let scan =
            Scan { start: self.size, stop: None, direction: Direction::Backward, folds_bars: true, hint: hint.regex() };
        self.scan(&scan, job, visit)
    }

    fn scan(&self, scan: &Scan<'_>, job: &Job, mut visit: impl FnMut(&Row) -> ControlFlow<()>) -> Result<()> {
        let mut at = scan.start;
        loop {
            job.check_cancelled()?;
            let block = match scan.direction {
                Direction::Forward if at < self.size && scan.stop.is_none_or(|stop| at <= stop) => {
                    self.block_from(at)?
                }
                Direction::Backward if at > scan.stop.unwrap_or(0) => self.block_before(at)?,
                _ => return Ok(()),
            };
            at = if scan.direction == Direction::Forward { block.end() } else { block.start };
            job.advance(block.bytes.len() as u64);
            let text = self.encoding.decode_with_bom_removal(&block.bytes).0;
            if scan.hint.is_some_and(|hint| !hint.is_match(&without_escapes(&text))) {
                continue;
            }
            let mut rows = self.rows(&block, scan.folds_bars);
            if scan.direction == Direction::Backward {
                rows.reverse();
            }
            if rows.iter().try_for_each(&mut visit).is_break() {
                return Ok(());
            }
        }
    }
}

struct Scan<'a> {
    start: u64,
    /// Without it, the scan goes to an end of the file.
    stop: Option<u64>,
    direction: Direction,
    folds_bars: bool,
    /// A block that does not match it is not taken apart into rows, which costs far more.
    hint: Option<&'a Regex>,
}

fn is_foreign_launch(row: &Row, own: Option<&str>) -> bool {
    own.is_some_and(|own| printed::output_dir(&row.text).is_some_and(|folder| folder != own))
}

/// Whether the lines after `row` are known to be the run's own.
fn settles_owner(row: &Row, own: Option<&str>) -> bool {
    own.is_none() || printed::output_dir(&row.text) == own
}

/// The steps that a line of metrics may be at. A `Trainer` prints none, but its bar counts them.
fn steps_of(row: &Row) -> Option<RangeInclusive<u64>> {
    if let Some(figures) = printed::lerobot_figures(&row.text) {
        return printed::printed_range(printed::pairs(figures).next()?.1);
    }
    printed::trainer_row(&row.text).and(row.counted).map(|step| step..=step)
}
