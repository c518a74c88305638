//! A checkpoint's weights, held to the models that its two configs build.

use super::scaling;
use crate::core::architecture::{self, Blueprint, Fit, Loader, Shapes};
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::weights::Model;

#[derive(Default)]
pub struct Holdings {
    /// By `config.json`.
    pub inference: Option<Holding>,
    /// By the policy in `train_config.json`.
    pub resume: Option<Holding>,
}

pub struct Holding {
    pub model: Blueprint,
    pub loader: Loader,
    pub fit: Fit,
}

impl Holding {
    /// Nothing if the tensors of `policy` are not known.
    pub fn of(policy: &Json, release: Option<Release>, weights: &Model) -> Option<Self> {
        let loader = Loader::of(policy, release);
        let stored = loaded_shapes(&loader, weights);
        let model = architecture::blueprint(policy, &stored)?;
        Some(Self { fit: Fit::of(&model, &stored), model, loader })
    }
}

impl Holdings {
    /// The holding whose model the weights were saved from, as far as their names tell.
    pub fn closest(&self) -> Option<&Holding> {
        let known = self.inference.iter().chain(&self.resume).filter(|holding| !holding.fit.is_foreign);
        known.min_by_key(|holding| holding.fit.missing.len() + holding.fit.misshapen.len())
    }
}

/// Without the statistics that LeRobot 0.3.3 keeps among the weights.
fn loaded_shapes(loader: &Loader, weights: &Model) -> Shapes {
    let learnt = weights.tensors.iter().filter(|(name, _)| !scaling::is_buffer(name));
    loader.shapes(learnt.map(|(name, tensor)| (name, &tensor.shape)))
}
