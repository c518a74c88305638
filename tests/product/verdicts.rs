//! Verdicts by evidence: the release's own rules, the loss, and what an OK rests on.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const CONFIG: &str = "config.json";
const TRAIN_CONFIG: &str = "train_config.json";
const PREPROCESSOR: &str = "policy_preprocessor.json";

/// A model on its own, with no training config and no neighbours.
fn download() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let model = folder.path().join("download");
    copy(&demo("outputs/train/v071_base/checkpoints/000300/pretrained_model"), &model);
    fs::remove_file(model.join(TRAIN_CONFIG)).unwrap();
    (folder, model)
}

fn models(run: &Path) -> Vec<PathBuf> {
    folders(&run.join("checkpoints")).iter().map(|step| step.join("pretrained_model")).collect()
}

fn report(path: &Path) -> Value {
    age(path);
    trainscope!("check", path, "--json").json()
}

fn verdicts(report: &Value, purpose: &str) -> Vec<String> {
    list(&report["checkpoints"]).iter().map(|checked| checked[purpose].as_str().unwrap().to_owned()).collect()
}

fn has(holder: &Value, key: &str, code: &str) -> bool {
    list(&holder[key]).iter().any(|one| one["code"] == code)
}

#[test]
fn a_lone_model_is_held_to_its_release() {
    type Edit = fn(&mut Value);
    let cases: [(&str, &str, &str, Edit); 9] = [
        ("config_unknown_key", "error", CONFIG, |config| config["n_action_step"] = json!(5)),
        ("config_bad_value", "error", CONFIG, |config| config["n_action_steps"] = json!(5.0)),
        ("config_refused", "error", CONFIG, |config| config["device"] = json!("gpu")),
        ("config_refused", "error", CONFIG, |config| config["n_heads"] = json!(3)),
        ("type_of_plugin", "unknown", CONFIG, |config| config["type"] = json!("my_policy")),
        ("processor_step_missing", "error", PREPROCESSOR, |own| drop(own["steps"].as_array_mut().unwrap().remove(0))),
        ("processor_step_of_plugin", "unknown", PREPROCESSOR, |own| own["steps"][1]["registry_name"] = json!("crop")),
        ("config_unknown_key", "error", PREPROCESSOR, |own| own["steps"][3]["config"]["clip"] = json!(5)),
        ("mode_differs", "wrong", PREPROCESSOR, |own| {
            own["steps"][3]["config"]["norm_map"]["STATE"] = json!("IDENTITY")
        }),
    ];
    for (code, verdict, file, edit) in cases {
        let (_folder, model) = download();
        edit_json(&model.join(file), edit);
        let checked = &report(&model)["checkpoints"][0];
        assert!(has(checked, "findings", code) && checked["inference"] == verdict, "{code}: {checked:#}");
        assert_eq!(trainscope!("check", model, "--for", "inference").status, 1, "{code}");
    }
}

#[test]
fn what_is_rightly_edited_for_the_robot_stays_ok_and_names_its_evidence() {
    let (_folder, model) = download();
    edit_json(&model.join(CONFIG), |config| {
        config["n_action_steps"] = json!(1);
        config["temporal_ensemble_coeff"] = json!(0.01);
        config["device"] = json!("cuda:1");
        config["normalization_mapping"]["STATE"] = json!("MIN_MAX");
    });
    let checked = &report(&model)["checkpoints"][0];
    assert_eq!(checked["inference"], "ok", "{checked:#}");
    assert!(["release", "tensors", "values"].iter().all(|code| has(checked, "checked", code)));
    assert!(["settings", "loss"].iter().all(|code| has(checked, "unchecked", code)));
}

