//! Finite is not sound: weights that were saved after the loss ran away. Without a log, their own growth tells.

use std::sync::Arc;

use super::non_finite;
use crate::core::check::Verdict::{Unknown, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue};
use crate::core::metrics::{Leap, LossAtSave};
use crate::core::run::{Checkpoint, Layout};
use crate::core::weights::{Model, Sizes};

/// A model's growth is judged by the first values of some of its matrices: at most 256 KB.
const SAMPLED_MATRICES: usize = 32;
const SAMPLED_VALUES: u64 = 2048;
/// Part of a model may be frozen, so this share of the matrices is enough.
const TELLING_SHARE: f64 = 0.25;
/// Ordinary updates add up like a random walk, with the root of the steps. This many times more is a leap.
const GROWTH: f64 = 4.0;
/// Below this a matrix may have started at zero, and any growth is ordinary.
const SMALLEST_SIZE: f64 = 1e-3;
/// No policy's matrices start with values of this size, and none reach it in sound training.
const OUTLANDISH_SIZE: f64 = 1.0;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(model) = subject.model() else { return Vec::new() };
    let wrong = |issue: Issue| vec![issue.judged(&model.path, Wrong, Wrong)];
    let doubtful = |leap: Leap| {
        let issue = Issue::LossLeaptAtSave { step: leap.step, level: leap.level, peak: leap.peak };
        vec![issue.judged(&model.path, Unknown, Unknown)]
    };
    match subject.loss_at_save() {
        LossAtSave::Calm => Vec::new(),
        LossAtSave::Unlogged => growth(subject, model).map(wrong).unwrap_or_default(),
        LossAtSave::Doubtful(leap) => growth(subject, model).map_or_else(|| doubtful(leap), wrong),
        // A resume from an earlier step saves over the bad checkpoints, and its own log may be lost.
        LossAtSave::RanAway(leap) if !subject.is_of_logged_launch() => {
            growth(subject, model).map_or_else(|| doubtful(leap), wrong)
        }
        LossAtSave::RanAway(leap) if leap.peak.is_finite() && leap.level != 0.0 => {
            wrong(Issue::SavedAfterLeap { step: leap.step, level: leap.level, peak: leap.peak })
        }
        LossAtSave::RanAway(leap) => wrong(Issue::SavedAfterNonFinite { step: leap.step }),
    }
}

fn sizes(subject: &Subject<'_>, checkpoint: &Checkpoint, names: &[&str]) -> Arc<Sizes> {
    subject.checker.scans.sampled_sizes(&checkpoint.model_folder, names, SAMPLED_VALUES).unwrap_or_default()
}

/// Evenly spread over the model. Embeddings start large, and LoRA's B at zero.
fn sampled_matrices(model: &Model) -> Vec<&str> {
    let is_ordinary = |name: &str| name.ends_with("weight") && !name.contains("emb") && !name.contains("lora_B");
    let matrices = model.tensors.iter().filter(|(name, tensor)| tensor.shape.len() > 1 && is_ordinary(name));
    let names: Vec<_> = matrices.map(|(name, _)| name.as_str()).collect();
    let stride = names.len().div_ceil(SAMPLED_MATRICES).max(1);
    names.into_iter().step_by(stride).collect()
}

/// The value that the telling share of `values` reaches.
fn upper_quantile(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(|a, b| b.total_cmp(a));
    values.get((values.len() as f64 * TELLING_SHARE) as usize).copied()
}

fn growth(subject: &Subject<'_>, model: &Arc<Model>) -> Option<Issue> {
    // Weights that have not been read yet are not sampled either.
    non_finite::statistics(subject, model)?;
    let names = sampled_matrices(model);
    let own = sizes(subject, subject.checkpoint, &names);
    let issue = grown_since_earlier(subject, &names, &own);
    if issue.is_some() || matches!(subject.run.layout, Layout::Trainer | Layout::Model | Layout::Weights) {
        return issue;
    }
    let size = upper_quantile(own.values().copied().collect()).filter(|size| *size > OUTLANDISH_SIZE)?;
    Some(Issue::WeightsOutlandish { size })
}

fn grown_since_earlier(subject: &Subject<'_>, names: &[&str], own: &Sizes) -> Option<Issue> {
    let step = subject.checkpoint.step?;
    for before in subject.for_growth {
        let Some(since) = before.step else { continue };
        let mut ratios = Vec::new();
        for (name, then) in sizes(subject, before, names).iter() {
            ratios.extend(own.get(name).map(|now| now / then.max(SMALLEST_SIZE)));
        }
        let usual = (step as f64 / since.max(1) as f64).sqrt();
        if let Some(times) = upper_quantile(ratios).filter(|times| *times > GROWTH * usual) {
            return Some(Issue::WeightsGrew { times: times.round() as u64, since });
        }
    }
    None
}
