//! What the Disk tab offers, and what its commands remove when a shell runs them.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use egui::{Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;

use crate::support::*;

fn open(path: &Path) -> Screen {
    let mut screen = Screen::open(&[path]);
    screen.click("Disk");
    screen.expect("What could go");
    screen
}

fn run_offered(screen: &mut Screen, purpose: &str) {
    screen.expect(purpose);
    let is_copy = |name: String| name.starts_with("Copy") && name.contains(purpose);
    screen.harness.get_by(|node| node.label().is_some_and(is_copy)).click_accesskit();
    screen.harness.step();
    let copied = screen.harness.output().platform_output.commands.iter().find_map(|command| match command {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    let elsewhere = tempfile::tempdir().unwrap();
    let status = std::process::Command::new("sh").arg("-c").arg(copied.unwrap()).current_dir(&elsewhere).status();
    assert!(status.unwrap().success());
}

#[test]
fn the_command_removes_old_training_state_and_nothing_else() {
    let (folder, original) = workspace();
    let run = folder.path().join("outputs/train/it's $my \"训练\" run");
    fs::rename(original, &run).unwrap();
    symlink("000100", run.join("checkpoints/last")).unwrap();
    age(&run);
    let mut expected = files(&run);
    expected.retain(|file| !file.starts_with(run.join("checkpoints/000200/training_state")));
    let mut screen = open(&run);
    screen.expect("a resume needs it");
    run_offered(&mut screen, "remove the training state");
    assert_eq!(files(&run), expected);
    screen.expect("Nothing in this run is known to be spare");
}

#[test]
fn checkpoints_that_are_tried_or_built_on_stay() {
    let (folder, run) = workspace();
    let tuned = folder.path().join("outputs/train/tuned/checkpoints/000100");
    copy(&run.join("checkpoints/000100"), &tuned);
    edit_json(&tuned.join("pretrained_model/train_config.json"), |config| {
        config["policy"]["pretrained_path"] = "outputs/train/v071_base/checkpoints/000100/pretrained_model".into();
    });
    let mut screen = open(&run.join("checkpoints/000200"));
    screen.expect("the run tuned uses it");
    screen.expect("Its training state could go");
    screen.click("Trials");
    screen.expect("Success (S)");
    screen.press(Modifiers::NONE, Key::S);
    screen.click("Disk");
    screen.expect("it has robot trials");
    assert!(!screen.shows("rm -r"));
}

#[test]
fn files_with_a_second_name_free_nothing() {
    let (folder, run) = workspace();
    for step in ["000100", "000200"] {
        for (index, file) in files(&run.join("checkpoints").join(step).join("training_state")).iter().enumerate() {
            fs::hard_link(file, folder.path().join(format!("{step}-{index}"))).unwrap();
        }
    }
    open(&run).expect("Free 0 B");
}

#[test]
fn checkpoints_after_a_divergence_can_go_whole() {
    let (folder, _) = workspace();
    let run = folder.path().join("outputs/train/v071_diverges");
    copy(&demo("outputs/train/v071_diverges"), &run);
    // Its loss ran away at step 70, before the first save.
    symlink("000300", run.join("checkpoints/last")).unwrap();
    age(&run);
    run_offered(&mut open(&run), "after the loss ran away.");
    assert_eq!(entries(&run.join("checkpoints")), ["000300", "last"].map(|name| run.join("checkpoints").join(name)));
}
