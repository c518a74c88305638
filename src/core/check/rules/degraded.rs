//! Tensors that load, but have lost their values: zeros from an interrupted copy, a narrower type, or a variance
//! below zero.

use std::sync::Arc;

use super::non_finite;
use crate::core::architecture::{Part, serves_inference};
use crate::core::check::Verdict::{Ok, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, scaling};
use crate::core::weights::{Model, Moments, Tensor};

/// Fewer values can all be zero by chance.
const FEWEST: u64 = 16;
/// Nearly a page of a file, which training from random values never leaves at zero.
const SMALLEST_HOLE: u64 = 1000;
/// A pretrained model can have dead rows.
const SMALLEST_PRETRAINED_HOLE: u64 = 16_000;
const PRETRAINED: [&str; 3] = [".backbone.", ".vlm.", ".paligemma."];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let base = subject.base().and_then(|base| base.found());
    for model in subject.model().into_iter().chain(base) {
        let zeroed = zeroed(subject, model);
        if let Some(&first) = zeroed.first() {
            findings.push(spoilt(model, &zeroed, Issue::TensorZeroed { tensor: first.clone(), count: zeroed.len() }));
        }
        let negative = negative_variances(subject, model);
        if let Some(&first) = negative.first() {
            findings.push(spoilt(model, &negative, Issue::TensorNegative { tensor: first.clone() }));
        }
    }
    findings.extend(subject.model().and_then(|model| narrowed(subject, model)));
    findings.extend(zeroed_optimizer(subject));
    findings.extend(negative_in_optimizer(subject));
    findings
}

fn spoilt(model: &Model, names: &[&String], issue: Issue) -> Finding {
    issue.judged(&model.path, Wrong.when(names.iter().any(|name| serves_inference(name))), Wrong)
}

/// The part of the config's model that a tensor of the file is loaded into.
fn part<'a>(subject: &'a Subject<'_>, name: &str) -> Option<&'a Part> {
    let holding = subject.holdings().closest()?;
    holding.model.parts.get(&holding.loader.name(name))
}

/// Training never brings values back to zero, whether a tensor started with them or had them at an earlier save.
fn zeroed<'a>(subject: &Subject<'_>, model: &'a Arc<Model>) -> Vec<&'a String> {
    let Some(statistics) = non_finite::statistics(subject, model) else { return Vec::new() };
    let mut before = subject.neighbours.iter().rev().filter(|other| other.checkpoint.step < subject.checkpoint.step);
    let earlier = before.find_map(|other| other.model());
    let had_values = |name: &String| {
        let Some(earlier) = earlier else { return false };
        let Some(tensor) = earlier.tensors.get(name) else { return false };
        subject.checker.scans.starts_with_values(earlier, name, tensor).unwrap_or(false)
    };
    let mut zeroed = Vec::new();
    for ((name, tensor), (.., moments)) in model.tensors.iter().zip(statistics.each()) {
        if moments.blank == 0 || scaling::is_buffer(name) {
            continue;
        }
        let starts_with_values = if model.is_adapter() {
            name.contains(".lora_A.") || is_copy_of_values(subject, name)
        } else {
            // A stored head that the policy never runs is no loss.
            part(subject, name).is_some_and(|part| !part.may_be_zero) && !is_unused_head(name)
        };
        let is_zero = moments.norm() == 0.0 && tensor.elements() >= FEWEST;
        let decoder = subject.pretrained().and_then(|pretrained| pretrained.decoder.as_ref());
        let is_matrix_of_decoder =
            decoder.is_some_and(|decoder| decoder.shapes.get(name).is_some_and(|shape| shape.len() == 2));
        if (starts_with_values && (is_zero || has_hole(name, tensor, moments)))
            || (is_zero && (is_matrix_of_decoder || had_values(name)))
        {
            zeroed.push(name);
        }
    }
    zeroed
}

fn is_unused_head(name: &str) -> bool {
    name.ends_with("vlm.lm_head.weight") || name.ends_with("gemma_expert.lm_head.weight")
}

