//! SmolVLA: the first layers of a SmolVLM, and a narrower expert beside them.

use std::collections::BTreeMap;

use super::blueprint::{DecoderSizes, SiglipSizes};
use super::settings::MOST_REPEATS;
use super::{Blueprint, Settings, Shapes};

const VLM: &str = "model.vlm_with_expert.vlm";
const TEXT: &str = "model.vlm_with_expert.vlm.model.text_model";
const VISION: &str = "model.vlm_with_expert.vlm.model.vision_model";
const CONNECTOR: &str = "model.vlm_with_expert.vlm.model.connector.modality_projection.proj";
const EXPERT: &str = "model.vlm_with_expert.lm_expert";

const USUAL_NAME: &str = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct";
const USUAL: Vlm = Vlm {
    text: DecoderSizes { width: 960, queries: 960, keys: 320, hidden: 2560 },
    layers: 32,
    vocabulary: 49280,
    vision: SiglipSizes { width: 768, hidden: 3072, layers: 12, patch: 16, patches: 1024 },
    merged_patches: 12288,
};

/// The sizes in the vision-language model's own config, which a checkpoint does not hold.
struct Vlm {
    text: DecoderSizes,
    layers: u64,
    vocabulary: u64,
    vision: SiglipSizes,
    /// The connector's input width.
    merged_patches: u64,
}

pub fn build(settings: Settings<'_>, stored: &Shapes) -> Option<Blueprint> {
    let is_usual = settings.text("vlm_model_name") == Some(USUAL_NAME);
    let vlm = match Vlm::measure(stored) {
        Some(vlm) if !is_usual || vlm.text.width != USUAL.text.width => vlm,
        _ if is_usual => USUAL,
        _ => return None,
    };
    let layers = match settings.layers("num_vlm_layers")? {
        0 => vlm.layers,
        kept => kept.min(vlm.layers),
    };
    let mut model = Blueprint::default();
    vlm.add_to(&mut model, layers);
    if settings.is_on("load_vlm_weights") && settings.is_on("train_expert_only") {
        // Each load starts from the published model, which training left as it was.
        for part in model.parts.values_mut() {
            part.is_optional = true;
        }
    }

    let multiplier = settings.real("expert_width_multiplier").filter(|multiplier| *multiplier <= 64.0)?;
    let width = (vlm.text.width as f64 * multiplier) as u64;
    let expert = DecoderSizes { width, hidden: (2 * width / 3 * 4).next_multiple_of(256), ..vlm.text };
    let expert_layers = match settings.layers("num_expert_layers")? {
        0 => layers,
        own => own,
    };
    let attends_across = settings.text("attention_mode")?.contains("cross");
    let period = settings.layers("self_attn_every_n_layers")?;
    for index in 0..expert_layers {
        let layer = format!("{EXPERT}.layers.{index}");
        add_layer(&mut model, &layer, expert);
        if attends_across && (period == 0 || index % period != 0) {
            model.weight(&format!("{layer}.self_attn.k_proj"), &[expert.keys, expert.keys]);
            model.weight(&format!("{layer}.self_attn.v_proj"), &[expert.keys, expert.keys]);
        }
    }
    model.weight(&format!("{EXPERT}.norm"), &[width]);

    let action = settings.size("max_action_dim")?;
    model.layer("model.state_proj", &[vlm.text.width, settings.size("max_state_dim")?]);
    model.layer("model.action_in_proj", &[width, action]);
    model.layer("model.action_out_proj", &[action, width]);
    model.layer("model.action_time_mlp_in", &[width, 2 * width]);
    model.layer("model.action_time_mlp_out", &[width, width]);
    Some(model)
}

fn add_layer(model: &mut Blueprint, layer: &str, sizes: DecoderSizes) {
    model.decoder_layer(layer, sizes);
    model.weight(&format!("{layer}.input_layernorm"), &[sizes.width]);
    model.weight(&format!("{layer}.post_attention_layernorm"), &[sizes.width]);
}

impl Vlm {
    /// Takes each size from most of the tensors that have it, so that one odd layer stands out.
    fn measure(stored: &Shapes) -> Option<Self> {
        let side = |root: &str, ending: &str, side: usize| {
            let mut votes = BTreeMap::<u64, usize>::new();
            for (_, shape) in stored.iter().filter(|(name, _)| name.starts_with(root) && name.ends_with(ending)) {
                *votes.entry(*shape.get(side)?).or_default() += 1;
            }
            let (size, _) = votes.into_iter().max_by_key(|(_, count)| *count)?;
            (size <= u64::from(u32::MAX)).then_some(size)
        };
        Some(Self {
            text: DecoderSizes {
                width: side(TEXT, "norm.weight", 0)?,
                queries: side(TEXT, "q_proj.weight", 0)?,
                keys: side(TEXT, "k_proj.weight", 0)?,
                hidden: side(TEXT, "up_proj.weight", 0)?,
            },
            layers: layer_count(stored, &format!("{TEXT}.layers."))?,
            vocabulary: side(VLM, "embed_tokens.weight", 0).or_else(|| side(VLM, "lm_head.weight", 0))?,
            vision: SiglipSizes {
                width: side(VISION, "layer_norm1.weight", 0)?,
                hidden: side(VISION, "fc1.weight", 0)?,
                layers: layer_count(stored, &format!("{VISION}.encoder.layers."))?,
                patch: side(VISION, "patch_embedding.weight", 2)?,
                patches: side(VISION, "position_embedding.weight", 0)?,
            },
            merged_patches: side(CONNECTOR, "weight", 1)?,
        })
    }

    fn add_to(&self, model: &mut Blueprint, layers: u64) {
        let width = self.text.width;
        model.siglip(VISION, self.vision);
        model.weight(CONNECTOR, &[width, self.merged_patches]);
        model.weight(&format!("{TEXT}.embed_tokens"), &[self.vocabulary, width]);
        for index in 0..layers {
            add_layer(model, &format!("{TEXT}.layers.{index}"), self.text);
        }
        model.weight(&format!("{TEXT}.norm"), &[width]);
        model.weight(&format!("{VLM}.lm_head"), &[self.vocabulary, width]).is_optional = true;
    }
}

fn layer_count(stored: &Shapes, prefix: &str) -> Option<u64> {
    let indices = stored.keys().filter_map(|name| name.strip_prefix(prefix)?.split('.').next()?.parse::<u64>().ok());
    indices.filter(|&index| index < MOST_REPEATS).max().map(|last| last + 1)
}
