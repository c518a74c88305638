//! How a run ended, and what was changed in it.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const OUT_OF_MEMORY: &str = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.";
const END: &str = "INFO 2026-03-01 10:09:00 ot_train.py:900 End of training\n";

/// The demo's run, with saves up to step 300 of 9,000.
fn unfinished_run() -> (TempDir, PathBuf) {
    let (folder, run) = workspace();
    for step in folders(&run.join("checkpoints")) {
        edit_json(&step.join("pretrained_model/train_config.json"), |config| config["steps"] = json!(9000));
    }
    (folder, run)
}

fn config(minute: u32, name: &str) -> String {
    format!(
        "INFO 2026-03-01 10:{minute:02}:00 ot_train.py:1 {{'batch_size': 8,\n 'log_freq': 10,\n 'output_dir': 'outputs/train/{name}',\n"
    )
}

fn launch(minute: u32, name: &str, steps: std::ops::RangeInclusive<u64>) -> String {
    let mut log = config(minute, name);
    log += &format!("INFO 2026-03-01 10:{minute:02}:01 ot_train.py:2 Output dir: outputs/train/{name}\n");
    for (index, step) in steps.step_by(10).enumerate() {
        let second = index + 2;
        log += &format!("INFO 2026-03-01 10:{minute:02}:{second:02} ot_train.py:3 step:{step} smpl:8 loss:0.500\n");
    }
    log
}

fn traceback(outermost: &str, exception: &str) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"train.py\", line 9, in {outermost}\n    main()\n{exception}\n"
    )
}

fn fatal(exception: &str) -> String {
    traceback("<module>", exception)
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn status(path: &Path) -> Value {
    trainscope!("status", path, "--json").json()["runs"][0].clone()
}

/// The status of a run whose log goes on with `end` after step 320.
fn ended_with(end: &str) -> Value {
    let (_folder, run) = unfinished_run();
    write(&run.join("train.log"), launch(0, "v071_base", 10..=320) + end);
    status(&run)
}

#[test]
fn a_crash_has_its_exception_a_cure_and_a_resume() {
    let (_folder, run) = unfinished_run();
    write(&run.join("train.log"), launch(0, "v071_base", 10..=320) + &fatal(OUT_OF_MEMORY) + "* Run finished.\n");
    let told = status(&run);
    assert_eq!([&told["state"], &told["reason"], &told["fault"]], ["crashed", OUT_OF_MEMORY, "gpu_memory"]);
    assert_eq!([&told["step"], &told["steps"], &told["resume"]["step"]], [320, 9000, 300]);
    let printed = trainscope!("status", run);
    assert!(printed.status == 1 && printed.out.contains("--batch_size") && printed.out.contains("--resume=true"));

    let mut screen = Screen::open(&[&run]);
    for text in ["Crashed", "CUDA out of memory", "The GPU ran out of memory", "Resume from step 300"] {
        screen.expect(text);
    }
}

/// The last line that `status` prints.
fn pasted(run: &Path) -> String {
    trainscope!("status", run).out.lines().last().unwrap().to_owned()
}

#[test]
fn the_pasted_resume_applies_the_cure_and_keeps_the_log() {
    let (folder, run) = unfinished_run();
    edit_json(&run.join("checkpoints/000300/pretrained_model/train_config.json"), |config| {
        config["num_workers"] = json!(4);
    });
    for (exception, options) in [
        (OUT_OF_MEMORY, "--resume=true --batch_size=4 2>&1 |"),
        ("MemoryError", "--resume=true --num_workers=2 2>&1 |"),
        ("KeyboardInterrupt", "--resume=true 2>&1 |"),
    ] {
        write(&run.join("train.log"), launch(0, "v071_base", 10..=320) + &fatal(exception));
        let line = pasted(&run);
        assert!(line.contains(options) && line.contains("train.log"), "{line}");
        assert!(trainscope!("check", run).out.contains(line.trim()));
        assert!(status(&run)["resume"]["command"].as_str().unwrap().ends_with("--resume=true"));
    }

    // A batch job's errors must not stick to the next launch.
    std::fs::remove_file(run.join("train.log")).unwrap();
    write(&folder.path().join("slurm-1.out"), launch(0, "v071_base", 10..=320));
    write(&folder.path().join("slurm-1.err"), fatal(OUT_OF_MEMORY));
    assert!(pasted(&run).contains("./v071_base_resumed.log"));
}

#[test]
fn after_a_divergence_the_command_lowers_the_rate_if_there_is_a_checkpoint_to_go_on_from() {
    let (_folder, run) = workspace();
    let leap = launch(5, "v071_base", 250..=300).replace("0.500", "90.0");
    write(
        &run.join("train.log"),
        launch(0, "v071_base", 10..=240) + &leap[leap.find("INFO 2026-03-01 10:05:02").unwrap()..],
    );
    let line = pasted(&run);
    for part in ["000200", "--resume=false", "--policy.optimizer_lr=1e-4", "--steps=100", "v071_base_lower_lr.log"] {
        assert!(line.contains(part), "{part}: {line}");
    }
    let checked = trainscope!("check", run).out;
    assert!(checked.contains(line.trim()) && !checked.contains("Stop the run"), "{checked}");
    std::fs::create_dir(run.with_file_name("v071_base_lower_lr")).unwrap();
    let mut screen = Screen::open(&[&run.join("checkpoints/000200")]);
    screen.click("Checkpoints");
    screen.expect("v071_base_lower_lr_2.log");
    assert!(!screen.shows("saves over"));
    write(&run.join("train.log"), launch(0, "v071_base", 10..=300));
    screen.expect("saves over");

    let early = trainscope!("status", demo("outputs/train/v071_diverges")).out;
    assert!(early.contains("Train again with a lower learning rate.") && !early.contains("Take a"), "{early}");
}

#[test]
fn a_finished_run_without_its_folder_is_not_said_to_have_saved_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("outputs")).unwrap();
    let log = launch(0, "gone", 10..=240) + &launch(5, "gone", 250..=300).replace("0.500", "90.0") + END;
    write(&folder.path().join("a.log"), log);
    let told = trainscope!("status", folder.path()).out;
    assert!(told.contains("folder was not found") && !told.contains("No checkpoint was saved"), "{told}");
}

