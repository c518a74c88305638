//! Files that are empty, cut, flipped or far too large, under a cap on memory and time.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::TempDir;

use crate::support::*;
use crate::tokenizing::tiny;
use crate::{chats, choosing, models};

/// More than any limit, and than the cap on memory. Such a file takes no room on the disk.
const OVERSIZED: u64 = 5 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    Empty,
    Cut,
    /// A copy that reserved its room and then stopped.
    EndsInZeros,
    Oversized,
    Flips(u64),
}

impl Damage {
    const ALL: [Self; 6] =
        [Self::Empty, Self::Cut, Self::EndsInZeros, Self::Oversized, Self::Flips(1), Self::Flips(30)];

    /// Writes `whole` with this damage, at places that `seed` fixes.
    fn write(self, file: &Path, whole: &[u8], seed: u64) {
        let state = foldhash::quality::FixedState::with_seed(seed);
        let random = |salt: u64| std::hash::BuildHasher::hash_one(&state, salt) as usize;
        let (mut bytes, middle) = (whole.to_vec(), whole.len() / 4 + random(0) % whole.len().div_ceil(2));
        match self {
            Self::Empty => bytes.clear(),
            Self::Cut => bytes.truncate(middle),
            Self::EndsInZeros | Self::Oversized => bytes[middle..].fill(0),
            Self::Flips(count) => {
                for salt in 0..count {
                    bytes[random(count + salt) % whole.len()] ^= 1 << (random(salt) % 8);
                }
            }
        }
        write(file, bytes);
        // Windows would write all those zeros.
        if self == Self::Oversized && cfg!(unix) {
            fs::File::options().write(true).open(file).unwrap().set_len(OVERSIZED).unwrap();
        }
    }
}

