//! LeRobot never prunes, so the saves that are still to come may not fit.

use crate::core::check::dependencies::Dependencies;
use crate::core::check::{Finding, Issue};
use crate::core::coded::Size;
use crate::core::run::{Checkpoint, Layout, Run, STATE_FOLDER};

pub fn check(dependencies: &Dependencies<'_>) -> Vec<Finding> {
    let run = dependencies.request.run;
    let free = fs4::available_space(&run.path).ok().filter(|_| run.layout == Layout::Steps);
    free.and_then(|free| forecast(run, free)).map(|issue| issue.warning(&run.path)).into_iter().collect()
}

fn forecast(run: &Run, free: u64) -> Option<Issue> {
    let each = run.checkpoints.iter().map(|saved| saved.size()).max()?;
    let step = first_that_fails(
        run.step()?,
        run.total_steps()?,
        run.newest_config()["save_freq"].count()?,
        free.checked_div(each)?,
    )?;
    let state_of = |saved: &Checkpoint| {
        saved.files.iter().filter(|file| file.name.starts_with(STATE_FOLDER)).map(|file| file.stamp.size).sum::<u64>()
    };
    // The newest whole checkpoint keeps its state, for a resume.
    let kept = run.checkpoints.iter().rposition(|saved| saved.gaps.is_empty()).unwrap_or(0);
    let spare = run.checkpoints[..kept].iter().map(|saved| state_of(saved)).sum();
    Some(Issue::DiskWillFill { step, free: Size(free), each: Size(each), spare: Size(spare) })
}

/// Saves come at multiples of `every`, and at the end.
fn first_that_fails(step: u64, total: u64, every: u64, fitting: u64) -> Option<u64> {
    let last_that_fits = step.checked_div(every)?.saturating_add(fitting).saturating_mul(every);
    (step < total && last_that_fits < total).then(|| last_that_fits.saturating_add(every).min(total))
}

#[cfg(test)]
mod tests {
    use super::first_that_fails;

    #[test]
    fn the_save_at_the_end_counts_too() {
        let outcomes = [0, 2, 3, 4].map(|fitting| first_that_fails(100, 450, 100, fitting));
        assert_eq!(outcomes, [Some(200), Some(400), Some(450), None]);
        assert_eq!(first_that_fails(450, 450, 100, 0), None);
    }
}
