//! A sudden rise of the logged learning rate, which explains a divergence that follows it.

use super::Series;

/// How many times the highest earlier rate a jump reaches. A schedule's restarts only return to that rate.
const LEAST_FACTOR: f64 = 3.0;
/// A warm-up multiplies the rate during its first points.
const LEAST_EARLIER_POINTS: usize = 5;
/// The loss answers within this many logged points, or else the jump is no evident cause.
const MOST_POINTS_BEFORE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RateJump {
    /// The first that was logged with the high rate.
    pub step: u64,
    pub from: f64,
    pub to: f64,
}

/// The first jump among the last points up to the step of a divergence.
pub fn before(rates: &Series, diverged_at: u64) -> Option<RateJump> {
    let until_divergence = || rates.iter().take_while(|point| point.step <= diverged_at);
    let first_candidate = until_divergence().count().saturating_sub(MOST_POINTS_BEFORE).max(LEAST_EARLIER_POINTS);
    let mut highest = 0.0;
    let mut previous = 0.0;
    for (index, point) in until_divergence().enumerate() {
        if index >= first_candidate && highest > 0.0 && point.value >= LEAST_FACTOR * highest {
            return Some(RateJump { step: point.step, from: previous, to: point.value });
        }
        highest = point.value.max(highest);
        previous = point.value;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::metrics::Point;

    /// The rates are logged every ten steps.
    fn jump(parts: &[&[f64]], diverged_at: u64) -> Option<RateJump> {
        let mut rates = Series::default();
        for (index, value) in parts.concat().into_iter().enumerate() {
            rates.push(Point { step: 10 * (index as u64 + 1), value, time: 0.0 });
        }
        before(&rates, diverged_at)
    }

    #[test]
    fn only_a_jump_shortly_before_the_divergence_is_named() {
        let rates: [&[f64]; 2] = [&[1e-3; 20], &[3.0; 30]];
        let found = Some(RateJump { step: 210, from: 1e-3, to: 3.0 });
        assert_eq!([210, 300].map(|step| jump(&rates, step)), [found; 2]);
        assert_eq!([200, 310].map(|step| jump(&rates, step)), [None; 2]);
    }

    #[test]
    fn what_a_schedule_does_is_no_jump() {
        let warm_up = [0.0, 1e-7, 1e-5, 2e-5, 3e-5, 4e-5, 5e-5];
        assert_eq!(jump(&[&warm_up], 70), None);
        let frozen_at_first: [&[f64]; 2] = [&[0.0; 8], &[1e-3; 2]];
        assert_eq!(jump(&frozen_at_first, 100), None);
        let restart: [&[f64]; 3] = [&[1e-3; 5], &[1e-6; 5], &[1e-3; 2]];
        assert_eq!(jump(&restart, 120), None);
    }
}
