//! How each layer changes from one checkpoint to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::tree::natural_order;
use super::{Change, Model, Scans};
use crate::core::error::Result;
use crate::core::job::Job;

#[derive(Serialize, Deserialize)]
pub struct History {
    /// Each layer, with its change between each two models in a row.
    pub layers: Vec<(String, Vec<Option<Change>>)>,
}

/// The innermost numbered block that a tensor is in, or else its module.
fn layer_of(tensor: &str) -> &str {
    let mut dots = tensor.rmatch_indices('.').map(|(at, _)| &tensor[..at]);
    let is_block = |start: &&str| start.rsplit('.').next().is_some_and(|last| last.parse::<u64>().is_ok());
    dots.clone()
        .find(is_block)
        .or(dots.next().filter(|module| module.contains('.') || tensor.ends_with("weight") || tensor.ends_with("bias")))
        .unwrap_or(tensor)
}

impl History {
    pub fn of(models: &[Arc<Model>], scans: &Scans, job: &Job) -> Result<Self> {
        let mut layers = BTreeMap::<String, Vec<Option<Change>>>::new();
        for pair in models.windows(2) {
            job.add_to_total(pair[0].elements());
        }
        for (column, pair) in models.windows(2).enumerate() {
            job.check_cancelled()?;
            for (name, change) in &scans.drift(&pair[1], &pair[0], job)?.tensors {
                let cell = &mut layers.entry(layer_of(name).to_owned()).or_insert_with(|| vec![None; models.len() - 1])
                    [column];
                *cell = Some(cell.unwrap_or_default().join(*change));
            }
        }
        let mut layers: Vec<_> = layers.into_iter().collect();
        layers.sort_by(|one, other| natural_order(&one.0).cmp(&natural_order(&other.0)));
        Ok(Self { layers })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_layer_is_a_numbered_block_or_a_module() {
        let layers = ["net.layers.10.attn.q.weight", "net.head.bias", "scale"].map(super::layer_of);
        assert_eq!(layers, ["net.layers.10", "net.head", "scale"]);
    }
}
