//! Putting a run's launches one after another, and its sources beside each other.

use std::collections::BTreeMap;

use super::{Kind, Located, Rank, Recorded, Series, order};

pub type Named = BTreeMap<String, Series>;

fn is_training_loss(name: &str) -> bool {
    Rank::of(name) == Rank::TrainingLoss && !name.starts_with("test")
}

fn training_loss(named: &Named) -> Option<&Series> {
    named.iter().filter(|(name, _)| is_training_loss(name)).min_by_key(|(name, _)| order(name)).map(|(_, loss)| loss)
}

fn truncate_all(named: &mut Named, step: u64) {
    for series in named.values_mut() {
        series.truncate(step);
    }
}

/// Continues `chained` with the next launch. Where that goes back, what was logged from there on is of weights that
/// no longer exist, and goes from every series.
pub fn add_launch(chained: &mut Named, located: &Located, recorded: &Recorded) {
    let mut launch = Named::new();
    for (name, series) in &recorded.series {
        launch.insert(format!("{}{}", located.prefix, String::from_utf8_lossy(name)), series.clone());
    }
    let first_step = |series: &Series| series.first().map(|first| first.step);
    let earlier_loss = training_loss(chained);
    let start = training_loss(&launch).and_then(first_step);
    let last_step = earlier_loss.and_then(Series::last).map(|last| last.step);
    let repeats_from = start.filter(|start| last_step.is_some_and(|last| *start <= last));
    let starts_over = start.is_some() && start <= earlier_loss.and_then(first_step);
    if let Some(step) = recorded.purged_from.or(repeats_from) {
        for (name, series) in chained.iter_mut() {
            // A series that goes on from there is cut as it is continued, and so knows what it lost.
            if launch.get(name).and_then(first_step) != Some(step) {
                series.truncate(step);
            }
        }
    }
    for (name, mut series) in launch {
        let may_be_stray = located.kind == Kind::Events && !starts_over && !is_training_loss(&name);
        let earlier = chained.entry(name).or_default();
        if may_be_stray && begins_with_stray(&series, earlier) {
            let points = std::mem::take(&mut series);
            for point in points.iter().filter(|point| point.step > 0) {
                series.push_beside(point);
            }
        }
        earlier.continue_with(&series);
    }
}

/// Logging hyperparameters writes a metric at step 0 in each launch, however far the run is.
fn begins_with_stray(later: &Series, earlier: &Series) -> bool {
    let Some(last) = earlier.last().filter(|last| last.step > 0) else { return false };
    later.first().is_some_and(|first| first.step == 0)
        && later.iter().find(|point| point.step > 0).is_none_or(|next| next.step >= last.step)
}

/// Fills `merged` from a lesser source.
pub fn add_source(merged: &mut Named, mut lesser: Named, is_rounded: bool) {
    if let (Some(own), Some(other)) = (training_loss(merged), training_loss(&lesser)) {
        let own_is_stale_from = own.missed_resume(other);
        let other_is_stale_from = other.missed_resume(own);
        if let Some(step) = own_is_stale_from {
            truncate_all(merged, step);
        } else if let Some(step) = other_is_stale_from {
            truncate_all(&mut lesser, step);
        }
    }
    for (name, series) in lesser {
        merged.entry(name).or_default().fill_from(&series, is_rounded);
    }
    merged.retain(|_, series| series.last().is_some());
}
