//! What is kept of weights between two starts, and that the window and the commands weigh alike.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const STORE: &str = "trainscope/scans-v1.sqlite";
const WEIGHTS: &str = "pretrained_model/model.safetensors";

/// Nothing is stored of a file that has only just been written.
fn let_the_clock_tick() {
    std::thread::sleep(Duration::from_millis(100));
}

/// A model whose norm is 5, and a cache folder of its own.
struct Setting {
    folder: TempDir,
    model: PathBuf,
}

impl Setting {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let model = write_tensors(&folder.path().join("model/a.safetensors"), &[floats("a", &[3.0, 4.0])]);
        let_the_clock_tick();
        Self { folder, model }
    }

    fn in_cache(&self, name: &str) -> PathBuf {
        self.folder.path().join("cache").join(name)
    }

    fn command(&self, name: &str, path: &Path) -> Command {
        let mut command = binary();
        command.env("XDG_CACHE_HOME", self.in_cache("")).arg(name).arg(path).arg("--json");
        command
    }

    #[track_caller]
    fn norm(&self) -> Value {
        let ran = Ran::of(&mut self.command("weights", &self.model));
        assert_eq!((ran.status, ran.err.as_str()), (0, ""));
        ran.json()["l2"].clone()
    }

    fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.in_cache(STORE)).unwrap()
    }

    fn rows(&self) -> i64 {
        self.store().query_row("SELECT count(*) FROM scans", [], |row| row.get(0)).unwrap()
    }
}

