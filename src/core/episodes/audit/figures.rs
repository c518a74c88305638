//! The stored statistics, against those of the frames.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Audit, Fault};
use crate::core::episodes::{Dataset, Feature, Stored};

const ACTION: &str = "action";
const STATE: &str = "observation.state";
/// Each pair of quantiles, with the share of values outside it from which it is too narrow. 2% and 20% are due.
const QUANTILES: [(&str, &str, f64); 2] = [("q01", "q99", 0.1), ("q10", "q90", 0.45)];
/// In fewer frames a few values make a large share.
const FEWEST_FOR_QUANTILES: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ActionScale {
    /// The column `action` as it stands.
    Absolute,
    /// Offsets from the state, as policies with relative actions need them.
    Relative,
}

/// The running figures of one feature.
pub struct Tally {
    count: u64,
    dimensions: Vec<Dimension>,
    /// For each pair of quantiles and each dimension, the stored bounds.
    bounds: [Vec<(f64, f64)>; 2],
}

#[derive(Clone, Default)]
struct Dimension {
    mean: f64,
    squares: f64,
    min: f64,
    max: f64,
    outside: [u64; 2],
}

impl Tally {
    pub fn new(feature: &Feature, stored: Option<&Stored>) -> Self {
        let values = |name| stored.and_then(|stored| stored.get(&feature.name, name)).unwrap_or_default();
        // LeRobot takes quantiles from a histogram, so a joint that rests at its limit lies just outside them.
        let widened = |(low, high): (&f64, &f64)| {
            let slack = 0.002 * (high - low).abs() + 1e-5 * low.abs().max(high.abs()) + 1e-8;
            (low - slack, high + slack)
        };
        let bounds = QUANTILES.map(|(low, high, _)| values(low).iter().zip(values(high)).map(widened).collect());
        Self { count: 0, dimensions: Vec::new(), bounds }
    }

    pub fn add(&mut self, values: &[f64]) {
        if self.count == 0 {
            self.dimensions =
                values.iter().map(|&own| Dimension { min: own, max: own, ..Default::default() }).collect();
        }
        self.count += 1;
        let weight = 1.0 / self.count as f64;
        for (at, (dimension, &value)) in self.dimensions.iter_mut().zip(values).enumerate() {
            let shift = value - dimension.mean;
            dimension.mean += shift * weight;
            dimension.squares += shift * (value - dimension.mean);
            dimension.min = dimension.min.min(value);
            dimension.max = dimension.max.max(value);
            for (outside, bounds) in dimension.outside.iter_mut().zip(&self.bounds) {
                *outside += u64::from(bounds.get(at).is_some_and(|&(low, high)| value < low || value > high));
            }
        }
    }

    /// Whether a stored value is the frames' own, but for the rounding of sums in 32 bits.
    fn agrees(&self, at: usize, statistic: &str, stored: f64) -> bool {
        let own = &self.dimensions[at];
        let std = (own.squares / self.count as f64).sqrt();
        let value = match statistic {
            "mean" => own.mean,
            "std" => std,
            "min" => own.min,
            _ => own.max,
        };
        (stored - value).abs() <= 0.05 * std + 5e-3 * own.mean.abs() + 1e-6
    }

    fn stale(&self, feature: &str, stored: &Stored) -> Vec<&'static str> {
        let is_stale = |statistic: &&str| {
            let Some(values) = stored.get(feature, statistic) else { return false };
            values.len() != self.dimensions.len()
                || values.iter().enumerate().any(|(at, value)| !self.agrees(at, statistic, *value))
        };
        ["mean", "std", "min", "max"].into_iter().filter(is_stale).collect()
    }
}

pub fn find_missing(dataset: &Dataset, stored: &Stored, audit: &mut Audit) {
    for feature in &dataset.features {
        let is_scaled = feature.is_camera() || (feature.is_numeric() && feature.is_for_policies());
        if is_scaled && !stored.features.contains_key(&feature.name) {
            audit.add(Fault::StatisticsMissing { feature: feature.name.clone() }, stored.file, None);
        }
    }
}

pub fn compare(tallies: &BTreeMap<String, Tally>, stored: &Stored, audit: &mut Audit) {
    for (feature, tally) in tallies {
        // The statistics of a matrix are stored along one of its axes only.
        let is_comparable = stored.get(feature, "mean").is_some_and(|mean| mean.len() == tally.dimensions.len());
        if tally.count == 0 || !is_comparable {
            continue;
        }
        let stale = tally.stale(feature, stored);
        if feature == ACTION && stale.is_empty() {
            audit.actions = Some(ActionScale::Absolute);
        } else if feature == ACTION && are_offsets(tally, tallies.get(STATE), stored) {
            audit.actions = Some(ActionScale::Relative);
            continue;
        }
        for statistic in stale {
            let fault = Fault::StatisticsStale { feature: feature.clone(), statistic: statistic.into() };
            audit.add(fault, stored.file, None);
        }
        for (pair, (low, high, most)) in QUANTILES.into_iter().enumerate() {
            let outside = tally.dimensions.iter().map(|dimension| dimension.outside[pair]).max().unwrap_or(0);
            let share = outside as f64 / tally.count as f64;
            if share > most && tally.count >= FEWEST_FOR_QUANTILES {
                let feature = feature.clone();
                let percent = (share * 100.0).round() as u64;
                audit.add(
                    Fault::QuantilesNarrow { feature, low: low.into(), high: high.into(), percent },
                    stored.file,
                    None,
                );
            }
        }
    }
}

/// Offsets centre on the action less the state. Statistics that are merely old would be so for the state too.
fn are_offsets(action: &Tally, state: Option<&Tally>, stored: &Stored) -> bool {
    let (Some(state), Some(means), Some(deviations)) = (state, stored.get(ACTION, "mean"), stored.get(ACTION, "std"))
    else {
        return false;
    };
    let mut offsets = 0;
    for (at, (&mean, &std)) in means.iter().zip(deviations).enumerate() {
        // Some joints, such as the gripper, stay absolute.
        if action.agrees(at, "mean", mean) {
            continue;
        }
        let lead = state.dimensions.get(at).map(|state| action.dimensions[at].mean - state.mean);
        let own_std = (action.dimensions[at].squares / action.count as f64).sqrt();
        let is_offset =
            lead.is_some_and(|lead| (mean - lead).abs() <= 3.0 * std + 1e-6) && !action.agrees(at, "std", std);
        if is_offset {
            offsets += 1;
        } else if (mean - action.dimensions[at].mean).abs() > own_std {
            return false;
        }
    }
    offsets > 0 && state.stale(STATE, stored).is_empty()
}
