//! What the window costs the disk and the processor of a training machine. Bytes come from `/proc/self/io`.
//!
//!     cargo bench --bench workspace -- BOX
//!
//! BOX holds `outputs/train` with 20 runs of ten 200 MB checkpoints, and their dataset.

mod measure;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use trainscope::internals::{
    Curves, Depth, Job, Launch, Places, Pointers, Resolve, RunId, Verdicts, Watching, Which, Window, Workspace,
};

const MB: f64 = 1e6;
const WATCHED: Duration = Duration::from_secs(20);

fn bytes_read() -> f64 {
    let figures = fs::read_to_string("/proc/self/io").unwrap_or_default();
    figures.lines().find_map(|line| line.strip_prefix("rchar: ")?.parse().ok()).unwrap_or(f64::NAN)
}

fn megabytes_read<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let before = bytes_read();
    (work(), (bytes_read() - before) / MB)
}

fn open(folder: &Path, home: &Path, watching: Watching) -> Harness<'static, Window> {
    // With a tab named, a run is on show instead of the home view.
    let page = Some("overview".to_owned());
    measure::unsettled_window(Launch { paths: vec![folder.to_owned()], watching, page, ..Launch::default() }, home)
}

/// The share of a core that all threads but this one, which draws, take for a while.
fn background_load(window: &mut Harness<'static, Window>) -> f64 {
    let drawing = cpu_time::ThreadTime::now();
    let started = Instant::now();
    let all = measure::timed(|| measure::run_until(window, |_| started.elapsed() > WATCHED)).1;
    (all.cpu - drawing.elapsed().as_secs_f64()) / all.wall * 100.0
}

fn check(run: &Path, home: &Path) {
    let (workspace, job) = (Workspace::new(Places::under(home)), Job::default());
    let run = workspace.ask(&Resolve::run(run), &job).unwrap().selection().unwrap().run;
    let query = Verdicts { run, which: Which::All, depth: Depth::Values, pointers: Pointers::default() };
    workspace.ask(&query, &job).unwrap();
}

fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).sort_by_file_name().into_iter().flatten() {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

fn demo(inner: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo").join(inner)
}

fn save(run: &Path, step: u64) -> PathBuf {
    let folder = run.join(format!("checkpoints/{step:06}"));
    copy(&demo("outputs/train/v071_base/checkpoints/000100"), &folder);
    fs::write(folder.join("training_state/training_step.json"), format!("{{\"step\": {step}}}")).unwrap();
    folder
}

/// Runs in a process of its own, so that its work is not counted.
fn write_like_a_trainer(run: &Path) {
    let mut log = fs::File::create(run.join("train.log")).unwrap();
    for line in 1..=20 * (WATCHED.as_secs() + 2) {
        let step = 100_000 + line;
        writeln!(log, "INFO 2026-03-01 10:00:00 ot_train.py:641 step:{step} smpl:8 ep:1 epch:0.1 loss:0.400").unwrap();
        if line % 100 == 0 {
            save(run, step);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// What `trainscope status` asks, beside a bare walk that only asks for each file's size.
fn status(runs: &Path, home: &Path) {
    let walk = || walkdir::WalkDir::new(runs).into_iter().flatten().filter_map(|entry| entry.metadata().ok()).count();
    let ask = || {
        let (workspace, job) = (Workspace::new(Places::under(home)), Job::default());
        for run in workspace.ask(&Resolve::run(runs), &job).unwrap().runs {
            workspace.ask(&Curves { run: RunId::of(&run), logs: Vec::new() }, &job).unwrap();
        }
    };
    let bare = measure::best_of(3, || measure::timed(walk).1).wall;
    let (((), timing), read) = megabytes_read(|| measure::timed(ask));
    println!("status: {:.2} s, {:.1}x a bare walk, {read:.1} MB read", timing.wall, timing.wall / bare);
}

fn large_runs(runs: &Path, home: &Path) {
    status(runs, home);
    for start in ["first start", "after a restart"] {
        let ((), read) = megabytes_read(|| {
            let started = Instant::now();
            let mut window = open(runs, home, Watching::EventsAndPolling);
            measure::run_until(&mut window, |window| window.state().run_count() == 20);
            print!("{start}: the list after {:.2} s, ", started.elapsed().as_secs_f64());
            measure::settle(&mut window);
        });
        println!("{read:.1} MB read");
    }
    let run = runs.join("act_03");
    let [first, second] = [(); 2].map(|()| megabytes_read(|| check(&run, home)).1);
    println!("check of a run: {first:.1} MB read, and {second:.1} MB the second time");
    for watching in [Watching::EventsAndPolling, Watching::Polling] {
        let mut window = open(runs, home, watching);
        measure::settle(&mut window);
        println!("idle, {watching:?}: {:.2}% of a core", background_load(&mut window));
    }
}

fn long_run(home: &Path) {
    let run = home.join("outputs/train/v071_base");
    copy(&demo("data"), &home.join("data"));
    for step in 1..=600 {
        save(&run, step * 100);
    }
    let mut window = open(&run, home, Watching::EventsAndPolling);
    measure::settle(&mut window);
    std::thread::sleep(Duration::from_secs(2));
    let mut slowest: f64 = 0.0;
    for step in 601..=605 {
        let saved = save(&run, step * 100);
        let seconds = measure::run_until(&mut window, |window| window.state().has_judged(&run, &saved));
        slowest = slowest.max(seconds);
        std::thread::sleep(Duration::from_secs(1));
    }
    println!("600 checkpoints: a verdict at most {slowest:.2} s after its save");
    let mut writer =
        std::process::Command::new(std::env::current_exe().unwrap()).arg("write").arg(&run).spawn().unwrap();
    println!("beside a writer: {:.2}% of a core", background_load(&mut window));
    writer.wait().unwrap();
}

fn main() {
    match measure::arguments().as_slice() {
        [mode, run] if mode == "write" => write_like_a_trainer(Path::new(run)),
        [folder] => {
            let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            large_runs(&Path::new(folder).join("outputs/train"), home.path());
            long_run(home.path());
        }
        _ => eprintln!("usage: cargo bench --bench workspace -- BOX"),
    }
}
