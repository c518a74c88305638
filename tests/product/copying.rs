//! What a copied model keeps of its source: the verdict, and the values for the robot.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::Server;
use crate::support::*;

const RECORD: &str = "trainscope_source.json";

/// Only the log tells that the save of step 300 is bad.
fn let_the_loss_leap(run: &Path) {
    let line = |step: u64| format!("INFO step:{step} smpl:8 loss:{}\n", if step > 240 { 90.0 } else { 0.5 });
    write(&run.join("train.log"), (10..=300).step_by(10).map(line).collect::<String>());
}

/// Copies into a new folder, far from the run's dataset.
fn copied(source: &Path) -> (TempDir, PathBuf, Ran) {
    let folder = TempDir::new().unwrap();
    let model = folder.path().join("a/b/c/model");
    let ran = trainscope!("copy", source, "-o", model);
    assert_eq!(ran.status, 0, "{}", ran.err);
    (folder, model, ran)
}

fn checked(model: &Path) -> Value {
    trainscope!("check", model, "--json").json()["checkpoints"][0].clone()
}

fn has(checked: &Value, code: &str) -> bool {
    list(&checked["findings"]).iter().any(|finding| finding["code"] == code)
}

fn robot_command(model: &Path) -> String {
    checked(model)["commands"][0]["command"].as_str().unwrap().to_owned()
}

#[test]
fn a_copy_and_its_copy_keep_a_fault_that_only_the_log_shows() {
    let (_folder, run) = workspace();
    let_the_loss_leap(&run);
    let (_first, model, ran) = copied(&run);
    for words in ["Silently wrong", "leapt at step 250", "last sound checkpoint is that of step 200"] {
        assert!(ran.err.contains(words), "{}", ran.err);
    }
    let (_second, further, _) = copied(&model);
    for copy in [&model, &further] {
        let checked = checked(copy);
        assert!(checked["inference"] == "wrong" && has(&checked, "saved_after_leap"), "{checked}");
        assert!(list(&checked["commands"]).is_empty());
    }
    fs::remove_file(model.join(RECORD)).unwrap();
    assert_eq!(checked(&model)["inference"], "ok");
}

#[test]
fn a_sound_copy_has_the_robots_values_and_no_warning() {
    let (_folder, run) = workspace();
    let (_copy, model, ran) = copied(&run);
    assert_eq!((ran.err.as_str(), &checked(&model)["inference"]), ("", &json!("ok")));
    let from_robot = |command: String| command.split_once("--robot.type").unwrap().1.to_owned();
    let at_source = trainscope!("check", run.join("checkpoints/000300"), "--json").json();
    let at_source = list(&at_source["checkpoints"][0]["commands"]).last().unwrap()["command"].as_str().unwrap();
    assert!(!at_source.contains("TASK") && !at_source.contains("DATASET_FPS"));
    assert_eq!(from_robot(robot_command(&model)), from_robot(at_source.to_owned()));

    // Without the record the task is a blank, which takes a sentence.
    fs::remove_file(model.join(RECORD)).unwrap();
    let filled = robot_command(&model).replace("TASK", "lift the robot's cube");
    assert!(shlex::split(&filled).unwrap().contains(&"--task=lift the robot's cube".to_owned()), "{filled}");
}

#[test]
fn a_damaged_or_foreign_record_is_never_ok() {
    let (_folder, run) = workspace();
    let (_copy, model, _) = copied(&run);
    let record = read_json(&model.join(RECORD));
    let with = |key: &str, value: Value| {
        let mut record = record.clone();
        record[key] = value;
        record.to_string()
    };
    let (_other, earlier, _) = copied(&run.join("checkpoints/000200"));
    for (text, code) in [
        (record.to_string()[..40].to_owned(), "source_record_unreadable"),
        (with("version", json!(2)), "source_record_unreadable"),
        (with("findings", Value::Null), "source_record_unreadable"),
        (with("findings", json!([{ "code": "new", "inference": "ok", "figures": {} }])), "found_at_source"),
        (with("weights", json!({})), "source_record_foreign"),
        (fs::read_to_string(earlier.join(RECORD)).unwrap(), "source_record_foreign"),
    ] {
        write(&model.join(RECORD), &text);
        let checked = checked(&model);
        assert!(checked["inference"] == "unknown" && has(&checked, code), "{text}: {checked}");
    }

    // Nor does a clean record vouch for a copy that was damaged later.
    write(&model.join(RECORD), record.to_string());
    write(&model.join("policy_preprocessor.json"), "{");
    assert_eq!(checked(&model)["inference"], "error");
}

#[test]
fn a_record_puts_only_values_into_the_command() {
    let (_folder, run) = workspace();
    let (_copy, model, _) = copied(&run);
    let command_with = |task: &str| {
        edit_json(&model.join(RECORD), |record| {
            record["recording"]["robot_type"] = json!("arm; echo hello");
            record["recording"]["task"] = json!(task);
        });
        shlex::split(&robot_command(&model)).unwrap()
    };
    let words = command_with("lift'; echo hello; '");
    assert!(words[1..].iter().all(|word| word.starts_with("--")), "{words:?}");
    assert!(words.contains(&"--robot.type=ROBOT_TYPE".to_owned()));
    assert!(command_with("lift\u{7f}\necho hello").contains(&"--task=TASK".to_owned()));
}

#[test]
fn the_window_warns_before_it_copies_a_wrong_model() {
    let server = Server::new();
    let_the_loss_leap(&server.path("outputs/train/v071_base"));
    let home = TempDir::new().unwrap();
    let mut screen = server.window(&[Path::new("box:outputs/train/v071_base")], "checkpoints", home);
    screen.click("Copy to this machine");
    screen.expect("The last sound checkpoint is that of step 200.");
    assert!(!screen.shows("Type or paste a path"));
    screen.click("Copy anyway");
    screen.answer(&server.own("models"));
    screen.expect("This is a copy of box:");
    assert!(screen.shows("Silently wrong") && !screen.shows("lerobot-rollout"));
}