#[test]
fn a_forks_key_is_an_error_and_a_newer_release_is_no_alarm() {
    let (_folder, run) = workspace();
    for model in models(&run) {
        edit_json(&model.join(TRAIN_CONFIG), |config| config["policy"]["use_force_sensor"] = json!(true));
    }
    assert_eq!(verdicts(&report(&run), "resume"), ["error"; 3]);
    for model in models(&run) {
        edit_json(&model.join(TRAIN_CONFIG), |config| config["profiler"] = json!(null));
    }
    let newer = report(&run);
    assert_eq!(verdicts(&newer, "resume"), ["ok"; 3]);
    assert!(has(&newer["checkpoints"][0], "findings", "release_newer"));
}

#[test]
fn a_resume_is_validated_again_and_takes_its_modes_from_the_training_config() {
    let (_folder, run) = workspace();
    let [first, second, _] = &models(&run)[..] else { panic!("three checkpoints") };
    edit_json(&first.join(TRAIN_CONFIG), |config| config["policy"]["push_to_hub"] = json!(true));
    edit_json(&second.join(TRAIN_CONFIG), |config| {
        config["policy"]["normalization_mapping"]["STATE"] = json!("MIN_MAX")
    });
    let report = report(&run);
    assert_eq!(verdicts(&report, "inference"), ["ok"; 3]);
    assert_eq!(verdicts(&report, "resume"), ["error", "wrong", "ok"]);
}

/// Replaces the run's log with one whose loss is multiplied by 500 at the given steps.
fn log_with_leap(run: &Path, steps: std::ops::RangeInclusive<u64>) {
    let line = |step: u64| {
        let loss = if steps.contains(&step) { 200.0 } else { 0.4 };
        format!(
            "INFO 2026-03-01 10:00:{:02} ot_train.py:641 step:{step} smpl:8 ep:1 epch:0.1 loss:{loss:.3}\n",
            step / 10
        )
    };
    write(&run.join("train.log"), (10..=300).step_by(10).map(line).collect::<String>());
}

#[test]
fn a_checkpoint_after_a_lasting_leap_is_wrong_and_gets_no_robot_command() {
    let (_folder, run) = workspace();
    log_with_leap(&run, 200..=200);
    assert_eq!(verdicts(&report(&run), "inference"), ["ok"; 3]);
    log_with_leap(&run, 250..=300);
    let report = report(&run);
    assert_eq!(verdicts(&report, "inference"), ["ok", "ok", "wrong"]);
    assert_eq!((&report["last_sound"], &report["checkpoints"][2]["commands"]), (&json!(200), &json!([])));

    let mut screen = Screen::open(&[&run]);
    screen.expect("The last sound checkpoint is that of step 200.");
    screen.click("Checkpoints");
    screen.expect("The training loss at the time of the save");
    assert!(!screen.shows("lerobot-rollout"));
}

#[test]
fn without_a_log_the_weights_growth_tells() {
    let (_folder, run) = workspace();
    fs::remove_file(run.join("train.log")).unwrap();
    for model in &models(&run)[1..] {
        edit_tensors(&model.join("model.safetensors"), |tensors| {
            for value in tensors.iter_mut().flat_map(|tensor| tensor.3.as_chunks_mut::<4>().0) {
                *value = (f32::from_le_bytes(*value) * 30.0).to_le_bytes();
            }
        });
    }
    let report = report(&run);
    assert_eq!(verdicts(&report, "inference"), ["ok", "wrong", "wrong"]);
    assert!(has(&report["checkpoints"][2], "findings", "weights_grew"));
}

/// The download becomes the base of a lone adapter, with matrices for `linear1` of the decoder.
fn adapter(targets: &[&str], name: fn(&str) -> String) -> (TempDir, PathBuf) {
    let (folder, base) = download();
    let model = folder.path().join("adapter");
    copy(&base, &model);
    fs::remove_file(model.join("model.safetensors")).unwrap();
    edit_json(&model.join(CONFIG), |config| config["use_peft"] = json!(true));
    let config = json!({ "peft_type": "LORA", "base_model_name_or_path": base, "r": 4, "target_modules": targets });
    write(&model.join("adapter_config.json"), config.to_string());
    let matrix = |side: &str, rows: u64, columns: u64| {
        let saved = format!("base_model.model.model.decoder.layers.0.linear1.lora_{side}.weight");
        (name(&saved), "F32".to_owned(), vec![rows, columns], 0.1f32.to_le_bytes().repeat((rows * columns) as usize))
    };
    write_tensors(&model.join("adapter_model.safetensors"), &[matrix("A", 4, 16), matrix("B", 32, 4)]);
    (folder, model)
}