#[test]
fn a_run_that_two_open_folders_know_before_its_first_save_is_listed_once() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("night.log"), launch(0, "early", 10..=20));
    write(&folder.path().join("other.log"), "INFO step:10 smpl:8 loss:0.500\n");
    let mut screen = Screen::open(&[folder.path(), &folder.path().join("outputs/train")]);
    screen.expect("early");
    screen.expect("Watching 2 runs");
    assert!(screen.shows("other.log") && !screen.shows("night.log"));
}

#[test]
fn a_pause_is_not_called_waiting_for_data() {
    let (_folder, run) = workspace();
    let warns = |loading: fn(u64) -> f64| {
        let line = |step| format!("INFO step:{step} smpl:8 loss:0.500 updt_s:0.010 data_s:{:.3}\n", loading(step));
        write(&run.join("train.log"), (10..=300).step_by(10).map(line).collect::<String>());
        trainscope!("check", run.join("checkpoints/000300")).out.contains("waiting_for_data")
    };
    assert!(!warns(|step| if step == 150 { 0.4 } else { 0.001 }));
    assert!(warns(|_| 0.01));
}

#[test]
fn a_trainers_log_is_found_where_the_advice_puts_it() {
    let folder = tempfile::tempdir().unwrap();
    let run = folder.path().join("tuned");
    write_tensors(&run.join("checkpoint-8/model.safetensors"), &[floats("weight", &[0.5])]);
    write(&run.join("checkpoint-8/trainer_state.json"), r#"{"global_step": 8, "log_history": []}"#);
    let mut screen = Screen::open(&[&run]);
    screen.click("Log");
    screen.expect("A Trainer writes no log");
    screen.expect("tuned/train.log");
    write(&run.join("train.log"), "{'loss': 2.5, 'epoch': 0.1}\n 10%|#  | 10/100 [00:01<00:09]\n");
    let runs = trainscope!("status", folder.path(), "--json").json()["runs"].clone();
    assert_eq!((list(&runs).len(), &runs[0]["loss"]), (1, &json!(2.5)));
}

#[test]
fn each_common_cause_is_told() {
    let in_worker = "RuntimeError: Caught RuntimeError in DataLoader worker process 0.\nOriginal ".to_owned()
        + &traceback("_worker_loop", "RuntimeError: Could not push packet to decoder: Invalid data");
    for (exception, fault) in [
        ("OSError: [Errno 28] No space left on device", json!("disk_full")),
        ("MemoryError", json!("host_memory")),
        ("RuntimeError: unable to write to file </torch_1_2>: No space left on device (28)", json!("shared_memory")),
        ("RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.", json!("loader_worker")),
        (in_worker.as_str(), json!("video")),
        ("ValueError: something else", Value::Null),
    ] {
        let told = ended_with(&fatal(exception));
        assert_eq!((&told["state"], &told["fault"]), (&json!("crashed"), &fault), "{exception}");
        assert_eq!(told["reason"].as_str(), exception.trim().lines().last());
    }
}

#[test]
fn the_cause_is_found_among_chains_ranks_and_prefixes() {
    let chain = traceback("save", "OSError: [Errno 28] No space left on device")
        + "\nDuring handling of the above exception, another exception occurred:\n\n"
        + &fatal("RuntimeError: unexpected pos");
    let told = ended_with(&chain);
    assert_eq!([&told["reason"], &told["fault"]], ["RuntimeError: unexpected pos", "disk_full"]);

    let echo = prefixed("[rank0]: ", &fatal("RuntimeError: Connection closed by peer"));
    let cause = prefixed("[rank1]: ", &fatal(OUT_OF_MEMORY));
    let mixed: String = echo.lines().zip(cause.lines()).map(|(first, second)| format!("{first}\n{second}\n")).collect();
    let launcher = fatal("torch.distributed.elastic.multiprocessing.errors.ChildFailedError: ");
    for end in [
        mixed + &launcher,
        prefixed("2026-03-01T10:01:00Z ", &fatal(OUT_OF_MEMORY)),
        prefixed("train-1  | ", &fatal(OUT_OF_MEMORY)),
        format!("Training:   3%|▎ | 321/9000 [00:02<00:02, 59.61step/s]{}", fatal(OUT_OF_MEMORY).trim_end()),
        traceback("retry", "TimeoutError: read") + &fatal(OUT_OF_MEMORY).replace('\n', "\r\n"),
    ] {
        assert_eq!(ended_with(&end)["reason"], OUT_OF_MEMORY, "{end}");
    }
}

#[test]
fn what_is_no_crash_is_not_called_one() {
    let goes_on = "INFO 2026-03-01 10:00:50 ot_train.py:3 step:330 smpl:8 loss:0.500\n";
    for (end, state) in [
        (String::new(), "stalled"),
        (fatal("KeyboardInterrupt"), "interrupted"),
        (
            "slurmstepd: error: *** JOB 5 ON gpu1 CANCELLED AT 2026-03-01T10:01:00 DUE TO TIME LIMIT ***\n".into(),
            "interrupted",
        ),
        (traceback("log", "ConnectionError: refused") + goes_on, "stalled"),
        (format!("Exception ignored in: <function close>\n{}", traceback("close", "OSError: closed")), "stalled"),
        (fatal(OUT_OF_MEMORY) + &launch(5, "v071_base", 310..=400) + END, "finished"),
        (fatal(OUT_OF_MEMORY) + &config(5, "v071_base"), "stalled"),
        (config(5, "other") + &fatal(OUT_OF_MEMORY), "stalled"),
        (launch(5, "other", 10..=20) + END, "stalled"),
    ] {
        assert_eq!(ended_with(&end)["state"], state, "{end}");
    }
}

#[test]
fn a_failed_upload_is_a_warning() {
    let told = ended_with(&format!("{END}{}", fatal("huggingface_hub.errors.HfHubHTTPError: 403")));
    assert_eq!([&told["state"], &told["warning"]], ["finished", "huggingface_hub.errors.HfHubHTTPError: 403"]);
}

#[test]
fn a_crash_is_over_once_a_later_launch_shows() {
    let (_folder, run) = unfinished_run();
    write(&run.join("train.log"), launch(0, "v071_base", 10..=320) + &fatal(OUT_OF_MEMORY));
    write(&run.join("resume.log"), launch(5, "v071_base", 310..=310) + &fatal("KeyboardInterrupt"));
    assert_eq!(status(&run)["state"], "interrupted");

    // Only the checkpoints tell of this resume.
    let (_folder, run) = workspace();
    write(&run.join("train.log"), launch(0, "v071_base", 10..=150) + &fatal(OUT_OF_MEMORY));
    let told = status(&run);
    assert_eq!((&told["state"], &told["warning"]), (&json!("finished"), &Value::Null));
}

#[test]
fn a_run_that_died_before_it_had_a_folder_is_found() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("outputs")).unwrap();
    write(&folder.path().join("logs/a.log"), config(0, "early") + &fatal("FileNotFoundError: meta/info.json"));
    let told = status(folder.path());
    assert_eq!(
        [&told["name"], &told["state"], &told["reason"]],
        ["early", "crashed", "FileNotFoundError: meta/info.json"]
    );
}

