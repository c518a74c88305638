//! What the metrics show: a loss that ran away, and time lost waiting for data.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::core::check::request::loss_at_save;
use crate::core::check::{Finding, Issue, Report, Verdict};
use crate::core::metrics::{Expectation, LossHistory, Metrics};
use crate::core::run::Run;

/// The share of a step from which loading is worth mending.
const NOTABLE_WAIT: f64 = 0.3;
/// The share is taken from the latest lines of the log, and not from so few that one pause could decide it.
const MOST_LINES: usize = 1000;
const FEWEST_LINES: usize = 3;
/// Their losses grow with the rewards.
const REINFORCED: [&str; 3] = ["sac", "gaussian_actor", "tdmpc"];

/// What the training loss says of a run, given what its policy's loss may rightly do.
pub fn loss_history(run: &Run, metrics: &Metrics) -> Option<LossHistory> {
    let expected = Expectation {
        // VQ-BeT first trains its quantizer, and then the policy.
        changes_at: run.newest_config().at("policy.n_vqvae_training_steps").count(),
        may_rise: run.policy().is_some_and(|policy| REINFORCED.contains(&policy)),
    };
    LossHistory::of(metrics.training_loss()?, expected)
}

/// A fingerprint of all that verdicts and findings take from the metrics.
pub fn summary_of_metrics(run: &Run, metrics: &Metrics) -> u64 {
    let history = loss_history(run, metrics);
    let mut hasher = DefaultHasher::new();
    for checkpoint in &run.checkpoints {
        loss_at_save(history.as_ref(), checkpoint).hash(&mut hasher);
    }
    history.map(|history| (history.has_resumes, history.divergence().map(|leap| leap.step))).hash(&mut hasher);
    metrics.training_loss().and_then(|loss| loss.last()).map(|last| last.value.is_finite()).hash(&mut hasher);
    waiting_percent(metrics).hash(&mut hasher);
    hasher.finish()
}

/// Apart from the other warnings, because metrics change far more often than checkpoints do.
pub fn of_metrics(run: &Run, metrics: &Metrics, report: &Report) -> Vec<Finding> {
    let file = metrics.sources.first().map_or(&run.path, |source| &source.path);
    [divergence(run, metrics, report), waiting_percent(metrics).map(|percent| Issue::WaitingForData { percent })]
        .into_iter()
        .flatten()
        .map(|issue| issue.warning(file))
        .collect()
}

fn divergence(run: &Run, metrics: &Metrics, report: &Report) -> Option<Issue> {
    let step = loss_history(run, metrics)?.divergence()?.step;
    let is_sound = |path| report.of(path).is_none_or(|checked| checked.inference < Verdict::Wrong);
    let sound = run.checkpoints.iter().filter(|saved| saved.weights_are_usable() && is_sound(&saved.path));
    let clean = sound.filter_map(|saved| saved.step).filter(|&saved| saved < step).max();
    let ends_finite = metrics.training_loss()?.last()?.value.is_finite();
    Some(match (clean, ends_finite) {
        (Some(clean), true) => Issue::LossRanAway { step, clean },
        (None, true) => Issue::LossRanAwayEarly { step },
        (Some(clean), false) => Issue::LossNonFinite { step, clean },
        (None, false) => Issue::LossNonFiniteEarly { step },
    })
}

/// The median over the lines, so that a pause does not count as a slow loader.
fn waiting_percent(metrics: &Metrics) -> Option<u64> {
    let loading = metrics.series.get("train/dataloading_s")?;
    let seconds_at = |name: &str, step: u64| {
        let point = metrics.series.get(name)?.nearest(|point| point.step as f64, step as f64)?;
        Some(point.value)
    };
    // The first line includes starting the workers.
    let lines = loading.count().saturating_sub(1).min(MOST_LINES);
    let mut shares = Vec::new();
    for point in loading.iter().rev().take(lines) {
        // From 0.7 preprocessing is timed by itself.
        let preparing = seconds_at("train/preprocessing_s", point.step).unwrap_or(0.0);
        let share = point.value / (point.value + preparing + seconds_at("train/update_s", point.step)?);
        if share.is_finite() {
            shares.push(share);
        }
    }
    if shares.len() < FEWEST_LINES {
        return None;
    }
    shares.sort_by(f64::total_cmp);
    let median = shares[(shares.len() - 1) / 2];
    (median >= NOTABLE_WAIT).then(|| (median * 100.0).round() as u64)
}
