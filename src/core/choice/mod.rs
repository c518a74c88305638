//! Which checkpoint to take: success rates with their intervals, and what follows from them.

mod conclusion;
pub mod evaluations;
pub mod logged;
mod rate;

use std::path::PathBuf;

pub use conclusion::{Basis, Conclusion};
pub use rate::Rate;
use serde::{Deserialize, Serialize};

use super::check::Verdict;

/// All that speaks for or against one checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub path: PathBuf,
    pub step: Option<u64>,
    /// For a copied `last` or an averaged model, the name of its folder.
    pub copy_name: Option<String>,
    /// For inference. It is unknown until the weights have been read.
    pub verdict: Verdict,
    pub training_loss: Option<f64>,
    pub held_out_loss: Option<f64>,
    pub simulated: Option<Simulated>,
    /// Of the user's trials on the robot.
    pub trials: Option<Rate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Simulated {
    pub rate: Rate,
    /// The `eval_info.json`. Without one, the figure is from the training's own metrics.
    pub file: Option<PathBuf>,
    /// Empty where the source does not name them.
    pub tasks: String,
}

impl Candidate {
    /// Whether it has a success rate.
    pub fn is_tried(&self) -> bool {
        self.trials.is_some() || self.simulated.is_some()
    }
}