/// What a command prints, and the bytes that it reads. A shell's count includes the children that it has waited for.
#[cfg(target_os = "linux")]
fn with_bytes_read(command: &Command) -> (String, u64) {
    let ran = Ran::of(&mut in_shell(r#""$@"; cat /proc/$$/io >&2"#, command));
    let count = ran.err.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap();
    (ran.out, count)
}

#[test]
#[cfg(target_os = "linux")]
fn a_second_command_reads_no_weights_and_says_the_same() {
    const VALUES: usize = 1_000_000;
    let (setting, (_folder, run)) = (Setting::new(), workspace());
    for step in ["000200", "000300"] {
        let file = run.join("checkpoints").join(step).join(WEIGHTS);
        edit_tensors(&file, |tensors| tensors.push(floats("extra", &vec![f32::NAN; VALUES])));
    }
    age(&run);
    let_the_clock_tick();
    let mut compare = setting.command("weights", &run);
    compare.arg("--against").arg(run.join("checkpoints/000200"));
    for command in [setting.command("check", &run), compare] {
        let (first, read_first) = with_bytes_read(&command);
        let (second, read_second) = with_bytes_read(&command);
        assert!(first.contains("extra") && first == second);
        assert!(read_first > 8 * VALUES as u64 && read_second < 2 * VALUES as u64, "{read_first} {read_second}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_comparison_reads_each_model_once_and_gives_the_same_figures() {
    const VALUES: usize = 1_000_000;
    let folder = tempfile::tempdir().unwrap();
    let [model, base] = [7, 11].map(|period| {
        let values: Vec<_> = (0..VALUES).map(|index| (index % period) as f32).collect();
        write_tensors(
            &folder.path().join(format!("{period}.safetensors")),
            &[floats("a", &values), floats("b", &[1.0])],
        )
    });
    let (setting, apart) = (Setting::new(), Setting::new());
    let mut compare = setting.command("weights", &model);
    let (together, read) = with_bytes_read(compare.arg("--against").arg(base));
    assert!(read < 10 * VALUES as u64, "{read}");
    let alone = with_bytes_read(&apart.command("weights", &model)).0;
    let tensors =
        |printed: &str| serde_json::from_str::<serde_json::Value>(printed).unwrap()["tensors"]["a"]["std"].clone();
    assert!(tensors(&alone).is_f64() && tensors(&together) == tensors(&alone));
}

#[test]
#[cfg(unix)]
fn weights_changed_in_place_with_their_size_and_time_kept_are_read_again() {
    let setting = Setting::new();
    assert_eq!((setting.norm(), setting.rows()), (json!(5.0), 1));
    let modified = fs::metadata(&setting.model).unwrap().modified().unwrap();
    write_tensors(&setting.model, &[floats("a", &[6.0, 8.0])]);
    fs::File::options().write(true).open(&setting.model).unwrap().set_modified(modified).unwrap();
    assert_eq!(setting.norm(), 10.0);
}

#[test]
fn a_damaged_store_gives_no_wrong_figure_and_fills_again() {
    let setting = Setting::new();
    assert_eq!(setting.norm(), 5.0);
    let whole = fs::read(setting.in_cache(STORE)).unwrap();
    let mean = whole.windows(8).position(|bytes| bytes == 3.5f64.to_le_bytes()).unwrap();
    let mut other_mean = whole.clone();
    other_mean[mean..mean + 8].copy_from_slice(&9.5f64.to_le_bytes());
    for damaged in [other_mean, whole[..whole.len() / 2].to_vec(), b"no database".repeat(500)] {
        write(&setting.in_cache(STORE), damaged);
        assert_eq!((setting.norm(), setting.rows()), (json!(5.0), 1));
    }
}

#[test]
fn a_newer_store_is_left_alone() {
    let setting = Setting::new();
    let newer = write(&setting.in_cache("trainscope/scans-v2.sqlite"), "of a later release");
    assert_eq!((setting.norm(), setting.rows()), (json!(5.0), 1));
    assert_eq!(fs::read_to_string(newer).unwrap(), "of a later release");
}

#[test]
fn a_store_that_cannot_be_made_or_written_costs_no_answer() {
    let setting = Setting::new();
    let in_the_way = write(&setting.in_cache("trainscope"), "");
    assert_eq!(setting.norm(), 5.0);
    fs::remove_file(in_the_way).unwrap();
    assert_eq!(setting.norm(), 5.0);

    // Permissions do not stop root, but SQLite only reads a file whose header has a later write version.
    const WRITE_VERSION: usize = 18;
    let mut read_only = fs::read(setting.in_cache(STORE)).unwrap();
    read_only[WRITE_VERSION] = 3;
    write(&setting.in_cache(STORE), &read_only);
    write_tensors(&setting.model, &[floats("a", &[6.0, 8.0])]);
    let_the_clock_tick();
    assert_eq!(setting.norm(), 10.0);
    assert!(fs::read(setting.in_cache(STORE)).unwrap() == read_only);
}

#[test]
fn processes_share_a_store_and_do_without_one_that_stays_locked() {
    let (setting, (_folder, run)) = (Setting::new(), workspace());
    age(&run);
    let_the_clock_tick();
    let start = |_| setting.command("check", &run).stdout(Stdio::piped()).spawn().unwrap();
    let printed = [1, 2, 3].map(start).map(|child| child.wait_with_output().unwrap().stdout);
    let alone = trainscope!("check", run, "--json");
    assert_eq!(alone.json()["checkpoints"][0]["inference"], "ok");
    assert!(printed.iter().all(|out| out == alone.out.as_bytes()) && setting.rows() > 0);

    let other = setting.store();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert_eq!(setting.norm(), 5.0);
}

#[test]
fn the_window_and_the_command_weigh_the_same_model_for_a_path() {
    let (_folder, run) = workspace();
    let step = run.join("checkpoints/000300");
    let averaged = step.join("pretrained_model_ema");
    copy(&step.join("pretrained_model"), &averaged);
    write_tensors(&averaged.join("model.safetensors"), &[floats("a", &[3.0, 4.0])]);
    age(&run);
    let optimizer = step.join("training_state/optimizer_state.safetensors");
    let cases =
        [(&averaged, averaged.join("model.safetensors")), (&optimizer, optimizer.clone()), (&run, step.join(WEIGHTS))];
    for (path, file) in cases {
        let printed = trainscope!("weights", path).out;
        assert_eq!(printed.lines().next(), file.to_str());
        let mut screen = Screen::open(&[path]);
        if !screen.shows("Search tensors") {
            screen.click("Weights");
        }
        screen.expect(printed.lines().last().unwrap());
    }
}

#[test]
fn drift_in_the_window_follows_a_base_that_is_rewritten() {
    let (_folder, run) = workspace();
    fs::remove_dir_all(run.join("checkpoints/000100")).unwrap();
    age(&run);
    let [base, newest] = ["000200", "000300"].map(|step| run.join("checkpoints").join(step));
    let printed = || trainscope!("weights", run, "--against", base).out.lines().last().unwrap().to_owned();
    let mut screen = Screen::open(&[&run]);
    screen.click("Weights");
    screen.click("Change across the run");
    screen.click("model.action_head");
    let before = printed();
    screen.expect(&before);
    fs::copy(newest.join(WEIGHTS), base.join(WEIGHTS)).unwrap();
    assert_ne!(printed(), before);
    screen.expect(&printed());
}
