//! What a run's metrics say about one checkpoint.

use super::{Rate, Simulated};
use crate::core::metrics::{Metrics, Series};
use crate::core::run::{Checkpoint, EMA_FOLDER, Run};

const SUCCESS: &str = "eval/pc_success";

fn value_at(series: &Series, step: u64) -> Option<f64> {
    series.nearest(|point| point.step as f64, step as f64).filter(|point| point.step == step).map(|point| point.value)
}

/// The last loss up to the save, if the log goes that far.
pub fn training_loss(metrics: &Metrics, checkpoint: &Checkpoint) -> Option<f64> {
    let step = checkpoint.step.filter(|_| checkpoint.copy_name.is_none())?;
    let loss = metrics.training_loss()?;
    if let Some(value) = value_at(loss, step) {
        return Some(value);
    }
    let mut earlier = loss.iter().rev().skip_while(|point| point.step > step);
    let last = earlier.next()?;
    let interval = last.step - earlier.next().map_or(0, |before| before.step);
    (step - last.step < interval).then_some(last.value)
}

/// Only at the very step, since evaluations are far apart.
pub fn held_out_loss(metrics: &Metrics, checkpoint: &Checkpoint) -> Option<f64> {
    value_at(metrics.eval_loss()?.1, checkpoint.step.filter(|_| checkpoint.copy_name.is_none())?)
}

/// The simulation that training ran at the checkpoint's step. With EMA, that was of the averaged weights.
pub fn simulated(metrics: &Metrics, run: &Run, checkpoint: &Checkpoint) -> Option<Simulated> {
    let was_simulated = match checkpoint.copy_name.as_deref() {
        Some(name) => {
            name == EMA_FOLDER && checkpoint.path.parent().and_then(|own| run.checkpoint(own))?.copy_name.is_none()
        }
        None => run.checkpoint(&checkpoint.path.join(EMA_FOLDER)).is_none(),
    };
    let percent = value_at(metrics.series.get(SUCCESS)?, checkpoint.step?)?;
    if !was_simulated || !(0.0..=100.0).contains(&percent) {
        return None;
    }
    // A suite runs this many episodes of each task, so its interval comes out too wide and never too narrow.
    let config = checkpoint.config.as_ref().map_or(run.newest_config(), |config| config.json());
    let episodes = config.at("eval.n_episodes").count().unwrap_or(0);
    Some(Simulated { rate: Rate::new(percent / 100.0, episodes), file: None, tasks: String::new() })
}
