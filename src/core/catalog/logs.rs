//! Which text files are logs of training, and of which runs.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::core::files::{self, MB, Stamp};
use crate::core::metrics::log_lines::LogLines;
use crate::core::metrics::printed;

/// A log's first lines are its config; a text file that shows nothing of a log by then is none.
const PROBED: u64 = MB / 4;
const READ: u64 = MB / 32;

#[derive(Clone, Default)]
pub struct Log {
    /// One for each run that it has launches of.
    pub output_dirs: Vec<String>,
    /// When each was last named, by the log's own clock.
    pub launched: HashMap<String, f64>,
    has_metrics: bool,
    stamp: Option<Stamp>,
    searched: u64,
    lines: LogLines,
    /// The line before named a new folder.
    has_just_begun: bool,
    /// A config of training is being printed, and the folder that it names, until the launch names it again.
    is_in_config: bool,
    configured: Option<String>,
}

/// What is known of the files that were looked at. A growing log is searched from where we stopped.
#[derive(Default)]
pub struct Logs {
    known: HashMap<PathBuf, Log>,
    reads_only_starts: bool,
}

pub fn may_be_log(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "log" | "out" | "err" | "txt")
}

impl Logs {
    /// Quick whatever the files' size, but blind to launches further down.
    pub fn of_starts() -> Self {
        Self { reads_only_starts: true, ..Self::default() }
    }

    pub fn of(&mut self, path: &Path) -> Option<&Log> {
        let log = self.known.entry(path.to_owned()).or_default();
        let stamp = Stamp::of(path)?;
        if log.stamp != Some(stamp) {
            if log.stamp.is_some_and(|before| before.size >= stamp.size) {
                *log = Log::default();
            }
            log.stamp = Some(stamp);
            log.search(path, if self.reads_only_starts { stamp.size.min(PROBED) } else { stamp.size });
        }
        log.is_log().then_some(log)
    }

    pub fn in_folder(&mut self, folder: &Path) -> Vec<(PathBuf, Log)> {
        let candidates = files::list(folder)
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| !entry.is_folder && may_be_log(&entry.path));
        candidates.filter_map(|entry| Some((entry.path.clone(), self.of(&entry.path)?.clone()))).collect()
    }
}

impl Log {
    fn is_log(&self) -> bool {
        self.has_metrics || !self.output_dirs.is_empty()
    }

    fn search(&mut self, path: &Path, size: u64) -> Option<()> {
        let mut file = files::open(path).ok()?.0;
        let mut lines = std::mem::take(&mut self.lines);
        let mut bytes = Vec::new();
        while self.searched < size && (self.is_log() || self.searched < PROBED) {
            bytes.clear();
            file.seek(SeekFrom::Start(self.searched)).ok()?;
            (&mut file).take(READ).read_to_end(&mut bytes).ok()?;
            let is_utf16 = lines.is_utf16() || encoding_rs::Encoding::for_bom(&bytes).is_some();
            let used = if !is_utf16 && !self.may_learn_from(&bytes) {
                std::mem::take(&mut lines).finish(&[], &mut |line, _| self.line(line));
                memchr::memrchr2(b'\n', b'\r', &bytes).map_or(0, |last| last + 1)
            } else {
                lines.feed(&bytes, self.searched, &mut |line, _| self.line(line))
            };
            let is_at_end = (bytes.len() as u64) < READ;
            self.searched += if used == 0 && !is_at_end { READ } else { used as u64 };
            if is_at_end {
                lines.clone().finish(&bytes[used..], &mut |line, _| self.line(line));
                break;
            }
        }
        self.lines = lines;
        Some(())
    }

    /// Taking lines apart costs far more than looking for a word. journald may spell a `MESSAGE` in numbers.
    fn may_learn_from(&self, bytes: &[u8]) -> bool {
        let holds = |word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
        let is_starting = self.is_in_config || self.configured.is_some() || holds("'log_freq'");
        is_starting || holds("Output") || (!self.has_metrics && (holds("loss") || holds("MESSAGE")))
    }

    fn line(&mut self, line: &str) {
        if let Some(folder) = printed::output_dir(line) {
            self.is_in_config = false;
            self.configured = None;
            self.launched.insert(folder.to_owned(), printed::time_in(line));
            if !self.output_dirs.iter().any(|known| known == folder) {
                self.output_dirs.push(folder.to_owned());
                self.has_just_begun = true;
            }
            return;
        }
        // This is how `lerobot-eval` goes on, also where the log does not name the script.
        if self.has_just_begun && line.contains("Making environment") {
            self.output_dirs.pop();
        }
        self.has_just_begun = false;
        self.note_failed_start(line);
        if !self.has_metrics {
            self.has_metrics = printed::lerobot_figures(line).is_some() || printed::trainer_row(line).is_some();
        }
    }

    /// A launch that dies while it loads its dataset or its policy has named its folder only in its config.
    fn note_failed_start(&mut self, line: &str) {
        if line.contains("'log_freq':") {
            self.is_in_config = true;
        } else if self.is_in_config
            && let Some(folder) = printed::configured_output_dir(line)
        {
            self.is_in_config = false;
            self.configured = Some(folder);
        } else if let Some(folder) = self.configured.take_if(|_| line.contains("Traceback (most recent"))
            && !self.output_dirs.contains(&folder)
        {
            self.output_dirs.push(folder);
        }
    }
}
