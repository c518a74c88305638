//! The window and the commands give one answer, and it goes stale when its files change and only then.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;
use trainscope::internals::{
    Curves, Depth, Differences, Freshness, Job, Launch, Places, Pointers, Query, Resolve, Verdicts, Watching, Which,
    Workspace,
};

use crate::support::*;

const POSTPROCESSOR_STATE: &str = "pretrained_model/policy_postprocessor_step_0_unnormalizer_processor.safetensors";

/// A run whose `last` is a copy with another batch size, and with a postprocessor that adds 10 to every action.
fn with_bad_copy_of_last() -> (TempDir, PathBuf, PathBuf) {
    let (folder, run) = workspace();
    let last = run.join("checkpoints/last");
    copy(&run.join("checkpoints/000300"), &last);
    edit_tensors(&last.join(POSTPROCESSOR_STATE), |tensors| {
        let mean = tensors.iter_mut().find(|tensor| tensor.0 == "action.mean").unwrap();
        for value in mean.3.as_chunks_mut::<4>().0 {
            *value = (f32::from_le_bytes(*value) + 10.0).to_le_bytes();
        }
    });
    edit_json(&last.join("pretrained_model/train_config.json"), |config| config["batch_size"] = json!(4321));
    age(&run);
    (folder, run, last)
}

#[test]
fn a_copied_last_is_itself_to_both() {
    let (_folder, run, last) = with_bad_copy_of_last();
    assert_eq!(trainscope!("check", last, "--json").json()["checkpoints"][0]["inference"], "wrong");
    assert_eq!(trainscope!("check", run, "--json").json()["copies"][0]["inference"], "wrong");
    let changed = trainscope!("diff", last, run.join("checkpoints/000300"), "--json").json();
    assert_eq!(changed["changed"][0]["key"], "batch_size");

    let mut screen = Screen::open(&[&last]);
    screen.expect("Step 300 · last");
    screen.expect("Silently wrong");
    screen.click("Checkpoints");
    screen.expect("but training used");
    assert!(!screen.shows("lerobot-rollout"));
    screen.click("Parameters");
    screen.expect("4321");
}

#[test]
fn both_withhold_a_verdict_in_the_middle_of_a_save() {
    let (_folder, run) = workspace();
    age(&run);
    write(&run.join("checkpoints/000400/pretrained_model/config.json"), "");
    let ran = trainscope!("check", run, "--json");
    let saving = &ran.json()["checkpoints"][3];
    assert_eq!([&saving["inference"], &saving["resume"]], ["unknown"; 2]);
    assert_eq!((ran.status, &saving["commands"]), (0, &json!([])));

    let mut screen = Screen::open(&[&run]);
    screen.click("Checkpoints");
    screen.expect("Writing");
    assert!(!screen.shows("Fails"));
}

#[test]
fn both_refuse_a_dataset_that_is_none_and_take_an_attached_log() {
    let (folder, run) = workspace();
    let line =
        |step: u64| format!("INFO step:{step} smpl:8 ep:1 epch:0.1 loss:{}\n", if step < 250 { 0.4 } else { 90.0 });
    let log = write(&folder.path().join("elsewhere/deep/a.log"), (10..=300).step_by(10).map(line).collect::<String>());
    fs::remove_file(run.join("train.log")).unwrap();
    age(folder.path());
    assert_eq!(trainscope!("check", run, "--log", log, "--json").json()["checkpoints"][2]["inference"], "wrong");
    let refused = trainscope!("check", run, "--dataset", folder.path().join("elsewhere"));
    refused.assert_refused(&["elsewhere"]);

    let key = run.to_str().unwrap();
    let with_settings = |settings: serde_json::Value| {
        let home = TempDir::new().unwrap();
        write(&home.path().join("settings.json"), settings.to_string());
        Screen::launch(Launch { paths: vec![run.clone()], ..Launch::default() }, home)
    };
    with_settings(json!({ "run_logs": { key: [log] } })).expect("Silently wrong");
    let mut screen = with_settings(json!({ "run_datasets": { key: folder.path().join("elsewhere") } }));
    screen.expect(refused.err.trim().trim_start_matches("trainscope: ").split(". ").next().unwrap());
    assert!(!screen.shows("Loads and runs"));
}

#[test]
fn a_log_inside_a_run_is_read_alone_by_both() {
    let (_folder, run) = workspace();
    let log = write(&run.join("other.log"), "INFO step:7 smpl:8 ep:1 epch:0.1 loss:0.625\n");
    let alone = trainscope!("metrics", log, "--json").json();
    assert_eq!((&alone["series"]["train/loss"], &alone["step"]), (&json!([[7, 0.625]]), &json!(7)));
    let mut screen = Screen::open(&[&log]);
    screen.expect("0.625");
    assert!(!screen.shows("Loads and runs"));
}

#[test]
fn both_compare_the_configs_that_can_be_read_and_name_the_others() {
    let (folder, run) = workspace();
    let [other, broken] = ["other", "broken"].map(|name| folder.path().join("outputs/train").join(name));
    let config = read_json(&run.join("checkpoints/000300/pretrained_model/train_config.json"));
    edit_json(&write(&other.join("train_config.json"), config.to_string()), |config| config["seed"] = json!(4321));
    write(&broken.join("train_config.json"), "{\"policy\": ");
    let ran = trainscope!("diff", run, other, broken, "--json");
    ran.assert_refused(&["broken"]);
    assert_eq!(ran.json()["changed"][0]["key"], "seed");

    let mut screen = Screen::open(&[&folder.path().join("outputs/train"), &run]);
    screen.click("Compare with other");
    screen.click("Compare with broken");
    screen.click("Parameters");
    screen.expect("4321");
    screen.expect("train_config.json");
}

