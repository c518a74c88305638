//! Which of a run's files tells how it ended. A file may be of a launch that a later one has followed.

use std::time::{Duration, SystemTime};

use super::ending::{Ending, Outcome};
use super::{Kind, Recorded, Series, TRAINING_LOSS};

/// LeRobot's console rounds its steps to this.
const ROUNDING: u64 = 1000;
/// A copy is written within this time of being created. A log that was written in place has grown for longer.
const COPYING: Duration = Duration::from_secs(5);
const QUARTER_HOUR: f64 = 900.0;
const HALF_HOUR: u64 = 1800;
const FARTHEST_ZONE: u64 = 15 * 3600;
/// Seconds by which a log's last write may follow its last line with a time.
const LAST_WRITE: u64 = 120;
/// Seconds by which the console and a tracker may differ on the time of one row.
const SAME_ROW: f64 = 10.0;

pub fn time_from(seconds: f64) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

/// When a file last showed life. A copy's own time says nothing, and a console's clock may be in another zone.
pub fn last_sign(stated: Option<SystemTime>, modified: SystemTime, created: Option<SystemTime>) -> Option<SystemTime> {
    let Some(created) = created else { return Some(modified) };
    match modified.duration_since(created) {
        Ok(grown) if grown > COPYING => Some(modified),
        Ok(_) => stated.map(|stated| stated.min(modified)),
        // The copy kept the time of its original, which may have been a copy too.
        Err(_) => {
            let gap = stated.and_then(|stated| modified.duration_since(stated).ok()).map_or(0, |gap| gap.as_secs());
            if gap < FARTHEST_ZONE && gap % HALF_HOUR < LAST_WRITE { Some(modified) } else { stated }
        }
    }
}

impl Recorded {
    fn loss(&self) -> Option<&Series> {
        self.series.get(TRAINING_LOSS)
    }

    fn last_step(&self) -> Option<u64> {
        Some(self.loss()?.last()?.step)
    }

    /// Whether both end with one row of one launch, though their clocks may be in different zones. The step alone does
    /// not tell, because a resume passes the step at which the launch before it ended.
    fn ends_with_the_row_of(&self, other: &Self) -> bool {
        let Some((own, other)) = self.loss().and_then(Series::last).zip(other.loss().and_then(Series::last)) else {
            return false;
        };
        let gap = (own.time - other.time).abs();
        let zone = (gap / QUARTER_HOUR).round() * QUARTER_HOUR;
        let is_same_time = zone <= FARTHEST_ZONE as f64 && (gap - zone).abs() <= SAME_ROW;
        own.step == other.step && (gap.is_nan() || is_same_time)
    }

    /// The latest time that the content states.
    pub(super) fn last_stated(&self) -> Option<SystemTime> {
        let of_points = self.series.values().filter_map(Series::last).map(|last| last.time);
        of_points.chain(self.heard).filter_map(time_from).max()
    }

    /// When its latest launch began, or first logged.
    fn last_launch(&self) -> Option<SystemTime> {
        if let Some(launched) = self.launched {
            return time_from(launched);
        }
        let loss = self.loss()?;
        let resumed = loss.resumes.last().map_or(0, |(step, _)| *step);
        time_from(loss.iter().find(|point| point.step >= resumed)?.time)
    }

    /// The step at which its next line was due.
    fn reach(&self) -> Option<u64> {
        let Some(loss) = self.loss() else { return self.first_due };
        let mut newest_first = loss.iter().rev();
        let last = newest_first.next()?;
        let stride = last.step.saturating_sub(newest_first.next().map_or(0, |before| before.step));
        let due = last.step.saturating_add(stride);
        if !loss.is_estimated {
            Some(due)
        } else if last.time.is_finite() {
            Some(due.saturating_add(ROUNDING))
        } else {
            // A Trainer's rows may only have been counted.
            None
        }
    }
}

