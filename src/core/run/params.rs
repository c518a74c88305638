//! Which values of a config are worth a card. A missing or null value has no row.

use super::Config;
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

/// Each family of models has its own names for the same few things.
const MODEL_DETAILS: &str = "model_type architectures vocab_size hidden_size n_embd d_model dim \
    num_hidden_layers n_layer n_layers num_layers encoder_layers decoder_layers num_decoder_layers \
    num_attention_heads n_head n_heads num_heads num_key_value_heads head_dim intermediate_size n_inner d_ff \
    num_experts num_local_experts n_routed_experts num_experts_per_tok \
    max_position_embeddings n_positions sliding_window rope_theta hidden_act activation_function \
    attention_dropout attention_probs_dropout_prob hidden_dropout_prob attn_pdrop resid_pdrop embd_pdrop dropout \
    dropout_rate tie_word_embeddings dtype torch_dtype transformers_version";

/// For a `Trainer`'s arguments, with those that TRL adds, and the sections that are joined to them.
const GROUPS_OF_TRANSFORMERS: [Group; 8] = [
    Group {
        id: "train",
        rows: &[
            (
                "",
                "max_steps num_train_epochs per_device_train_batch_size gradient_accumulation_steps seed data_seed \
                label_smoothing_factor neftune_noise_alpha loss_type beta num_generations",
            ),
            ("distributed_state", "num_processes"),
        ],
    },
    Group {
        id: "optimizer",
        rows: &[(
            "",
            "optim learning_rate lr_scheduler_type warmup_steps warmup_ratio weight_decay adam_beta1 adam_beta2 \
            adam_epsilon max_grad_norm optim_args",
        )],
    },
    Group {
        id: "dataset",
        rows: &[(
            "",
            "dataset_text_field max_length max_seq_length max_prompt_length max_completion_length packing \
            completion_only_loss assistant_only_loss eos_token pad_token",
        )],
    },
    Group {
        id: "peft",
        rows: &[(
            "adapter_config",
            "peft_type base_model_name_or_path task_type r lora_alpha lora_dropout target_modules modules_to_save \
            bias use_rslora use_dora num_virtual_tokens peft_version",
        )],
    },
    Group {
        id: "model",
        rows: &[
            ("config", MODEL_DETAILS),
            ("config.text_config", "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size"),
            ("config.rope_parameters", "rope_type rope_theta"),
            ("config.quantization_config", "quant_method bits"),
        ],
    },
    Group {
        id: "memory",
        rows: &[("", "bf16 fp16 tf32 gradient_checkpointing torch_compile use_liger_kernel dataloader_num_workers")],
    },
    Group {
        id: "generation",
        rows: &[(
            "generation_config",
            "bos_token_id eos_token_id pad_token_id do_sample temperature top_k top_p num_beams repetition_penalty \
            max_length max_new_tokens",
        )],
    },
    Group {
        id: "logging",
        rows: &[(
            "",
            "run_name output_dir logging_steps eval_strategy evaluation_strategy eval_steps save_strategy save_steps \
            save_total_limit load_best_model_at_end metric_for_best_model report_to hub_model_id",
        )],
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

pub fn cards(config: &Config) -> Vec<Card<'_>> {
    let groups: &[Group] = if config.joined_from.is_empty() { &GROUPS } else { &GROUPS_OF_TRANSFORMERS };
    let config = config.json();
    let card = |group: &Group| Card {
        group: group.id,
        rows: group.rows.iter().flat_map(|&(prefix, keys)| rows(config, prefix, keys)).collect(),
    };
    groups.iter().map(card).filter(|card| !card.rows.is_empty()).collect()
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
            counts_steps: prefix.is_empty() && matches!(label, "steps" | "save_freq" | "max_steps" | "save_steps"),
        })
        .collect()
}
