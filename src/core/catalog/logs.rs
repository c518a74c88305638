//! Which text files are LeRobot logs, and of which runs.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::core::files::{self, MB, Stamp};
use crate::core::metrics::console::{self, OUTPUT_DIR};

/// A log's first lines are its config; a text file that shows nothing of a log by then is none.
const PROBED: u64 = MB / 4;
const OVERLAP: u64 = 4096;

#[derive(Clone, Default)]
pub struct Log {
    /// One for each run that it has launches of.
    pub output_dirs: Vec<String>,
    has_metrics: bool,
    stamp: Option<Stamp>,
    searched: u64,
}

/// What is known of the files that were looked at. A growing log is searched from where we stopped.
#[derive(Default)]
pub struct Logs(HashMap<PathBuf, Log>);

pub fn may_be_log(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "log" | "out" | "err" | "txt")
}

impl Logs {
    pub fn of(&mut self, path: &Path) -> Option<&Log> {
        let (log, stamp) = (self.0.entry(path.to_owned()).or_default(), Stamp::of(path)?);
        if log.stamp != Some(stamp) {
            if log.stamp.is_some_and(|before| before.size >= stamp.size) {
                *log = Log::default();
            }
            log.stamp = Some(stamp);
            log.search(path, stamp.size);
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
        while self.searched < size && (self.is_log() || self.searched < PROBED) {
            let (start, mut bytes) = (self.searched.saturating_sub(OVERLAP), Vec::new());
            file.seek(SeekFrom::Start(start))
                .and_then(|_| (&mut file).take(PROBED).read_to_end(&mut bytes))
                .ok()
                .filter(|count| start + *count as u64 > self.searched)?;
            self.searched = start + bytes.len() as u64;
            let text = files::text(&bytes);
            for (at, _) in text.match_indices(OUTPUT_DIR.trim_end()) {
                let folder = text[at + OUTPUT_DIR.len() - 1..]
                    .split_once(['\n', '\r'])
                    .map(|(line, _)| console::without_colours(line).trim().to_owned());
                let is_new = folder.filter(|folder| !self.output_dirs.contains(folder));
                self.output_dirs.extend(is_new);
            }
            let is_metric = |line: &str| {
                console::metric_pairs(&console::without_colours(line))
                    .is_some_and(|(_, mut pairs)| pairs.any(|(name, _)| name == "loss"))
            };
            self.has_metrics = self.has_metrics || text.split(['\n', '\r']).any(is_metric);
        }
        Some(())
    }
}
