//! What the benchmarks share: clocks, peak memory, peers, and a window that draws nothing.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use egui_kittest::Harness;
use trainscope::internals::{Environment, Lang, Launch, Places, Window};

#[derive(Clone, Copy)]
pub struct Timing {
    pub wall: f64,
    pub cpu: f64,
}

/// Without the flag that Cargo adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Timing) {
    let (wall, cpu) = (Instant::now(), cpu_time::ProcessTime::now());
    let result = work();
    (result, Timing { wall: wall.elapsed().as_secs_f64(), cpu: cpu.elapsed().as_secs_f64() })
}

pub fn best_of(rounds: usize, mut round: impl FnMut() -> Timing) -> Timing {
    (0..rounds)
        .map(|_| round())
        .reduce(|best, next| Timing { wall: best.wall.min(next.wall), cpu: best.cpu.min(next.cpu) })
        .unwrap()
}

/// What `command` prints, or nothing if no command was given.
pub fn peer_output(command: &[String], more: &[&str]) -> Option<String> {
    let (program, arguments) = command.split_first()?;
    let output = Command::new(program).args(arguments).args(more).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A figure of `/proc/self/status` in MB, such as `VmHWM`, the peak. Not a number on other systems.
pub fn memory(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<f64>().ok());
    kilobytes.map_or(f64::NAN, |kilobytes| kilobytes / 1024.0)
}

pub fn window(paths: Vec<PathBuf>, page: &str, home: &std::path::Path) -> Harness<'static, Window> {
    let mut harness = unsettled_window(Launch { paths, page: Some(page.to_owned()), ..Launch::default() }, home);
    settle(&mut harness);
    harness
}

/// Its background work has only begun.
pub fn unsettled_window(launch: Launch, home: &std::path::Path) -> Harness<'static, Window> {
    let environment = Environment {
        home: home.to_owned(),
        places: Places::under(home),
        system_language: Lang::English,
        has_dialogs: false,
    };
    let builder = Harness::builder().with_size([1600.0, 1000.0]).allow_missing_glyphs();
    builder.build_eframe(|creation| Window::new(&creation.egui_ctx, launch, environment))
}

pub fn settle(harness: &mut Harness<'static, Window>) {
    let mut calm = 0;
    while calm < 5 {
        harness.step();
        calm = if harness.state().is_busy() { 0 } else { calm + 1 };
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// Prints the median and the longest of 200 frames, before each of which `act` gives the input.
pub fn frames(
    name: &str,
    harness: &mut Harness<'static, Window>,
    mut act: impl FnMut(&mut Harness<'static, Window>, usize),
) {
    let frame = |index| {
        std::thread::sleep(std::time::Duration::from_millis(16));
        act(harness, index);
        timed(|| harness.step()).1.wall * 1000.0
    };
    let mut times: Vec<_> = (0..200).map(frame).collect();
    times.sort_by(f64::total_cmp);
    println!("{name}: median frame {:.1} ms, longest {:.1} ms", times[100], times[199]);
}

pub fn scroll(harness: &mut Harness<'static, Window>, points: f32) {
    harness.event(egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: egui::vec2(0.0, -points),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: egui::Modifiers::NONE,
    });
}
