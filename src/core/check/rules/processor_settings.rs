//! A processor step's settings: keys that the step refuses, and values other than training had.

use super::processors::NORMALIZED;
use crate::core::check::Verdict::{Error, Wrong};
use crate::core::check::facts::{Facts, Side, Subject, step_name};
use crate::core::check::{Finding, Issue, scaling};
use crate::core::json::Json;

const ONLY_THESE: &str = "normalize_observation_keys";
/// Set again at loading, changed on purpose, or judged by another rule.
const FREE: [&str; 10] = [
    "device",
    "dtype",
    "features",
    "norm_map",
    "rename_map",
    "tokenizer_name",
    "max_length",
    "task_key",
    "enabled",
    ONLY_THESE,
];
/// Larger than this, the normalizer's `eps` changes what the policy gets. LeRobot's own is 1e-8.
const HARMLESS_EPSILON: f64 = 1e-6;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for side in Side::BOTH {
        for step in subject.steps(side) {
            let Some(name) = step_name(step) else { continue };
            for (key, value) in step["config"].entries() {
                findings.extend(of_setting(subject, side, name, key, value));
            }
        }
    }
    findings.extend(left_unscaled(subject));
    findings
}

fn of_setting(subject: &Subject<'_>, side: Side, step: &str, key: &str, value: &Json) -> Option<Finding> {
    let file = subject.in_model(side.file());
    let named = format!("{step}.{key}");
    if let Some(origin) = subject.origin().filter(|origin| !origin.looks_newer)
        && origin.newest.step_refuses(step, key)
        && origin.oldest.step_refuses(step, key)
    {
        let issue = Issue::ConfigUnknownKey { key: named, release: origin.newest.to_string(), similar: "none".into() };
        return Some(issue.judged(file, Error, Error));
    }
    let expected = in_training(subject, side, step, key).filter(|expected| !expected.same(value))?;
    let verdict = match key {
        _ if FREE.contains(&key) => return None,
        "eps" if side == Side::Post || value.real().is_some_and(|eps| eps > 0.0 && eps <= HARMLESS_EPSILON) => {
            return None;
        }
        // The inputs are float32 already, and the weights take no other type.
        "float_dtype" if side == Side::Post || value.is_null() || value.text() == Some("float32") => return None,
        "float_dtype" => Error,
        _ => Wrong,
    };
    let issue = Issue::ConfigChanged { key: named, value: value.to_string(), expected: expected.to_string() };
    Some(issue.judged(file, verdict, side.if_trained_with(verdict)))
}

fn has_usual_processors(facts: &Facts<'_>) -> bool {
    facts.trained_policy()["type"].text().is_some_and(|kind| NORMALIZED.contains(&kind))
}

/// What the other saves agree on, or else what LeRobot always gives the step. One other save may be the edited one.
fn in_training(subject: &Subject<'_>, side: Side, step: &str, key: &str) -> Option<Json> {
    let siblings: Vec<_> =
        subject.same_launch().filter_map(|sibling| sibling.step(side, step)?["config"].get(key)).collect();
    if let [first, others @ ..] = siblings.as_slice()
        && !others.is_empty()
    {
        return others.iter().all(|other| other == first).then(|| (*first).clone());
    }
    let is_float32 = matches!(subject.trained_policy()["type"].text()?, "act" | "diffusion" | "vqbet" | "tdmpc");
    match key {
        "eps" if step == side.normalizer() && has_usual_processors(subject) => Some(Json::Number("1e-08".into())),
        "float_dtype" if is_float32 && subject.policy()["dtype"].text().is_none_or(|dtype| dtype == "float32") => {
            Some(Json::Null)
        }
        _ => None,
    }
}

/// A list of the observations to normalize that training did not have, and that leaves out an input.
fn left_unscaled(subject: &Subject<'_>) -> Option<Finding> {
    fn listed<'a>(facts: &'a Facts<'_>) -> Option<&'a Json> {
        facts.step(Side::Pre, Side::Pre.normalizer())?["config"].get(ONLY_THESE).filter(|keys| !keys.is_null())
    }
    let keys = listed(subject)?;
    let policy = subject.trained_policy();
    let is_left_out = |(name, feature): &&(String, Json)| {
        let is_scaled =
            feature["type"].text().and_then(|kind| scaling::needs(&policy["normalization_mapping"], kind)).is_some();
        is_scaled && keys.items().iter().all(|key| key.text() != Some(name))
    };
    let (feature, _) = policy["input_features"].entries().iter().find(is_left_out)?;
    let is_edit = match subject.same_launch().next() {
        Some(_) => subject.same_launch().any(|sibling| listed(sibling).is_none()),
        None => has_usual_processors(subject),
    };

    is_edit.then(|| {
        Issue::FeatureNotNormalized { feature: feature.clone() }.judged(
            subject.in_model(Side::Pre.file()),
            Wrong,
            Wrong,
        )
    })
}
