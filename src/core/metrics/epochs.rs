//! The epochs that a LeRobot run has trained. A resume counts as if the earlier steps had had its own batch size, so
//! the logged figure jumps where that size changes.

use super::{Point, Series};

/// The console prints epochs with two decimals, so a smaller jump may be rounding.
const LEAST_JUMP: f64 = 0.02;
/// The same as a share of the epochs so far, because it rounds large steps too.
const LEAST_SHARE: f64 = 0.05;

/// The last point, with the jumps at the resumes taken out.
pub fn trained(logged: &Series) -> Option<Point> {
    let mut trained = logged.last()?;
    let mut launch_end = trained;
    for resumed in logged.marked_resumes().rev() {
        let Some(before) = logged.last_before(resumed) else { continue };
        // Several sources may tell of one resume.
        if before.step >= launch_end.step {
            continue;
        }
        let per_step = launch_end.value / launch_end.step as f64;
        let jump = per_step * before.step as f64 - before.value;
        if jump.abs() >= LEAST_JUMP.max(LEAST_SHARE * before.value) {
            trained.value -= jump;
        }
        launch_end = before;
    }
    Some(trained)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAMES: f64 = 725.0;

    /// Each launch has its first and last step and its batch size.
    fn epochs_of(launches: &[(u64, u64, f64)]) -> f64 {
        let mut series = Series::default();
        for (first, last, batch) in launches {
            let mut launch = Series::default();
            for step in (*first..=*last).step_by(10) {
                let value = (step as f64 * batch / FRAMES * 100.0).round() / 100.0;
                launch.push(Point { step, value, time: f64::NAN });
            }
            series.continue_with(&launch);
        }
        trained(&series).unwrap().value
    }

    #[test]
    fn each_launch_counts_with_its_own_batch() {
        let halved = epochs_of(&[(10, 250, 8.0), (210, 400, 4.0)]);
        assert!((halved - (200.0 * 8.0 + 200.0 * 4.0) / FRAMES).abs() < 0.02, "{halved}");
        let twice = epochs_of(&[(10, 20_000, 8.0), (20_010, 30_050, 2.0), (30_010, 30_010, 16.0)]);
        assert!((twice - (20_000.0 * 8.0 + 10_000.0 * 2.0 + 10.0 * 16.0) / FRAMES).abs() < 0.02, "{twice}");
    }

    #[test]
    fn a_resume_with_the_same_batch_keeps_the_logged_figure() {
        assert_eq!(epochs_of(&[(10, 250, 8.0), (210, 300, 8.0)]), 3.31);
    }
}
