//! What trackers record of restarts, branches and final evaluations.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn series(path: &Path) -> Value {
    trainscope!("metrics", path, "--json").json()["series"].clone()
}

fn number(field: u32, value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::uint64::encode(field, &value, &mut bytes);
    bytes
}

fn nested(field: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(field, &content.as_ref().to_vec(), &mut bytes);
    bytes
}

fn tensor_event(step: u64, tag: &str, dtype: u64, content: Vec<u8>) -> Vec<u8> {
    let metadata = nested(9, nested(1, nested(1, "scalars")));
    let value = [nested(1, tag), nested(8, [number(1, dtype), content].concat()), metadata].concat();
    [number(2, step), nested(5, nested(1, value))].concat()
}

fn event(step: u64, tag: &str, value: f32) -> Vec<u8> {
    tensor_event(step, tag, 1, nested(4, value.to_le_bytes()))
}

fn write_events(folder: &Path, launch: u32, events: &[Vec<u8>]) {
    let masked = |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let mut file = Vec::new();
    for event in events {
        let data = [&[9][..], &f64::from(launch).to_le_bytes(), event].concat();
        let length = (data.len() as u64).to_le_bytes();
        file.extend([&length[..], &masked(&length), &data, &masked(&data)].concat());
    }
    write(&folder.join(format!("events.out.tfevents.{launch}")), file);
}

#[test]
fn a_purge_voids_every_tag_and_a_stray_point_voids_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let epochs = [10, 20, 30].map(|step| [event(step, "loss", 2.0), event(step, "score", 1.0), event(0, "score", 9.0)]);
    write_events(folder.path(), 1, epochs.as_flattened());
    assert_eq!(series(folder.path())["score"], json!([[10, 1.0], [20, 1.0], [30, 1.0]]));
    write_events(folder.path(), 2, &[[number(2, 21), nested(7, number(1, 1))].concat(), event(0, "score", 9.0)]);
    assert_eq!(series(folder.path()), json!({ "loss": [[10, 2.0], [20, 2.0]], "score": [[10, 1.0], [20, 1.0]] }));
}

#[test]
fn scalars_of_every_type_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let events = [
        tensor_event(1, "x", 19, number(13, 0x3800)),
        tensor_event(2, "x", 14, nested(4, [0xc0, 0x3f])),
        tensor_event(3, "x", 3, number(7, -7i64 as u64)),
        tensor_event(4, "x", 9, nested(10, [0x80, 0x20])),
        tensor_event(5, "x", 10, number(11, 1)),
        tensor_event(6, "x", 7, nested(8, "text")),
    ];
    write_events(folder.path(), 1, &events);
    assert_eq!(series(folder.path())["x"], json!([[1, 0.5], [2, 1.5], [3, -7.0], [4, 4096.0], [5, 1.0]]));
}

fn wandb_series(first: Vec<u8>, rows: &[Value]) -> Value {
    let item = |(name, value): (&String, &Value)| nested(1, [nested(2, name), nested(16, value.to_string())].concat());
    let history = |row: &Value| nested(2, row.as_object().unwrap().iter().flat_map(item).collect::<Vec<_>>());
    let mut file = b":W&B\xe1\xbe\x00".to_vec();
    for record in [first].into_iter().chain(rows.iter().map(history)) {
        let checked = [&[1][..], &record].concat();
        file.extend(
            [&crc32fast::hash(&checked).to_le_bytes()[..], &(record.len() as u16).to_le_bytes(), &checked].concat(),
        );
    }
    let folder = tempfile::tempdir().unwrap();
    series(&write(&folder.path().join("run-a.wandb"), file))
}

#[test]
fn wandb_follows_the_declared_axis() {
    let declared = nested(12, [nested(2, "train/*"), nested(4, "update")].concat());
    let rows = [json!({ "_step": 0, "update": 50, "train/loss": 2.0 }), json!({ "_step": 1, "train/lr": 0.5, "x": 1 })];
    let found = wandb_series(declared, &rows);
    assert_eq!((&found["train/loss"], &found["train/lr"]), (&json!([[50, 2.0]]), &json!([[50, 0.5]])));
    assert_eq!(found["x"], json!([[1, 1.0]]));
}

#[test]
fn wandbs_overcounted_epochs_are_corrected() {
    for counted in [16.0, 32.0] {
        let row = |step: f64| json!({ "_step": step, "train/samples": step * counted, "train/epochs": step * counted / 64.0 });
        let found = wandb_series(nested(13, nested(3, "Effective batch size: 8 x 2 = 16\n")), &[row(4.0), row(8.0)]);
        assert_eq!(found["train/epochs"], json!([[4, 1.0], [8, 2.0]]));
    }
}

#[test]
fn a_trainers_evaluation_of_its_best_model_stays_off_the_curve() {
    let folder = tempfile::tempdir().unwrap();
    let evaluated = |step: u32, loss: f64| json!({ "step": step, "eval_loss": loss });
    for last in [20, 25] {
        let history =
            [evaluated(10, 1.0), evaluated(20, 3.0), json!({ "step": last, "train_runtime": 1 }), evaluated(last, 1.0)];
        let found =
            series(&write(&folder.path().join("trainer_state.json"), json!({ "log_history": history }).to_string()));
        assert_eq!(
            (&found["eval/loss"], &found["final/eval_loss"]),
            (&json!([[10, 1.0], [20, 3.0]]), &json!([[last, 1.0]]))
        );
    }
}

