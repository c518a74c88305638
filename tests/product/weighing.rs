//! The figures of tensors, and their change.

use serde_json::{Value, json};
use trainscope::internals::{Job, Model, Statistics};

use crate::support::*;

#[track_caller]
fn assert_close(ours: &Value, theirs: &Value) {
    let is_close = |(ours, theirs): (f64, f64)| (ours - theirs).abs() <= 1e-5 * theirs.abs() + 1e-12;
    assert!(ours.as_f64().zip(theirs.as_f64()).map_or(ours == theirs, is_close), "{ours} is not {theirs}");
}

#[test]
fn every_type_is_read_as_its_values() {
    let ones_and_twos: [(&str, u64, u64, usize); 14] = [
        ("F64", 1f64.to_bits(), 2f64.to_bits(), 8),
        ("F32", 0x3f80_0000, 0x4000_0000, 4),
        ("F16", 0x3c00, 0x4000, 2),
        ("BF16", 0x3f80, 0x4000, 2),
        ("F8_E4M3", 0x38, 0x40, 1),
        ("F8_E5M2", 0x3c, 0x40, 1),
        ("F8_E8M0", 127, 128, 1),
        ("I64", 1, 2, 8),
        ("U64", 1, 2, 8),
        ("I32", 1, 2, 4),
        ("I16", 1, 2, 2),
        ("U16", 1, 2, 2),
        ("I8", 1, 2, 1),
        ("U8", 1, 2, 1),
    ];
    let tensors = ones_and_twos.map(|(dtype, one, two, width)| {
        (
            dtype.to_owned(),
            dtype.to_owned(),
            vec![100, 2],
            [&one.to_le_bytes()[..width], &two.to_le_bytes()[..width]].concat().repeat(100),
        )
    });
    let folder = tempfile::tempdir().unwrap();
    let shown =
        trainscope!("weights", write_tensors(&folder.path().join("all.safetensors"), &tensors), "--json").json();
    for (name, ..) in tensors {
        assert_eq!(
            ["mean", "std", "min", "max"].map(|key| shown["tensors"][&name][key].as_f64().unwrap()),
            [1.5, 0.5, 1.0, 2.0],
            "{name}"
        );
    }
}

#[test]
fn split_files_are_one_model_and_drift_is_relative_to_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    write_tensors(&at("split/model-00001-of-00002.safetensors"), &[floats("a", &[3.0, 1.0])]);
    write_tensors(
        &at("split/model-00002-of-00002.safetensors"),
        &[floats("b", &[4.0]), floats("c", &[f32::NAN, f32::INFINITY])],
    );
    let parts = json!({ "a": "model-00001-of-00002.safetensors", "b": "model-00002-of-00002.safetensors", "c": "model-00002-of-00002.safetensors" });
    write(&at("split/model.safetensors.index.json"), json!({ "weight_map": parts }).to_string());
    let base = write_tensors(&at("base.safetensors"), &[floats("a", &[3.0, 0.0]), floats("b", &[4.0])]);
    let shown = trainscope!("weights", at("split"), "--against", base, "--json").json();
    assert_eq!(
        ["tensor_count", "element_count", "nan_count", "inf_count"].map(|key| shown[key].as_u64().unwrap()),
        [3, 5, 1, 1]
    );
    assert_eq!((&shown["drift"], &shown["unmatched"]), (&json!({ "l2": 1.0, "relative": 0.2 }), &json!(["c"])));
}

#[test]
fn weights_that_are_no_checkpoint_are_weighed_when_they_are_named() {
    let (folder, run) = workspace();
    let backup = run.join("checkpoints/000300/pretrained_model/model.safetensors.bak");
    for file in [backup, run.join("export/model.safetensors"), folder.path().join("other/weights.bin")] {
        write_tensors(&file, &[floats("a", &[3.0, 4.0])]);
        let named = if file.ends_with("model.safetensors") { file.parent().unwrap() } else { &file };
        assert_eq!(trainscope!("weights", named, "--json").json()["l2"], 5.0, "{named:?}");
    }
}

