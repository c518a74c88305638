//! What a console says of a run's last launch: when it began, when it was last heard, and how it ended.

use super::Recorded;
use super::ending::Endings;
use super::printed::{self, Pattern};

static INTERVAL: Pattern = Pattern::new(r"'log_freq': ([0-9]+)");

#[derive(Clone, Default)]
pub struct LastLaunch {
    /// In a log of several runs, the output folder of ours.
    only: Option<String>,
    is_foreign: bool,
    /// Set inside a printed config, which `lerobot-eval` prints too, but without this key.
    configured_interval: Option<u64>,
    first_due: Option<u64>,
    has_logged: bool,
    /// The time of the latest line that had one, whoever printed it.
    clock: Option<f64>,
    launched: Option<f64>,
    heard: Option<f64>,
    endings: Endings,
}

impl LastLaunch {
    pub fn new(only: Option<String>) -> Self {
        Self { only, ..Self::default() }
    }

    /// Any line but those with LeRobot's counters.
    pub fn line(&mut self, rank: Option<u64>, line: &str) {
        let time = Some(printed::time_in(line)).filter(|time| time.is_finite());
        self.clock = time.or(self.clock);
        if let Some(every) = INTERVAL.count_in(line) {
            self.configured_interval = Some(every);
        } else if let Some(every) = self.configured_interval
            && let Some(folder) = printed::configured_output_dir(line)
        {
            self.begin(&folder);
            if !self.is_foreign {
                self.first_due = Some(every);
            }
        } else if let Some(folder) = printed::output_dir(line) {
            self.begin(folder);
        } else if printed::starts_evaluation(line) {
            self.is_foreign = true;
        } else if !self.is_foreign {
            self.own_line(rank, line, time);
        }
    }

    fn own_line(&mut self, rank: Option<u64>, line: &str, time: Option<f64>) {
        // A line that begins a config may be of another run.
        if !line.contains(" {'") {
            self.launched = self.launched.or(time);
            self.heard = time.or(self.heard);
        }
        if line.contains("'resume': True") {
            self.first_due = None;
        } else if line.contains("{'loss':") || line.contains("***** Running training") {
            self.goes_on();
        }
        self.endings.line(rank, line);
    }

    fn begin(&mut self, folder: &str) {
        self.configured_interval = None;
        self.is_foreign = self.only.as_ref().is_some_and(|only| only != folder);
        if !self.is_foreign {
            self.launched = self.clock;
            self.heard = self.clock;
            self.has_logged = false;
            self.endings = Endings::default();
        }
    }

    /// The rest of the log is of another training.
    pub fn leave(&mut self) {
        self.is_foreign = true;
    }

    /// Training has logged a step, so it survived whatever came before.
    pub fn goes_on(&mut self) {
        self.is_foreign = false;
        self.has_logged = true;
        self.endings = Endings::default();
    }

    /// `rest` is the text after the last line end.
    pub fn finish(&mut self, rest: &str, recorded: &mut Recorded) {
        if !self.is_foreign {
            let (rank, line) = printed::split_rank(rest);
            self.endings.line(rank, line);
        }
        recorded.ending = self.endings.ending();
        recorded.launched = self.launched;
        recorded.heard = self.heard;
        recorded.first_due = self.first_due;
        recorded.is_starting_over = self.first_due.is_some() && !self.has_logged;
        // The file's own time is that of the other program.
        if self.is_foreign {
            recorded.alive = recorded.last_stated();
        }
    }
}
