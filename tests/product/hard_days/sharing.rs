//! Two windows and a command, which use the notes and the scan store at once.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::Barrier;

use egui::{Key, Modifiers};
use tempfile::TempDir;
use trainscope::internals::Launch;

use crate::support::*;

const TRIALS: usize = 12;

/// A window whose stores are those of a command with `shared` as its data and cache folder.
fn window(shared: &Path, checkpoint: &Path) -> Screen {
    let home = TempDir::new().unwrap();
    symlink(shared.join("trainscope/notes.sqlite"), home.path().join("notes.sqlite")).unwrap();
    symlink(shared, home.path().join("huggingface")).unwrap();
    Screen::launch(
        Launch { paths: vec![checkpoint.to_owned()], page: Some("trials".into()), ..Launch::default() },
        home,
    )
}

#[test]
fn two_windows_and_a_command_lose_no_trial_and_agree_on_the_weights() {
    let (folder, run) = workspace();
    age(folder.path());
    let (shared, report) = (folder.path().join("shared"), folder.path().join("report.html"));
    fs::create_dir_all(shared.join("trainscope")).unwrap();
    let sharing = || {
        let mut command = binary();
        command.env("XDG_DATA_HOME", &shared).env("XDG_CACHE_HOME", &shared);
        command
    };
    let reported_trials = || {
        let ran = Ran::of(sharing().arg("report").arg(&run).args(["--check-all", "-o"]).arg(&report));
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        let page = fs::read_to_string(&report).unwrap();
        [">Success<", ">Failure<"].map(|outcome| page.matches(outcome).count())
    };
    let checkpoint = run.join("checkpoints/000300");
    let figures = trainscope!("weights", checkpoint).out;

    let start = Barrier::new(2);
    let enter = |key: Key| {
        start.wait();
        let mut screen = window(&shared, &checkpoint);
        screen.expect("Robot trials of checkpoint 300");
        for _ in 0..TRIALS {
            screen.press(Modifiers::NONE, key);
        }
        screen.expect(&format!("{TRIALS}/{} ·", 2 * TRIALS));
        assert!(!screen.shows("not saved"));
        screen.click("Weights");
        screen.expect(figures.lines().last().unwrap());
    };
    std::thread::scope(|scope| {
        let windows = [Key::S, Key::F].map(|key| scope.spawn(move || enter(key)));
        let mut before = [0, 0];
        while !windows.iter().all(|window| window.is_finished()) {
            let now = reported_trials();
            assert!(now[0] >= before[0] && now[1] >= before[1], "{before:?} {now:?}");
            before = now;
            assert_eq!(Ran::of(sharing().arg("weights").arg(&checkpoint)).out, figures);
        }
    });
    assert_eq!(reported_trials(), [TRIALS; 2]);
    let stores = files(&shared.join("trainscope"));
    assert_eq!(stores, ["notes.sqlite", "scans-v1.sqlite"].map(|name| shared.join("trainscope").join(name)));
    for store in stores {
        let connection = rusqlite::Connection::open(store).unwrap();
        assert_eq!(connection.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    }
}
