//! Damaged files, odd paths, limits, and the promise to change nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use egui::{Key, Modifiers};

use crate::support::*;
use crate::tokenizing::tiny;

/// The same bytes empty, cut, and with bits flipped at places that `seed` fixes.
fn damaged(bytes: &[u8], seed: u64) -> Vec<Vec<u8>> {
    let place =
        |salt: u64| std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::with_seed(seed), salt) as usize;
    let flipped = |flips: u64| {
        let mut bytes = bytes.to_vec();
        for salt in 0..flips {
            let at = place(flips + salt) % bytes.len();
            bytes[at] ^= 1 << (place(salt) % 8);
        }
        bytes
    };
    vec![Vec::new(), bytes[..place(0) % bytes.len()].to_vec(), flipped(1), flipped(30)]
}

#[test]
fn a_damaged_file_gives_an_answer_or_a_message_that_names_it() {
    let (folder, run) = workspace();
    let at = |name: &str| folder.path().join(name);
    ["dumps", "text"].iter().for_each(|name| copy(&demo(name), &at(name)));
    copy(&tiny(""), &at("tiny"));
    let cases = [
        (files(&run.join("checkpoints/000300")), vec!["check".into(), run.join("checkpoints/000300")]),
        (vec![run.join("train.log")], vec!["metrics".into(), run.clone()]),
        (files(&at("data")), vec!["stats".into(), at("data/cube_v30")]),
        (files(&at("dumps/target/step1/rank1")), vec!["diverge".into(), at("dumps")]),
        (
            files(&at("text")),
            vec![
                "vocab".into(),
                "compare".into(),
                at("text/notes-bpe.json"),
                at("text/notes-characters.txt"),
                "--corpus".into(),
                at("text/notes.txt"),
            ],
        ),
        (vec![tiny_ranks(folder.path())], vec!["tokenize".into(), tiny_ranks(folder.path()), "some text".into()]),
    ];
    for (targets, arguments) in cases {
        for (file, seed) in targets.iter().zip(0..) {
            let whole = fs::read(file).unwrap();
            for bytes in damaged(&whole, seed) {
                write(file, bytes);
                let ran = Ran::of(binary().args(&arguments));
                let is_named = ran.status < 2 || ran.err.contains(file.file_name().unwrap().to_str().unwrap());
                assert!(ran.status <= 2 && is_named && !ran.err.contains("fault of its own"), "{file:?}: {}", ran.err);
            }
            write(file, whole);
        }
    }
}

fn tiny_ranks(folder: &Path) -> std::path::PathBuf {
    folder.join("tiny/tiny.tiktoken")
}

#[test]
fn a_file_past_its_limit_is_refused_by_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let sparse = |name: &str, start: &[u8], size: u64| {
        let path = write(&folder.path().join(name), start);
        fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
        path
    };
    let config = sparse("run/train_config.json", b"{", (64 << 20) + 1);
    trainscope!("diff", config, config).assert_refused(&["train_config.json", "64 MB"]);
    trainscope!("vocab", "list", sparse("tokenizer.json", b"{", (512 << 20) + 1)).assert_refused(&["512 MB"]);
    let header = [&((100u64 << 20) + 1).to_le_bytes()[..], b"{"].concat();
    trainscope!("weights", sparse("model.safetensors", &header, 200 << 20)).assert_refused(&["100 MB"]);
    let dump = sparse("dump/dump.json", b"{", (4 << 30) + 1);
    trainscope!("diverge", dump, dump).assert_refused(&["4 GB"]);
    let nested =
        |depth: usize| write(&config, format!("{{\"save_freq\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1)));
    assert_eq!(trainscope!("diff", nested(128), config).status, 0);
    trainscope!("diff", nested(129), config).assert_refused(&["128 levels"]);
}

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

#[test]
fn using_every_page_changes_no_byte_and_creates_no_file() {
    let (folder, run) = workspace();
    let snapshot = || -> BTreeMap<_, _> {
        let all = walkdir::WalkDir::new(folder.path()).into_iter().flatten();
        all.map(|entry| {
            (entry.path().to_owned(), (fs::read(entry.path()).ok(), entry.metadata().unwrap().modified().unwrap()))
        })
        .collect()
    };
    let before = snapshot();
    let mut screen = Screen::open(&[&run]);
    for name in [
        "Parameters",
        "Curves",
        "Checkpoints",
        "Weights",
        "Change across the run",
        "Log",
        "Trials",
        "Disk",
        "Overview",
        "Show the dataset",
    ] {
        screen.click(name);
    }
    [Key::Num2, Key::Num3, Key::Num4, Key::Num5].into_iter().for_each(|page| screen.press(Modifiers::COMMAND, page));
    drop(screen);
    for command in ["inspect", "metrics", "check", "weights", "prompts"] {
        assert_eq!(trainscope!(command, run).status, 0);
    }
    assert!(snapshot() == before);
}
