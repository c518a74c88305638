//! What the metrics show: a loss that is no longer a number, and time lost waiting for data.

use crate::core::check::{Finding, Issue, Report};
use crate::core::metrics::Metrics;
use crate::core::run::Run;

/// The share of a step from which loading is worth mending.
const NOTABLE_WAIT: f64 = 0.3;

/// Apart from the other warnings, because metrics change far more often than checkpoints do.
pub fn of_metrics(run: &Run, metrics: &Metrics, report: &Report) -> Vec<Finding> {
    let file = metrics.sources.first().map_or(&run.path, |source| &source.path);
    [non_finite_loss(run, metrics, report), waiting(metrics)]
        .into_iter()
        .flatten()
        .map(|issue| issue.warning(file))
        .collect()
}

fn non_finite_loss(run: &Run, metrics: &Metrics, report: &Report) -> Option<Issue> {
    let loss = metrics.loss()?.1;
    // A lone overflow that training recovered from is no fault.
    let step = loss.iter().rev().take_while(|point| !point.value.is_finite()).last()?.step;
    let is_clean = |path| {
        report.of(path).is_none_or(|checked| {
            !checked.findings.iter().any(|finding| matches!(finding.issue, Issue::TensorNonFinite { .. }))
        })
    };
    let earlier = run
        .checkpoints
        .iter()
        .filter(|saved| saved.weights_are_usable() && is_clean(&saved.path))
        .filter_map(|saved| saved.step);
    Some(
        earlier
            .filter(|&saved| saved < step)
            .max()
            .map_or(Issue::LossNonFiniteEarly { step }, |clean| Issue::LossNonFinite { step, clean }),
    )
}

fn waiting(metrics: &Metrics) -> Option<Issue> {
    // The first line includes starting the workers.
    let mean = |name: &str| {
        let series = metrics.series.get(name)?;
        let all = series.summary().filter(|all| all.finite > 1)?;
        Some((all.sum - series.first()?.value) / f64::from(all.finite - 1))
    };
    let (loading, updating) = (mean("train/dataloading_s")?, mean("train/update_s")?);
    let share = loading / (loading + updating);
    (share >= NOTABLE_WAIT).then(|| Issue::WaitingForData { percent: (share * 100.0).round() as u64 })
}
