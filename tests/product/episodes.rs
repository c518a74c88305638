//! The table of episodes, their flags, and the `episodes` command.

use std::fs;
use std::path::{Path, PathBuf};

use egui::OutputCommand;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const CAMERA: &str = "observation.images.front";
/// The demo's episode of nine frames.
const SHORT: usize = 7;

fn copy_of_fixture(name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name), folder.path());
    folder
}

/// One key of each episode.
fn column(answer: &Value, key: &str) -> Value {
    list(&answer["episodes"]).iter().map(|episode| episode[key].clone()).collect()
}

fn run_on_six_episodes() -> (TempDir, PathBuf) {
    let (folder, run) = workspace();
    edit_json(&run.join("checkpoints/000300/pretrained_model/train_config.json"), |config| {
        config["dataset"]["episodes"] = json!([9, 7, 3, 2, 1, 0]);
        config["dataset"]["eval_split"] = json!(0.0);
    });
    (folder, run)
}

#[test]
fn a_run_gives_its_datasets_episodes_with_their_flags_and_roles() {
    let (_folder, run) = run_on_six_episodes();
    let answer = trainscope!("episodes", run, "--json").json();
    let mut expected = vec![json!([]); 12];
    expected[SHORT] = json!(["short"]);
    assert_eq!(column(&answer, "flags"), json!(expected));
    assert_eq!([&answer["episodes"][3]["split"], &answer["episodes"][4]["split"]], ["trained_on", "unused"]);
    assert!(trainscope!("episodes", run).out.contains("1 of 12 episodes flagged"));
    trainscope!("episodes", demo("text")).assert_refused(&["not a LeRobot dataset"]);
}

#[test]
fn without_ffmpeg_no_episode_passes_as_checked_and_a_lost_video_is_still_flagged() {
    let dataset = copy_of_fixture("cube_v21_video");
    fs::remove_file(dataset.path().join(format!("videos/chunk-000/{CAMERA}/episode_000001.mp4"))).unwrap();
    let mut command = binary();
    command.env("PATH", "").env("HOME", dataset.path()).env_remove("CONDA_PREFIX").env_remove("VIRTUAL_ENV");
    let answer = Ran::of(command.arg("episodes").arg(dataset.path()).arg("--json")).json();
    assert_eq!(column(&answer, "flags"), json!([[], ["video_unusable"], []]));
    // On macOS, Homebrew's ffmpeg is found without the path.
    if cfg!(target_os = "linux") {
        assert_eq!(column(&answer, "cameras_checked"), json!([false, true, false]));
        assert_eq!(answer["problems"][0]["code"], "no_ffmpeg");
    }
    assert!(trainscope!("episodes", dataset.path(), "--no-video").out.contains("3 not fully checked"));
}

#[test]
fn an_unreadable_table_costs_its_own_episode() {
    let dataset = copy_of_fixture("cube_v21_video");
    write(&dataset.path().join("data/chunk-000/episode_000002.parquet"), "PAR1");
    let answer = trainscope!("episodes", dataset.path(), "--no-video", "--json").json();
    assert_eq!(column(&answer, "flags"), json!([[], [], ["frames_unusable"]]));
}

