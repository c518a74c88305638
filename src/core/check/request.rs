//! What is to be checked, and how deeply.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::core::metrics::{LossAtSave, LossHistory};
use crate::core::places::Places;
use crate::core::run::{Checkpoint, Run};

/// Whether a check reads the weights' values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Depth {
    /// Small files and headers. Of the weights' values and the dataset's frames, only what was scanned before counts.
    Headers,
    Values,
}

pub struct Request<'a> {
    pub run: &'a Run,
    /// The one checkpoint to judge; unset, all are.
    pub only: Option<&'a Path>,
    /// Where the user said that the dataset and the tokenizer are.
    pub dataset: Option<&'a Path>,
    pub tokenizer: Option<&'a Path>,
    pub places: &'a Places,
    /// What the run's logs say, if it has any.
    pub loss: Option<&'a LossHistory>,
    pub depth: Depth,
}

impl Request<'_> {
    pub fn loss_at_save(&self, checkpoint: &Checkpoint) -> LossAtSave {
        loss_at_save(self.loss, checkpoint)
    }
}

pub fn loss_at_save(loss: Option<&LossHistory>, checkpoint: &Checkpoint) -> LossAtSave {
    let log_freq = checkpoint.config.as_ref().and_then(|config| config.json()["log_freq"].count());
    match (loss, checkpoint.step) {
        (Some(loss), Some(step)) => loss.at_save(step, log_freq.unwrap_or(1)),
        _ => LossAtSave::Unlogged,
    }
}
