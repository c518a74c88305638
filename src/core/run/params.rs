//! Which values of a `train_config.json` are worth a card. A missing or null value has no row.

use crate::core::json::Json;

pub struct Group {
    /// Stable in JSON output; `train_group_<id>` is the key of its title.
    pub id: &'static str,
    /// A prefix and the keys below it. `*` stands for every key.
    rows: &'static [(&'static str, &'static str)],
}

const POLICY_DETAILS: &str = "pretrained_path n_obs_steps horizon \
    n_heads dim_feedforward n_encoder_layers n_decoder_layers use_vae latent_dim dropout temporal_ensemble_coeff \
    down_dims noise_scheduler_type num_train_timesteps beta_schedule prediction_type crop_shape \
    n_action_pred_token action_chunk_size n_vqvae_training_steps vqvae_n_embed vqvae_embedding_dim gpt_n_layer gpt_n_head gpt_hidden_dim \
    vlm_model_name load_vlm_weights num_vlm_layers num_expert_layers expert_width_multiplier attention_mode num_steps \
    paligemma_variant action_expert_variant text_tokenizer_name action_tokenizer_name max_action_tokens \
    base_model_path embodiment_tag tune_llm tune_visual tune_projector tune_diffusion_model num_inference_timesteps \
    tokenizer_name hidden_size depth num_heads action_mode num_denoising_steps freeze_language_encoder \
    num_inference_steps tokenizer_max_length max_state_dim max_action_dim freeze_vision_encoder train_expert_only \
    use_relative_actions gradient_checkpointing \
    model_name num_classes vision_encoder_name discount num_critics actor_lr critic_lr utd_ratio online_steps \
    dtype device use_amp";

const GROUPS: [Group; 11] = [
    Group { id: "train", rows: &[("", "steps batch_size save_freq seed num_workers")] },
    Group { id: "policy", rows: &[("policy", "type dim_model chunk_size n_action_steps vision_backbone kl_weight")] },
    Group { id: "optimizer", rows: &[("optimizer", "type lr weight_decay grad_clip_norm")] },
    Group { id: "dataset", rows: &[("dataset", "repo_id root eval_split episodes")] },
    Group { id: "model", rows: &[("policy", POLICY_DETAILS)] },
    Group { id: "reward_model", rows: &[("reward_model", "type model_name num_classes hidden_dim")] },
    Group { id: "scheduler", rows: &[("scheduler", "*")] },
    Group { id: "peft", rows: &[("peft", "*")] },
    Group { id: "ema", rows: &[("ema", "*")] },
    Group { id: "features", rows: &[("policy.input_features", "*"), ("policy.output_features", "*")] },
    Group {
        id: "logging",
        rows: &[
            ("", "job_name output_dir log_freq eval_freq env_eval_freq eval_steps"),
            ("wandb", "enable project mode run_id"),
            ("trackio", "enable project run_name space_id"),
        ],
    },
];

pub struct Card<'a> {
    pub group: &'static str,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub label: &'a str,
    pub value: &'a Json,
    /// Steps are shown with thousands separators.
    pub counts_steps: bool,
}

pub fn cards(config: &Json) -> Vec<Card<'_>> {
    let card = |group: &Group| Card {
        group: group.id,
        rows: group.rows.iter().flat_map(|&(prefix, keys)| rows(config, prefix, keys)).collect(),
    };
    GROUPS.iter().map(card).filter(|card| !card.rows.is_empty()).collect()
}

fn rows<'a>(config: &'a Json, prefix: &str, keys: &'static str) -> Vec<Row<'a>> {
    let section = if prefix.is_empty() { config } else { config.at(prefix) };
    let values: Vec<(&str, &Json)> = match keys {
        "*" => section.entries().iter().map(|(key, value)| (key.as_str(), value)).collect(),
        _ => keys.split_whitespace().map(|key| (key, &section[key])).collect(),
    };
    (values.into_iter().filter(|(_, value)| !value.is_null()))
        .map(|(label, value)| Row {
            label,
            value,
            counts_steps: prefix.is_empty() && matches!(label, "steps" | "save_freq"),
        })
        .collect()
}