#[test]
fn an_adapter_whose_matrices_peft_passes_over_is_wrong() {
    type Name = fn(&str) -> String;
    let cases: [(Name, &str); 4] = [
        (|saved| saved.to_owned(), "ok"),
        (|saved| saved.replace("base_model.model.", ""), "wrong"),
        (|saved| saved.replace(".weight", ".default.weight"), "wrong"),
        (|saved| format!("module.{saved}"), "wrong"),
    ];
    for (name, verdict) in cases {
        let (_folder, model) = adapter(&["decoder.layers.0.linear1"], name);
        let checked = &report(&model)["checkpoints"][0];
        assert_eq!(checked["inference"], verdict, "{checked:#}");
        assert_eq!(has(checked, "findings", "tensor_misnamed"), verdict == "wrong", "{checked:#}");
    }
}

#[test]
fn the_adapters_own_name_in_its_tensors_loads_from_peft_0_21() {
    let (_folder, model) = adapter(&["decoder.layers.0.linear1"], |saved| saved.replace(".weight", ".default.weight"));
    for (version, verdict) in [("0.20.0", "wrong"), ("0.21.0", "ok"), ("1.0.0.dev0", "ok")] {
        edit_json(&model.join("adapter_config.json"), |config| config["peft_version"] = json!(version));
        assert_eq!(verdicts(&report(&model), "inference"), [verdict], "{version}");
    }
}

#[test]
fn a_target_without_matrices_is_judged_by_what_was_trained() {
    let targets = ["decoder.layers.0.linear1", "decoder.layers.0.linear2"];
    let (_folder, model) = adapter(&targets, str::to_owned);
    let checked = &report(&model)["checkpoints"][0];
    assert!(has(checked, "findings", "adapter_target_bare") && checked["inference"] == "unknown", "{checked:#}");

    let mut train = read_json(&demo("outputs/train/v071_base/checkpoints/000300/pretrained_model").join(TRAIN_CONFIG));
    for (trained, verdict) in [(&targets[..], "wrong"), (&targets[..1], "ok")] {
        train["peft"] = json!({ "r": 4, "target_modules": trained });
        write(&model.join(TRAIN_CONFIG), train.to_string());
        assert_eq!(verdicts(&report(&model), "inference"), [verdict]);
    }
}

#[test]
fn a_variance_below_zero_is_wrong() {
    let (_folder, run) = workspace();
    let [first, second, third] = &models(&run)[..] else { panic!("three checkpoints") };
    for (model, variance) in [(first, 0.5), (second, -0.5), (third, 0.0)] {
        let tensor = floats("model.backbone.bn1.running_var", &[1.0, variance]);
        edit_tensors(&model.join("model.safetensors"), |tensors| tensors.push(tensor));
    }
    edit_tensors(&third.with_file_name("training_state").join("optimizer_state.safetensors"), |tensors| {
        let moment = tensors.iter_mut().find(|tensor| tensor.0.ends_with("/exp_avg_sq")).unwrap();
        moment.3[..4].copy_from_slice(&(-0.5f32).to_le_bytes());
    });
    let report = report(&run);
    assert_eq!(verdicts(&report, "inference"), ["ok", "wrong", "ok"]);
    assert_eq!(verdicts(&report, "resume"), ["ok", "wrong", "wrong"]);
    assert!(list(&report["checkpoints"])[1..].iter().all(|checked| has(checked, "findings", "tensor_negative")));
}