/// Whether an adapter's tensor is a fully trained copy of one that starts with values.
fn is_copy_of_values(subject: &Subject<'_>, name: &str) -> bool {
    let original = name.strip_prefix(super::adapter::PREFIX).and_then(|name| part(subject, name));
    original.is_some_and(|part| !part.may_be_zero)
}

fn has_hole(name: &str, tensor: &Tensor, moments: &Moments) -> bool {
    // Narrow types round small values to zero, and a vocabulary may have rows that were never used.
    let keeps_small_values = ["F64", "F32", "BF16"].contains(&tensor.dtype.as_str());
    let is_vocabulary = name.contains("embed_tokens") || name.contains("lm_head");
    let is_pretrained = PRETRAINED.iter().any(|piece| name.contains(piece));
    let smallest = if is_pretrained { SMALLEST_PRETRAINED_HOLE } else { SMALLEST_HOLE };
    let is_mostly_blank = moments.blank >= tensor.elements() / 2;
    let is_much = moments.blank >= smallest || (!is_pretrained && moments.blank >= tensor.elements() / 8);
    tensor.shape.len() > 1 && (is_mostly_blank || (keeps_small_values && !is_vocabulary && is_much))
}

/// A parameter gets its state with its first update, so its count of updates is never zero.
fn zeroed_optimizer(subject: &Subject<'_>) -> Option<Finding> {
    let optimizer = subject.optimizer()?;
    let statistics = non_finite::statistics(subject, optimizer)?;
    let counters = statistics.each().filter(|(name, _, moments)| name.ends_with("/step") && moments.norm() == 0.0);
    let names: Vec<_> = counters.map(|(name, ..)| name).collect();
    let issue = Issue::TensorZeroed { tensor: names.first()?.to_string(), count: names.len() };
    Some(issue.judged(&optimizer.path, Ok, Wrong))
}

/// Batch normalization and Adam divide by the root of these, which is NaN below zero.
fn negative_variances<'a>(subject: &Subject<'_>, model: &'a Model) -> Vec<&'a String> {
    let Some(statistics) = subject.statistics(model) else { return Vec::new() };
    let mut negative = Vec::new();
    for (name, (.., moments)) in model.tensors.keys().zip(statistics.each()) {
        let is_variance = name.ends_with(".running_var") || name.ends_with("exp_avg_sq");
        if is_variance && moments.figures().is_some_and(|[_, _, least, _]| least < 0.0) {
            negative.push(name);
        }
    }
    negative
}

fn negative_in_optimizer(subject: &Subject<'_>) -> Option<Finding> {
    let optimizer = subject.optimizer()?;
    let tensor = negative_variances(subject, optimizer).first()?.to_string();
    Some(Issue::TensorNegative { tensor }.judged(&optimizer.path, Ok, Wrong))
}

fn narrowed(subject: &Subject<'_>, model: &Model) -> Option<Finding> {
    // A final model is often saved in a narrower type on purpose.
    if subject.run.layout.is_transformers() && subject.checkpoint.step.is_none() {
        return None;
    }
    let siblings: Vec<_> = subject.same_launch().filter_map(|sibling| sibling.model()).collect();
    let is_wider_in = |sibling: &Model, name: &str, own: &Tensor| {
        sibling.tensors.get(name).is_some_and(|theirs| theirs.bits() > own.bits() && theirs.dtype.contains('F'))
    };
    let mut names = Vec::new();
    for (name, own) in &model.tensors {
        let is_outvoted = siblings.len() > 1 && siblings.iter().all(|sibling| is_wider_in(sibling, name, own));
        // LeRobot casts whatever it finds, so whole numbers and 8-bit floats arrive without their scales.
        let is_quantized = !own.shape.is_empty()
            && !["F64", "F32", "F16", "BF16"].contains(&own.dtype.as_str())
            && part(subject, name).is_some();
        if is_outvoted || is_quantized {
            names.push(name);
        }
    }
    let first = *names.first()?;
    let dtype = model.tensors[first].dtype.clone();
    Some(spoilt(model, &names, Issue::TensorNarrowed { tensor: first.clone(), count: names.len(), dtype }))
}
