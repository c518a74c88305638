//! The program's own log: a capped file that all its processes share, and stderr for `--verbose`.
//!
//! Write to it with the `log` macros. `debug!` is kept only under `--verbose`.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use log::LevelFilter;
use regex::Regex;

use crate::core::files;
use crate::words::text::printable;

/// A file that grows past this replaces the one older file that is kept.
const FILE_LIMIT: u64 = files::MB / 2;
const MESSAGE_LIMIT: usize = 4000;
const RECENT_LINES: usize = 200;

static FILE: OnceLock<PathBuf> = OnceLock::new();

/// Starts the log, and records every panic in it. Nothing is created before the first record.
pub fn start(verbose: bool) {
    let folder = dirs::state_dir().or_else(dirs::cache_dir);
    start_in(folder.map(|folder| folder.join("trainscope").join("trainscope.log")), verbose);
}

fn start_in(file: Option<PathBuf>, verbose: bool) {
    if let Some(file) = file {
        FILE.get_or_init(|| file);
    }
    let level = if verbose { LevelFilter::Debug } else { LevelFilter::Info };
    let started = env_logger::Builder::new()
        // Other crates' records stay out: an HTTP client's hold addresses and headers.
        .filter_module(env!("CARGO_CRATE_NAME"), level)
        .format(|line, record| {
            let time = jiff::Timestamp::now();
            let process = std::process::id();
            writeln!(line, "{time:.3} {process} {:<5} {}", record.level(), cleaned(&record.args().to_string()))
        })
        .target(env_logger::Target::Pipe(Box::new(Outputs { verbose })))
        .try_init();
    if started.is_ok() {
        record_panics();
    }
}

fn record_panics() {
    let earlier_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        log::error!("panic at {place}: {}", panic.payload_as_str().unwrap_or_default());
        earlier_hook(panic);
    }));
}

/// The end of the log, for the window to show.
#[derive(Clone, Default)]
pub struct Recent {
    pub file: Option<PathBuf>,
    pub lines: Vec<String>,
}

pub fn recent() -> Recent {
    let Some(file) = FILE.get() else { return Recent::default() };
    let mut lines = Vec::new();
    for part in [&older(file), file] {
        let bytes = files::head(part, 2 * FILE_LIMIT).unwrap_or_default();
        lines.extend(files::text(&bytes).lines().map(str::to_owned));
    }
    let lines = lines.split_off(lines.len().saturating_sub(RECENT_LINES));
    Recent { file: Some(file.clone()), lines }
}

/// One printable line without web addresses and tokens. Paths and errors can carry either into any message.
fn cleaned(message: &str) -> String {
    // One slash will do, because an address that was taken for a path loses the other.
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u:https?|socks[45][ah]?):/[^ \n]*|hf_[A-Za-z0-9]{20,}|Bearer [^ \n]+")
            .expect("a valid pattern")
    });
    let mut message = message.to_owned();
    let token = std::env::var("HF_TOKEN").unwrap_or_default();
    if !token.trim().is_empty() {
        message = message.replace(token.trim(), "[hidden]");
    }
    let message = SECRET.replace_all(&message, "[hidden]");
    printable(&message[..message.floor_char_boundary(MESSAGE_LIMIT)])
}

/// Takes one whole record in each write. A log that cannot be written is no reason to stop or complain.
struct Outputs {
    verbose: bool,
}

impl Write for Outputs {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        if self.verbose {
            io::stderr().write_all(record).ok();
        }
        if let Some(file) = FILE.get() {
            append(file, record).ok();
        }
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Opens the file anew for each record, because another process may have set it aside since the last.
fn append(path: &Path, record: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).read(true).append(true).open(path)?;
    file.write_all(record)?;
    if file.metadata()?.len() <= FILE_LIMIT {
        return Ok(());
    }
    // Of two processes that find it full, the second must not set aside the fresh file as well.
    let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    if !is_taken && fs::metadata(path)?.len() > FILE_LIMIT {
        fs::rename(path, older(path))?;
    }
    Ok(())
}

fn older(path: &Path) -> PathBuf {
    path.with_extension("old.log")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::error::guard;

    #[test]
    fn a_panic_in_a_job_is_recorded_with_its_place_and_other_crates_are_not() {
        let folder = tempfile::tempdir().unwrap();
        start_in(Some(folder.path().join("state/trainscope.log")), false);
        log::error!(target: "ureq::run", "from another crate");
        let (line, outcome) = (line!(), guard(|| panic!("in a job")));
        log::set_max_level(LevelFilter::Off);
        assert!(outcome.is_err());
        let logged = recent().lines.join("\n");
        assert!(logged.contains(&format!("ERROR panic at {}:{line}:", file!())), "{logged}");
        assert!(logged.contains("in a job") && !logged.contains("from another crate"), "{logged}");
    }

    #[test]
    fn a_message_is_one_line_without_secrets() {
        assert_eq!(cleaned("a\nb\r\x1b[2J\u{202e}"), r"a\nb\r\u{1b}[2J\u{202e}");
        assert_eq!(cleaned("to HTTPS://hooks.example/T1/B2?key=3 failed"), "to [hidden] failed");
        assert_eq!(cleaned("/home/https:/hooks.example/T1"), "/home/[hidden]");
        assert_eq!(cleaned(&format!("hf_home hf_{}", "x".repeat(34))), "hf_home [hidden]");
        assert_eq!(cleaned(&"损".repeat(MESSAGE_LIMIT)), "损".repeat(MESSAGE_LIMIT / 3));
    }

    #[test]
    fn two_writers_keep_whole_lines_within_the_cap() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trainscope.log");
        std::thread::scope(|scope| {
            for letter in ["a", "b"] {
                let path = &path;
                let record = letter.repeat(999) + "\n";
                scope.spawn(move || (0..1000).for_each(|_| append(path, record.as_bytes()).unwrap()));
            }
        });
        append(&path, b"").unwrap();
        let kept = fs::read_to_string(older(&path)).unwrap() + &fs::read_to_string(&path).unwrap_or_default();
        assert!(kept.len() as u64 > FILE_LIMIT && (kept.len() as u64) < 3 * FILE_LIMIT, "{}", kept.len());
        assert!(kept.lines().all(|line| line == "a".repeat(999) || line == "b".repeat(999)));
    }
}
