//! What differs between Linux, Windows and macOS: paths in configs, links, open files and keys.

use std::fs;
use std::path::Path;

use egui::{Key, Modifiers};
use serde_json::Value;

use crate::support::{Screen, age, edit_json, files, list, trainscope, workspace, write};

/// How the system that this is not spells a dataset's folder.
const FOREIGN_ROOT: &str = if cfg!(windows) { "/home/me/no such/cube" } else { r"C:\Users\me\cube" };

fn edit_configs(run: &Path, change: impl Fn(&mut Value)) {
    for file in files(run).iter().filter(|file| file.ends_with("train_config.json")) {
        edit_json(file, &change);
    }
    age(run);
}

fn newest_verdict(run: &Path) -> Value {
    let report = trainscope!("check", run, "--json").json();
    list(&report["checkpoints"]).last().unwrap().clone()
}

#[test]
fn a_dataset_of_the_other_system_is_elsewhere_and_not_lost() {
    let (_folder, run) = workspace();
    edit_configs(&run, |config| config["dataset"]["root"] = FOREIGN_ROOT.into());
    let verdict = newest_verdict(&run);
    assert_eq!(verdict["resume"], "unknown");
    assert_eq!(verdict["commands"][0]["fill_in"][0], "DATASET_FOLDER");
}

#[test]
fn a_run_from_windows_finds_its_log_and_resumes_into_its_own_folder() {
    let (folder, run) = workspace();
    edit_configs(&run, |config| config["output_dir"] = r"outputs\train\v071_base".into());
    fs::remove_file(run.join("train.log")).unwrap();
    let log = [
        r"INFO 2026-01-01 10:00:00 ot_train.py:300 Output dir: outputs\train\v071_base",
        "INFO 2026-01-01 10:00:05 ot_train.py:400 step:10 smpl:80 ep:1 epch:0.10 loss:7.625 grdn:1.0 lr:1.0e-05",
    ];
    write(&folder.path().join("from windows.log"), log.join("\r\n") + "\r\n");
    assert!(trainscope!("metrics", run, "--csv").out.contains("7.625"));
    let verdict = newest_verdict(&run);
    let command = verdict["commands"][0]["command"].as_str().unwrap();
    assert_eq!(command.contains("--output_dir=outputs/train/v071_base"), !cfg!(windows), "{command}");
}

#[test]
fn a_run_on_show_can_be_renamed_and_deleted() {
    let (folder, run) = workspace();
    let mut screen = Screen::open(&[folder.path()]);
    screen.expect("v071_base");
    for file in files(&run) {
        let moved = file.with_extension("moved");
        fs::rename(&file, &moved).unwrap();
        fs::remove_file(&moved).unwrap();
    }
    screen.settle();
    fs::rename(folder.path().join("outputs"), folder.path().join("old")).unwrap();
    fs::remove_dir_all(folder.path().join("old")).unwrap();
}

#[cfg(windows)]
#[test]
fn a_junction_is_a_link() {
    let (_folder, run) = workspace();
    let saves = run.join("checkpoints");
    let newest = crate::support::folders(&saves).into_iter().rfind(|saved| !saved.ends_with("last")).unwrap();
    fs::remove_dir_all(saves.join("last")).ok();
    let mut link = std::process::Command::new("cmd");
    link.args(["/c", "mklink", "/J", "last"]).arg(newest.file_name().unwrap()).current_dir(&saves);
    assert!(link.status().unwrap().success());
    assert_eq!(newest_verdict(&run)["resume"], "ok");
}

#[test]
fn a_mac_has_the_command_key_and_needs_no_key_that_it_lacks() {
    let mut screen = Screen::demo("runs");
    screen.harness.ctx.set_os(egui::os::OperatingSystem::Mac);
    screen.press(Modifiers::NONE, Key::F1);
    screen.expect("Next tab");
    assert!(screen.shows("Cmd+O"));
    assert!(!screen.shows("Ctrl") && !screen.shows("PageDown"));
}
