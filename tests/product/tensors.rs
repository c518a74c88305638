//! Weights, adapters and optimizer state, held to their configs without a neighbour to ask.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const WEIGHTS: &str = "pretrained_model/model.safetensors";
const CONFIG: &str = "pretrained_model/config.json";
const TRAIN_CONFIG: &str = "pretrained_model/train_config.json";
const GROUPS: &str = "training_state/optimizer_param_groups.json";
const ADAPTER: &str = "pretrained_model/adapter_model.safetensors";
const ADAPTER_CONFIG: &str = "pretrained_model/adapter_config.json";
const LINEAR: &str = "model.decoder.layers.0.linear1.weight";

/// A change to a step's folder, the code that it must give (or none), and the two verdicts.
type Case = (fn(&Path), &'static str, [&'static str; 2]);

fn only_checkpoint() -> (TempDir, PathBuf) {
    let (folder, run) = workspace();
    for step in ["000100", "000200"] {
        fs::remove_dir_all(run.join("checkpoints").join(step)).unwrap();
    }
    (folder, run.join("checkpoints/000300"))
}

/// The demo's weights become the base of a rank-4 adapter on the decoder's first linear layer.
fn only_adapter() -> (TempDir, PathBuf) {
    let (folder, step) = only_checkpoint();
    let base = folder.path().join("base");
    copy(&step.join("pretrained_model"), &base);
    fs::remove_file(step.join(WEIGHTS)).unwrap();
    let matrix = |name: &str, shape: Vec<u64>, value: f32| {
        let bytes = value.to_le_bytes().repeat(shape.iter().product::<u64>() as usize);
        (format!("base_model.model.model.decoder.layers.0.linear1.{name}.weight"), "F32".to_owned(), shape, bytes)
    };
    write_tensors(&step.join(ADAPTER), &[matrix("lora_A", vec![4, 16], 0.1), matrix("lora_B", vec![32, 4], 0.0)]);
    write_tensors(&step.join("training_state/optimizer_state.safetensors"), &[]);
    let adapter = json!({
        "peft_type": "LORA", "base_model_name_or_path": "base", "r": 4, "lora_alpha": 16,
        "target_modules": ["decoder.layers.0.linear1"],
    });
    write(&step.join(ADAPTER_CONFIG), adapter.to_string());
    set_in_both(&step, "use_peft", json!(true));
    set_in_both(&step, "pretrained_path", json!("base"));
    edit_json(&step.join(TRAIN_CONFIG), |config| config["peft"] = json!({ "r": 4, "lora_alpha": 16 }));
    (folder, step)
}

fn set(step: &Path, file: &str, key: &str, value: Value) {
    edit_json(&step.join(file), |config| match file {
        TRAIN_CONFIG => config["policy"][key] = value,
        GROUPS => config[0][key] = value,
        _ => config[key] = value,
    });
}

fn set_in_both(step: &Path, key: &str, value: Value) {
    set(step, CONFIG, key, value.clone());
    set(step, TRAIN_CONFIG, key, value);
}

fn change(file: &Path, name: &str, change: impl Fn(&mut Tensor)) {
    edit_tensors(file, |all| all.iter_mut().filter(|tensor| tensor.0.contains(name)).for_each(change));
}

fn remove(file: &Path, name: &str) {
    edit_tensors(file, |all| all.retain(|tensor| !tensor.0.contains(name)));
}

fn judge(path: &Path) -> (Vec<String>, [Value; 2]) {
    age(path);
    let judged = trainscope!("check", path, "--json").json()["checkpoints"][0].take();
    let codes = list(&judged["findings"]).iter().map(|finding| finding["code"].as_str().unwrap().to_owned());
    (codes.collect(), [judged["inference"].clone(), judged["resume"].clone()])
}

fn assert_cases(prepare: fn() -> (TempDir, PathBuf), cases: &[Case]) {
    for (index, (edit, code, expected)) in cases.iter().enumerate() {
        let (_folder, step) = prepare();
        edit(&step);
        let (codes, verdicts) = judge(&step);
        assert_eq!(verdicts, *expected, "case {index}: {codes:?}");
        let is_found = if code.is_empty() { codes.is_empty() } else { codes.iter().any(|own| own == code) };
        assert!(is_found, "case {index}: {codes:?}");
    }
}

#[test]
fn the_weights_tell_which_config_was_edited() {
    let cases: [Case; 8] = [
        (|step| set(step, CONFIG, "latent_dim", json!(8)), "config_changed", ["error", "ok"]),
        (|step| set(step, TRAIN_CONFIG, "latent_dim", json!(8)), "config_changed", ["ok", "error"]),
        (|step| set_in_both(step, "dim_feedforward", json!(64)), "tensor_shape", ["error", "error"]),
        (|step| set(step, CONFIG, "n_decoder_layers", json!(2)), "config_changed", ["wrong", "ok"]),
        (|step| set(step, TRAIN_CONFIG, "use_vae", json!(false)), "optimizer_parameters", ["ok", "error"]),
        (|step| set(step, CONFIG, "use_vae", json!(false)), "", ["ok", "ok"]),
        (|step| set(step, CONFIG, "n_vae_encoder_layers", json!(3)), "", ["ok", "ok"]),
        (|step| set(step, CONFIG, "vision_backbone", json!("resnet50")), "", ["ok", "ok"]),
    ];
    assert_cases(only_checkpoint, &cases);
}