#[test]
fn a_trainers_log_tells_too() {
    let folder = tempfile::tempdir().unwrap();
    let rows = "{'loss': 2.5, 'epoch': 0.1}\n 10%|#  | 10/100 [00:01<00:09]\n";
    let state = |end: &str| status(&write(&folder.path().join("a.log"), [rows, end].concat()))["state"].clone();
    assert_eq!(state(""), "unknown");
    assert_eq!(state(&fatal(OUT_OF_MEMORY)), "crashed");
    assert_eq!(state("{'train_runtime': 9.0, 'train_loss': 2.0, 'epoch': 1.0}\n"), "finished");
}

#[test]
fn a_batch_jobs_crash_is_found_in_its_error_stream_until_another_job_goes_on() {
    let (folder, run) = unfinished_run();
    std::fs::remove_file(run.join("train.log")).unwrap();
    write(&folder.path().join("slurm-1.out"), launch(0, "v071_base", 10..=320));
    write(&folder.path().join("slurm-1.err"), fatal(OUT_OF_MEMORY));
    let told = status(&run);
    assert_eq!([&told["state"], &told["reason"]], ["crashed", OUT_OF_MEMORY]);
    write(&folder.path().join("slurm-2.out"), launch(5, "v071_base", 310..=400));
    assert_ne!(status(&run)["state"], "crashed");
}

