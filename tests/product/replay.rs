//! Replay, with a shell script in the place of Python.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use tempfile::TempDir;
use trainscope::internals::Launch;

use crate::support::{PATIENCE, Ran, Screen, binary, list, read_json, workspace, write};

/// A run of three checkpoints, its dataset of six joints, and an interpreter that says what it is told to.
pub struct Setting {
    pub folder: TempDir,
    run: PathBuf,
    python: PathBuf,
}

impl Setting {
    /// `starts` holds the answers for each start of the interpreter.
    pub fn new(starts: &[Vec<Value>]) -> Self {
        let (folder, run) = workspace();
        let python = folder.path().join("environment/bin/python");
        std::fs::create_dir_all(python.parent().unwrap()).unwrap();
        let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stand_in_python");
        std::os::unix::fs::symlink(stand_in, &python).unwrap();
        let setting = Self { folder, run, python };
        for (start, answers) in (1..).zip(starts) {
            let lines: Vec<_> = answers.iter().map(Value::to_string).collect();
            write(&setting.talk(&format!("answers.{start}")), format!("a greeting\n{}\n", lines.join("\n")));
        }
        // The scan store keeps nothing of a file that has only just been written.
        std::thread::sleep(Duration::from_millis(100));
        setting
    }

    fn talk(&self, name: &str) -> PathBuf {
        self.folder.path().join("environment/talk").join(name)
    }

    pub fn replay(&self, more: &[&str]) -> Ran {
        let mut command = binary();
        command.arg("replay").arg(&self.run).arg("--python").arg(&self.python).args(more);
        Ran::of(command.env("XDG_CACHE_HOME", self.folder.path().join("cache")))
    }

    /// How many checkpoints each start was asked for.
    pub fn asked(&self) -> Vec<usize> {
        let requests = std::fs::read_to_string(self.talk("requests")).unwrap_or_default();
        let count = |line| list(&serde_json::from_str::<Value>(line).unwrap()["checkpoints"]).len();
        requests.lines().map(count).collect()
    }

    pub fn screen(&self) -> Screen {
        let launch = Launch { paths: vec![self.run.clone()], page: Some("trials".into()), ..Launch::default() };
        let mut screen = Screen::launch(launch, TempDir::new().unwrap());
        screen.fill("Such as 0, 3-5", "1");
        screen.click("The Python that has LeRobot");
        screen.click("Choose a Python…");
        screen.answer(&self.python);
        screen
    }
}

pub fn ready() -> Value {
    json!({ "event": "ready", "lerobot": "0.7.1" })
}

/// Two frames of episode 1, at the dataset's bounds, and a prediction that is `offset` above them.
pub fn replayed(offset: f32) -> Vec<Value> {
    let statistics = read_json(&crate::support::demo("data/cube_v30/meta/stats.json"));
    let bounds = list(&statistics["action"]["min"]).iter().chain(list(&statistics["action"]["max"]));
    let recorded: Vec<_> = bounds.map(|value| value.as_f64().unwrap() as f32).collect();
    let packed = |offset: f32| {
        let bytes: Vec<_> = recorded.iter().flat_map(|value| (value + offset).to_le_bytes()).collect();
        base64::engine::general_purpose::STANDARD.encode(bytes)
    };
    vec![
        json!({ "event": "episode", "index": 1, "recorded": packed(0.0), "predicted": packed(offset) }),
        json!({ "event": "done" }),
    ]
}

fn failed() -> Vec<Value> {
    vec![json!({ "event": "failed", "exception": "SafetensorError: header too small" })]
}

#[test]
fn a_report_has_the_errors_of_a_replay() {
    let setting = Setting::new(&[[vec![ready()], replayed(0.625), replayed(0.25), failed()].concat()]);
    for step in crate::support::folders(&setting.run.join("checkpoints")) {
        let config = step.join("pretrained_model/train_config.json");
        crate::support::edit_json(&config, |config| config["dataset"]["episodes"] = json!([1]));
    }
    std::thread::sleep(Duration::from_millis(100));
    setting.replay(&[]);
    let file = setting.folder.path().join("report.html");
    let cache = setting.folder.path().join("cache");
    let ran = Ran::of(binary().arg("report").arg(&setting.run).arg("-o").arg(&file).env("XDG_CACHE_HOME", cache));
    assert_eq!(ran.status, 0, "{}", ran.err);
    assert!(std::fs::read_to_string(file).unwrap().contains(">0.625"));
}

