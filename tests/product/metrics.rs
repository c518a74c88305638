//! `metrics`, `diff`, and the pages that show them.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

fn line(step: &str, loss: f64) -> String {
    format!("INFO 2026-01-01 10:00:00 train.py:1 step:{step} smpl:1K loss:{loss:.3} lr:1.0e-03\n")
}

fn append(path: &Path, text: &str) {
    std::fs::File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn loss(path: &Path) -> Value {
    trainscope!("metrics", path, "--json").json()["series"]["train/loss"].clone()
}

fn event(step: u8, value: f32) -> Vec<u8> {
    let masked = |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let data = [&[0x10, step, 0x2a, 19, 0x0a, 17, 0x0a, 10][..], b"train/loss", &[0x15], &value.to_le_bytes()].concat();
    let length = (data.len() as u64).to_le_bytes();
    [&length[..], &masked(&length), &data, &masked(&data)].concat()
}

#[test]
fn a_damaged_record_costs_itself_and_a_half_one_waits() {
    let folder = tempfile::tempdir().unwrap();
    let mut records = [event(1, 1.0), event(2, 2.0), event(3, 3.0), event(4, f32::NAN), event(5, 5.0)];
    (records[1][20], records[2][1]) = (0, 9);
    records[4].truncate(20);
    write(&folder.path().join("events.out.tfevents.1"), records.concat());
    assert_eq!(loss(folder.path()), json!([[1, 1.0], [4, "NaN"]]));
    assert!(trainscope!("metrics", folder.path()).err.contains("2 damaged records"));
}

#[test]
fn a_tracker_wins_and_the_console_fills_in_where_it_lags() {
    let (folder, run) = workspace();
    let name =
        read_json(&run.join("checkpoints/000300/pretrained_model/train_config.json"))["trackio"]["run_name"].clone();
    std::fs::remove_file(run.join("train.log")).unwrap();
    let other = format!("Output dir: outputs/train/other\n{}", line("10", 9.0));
    write(
        &folder.path().join("nohup.out"),
        format!("Output dir: outputs/train/v071_base\n{}{}{other}", line("10", 0.123), line("20", 0.5)),
    );
    let row = json!({ "kind": "metric", "run": name, "step": 10, "metrics": { "train/loss": 0.12345 } });
    write(&folder.path().join("trackio/inbox/writer/0.jsonl"), format!("{row}\n"));
    assert_eq!(loss(&run), json!([[10, 0.12345], [20, 0.5]]));
}

#[test]
fn a_run_that_saves_on_after_its_log_has_ended_is_not_stalled() {
    let (_folder, run) = workspace();
    write(&run.join("train.log"), line("10", 2.0) + &line("20", 1.0).replace("10:00:00", "10:00:10"));
    let steps = folders(&run.join("checkpoints"));
    for step in &steps {
        edit_json(&step.join("pretrained_model/train_config.json"), |config| config["steps"] = json!(9000));
    }
    age(&run);
    for (step, minutes_ago) in steps.iter().zip([25, 15, 5]) {
        let saved = std::time::SystemTime::now() - std::time::Duration::from_secs(60 * minutes_ago);
        for file in files(step) {
            std::fs::File::options().write(true).open(file).unwrap().set_modified(saved).unwrap();
        }
    }
    let mut screen = Screen::open(&[&run]);
    screen.expect("Chart of train/loss");
    assert!(screen.shows("Time left") && !screen.shows("Stalled"));
}

#[test]
fn a_log_of_two_runs_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let log = format!("Output dir: one\n{}Output dir: two\n{}", line("10", 1.0), line("10", 2.0));
    assert!(trainscope!("metrics", write(&folder.path().join("a.log"), log)).err.contains("both one and two"));
}

#[test]
fn a_later_launch_replaces_the_repeated_steps() {
    let folder = tempfile::tempdir().unwrap();
    let launches = [line("10", 1.0), line("20", 2.0), line("30", 3.0), "Output dir: x\n".into(), line("20", 0.2)];
    let read = trainscope!("metrics", write(&folder.path().join("a.log"), launches.concat()), "--json").json();
    assert_eq!((&read["series"]["train/loss"], &read["resumed_at"]), (&json!([[10, 1.0], [20, 0.2]]), &json!([20])));
}

