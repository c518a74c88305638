//! Odd paths and mistakes. The modules hold damaged files, limits, shared stores, and the promise to change nothing.

mod damage;
mod limits;
#[cfg(target_os = "linux")]
mod sharing;
mod untouched;

use std::fs;

use crate::support::*;

#[cfg(unix)]
#[test]
fn odd_names_loops_and_pipes_stop_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(if cfg!(target_os = "linux") {
        b"\xe6\x88\x91 run \xff\x1b[2J"
    } else {
        b"a run \x1b[2J"
    });
    let run = folder.path().join(name);
    copy(&demo("outputs/train/v071_base"), &run);
    std::os::unix::fs::symlink(folder.path(), folder.path().join("loop")).unwrap();
    let pipe = run.join("checkpoints/000100/pretrained_model/model.safetensors");
    fs::remove_file(&pipe).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .args([&pipe, &run.join("pipe.log"), &folder.path().join("pipe.log")])
            .status()
            .unwrap()
            .success()
    );
    let ran = trainscope!("check", folder.path());
    assert!(
        ran.status == 1 && ran.out.contains("not a regular file") && !ran.out.contains('\x1b'),
        "{}{}",
        ran.out,
        ran.err
    );
    assert_eq!(trainscope!("metrics", run).status, 0);
    for command in ["metrics", "stats", "weights", "diverge", "tokenize"] {
        trainscope!(command, folder.path().join("pipe.log")).assert_refused(&["pipe.log"]);
    }
}

#[test]
fn an_unclosed_quote_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = write(&folder.path().join("rows.csv"), "id,text\n1,one\n2,\"two\n3,three\n");
    trainscope!("stats", file).assert_refused(&["rows.csv", "quote", "line 3"]);
}

#[test]
fn a_mistyped_command_line_is_explained_in_the_users_language() {
    trainscope!("check", "run", "--datset", "x").assert_refused(&["--datset", "Did you mean --dataset?"]);
    trainscope!("--lang", "zh-CN", "check").assert_refused(&["缺少", "<RUN>"]);
    trainscope!("stats", "x", "--document", "page").assert_refused(&["line, paragraph, file"]);
}

#[test]
fn a_run_that_is_removed_and_replaced_leaves_the_window_working() {
    let (_folder, run) = workspace();
    let mut screen = Screen::open(&[&run]);
    screen.click("Weights");
    fs::remove_dir_all(&run).unwrap();
    screen.expect("Watching 0 runs");
    copy(&demo("outputs/train/v071_diverges"), &run);
    screen.expect("Tensors 62");
}
