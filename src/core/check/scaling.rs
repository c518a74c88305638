//! How each feature is normalized, and with which statistics.

use std::path::PathBuf;
use std::sync::Arc;

use crate::core::json::Json;
use crate::core::weights::Model;

pub const MODES: [(&str, [&str; 2]); 4] = [
    ("MEAN_STD", ["mean", "std"]),
    ("MIN_MAX", ["min", "max"]),
    ("QUANTILES", ["q01", "q99"]),
    ("QUANTILE10", ["q10", "q90"]),
];
pub const BUFFERS: [(&str, Use); 3] =
    [("normalize_inputs.", Use::Input), ("normalize_targets.", Use::Target), ("unnormalize_outputs.", Use::Output)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    /// An observation, in training and on the robot.
    Input,
    /// The action that training aims at.
    Target,
    /// The action that goes to the robot.
    Output,
}

/// The normalization of one feature at one place in the policy.
pub struct Scaling {
    pub used_for: Use,
    pub feature: String,
    /// Such as `STATE`.
    pub kind: String,
    pub shape: Vec<u64>,
    /// The file that holds the statistics, or the processor that names none.
    pub file: PathBuf,
    pub store: Option<Arc<Model>>,
    pub is_in_weights: bool,
    /// What the names of its statistics start with.
    pub prefix: String,
    /// The two that its mode needs, with their values where they are there.
    pub statistics: [(&'static str, Option<Vec<f64>>); 2],
}

/// How far one dimension of a feature ranges, by the statistics of its mode.
pub struct Spread {
    pub around: f64,
    pub width: f64,
}

impl Spread {
    pub fn is_none(&self) -> bool {
        self.width.abs() <= 1e-6 * self.around.abs().max(1e-2)
    }
}

impl Scaling {
    /// Nothing if a statistic is missing.
    pub fn spreads(&self) -> Option<Vec<Spread>> {
        let [(first_name, Some(firsts)), (_, Some(seconds))] = &self.statistics else { return None };
        let spread = |(&first, &second): (&f64, &f64)| Spread {
            around: first,
            width: if *first_name == "mean" { second } else { second - first },
        };
        Some(firsts.iter().zip(seconds).map(spread).collect())
    }

    pub fn key(&self, statistic: &str) -> String {
        format!("{}.{statistic}", self.prefix)
    }

    /// The features that have any statistic in the file.
    pub fn stored(&self) -> impl Iterator<Item = &str> {
        self.store.iter().flat_map(|store| store.tensors.keys()).filter_map(|name| Some(name.rsplit_once('.')?.0))
    }
}

pub fn is_buffer(tensor: &str) -> bool {
    BUFFERS.iter().any(|(prefix, _)| tensor.starts_with(prefix))
}

/// The statistics that features of `kind` need. Nothing if they are left as they are.
pub fn needs(modes: &Json, kind: &str) -> Option<[&'static str; 2]> {
    MODES.into_iter().find(|(mode, _)| modes[kind].text() == Some(mode)).map(|(_, needed)| needed)
}

pub fn is_mode(name: &str) -> bool {
    MODES.iter().any(|(mode, _)| *mode == name)
}

pub fn has_buffers(model: &Model) -> bool {
    model.tensors.keys().any(|name| is_buffer(name))
}

pub fn values(store: &Model, key: &str) -> Option<Vec<f64>> {
    store.values(store.tensors.get(key)?).ok()
}
