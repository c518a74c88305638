//! A processor step's settings do not change during training, so one that differs from the neighbours' was edited.

use crate::core::check::Verdict::{Error, Wrong};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::scaling::{self, PIPELINES};
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;
use crate::core::run::diff::same;

const ONLY_THESE: &str = "normalize_observation_keys";
/// Set again at loading, changed on purpose, or judged by another rule.
const FREE: [&str; 9] =
    ["device", "dtype", "features", "norm_map", "rename_map", "tokenizer_name", "max_length", "task_key", ONLY_THESE];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    (0..PIPELINES.len()).flat_map(|side| edited(subject, side)).chain(left_unscaled(subject)).collect()
}

fn settings_of<'a>(facts: &'a Facts<'_>, side: usize, name: &Json) -> Option<&'a Json> {
    let step = facts.pipelines()[side]["steps"].items().iter().find(|step| step["registry_name"] == *name)?;
    Some(&step["config"])
}

fn edited(subject: &Subject<'_>, side: usize) -> Vec<Finding> {
    let (file, mut findings) = (subject.in_model(PIPELINES[side]), Vec::new());
    for name in subject.pipelines()[side]["steps"].items().iter().map(|step| &step["registry_name"]) {
        let twins: Vec<_> = subject.twins().filter_map(|twin| settings_of(twin, side, name)).collect();
        // One twin alone may be the one that was edited.
        let ([first, _, ..], Some(own)) = (twins.as_slice(), settings_of(subject, side, name)) else { continue };
        for (key, value) in own.entries().iter().filter(|(key, _)| !FREE.contains(&key.as_str())) {
            if twins.iter().any(|twin| twin.get(key) != first.get(key)) {
                continue;
            }
            let named = format!("{}.{key}", name.text().unwrap_or_default());
            let Some(expected) = first.get(key) else {
                findings.push(Issue::ConfigUnknownKey { key: named }.judged(&file, Error, Error));
                continue;
            };
            let verdict = match key.as_str() {
                _ if same(value, expected) => continue,
                // The inputs are float32 already, and the weights take no other type.
                "float_dtype" if side == 1 || value.is_null() || value.text() == Some("float32") => continue,
                "float_dtype" => Error,
                _ => Wrong,
            };
            let issue = Issue::ConfigChanged { key: named, value: value.to_string(), expected: expected.to_string() };
            findings.push(issue.judged(&file, verdict, verdict.when(side == 0)));
        }
    }
    findings
}

/// A list of the observations to normalize that the neighbours lack, and that leaves out an input.
fn left_unscaled(subject: &Subject<'_>) -> Option<Finding> {
    let listed =
        |facts| scaling::step(facts, 0).and_then(|step| step["config"].get(ONLY_THESE)).filter(|keys| !keys.is_null());
    let (keys, policy) = (listed(subject.own)?, subject.trained_policy());
    let is_left_out = |(name, feature): &&(String, Json)| {
        let is_scaled =
            feature["type"].text().and_then(|kind| scaling::needs(&policy["normalization_mapping"], kind)).is_some();
        is_scaled && keys.items().iter().all(|key| key.text() != Some(name))
    };
    let (feature, _) = policy["input_features"].entries().iter().find(is_left_out)?;
    let is_edit = subject.twins().any(|twin| listed(twin).is_none());
    is_edit.then(|| {
        Issue::FeatureNotNormalized { feature: feature.clone() }.judged(subject.in_model(PIPELINES[0]), Wrong, Wrong)
    })
}