#[test]
fn damaged_weights_are_found_without_a_neighbour() {
    let cases: [Case; 8] = [
        (|step| change(&step.join(WEIGHTS), "", |own| own.0.replace_range(..6, "")), "tensor_misnamed", ["wrong"; 2]),
        (|step| remove(&step.join(WEIGHTS), LINEAR), "tensor_missing", ["wrong", "wrong"]),
        (|step| remove(&step.join(WEIGHTS), "vae_encoder_cls"), "tensor_missing", ["ok", "wrong"]),
        (|step| remove(&step.join(WEIGHTS), "vae_encoder_pos_enc"), "", ["ok", "ok"]),
        (|step| change(&step.join(WEIGHTS), "", |own| own.0.insert_str(0, "module.")), "tensor_misnamed", ["wrong"; 2]),
        (|step| change(&step.join(WEIGHTS), LINEAR, |own| own.3[900..1400].fill(0)), "tensor_zeroed", ["wrong"; 2]),
        (|step| change(&step.join(WEIGHTS), "in_proj_bias", |own| own.3.fill(0)), "", ["ok", "ok"]),
        (|step| change(&step.join(WEIGHTS), LINEAR, |own| own.1 = "I32".into()), "tensor_narrowed", ["wrong"; 2]),
    ];
    assert_cases(only_checkpoint, &cases);
}

#[test]
fn optimizer_groups_need_their_keys_and_types() {
    let cases: [Case; 4] = [
        (|step| set(step, GROUPS, "weight_decay", json!(0)), "state_key", ["ok", "error"]),
        (|step| set(step, GROUPS, "initial_lr", json!(0.1)), "state_key", ["ok", "error"]),
        (|step| set(step, GROUPS, "betas", json!([0.9])), "state_key", ["ok", "error"]),
        (|step| set(step, GROUPS, "lr", json!(1e-5)), "", ["ok", "ok"]),
    ];
    assert_cases(only_checkpoint, &cases);
}

#[test]
fn an_adapter_is_held_to_its_config_and_its_base() {
    fn base(step: &Path) -> PathBuf {
        step.ancestors().nth(5).unwrap().join("base/model.safetensors")
    }
    let cases: [Case; 9] = [
        (|_| (), "", ["ok", "ok"]),
        (|step| set(step, ADAPTER_CONFIG, "r", json!(8)), "config_changed", ["error", "error"]),
        (|step| set(step, ADAPTER_CONFIG, "lora_alpha", json!(4)), "config_changed", ["wrong", "wrong"]),
        (|step| set(step, ADAPTER_CONFIG, "target_modules", json!(r".*\.decoder\..*linear1")), "", ["ok", "ok"]),
        (|step| set(step, ADAPTER_CONFIG, "modules_to_save", json!(["action_head"])), "tensor_refused", ["error"; 2]),
        (|step| remove(&step.join(ADAPTER), "lora_B"), "tensor_missing", ["wrong", "wrong"]),
        (|step| change(&step.join(ADAPTER), "lora_A", |own| own.3.fill(0)), "tensor_zeroed", ["wrong", "wrong"]),
        (|step| remove(&base(step), LINEAR), "tensor_missing", ["wrong", "wrong"]),
        (|step| change(&base(step), LINEAR, |own| own.2.reverse()), "tensor_shape", ["error", "error"]),
    ];
    assert_cases(only_adapter, &cases);
}

#[test]
fn a_download_of_another_policy_is_never_ok() {
    let download = |policy: &str, cut: bool| {
        let (folder, step) = only_checkpoint();
        let model = folder.path().join("download");
        fs::rename(step.join("pretrained_model"), &model).unwrap();
        fs::remove_file(model.join("train_config.json")).unwrap();
        let saved = read_json(&model.join("config.json"));
        let mut config = json!({ "type": policy, "pretrained_path": null });
        for key in ["input_features", "output_features", "normalization_mapping"] {
            config[key] = saved[key].clone();
        }
        if policy == "tdmpc" {
            // LeRobot refuses a TD-MPC config that scales its actions in any other way.
            config["normalization_mapping"]["ACTION"] = json!("MIN_MAX");
        }
        write(&model.join("config.json"), config.to_string());
        if policy == "pi0" {
            edit_json(&model.join("policy_preprocessor.json"), |pipeline| {
                let tokenizer = json!({ "tokenizer_name": "google/paligemma-3b-pt-224", "max_length": 48 });
                let steps = pipeline["steps"].as_array_mut().unwrap();
                steps.insert(2, json!({ "registry_name": "pi0_new_line_processor", "config": {} }));
                steps.insert(3, json!({ "registry_name": "tokenizer_processor", "config": tokenizer }));
            });
        }
        if cut {
            let weights = model.join("model.safetensors");
            write(&weights, &fs::read(&weights).unwrap()[..20_000]);
        }
        judge(&model)
    };
    for (policy, cut, code, verdict) in [
        ("tdmpc", false, "tensors_unverified", "unknown"),
        ("tdmpc", true, "weights_unusable", "error"),
        ("pi0", true, "weights_skipped", "wrong"),
    ] {
        let (codes, [inference, _]) = download(policy, cut);
        assert!(codes.iter().any(|own| own == code) && inference == verdict, "{policy}: {inference} {codes:?}");
        assert!(!codes.iter().any(|own| own == "config_refused"), "{policy}: {codes:?}");
    }
}
