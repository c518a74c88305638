//! What the benchmarks share: clocks, peak memory, peers, and a window that draws nothing.
#![allow(dead_code, reason = "each benchmark uses a part")]

#[cfg(feature = "window")]
mod frames;
#[cfg(unix)]
pub mod sshd;
pub mod tokenizers;

use std::process::Command;
use std::time::Instant;

#[cfg(feature = "window")]
#[allow(unused_imports, reason = "each benchmark uses a part")]
pub use frames::*;

#[derive(Clone, Copy)]
pub struct Timing {
    pub wall: f64,
    pub cpu: f64,
}

/// Without the flag that Cargo adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// Takes `flag` out of `arguments`, and tells whether it was there.
pub fn take_flag(arguments: &mut Vec<String>, flag: &str) -> bool {
    let before = arguments.len();
    arguments.retain(|argument| argument != flag);
    arguments.len() < before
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
