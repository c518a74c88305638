//! The audit of LeRobot datasets, what it means for a resume, and the commands to paste.

use std::fs;
use std::path::Path;

use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const VIDEO: &str = "videos/observation.images.front/chunk-000/file-000.mp4";
const VIDEO_V2: &str = "videos/chunk-000/observation.images.front/episode_00000";

fn problems(dataset: &Path) -> Vec<(String, Value)> {
    let answer = trainscope!("stats", dataset, "--json").json();
    list(&answer["problems"])
        .iter()
        .map(|one| (one["code"].as_str().unwrap().into(), one["episodes"].clone()))
        .collect()
}

fn edit_info(dataset: &Path, change: impl FnOnce(&mut Value)) {
    edit_json(&dataset.join("meta/info.json"), change);
}

fn edit_configs(run: &Path, change: impl Fn(&mut Value)) {
    for step in ["000100", "000200", "000300"] {
        edit_json(&run.join("checkpoints").join(step).join("pretrained_model/train_config.json"), &change);
    }
    age(run);
}

fn newest(run: &Path) -> Value {
    trainscope!("check", run, "--json").json()["checkpoints"][2].take()
}

fn has_finding(checked: &Value, code: &str) -> bool {
    list(&checked["findings"]).iter().any(|finding| finding["code"] == code)
}

fn command(checked: &Value, purpose: &str) -> Option<Vec<String>> {
    let found = list(&checked["commands"]).iter().find(|one| one["purpose"] == purpose)?;
    shlex::split(found["command"].as_str().unwrap())
}

#[test]
fn each_fault_of_a_dataset_is_a_problem_that_names_its_episodes() {
    type Damage = fn(&Path);
    let cases: [(&str, &str, Value, Damage); 11] = [
        ("cube_v30_video", "video_missing", json!([0, 1, 2]), |root| fs::remove_file(root.join(VIDEO)).unwrap()),
        ("cube_v30_video", "video_cut", json!([2]), |root| {
            let bytes = fs::read(root.join(VIDEO)).unwrap();
            write(&root.join(VIDEO), &bytes[..bytes.len() - 4]);
        }),
        ("cube_v30_video", "total_frames", json!([]), |root| edit_info(root, |info| info["total_frames"] = json!(50))),
        ("cube_v30_video", "frames_missing", json!([3]), |root| {
            edit_info(root, |info| info["total_episodes"] = json!(4))
        }),
        ("cube_v30_video", "column_width", json!([0, 1, 2]), |root| {
            edit_info(root, |info| info["features"]["action"]["shape"] = json!([7]))
        }),
        ("cube_v30_video", "column_undeclared", json!([]), |root| {
            edit_info(root, |info| drop(info["features"].as_object_mut().unwrap().remove("action")))
        }),
        ("cube_v30_video", "statistics_stale", json!([]), |root| {
            edit_json(&root.join("meta/stats.json"), |stats| stats["observation.state"]["mean"][0] = json!(500))
        }),
        ("cube_v21_video", "video_short", json!([1]), |root| {
            fs::copy(root.join(format!("{VIDEO_V2}0.mp4")), root.join(format!("{VIDEO_V2}1.mp4"))).unwrap();
        }),
        ("cube_v21_video", "frames_unreadable", json!([2]), |root| {
            write(&root.join("data/chunk-000/episode_000002.parquet"), "PAR1");
        }),
        ("cube_v21_video", "episode_length", json!([1]), |root| {
            let list = root.join("meta/episodes.jsonl");
            write(&list, fs::read_to_string(&list).unwrap().replace("\"length\": 20", "\"length\": 19"));
        }),
        ("cube_v21_video", "frame_times", json!([0, 1, 2]), |root| edit_info(root, |info| info["fps"] = json!(15))),
    ];
    for (name, code, episodes, damage) in cases {
        let folder = TempDir::new().unwrap();
        copy(&fixture(name), folder.path());
        assert_eq!(problems(folder.path()), [], "{name}");
        damage(folder.path());
        let found = problems(folder.path());
        assert!(found.contains(&(code.into(), episodes)), "{code}: {found:?}");
    }
}

