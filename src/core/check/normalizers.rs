//! Finding a checkpoint's scalings: in the processors, or up to 0.3 in the weights.

use std::path::PathBuf;
use std::sync::Arc;

use super::facts::{Facts, Side, features, shape_of};
use super::scaling::{BUFFERS, MODES, Scaling, Use, has_buffers, needs, values};
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::PREPROCESSOR;
use crate::core::weights::Model;

impl Facts<'_> {
    pub fn scalings(&self) -> &[Scaling] {
        self.scalings.get_or_init(|| all(self))
    }
}

fn buffer_prefix(start: &str, feature: &str) -> String {
    format!("{start}buffer_{}", feature.replace('.', "_"))
}

/// The mode that a feature's buffers were saved for, if the weights have any of them.
pub fn mode_of_buffers(facts: &Facts<'_>, feature: &str) -> Option<&'static str> {
    let model = facts.model().filter(|model| keeps_buffers(facts, model))?;
    let is_saved = |statistic: &&str| {
        BUFFERS
            .iter()
            .any(|(start, _)| model.tensors.contains_key(&format!("{}.{statistic}", buffer_prefix(start, feature))))
    };
    MODES.into_iter().find(|(_, needed)| needed.iter().any(is_saved)).map(|(mode, _)| mode)
}

/// Where some statistics lie.
struct Store {
    file: PathBuf,
    tensors: Option<Arc<Model>>,
    /// What the names of buffers start with, for statistics inside the weights.
    buffers: Option<&'static str>,
}

impl Store {
    /// Nothing for a feature that is not for this use, or that `needed` leaves as it is.
    fn scaling(&self, name: &str, feature: &Json, used_for: Use, needed: Option<[&'static str; 2]>) -> Option<Scaling> {
        let kind = feature["type"].text().filter(|kind| (*kind == "ACTION") != (used_for == Use::Input))?;
        let prefix = self.buffers.map_or_else(|| name.to_owned(), |start| buffer_prefix(start, name));
        let read = |statistic| {
            (statistic, self.tensors.as_ref().and_then(|store| values(store, &format!("{prefix}.{statistic}"))))
        };
        Some(Scaling {
            statistics: needed?.map(read),
            used_for,
            feature: name.to_owned(),
            kind: kind.to_owned(),
            shape: shape_of(feature),
            file: self.file.clone(),
            store: self.tensors.clone(),
            is_in_weights: self.buffers.is_some(),
            prefix,
        })
    }
}

fn all(facts: &Facts<'_>) -> Vec<Scaling> {
    let mut found = in_weights(facts);
    found.extend(in_processor(facts, Side::Pre, &[Use::Input, Use::Target]));
    found.extend(in_processor(facts, Side::Post, &[Use::Output]));
    found
}

fn in_weights(facts: &Facts<'_>) -> Vec<Scaling> {
    let Some(model) = facts.model().filter(|model| keeps_buffers(facts, model)) else { return Vec::new() };
    let policy = facts.trained_policy();
    let mut found = Vec::new();
    for (start, used_for) in BUFFERS {
        let store = Store { file: model.path.clone(), tensors: Some(model.clone()), buffers: Some(start) };
        for (name, feature) in features(policy) {
            // A config may have been edited; the buffers show what training used.
            let needed = match mode_of_buffers(facts, name) {
                Some(saved) => MODES.into_iter().find(|(mode, _)| *mode == saved).map(|(_, needed)| needed),
                None => needs(&facts.policy()["normalization_mapping"], feature["type"].text().unwrap_or_default()),
            };
            found.extend(store.scaling(name, feature, used_for, needed));
        }
    }
    found
}

fn in_processor(facts: &Facts<'_>, side: Side, uses: &[Use]) -> Vec<Scaling> {
    let Some(step) = facts.step(side, side.normalizer()) else { return Vec::new() };
    let file = facts.in_model(step["state_file"].text().unwrap_or(side.file()));
    let Ok(tensors) = step["state_file"].text().map(|_| Model::open(&file)).transpose() else { return Vec::new() };
    let store = Store { file, tensors, buffers: None };
    let listed = step.at("config.features");
    let mut known: Vec<_> = features(facts.trained_policy()).collect();
    if known.is_empty() {
        known.extend(listed.entries());
    }
    let mut found = Vec::new();
    for &used_for in uses {
        // The action is normalized whether it is listed or not.
        for (name, feature) in known.iter().filter(|(name, _)| used_for != Use::Input || listed.get(name).is_some()) {
            let needed = needs(step.at("config.norm_map"), feature["type"].text().unwrap_or_default());
            found.extend(store.scaling(name, feature, used_for, needed));
        }
    }
    found
}

/// Up to 0.3, and until such a checkpoint is migrated.
pub fn keeps_buffers(facts: &Facts<'_>, model: &Model) -> bool {
    let is_old = facts.release() == Some(Release::V0_3_3) || has_buffers(model);
    is_old && !facts.in_model(PREPROCESSOR).is_there()
}
