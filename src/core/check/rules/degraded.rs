//! Tensors that load, but have lost their values: zeros from an interrupted copy, or a narrower type.

use crate::core::check::Verdict::Wrong;
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, scaling};
use crate::core::weights::{Model, Tensor};

use super::tensors::serves_inference;

/// Fewer values can all be zero by chance.
const FEWEST: u64 = 16;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(model) = subject.model() else { return Vec::new() };
    let finding = |names: &[&String], issue: Issue| {
        issue.judged(&model.path, Wrong.when(names.iter().any(|name| serves_inference(name))), Wrong)
    };
    let (zeroed, narrowed) = (zeroed(subject, model), narrowed(subject, model));
    let of_zeros = zeroed
        .first()
        .map(|first| finding(&zeroed, Issue::TensorZeroed { tensor: first.to_string(), count: zeroed.len() }));
    let of_type = narrowed.first().map(|&first| {
        finding(
            &narrowed,
            Issue::TensorNarrowed {
                tensor: first.clone(),
                count: narrowed.len(),
                dtype: model.tensors[first].dtype.clone(),
            },
        )
    });
    of_zeros.into_iter().chain(of_type).collect()
}

/// Training never brings a tensor that had values back to all zeros.
fn zeroed<'a>(subject: &Subject<'_>, model: &'a Model) -> Vec<&'a String> {
    let Some(statistics) = subject.statistics(model) else { return Vec::new() };
    let earlier = subject
        .neighbours
        .iter()
        .rev()
        .filter(|other| other.checkpoint.step < subject.checkpoint.step)
        .find_map(|other| other.model());
    let had_values = |name: &String| {
        earlier
            .is_some_and(|earlier| earlier.tensors.get(name).is_some_and(|tensor| earlier.starts_with_values(tensor)))
    };
    let is_zero = statistics.each().map(|(.., moments)| moments.norm() == 0.0);
    let zeros = model
        .tensors
        .iter()
        .zip(is_zero)
        .filter(|((name, tensor), is_zero)| *is_zero && tensor.elements() >= FEWEST && !scaling::is_buffer(name));
    zeros.map(|((name, _), _)| name).filter(|name| had_values(name)).collect()
}

fn narrowed<'a>(subject: &Subject<'_>, model: &'a Model) -> Vec<&'a String> {
    let twins: Vec<_> = subject.twins().filter_map(|twin| twin.model()).collect();
    let is_narrower = |(name, own): &(&String, &Tensor)| {
        twins.len() > 1
            && twins.iter().all(|twin| {
                twin.tensors.get(*name).is_some_and(|theirs| theirs.bits() > own.bits() && theirs.dtype.contains('F'))
            })
    };
    model.tensors.iter().filter(is_narrower).map(|(name, _)| name).collect()
}