#[test]
fn check_warns_of_a_bad_replay_of_the_checkpoint_that_it_offers() {
    for (offsets, is_warned_of) in [([0.5, 0.5, 1000.0], true), ([1000.0, 0.5, 0.5], false)] {
        let setting = Setting::new(&[[vec![ready()], offsets.map(replayed).concat()].concat()]);
        setting.replay(&["--episodes", "1"]);
        let cache = setting.folder.path().join("cache");
        let ran = Ran::of(binary().arg("check").arg(&setting.run).env("XDG_CACHE_HOME", cache));
        assert_eq!((ran.status, ran.out.contains("did badly in its replay")), (0, is_warned_of), "{}", ran.out);
    }
}

#[test]
fn python_starts_once_and_only_what_changed_is_replayed_again() {
    let setting = Setting::new(&[
        [vec![ready()], replayed(0.5), replayed(f32::NAN), replayed(1000.0)].concat(),
        [vec![ready()], replayed(0.25)].concat(),
    ]);
    let first = setting.replay(&["--episodes", "1", "--json"]).json();
    let rows = list(&first["checkpoints"]);
    assert!((rows[0]["mae"].as_f64().unwrap() - 0.5).abs() < 1e-4);
    assert!((rows[0]["joints"]["gripper.pos"].as_f64().unwrap() - 0.5).abs() < 1e-4);
    assert_eq!(rows[0]["flags"], json!([]));
    assert_eq!((&rows[1]["mae"], &rows[1]["flags"]), (&json!("NaN"), &json!(["non_finite"])));
    assert_eq!(rows[2]["flags"], json!(["out_of_range", "no_better_than_mean"]));
    assert_eq!(first["trained_on"], json!([1]));

    assert_eq!(setting.replay(&["--episodes", "1", "--json"]).json(), first);
    assert_eq!(setting.asked(), [3]);
    write(&setting.run.join("checkpoints/000200/pretrained_model/policy_postprocessor.json"), "{}");
    let printed = setting.replay(&["--episodes", "1"]).out;
    assert!(printed.contains("0.25") && printed.contains("imitation, not success"), "{printed}");
    assert_eq!(setting.asked(), [3, 1]);
}

#[test]
fn an_exception_or_a_crash_costs_one_checkpoint() {
    let setting = Setting::new(&[[vec![ready()], failed()].concat(), [vec![ready()], replayed(0.5)].concat()]);
    let answer = setting.replay(&["--episodes", "1", "--json"]).json();
    let rows = list(&answer["checkpoints"]);
    assert_eq!(rows[0]["error"], "SafetensorError: header too small");
    assert!(rows[1]["error"].as_str().unwrap().contains("last words"));
    assert!(rows[1]["mae"].is_null() && rows[2]["error"].is_null() && rows[2]["mae"].is_number());
    assert_eq!(setting.asked(), [3, 1]);
}

#[test]
fn what_no_checkpoint_is_to_blame_for_is_refused_with_its_cause() {
    let setting = Setting::new(&[
        vec![json!({ "event": "no_lerobot", "exception": "No module named 'lerobot'" })],
        vec![ready(), json!({ "event": "bad_dataset", "exception": "FrameTimestampError" })],
        vec![],
    ]);
    setting.replay(&["--episodes", "1,99"]).assert_refused(&["99", "cube_v30"]);
    assert!(setting.asked().is_empty());
    setting.replay(&[]).assert_refused(&["No module named", "--python"]);
    setting.replay(&[]).assert_refused(&["FrameTimestampError", "cube_v30"]);
    setting.replay(&[]).assert_refused(&["last words"]);
}

