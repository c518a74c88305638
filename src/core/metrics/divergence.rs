//! Where a training loss ran away: it leapt far above its level, or stopped being a number.

use std::collections::VecDeque;

use super::series::{Point, Series};

/// The loss's level is the median of this many points, which single bad batches do not move.
const WINDOW: usize = 15;
/// With fewer points than this, the level is too rough for anything but a great leap.
const FEWEST_FOR_A_LEVEL: usize = 5;
/// Times the level. A language model that diverges goes from about 2.5 to 7; a policy goes much further.
const LEAP: f64 = 2.5;
const GREAT_LEAP: f64 = 10.0;
const BACK: f64 = 1.5;
/// Times the median deviation, so that a noisy curve needs a greater leap.
const LEAP_IN_DEVIATIONS: f64 = 10.0;
const BACK_IN_DEVIATIONS: f64 = 4.0;
/// The console rounds to three decimals, which makes a level near zero look exact.
const SMALLEST_LEVEL: f64 = 0.005;
/// Points in a row that make a leap, and a great one, more than a spike.
const LASTING: usize = 5;
const LASTING_IF_GREAT: usize = 3;

/// What the loss says of a run and its checkpoints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LossHistory {
    /// Only those that are more than a spike, and one that the log ends in.
    excursions: Vec<Excursion>,
    first_step: u64,
    last_step: u64,
    /// Whether the curve is known to have points of a resumed launch.
    pub has_resumes: bool,
}

/// Consecutive points far above the level before them.
#[derive(Clone, Debug, PartialEq)]
struct Excursion {
    /// The last point before it.
    calm_until: u64,
    from: u64,
    /// Its last point that was ten times the level or more, if it had any.
    great_until: Option<u64>,
    level: f64,
    peak: f64,
    points: usize,
    has_ended: bool,
    ends_non_finite: bool,
}

/// A leap of the loss from `level` to `peak`, first logged at `step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leap {
    pub step: u64,
    pub level: f64,
    pub peak: f64,
}

impl std::hash::Hash for Leap {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.step, self.level.to_bits(), self.peak.to_bits()).hash(hasher);
    }
}

/// The loss at the time of one save.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum LossAtSave {
    /// No logged point tells.
    Unlogged,
    Calm,
    /// The log ends just after a leap, too soon to tell a spike from worse.
    Doubtful(Leap),
    RanAway(Leap),
}

impl Excursion {
    fn is_lasting(&self) -> bool {
        self.points >= if self.great_until.is_some() { LASTING_IF_GREAT } else { LASTING }
    }

    fn is_divergence(&self) -> bool {
        !self.has_ended && (self.is_lasting() || self.ends_non_finite)
    }

    fn leap(&self) -> Leap {
        Leap { step: self.from, level: self.level, peak: self.peak }
    }
}

/// The recent calm points, and the lowest level that they have had.
#[derive(Default)]
struct Level {
    recent: VecDeque<f64>,
    /// Points since the medians were worked out. In a long series that is done once a window.
    stale: usize,
    median: f64,
    deviation: f64,
    lowest: Option<f64>,
}

impl Level {
    fn add(&mut self, value: f64, is_long: bool) {
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(value);
        self.stale += 1;
        if is_long && self.recent.len() == WINDOW && self.stale < WINDOW {
            return;
        }
        self.stale = 0;
        self.median = median(self.recent.iter().copied());
        self.deviation = median(self.recent.iter().map(|value| (value - self.median).abs()));
        let settled = self.lowest.filter(|_| self.recent.len() > FEWEST_FOR_A_LEVEL);
        self.lowest = Some(settled.map_or(self.median, |lowest| lowest.min(self.median)));
    }

    fn above(&self, level: f64, times: f64, deviations: f64) -> f64 {
        level + ((times - 1.0) * level.abs().max(SMALLEST_LEVEL)).max(deviations * self.deviation)
    }

    fn is_great_leap(&self, value: f64) -> bool {
        let limit = self.lowest.map_or(f64::INFINITY, |lowest| self.above(lowest, GREAT_LEAP, LEAP_IN_DEVIATIONS));
        !value.is_finite() || value > limit
    }

    /// Measured from the lowest level, so that a climb in several steps counts too.
    fn is_leap(&self, value: f64) -> bool {
        match self.lowest {
            Some(lowest) if self.recent.len() >= FEWEST_FOR_A_LEVEL && value.is_finite() => {
                value > self.above(lowest, LEAP, LEAP_IN_DEVIATIONS) && !self.is_back(value)
            }
            _ => self.is_great_leap(value),
        }
    }

    fn is_back(&self, value: f64) -> bool {
        value.is_finite() && (self.recent.is_empty() || value <= self.above(self.median, BACK, BACK_IN_DEVIATIONS))
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(0.0)
}

/// What a policy's loss may rightly do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Expectation {
    /// From this step on, another loss is trained, with a level of its own.
    pub changes_at: Option<u64>,
    /// A reinforcement learner's loss rises with its rewards, so only one that is not finite tells.
    pub may_rise: bool,
}