#[test]
fn a_cut_video_breaks_only_a_resume_that_needs_the_lost_frames() {
    let (folder, run) = workspace();
    let dataset = folder.path().join("data/cube_v30");
    copy(&fixture("cube_v30_video"), &dataset);
    assert_eq!(newest(&run)["resume"], "ok");
    let bytes = fs::read(dataset.join(VIDEO)).unwrap();
    write(&dataset.join(VIDEO), &bytes[..bytes.len() - 4]);
    let checked = newest(&run);
    assert!(has_finding(&checked, "dataset_video"));
    assert_eq!([&checked["inference"], &checked["resume"]], ["ok", "error"]);
    assert_eq!(command(&checked, "extend"), None);
    edit_configs(&run, |config| config["dataset"]["episodes"] = json!([0, 1]));
    assert_eq!(newest(&run)["resume"], "ok");

    let mut screen = Screen::open(&[&dataset]);
    screen.harness.get_by_label_contains("Figures · ").click();
    screen.expect("a video of observation.images.front is cut off (episode 2)");
}

#[test]
fn with_a_root_the_cache_is_not_asked() {
    let (folder, run) = workspace();
    let cache = folder.path().join("cache");
    copy(&demo("data/cube_v30"), &cache.join("demo/cube_v30"));
    fs::remove_dir_all(folder.path().join("data")).unwrap();
    let resume = || {
        let ran = Ran::of(binary().env("HF_LEROBOT_HOME", &cache).arg("check").arg(&run).arg("--json"));
        ran.json()["checkpoints"][2]["resume"].take()
    };
    assert_eq!(resume(), "error");
    edit_configs(&run, |config| config["dataset"]["root"] = Value::Null);
    assert_eq!(resume(), "ok");
    fs::create_dir_all(cache.join("demo/cube_v30/.cache/huggingface/download")).unwrap();
    assert_eq!(resume(), "unknown");
}

#[test]
fn the_robot_command_has_the_datasets_rate_or_leaves_it_blank() {
    let (folder, run) = workspace();
    edit_info(&folder.path().join("data/cube_v30"), |info| info["fps"] = json!(15));
    let checked = newest(&run);
    let words = command(&checked, "robot").unwrap();
    assert!(words.contains(&"--fps=15".into()) && words.contains(&"--robot.type=so101_follower".into()), "{words:?}");
    assert_eq!(checked["commands"][1]["fill_in"], json!(["PORT", "ROBOT_ID"]));

    let download = folder.path().join("download");
    copy(&run.join("checkpoints/000300/pretrained_model"), &download);
    fs::remove_file(download.join("train_config.json")).unwrap();
    age(&download);
    let checked = trainscope!("check", download, "--json").json()["checkpoints"][0].take();
    assert!(command(&checked, "robot").unwrap().contains(&"--fps=DATASET_FPS".into()));

    let weights = download.join("model.safetensors");
    edit_tensors(&weights, |all| all[0].3[..4].copy_from_slice(&f32::NAN.to_le_bytes()));
    age(&download);
    assert_eq!(trainscope!("check", download, "--json").json()["checkpoints"][0]["commands"], json!([]));
}

#[test]
fn the_simulation_command_repeats_what_is_not_the_default() {
    let (_folder, run) = workspace();
    edit_configs(&run, |config| {
        config["env"] = json!({ "type": "pusht", "fps": 10, "obs_type": "environment_state_agent_pos" });
    });
    let words = command(&newest(&run), "simulate").unwrap();
    assert_eq!(words[words.len() - 2..], ["--env.type=pusht", "--env.obs_type=environment_state_agent_pos"]);
}
