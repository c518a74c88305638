//! Finding runs, and showing their checkpoints and parameters.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn inspect(path: &Path) -> Value {
    let found = trainscope!("inspect", path, "--json").json();
    assert_eq!(list(&found["runs"]).len(), 1, "{path:?}");
    found["runs"][0].clone()
}

pub fn states(run: &Value) -> Value {
    list(&run["checkpoints"]).iter().map(|checkpoint| json!([checkpoint["step"], checkpoint["state"]])).collect()
}

#[test]
fn any_path_into_a_run_opens_it_and_a_step_folder_selects_its_config() {
    let (folder, run) = workspace();
    let inner = ["", "checkpoints", "checkpoints/000100", "checkpoints/000100/pretrained_model/train_config.json"];
    for path in inner.map(|inner| run.join(inner)).into_iter().chain([folder.path().to_owned()]) {
        let found = inspect(&path);
        assert_eq!(states(&found), json!([[100, "complete"], [200, "complete"], [300, "complete"]]));
        let step = if path.to_str().unwrap().contains("000100") { "000100" } else { "000300" };
        assert_eq!(found["params_source"], format!("checkpoints/{step}/pretrained_model/train_config.json"));
    }
}

#[cfg(unix)]
#[test]
fn last_never_counts_twice_and_link_loops_end() {
    let (folder, run) = workspace();
    let last = run.join("checkpoints/last");
    std::os::unix::fs::symlink(folder.path(), folder.path().join("outputs/loop")).unwrap();
    for target in ["000400", "000200"] {
        fs::remove_file(&last).ok();
        std::os::unix::fs::symlink(target, &last).unwrap();
        assert_eq!(list(&inspect(folder.path())["checkpoints"]).len(), 3);
    }
    assert_eq!(inspect(&last)["params_source"], "checkpoints/000200/pretrained_model/train_config.json");
    fs::remove_file(&last).unwrap();
    copy(&run.join("checkpoints/000300"), &last);
    assert_eq!(list(&inspect(&run)["checkpoints"]).len(), 3);
    fs::remove_dir_all(run.join("checkpoints/000300")).unwrap();
    assert_eq!(states(&inspect(&run))[2], json!([300, "complete"]));
}

#[test]
fn only_time_tells_writing_from_incomplete() {
    let (folder, run) = workspace();
    fs::remove_dir_all(run.join("checkpoints/000100/training_state")).unwrap();
    let weights = run.join("checkpoints/000300/pretrained_model/model.safetensors");
    write(&weights, &fs::read(&weights).unwrap()[..20_000]);
    assert_eq!(states(&inspect(&run))[2][1], "writing");
    age(&run);
    let found = inspect(&run);
    assert_eq!(states(&found), json!([[100, "incomplete"], [200, "complete"], [300, "incomplete"]]));
    assert_eq!([&found["checkpoints"][0]["weights_usable"], &found["checkpoints"][2]["weights_usable"]], [true, false]);
    copy(&run.join("checkpoints/000200/pretrained_model"), &folder.path().join("download"));
    assert_eq!(states(&inspect(&folder.path().join("download"))), json!([[null, "weights_only"]]));
}

#[test]
fn parameters_show_what_is_in_the_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let config = r#"{"steps": 100000, "batch_size": 0, "seed": null, "optimizer": {"lr": 1e-05}, "policy": {},
        "dataset": {"repo_id": "a/b", "root": "", "eval_split": false, "episodes": []}}"#;
    let path = write(&folder.path().join("train_config.json"), format!("\u{feff}{config}"));
    let found = inspect(&path);
    let shown = |card: &Value| {
        list(&card["rows"])
            .iter()
            .map(|row| format!("{}={}", row["label"], row["value"]).replace('"', ""))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let cards: Vec<_> = list(&found["params"]).iter().map(shown).collect();
    assert_eq!(cards, ["steps=100,000 batch_size=0", "lr=1e-05", "repo_id=a/b root=— eval_split=false episodes=[]"]);
    assert_eq!(found["checkpoints"], json!([]));
    assert_eq!(
        trainscope!("inspect", path, "--json", "--lang", "zh-CN").json()["runs"][0]["params"][0]["title"],
        "训练"
    );
    write(&path, "{\n\"steps\": 1,\n}");
    assert!(trainscope!("inspect", path).out.contains("comma before the closing bracket at line 3"));
}

#[test]
fn the_search_goes_eight_folders_deep_and_passes_over_other_projects() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("other/train_config.json"), r#"{"epochs": 3, "model": "resnet"}"#);
    write(&folder.path().join("1/2/3/4/5/6/7/8/9/train_config.json"), r#"{"policy": {"type": "act"}}"#);
    trainscope!("inspect", folder.path()).assert_refused(&["no run was found", "8 folders"]);
    assert_eq!(inspect(&folder.path().join("1"))["name"], "9");
}

#[test]
fn help_speaks_both_languages_and_a_missing_display_is_explained() {
    assert!(trainscope!("inspect", "--help", "--lang", "zh-CN").out.contains("示例："));
    assert!(trainscope!("completions", "bash").out.contains("inspect"));
    if cfg!(target_os = "linux") {
        trainscope!("--demo").assert_refused(&["no window could be opened"]);
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn every_sample_opens() {
    age(&samples("lerobot/runs/v071_killed_while_saving"));
    for run in folders(&samples("lerobot/runs")) {
        let state = |step: u64| {
            if run.ends_with("v071_killed_while_saving") && step == 200 { "incomplete" } else { "complete" }
        };
        let steps = entries(&run.join("checkpoints"))
            .into_iter()
            .filter_map(|folder| folder.file_name()?.to_str()?.parse().ok());
        assert_eq!(states(&inspect(&run)), steps.map(|step| json!([step, state(step)])).collect::<Value>(), "{run:?}");
    }
    for layout in folders(&samples("lerobot/hub_layouts")) {
        assert_eq!(states(&inspect(&layout)), json!([[null, "weights_only"]]));
    }
    for folder in
        [folders(&samples("lerobot/configs_only")), folders(&samples("lerobot/public/train_configs"))].concat()
    {
        let found = inspect(&folder);
        assert_eq!(found["checkpoints"], json!([]));
        assert_eq!(
            found["params"][1]["rows"][0]["value"],
            read_json(&folder.join("train_config.json"))["policy"]["type"]
        );
    }
}