#[test]
fn a_file_that_is_cut_after_its_header_was_read_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = write_tensors(&folder.path().join("model.safetensors"), &[floats("a", &[1.0; 500_000])]);
    let model = Model::open(&path).unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_len(1_000_000).unwrap();
    assert_eq!(Statistics::of(&model, &Job::default()).err().unwrap().path, Some(path));
}

#[test]
fn the_heat_map_leads_to_a_comparison_of_two_checkpoints() {
    let mut screen = Screen::demo("weights");
    screen.expect("Tensors 62 · values 8,958");
    screen.click("Change across the run");
    screen.click("model.action_head");
    screen.expect("model.action_head.bias");
    screen.expect("of the other model's norm");
}

#[test]
#[ignore = "needs the samples"]
fn figures_and_drift_equal_the_reference() {
    for run in folders(&samples("lerobot/runs")) {
        let (expected, mut previous) = (read_json(&run.join("expected.json")), None);
        for known in list(&expected["checkpoints"]) {
            let step = run.join(format!("checkpoints/{:06}", known["step"].as_u64().unwrap()));
            let shown = trainscope!(
                "weights",
                step,
                "--against",
                previous.replace(step.clone()).unwrap_or(step.clone()),
                "--json"
            )
            .json();
            ["tensor_count", "element_count", "nan_count", "inf_count", "l2"]
                .iter()
                .for_each(|key| assert_close(&shown[key], &known[key]));
            for (name, figures) in known["tensors"].as_object().unwrap() {
                figures
                    .as_object()
                    .unwrap()
                    .iter()
                    .for_each(|(key, value)| assert_close(&shown["tensors"][name][key], value));
            }
            if let Some(drift) = known.get("drift_from_previous").filter(|drift| !drift.is_null()) {
                ["l2", "relative"].iter().for_each(|key| assert_close(&shown["drift"][key], &drift[key]));
            }
        }
    }
}

#[test]
fn a_lone_file_opens_in_the_window_and_is_checked() {
    let folder = tempfile::tempdir().unwrap();
    let file = write_tensors(&folder.path().join("head.safetensors"), &[floats("bias", &[1.0, f32::NAN])]);
    Screen::open(&[&file]).expect("Tensors 1 · values 2");
    assert_eq!(trainscope!("check", file, "--json").json()["checkpoints"][0]["inference"], "wrong");
    write_tensors(&file, &[floats("bias", &[1.0, 2.0])]);
    Screen::open(&[&file]).expect("holds weights alone");
    assert_eq!(trainscope!("check", file, "--json").json()["checkpoints"][0]["inference"], "unknown");
}

#[test]
fn a_download_opens_on_its_verdict_its_command_and_what_is_not_known() {
    let (folder, run) = workspace();
    let download = folder.path().join("download");
    copy(&run.join("checkpoints/000300/pretrained_model"), &download);
    age(&download);
    let mut screen = Screen::open(&[&run]);
    screen.click("Weights");
    screen.press(egui::Modifiers::COMMAND, egui::Key::O);
    screen.answer(&download);
    screen.expect("--policy.path=");
    assert!(screen.shows("Not checked") && !screen.shows("tee -a") && !screen.shows("Curves"));
}

#[test]
fn a_model_never_gets_the_verdict_of_one_that_lies_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let sound = demo("outputs/train/v071_base/checkpoints/000300/pretrained_model");
    let diverged = demo("outputs/train/v071_diverges/checkpoints/000300/pretrained_model");
    let downloads = folder.path().join("Downloads");
    copy(&sound, &downloads.join("pretrained_model"));
    copy(&diverged, &downloads.join("hub/diverged"));
    let strays = ["nan.safetensors", "pretrained_model/nan.safetensors"]
        .map(|name| write_tensors(&downloads.join(name), &[floats("bias", &[f32::NAN])]));
    let inference = |path: &std::path::Path| {
        age(&downloads);
        trainscope!("check", path, "--json").json()["checkpoints"][0]["inference"].clone()
    };
    for is_a_step in [false, true] {
        if is_a_step {
            copy(&sound.with_file_name("training_state"), &downloads.join("training_state"));
        }
        assert_eq!(inference(&downloads.join("pretrained_model/model.safetensors")), "ok");
        for path in strays.iter().chain([&downloads.join("hub")]) {
            assert_eq!(inference(path), "wrong", "{}", path.display());
        }
    }
}
