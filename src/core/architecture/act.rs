//! ACT: a transformer over image features, with a variational encoder for training. It is alike in all releases.

use super::resnet::{Norm, ResNet};
use super::{Blueprint, Settings};

const BACKBONE: &str = "model.backbone";
const SWITCHED: &[&str] = &[
    "model.encoder.norm.",
    "model.encoder_robot_state_input_proj.",
    "model.encoder_env_state_input_proj.",
    "model.encoder_img_feat_input_proj.",
];

struct Transformer {
    width: u64,
    hidden: u64,
    norms_first: bool,
}

pub fn build(settings: Settings<'_>) -> Option<Blueprint> {
    let mut model = Blueprint { switched: SWITCHED, ..Blueprint::default() };
    let width = settings.size("dim_model")?;
    let transformer =
        Transformer { width, hidden: settings.size("dim_feedforward")?, norms_first: settings.flag("pre_norm")? };
    let chunk = settings.size("chunk_size")?;
    let latent = settings.size("latent_dim")?;
    let action = settings.action_width()?;

    if settings.flag("use_vae")? {
        transformer.encoder(&mut model, "model.vae_encoder", settings.layers("n_vae_encoder_layers")?);
        model.weight("model.vae_encoder_cls_embed", &[1, width]);
        model.layer("model.vae_encoder_action_input_proj", &[width, action]);
        model.layer("model.vae_encoder_latent_output_proj", &[2 * latent, width]);
        let mut tokens = 1 + chunk;
        if let Some(state) = settings.state_width() {
            model.layer("model.vae_encoder_robot_state_input_proj", &[width, state]);
            tokens += 1;
        }
        model.buffer("model.vae_encoder_pos_enc", &[1, tokens, width]).is_optional = true;
    }
    if !settings.cameras()?.is_empty() {
        let resnet = ResNet::named(settings.text("vision_backbone")?)?;
        resnet.add_to(&mut model, BACKBONE, ["conv1", "bn1", "layer1", "layer2", "layer3", "layer4"], Norm::Frozen);
        model.layer("model.encoder_img_feat_input_proj", &[width, resnet.channels(), 1, 1]);
    }
    model.layer("model.encoder_latent_input_proj", &[width, latent]);
    let mut tokens = 1;
    if let Some(state) = settings.state_width() {
        model.layer("model.encoder_robot_state_input_proj", &[width, state]);
        tokens += 1;
    }
    if let Some(environment) = settings.environment_width() {
        model.layer("model.encoder_env_state_input_proj", &[width, environment]);
        tokens += 1;
    }
    model.weight("model.encoder_1d_feature_pos_embed", &[tokens, width]);
    transformer.encoder(&mut model, "model.encoder", settings.layers("n_encoder_layers")?);
    transformer.decoder(&mut model, settings.layers("n_decoder_layers")?);
    model.weight("model.decoder_pos_embed", &[chunk, width]);
    model.layer("model.action_head", &[action, width]);

    let in_backbone = model.parameters().filter(|(name, _)| name.starts_with(BACKBONE)).count();
    model.groups = Some(vec![model.parameters().count() - in_backbone, in_backbone]);
    Some(model)
}

impl Transformer {
    fn encoder(&self, model: &mut Blueprint, root: &str, layers: u64) {
        for index in 0..layers {
            self.layer(model, &format!("{root}.layers.{index}"));
        }
        if self.norms_first {
            model.layer(&format!("{root}.norm"), &[self.width]);
        }
    }

    fn decoder(&self, model: &mut Blueprint, layers: u64) {
        for index in 0..layers {
            let layer = format!("model.decoder.layers.{index}");
            self.layer(model, &layer);
            self.attention(model, &format!("{layer}.multihead_attn"));
            model.layer(&format!("{layer}.norm3"), &[self.width]);
        }
        model.layer("model.decoder.norm", &[self.width]);
    }

    fn layer(&self, model: &mut Blueprint, layer: &str) {
        self.attention(model, &format!("{layer}.self_attn"));
        model.layer(&format!("{layer}.linear1"), &[self.hidden, self.width]);
        model.layer(&format!("{layer}.linear2"), &[self.width, self.hidden]);
        model.layer(&format!("{layer}.norm1"), &[self.width]);
        model.layer(&format!("{layer}.norm2"), &[self.width]);
    }

    fn attention(&self, model: &mut Blueprint, layer: &str) {
        model.parameter(&format!("{layer}.in_proj_weight"), &[3 * self.width, self.width]);
        model.parameter(&format!("{layer}.in_proj_bias"), &[3 * self.width]);
        model.layer(&format!("{layer}.out_proj"), &[self.width, self.width]);
    }
}
