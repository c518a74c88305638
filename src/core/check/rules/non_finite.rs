//! NaN and infinite values in the weights and in the optimizer's moments.

use std::sync::Arc;

use crate::core::architecture::serves_inference;
use crate::core::check::Verdict::{self, Wrong};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::{Finding, Issue, Severity, scaling};
use crate::core::weights::{Model, Moments, Statistics};

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Weights,
    Optimizer,
    Average,
}

/// The files whose values matter.
pub fn models<'a>(facts: &'a Facts<'_>) -> impl Iterator<Item = (&'a Arc<Model>, Part)> {
    let base = facts.base().and_then(|base| base.found());
    let all = [
        (facts.model(), Part::Weights),
        (base, Part::Weights),
        (facts.averaged(), Part::Average),
        (facts.optimizer(), Part::Optimizer),
    ];
    all.into_iter().filter_map(|(model, part)| Some((model?, part)))
}

/// Whether the figures of all of them are there without reading.
pub fn is_scanned(subject: &Subject<'_>) -> bool {
    models(subject).all(|(model, _)| subject.statistics(model).is_some())
}

/// A model's figures for other rules. Memory is bounded and the store may fail, so a scan reads them again if need be.
pub fn statistics(subject: &Subject<'_>, model: &Arc<Model>) -> Option<Arc<Statistics>> {
    subject.statistics(model).or_else(|| subject.checker.scans.statistics(model, subject.scan?).ok())
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let scans = &subject.checker.scans;
    let of_model = |(model, part): (&Arc<Model>, Part)| {
        let statistics = match subject.scan.map(|job| scans.statistics(model, job)) {
            Some(Err(error)) => {
                let issue = Issue::WeightsUnusable { cause: error.cause };
                return Some(issue.judged(
                    &model.path,
                    Verdict::Error.when(part == Part::Weights),
                    Verdict::Error.when(part != Part::Average),
                ));
            }
            scanned => scanned.and_then(Result::ok).or_else(|| scans.known(model))?,
        };
        // An attention mask is infinite on purpose.
        let is_damaged = |name: &str, moments: &Moments| {
            !scaling::is_buffer(name) && (moments.nan > 0 || (!moments.is_finite() && !name.contains("mask")))
        };
        let damaged: Vec<_> = statistics.each().filter(|(name, _, moments)| is_damaged(name, moments)).collect();
        let total = damaged.iter().map(|(.., moments)| **moments).reduce(Moments::join)?;
        let issue = Issue::TensorNonFinite {
            tensor: damaged[0].0.clone(),
            count: damaged.len(),
            nan: total.nan,
            infinite: total.infinite(),
        };
        let reaches_robot = part == Part::Weights && damaged.iter().any(|(name, ..)| serves_inference(name));
        let finding = issue.judged(&model.path, Wrong.when(reaches_robot), Wrong.when(part != Part::Average));
        Some(if part == Part::Average { finding.with_severity(Severity::Warning) } else { finding })
    };
    models(subject).filter_map(of_model).collect()
}
