//! The home view: what needs attention comes first, and runs can be searched.

use std::path::{Path, PathBuf};

use egui_kittest::kittest::Queryable;
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

const WARNING_ICON: &str = "\u{E4E0}";
const TRACEBACK: &str = "INFO step:300 smpl:8 ep:1 epch:0.1 loss:0.4\nTraceback (most recent call last):\n  \
    File \"lerobot/scripts/lerobot_train.py\", line 1, in train\ntorch.OutOfMemoryError: CUDA out of memory.\n";

fn edit_configs(run: &Path, key: &str, value: u64) {
    for file in files(run).into_iter().filter(|file| file.ends_with("train_config.json")) {
        edit_json(&file, |config| config[key] = json!(value));
    }
}

/// A finished run, one that crashed, and the folder that holds them.
fn two_runs() -> (TempDir, PathBuf) {
    let (folder, finished) = workspace();
    let crashed = finished.with_file_name("wide");
    copy(&finished, &crashed);
    edit_configs(&crashed, "steps", 9000);
    edit_configs(&crashed, "num_workers", 13);
    write(&crashed.join("train.log"), TRACEBACK);
    age(folder.path());
    let runs = folder.path().join("outputs/train");
    (folder, runs)
}

fn listed(screen: &Screen) -> Vec<&'static str> {
    let mut rows = Vec::new();
    for name in ["v071_base", "wide"] {
        if let Some(row) = screen.harness.query_by_label(&format!("Open the run {name}")) {
            rows.push((row.rect().top() as i32, name));
        }
    }
    rows.sort();
    rows.into_iter().map(|(_, name)| name).collect()
}

#[test]
fn a_crashed_run_comes_first_with_its_exception_and_opens_on_a_click() {
    let (_folder, runs) = two_runs();
    let mut screen = Screen::open(&[&runs]);
    screen.expect("CUDA out of memory");
    screen.expect("Needs attention  1");
    assert_eq!(listed(&screen), ["wide", "v071_base"]);
    screen.click("Open the run wide");
    assert!(screen.shows("Parameters") && listed(&screen).is_empty());
    screen.press(egui::Modifiers::ALT, egui::Key::Home);
    let mut screen = screen.restart();
    screen.expect("Open the run wide");
}

#[test]
fn runs_are_found_by_name_state_and_parameter() {
    const SEARCH: &str = "Search by name, state, tag or parameter, such as lr<1e-4";
    let (_folder, runs) = two_runs();
    let mut screen = Screen::open(&[&runs]);
    screen.expect("Needs attention  1");
    for (typed, found) in
        [("BASE", "v071_base"), ("crashed", "wide"), ("num_workers = 13", "wide"), ("steps<9000", "v071_base")]
    {
        screen.fill(SEARCH, typed);
        assert_eq!(listed(&screen), [found], "{typed}");
    }
    screen.fill(SEARCH, "act");
    screen.click("The rest  1");
    assert_eq!(listed(&screen), ["v071_base"]);
}

#[test]
fn a_lone_run_opens_by_itself_and_a_recent_folder_is_one_click_away() {
    let ((_one, lone), (_other, runs)) = (workspace(), two_runs());
    let lone = lone.parent().unwrap().with_file_name("earlier");
    std::fs::rename(lone.with_file_name("train"), &lone).unwrap();
    let mut screen = Screen::open(&[&lone]);
    assert!(screen.shows("Parameters") && !screen.shows("Needs attention"));
    screen.click("Close earlier");
    screen.fill("Or type a path and press Enter", runs.to_str().unwrap());
    screen.press(egui::Modifiers::NONE, egui::Key::Enter);
    screen.click("earlier");
    screen.expect("All  3");
}

#[test]
fn a_narrow_window_folds_the_list_until_it_is_asked_for() {
    let (_folder, runs) = two_runs();
    let mut screen = Screen::open(&[&runs]);
    screen.shrink();
    assert!(!screen.shows("Filter runs"));
    screen.click("Show the list of runs");
    screen.click("Hide the list");
    screen.click("Show the list of runs");
    screen.harness.get_all_by_label("v071_base").next().unwrap().click();
    screen.expect("Parameters");
    screen.settle();
    assert!(!screen.shows("Filter runs"));
    screen.click("Home");
    screen.expect("Open the run wide");
}

#[test]
fn a_stalled_run_is_not_listed_like_a_live_one() {
    let (folder, runs) = two_runs();
    let line = |second| format!("INFO 2026-03-01 10:00:{second} ot_train.py:3 step:{second}0 smpl:8 loss:0.500\n");
    write(&runs.join("wide/train.log"), (10..=32).map(line).collect::<String>());
    age(folder.path());
    let mut screen = Screen::open(&[&runs]);
    screen.expect("Stalled");
    assert!(screen.paints(WARNING_ICON) && !screen.paints("3%"));
}
