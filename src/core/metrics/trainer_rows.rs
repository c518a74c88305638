//! The rows that a Hugging Face `Trainer` logs, whether in its state or on the console, as series.

use super::{Point, Recorded};

pub type Row = [(String, f64)];

pub fn value_of(row: &Row, wanted: &str) -> Option<f64> {
    row.iter().find(|(key, _)| key == wanted).map(|(_, value)| *value)
}

/// The name that the Trainer gives its trackers.
fn tracked_name(key: &str) -> String {
    match key.split_once('_') {
        Some((section @ ("eval" | "test"), name)) => format!("{section}/{name}"),
        _ => format!("train/{key}"),
    }
}

/// Keeps the evaluation that follows training apart from the curve. It is logged at the last step, but is often of
/// the best checkpoint, which was loaded again. Its series are named `final/eval_…`.
#[derive(Clone, Default)]
pub struct TrainerRows {
    has_trained: bool,
}

impl TrainerRows {
    pub fn record(&mut self, recorded: &mut Recorded, step: u64, row: &Row, is_estimated: bool) {
        if value_of(row, "loss").is_some() {
            self.has_trained = false;
            recorded.begin_training_row(step);
        }
        self.has_trained |= value_of(row, "train_runtime").is_some();
        let is_final = row.iter().any(|(key, value)| self.is_of_other_weights(recorded, step, key, *value));
        for (key, value) in row.iter().filter(|(key, _)| key != "step") {
            let name = if is_final && key.starts_with("eval_") { format!("final/{key}") } else { tracked_name(key) };
            recorded.push(name.as_bytes(), Point { step, value: *value, time: f64::NAN }).is_estimated |= is_estimated;
        }
    }

    fn is_of_other_weights(&self, recorded: &Recorded, step: u64, key: &str, value: f64) -> bool {
        if !key.starts_with("eval_") || !key.ends_with("loss") {
            return false;
        }
        let Some(curve) = recorded.series.get(tracked_name(key).as_bytes()) else { return false };
        match curve.last() {
            Some(last) if last.step == step => last.value.to_bits() != value.to_bits(),
            _ => self.has_trained && curve.iter().any(|earlier| earlier.value == value),
        }
    }
}
