//! The program's own log.

use egui::{Key, Modifiers};

use crate::support::{Ran, Screen, binary, demo};

#[test]
#[cfg(target_os = "linux")]
fn a_failure_is_logged_as_one_line_and_printed_only_when_verbose() {
    let state = tempfile::tempdir().unwrap();
    let run = |more: &[&str]| {
        Ran::of(binary().env("XDG_STATE_HOME", state.path()).args(["inspect", "no\nERROR \x1b[2Jrun"]).args(more))
    };
    assert!(!run(&[]).err.contains("WARN"));
    let logged = std::fs::read_to_string(state.path().join("trainscope/trainscope.log")).unwrap();
    assert!(logged.contains("does not exist") && logged.lines().count() == 1 && !logged.contains('\x1b'), "{logged}");
    let verbose = run(&["--verbose"]);
    assert!(verbose.err.contains("DEBUG") && verbose.err.contains("WARN") && verbose.out.is_empty(), "{}", verbose.err);
}

#[test]
fn a_log_that_cannot_be_written_changes_no_answer() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let run = demo("outputs/train/v071_base");
    let usual = Ran::of(binary().arg("inspect").arg(&run));
    let ran = Ran::of(binary().env("XDG_STATE_HOME", not_a_folder.path()).args(["--verbose", "inspect"]).arg(&run));
    assert_eq!((ran.status, ran.out), (0, usual.out));
    assert!(ran.err.lines().all(|line| line.contains(" DEBUG ") || line.contains(" INFO ")), "{}", ran.err);
}

#[test]
fn the_list_of_shortcuts_leads_to_the_log() {
    let mut screen = Screen::open(&[]);
    screen.press(Modifiers::NONE, Key::F1);
    screen.click("Show the log");
    screen.expect("Nothing has been logged");
    screen.click("Close");
    assert!(!screen.shows("Nothing has been logged") && !screen.shows("Show the log"));
}