#[test]
fn the_window_learns_of_a_crash_while_it_is_open() {
    let (_folder, run) = unfinished_run();
    let now = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system());
    let now = now.strftime("%Y-%m-%d %H:%M:%S");
    let live = format!("INFO {now} ot_train.py:3 step:330 smpl:8 loss:0.500\n");
    let log = launch(0, "v071_base", 10..=320) + &live + &traceback("log", "ConnectionError: refused");
    let log = write(&run.join("train.log"), log);
    assert_eq!(status(&run)["state"], "running");
    let mut screen = Screen::open(&[&run]);
    screen.expect("Chart of train/loss");
    assert!(!screen.shows("Crashed"));
    std::fs::File::options().append(true).open(log).unwrap().write_all(fatal(OUT_OF_MEMORY).as_bytes()).unwrap();
    screen.expect("Training crashed after step 330");
}

#[test]
fn a_divergence_fails_a_script() {
    let ran = trainscope!("status", demo("outputs/train/v071_diverges"), "--json");
    assert!(ran.status == 1 && ran.json()["runs"][0]["diverged_at"].is_u64(), "{}", ran.out);
    assert_eq!(trainscope!("status", demo("outputs/train/v071_base")).status, 0);
}

#[test]
fn a_jump_of_the_learning_rate_is_named_as_the_cause_of_a_divergence() {
    let (_folder, run) = unfinished_run();
    let write_log = |late_rate: &str| {
        let mut log = launch(0, "v071_base", 10..=10);
        for step in (20..=400).step_by(10) {
            let loss = if step <= 320 { "0.500" } else { "300.000" };
            let rate = if step < 320 { "1.0e-03" } else { late_rate };
            let second = step / 10 + 2;
            log +=
                &format!("INFO 2026-03-01 10:00:{second:02} ot_train.py:3 step:{step} smpl:8 loss:{loss} lr:{rate}\n");
        }
        write(&run.join("train.log"), log);
    };
    write_log("1.0e-03");
    let told = trainscope!("status", &run).out;
    assert!(told.contains("diverged from step 330") && !told.contains("jumped"), "{told}");

    write_log("3.0e+00");
    let cause = "The learning rate jumped from 0.001 to 3 at step 320.";
    let told = trainscope!("status", &run).out;
    assert!(told.contains(cause), "{told}");
    Screen::open(&[&run]).expect(cause);
}

