//! How a launch ended, as its console text tells.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::credentials;
use super::fault::Fault;
use super::printed::{self, Pattern};
use super::traceback::{Raised, Tracebacks};

/// Tracebacks of further ranks only repeat those of the first.
const MOST_RANKS: usize = 1024;

static TRACKIO_TIME: Pattern = Pattern::new(r"^[0-9]{4}-[0-9-]{5}T[0-9:.]+Z ");
/// torchrun and accelerate raise these because a process of theirs has died.
static OF_LAUNCHER: Pattern = Pattern::new(r"^[a-z_.]*(ChildFailedError|CalledProcessError)");
static SIGNAL_TO_CHILD: Pattern = Pattern::new(r"Signal [0-9]+ \(SIG[A-Z]+\) received by PID [0-9]+");
/// What a shell, Slurm or the runtime prints for a process that could print nothing itself.
static DIED: Pattern = Pattern::new(
    r"(?:^|\]|line [0-9]+: +[0-9]+ )((?:Killed|Segmentation fault|Bus error|Aborted|Illegal instruction)(?: +\(core dumped\))?)(?: *$|  | [a-z./]*(?:lerobot|python))|(Fatal Python error: .*|slurmstepd.*oom[-_]kill.*)",
);
static STOPPED: Pattern = Pattern::new(
    r"(?:^|\]|line [0-9]+: +[0-9]+ )(Terminated|Hangup)(?: *$|  )|(\*\*\* (?:JOB|STEP) .* CANCELLED AT .*)",
);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Finished,
    Crashed,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    /// The line that says why. After a finish, it is of what failed later, such as the upload.
    pub reason: Option<String>,
    pub fault: Option<Fault>,
    /// Training may have caught the exception, so only silence afterwards shows that it was the end.
    pub may_be_caught: bool,
    /// The launch cannot have got further than this step.
    pub reach: Option<u64>,
    pub time: Option<SystemTime>,
}

impl Ending {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self { outcome, reason: None, fault: None, may_be_caught: false, reach: None, time: None }
    }

    /// Whether a step that was reached at `time` is the work of a later launch.
    pub fn is_passed_by(&self, step: u64, time: Option<SystemTime>) -> bool {
        let is_older = time.zip(self.time).is_some_and(|(time, ended)| time < ended);
        !is_older && self.reach.is_some_and(|reach| step > reach)
    }

    fn is_of_launcher(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| OF_LAUNCHER.is_match(reason))
    }
}

/// Follows the lines of one launch. It is made anew whenever training goes on.
#[derive(Clone, Default)]
pub struct Endings {
    by_rank: BTreeMap<Option<u64>, Tracebacks>,
    has_finished: bool,
    failure: Option<Ending>,
    /// The process whose traceback `failure` is.
    failed_rank: Option<u64>,
}

impl Endings {
    pub fn ending(&self) -> Option<Ending> {
        if !self.has_finished {
            return self.failure.clone();
        }
        let reason = self.failure.as_ref().and_then(|failure| failure.reason.clone());
        Some(Ending { reason, ..Ending::new(Outcome::Finished) })
    }

    pub fn line(&mut self, rank: Option<u64>, line: &str) {
        let (rank, line) = match TRACKIO_TIME.captures(line) {
            Some(time) => printed::split_rank(&line[time[0].len()..]),
            None => (rank, line),
        };
        if self.by_rank.len() >= MOST_RANKS && !self.by_rank.contains_key(&rank) {
            return;
        }
        let tracebacks = self.by_rank.entry(rank).or_default();
        if let Some(raised) = tracebacks.line(line) {
            self.raise(rank, raised);
        } else if line.contains("End of training") || line.contains("'train_runtime':") {
            *self = Self { has_finished: true, ..Self::default() };
        } else if !tracebacks.is_open() {
            self.notice(line);
        }
    }

    fn raise(&mut self, rank: Option<u64>, raised: Raised) {
        // A launch that was refused the folder has not touched the run in it.
        if raised.exception.contains("already exists and resume is") {
            return;
        }
        let is_stopped = raised.has_interrupt || raised.exception.contains("SignalException");
        let outcome = if is_stopped && raised.fault.is_none() { Outcome::Interrupted } else { Outcome::Crashed };
        let failure = Ending {
            reason: Some(credentials::hidden(&raised.exception).into_owned()),
            fault: raised.fault,
            may_be_caught: raised.may_be_caught && !is_stopped,
            ..Ending::new(outcome)
        };
        let continues_known = |known: &Ending| raised.is_chained && rank == self.failed_rank && !known.is_of_launcher();
        let replaces = match &self.failure {
            None => true,
            Some(_) if failure.is_of_launcher() => false,
            Some(known) => continues_known(known) || says_more(&failure, known),
        };
        if replaces {
            self.failure = Some(failure);
            self.failed_rank = rank;
        } else if let Some(known) = &mut self.failure {
            known.may_be_caught &= failure.may_be_caught;
        }
    }

    /// A line outside a traceback.
    fn notice(&mut self, line: &str) {
        if let Some(known) = self.failure.as_mut().filter(|known| known.is_of_launcher())
            && let Some(signal) = SIGNAL_TO_CHILD.captures(line)
        {
            known.reason = Some(signal[0].to_owned());
            return;
        }
        for (pattern, outcome) in [(&DIED, Outcome::Crashed), (&STOPPED, Outcome::Interrupted)] {
            let Some(found) = pattern.captures(line) else { continue };
            let reason = found.get(1).or(found.get(2)).map(|words| words.as_str().trim().to_owned());
            let failure = Ending { reason, fault: Fault::named_in(line), ..Ending::new(outcome) };
            if self.failure.as_ref().is_none_or(|known| says_more(&failure, known)) {
                self.failure = Some(failure);
            }
        }
    }
}

/// The first failure is the cause, and the later ones its echoes in other processes, with these exceptions.
fn says_more(later: &Ending, known: &Ending) -> bool {
    let names_the_fault = known.outcome == Outcome::Crashed && known.fault.is_none() && later.fault.is_some();
    known.may_be_caught || known.is_of_launcher() || (names_the_fault && !later.may_be_caught)
}