impl LossHistory {
    /// Nothing for a series without points.
    pub fn of(loss: &Series, expected: Expectation) -> Option<Self> {
        let mut history = Self {
            excursions: Vec::new(),
            first_step: loss.first()?.step,
            last_step: loss.last()?.step,
            has_resumes: !loss.resumes.is_empty(),
        };
        let mut level = Level::default();
        let mut open = None::<Excursion>;
        let mut previous = 0;
        for (index, Point { step, value, .. }) in loss.iter().enumerate() {
            // The mean that is logged across the change has some of both losses.
            let changes_here = expected.changes_at.is_some_and(|change| previous <= change && change < step);
            if (changes_here || expected.may_rise) && value.is_finite() {
                level = Level::default();
            }
            if level.is_back(value)
                && let Some(mut ended) = open.take()
                && ended.is_lasting()
            {
                ended.has_ended = true;
                history.excursions.push(ended);
            }
            // A resume may bring other data, and with it another level.
            let follows_resume = || loss.resumes.iter().any(|(resumed, _)| *resumed == step);
            if open.is_none() && level.is_leap(value) {
                if follows_resume() && !level.is_great_leap(value) {
                    level = Level::default();
                } else {
                    open = Some(Excursion {
                        calm_until: previous,
                        from: step,
                        great_until: None,
                        level: level.median,
                        peak: value,
                        points: 0,
                        has_ended: false,
                        ends_non_finite: false,
                    });
                }
            }
            match &mut open {
                Some(excursion) => {
                    excursion.points += 1;
                    excursion.peak = excursion.peak.max(value);
                    excursion.ends_non_finite = !value.is_finite();
                    if level.is_great_leap(value) {
                        excursion.great_until = Some(step);
                    }
                }
                None if changes_here => {}
                None => level.add(value, index > 1000),
            }
            previous = step;
        }
        history.excursions.extend(open);
        Some(history)
    }

    /// The leap that the loss has not come back from.
    pub fn divergence(&self) -> Option<Leap> {
        self.excursions.last().filter(|last| last.is_divergence()).map(Excursion::leap)
    }

    /// `log_freq` steps may pass between a save and the point before it.
    pub fn at_save(&self, step: u64, log_freq: u64) -> LossAtSave {
        for excursion in self.excursions.iter().filter(|excursion| excursion.calm_until < step) {
            if excursion.has_ended {
                // The loss came back, but these weights are of the time when it was far off.
                if excursion.from <= step && excursion.great_until.is_some_and(|until| step < until) {
                    return LossAtSave::RanAway(excursion.leap());
                }
            } else if step < excursion.from {
                return LossAtSave::Unlogged;
            } else if excursion.is_divergence() {
                return LossAtSave::RanAway(excursion.leap());
            } else if excursion.great_until.is_some() {
                return LossAtSave::Doubtful(excursion.leap());
            }
        }
        let is_covered = self.first_step <= step && step < self.last_step.saturating_add(log_freq.max(1));
        if is_covered { LossAtSave::Calm } else { LossAtSave::Unlogged }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::core::testing::seeded;

    /// A point every ten steps.
    fn history(values: &[f64], expected: Expectation) -> LossHistory {
        let mut series = Series::default();
        for (index, &value) in values.iter().enumerate() {
            series.push(Point { step: 10 * (index as u64 + 1), value, time: f64::NAN });
        }
        LossHistory::of(&series, expected).unwrap()
    }

    fn diverged_at(parts: &[&[f64]]) -> Option<u64> {
        history(&parts.concat(), Expectation::default()).divergence().map(|leap| leap.step)
    }

    #[test]
    fn a_leap_counts_until_the_loss_is_back_at_its_level() {
        let calm = [0.4; 20];
        assert_eq!(diverged_at(&[&calm, &[200.0, 50.0, 9.0, 1.3]]), Some(210));
        assert_eq!(diverged_at(&[&calm, &[200.0, 50.0, 9.0, 1.3, 0.5]]), None);
        assert_eq!(diverged_at(&[&calm, &[f64::NAN]]), Some(210));
        assert_eq!(diverged_at(&[&calm, &[f64::INFINITY], &calm]), None);
        assert_eq!(diverged_at(&[&[f64::NAN; 3]]), Some(10));
        assert_eq!(diverged_at(&[&[2.5; 20], &[7.0; 6]]), Some(210));
        assert_eq!(diverged_at(&[&[0.0; 20], &[0.002; 20]]), None);
    }

    #[test]
    fn a_save_is_judged_by_the_loss_of_its_own_time() {
        let run = history(&[&[0.4; 20][..], &[90.0, 80.0, 70.0], &[0.4; 5], &[30.0]].concat(), Expectation::default());
        assert_eq!([200, 250].map(|step| run.at_save(step, 10)), [LossAtSave::Calm; 2]);
        assert!(matches!(run.at_save(220, 10), LossAtSave::RanAway(Leap { step: 210, .. })));
        assert!(matches!(run.at_save(290, 10), LossAtSave::Doubtful(_)));
        assert_eq!(history(&[0.4; 20], Expectation::default()).at_save(300, 10), LossAtSave::Unlogged);
    }

    #[test]
    fn a_second_phase_of_training_has_its_own_level() {
        let values = [[0.1; 20], [9.0; 20]].concat();
        assert!(history(&values, Expectation::default()).divergence().is_some());
        assert!(history(&values, Expectation { changes_at: Some(200), may_rise: false }).divergence().is_none());
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn noise_and_spikes_on_a_falling_curve_are_no_divergence(
            noise in prop::collection::vec(prop_oneof![30 => 0.3f64..2.0, 1 => 5.0f64..50.0], 30..1500),
        ) {
            let curve = noise.iter().enumerate().map(|(at, noise)| noise * (0.05 + 5.0 / (at + 1) as f64));
            let values: Vec<_> = curve.collect();
            prop_assert_eq!(diverged_at(&[&values]), None);
            prop_assert!(diverged_at(&[&values, &[1e4; 3]]).is_some());
        }
    }
}
