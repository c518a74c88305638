//! How soon the Log tab shows the end of a huge log, beside one reading of the file, and in how much more memory.
//!
//!     cargo bench --bench log -- lines|bar [MEGABYTES]
//!
//! `lines` is a log as LeRobot prints it, and `bar` one endless line of carriage returns. Each takes a process of its
//! own, because the peak of memory never falls.

mod measure;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use egui_kittest::kittest::Queryable;
use measure::timed;
use trainscope::internals::Launch;

const END: &str = "the very end";

fn main() {
    let arguments = measure::arguments();
    let has_lines = arguments.first().is_none_or(|shape| shape != "bar");
    let megabytes: u64 = arguments.get(1).map_or(1024, |size| size.parse().unwrap());
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (small, large) = (folder.path().join("small/run"), folder.path().join("large/run"));
    write_run(&small, 1 << 16, has_lines);
    write_run(&large, megabytes << 20, has_lines);

    let reading =
        timed(|| std::io::copy(&mut File::open(large.join("train.log")).unwrap(), &mut std::io::sink())).1.wall;
    let (small_time, small_peak) = show_end(&small);
    let (time, peak) = show_end(&large);
    println!("the end of 64 KB: {small_time:.2} s from the launch");
    println!("the end of {megabytes} MB: {time:.2} s, {:.2} times as long as reading it", time / reading);
    println!("peak memory: {:.1} MB more", peak - small_peak);
}

/// The seconds until the last line is on show, and the peak of memory by then.
fn show_end(run: &Path) -> (f64, f64) {
    let launch = Launch { paths: vec![run.to_owned()], page: Some("log".to_owned()), ..Launch::default() };
    let (_window, timing) = timed(|| {
        let mut window = measure::unsettled_window(launch, &run.with_file_name("home"));
        while window.query_by_label_contains(END).is_none() {
            window.step();
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        window
    });
    (timing.wall, measure::memory("VmHWM"))
}

fn write_run(run: &Path, size: u64, has_lines: bool) {
    let saved = "checkpoints/000100/pretrained_model";
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo/outputs/train/v071_base").join(saved);
    std::fs::create_dir_all(run.join(saved)).unwrap();
    for file in std::fs::read_dir(demo).unwrap().flatten() {
        std::fs::copy(file.path(), run.join(saved).join(file.file_name())).unwrap();
    }
    let mut log = BufWriter::new(File::create(run.join("train.log")).unwrap());
    writeln!(log, " 'log_freq': 200,\nINFO 2026-01-01 00:00:00 ot_train.py:777 Output dir: run").unwrap();
    let (mut written, mut step) = (0, 0u64);
    while written < size {
        step += 1;
        let mut text = format!("\rTraining:  42%|████▏     | {step}/99000000 [10:01<12:26, 10.78step/s]");
        if has_lines && step % 200 == 0 {
            text += &format!("INFO 2026-01-01 00:00:00 ot_train.py:887 step:{step} smpl:160 loss:0.509 grdn:14.497\n");
        }
        log.write_all(text.as_bytes()).unwrap();
        written += text.len() as u64;
    }
    write!(log, "\r{END}").unwrap();
    log.flush().unwrap();
}
