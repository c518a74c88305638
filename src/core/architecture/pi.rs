//! The pi family from LeRobot 0.4: PaliGemma, and for pi0 and pi05 a Gemma expert beside it.

use super::blueprint::{DecoderSizes, SiglipSizes};
use super::{Blueprint, Settings};

const PALIGEMMA: &str = "model.paligemma_with_expert.paligemma";
const EXPERT: &str = "model.paligemma_with_expert.gemma_expert";
/// Where these two were tied, a file holds only one, and the loader fills the embedding from the head.
pub const HEAD: &str = "model.paligemma_with_expert.paligemma.lm_head.weight";
pub const EMBEDDING: &str = "model.paligemma_with_expert.paligemma.model.language_model.embed_tokens.weight";

const VOCABULARY: u64 = 257_152;
const LAYERS: u64 = 18;
const PATCH: u64 = 14;
const USUAL_IMAGE_SIDE: u64 = 224;

pub fn pi0(settings: Settings<'_>) -> Option<Blueprint> {
    let mut model = paligemma(settings, settings.sizes("image_resolution"))?;
    let width = add_expert(&mut model, settings, add_norm)?;
    model.layer("model.state_proj", &[width, settings.size("max_state_dim")?]);
    model.layer("model.action_time_mlp_in", &[width, 2 * width]);
    model.layer("model.action_time_mlp_out", &[width, width]);
    Some(model)
}

pub fn pi05(settings: Settings<'_>) -> Option<Blueprint> {
    let mut model = paligemma(settings, settings.sizes("image_resolution"))?;
    let width = add_expert(&mut model, settings, add_adaptive_norm)?;
    model.layer("model.time_mlp_in", &[width, width]);
    model.layer("model.time_mlp_out", &[width, width]);
    model.switched = &["model.proprio_history_proj."];
    if settings.is_on("use_proprioceptive_memory") {
        let text = gemma(settings.text("paligemma_variant")?)?;
        model.layer("model.proprio_history_proj", &[text.width, settings.size("max_state_dim")?]);
    }
    Some(model)
}

/// PaliGemma alone, whose head predicts the actions' tokens.
pub fn pi0_fast(settings: Settings<'_>) -> Option<Blueprint> {
    let mut model = paligemma(settings, None)?;
    model.parts.get_mut(HEAD)?.is_optional = false;
    Some(model)
}

fn paligemma(settings: Settings<'_>, resolution: Option<Vec<u64>>) -> Option<Blueprint> {
    let mut model = Blueprint::default();
    let text = gemma(settings.text("paligemma_variant")?)?;
    let side = resolution.map_or(USUAL_IMAGE_SIDE, |sides| sides[0]);
    let vision = SiglipSizes { width: 1152, hidden: 4304, layers: 27, patch: PATCH, patches: (side / PATCH).pow(2) };
    model.siglip(&format!("{PALIGEMMA}.model.vision_tower"), vision);
    model.layer(&format!("{PALIGEMMA}.model.multi_modal_projector.linear"), &[2048, vision.width]);
    model.parameter(EMBEDDING, &[VOCABULARY, text.width]);
    model.parameter(HEAD, &[VOCABULARY, text.width]).is_optional = true;
    add_gemma(&mut model, &format!("{PALIGEMMA}.model.language_model"), text, add_norm);
    Some(model)
}

type AddNorm = fn(&mut Blueprint, &str, u64);

/// Gives the expert's width.
fn add_expert(model: &mut Blueprint, settings: Settings<'_>, add_norm: AddNorm) -> Option<u64> {
    let expert = gemma(settings.text("action_expert_variant")?)?;
    add_gemma(model, &format!("{EXPERT}.model"), expert, add_norm);
    model.weight(&format!("{EXPERT}.lm_head"), &[VOCABULARY, expert.width]).is_optional = true;
    let action = settings.size("max_action_dim")?;
    model.layer("model.action_in_proj", &[expert.width, action]);
    model.layer("model.action_out_proj", &[action, expert.width]);
    Some(expert.width)
}

fn gemma(variant: &str) -> Option<DecoderSizes> {
    let (width, hidden) = match variant {
        "gemma_300m" => (1024, 4096),
        "gemma_2b" => (2048, 16384),
        _ => return None,
    };
    Some(DecoderSizes { width, hidden, queries: 2048, keys: 256 })
}

fn add_gemma(model: &mut Blueprint, root: &str, sizes: DecoderSizes, add_norm: AddNorm) {
    for index in 0..LAYERS {
        let layer = format!("{root}.layers.{index}");
        model.decoder_layer(&layer, sizes);
        add_norm(model, &format!("{layer}.input_layernorm"), sizes.width);
        add_norm(model, &format!("{layer}.post_attention_layernorm"), sizes.width);
    }
    add_norm(model, &format!("{root}.norm"), sizes.width);
}

/// Gemma scales by one plus the weight.
fn add_norm(model: &mut Blueprint, layer: &str, width: u64) {
    model.weight(layer, &[width]).may_be_zero = true;
}

fn add_adaptive_norm(model: &mut Blueprint, layer: &str, width: u64) {
    model.layer(&format!("{layer}.dense"), &[3 * width, width]).may_be_zero = true;
}
