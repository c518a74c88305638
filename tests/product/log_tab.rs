//! The Log tab, as a user reads, follows and searches it.

use std::io::Write;
use std::path::Path;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::support::*;

fn append(log: &Path, text: &str) {
    std::fs::File::options().append(true).open(log).unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn the_end_is_followed_until_something_is_found() {
    let (_folder, run) = workspace();
    let mut screen = Screen::open(&[&run]);
    screen.click("Log");
    screen.expect("End of training");
    screen.click("Traceback");
    screen.expect("This log has no traceback");

    let chatter: String = (0..400).map(|line| format!("cleaning up {line}.\n")).collect();
    append(
        &run.join("train.log"),
        &format!("Traceback (most recent call last):\n  File \"saver.py\"\n\x1b[31mOSError\x1b[0m: full\n{chatter}"),
    );
    screen.expect("cleaning up 399.");
    assert!(!screen.shows("saver.py"));
    screen.click("Traceback");
    screen.expect("saver.py");
    screen.expect("OSError: full");

    screen.fill("Search the log", "OUTPUT DIR: outputs");
    screen.press(Modifiers::NONE, Key::Enter);
    screen.expect("Output dir: outputs/train/v071_base");
    screen.fill("Search the log", "no such words");
    screen.click("Previous match");
    screen.expect("No match");
    screen.click("Follow the end");
    screen.expect("cleaning up 399.");
}

#[test]
fn a_click_on_a_chart_shows_that_step() {
    let (_folder, run) = workspace();
    append(&run.join("train.log"), &"later\n".repeat(400));
    let mut screen = Screen::open(&[&run]);
    screen.click("Curves");
    screen.expect("Chart of train/loss");
    screen.harness.get_by_label("Chart of train/loss").click();
    screen.expect("step:160 smpl");
    assert!(!screen.shows("step:20 smpl"));
}

#[test]
fn a_trackers_copy_can_be_chosen_and_bars_unfolded() {
    let (_folder, run) = workspace();
    let bars = "\rSaving: 10%|#| 1/10 [00:01<00:09, 1.0it/s]\rSaving: 20%|#| 2/10 [00:02<00:08, 1.0it/s]";
    write(&run.join("wandb/run-1/files/output.log"), bars);
    let mut screen = Screen::open(&[&run]);
    screen.click("Log");
    screen.click("Which log");
    screen.click("W&B copy 1");
    screen.expect("Saving: 20%");
    assert!(screen.shows("1 folded") && !screen.shows("Saving: 10%"));
    screen.click("Fold bars");
    screen.expect("Saving: 10%");
}
