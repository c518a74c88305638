//! Which other checkpoints are asked what one should hold. They are earlier ones wherever possible, so that a new save
//! leaves the verdicts before it as they are.

use std::sync::Arc;

use crate::core::json::Json;
use crate::core::run::{Checkpoint, Config, Run};

/// Enough for a majority against two damaged ones, with the checkpoint itself.
const NEIGHBOURS: usize = 4;

/// Whether two checkpoints were saved by one launch, which wrote the same settings and statistics into both.
pub fn is_same_launch(one: &Json, other: &Json) -> bool {
    one.is_null() || ["resume", "checkpoint_path"].iter().all(|key| one[key] == other[key])
}

fn train_config(checkpoint: &Checkpoint) -> &Json {
    checkpoint.config.as_ref().map_or(&Json::Null, Config::json)
}

/// The checkpoints of earlier steps, oldest first.
fn earlier<'a>(run: &'a Run, own: &Checkpoint) -> &'a [Arc<Checkpoint>] {
    let is_earlier = |other: &Arc<Checkpoint>| other.step.is_some_and(|step| own.step.is_none_or(|own| step < own));
    &run.checkpoints[..run.checkpoints.partition_point(is_earlier)]
}

/// The nearest earlier checkpoints, and later ones while its own launch has too few of those. In step order.
pub fn neighbours<'a>(run: &'a Run, own: &Checkpoint) -> Vec<&'a Arc<Checkpoint>> {
    let before = earlier(run, own);
    let mut neighbours: Vec<_> = before[before.len().saturating_sub(NEIGHBOURS)..].iter().collect();
    let is_twin = |other: &Checkpoint| is_same_launch(train_config(own), train_config(other));
    let lacking = NEIGHBOURS - neighbours.iter().filter(|other| is_twin(other)).count();
    let later = run.checkpoints[before.len()..].iter().filter(|other| other.path != own.path);
    neighbours.extend(later.take(lacking));
    neighbours
}

/// The checkpoints 1, 2, 4 and so on before this one, and the first, so that growth long ago still shows.
pub fn for_growth<'a>(run: &'a Run, own: &Checkpoint) -> Vec<&'a Arc<Checkpoint>> {
    let before = earlier(run, own);
    let mut chosen = Vec::new();
    let mut distance = 1;
    while distance < 2 * before.len() {
        chosen.push(&before[before.len().saturating_sub(distance)]);
        distance *= 2;
    }
    chosen
}
