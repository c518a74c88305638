//! Checkpoints as they are written.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn changes_are_reported_by_events_and_by_polling_alone() {
    for flags in [&["--json"][..], &["--json", "--poll"]] {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("outputs/train");
        let mut child =
            binary().arg("watch").arg(&root).args(flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let arrives = |step: u64, state: &str| {
            let mut changes = std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok())
                .map(|line| serde_json::from_str::<Value>(&line).unwrap());
            changes.any(|change| change["run"] == "live" && change["step"] == step && change["state"] == state)
        };
        let save = |step: &str| {
            copy(&demo("outputs/train/v071_base/checkpoints").join(step), &root.join("live/checkpoints").join(step))
        };
        save("000100");
        let first = arrives(100, "complete");
        save("000200");
        let second = arrives(200, "complete");
        fs::remove_dir_all(root.join("live/checkpoints/000100")).unwrap();
        let removed = arrives(100, "removed");
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!([first, second, removed], [true; 3], "{flags:?}");
    }
}

/// Replays a trace of one save. The checkpoint must be complete after its last file and at no moment before.
fn replay(trace: &str, source: &Path, in_place: bool) {
    let folder = tempfile::tempdir().unwrap();
    let operations: Vec<Vec<_>> = trace.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    let last_write = operations.iter().rposition(|operation| matches!(operation[0], "create" | "rename")).unwrap();
    let check = |is_whole: bool, moment: &str| {
        let found = trainscope!("inspect", folder.path(), "--json").json();
        assert_eq!(
            crate::runs::states(&found["runs"][0]),
            json!([[20, if is_whole { "complete" } else { "writing" }]]),
            "{moment}"
        );
    };
    for (index, operation) in operations.iter().enumerate() {
        let path = folder.path().join(operation[1]);
        match operation[0] {
            "mkdir" => fs::create_dir_all(&path).unwrap(),
            "create" => {
                let renamed = operations.iter().find(|later| later[0] == "rename" && later[1] == operation[1]);
                let name = renamed.map_or(operation[1], |rename| rename[2]);
                let content = fs::read(source.join(name.splitn(3, '/').last().unwrap())).unwrap();
                let path = if in_place { folder.path().join(name) } else { path };
                for length in [0, content.len() / 2, content.len() - 1] {
                    write(&path, &content[..length]);
                    check(false, name);
                }
                write(&path, content);
            }
            "rename" if !in_place => fs::rename(&path, folder.path().join(operation[2])).unwrap(),
            #[cfg(unix)]
            "symlink" => std::os::unix::fs::symlink(operation[2], &path).unwrap(),
            _ => {}
        }
        check(index >= last_write, operation[1]);
    }
}

#[test]
#[ignore = "needs TRAINSCOPE_SAMPLES"]
fn a_half_written_checkpoint_is_never_complete() {
    for (version, run) in [("v044", "v044_base"), ("v071", "v071_base")] {
        // The traced runs had a scheduler.
        let source = tempfile::tempdir().unwrap();
        copy(&samples("lerobot/runs").join(run).join("checkpoints/000100"), source.path());
        edit_json(&source.path().join("pretrained_model/train_config.json"), |config| {
            config["scheduler"] = json!({ "type": "diffuser" })
        });
        write(&source.path().join("training_state/scheduler_state.json"), r#"{"last_epoch": 20}"#);
        let trace = fs::read_to_string(samples(&format!("lerobot/write_order/{version}.tsv"))).unwrap();
        [false, true].into_iter().for_each(|in_place| replay(&trace, source.path(), in_place));
    }
}
