//! `config.json` and the policy in `train_config.json` are written alike. Where they differ, one was edited.

use super::tensors;
use crate::core::check::Verdict::{self, Error, Unknown, Wrong};
use crate::core::check::facts::{ConfigFile, Subject, features, shape_of};
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;

/// Keys that size a tensor. They are compared only where the weights cannot be held to the config.
const SIZES: [&str; 18] = [
    "dim_model",
    "dim_feedforward",
    "latent_dim",
    "n_obs_steps",
    "vision_backbone",
    "down_dims",
    "kernel_size",
    "diffusion_step_embed_dim",
    "spatial_softmax_num_keypoints",
    "use_film_scale_modulation",
    "max_state_dim",
    "max_action_dim",
    "expert_width_multiplier",
    "paligemma_variant",
    "action_expert_variant",
    "hidden_dim",
    "vqvae_n_embed",
    "vqvae_embedding_dim",
];
/// Keys with which the same weights load and compute something else.
const BEHAVIOUR: [&str; 23] = [
    "n_heads",
    "n_encoder_layers",
    "n_decoder_layers",
    "pre_norm",
    "feedforward_activation",
    "replace_final_stride_with_dilation",
    "resize_shape",
    "crop_shape",
    "crop_ratio",
    "resize_imgs_with_padding",
    "n_groups",
    "gpt_n_head",
    "prediction_type",
    "num_train_timesteps",
    "beta_schedule",
    "num_vlm_layers",
    "num_expert_layers",
    "attention_mode",
    "add_image_special_tokens",
    "min_period",
    "max_period",
    "adapt_to_pi_aloha",
    "use_separate_rgb_encoder_per_camera",
];
/// Without a camera no backbone is built, and these do nothing.
const OF_IMAGES: [&str; 8] = [
    "vision_backbone",
    "spatial_softmax_num_keypoints",
    "replace_final_stride_with_dilation",
    "resize_shape",
    "crop_shape",
    "crop_ratio",
    "resize_imgs_with_padding",
    "use_separate_rgb_encoder_per_camera",
];
const CAMERAS: &str = "input_features";

/// A value that the weights were trained for, and what a change of it does.
struct Setting {
    key: &'static str,
    value: Json,
    if_changed: Verdict,
}

fn settings(policy: &Json, with_sizes: bool) -> Vec<Setting> {
    let is_camera = |feature: &Json| feature["type"].text() == Some("VISUAL");
    let mut cameras = Vec::new();
    let mut widths = Vec::new();
    for (name, feature) in features(policy) {
        if !is_camera(feature) {
            widths.push(format!("{name} {:?}", shape_of(feature)));
        } else if !name.contains("empty_camera") {
            cameras.push(name.clone());
        }
    }
    let mut settings = Vec::new();
    let mut add = |keys: &[&'static str], if_changed| {
        for &key in keys.iter().filter(|key| !cameras.is_empty() || !OF_IMAGES.contains(key)) {
            if let Some(value) = policy.get(key) {
                settings.push(Setting { key, value: value.clone(), if_changed });
            }
        }
    };
    add(&["type"], Error);
    add(&BEHAVIOUR, Wrong);
    if with_sizes {
        add(&SIZES, Error);
    }
    // The other schedules take no bounds.
    if policy["beta_schedule"].text().is_some_and(|schedule| schedule.contains("linear")) {
        add(&["beta_start", "beta_end"], Wrong);
    }
    if policy["input_features"].entries().is_empty() {
        return settings;
    }
    if with_sizes && policy.get("max_state_dim").is_none() {
        widths.sort();
        let value = Json::Text(widths.join(", "));
        settings.push(Setting { key: "input_features, output_features", value, if_changed: Error });
    }
    // ACT gives all cameras one backbone and the same positions; the others take them in order.
    if policy["type"].text() == Some("act") {
        cameras.sort();
    }
    let value = Json::Array(cameras.into_iter().map(Json::Text).collect());
    settings.push(Setting { key: CAMERAS, value, if_changed: Wrong });
    settings
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let with_sizes = !tensors::is_held_to_config(subject);
    let of_same_launch = subject.same_launch().flat_map(|sibling| ConfigFile::BOTH.map(|file| file.policy(sibling)));
    let of_same_launch: Vec<_> = of_same_launch.map(|policy| settings(policy, with_sizes)).collect();
    let mut findings = Vec::new();
    for file in ConfigFile::BOTH {
        let of_other_file = settings(file.other().policy(subject), with_sizes);
        for own in settings(file.policy(subject), with_sizes) {
            let witnesses = of_same_launch.iter().chain([&of_other_file]).flatten();
            let votes: Vec<_> = witnesses.filter(|other| other.key == own.key).map(|other| &other.value).collect();
            let against: Vec<_> = votes.iter().filter(|vote| !vote.same(&own.value)).collect();
            let Some(expected) = against.first() else { continue };
            let key = file.key(own.key);
            let value = own.value.to_string();
            let is_tie = votes.len() == 1;
            if is_tie && file == ConfigFile::Train {
                // `config.json` is the likelier to have been edited, but nothing proves it.
                if subject.checkpoint.resumable && !tensors_tell(own.key, with_sizes) {
                    let issue = Issue::ConfigsDisagree { key, value, other: expected.to_string() };
                    findings.push(file.finding(subject, issue, Unknown));
                }
            } else if (is_tie && !tensors_tell(own.key, with_sizes)) || 2 * against.len() > votes.len() + 1 {
                let asks_for_another_camera =
                    own.key == CAMERAS && own.value.items().iter().any(|camera| !expected.items().contains(camera));
                let verdict = if asks_for_another_camera { Error } else { own.if_changed };
                let issue = Issue::ConfigChanged { key, value, expected: expected.to_string() };
                findings.push(file.finding(subject, issue, verdict));
            }
        }
    }
    findings
}

/// A count of layers shows in the weights, which then say which config is right.
fn tensors_tell(key: &str, with_sizes: bool) -> bool {
    !with_sizes && key.ends_with("_layers")
}