/// Gives a job's output the ending in its error stream, which has no steps to tell which launch it is of.
pub fn join_streams(output: &mut Recorded, errors: &mut Recorded) {
    if !errors.series.is_empty() || output.series.is_empty() {
        return;
    }
    let Some(failure) = errors.ending.take() else { return };
    let went_on = output.alive.zip(errors.alive).and_then(|(output, errors)| output.duration_since(errors).ok());
    if went_on.is_some_and(|time| time.as_secs() > LAST_WRITE) {
        return;
    }
    match &mut output.ending {
        None => output.ending = Some(failure),
        Some(own) if own.outcome == Outcome::Finished && own.reason.is_none() => own.reason = failure.reason,
        Some(_) => {}
    }
}

/// The ending that no other file has outlived. A console's is preferred, because it has the reason.
pub fn ending(files: &[(Kind, &Recorded)]) -> Option<Ending> {
    let mut standing = Vec::new();
    for &(kind, own) in files {
        let Some(ending) = own.ending.clone() else { continue };
        let ending = Ending { reach: own.reach(), time: own.alive, ..ending };
        let outlives = |&(other_kind, other): &(Kind, &Recorded)| {
            if other.last_step().is_some_and(|step| ending.is_passed_by(step, other.alive)) {
                return true;
            }
            let began_after = |time: Option<SystemTime>| time.is_some() && other.last_launch() > time;
            // Consoles share one clock, and trackers another. Across the two, one launch may seem later than itself.
            if (kind == Kind::Console) == (other_kind == Kind::Console) {
                began_after(own.last_stated())
            } else {
                other.last_step().is_some() && !own.ends_with_the_row_of(other) && began_after(own.alive)
            }
        };
        if !files.iter().any(outlives) {
            standing.push((kind == Kind::Console, ending));
        }
    }
    let best = standing.into_iter().max_by_key(|(is_console, ending)| {
        (!ending.may_be_caught, *is_console, ending.reach, ending.reason.is_some(), ending.time)
    });
    best.map(|(_, ending)| ending)
}

/// Whether a launch from scratch has begun, and no file has a step that was logged since.
pub fn is_starting_over(files: &[(Kind, &Recorded)]) -> bool {
    let is_latest = |starting: &Recorded| {
        let mut with_steps = files.iter().filter(|(_, other)| !other.is_starting_over && other.loss().is_some());
        with_steps.all(|(_, other)| other.alive < starting.alive)
    };
    files.iter().any(|(_, own)| own.is_starting_over && is_latest(own))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::metrics::Point;

    /// Each row has its step and its time.
    fn logged(rows: &[(u64, f64)]) -> Recorded {
        let mut recorded = Recorded::default();
        for &(step, time) in rows {
            recorded.push(TRAINING_LOSS, Point { step, value: 0.5, time });
            recorded.alive = time_from(time);
        }
        recorded
    }

    #[test]
    fn an_ending_stays_over_while_a_resume_passes_its_step() {
        let first = [(200, 1000.0), (210, 1010.0), (220, 1020.0)];
        let console = Recorded { ending: Some(Ending::new(Outcome::Interrupted)), ..logged(&first) };
        let stands_beside =
            |rows: &[(u64, f64)]| ending(&[(Kind::Console, &console), (Kind::Trackio, &logged(rows))]).is_some();
        assert!(stands_beside(&first));
        assert!(stands_beside(&first.map(|(step, time)| (step, time + 8.0 * 3600.0 + 0.7))), "in another zone");

        for pause in [60.0, 5000.0, 6.0 * 86_400.0] {
            let mut rows = first.to_vec();
            for step in [210, 220, 230] {
                rows.push((step, 800.0 + pause + step as f64));
                assert!(!stands_beside(&rows), "at step {step}, after {pause} s");
            }
        }
    }

    #[test]
    fn a_files_own_time_counts_only_if_it_was_written_in_place() {
        let at = |seconds: u32| time_from(f64::from(seconds));
        let sign = |modified, created| last_sign(at(1000), at(modified).unwrap(), at(created));
        assert_eq!(sign(50_000, 50_000), at(1000), "a fresh copy");
        assert_eq!(sign(50_000, 90_000), at(1000), "a copy of that copy, with its time");
        assert_eq!(sign(29_810, 29_000), at(29_810), "a container whose clock is eight hours behind");
        assert_eq!(sign(29_810, 90_000), at(29_810), "a mirror of that log");
    }
}
