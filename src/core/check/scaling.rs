//! How each feature is normalized, and with which statistics: from the processors, or up to 0.3 from the weights.

use std::path::PathBuf;
use std::sync::Arc;

use super::facts::{Facts, features, shape_of};
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::{POSTPROCESSOR, PREPROCESSOR};
use crate::core::weights::Model;

pub const STEPS: [&str; 2] = ["normalizer_processor", "unnormalizer_processor"];
pub const PIPELINES: [&str; 2] = [PREPROCESSOR, POSTPROCESSOR];
const MODES: [(&str, [&str; 2]); 4] = [
    ("MEAN_STD", ["mean", "std"]),
    ("MIN_MAX", ["min", "max"]),
    ("QUANTILES", ["q01", "q99"]),
    ("QUANTILE10", ["q10", "q90"]),
];
const BUFFERS: [(&str, Use); 3] =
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

impl Scaling {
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

/// The step of the preprocessor (0) or the postprocessor (1) that normalizes.
pub fn step<'a>(facts: &'a Facts<'_>, side: usize) -> Option<&'a Json> {
    facts.pipelines()[side]["steps"].items().iter().find(|step| step["registry_name"].text() == Some(STEPS[side]))
}

pub fn values(store: &Model, key: &str) -> Option<Vec<f64>> {
    store.values(store.tensors.get(key)?).ok()
}

pub fn all(facts: &Facts<'_>) -> Vec<Scaling> {
    let policy = facts.trained_policy();
    let build = |(name, feature): &(String, Json),
                 used_for,
                 modes: &Json,
                 file: &PathBuf,
                 store: &Option<Arc<Model>>,
                 buffers: Option<&str>| {
        let kind = feature["type"].text()?;
        let prefix = buffers.map_or_else(|| name.clone(), |start| format!("{start}buffer_{}", name.replace('.', "_")));
        let read =
            |statistic| (statistic, store.as_ref().and_then(|store| values(store, &format!("{prefix}.{statistic}"))));
        Some(Scaling {
            statistics: needs(modes, kind)?.map(read),
            used_for,
            feature: name.clone(),
            kind: kind.to_owned(),
            shape: shape_of(feature),
            file: file.clone(),
            store: store.clone(),
            is_in_weights: buffers.is_some(),
            prefix,
        })
    };
    let serves = |used_for: Use| {
        move |(_, feature): &&(String, Json)| (feature["type"].text() == Some("ACTION")) != (used_for == Use::Input)
    };
    let mut found = Vec::new();
    if let Some(model) = facts.model().filter(|model| keeps_buffers(facts, model)) {
        for (start, used_for) in BUFFERS {
            let scaled = |feature| {
                build(
                    feature,
                    used_for,
                    &policy["normalization_mapping"],
                    &model.path,
                    &Some(model.clone()),
                    Some(start),
                )
            };
            found.extend(features(policy).filter(serves(used_for)).filter_map(scaled));
        }
    }
    for (side, uses) in [&[Use::Input, Use::Target][..], &[Use::Output]].into_iter().enumerate() {
        let Some(step) = step(facts, side) else { continue };
        let file = facts.in_model(step["state_file"].text().unwrap_or(PIPELINES[side]));
        let Ok(store) = step["state_file"].text().map(|_| Model::open(&file)).transpose() else { continue };
        let (listed, modes) = (step.at("config.features"), step.at("config.norm_map"));
        for &used_for in uses {
            // The action is normalized whether it is listed or not.
            let is_applied = |(name, _): &&(String, Json)| used_for != Use::Input || listed.get(name).is_some();
            let known = features(policy).filter(is_applied);
            let all = known.chain(listed.entries().iter().filter(|_| features(policy).next().is_none()));
            found.extend(
                all.filter(serves(used_for)).filter_map(|feature| build(feature, used_for, modes, &file, &store, None)),
            );
        }
    }
    found
}

/// Up to 0.3, and until such a checkpoint is migrated.
pub fn keeps_buffers(facts: &Facts<'_>, model: &Model) -> bool {
    let is_old = facts.release() == Some(Release::V0_3_3) || model.tensors.keys().any(|name| is_buffer(name));
    is_old && !facts.in_model(PREPROCESSOR).exists()
}