/// On Linux, the command is killed beyond 1.5 GB of memory or a minute of CPU time.
fn capped(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    let mut command = binary();
    command.args(arguments);
    if !cfg!(target_os = "linux") {
        return Ran::of(&mut command);
    }
    Ran::of(&mut in_shell(r#"ulimit -d 1500000; ulimit -t 60; "$@""#, &command))
}

/// What a command has to make of a file that lost its end.
#[derive(PartialEq)]
enum Loss {
    IsTold,
    /// The rest may be a sound file, as with lines of text, or the command may not need it.
    MayPass,
}

/// Damages each of `targets` in turn. The command must answer, or refuse with the file's name.
#[track_caller]
fn assert_survives(targets: &[PathBuf], loss: Loss, arguments: &[&dyn AsRef<OsStr>]) {
    let sound = capped(arguments);
    assert!(sound.status < 2, "{}", sound.err);
    for (file, seed) in targets.iter().zip(0..) {
        let (whole, modified) = (fs::read(file).unwrap(), fs::metadata(file).unwrap().modified().unwrap());
        let make_as_old = || fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
        let name = file.file_name().unwrap().to_str().unwrap();
        let is_news = |line: &str| line.contains(name) && !sound.out.contains(line) && !sound.err.contains(line);
        // A line is given up only after 256 MB, which takes a debug build a minute.
        let is_read_by_line = [".log", ".jsonl", "notes.txt"].iter().any(|ending| name.ends_with(ending));
        for damage in Damage::ALL {
            if damage == Damage::Oversized && is_read_by_line {
                continue;
            }
            damage.write(file, &whole, seed);
            make_as_old();
            let ran = capped(arguments);
            let context = format!("{file:?}, {damage:?}: {}\n{}{}", ran.status, ran.out, ran.err);
            assert!(ran.status <= 2 && !context.contains("fault of its own"), "{context}");
            let is_named = ran.out.lines().chain(ran.err.lines()).any(is_news);
            assert!(ran.status < 2 || is_named, "{context}");
            if loss == Loss::IsTold && !matches!(damage, Damage::Flips(_)) {
                assert!(is_named || ran.status > sound.status, "{context}");
            }
        }
        write(file, whole);
        make_as_old();
    }
}

fn copy_of(source: &Path) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy(source, folder.path());
    folder
}

#[test]
fn a_damaged_run_gives_an_answer_or_a_message_that_names_the_file() {
    let (folder, run) = workspace();
    age(folder.path());
    let saved = run.join("checkpoints/000300");
    let mut needed = files(&saved);
    // Nothing tells zeros in a random state from its values.
    needed.retain(|file| !file.ends_with("rng_state.safetensors"));
    assert_survives(&needed, Loss::IsTold, &[&"check", &saved]);
    assert_survives(&[saved.join("training_state/rng_state.safetensors")], Loss::MayPass, &[&"check", &saved]);
    assert_survives(&[run.join("train.log")], Loss::MayPass, &[&"metrics", &run]);
    let crashed = copy_of(&demo("outputs/train/crash"));
    assert_survives(&[crashed.path().join("train.log")], Loss::MayPass, &[&"status", &crashed.path()]);
}

#[test]
fn damaged_dumps_do_too() {
    let dumps = copy_of(&demo("dumps"));
    assert_survives(&files(&dumps.path().join("target/step1/rank1")), Loss::MayPass, &[&"diverge", &dumps.path()]);
}

#[test]
fn a_damaged_dataset_does_too() {
    let dataset = copy_of(&fixture("cube_v30_video"));
    assert_survives(&files(dataset.path()), Loss::IsTold, &[&"episodes", &dataset.path(), &"--no-video", &"--json"]);
    let dataset = copy_of(&fixture("cube_v21_video"));
    assert_survives(&files(&dataset.path().join("meta")), Loss::IsTold, &[&"stats", &dataset.path()]);
    let dataset = copy_of(&fixture("counting_images"));
    assert_survives(&files(&dataset.path().join("data")), Loss::IsTold, &[&"episodes", &dataset.path(), &"--json"]);
}

#[test]
fn a_damaged_model_or_trainers_checkpoint_does_too() {
    let folder = models::trained();
    let [model, full, lora] =
        ["base", "full_a/checkpoint-8", "lora_a/checkpoint-8"].map(|name| folder.path().join(name));
    let named = |folder: &Path, names: &[&str]| names.iter().map(|name| folder.join(name)).collect::<Vec<_>>();
    assert_survives(&named(&full, &["trainer_state.json", "optimizer.pt"]), Loss::IsTold, &[&"check", &full]);
    assert_survives(&named(&full, &["training_args.bin"]), Loss::IsTold, &[&"inspect", &full]);
    assert_survives(&named(&lora, &["adapter_config.json"]), Loss::IsTold, &[&"check", &lora]);

    models::teach_to_chat(&model, json!([0, 400]));
    models::shard(&model);
    fs::remove_file(model.join("model.safetensors")).unwrap();
    write(&model.join("special_tokens_map.json"), r#"{"eos_token": "<|endoftext|>"}"#);
    age(&model);
    let mut own = files(&model);
    own.retain(|file| file.extension().unwrap() != "safetensors");
    assert_survives(&own, Loss::IsTold, &[&"check", &model]);
}

#[test]
fn a_file_that_python_would_refuse_is_not_ok_for_being_json_or_for_being_whole() {
    let with_mark = |json: &[u8]| ["\u{feff}".as_bytes(), json].concat();
    let folder = models::trained();
    let saved = folder.path().join("full_a/checkpoint-8");
    models::shard(&saved);
    fs::remove_file(saved.join("model.safetensors")).unwrap();
    write(&saved.join("special_tokens_map.json"), "{}");
    let gate = |purpose: &str| {
        age(&saved);
        trainscope!("check", saved, "--for", purpose)
    };
    assert_eq!([gate("inference").status, gate("resume").status], [0, 0]);
    for (name, purpose) in [
        ("trainer_state.json", "resume"),
        ("optimizer.pt", "resume"),
        ("model.safetensors.index.json", "inference"),
        ("tokenizer_config.json", "inference"),
        ("special_tokens_map.json", "inference"),
    ] {
        let whole = fs::read(saved.join(name)).unwrap();
        for bytes in [b"[]".to_vec(), vec![0; whole.len()], with_mark(&whole)] {
            write(&saved.join(name), bytes);
            let ran = gate(purpose);
            assert!(ran.status == 1 && ran.out.contains(name), "{name}: {}", ran.out);
        }
        write(&saved.join(name), whole);
    }
}

#[test]
fn a_damaged_vocabulary_does_too() {
    let folder = copy_of(&demo("text"));
    let [bpe, characters, text] =
        ["notes-bpe.json", "notes-characters.txt", "notes.txt"].map(|name| folder.path().join(name));
    let compare: [&dyn AsRef<OsStr>; 6] = [&"vocab", &"compare", &bpe, &characters, &"--corpus", &text];
    assert_survives(&files(folder.path()), Loss::MayPass, &compare);
    copy(&tiny(""), folder.path());
    let ranks = folder.path().join("tiny.tiktoken");
    assert_survives(std::slice::from_ref(&ranks), Loss::MayPass, &[&"tokenize", &ranks, &"some text"]);
    for (name, bytes) in
        [("model.gguf", choosing::gguf()), ("tekken.json", choosing::TEKKEN.into()), ("spiece.model", sentencepiece())]
    {
        let file = write(&folder.path().join(name), bytes);
        assert_survives(std::slice::from_ref(&file), Loss::IsTold, &[&"tokenize", &file, &"abab"]);
    }
}

/// A Unigram model with the usual settings.
fn sentencepiece() -> Vec<u8> {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let piece = |text: &str, kind: u8| field(1, &[field(1, text.as_bytes()), vec![3 << 3, kind]].concat());
    [piece("<unk>", 2), piece("▁", 1), piece("a", 1), piece("b", 1), piece("ab", 1), field(2, &[]), field(3, &[])]
        .concat()
}

#[test]
fn damaged_chats_and_saved_datasets_do_too() {
    let (folder, model) = chats::model();
    let at = |name: &str| folder.path().join(name);
    let (chat, rows) =
        (write(&at("chat.json"), chats::chat("1", "2").to_string()), write(&at("rows.jsonl"), chats::rows()));
    assert_survives(
        &[chat.clone(), model.join("tokenizer_config.json")],
        Loss::IsTold,
        &[&"tokenize", &model, &"--chat", &chat],
    );
    for (file, loss) in [(rows, Loss::MayPass), (chats::write_parquet(&at("rows.parquet")), Loss::IsTold)] {
        assert_survives(std::slice::from_ref(&file), loss, &[&"stats", &file, &"--vocab", &model, &"--threads", &"2"]);
    }
    write(&at("saved/dataset_info.json"), "{}");
    let state = write(&at("saved/state.json"), json!({ "_data_files": [{ "filename": "data-0.arrow" }] }).to_string());
    let shard = write(&at("saved/data-0.arrow"), chats::arrow_stream());
    assert_survives(&[state, shard], Loss::IsTold, &[&"stats", &at("saved"), &"--threads", &"2"]);
}

#[test]
fn a_parquet_dictionary_that_states_two_billion_values_gets_no_memory_for_them() {
    let with_huge_count = |file: &Path| {
        let mut bytes = fs::read(file).unwrap();
        // In Thrift, the header of the first dictionary and its first field, which here has one byte.
        let count = bytes.windows(2).position(|pair| pair == b"\x4c\x15").unwrap() + 2;
        bytes.splice(count..=count, *b"\xfe\xff\xff\xff\x0f");
        write(file, bytes)
    };
    let dataset = copy_of(&fixture("cube_v30_video"));
    let by_column = with_huge_count(&dataset.path().join("meta/tasks.parquet"));
    let by_row = with_huge_count(&chats::write_parquet(&dataset.path().join("chats.parquet")));
    for (file, opened) in [(&by_column, dataset.path()), (&by_row, &by_row)] {
        let ran = capped(&[&"stats", &opened]);
        let name = file.file_name().unwrap().to_str().unwrap();
        assert!(ran.err.contains(name) && ran.err.contains("2147483647 values"), "{}", ran.err);
    }
}

#[test]
fn the_window_names_a_damaged_evaluation_and_reads_a_damaged_log() {
    let (_folder, run) = workspace();
    let (log, evaluation) = (run.join("train.log"), run.join("eval/000200/eval_info.json"));
    let whole_log = fs::read(&log).unwrap();
    for damage in [Damage::Cut, Damage::EndsInZeros, Damage::Flips(30)] {
        damage.write(&log, &whole_log, 0);
        damage.write(&evaluation, include_bytes!("../../data/eval_info.json"), 0);
        let mut screen = Screen::open(&[&run]);
        screen.click("Trials");
        screen.expect("000200/eval_info.json".replace('/', std::path::MAIN_SEPARATOR_STR).as_str());
        screen.click("Log");
        screen.fill("Search the log", "no such words");
        screen.click("Previous match");
        screen.expect("No match");
    }
}