#[test]
fn the_window_replays_only_when_asked_and_remembers_the_results() {
    let setting = Setting::new(&[[vec![ready()], replayed(0.5), failed(), replayed(1000.0)].concat()]);
    let mut screen = setting.screen();
    screen.expect("The run trained on it");
    assert!(setting.asked().is_empty());
    screen.click("Replay all");
    screen.expect("Always sending the dataset's mean action");
    screen.expect("Replay error");
    screen.fill("Such as 0, 3-5", "2");
    screen.click("Overview");
    screen.expect("Step 300 did badly in its replay");
    screen.click("Trials");
    screen.fill("Such as 0, 3-5", "1");
    screen.click("Report…");
    let report = setting.folder.path().join("report.html");
    screen.answer(&report);
    assert!(std::fs::read_to_string(report).unwrap().contains("No better than the mean"));
    screen.click("Watch in the player");
    screen.expect("Predicted: Step 300");

    drop(screen.harness);
    let launch = Launch { paths: vec![setting.run.clone()], page: Some("trials".into()), ..Launch::default() };
    Screen::launch(launch, screen.home).expect("Always sending the dataset's mean action");
    assert_eq!(setting.asked(), [3]);
}

#[test]
fn the_robot_is_not_advised_when_every_replay_went_badly() {
    for (offsets, is_advised) in [([1000.0; 3], false), ([1000.0, 0.5, 1000.0], true)] {
        let setting = Setting::new(&[[vec![ready()], offsets.map(replayed).concat()].concat()]);
        let mut screen = setting.screen();
        screen.click("Replay all");
        screen.expect("Replay error");
        assert_eq!(screen.shows("Try some on the robot"), is_advised);
        assert_eq!(screen.shows("Every checkpoint did badly"), !is_advised);
    }
}

#[test]
fn a_replay_without_a_python_asks_for_one_and_then_starts() {
    // This machine may have LeRobot, so the test runs in a process whose environment leads to none.
    const HIDDEN: &str = "TRAINSCOPE_TEST_WITHOUT_LEROBOT";
    if std::env::var_os(HIDDEN).is_none() {
        let home = TempDir::new().unwrap();
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", "replay::a_replay_without_a_python_asks_for_one_and_then_starts"]);
        again.env(HIDDEN, "1").env("HOME", home.path()).env("PATH", "/usr/bin:/bin");
        let output = again.env_remove("VIRTUAL_ENV").env_remove("CONDA_PREFIX").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("ok. 1 passed"), "{printed}");
        return;
    }

    let setting = Setting::new(&[[vec![ready()], replayed(0.5), replayed(0.5), replayed(0.5)].concat()]);
    let launch = Launch { paths: vec![setting.run.clone()], page: Some("trials".into()), ..Launch::default() };
    let mut screen = Screen::launch(launch, TempDir::new().unwrap());
    screen.fill("Such as 0, 3-5", "1");
    assert!(screen.paints("None found"));
    screen.click("Replay all");
    screen.answer(&setting.python);
    screen.expect("Replay error");
    assert_eq!(setting.asked(), [3]);
}

#[test]
fn cancel_ends_the_interpreter() {
    let setting = Setting::new(&[vec![ready()]]);
    write(&setting.talk("hangs"), "");
    let mut screen = setting.screen();
    let started = Instant::now();
    screen.harness.query_all_by_label("Replay all").next().unwrap().click();
    while !setting.talk("pid").exists() || !screen.shows("Cancel replay") {
        assert!(started.elapsed() < PATIENCE, "it never started");
        screen.harness.step();
    }
    let pid = std::fs::read_to_string(setting.talk("pid")).unwrap();
    let is_alive = || {
        let probe = format!("kill -0 {}", pid.trim());
        Command::new("sh").args(["-c", &probe]).stderr(Stdio::null()).status().unwrap().success()
    };
    assert!(is_alive());
    screen.harness.query_all_by_label("Cancel replay").next().unwrap().click();
    screen.settle();
    while is_alive() {
        assert!(started.elapsed() < PATIENCE, "it outlived Cancel");
    }
    screen.expect("Replay all");
}

#[test]
fn a_replay_on_a_host_runs_its_python_and_answers_the_same() {
    let start = [vec![ready()], replayed(0.5), replayed(f32::NAN), failed()].concat();
    let setting = Setting::new(&[start.clone(), start]);
    let here = setting.replay(&["--episodes", "1", "--json"]);
    let (run, python) = (format!("box:{}", setting.run.display()), setting.python.to_str().unwrap());
    let there = crate::server::Server::new().run(&["replay", &run, "--python", python, "--episodes", "1", "--json"]);
    assert_eq!((here.status, there.out.replace("box:/", "/")), (0, here.out), "{}", there.err);
    assert_eq!(setting.asked(), [3, 3]);
}