#[test]
fn only_what_the_user_set_is_changed() {
    let (_folder, run) = workspace();
    let inspected = trainscope!("inspect", run, "--json").json();
    let changed = list(&inspected["runs"][0]["changed"]);
    assert!(changed.contains(&json!({ "key": "steps", "value": 300, "default": 100_000 })), "{changed:?}");
    for filled_in in ["features", "optimizer.", "output_dir", "run_name", "device", "dropout"] {
        assert!(changed.iter().all(|row| !row["key"].as_str().unwrap().contains(filled_in)), "{filled_in}");
    }
    let mut screen = Screen::open(&[&run]);
    screen.click("Parameters");
    screen.expect("Changed from the defaults of LeRobot 0.7.1");
    screen.expect("policy.dim_model");
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn wandbs_exit_record_is_a_witness() {
    let first = samples("lerobot/runs/v061_resumed/wandb/offline-run-20261225_173101-dh2epwlc/run-dh2epwlc.wandb");
    let folder = tempfile::tempdir().unwrap();
    let told = status(&write(&folder.path().join("run.wandb"), std::fs::read(first).unwrap()));
    assert_eq!([&told["state"], &told["reason"]], ["interrupted", "KeyboardInterrupt"]);
    let whole = samples("lerobot/public/long_runs/smolvla_20k/wandb/run-20251213_133203-pvlxihar/run-pvlxihar.wandb");
    let told = status(&write(&folder.path().join("run.wandb"), std::fs::read(whole).unwrap()));
    assert_eq!([&told["state"], &told["steps"]], [&json!("finished"), &json!(20_000)]);
    let uploaded = status(&samples("lerobot/public/console_logs/smolvla_10k.log"));
    assert!(uploaded["state"] == "finished" && uploaded["warning"].is_string(), "{uploaded}");
}

#[test]
fn a_run_without_a_log_is_said_to_be_unknown_and_its_resume_starts_one() {
    let (folder, run) = unfinished_run();
    std::fs::remove_file(run.join("train.log")).unwrap();
    for step in ["000100", "000200"] {
        std::fs::remove_dir_all(run.join("checkpoints").join(step)).unwrap();
    }
    age(&run);
    let mut screen = Screen::open(&[&run]);
    screen.expect("No file says whether it is still training");
    screen.click("If it has stopped, resume it");
    screen.expect("tee -ai ./v071_base.log");
    write(&folder.path().join("v071_base.log"), launch(0, "v071_base", 10..=320) + &fatal(OUT_OF_MEMORY));
    screen.expect("Training crashed after step 320");
    assert!(!screen.shows("No file says whether"));
}

#[test]
fn a_deleted_run_that_is_trained_again_is_not_taken_for_finished() {
    for new_log in ["train.log", "second.log"] {
        let folder = TempDir::new().unwrap();
        let runs = folder.path().join("outputs/train");
        std::fs::create_dir_all(&runs).unwrap();
        let old = launch(0, "again", 10..=100) + "INFO 2026-03-01 10:00:30 ot_train.py:2 cfg.steps=100 (100)\n" + END;
        write(&folder.path().join("train.log"), old);
        assert_eq!([&status(&runs)["state"], &status(&runs)["step"]], [&json!("finished"), &json!(100)]);

        Screen::open(&[&runs]).expect("folder was not found");

        let mut log = std::fs::File::options().create(true).append(true).open(folder.path().join(new_log)).unwrap();
        let start = config(20, "again") + "INFO 2026-03-01 10:20:01 ot_train.py:2 Output dir: outputs/train/again\n";
        log.write_all(start.as_bytes()).unwrap();
        let now = status(&runs);
        assert!(now["state"] != "finished" && now["step"].is_null() && now["loss"].is_null(), "{new_log}: {now}");
    }
}

#[test]
fn a_loss_from_long_before_the_last_save_has_its_step() {
    let (_folder, run) = unfinished_run();
    for (last, is_old) in [(290, false), (120, true)] {
        write(&run.join("train.log"), launch(0, "v071_base", 10..=last));
        let told = trainscope!("status", run).out;
        assert!(told.contains("loss 0.5"), "{told}");
        assert_eq!(told.contains(&format!("loss 0.5 at {last}")), is_old, "{told}");
    }
}

#[test]
fn a_run_that_trains_further_is_not_finished_at_its_old_total() {
    let with_total = |minute: u32, total: u64, steps| {
        let stated = format!("INFO 2026-03-01 10:{minute:02}:01 ot_train.py:2 cfg.steps={total} ({total})\n");
        launch(minute, "v071_base", steps).replacen("v071_base\n", &format!("v071_base\n{stated}"), 1)
    };
    let (_folder, run) = workspace();
    let first = with_total(0, 300, 10..=300) + END;
    // A tracker's copy, which has not caught up.
    write(&run.join("wandb/run-1/files/output.log"), &first);
    write(&run.join("train.log"), first.clone() + &with_total(20, 600, 310..=350));
    let told = status(&run);
    assert!(told["state"] != "finished" && told["steps"] == 600, "{told}");

    // No file states the new total.
    write(&run.join("train.log"), first + &launch(20, "v071_base", 310..=350));
    let told = status(&run);
    assert!(told["state"] != "finished" && told["steps"].is_null(), "{told}");
}
