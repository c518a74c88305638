//! A Hugging Face `Trainer`'s console text. Its rows lack their step, which is in the bar drawn after each.

use super::Recorded;
use super::printed::{self, Pattern};
use super::trainer_rows::{TrainerRows, value_of};
use crate::core::error::Cause;

static BAR: Pattern = Pattern::new(r"%\|[^|]*\| *([0-9]+)/([0-9]+) \[");
/// The Trainer's bars have no title, unlike those for loading and mapping.
static TITLED_BAR: Pattern = Pattern::new(r"[A-Za-z)]: +[0-9]+%\|");
static STATED_STEPS: Pattern = Pattern::new(r"Total optimization steps = ([0-9,]+)");
static STATED_EPOCHS: Pattern = Pattern::new(r"Num Epochs = ([0-9,]+)");

#[derive(Clone, Default)]
pub struct TrainerConsole {
    rows: TrainerRows,
    /// Rows that no bar has followed yet.
    waiting: Vec<Vec<(String, f64)>>,
    waiting_losses: usize,
    /// The length of the training bar; an evaluation's bar has another.
    total: Option<u64>,
    bar_step: Option<u64>,
    stated_epochs: Option<u64>,
    /// The step and epoch of the last row whose step is certain.
    last_placed: Option<(u64, f64)>,
}

impl TrainerConsole {
    /// Gives whether the line held a row.
    pub fn line(&mut self, line: &str, recorded: &mut Recorded) -> bool {
        // Without a terminal, a row follows the last bar on its line.
        if let Some(bar) = BAR.captures(line)
            && !TITLED_BAR.is_match(line)
            && let (Ok(step), Ok(total)) = (bar[1].parse(), bar[2].parse())
        {
            self.bar(step, total, recorded);
        } else if let Some(total) = STATED_STEPS.count_in(line) {
            self.total = Some(total);
        } else if let Some(epochs) = STATED_EPOCHS.count_in(line) {
            self.stated_epochs = Some(epochs);
        }
        let Some(row) = printed::trainer_row(line) else { return false };
        if let Some(step) = value_of(&row, "step").or(value_of(&row, "global_step")) {
            self.rows.record(recorded, step as u64, &row, false);
        } else if self.waiting.last() != Some(&row) {
            if self.waiting_losses == 0 && has_loss(&row) {
                // These were printed after a training's bar had closed.
                self.place_waiting(self.bar_step.unwrap_or(0), recorded);
            }
            self.waiting_losses += usize::from(has_loss(&row));
            self.waiting.push(row);
        }
        true
    }

    fn bar(&mut self, step: u64, total: u64, recorded: &mut Recorded) {
        if self.total.is_none() || self.waiting_losses == 1 {
            self.total = Some(total);
        }
        if self.total != Some(total) {
            return;
        }
        // Several losses at once come from a buffered stdout, and the bar is not theirs.
        // A bar at 0 is that of the next launch, or of an evaluation as long as the training.
        if self.waiting_losses <= 1 {
            let own_step = if step == 0 { self.bar_step.unwrap_or(0) } else { step };
            self.place_waiting(own_step, recorded);
        }
        self.bar_step = Some(step);
    }

    fn place_waiting(&mut self, step: u64, recorded: &mut Recorded) {
        for row in self.waiting.drain(..) {
            self.rows.record(recorded, step, &row, false);
            if let Some(epoch) = value_of(&row, "epoch").filter(|epoch| *epoch > 0.0) {
                self.last_placed = Some((step, epoch));
            }
            recorded.total_steps = self.total;
        }
        self.waiting_losses = 0;
    }

    /// Records the rows that have no bar: by their epoch if possible, and else in their order.
    pub fn finish(mut self, recorded: &mut Recorded) {
        if let Some(step) = self.bar_step
            && self.waiting_losses == 0
        {
            return self.place_waiting(step, recorded);
        }
        let steps_per_epoch = self.steps_per_epoch();
        let mut count = 0;
        for row in &self.waiting {
            count += u64::from(has_loss(row));
            let step = match steps_per_epoch.zip(value_of(row, "epoch")) {
                Some((steps, epoch)) => (steps * epoch).round() as u64,
                None => {
                    recorded.caution = Some(Cause::RowsWithoutSteps);
                    self.last_placed.map_or(0, |(step, _)| step).saturating_add(count)
                }
            };
            self.rows.record(recorded, step, row, true);
        }
    }

    fn steps_per_epoch(&self) -> Option<f64> {
        let summary = self.waiting.iter().rfind(|row| value_of(row, "train_runtime").is_some());
        let last_epoch = summary.and_then(|row| value_of(row, "epoch"));
        let at_the_end = self.bar_step.or(self.total).zip(last_epoch);
        let planned = self.total.zip(self.stated_epochs.map(|epochs| epochs as f64));
        let (step, epoch) = at_the_end.or(self.last_placed).or(planned)?;
        (epoch > 0.0).then(|| step as f64 / epoch)
    }
}

fn has_loss(row: &[(String, f64)]) -> bool {
    value_of(row, "loss").is_some()
}