#[test]
fn the_window_follows_a_run_without_events_too() {
    let (_folder, run) = workspace();
    age(&run);
    let launch = Launch { paths: vec![run.clone()], watching: Watching::Polling, ..Launch::default() };
    let mut screen = Screen::launch(launch, TempDir::new().unwrap());
    screen.expect("Step 300");
    copy(&run.join("checkpoints/000300"), &run.join("checkpoints/000400"));
    screen.expect("Step 400");
}

#[test]
fn the_window_says_which_weights_it_has_not_read_until_it_is_asked_to() {
    let (_folder, run) = workspace();
    age(&run);
    let mut screen = Screen::open(&[&run]);
    screen.click("Checkpoints");
    screen.expect("Not scanned");
    screen.click("Check all");
    let started = Instant::now();
    while screen.shows("Not scanned") {
        assert!(started.elapsed() < PATIENCE);
        screen.settle();
    }
}

fn verdicts_of(run: &Path, workspace: &Workspace) -> Verdicts {
    let run = workspace.ask(&Resolve::run(run), &Job::default()).unwrap().selection().unwrap().run;
    Verdicts { run, which: Which::All, depth: Depth::Values, pointers: Pointers::default() }
}

fn becomes_stale(freshness: &Freshness, patience: Duration) -> bool {
    let started = Instant::now();
    while !freshness.is_stale() && started.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(20));
    }
    freshness.is_stale()
}

#[test]
fn verdicts_go_stale_with_the_dataset_and_the_divergence_but_not_with_a_longer_log() {
    let (folder, run) = workspace();
    let line = |step: u64, loss: f64| format!("INFO step:{step} smpl:8 ep:1 epch:0.1 loss:{loss}\n");
    let calm = |until: u64| (10..=until).step_by(10).map(|step| line(step, 0.4)).collect::<String>();
    write(&run.join("train.log"), calm(300));
    age(folder.path());
    let workspace = Workspace::new(Places::under(&folder.path().join("home")));
    let query = verdicts_of(&run, &workspace);
    workspace.ask(&query, &Job::default()).unwrap();
    let watch = || workspace.ask_and_watch(&query, &Job::default(), Arc::new(|| {})).freshness;

    let freshness = watch();
    write(&run.join("train.log"), calm(340));
    assert!(!becomes_stale(&freshness, Duration::from_secs(2)));
    write(&run.join("train.log"), calm(340) + &line(350, f64::NAN));
    assert!(becomes_stale(&freshness, PATIENCE));

    let freshness = watch();
    fs::remove_dir_all(folder.path().join("data/cube_v30/data")).unwrap();
    assert!(becomes_stale(&freshness, PATIENCE));
    assert_eq!(workspace.ask(&query, &Job::default()).unwrap().checkpoints[0].resume.code(), "error");
}

#[test]
fn an_answer_that_rests_is_not_compared_with_the_disk() {
    let (folder, run) = workspace();
    age(folder.path());
    let workspace = Workspace::new(Places::under(&folder.path().join("home")));
    let query = Curves { run: verdicts_of(&run, &workspace).run, logs: Vec::new() };
    let watch = || workspace.ask_and_watch(&query, &Job::default(), Arc::new(|| {})).freshness;
    let resting = watch();
    resting.rest(Duration::from_secs(3600));
    let usual = watch();
    write(&run.join("train.log"), "INFO step:10 smpl:8 ep:1 epch:0.1 loss:0.4\n");
    assert!(becomes_stale(&usual, PATIENCE) && !resting.is_stale());
}

#[test]
fn a_new_checkpoint_costs_its_own_verdict_alone() {
    let (folder, run) = workspace();
    let save = |step: u64| copy(&run.join("checkpoints/000300"), &run.join(format!("checkpoints/{step:06}")));
    [400, 500, 600].into_iter().for_each(save);
    age(folder.path());
    let workspace = Workspace::new(Places::under(&folder.path().join("home")));
    let query = verdicts_of(&run, &workspace);
    let before = workspace.ask(&query, &Job::default()).unwrap().checkpoints;
    save(700);
    let after = workspace.ask(&query, &Job::default()).unwrap().checkpoints;
    assert_eq!((before.len(), after.len()), (6, 7));
    assert!(before.iter().zip(&after).all(|(before, after)| Arc::ptr_eq(before, after)));
}

/// Through a format that is not self-describing, as a wire between two machines would be.
fn assert_travels<Q: Query>(workspace: &Workspace, query: &Q) {
    let sent: Q = postcard::from_bytes(&postcard::to_stdvec(query).unwrap()).unwrap();
    let bytes = postcard::to_stdvec(&workspace.ask(&sent, &Job::default()).unwrap()).unwrap();
    let received: Q::Answer = postcard::from_bytes(&bytes).unwrap();
    assert!(bytes.len() > 100 && postcard::to_stdvec(&received).unwrap() == bytes);
}

#[test]
fn queries_and_answers_are_plain_data() {
    let home = TempDir::new().unwrap();
    let workspace = Workspace::new(Places::under(home.path()));
    let [sound, diverged] = ["v071_base", "v071_diverges"].map(|name| Resolve::run(&demo("outputs/train").join(name)));
    let selections = [&sound, &diverged].map(|path| workspace.ask(path, &Job::default()).unwrap().selection().unwrap());
    assert_travels(&workspace, &diverged);
    assert_travels(&workspace, &verdicts_of(&diverged.path, &workspace));
    assert_travels(&workspace, &Curves { run: selections[1].run.clone(), logs: Vec::new() });
    assert_travels(&workspace, &Differences(selections.into()));
}