fn copied_argument(screen: &mut Screen) -> String {
    screen.harness.get_by_label("Copy the argument for lerobot-train").click_accesskit();
    screen.harness.step();
    let copied = screen.harness.output().platform_output.commands.iter().find_map(|command| match command {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    copied.unwrap()
}

#[test]
fn ticked_episodes_are_left_out_of_the_runs_choice_and_remembered() {
    let (_folder, run) = run_on_six_episodes();
    let mut screen = Screen::open(&[&run]);
    screen.click("Show the dataset");
    screen.click("Leave out episode 2");
    screen.expect("1 flagged episode is still included");
    screen.click("Tick the flagged");
    screen.expect("Trains on 4 of 12; 6 more were already left out by v071_base");
    assert!(!screen.shows("still included"));
    assert_eq!(copied_argument(&mut screen), "\"--dataset.episodes=[9,3,1,0]\"");
    let mut screen = screen.restart();
    screen.expect("--dataset.episodes=[9,3,1,0]");
    screen.click("Leave out episode 2");
    screen.expect("--dataset.episodes=[9,3,2,1,0]");
}

#[test]
fn the_argument_says_while_the_cameras_are_still_being_checked() {
    const WARNING: &str = "Cameras are still being checked";
    let dataset = copy_of_fixture("cube_v21_video");
    let mut screen = Screen::open(&[dataset.path()]);
    screen.click("Leave out episode 1");
    assert!(screen.shows("Trains on 2 of 3") && !screen.shows(WARNING));
    let paste = |screen: &Screen, path: &Path| screen.harness.event(egui::Event::Paste(path.display().to_string()));
    paste(&screen, &demo("data/cube_v30"));
    screen.expect("of 12 episodes flagged");
    // The cameras are asked for in the frame that first shows the episodes, so each frame is looked at.
    paste(&screen, dataset.path());
    let started = std::time::Instant::now();
    while !screen.shows("Trains on 2 of 3") {
        assert!(started.elapsed() < PATIENCE, "the dataset never opened");
        screen.harness.step();
    }
    assert!(screen.shows(WARNING));
}

#[test]
fn a_heading_sorts_and_a_flag_opens_its_episode() {
    let mut screen = Screen::open(&[&demo("data/cube_v30")]);
    let is_short_one_on_top = |screen: &Screen| {
        let top = |episode: usize| screen.harness.get_by_label(&format!("Leave out episode {episode}")).rect().top();
        top(SHORT) < top(0)
    };
    screen.expect("Nothing unusual was found in episode 0");
    assert!(!is_short_one_on_top(&screen));
    screen.click("Frames");
    assert!(is_short_one_on_top(&screen));
    screen.click("Too short");
    screen.expect("Frame 8: the episode ends here");
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES and ffmpeg"]
fn the_spoilt_episodes_are_flagged_at_their_moments_and_the_cameras_are_decoded_once() {
    let (dataset, cache) = (samples("lerobot/box/data/so101_cams"), TempDir::new().unwrap());
    let ask = |command: &mut std::process::Command| {
        Ran::of(command.env("XDG_CACHE_HOME", cache.path()).arg("episodes").arg(&dataset).arg("--json")).json()
    };
    let answer = ask(&mut binary());
    let mut found = Vec::new();
    for episode in list(&answer["episodes"]) {
        found.extend(list(&episode["reasons"]).iter().map(|one| json!([episode["index"], one["code"], one["frame"]])));
    }
    let planted =
        json!([[2, "short", 8], [4, "camera_dark", 0], [5, "camera_frozen", 31], [7, "idle", 0], [8, "jump", 67]]);
    assert_eq!(json!(found), planted);
    let without_ffmpeg = ask(binary().env("PATH", "").env("HOME", cache.path()));
    assert_eq!(without_ffmpeg, answer);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_frame_is_saved_but_replaces_no_file_unasked() {
    let dataset = copy_of_fixture("cube_v30_video");
    let file = dataset.path().join("frame.png");
    let save = |frame: &str| {
        trainscope!("episodes", dataset.path(), "--episode", "1", "--frame", frame, "--camera", CAMERA, "-o", file)
    };
    save("20").assert_refused(&["20"]);
    assert_eq!(save("19").status, 0);
    assert!(fs::read(&file).unwrap().starts_with(b"\x89PNG"));
    save("19").assert_refused(&["frame.png"]);
}

#[test]
fn a_renamed_run_still_finds_the_dataset_beside_it() {
    let (_folder, run) = workspace();
    let renamed = run.with_file_name("best");
    fs::rename(&run, &renamed).unwrap();
    let answer = trainscope!("episodes", renamed, "--json").json();
    assert!(answer["path"].as_str().unwrap().ends_with("cube_v30"), "{answer}");
}
