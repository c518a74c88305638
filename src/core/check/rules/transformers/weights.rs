//! The tensors of a whole model against its config, and its shards against their index.

use crate::core::architecture::Decoder;
use crate::core::check::Verdict::{Error, Unknown, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::pretrained::Pretrained;
use crate::core::check::rules::tensor_witnesses;
use crate::core::check::{Finding, Issue};
use crate::core::files::Look;
use crate::core::json::Json;
use crate::core::weights::{Model, SHARD_INDEX, WEIGHTS};

/// Of the tensors with another shape, this many are named.
const MOST_NAMED: usize = 5;

pub fn check(subject: &Subject<'_>, pretrained: &Pretrained) -> Vec<Finding> {
    let Some(whole) = subject.full_weights() else { return Vec::new() };
    let mut findings = Vec::new();
    if whole.path.ends_with(WEIGHTS) && whole.path.with_file_name(SHARD_INDEX).is_there() {
        findings.push(Issue::ShardsUnused.warning(&whole.path));
    }
    if let Some(decoder) = &pretrained.decoder {
        findings.extend(against_config(whole, decoder));
        return findings;
    }
    if whole.path.ends_with(SHARD_INDEX) {
        let index = Json::read(&whole.path).unwrap_or_default();
        findings.extend(missing(whole, index["weight_map"].entries().iter().map(|(name, _)| name)));
    }
    if !tensor_witnesses::exist(subject) {
        findings.push(Issue::ModelUnverified.judged(&whole.path, Unknown, Unknown));
    }
    findings
}

pub fn missing<'a>(model: &Model, expected: impl Iterator<Item = &'a String>) -> Option<Finding> {
    let missing: Vec<_> = expected.filter(|name| !model.tensors.contains_key(*name)).collect();
    let issue = Issue::TensorMissing { tensor: missing.first()?.to_string(), count: missing.len() };
    Some(issue.judged(&model.path, Wrong, Wrong))
}

pub fn misshapen(model: &Model, tensor: &str, shape: &[u64], expected: &[u64]) -> Finding {
    Issue::TensorShape { tensor: tensor.to_owned(), shape: format!("{shape:?}"), expected: format!("{expected:?}") }
        .judged(&model.path, Error, Error)
}

fn against_config(whole: &Model, decoder: &Decoder) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, expected) in &decoder.shapes {
        if let Some(tensor) = whole.tensors.get(name).filter(|tensor| tensor.shape != *expected) {
            findings.push(misshapen(whole, name, &tensor.shape, expected));
        }
    }
    findings.truncate(MOST_NAMED);
    findings.extend(missing(whole, decoder.shapes.keys()));
    if let Some(tensor) = whole.tensors.keys().find(|name| decoder.leaves_out(name)) {
        findings.push(Issue::TensorLeftOut { tensor: tensor.clone() }.judged(&whole.path, Wrong, Wrong));
    }
    findings
}
