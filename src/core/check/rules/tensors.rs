//! The weights must be those of the model that the config builds: `config.json` for inference, and the policy in
//! `train_config.json` for a resume. An adapter's base model is held to them likewise.

use std::path::{Path, PathBuf};

use super::tensor_witnesses;
use crate::core::architecture::{Fit, Strictness, serves_inference};
use crate::core::check::Verdict::{self, Error, Ok, Unknown, Wrong};
use crate::core::check::facts::Subject;
use crate::core::check::holdings::Holding;
use crate::core::check::{Finding, Issue, Severity};
use crate::core::json::Json;
use crate::core::run::{Layout, POLICY_CONFIG, TRAIN_CONFIG};
use crate::core::weights::Model;

/// Of the tensors with another shape, this many are named.
const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Inference,
    Resume,
}

/// Whether every tensor's name and shape was compared with the model that `config.json` builds.
pub fn is_held_to_config(subject: &Subject<'_>) -> bool {
    subject.pretrained().is_some_and(|pretrained| pretrained.decoder.is_some())
        || subject.holdings().inference.as_ref().is_some_and(|holding| !holding.fit.is_foreign)
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let holdings = subject.holdings();
    let Some(weights) = subject.full_weights() else { return tensor_witnesses::check(subject) };
    if holdings.closest().is_none() {
        let mut findings = tensor_witnesses::check(subject);
        findings.extend(unheld(subject, weights));
        return findings;
    }
    let mut findings: Vec<Finding> = Vec::new();
    for purpose in [Use::Inference, Use::Resume] {
        for finding in of_use(subject, weights, purpose) {
            match findings.iter_mut().find(|known| known.issue == finding.issue) {
                Some(known) => *known = finding.issue.judged(finding.file, known.inference, finding.resume),
                None => findings.push(finding),
            }
        }
    }
    if subject.model().is_some_and(|model| model.is_adapter()) {
        findings.extend(tensor_witnesses::check(subject));
    } else if findings.is_empty() {
        findings.extend(extra(subject, weights));
    }
    findings
}

/// For weights that no config describes.
fn unheld(subject: &Subject<'_>, weights: &Model) -> Option<Finding> {
    if matches!(subject.run.layout, Layout::Trainer | Layout::Model | Layout::Weights) {
        return None;
    }
    let policy = subject.policy()["type"].text()?.to_owned();
    if subject.holdings().inference.is_none() {
        let finding = Issue::TensorsUnverified { policy }.judged(&weights.path, Unknown, Unknown);
        return (!tensor_witnesses::exist(subject)).then_some(finding);
    }
    // These two have had the same names in every release. A language policy's follow its backbone's library too.
    if matches!(policy.as_str(), "act" | "diffusion") {
        return Some(Issue::TensorsForeign { policy }.judged(&weights.path, Wrong, Wrong));
    }
    Some(Issue::TensorsForeign { policy }.judged(&weights.path, Unknown, Unknown).with_severity(Severity::Warning))
}

fn of_use(subject: &Subject<'_>, weights: &Model, purpose: Use) -> Vec<Finding> {
    let holdings = subject.holdings();
    let (own, other) = match purpose {
        Use::Inference => (holdings.inference.as_ref(), holdings.resume.as_ref()),
        Use::Resume if subject.checkpoint.resumable => (holdings.resume.as_ref(), holdings.inference.as_ref()),
        Use::Resume => return Vec::new(),
    };
    let Some(own) = own else { return undescribed(subject, purpose).into_iter().collect() };
    let faults = faults(subject, own, purpose);
    let worst = faults.iter().map(|(_, verdict)| *verdict).max().unwrap_or_default();
    if worst > Ok
        && other.is_some_and(|other| other.fit.is_sound())
        && let Some(issue) = edit(subject, weights, purpose)
    {
        return vec![purpose.finding(issue, &purpose.config(subject), worst)];
    }
    faults.into_iter().map(|(issue, verdict)| purpose.finding(issue, &weights.path, verdict)).collect()
}

/// For a config whose model is not known, although the other config's is.
fn undescribed(subject: &Subject<'_>, purpose: Use) -> Option<Finding> {
    let (own, other) = purpose.policies(subject);
    let policy = own["type"].text()?.to_owned();
    if own["type"] == other["type"] {
        return Some(purpose.finding(Issue::TensorsUnverified { policy }, &purpose.config(subject), Unknown));
    }
    Some(purpose.finding(purpose.changed("type", own, other), &purpose.config(subject), Error))
}

