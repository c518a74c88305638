//! Telling a line of metrics from its copies, which a second logging handler or another process prints.

use super::printed;

/// Seconds by which the copies of one line may lie apart.
const LAG: f64 = 2.0;

#[derive(Clone, Default)]
pub struct Copies {
    /// The last line that was no copy.
    figures: String,
    time: f64,
    copies: u32,
    copies_of_line_before: u32,
    has_rank_zero: bool,
    followed_rank: Option<u64>,
}

impl Copies {
    pub fn note_rank(&mut self, rank: Option<u64>) {
        self.has_rank_zero |= rank == Some(0);
    }

    /// One process is followed: the main one if it has spoken, or else the first to print metrics.
    pub fn is_other_rank(&mut self, rank: Option<u64>) -> bool {
        let Some(rank) = rank else { return false };
        rank != *self.followed_rank.get_or_insert(if self.has_rank_zero { 0 } else { rank })
    }

    /// Takes the next line's figures, from `step:` on.
    pub fn is_copy(&mut self, figures: &str, time: f64, is_step_exact: bool) -> bool {
        // A handler with another format prints no time that we know.
        let apart = if time.is_nan() || self.time.is_nan() { 0.0 } else { (time - self.time).abs() };
        let is_expected = is_step_exact || self.copies < self.copies_of_line_before;
        let is_copy = if is_expected {
            // Each process has a loss of its own.
            apart <= LAG && counters(figures) == counters(&self.figures)
        } else {
            apart == 0.0 && figures == self.figures && is_distinctive(figures)
        };
        if is_copy {
            self.copies += 1;
        } else {
            figures.clone_into(&mut self.figures);
            self.time = time;
            self.copies_of_line_before = std::mem::take(&mut self.copies);
        }
        is_copy
    }
}

fn counters(figures: &str) -> &str {
    figures.split_once(" loss:").map_or(figures, |(counters, _)| counters)
}

/// With rounded counters alone, or once the loss is NaN, two true lines can read the same.
fn is_distinctive(figures: &str) -> bool {
    let is_finite = |wanted: &str| {
        printed::pairs(figures).any(|(name, text)| name == wanted && text.parse().is_ok_and(f64::is_finite))
    };
    is_finite("epch") && is_finite("loss")
}
