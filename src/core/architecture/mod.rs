//! The tensors that LeRobot builds from a policy's config, and how it loads a file into them.
//! `decoder` does the same for transformers.

mod act;
mod blueprint;
mod decoder;
mod diffusion;
mod fit;
mod loader;
mod pi;
mod resnet;
mod settings;
mod smolvla;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use blueprint::{Blueprint, Part};
pub use decoder::Decoder;
pub use fit::Fit;
pub use loader::{Loader, Strictness};
use settings::Settings;

use super::json::Json;

/// The shape of each tensor, by name.
pub type Shapes = BTreeMap<String, Vec<u64>>;

/// The model that `policy` describes. Nothing for a policy that is not described here, or a config that lacks a size.
///
/// `stored` gives the sizes that come from outside the config, which are those of SmolVLA's language model.
pub fn blueprint(policy: &Json, stored: &Shapes) -> Option<Blueprint> {
    let settings = Settings(policy);
    match policy["type"].text()? {
        "act" => act::build(settings),
        "diffusion" => diffusion::build(settings),
        "smolvla" => smolvla::build(settings, stored),
        "pi0" => pi::pi0(settings),
        "pi05" => pi::pi05(settings),
        "pi0_fast" => pi::pi0_fast(settings),
        _ => None,
    }
}

/// ACT's variational encoder runs in training alone.
pub fn serves_inference(tensor: &str) -> bool {
    !tensor.contains("vae_encoder") || tensor.contains("vqvae")
}