#[test]
fn a_diff_tells_absent_from_null_and_compares_numbers_by_value() {
    let folder = tempfile::tempdir().unwrap();
    let config = |name: &str, rest: &str| {
        write(
            &folder.path().join(name).join("train_config.json"),
            format!(r#"{{"policy": {{"type": "act", {rest}}}}}"#),
        )
    };
    let changed = trainscope!(
        "diff",
        config("a", r#""k": 1, "n": null, "l": [1, 2]"#),
        config("b", r#""l": [1, 3], "k": 1.0"#),
        "--json"
    )
    .json();
    let expected = json!([{ "key": "policy.n", "values": [{ "value": null }, {}] }, { "key": "policy.l", "values": [{ "value": [1, 2] }, { "value": [1, 3] }] }]);
    assert_eq!(changed["changed"], expected);
}

#[test]
fn a_run_shows_from_its_log_grows_and_keeps_its_place_at_the_first_save() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("outputs/train")).unwrap();
    let log = write(
        &folder.path().join("live.log"),
        format!("Output dir: outputs/train/live\ncfg.steps=300\n{}", line("10", 4.25)),
    );
    let mut screen = Screen::open(&[&folder.path().join("outputs/train")]);
    screen.expect("10 of 300");
    append(&log, &line("20", 1.75));
    screen.expect("best 1.75 at 20");
    write(&log, format!("Output dir: outputs/train/live\n{}", line("10", 3.5)));
    screen.expect("best 3.5 at 10");
    copy(
        &demo("outputs/train/v071_base/checkpoints/000100"),
        &folder.path().join("outputs/train/live/checkpoints/000100"),
    );
    screen.expect("1 checkpoint");
    assert!(screen.shows("Watching 1 run") && screen.shows("best 3.5 at 10"));
}

#[test]
fn ticked_runs_are_compared_and_a_run_without_a_log_takes_one() {
    let mut screen = Screen::demo("parameters");
    screen.click("Compare with v071_lr3e-4_seed7");
    assert!(screen.shows("optimizer.lr") && screen.shows("0.0003") && !screen.shows("batch_size"));
    screen.click("All runs");
    screen.expect("NaN");
    screen.click("Overview");
    screen.click("v071_killed_while_saving");
    screen.expect("2>&1 | tee -ai");
    screen.click("Attach a log…");
    screen.answer(&demo("outputs/train/v071_base/train.log"));
    screen.expect("train/loss");
}

fn steps(points: &Value) -> Vec<u64> {
    list(points).iter().map(|point| point[0].as_u64().unwrap()).collect()
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn every_sample_run_gives_its_series_and_its_log_alone_the_true_steps() {
    for run in folders(&samples("lerobot/runs")) {
        let expected = read_json(&run.join("expected.json"));
        let series =
            &Ran::of(binary().env("TRACKIO_DIR", samples("lerobot/trackio")).arg("metrics").arg(&run).arg("--json"))
                .json()["series"];
        for (name, key) in [("train/loss", "loss"), ("eval/eval_loss", "eval_loss")] {
            assert_eq!(
                series[name].as_array().unwrap_or(&Vec::new()),
                expected[key].as_array().unwrap_or(&Vec::new()),
                "{run:?} {name}"
            );
        }
        let Some(log) = [run.join("train.log"), run.with_extension("log")].into_iter().find(|log| log.exists()) else {
            continue;
        };
        let printed: std::collections::BTreeMap<_, _> = list(&expected["console_lines"])
            .iter()
            .map(|line| (line[0].as_u64().unwrap(), line[2].as_str().unwrap()))
            .collect();
        let value = |text: &str| {
            text.parse::<f64>()
                .ok()
                .filter(|value| value.is_finite())
                .map_or(json!(if text == "inf" { "Infinity" } else { "NaN" }), Value::from)
        };
        assert_eq!(
            loss(&log),
            printed.iter().map(|(step, text)| json!([step, value(text)])).collect::<Value>(),
            "{log:?}"
        );
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn public_logs_give_the_steps_of_their_exact_histories() {
    for run in folders(&samples("lerobot/public/long_runs")) {
        for segment in list(&read_json(&run.join("expected.json"))["segments"]) {
            let folder = run.join(segment["folder"].as_str().unwrap());
            let exact = loss(
                &files(&folder)
                    .into_iter()
                    .find(|file| file.extension().is_some_and(|extension| extension == "wandb"))
                    .unwrap(),
            );
            let read = trainscope!("metrics", folder.join("files/output.log"), "--json").json();
            assert_eq!(
                (steps(&read["series"]["train/loss"]), &read["estimated"]),
                (steps(&exact), &json!([])),
                "{folder:?}"
            );
            let close = |(ours, exact): (&Value, &Value)| {
                (ours[1].as_f64().unwrap() - exact[1].as_f64().unwrap()).abs() < 0.000_51
            };
            assert!(
                segment["policy"] != "act" || list(&read["series"]["train/loss"]).iter().zip(list(&exact)).all(close)
            );
        }
    }
    for file in
        [entries(&samples("lerobot/public/console_logs")), folders(&samples("lerobot/public/trainer_state"))].concat()
    {
        let ran = trainscope!("metrics", file, "--json");
        assert_eq!(ran.json()["series"]["train/loss"].is_null(), ran.err.contains("holds no metrics"), "{file:?}");
        assert_eq!(ran.err.is_empty(), !file.ends_with("smolvla_no_metric_lines.log"), "{}", ran.err);
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn other_trainers_give_what_tensorboard_reads() {
    for run in folders(&samples("other_trainers")) {
        let (series, expected) =
            (trainscope!("metrics", run, "--json").json()["series"].clone(), read_json(&run.join("expected.json")));
        let by_folder = expected["scalars_by_folder"].as_object().unwrap();
        for (folder, (tag, points)) in
            by_folder.iter().flat_map(|(folder, tags)| tags.as_object().unwrap().iter().map(move |tag| (folder, tag)))
        {
            assert_eq!(
                &series[if by_folder.len() > 1 { format!("{folder}/{tag}") } else { tag.clone() }],
                points,
                "{tag}"
            );
        }
    }
    assert_eq!(
        crate::runs::states(
            &trainscope!("inspect", samples("other_trainers/hf_trainer_gpt2"), "--json").json()["runs"][0]
        )[0][1],
        "complete"
    );
}

#[test]
fn a_launch_that_replaces_the_whole_curve_is_not_marked_as_a_resume() {
    for (steps, is_marked) in [(["10", "20", "30", "20", "25"], true), (["10", "20", "30", "10", "20"], false)] {
        let folder = tempfile::tempdir().unwrap();
        let log = write(&folder.path().join("train.log"), steps.map(|step| line(step, 1.5)).concat());
        let mut screen = Screen::open(&[&log]);
        screen.expect("best 1.5");
        assert_eq!(screen.paints("resumed"), is_marked, "{steps:?}");
    }
}
