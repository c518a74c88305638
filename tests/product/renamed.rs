//! A run that was renamed, so that another could be trained under its name.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

/// 2026-03-01 at midnight, in UTC.
const DAY: u64 = 1_772_323_200;

pub fn set_time(path: &Path, seconds: u64) {
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
    for file in if path.is_dir() { files(path) } else { vec![path.to_owned()] } {
        fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
    }
}

/// 300 steps in half a minute from that hour. The last five losses are `late_loss`.
fn training(hour: u64, late_loss: f64) -> String {
    let at = |second: u64| format!("INFO 2026-03-01 {hour:02}:00:{second:02} ot_train.py:1");
    let mut log =
        format!("{} {{'batch_size': 8,\n 'log_freq': 10,\n 'output_dir': 'outputs/train/v071_base',\n", at(0));
    log += &format!("{} Output dir: outputs/train/v071_base\n", at(0));
    for line in 1..=30 {
        let loss = if line > 25 { late_loss } else { 0.5 };
        log += &format!("{} step:{line}0 smpl:8 loss:{loss:.3}\n", at(line));
    }
    log
}

fn newest_verdict(run: &Path) -> Value {
    let ran = Ran::of(binary().env("TZ", "UTC").arg("check").arg(run).arg("--json"));
    ran.json()["checkpoints"][2]["inference"].take()
}

#[test]
fn each_of_the_two_is_judged_by_its_own_loss() {
    // The log's clock may be in another zone than the machine.
    for (new_log, log_hour) in [("train.log", 10), ("second.log", 10), ("train.log", 2), ("second.log", 17)] {
        let (folder, run) = workspace();
        fs::remove_file(run.join("train.log")).unwrap();
        let old = run.with_file_name("first_try");
        copy(&run, &old);
        let first = write(&folder.path().join("train.log"), training(log_hour, 90.0));
        for path in [&old, &first] {
            set_time(path, DAY + 10 * 3600 + 31);
        }
        let second = folder.path().join(new_log);
        write(&second, fs::read_to_string(&second).unwrap_or_default() + &training(log_hour + 1, 0.5));
        for path in [&run, &second] {
            set_time(path, DAY + 11 * 3600 + 31);
        }
        assert_eq!([newest_verdict(&old), newest_verdict(&run)], [json!("wrong"), json!("ok")], "{new_log} {log_hour}");
    }
}

#[test]
fn a_log_that_was_copied_later_still_counts() {
    let (folder, run) = workspace();
    fs::remove_file(run.join("train.log")).unwrap();
    let old = run.with_file_name("first_try");
    fs::rename(&run, &old).unwrap();
    set_time(&old, DAY + 10 * 3600 + 31);
    set_time(&write(&folder.path().join("train.log"), training(10, 90.0)), DAY + 13 * 3600);
    assert_eq!(newest_verdict(&old), "wrong");
}

#[test]
fn the_new_training_is_listed_before_its_first_save() {
    let (folder, run) = workspace();
    fs::remove_file(run.join("train.log")).unwrap();
    let old = run.with_file_name("first_try");
    fs::rename(&run, &old).unwrap();
    set_time(&old, DAY + 10 * 3600 + 31);
    let losses_with = |log: String, hour: u64| {
        set_time(&write(&folder.path().join("train.log"), log), DAY + hour * 3600 + 31);
        let told = Ran::of(binary().env("TZ", "UTC").arg("status").arg(run.parent().unwrap()).arg("--json")).json();
        list(&told["runs"]).iter().map(|run| json!([run["name"], run["loss"]])).collect::<Value>()
    };
    assert_eq!(losses_with(training(10, 90.0), 10), json!([["first_try", 90.0]]));
    let both = training(10, 90.0) + &training(11, 0.25);
    assert_eq!(losses_with(both, 11), json!([["first_try", 90.0], ["v071_base", 0.25]]));
}

#[test]
fn a_renamed_run_keeps_its_dataset_and_its_log_and_resumes_into_its_own_folder() {
    let (folder, run) = workspace();
    fs::remove_file(run.join("train.log")).unwrap();
    let old = run.with_file_name("first_try");
    copy(&run, &old);
    let own = write(&folder.path().join("first.log"), training(10, 0.5));
    set_time(&old, DAY + 10 * 3600 + 31);
    set_time(&own, DAY + 10 * 3600 + 31);
    set_time(&write(&folder.path().join("second.log"), training(11, 0.5)), DAY + 11 * 3600 + 31);
    let ask = |command: &str| Ran::of(binary().env("TZ", "UTC").arg(command).arg(&old).arg("--json")).json();

    let newest = ask("check")["checkpoints"][2].take();
    assert_eq!(newest["resume"], "ok");
    let resume = newest["commands"][0]["command"].as_str().unwrap();
    assert!(resume.contains("--output_dir=outputs/train/first_try") && !resume.contains("DATASET"), "{resume}");
    assert_eq!(ask("status")["runs"][0]["last_heard"].as_str().unwrap()[..13], *"2026-03-01T10");
    assert!(!ask("metrics").to_string().contains("second.log"));

    set_time(&write(&own, training(10, 0.5) + &training(11, 0.5)), DAY + 11 * 3600 + 31);
    let mut screen = Screen::open(&[&old]);
    screen.click("Log");
    screen.expect("is of a later training");
}
