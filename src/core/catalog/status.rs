//! How far a run is, whether it is still going, and why it ended. Nothing is claimed without a witness.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::core::files::{self, Stamp};
pub use crate::core::metrics::Fault;
use crate::core::metrics::{Ending, Kind, Metrics, Outcome, Point, RateJump};
use crate::core::run::{Pace, Run, State};

/// The pace is taken over this many of the latest points.
const RECENT: usize = 20;
/// How long a sign of life counts while the pace is not known.
const PATIENCE_WITHOUT_PACE: Duration = Duration::from_secs(120);
/// A simulation may print nothing until it is over.
const PATIENCE_FOR_SIMULATION: Duration = Duration::from_secs(1800);
const TIME_LEFT_HOLDS: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Activity {
    Training,
    Finished,
    Crashed,
    Interrupted,
    /// Silent for much longer than its pace allows, cause unknown.
    Stalled,
}

/// A run's progress and condition at one moment.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Status {
    pub step: Option<u64>,
    pub total: Option<u64>,
    pub pace: Option<Pace>,
    pub seconds_left: Option<f64>,
    /// Unknown where no file tells.
    pub activity: Option<Activity>,
    /// The last logged.
    pub loss: Option<f64>,
    /// The step of that loss, where the run has gone on well past it without logging.
    pub old_loss_step: Option<u64>,
    pub last_heard: Option<SystemTime>,
    /// The step from which the loss ran away or was not finite. The workspace adds it, from the checks' rule.
    pub diverged_at: Option<u64>,
    /// What the learning rate did shortly before that step.
    pub rate_jump: Option<RateJump>,
    /// The line that says why it ended, such as the exception.
    pub reason: Option<String>,
    pub fault: Option<Fault>,
    /// What failed after the last step of a finished run, such as the upload.
    pub warning: Option<String>,
    /// Silence past this time means that it is no longer training.
    pub due: Option<SystemTime>,
    /// Where a resume has to append its output, if the user keeps a log of this run.
    pub log: Option<PathBuf>,
}

impl Status {
    pub fn of(run: &Run, metrics: Option<&Metrics>, now: SystemTime) -> Self {
        let no_metrics = Metrics::default();
        let metrics = metrics.unwrap_or(&no_metrics);
        let saved = run.step().filter(|saved| !is_abandoned(*saved, metrics));
        let pace = pace(run, metrics, now);
        let last_save = run.checkpoints.last().map(|saved| saved.modified.max(SystemTime::UNIX_EPOCH));
        let mut status = Self {
            step: saved.max(metrics.step()),
            total: total(run, metrics, saved),
            pace,
            loss: metrics.training_loss().and_then(|loss| loss.last()).map(|last| last.value),
            old_loss_step: saved.and_then(|saved| old_loss_step(metrics, saved)),
            last_heard: metrics.alive.max(pace.map(|pace| pace.time)).or(last_save),
            due: due(run, metrics, pace),
            log: log_to_continue(run, metrics),
            ..Self::default()
        };
        status.judge(run, metrics, now);
        if status.activity == Some(Activity::Training) {
            status.seconds_left = pace.zip(status.total).and_then(|(pace, total)| pace.time_left(total, now));
        }
        status
    }

    fn judge(&mut self, run: &Run, metrics: &Metrics, now: SystemTime) {
        let is_alive = self.due.is_some_and(|due| now <= due);
        let is_at_end = self.step.zip(self.total).is_some_and(|(step, total)| step >= total);
        let last_save = run.checkpoints.iter().rfind(|saved| is_at_end && saved.step >= self.total);
        let has_last_save = last_save.is_some_and(|saved| saved.gaps.is_empty());
        let ending = metrics.ending.as_ref().filter(|ending| !is_outlived(ending, run));
        if let Some(ending) = ending.filter(|ending| !(ending.may_be_caught && is_alive)) {
            // An exit code alone, after the last step, is mostly of the upload. Only the saves could say otherwise.
            let failed_after_end = is_at_end && ending.reason.is_none() && run.checkpoints.is_empty();
            if ending.outcome == Outcome::Finished || has_last_save || failed_after_end {
                self.activity = Some(Activity::Finished);
                self.warning = ending.reason.clone();
            } else {
                let is_crash = ending.outcome == Outcome::Crashed;
                self.activity = Some(if is_crash { Activity::Crashed } else { Activity::Interrupted });
                self.reason = ending.reason.clone();
                self.fault = ending.fault;
            }
            return;
        }
        // LeRobot logs the last step before it saves it.
        let awaits_last_save = is_alive && run.newest_config()["save_checkpoint"].flag() == Some(true);
        let lacks_last_save = last_save.is_some_and(|saved| saved.state == State::Incomplete);
        self.activity = if run.checkpoints.iter().any(|saved| run.is_mid_save(saved)) {
            Some(Activity::Training)
        } else if has_last_save || (is_at_end && !awaits_last_save && !lacks_last_save) {
            Some(Activity::Finished)
        } else if is_alive {
            Some(Activity::Training)
        } else if self.pace.is_some() && self.total.is_some() {
            Some(Activity::Stalled)
        } else {
            // Without a total, stopping may have been the plan.
            None
        };
    }

    pub fn needs_attention(&self) -> bool {
        matches!(self.activity, Some(Activity::Crashed | Activity::Stalled)) || self.diverged_at.is_some()
    }