/// Adds a launch under the name `arm`, an hour after the one before. Its loss is that hour.
fn launch(trackio: &Path, hour: u32, run_id: &str, output_dir: &str, steps: &[u32]) {
    let (time, is_resume) = (format!("2026-01-01T{hour:02}:00:00Z"), steps[0] > 10);
    let start = if is_resume { "Resumed existing run" } else { "Created new run" };
    let copy = trackio.join(format!("media/lerobot/arm/console-20260101T{hour:02}-0-0000.log"));
    write(&copy, format!("{time} * {start}: arm\n{time} Output dir: {output_dir}\n"));
    let database = rusqlite::Connection::open(trackio.join("lerobot.db")).unwrap();
    let tables =
        "CREATE TABLE IF NOT EXISTS configs (id INTEGER PRIMARY KEY, run_id UNIQUE, run_name, config, created_at);
        CREATE TABLE IF NOT EXISTS metrics (id INTEGER PRIMARY KEY, run_id, timestamp, run_name, step, metrics)";
    database.execute_batch(tables).unwrap();
    let config =
        json!({ "output_dir": output_dir, "resume": is_resume, "_Created": time, "trackio": { "run_name": "arm" } });
    database
        .execute("REPLACE INTO configs VALUES (NULL, ?, 'arm', ?, ?)", (run_id, config.to_string(), &time))
        .unwrap();
    for step in steps {
        let row = (run_id, &time, step, json!({ "train/loss": hour }).to_string());
        database.execute("INSERT INTO metrics VALUES (NULL, ?, ?, 'arm', ?, ?)", row).unwrap();
    }
}

#[test]
fn trackio_keeps_branches_and_namesakes_apart() {
    let (folder, run) = workspace();
    std::fs::remove_file(run.join("train.log")).unwrap();
    let trackio = folder.path().join("trackio");
    launch(&trackio, 1, "a", "v071_base", &[10, 20, 30]);
    launch(&trackio, 2, "a", "train/v071_base", &[20]);
    launch(&trackio, 3, "b", "outputs/train/v071_base", &[10]);
    let loss_as = |output_dir: &str| {
        for step in folders(&run.join("checkpoints")) {
            edit_json(&step.join("pretrained_model/train_config.json"), |config| {
                config["output_dir"] = json!(output_dir);
                config["trackio"]["run_name"] = json!("arm");
            });
        }
        let ran = Ran::of(binary().env("TRACKIO_DIR", &trackio).arg("metrics").arg(&run).arg("--json"));
        ran.json()["series"]["train/loss"].clone()
    };
    assert_eq!(loss_as("v071_base"), json!([[10, 1.0], [20, 1.0], [30, 1.0]]));
    assert_eq!(loss_as("train/v071_base"), json!([[10, 1.0], [20, 2.0]]));
    assert_eq!(loss_as("outputs/train/v071_base"), json!([[10, 3.0]]));
    assert_eq!(list(&trainscope!("inspect", trackio.join("lerobot.db"), "--json").json()["runs"]).len(), 3);
}

#[test]
fn a_renamed_run_keeps_its_rows_when_its_name_is_trained_again() {
    const HALF_PAST_ONE: u64 = 1_767_231_000;
    for second_id in ["a", "b"] {
        let (folder, run) = workspace();
        std::fs::remove_file(run.join("train.log")).unwrap();
        for step in folders(&run.join("checkpoints")) {
            let config = step.join("pretrained_model/train_config.json");
            edit_json(&config, |config| config["trackio"]["run_name"] = json!("arm"));
        }
        let old = run.with_file_name("first_try");
        copy(&run, &old);
        crate::renamed::set_time(&old, HALF_PAST_ONE);
        let trackio = folder.path().join("trackio");
        launch(&trackio, 1, "a", "outputs/train/v071_base", &[10, 20]);
        launch(&trackio, 2, second_id, "outputs/train/v071_base", &[10]);
        let loss_of = |run: &Path| {
            let ran = Ran::of(binary().env("TRACKIO_DIR", &trackio).arg("metrics").arg(run).arg("--json"));
            ran.json()["series"]["train/loss"].clone()
        };
        assert_eq!([loss_of(&old), loss_of(&run)], [json!([[10, 1.0], [20, 1.0]]), json!([[10, 2.0]])], "{second_id}");
    }
}

#[test]
fn a_run_in_trackio_is_adopted_only_until_it_must_have_made_its_folder() {
    let (home, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let root = project.path().join("outputs/train");
    std::fs::create_dir_all(&root).unwrap();
    let is_listed = |step: u32, changes: Value| {
        std::fs::remove_file(home.path().join("lerobot.db")).ok();
        launch(home.path(), 1, "a", "outputs/train/night", &[10, step]);
        let mut config = json!({ "output_dir": "outputs/train/night", "steps": 600, "save_freq": 200 });
        config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let database = rusqlite::Connection::open(home.path().join("lerobot.db")).unwrap();
        database.execute("UPDATE configs SET config = ?, created_at = datetime('now')", [config.to_string()]).unwrap();
        Ran::of(binary().env("TRACKIO_DIR", home.path()).arg("status").arg(&root)).out.contains("night")
    };
    assert!(is_listed(200, json!({})));
    assert!(!is_listed(210, json!({})));
    assert!(!is_listed(600, json!({ "save_freq": 20_000 })));
    assert!(is_listed(600, json!({ "save_checkpoint": false })));
    assert!(is_listed(210, json!({ "checkpoint_path": "outputs/train/day/checkpoints/last" })));
}