fn faults(subject: &Subject<'_>, holding: &Holding, purpose: Use) -> Vec<(Issue, Verdict)> {
    let Fit { misshapen, left_out, extra, misnamed, .. } = &holding.fit;
    let strictness = holding.loader.strictness;
    let adapter = subject.model().filter(|model| model.is_adapter());
    let is_replaced = |name: &str| adapter.is_some_and(|own| own.tensors.contains_key(&super::adapter::saved_as(name)));
    let missing: Vec<_> = holding.fit.missing.iter().filter(|name| !is_replaced(name)).collect();

    let mut faults = Vec::new();
    for odd in misshapen.iter().take(MOST_NAMED) {
        let shape = format!("{:?}", odd.shape);
        let expected = format!("{:?}", odd.expected);
        let verdict = if strictness == Strictness::Silent { Wrong } else { Error };
        faults.push((Issue::TensorShape { tensor: odd.tensor.clone(), shape, expected }, verdict));
    }
    if strictness == Strictness::Strict {
        let refused: Vec<_> = holding.fit.missing.iter().chain(left_out).chain(extra).collect();
        if let Some(&first) = refused.first() {
            faults.push((Issue::TensorRefused { tensor: first.clone(), count: refused.len() }, Error));
        }
        return faults;
    }
    let matters = purpose == Use::Resume || missing.iter().any(|name| serves_inference(name));
    if let Some(&first) = missing.first()
        && matters
    {
        let count = missing.len();
        let issue = match misnamed.clone() {
            Some((expected, tensor)) => Issue::TensorMisnamed { tensor, expected, count },
            None => Issue::TensorMissing { tensor: first.clone(), count },
        };
        faults.push((issue, Wrong));
    }
    // An adapter may have been trained over only a part of its base, which both configs then say.
    let holdings = subject.holdings();
    let is_as_trained = adapter.is_some()
        && holdings.inference.iter().chain(&holdings.resume).all(|other| other.fit.left_out == *left_out);
    if let Some(first) = left_out.first()
        && !is_as_trained
    {
        faults.push((Issue::TensorLeftOut { tensor: first.clone() }, Wrong));
    }
    faults
}

/// The setting that, taken alone into the config that fits the weights, makes it fit no longer.
fn edit(subject: &Subject<'_>, weights: &Model, purpose: Use) -> Option<Issue> {
    let (edited, sound) = purpose.policies(subject);
    for (key, value) in edited.entries().iter().filter(|(key, value)| sound.get(key).is_some_and(|own| own != value)) {
        let mut entries = sound.entries().to_vec();
        entries.push((key.clone(), value.clone()));
        if !Holding::of(&Json::Object(entries), subject.release(), weights).is_some_and(|trial| trial.fit.is_sound()) {
            return Some(purpose.changed(key, edited, sound));
        }
    }
    None
}

/// What the whole run saves is as its maker meant it.
fn extra(subject: &Subject<'_>, weights: &Model) -> Option<Finding> {
    let extra = &subject.holdings().closest()?.fit.extra;
    let first = extra.first()?;
    let issue = Issue::TensorExtra { tensor: first.clone(), count: extra.len() };
    let mut others = subject.neighbours.iter().filter_map(|other| other.model());
    let is_usual = others.any(|other| other.tensors.contains_key(first));
    Some(if is_usual { issue.note(&weights.path) } else { issue.warning(&weights.path) })
}

impl Use {
    fn config(self, subject: &Subject<'_>) -> PathBuf {
        subject.in_model(if self == Self::Inference { POLICY_CONFIG } else { TRAIN_CONFIG })
    }

    /// The policy that this use goes by, and the other.
    fn policies<'a>(self, subject: &'a Subject<'_>) -> (&'a Json, &'a Json) {
        match self {
            Self::Inference => (subject.policy(), subject.resumed_policy()),
            Self::Resume => (subject.resumed_policy(), subject.policy()),
        }
    }

    fn changed(self, key: &str, edited: &Json, sound: &Json) -> Issue {
        Issue::ConfigChanged {
            key: if self == Self::Inference { key.to_owned() } else { format!("policy.{key}") },
            value: edited[key].to_string(),
            expected: sound[key].to_string(),
        }
    }

    fn finding(self, issue: Issue, file: &Path, verdict: Verdict) -> Finding {
        issue.judged(file, verdict.when(self == Self::Inference), verdict.when(self == Self::Resume))
    }
}