    /// Whether it stopped before its last step, so that a resume is the way on.
    pub fn has_stopped_early(&self) -> bool {
        matches!(self.activity, Some(Activity::Crashed | Activity::Interrupted | Activity::Stalled))
    }

    /// When the clock alone will have changed it: the time left shrinks, and silence turns into a stall.
    pub fn expires(&self, now: SystemTime) -> Option<SystemTime> {
        if self.activity != Some(Activity::Training) {
            return None;
        }
        let soon = now + TIME_LEFT_HOLDS;
        Some(self.due.filter(|due| *due >= now).map_or(soon, |due| due.min(soon)))
    }

    pub fn share(&self) -> Option<f64> {
        Some((self.step? as f64 / self.total? as f64).min(1.0))
    }
}

/// A total that the run has passed is that of an earlier launch.
fn total(run: &Run, metrics: &Metrics, saved: Option<u64>) -> Option<u64> {
    let is_exact = metrics.training_loss().is_some_and(|loss| !loss.is_estimated);
    let reached = saved.max(metrics.step().filter(|_| is_exact)).unwrap_or(0);
    [metrics.total_steps, run.total_steps()].into_iter().flatten().find(|total| *total > 0 && *total >= reached)
}

fn old_loss_step(metrics: &Metrics, saved: u64) -> Option<u64> {
    let mut newest_first = metrics.training_loss()?.iter().rev();
    let last = newest_first.next()?.step;
    let interval = last.saturating_sub(newest_first.next().map_or(0, |before| before.step));
    (saved.saturating_sub(last) > interval.saturating_mul(2)).then_some(last)
}

/// The newest console log that is not a tracker's copy.
fn log_to_continue(run: &Run, metrics: &Metrics) -> Option<PathBuf> {
    let logs = metrics.sources.iter().filter(|source| source.kind == Kind::Console && source.chain.is_empty());
    let newest = logs.clone().max_by_key(|log| Stamp::of(&log.path).map(|stamp| stamp.modified))?;
    // The errors of a batch job would be taken for those of a launch that is appended to its output.
    let is_of_job = logs.clone().any(|log| log.path == newest.path.with_extension("err"));
    if is_of_job {
        return Some(newest.path.with_file_name(format!("{}_resumed.log", files::name(&run.path))));
    }
    Some(newest.path.clone())
}

/// A save that the launch cannot have made shows a resume that left no log.
fn is_outlived(ending: &Ending, run: &Run) -> bool {
    let mut saves = run.checkpoints.iter();
    saves.any(|saved| saved.step.is_some_and(|step| ending.is_passed_by(step, Some(saved.modified))))
}

/// Whether a resume from an earlier step has left this saved one behind.
fn is_abandoned(saved: u64, metrics: &Metrics) -> bool {
    let resume = metrics.training_loss().and_then(|loss| loss.resumes.last());
    resume.is_some_and(|&(from, replaced)| from <= saved && saved <= replaced) && metrics.step() < Some(saved)
}

fn pace(run: &Run, metrics: &Metrics, now: SystemTime) -> Option<Pace> {
    match logged_pace(metrics) {
        // The log has ended, but the saves may go on, as after a resume without `tee`.
        Some(logged) if logged.is_overdue(now) => Pace::from_checkpoints(run)
            .filter(|saved| saved.step > logged.step && !saved.is_overdue(now))
            .or(Some(logged)),
        logged => logged.or_else(|| Pace::from_checkpoints(run)),
    }
}

/// When the next sign of life is too late.
fn due(run: &Run, metrics: &Metrics, pace: Option<Pace>) -> Option<SystemTime> {
    let after_last_sign = |patience| metrics.alive?.checked_add(patience);
    let by_pace = pace.and_then(|pace| pace.due());
    if may_be_simulating(run, metrics) {
        by_pace.max(after_last_sign(PATIENCE_FOR_SIMULATION))
    } else if pace.is_some_and(|pace| Some(pace.time) >= metrics.alive) {
        by_pace
    } else {
        by_pace.max(after_last_sign(PATIENCE_WITHOUT_PACE))
    }
}

fn may_be_simulating(run: &Run, metrics: &Metrics) -> bool {
    let config = run.newest_config();
    let every = config["env_eval_freq"].count().or(config["eval_freq"].count());
    config["env"].is_object()
        && metrics.step().zip(every).is_some_and(|(step, every)| step.checked_rem(every) == Some(0))
}

fn logged_pace(metrics: &Metrics) -> Option<Pace> {
    let (_, loss) = metrics.loss()?;
    let last = loss.last()?;
    let launch = loss.resumes.last().map_or(0, |(step, _)| *step);
    // The console's clock has whole seconds, so a fast run needs more points.
    let is_recent = |(index, point): &(usize, Point)| {
        point.step >= launch && (*index <= RECENT || (last.time - point.time < 30.0 && *index < 5000))
    };
    let (points, first) = loss.iter().rev().enumerate().take_while(is_recent).last()?;
    let seconds = Some(last.time - first.time).filter(|seconds| *seconds > 0.0)?;
    Some(Pace {
        steps_per_second: (last.step - first.step) as f64 / seconds,
        step: last.step,
        time: metrics.alive?,
        interval: seconds / points as f64,
    })
}
