//! How fast a run goes, judged by when its checkpoints were saved.

use std::time::{Duration, SystemTime};

use super::Run;

/// No trainer gets from one save to the next this fast; a copy does.
const SHORTEST_INTERVAL_SECONDS: f64 = 2.0;
const MOST_STEPS_PER_SECOND: f64 = 200.0;
const RECENT_INTERVALS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pace {
    pub steps_per_second: f64,
    /// The last step that is known to have been reached, and when.
    pub step: u64,
    pub time: SystemTime,
    /// The usual seconds between two signs of life.
    pub interval: f64,
}

impl Pace {
    /// Nothing when the files' times say nothing, as after a copy.
    pub fn from_checkpoints(run: &Run) -> Option<Self> {
        let saves: Vec<_> = run.checkpoints.iter().filter_map(|saved| Some((saved.step?, saved.modified))).collect();
        Self::from_saves(&saves)
    }

    fn from_saves(saves: &[(u64, SystemTime)]) -> Option<Self> {
        let &(step, time) = saves.last()?;
        let interval = |pair: &[(u64, SystemTime)]| {
            let seconds = pair[1].1.duration_since(pair[0].1).ok()?.as_secs_f64();
            let rate = (pair[1].0 - pair[0].0) as f64 / seconds;
            (seconds >= SHORTEST_INTERVAL_SECONDS && rate > 0.0 && rate <= MOST_STEPS_PER_SECOND)
                .then_some((rate, seconds))
        };
        let mut recent: Vec<_> = saves.windows(2).rev().take(RECENT_INTERVALS).map_while(interval).collect();
        // The median leaves out the pause before a resume.
        recent.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(steps_per_second, interval) = recent.get(recent.len() / 2)?;
        Some(Self { steps_per_second, step, time, interval })
    }

    fn silence(&self, now: SystemTime) -> f64 {
        now.duration_since(self.time).unwrap_or_default().as_secs_f64()
    }

    /// Without a sign of life by then, the run has probably stopped.
    pub fn due(&self) -> Option<SystemTime> {
        self.time.checked_add(Duration::try_from_secs_f64(self.interval * 3.0 + 60.0).ok()?)
    }

    pub fn is_overdue(&self, now: SystemTime) -> bool {
        self.due().is_some_and(|due| now > due)
    }

    /// Seconds until `total`, for a run that is still going.
    pub fn time_left(&self, total: u64, now: SystemTime) -> Option<f64> {
        let from_last_sign = total.checked_sub(self.step).filter(|&left| left > 0)? as f64 / self.steps_per_second;
        (!self.is_overdue(now)).then(|| (from_last_sign - self.silence(now).min(self.interval)).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
    }

    #[test]
    fn a_pause_does_not_slow_the_estimate() {
        let pace = Pace::from_saves(&[(100, at(0)), (200, at(50)), (300, at(9000)), (400, at(9050))]).unwrap();
        assert_eq!(pace.steps_per_second, 2.0);
        assert_eq!(pace.time_left(1000, at(9060)), Some(290.0));
        assert_eq!(pace.time_left(1000, at(20_000)), None);
    }

    #[test]
    fn copied_times_give_no_pace() {
        assert_eq!(Pace::from_saves(&[(100, at(7)), (200, at(7)), (300, at(8))]), None);
        assert_eq!(Pace::from_saves(&[(20_000, at(0)), (40_000, at(30))]), None);
        assert_eq!(Pace::from_saves(&[(100, at(500)), (200, at(0))]), None);
    }
}
