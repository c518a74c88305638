//! Choosing a checkpoint: robot trials, simulations, and the notes that keep them.

use std::fs;
use std::path::Path;

use egui::{Key, Modifiers};

use crate::support::*;

/// From LeRobot 0.7.1 on PushT: no success in three episodes, for which it states an interval of 0 to 56.1%.
const EVAL_INFO: &str = include_str!("../data/eval_info.json");

fn open(run: &Path, step: &str) -> Screen {
    let mut screen = Screen::open(&[&run.join("checkpoints").join(step)]);
    screen.click("Trials");
    screen.expect("Robot trials of checkpoint");
    screen
}

fn press(screen: &mut Screen, key: Key, times: usize) {
    for _ in 0..times {
        screen.press(Modifiers::NONE, key);
    }
}

#[test]
fn trials_are_entered_by_key_compared_kept_and_exported() {
    let (folder, run) = workspace();
    let mut screen = open(&run, "000200");
    screen.expect("loss alone does not tell");
    press(&mut screen, Key::S, 6);
    press(&mut screen, Key::F, 1);
    screen.expect("6/7 · 86% (49–97%)");
    press(&mut screen, Key::U, 1);
    screen.expect("6/6 · 100% (61–100%)");
    screen.fill("Note on trial 6 (N)", "=夹爪打滑");
    // In a field, the key is a letter.
    press(&mut screen, Key::F, 1);
    press(&mut screen, Key::Enter, 1);
    screen.click("100");
    screen.expect("Robot trials of checkpoint 100");
    press(&mut screen, Key::F, 1);
    screen.expect("Checkpoint 200 cannot be told apart from 100 on the robot");
    press(&mut screen, Key::F, 3);
    screen.expect("Take checkpoint 200");
    screen.expect("Run checkpoint 200 on the robot");
    egui_kittest::kittest::Queryable::get_by_label(&screen.harness, "Type a tag and press Enter").scroll_to_me();
    screen.harness.run_steps(20);
    screen.fill("Type a tag and press Enter", "baseline，夜间");
    press(&mut screen, Key::Enter, 1);
    screen.expect("夜间");

    let mut screen = screen.restart();
    screen.click("Trials");
    screen.click("Export with the trials as CSV");
    let exported = folder.path().join("trials.csv");
    screen.answer(&exported);
    let text = fs::read_to_string(exported).unwrap();
    assert!(text.starts_with("\u{feff}Run,") && text.lines().count() == 11, "{text}");
    assert!(text.contains(",Success,'=夹爪打滑,Still there,\"baseline, 夜间\","), "{text}");
}

#[test]
fn trials_do_not_count_for_weights_that_were_saved_over_theirs() {
    let (_folder, run) = workspace();
    let mut screen = open(&run, "000200");
    press(&mut screen, Key::S, 1);
    screen.expect("1/1 ·");
    let weights = |step: &str| run.join("checkpoints").join(step).join("pretrained_model/model.safetensors");
    fs::copy(weights("000300"), weights("000200")).unwrap();
    screen.expect("deleted or saved over: 1");
    assert!(!screen.shows("1/1 ·"));
}

#[test]
fn a_trial_that_cannot_be_written_is_told() {
    let (_folder, run) = workspace();
    let mut screen = open(&run, "000200");
    fs::create_dir(screen.home.path().join("notes.sqlite")).unwrap();
    press(&mut screen, Key::S, 1);
    screen.expect("Your last entry was not saved");
}

#[test]
fn an_evaluation_counts_only_for_the_checkpoint_that_a_witness_names() {
    let (folder, run) = workspace();
    let output = "outputs/eval/2026-12-27/12-06-27_pusht_act";
    write(&folder.path().join(output).join("eval_info.json"), EVAL_INFO);
    let mut screen = open(&run, "000200");
    screen.expect("do not name their checkpoint");
    screen.click("Count it for checkpoint 200");
    screen.expect("Checkpoint 200 is the only one without a known fault that has been tried in simulation");
    assert!(screen.shows("0% (0–56%)"));
    screen.click("Remove those I added");
    screen.expect("loss alone does not tell");

    let log = format!(
        "INFO 2026-12-27 12:06:27 bot_eval.py:811 {{'env': {{'fps': 10,\n\
         'pretrained_path': PosixPath('outputs/train/v071_base/checkpoints/000100/pretrained_model'),\n\
         INFO 2026-12-27 12:06:27 bot_eval.py:833 Output dir: {output}\n\
         INFO 2026-12-27 12:06:28 bot_eval.py:940 End of eval\n"
    );
    write(&folder.path().join("eval.log"), log);
    screen.expect("Checkpoint 100 is the only one without a known fault that has been tried in simulation");

    let older_format = r#"{"per_episode": [{}, {}], "aggregated": {"pc_success": 50.0, "avg_sum_reward": NaN}}"#;
    write(&run.join("eval/step_300/eval_info.json"), older_format);
    screen.expect("Checkpoint 300 cannot be told apart from 100 in simulation");
}

#[test]
fn a_run_keeps_its_chosen_checkpoint_until_it_saves_another() {
    let (_folder, run) = workspace();
    copy(&run, &run.with_file_name("other"));
    let mut screen = Screen::open(&[run.parent().unwrap()]);
    screen.click("Open the run v071_base");
    screen.click("Trials");
    screen.click("200");
    screen.click("other");
    assert!(!screen.shows("Robot trials of checkpoint"));
    screen.click("v071_base");
    screen.expect("Robot trials of checkpoint 200");
    copy(&run.join("checkpoints/000300"), &run.join("checkpoints/000400"));
    screen.expect("400");
    screen.click("other");
    screen.click("v071_base");
    assert!(!screen.shows("Robot trials of checkpoint"));

    screen.click("400");
    screen.expect("Robot trials of checkpoint 400");
    fs::remove_dir_all(run.join("checkpoints/000400")).unwrap();
    screen.expect("Select the checkpoint that is on the robot");
    copy(&run.join("checkpoints/000300"), &run.join("checkpoints/000400"));
    screen.expect("400");
    assert!(!screen.shows("Robot trials of checkpoint"));
}

#[test]
fn the_first_trial_leaves_its_checkpoint_in_sight() {
    let (_folder, run) = workspace();
    for step in 4..30 {
        copy(&run.join("checkpoints/000300"), &run.join(format!("checkpoints/{step:04}00")));
    }
    let mut screen = open(&run, "002800");
    press(&mut screen, Key::S, 1);
    screen.expect("1/1 ·");
}
