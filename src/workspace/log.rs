//! A run's logs: which there are, the rows at a place in one, and where something stands in them.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Query, RunId, Workspace};
use crate::core::catalog::{Logs, sources};
use crate::core::error::Result;
use crate::core::files::Stamp;
use crate::core::job::Job;
use crate::core::log_text::{Direction, Excerpt, LogText};
use crate::core::metrics::{Kind, Located};
use crate::core::reads;

/// A tracker's copy lacks the config, so it comes first only if it went on this long after the log itself.
const COPY_DELAY: Duration = Duration::from_secs(60);

/// Answers with the run's logs, the one that tells the latest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogFiles {
    pub run: RunId,
    pub attached: Vec<PathBuf>,
    /// The sources of the curves, once they are known. This query reads only the start of each file, to be quick,
    /// and so misses a log in which the run's launch follows another's.
    pub known: Vec<Located>,
}

impl Query for LogFiles {
    type Answer = Vec<Located>;

    fn answer(&self, workspace: &Workspace, _: &Job) -> Result<Vec<Located>> {
        let run = workspace.run(&self.run)?;
        let mut logs = self.known.clone();
        for found in sources::find(&run, &self.attached, workspace.places(), &mut Logs::of_starts()) {
            // Only reading it tells whether a log under a renamed run's old name is its own.
            if found.until.is_none() && !logs.iter().any(|log| log.path == found.path) {
                logs.push(found);
            }
        }
        logs.retain(|log| log.kind == Kind::Console);
        logs.sort_by_cached_key(|log| {
            let head_start = if log.chain.is_empty() { COPY_DELAY } else { Duration::ZERO };
            let written = Stamp::of(&log.path).filter(|stamp| stamp.size > 0);
            Reverse((written.and_then(|stamp| stamp.modified.checked_add(head_start)), log.path.clone()))
        });
        Ok(logs)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogRows {
    pub path: PathBuf,
    /// A byte of the file. Without it, the end.
    pub place: Option<u64>,
    pub folds_bars: bool,
}

impl Query for LogRows {
    type Answer = Excerpt;

    fn answer(&self, _: &Workspace, job: &Job) -> Result<Excerpt> {
        if self.place.is_none() {
            reads::mark_urgent();
        }
        LogText::open(&self.path)?.around(self.place, self.folds_bars, job)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sought {
    Text {
        words: String,
        from: Option<u64>,
        direction: Direction,
        folds_bars: bool,
    },
    Traceback,
    /// `logged` are the steps just before it at which the run logged.
    Step {
        step: u64,
        logged: Vec<u64>,
    },
}

/// Answers with the first of `logs` that has it, and the offset of its row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogSearch {
    pub logs: Vec<Located>,
    pub sought: Sought,
}

impl Query for LogSearch {
    type Answer = Option<(PathBuf, u64)>;

    fn answer(&self, _: &Workspace, job: &Job) -> Result<Self::Answer> {
        for log in &self.logs {
            let text = LogText::open(&log.path)?;
            let output_dir = log.run.as_deref();
            let found = match &self.sought {
                Sought::Text { words, from, direction, folds_bars } => {
                    text.find_text(words, *from, *direction, *folds_bars, job)?
                }
                Sought::Traceback => text.find_traceback(output_dir, job)?,
                Sought::Step { step, logged } => text.find_step(*step, logged, output_dir, job)?,
            };
            if let Some(offset) = found {
                return Ok(Some((log.path.clone(), offset)));
            }
        }
        Ok(None)
    }
}
