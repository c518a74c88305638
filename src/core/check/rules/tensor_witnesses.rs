//! Tensors that are missing, extra or misshapen, by the neighbours and the optimizer's moments.
//! They speak for a model that does not follow from its config.

use std::collections::BTreeMap;

use crate::core::architecture::{Loader, Strictness, serves_inference};
use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, scaling};
use crate::core::weights::Model;

type Shapes<'a> = BTreeMap<&'a str, Vec<u64>>;

/// Whether anything beside the weights tells what they should hold.
pub fn exist(subject: &Subject<'_>) -> bool {
    subject.neighbours.iter().any(|other| other.model().is_some())
        || subject.optimizer().is_some_and(|optimizer| moments(optimizer).next().is_some())
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(model) = subject.model() else { return Vec::new() };
    let own = shapes(model);
    let others = subject.neighbours.iter().filter_map(|other| other.model());
    let others: Vec<_> =
        others.filter(|other| other.is_adapter() == model.is_adapter()).map(|other| shapes(other)).collect();
    let lacking = unclaimed_moments(subject, &own);
    let expected = by_majority(&own, &others, &lacking);
    let strictness = Loader::of(subject.trained_policy(), subject.release()).strictness;
    let is_strict = strictness == Strictness::Strict && !model.is_adapter();
    let misfit = if strictness == Strictness::Silent && !model.is_adapter() { Wrong } else { Error };

    let missing: Vec<_> = expected.keys().filter(|name| !own.contains_key(*name)).collect();
    let extra: Vec<_> = own.keys().filter(|name| !expected.contains_key(*name)).collect();
    let mut findings = Vec::new();
    if let Some(first) = missing.first().or(extra.first())
        && is_strict
    {
        let issue = Issue::TensorRefused { tensor: first.to_string(), count: missing.len() + extra.len() };
        return vec![issue.judged(&model.path, Error, Error)];
    }
    if let Some(first) = missing.first() {
        let issue = Issue::TensorMissing { tensor: first.to_string(), count: missing.len() };
        findings.push(issue.judged(&model.path, Wrong.when(missing.iter().any(|name| serves_inference(name))), Wrong));
    }
    let misshapen =
        own.iter().filter_map(|(name, shape)| Some((name, shape, expected.get(name).filter(|due| *due != shape)?)));
    findings.extend(misshapen.take(5).map(|(name, shape, due)| misshapen_finding(model, name, shape, due, misfit)));
    // Neighbours that agree with these weights show the optimizer to be the stranger.
    let is_vouched_for = || {
        subject.neighbours.iter().any(|other| {
            other.model().is_some_and(|theirs| {
                shapes(theirs) == own && other.optimizer().is_some_and(|moments| unclaimed(moments, &own).is_empty())
            })
        })
    };
    if findings.is_empty() && !lacking.is_empty() && !is_vouched_for() {
        let finding = by_moments(subject, model, &own, &lacking, misfit);
        findings.push(if is_strict { Finding { inference: Error, resume: Error, ..finding } } else { finding });
    }
    findings.extend(
        extra
            .first()
            .map(|first| Issue::TensorExtra { tensor: first.to_string(), count: extra.len() }.warning(&model.path)),
    );
    findings
}

fn misshapen_finding(model: &Model, name: &str, shape: &[u64], expected: &[u64], verdict: Verdict) -> Finding {
    Issue::TensorShape { tensor: name.to_owned(), shape: format!("{shape:?}"), expected: format!("{expected:?}") }
        .judged(&model.path, verdict, verdict)
}

fn shapes(model: &Model) -> Shapes<'_> {
    let learnt = model.tensors.iter().filter(|(name, _)| !scaling::is_buffer(name));
    learnt.map(|(name, tensor)| (name.as_str(), tensor.shape.clone())).collect()
}

/// What most of the checkpoints hold. In a tie this one is right, unless the optimizer has moments that it `lacks`.
fn by_majority<'a>(own: &Shapes<'a>, others: &[Shapes<'a>], lacks: &[Vec<u64>]) -> Shapes<'a> {
    if others.iter().all(|other| other == own) {
        return own.clone();
    }
    let all = || others.iter().chain([own]);
    let elected = |name: &'a str| {
        let votes = |shape: &Option<&Vec<u64>>| {
            let count = all().filter(|model| model.get(name) == *shape).count();
            (count, shape.is_some_and(|shape| lacks.contains(shape)))
        };
        Some((name, all().map(|model| model.get(name)).max_by_key(votes)??.clone()))
    };
    all().flat_map(BTreeMap::keys).copied().filter_map(elected).collect()
}

pub fn moments(optimizer: &Model) -> impl Iterator<Item = &Vec<u64>> {
    let firsts =
        optimizer.tensors.iter().filter(|(name, _)| name.ends_with("/exp_avg") || name.ends_with("/momentum_buffer"));
    firsts.map(|(_, tensor)| &tensor.shape)
}

/// The shapes that the optimizer has more often than the model.
fn unclaimed(optimizer: &Model, own: &Shapes<'_>) -> Vec<Vec<u64>> {
    let mut spare = BTreeMap::<&[u64], usize>::new();
    for shape in own.values() {
        *spare.entry(shape).or_default() += 1;
    }
    let is_unclaimed =
        |shape: &&Vec<u64>| spare.get_mut(shape.as_slice()).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    moments(optimizer).filter(is_unclaimed).cloned().collect()
}

fn unclaimed_moments(subject: &Subject<'_>, own: &Shapes<'_>) -> Vec<Vec<u64>> {
    subject.optimizer().map(|optimizer| unclaimed(optimizer, own)).unwrap_or_default()
}

/// The optimizer knows shapes and no names.
fn by_moments(
    subject: &Subject<'_>,
    model: &Model,
    own: &Shapes<'_>,
    lacking: &[Vec<u64>],
    misfit: Verdict,
) -> Finding {
    let is_trained =
        |shape: &Vec<u64>| subject.optimizer().is_some_and(|optimizer| moments(optimizer).any(|known| known == shape));
    let is_parameter = |name: &str| name.ends_with("weight") || name.ends_with("bias");
    let strangers: Vec<_> = own.iter().filter(|(name, shape)| is_parameter(name) && !is_trained(shape)).collect();
    if let Some((name, shape)) = strangers.first()
        && strangers.len() == lacking.len()
    {
        return misshapen_finding(model, name, shape, &lacking[0], misfit);
    }
    let orphans = own.keys().filter_map(|name| Some(format!("{}weight", name.strip_suffix("bias")?)));
    let count = lacking.len();
    let named = orphans.into_iter().find(|weight| !own.contains_key(weight.as_str()));
    let matters = count > 1 || named.as_deref().is_none_or(serves_inference);
    let issue = named.map_or_else(
        || Issue::TensorOfShapeMissing { shape: format!("{:?}", lacking[0]), count },
        |tensor| Issue::TensorMissing { tensor, count },
    );
    issue.judged(&model.path, Wrong.when(matters), Wrong)
}
