//! How far a run is, and whether it is still going.

use std::time::{Duration, SystemTime};

use crate::core::metrics::Metrics;
use crate::core::run::{Pace, Run};

/// The pace is taken over this many of the latest points.
const RECENT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Activity {
    Training,
    Finished,
    Crashed,
    Interrupted,
    /// Silent for much longer than its pace allows, cause unknown.
    Stalled,
}

/// A common cause of a crash, for which we know a cure.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    GpuMemory,
    HostMemory,
    SharedMemory,
    DiskFull,
    LoaderWorker,
    Video,
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Status {
    pub step: Option<u64>,
    pub total: Option<u64>,
    pub pace: Option<Pace>,
    pub seconds_left: Option<f64>,
    /// Unknown where no time tells.
    pub activity: Option<Activity>,
    /// The last logged.
    pub loss: Option<f64>,
    pub last_heard: Option<SystemTime>,
    /// The step from which the loss ran away or was not finite.
    pub diverged_at: Option<u64>,
    /// The line that says why it ended, such as the exception.
    pub reason: Option<String>,
    pub fault: Option<Fault>,
    /// What failed after the last step of a finished run, such as the upload.
    pub warning: Option<String>,
}

impl Status {
    pub fn of(run: &Run, metrics: Option<&Metrics>, now: SystemTime) -> Self {
        let step = run.step().max(metrics.and_then(Metrics::step));
        let total = metrics.and_then(|metrics| metrics.total_steps).or(run.total_steps()).filter(|total| *total > 0);
        let pace = match metrics.and_then(logged_pace) {
            // The log has ended, but the saves may go on, as after a resume without `tee`.
            Some(logged) if logged.is_overdue(now) => Pace::from_checkpoints(run)
                .filter(|saved| saved.step > logged.step && !saved.is_overdue(now))
                .or(Some(logged)),
            logged => logged.or_else(|| Pace::from_checkpoints(run)),
        };
        let is_done = step.zip(total).is_some_and(|(step, total)| step >= total)
            || metrics.is_some_and(|metrics| metrics.has_ended);
        let activity = match pace {
            _ if run.is_writing() => Some(Activity::Training),
            _ if is_done => Some(Activity::Finished),
            Some(pace) if !pace.is_overdue(now) => Some(Activity::Training),
            // Without a total, stopping may have been the plan.
            _ => pace.and(total).map(|_| Activity::Stalled),
        };
        Self {
            step,
            total,
            pace,
            seconds_left: pace.zip(total).and_then(|(pace, total)| pace.time_left(total, now)).filter(|_| !is_done),
            activity,
            loss: metrics.and_then(Metrics::loss).and_then(|(_, loss)| loss.last()).map(|point| point.value),
            last_heard: metrics.and_then(|metrics| metrics.alive),
            ..Self::default()
        }
    }

    pub fn needs_attention(&self) -> bool {
        matches!(self.activity, Some(Activity::Crashed | Activity::Stalled)) || self.diverged_at.is_some()
    }

    /// When the clock alone will have changed it: the time left shrinks, and silence turns into a stall.
    pub fn expires(&self, now: SystemTime) -> Option<SystemTime> {
        (self.activity == Some(Activity::Training)).then(|| now + Duration::from_secs(10))
    }

    pub fn share(&self) -> Option<f64> {
        Some((self.step? as f64 / self.total? as f64).min(1.0))
    }
}

fn logged_pace(metrics: &Metrics) -> Option<Pace> {
    let (_, loss) = metrics.loss()?;
    let (last, launch) = (loss.last()?, loss.resumes.last().map_or(0, |(step, _)| *step));
    // The console's clock has whole seconds, so a fast run needs more points.
    let is_recent = |(index, point): &(usize, crate::core::metrics::Point)| {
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
