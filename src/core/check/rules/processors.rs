//! Processors that lack a step, or that disagree with the policy about what is normalized and how.

use crate::core::check::Verdict::{Error, Ok, Wrong};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::scaling::{self, PIPELINES, STEPS};
use crate::core::check::{Finding, Issue};
use crate::core::error::Cause;
use crate::core::json::Json;

/// Policies that leave normalizing to the usual steps.
const NORMALIZED: [&str; 9] =
    ["act", "diffusion", "vqbet", "tdmpc", "smolvla", "pi0", "pi05", "pi0_fast", "multi_task_dit"];
/// Steps whose loss changes no number.
const PLUMBING: [&str; 2] = ["rename_observations_processor", "device_processor"];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    (0..PIPELINES.len())
        .filter(|&side| !subject.pipelines()[side].is_null())
        .flat_map(|side| of_pipeline(subject, side))
        .collect()
}

fn names<'a>(facts: &'a Facts<'_>, side: usize) -> Vec<&'a str> {
    facts.pipelines()[side]["steps"]
        .items()
        .iter()
        .filter_map(|step| step["registry_name"].text().or(step["class"].text()))
        .collect()
}

fn of_pipeline(subject: &Subject<'_>, side: usize) -> Vec<Finding> {
    let (file, policy, own) = (subject.in_model(PIPELINES[side]), subject.trained_policy(), names(subject, side));
    if !matches!(subject.pipelines()[side]["steps"], Json::Array(_)) {
        return vec![
            Issue::ProcessorUnusable { cause: Cause::MissingKey { key: "steps".into() } }.judged(file, Error, Error),
        ];
    }
    let twins: Vec<_> = subject.twins().map(|twin| names(twin, side)).filter(|names| !names.is_empty()).collect();
    let is_foreign =
        |name: &&&str| twins.len() > 1 && !PLUMBING.contains(name) && twins.iter().all(|twin| !twin.contains(name));
    if let Some(step) = own.iter().find(is_foreign) {
        return vec![Issue::ProcessorStepForeign { step: (*step).to_owned() }.judged(file, Error, Error)];
    }
    let mut due: Vec<_> = twins
        .iter()
        .flatten()
        .copied()
        .filter(|name| twins.len() > 1 && twins.iter().all(|twin| twin.contains(name)))
        .collect();
    due.extend(policy["type"].text().filter(|kind| NORMALIZED.contains(kind)).map(|_| STEPS[side]));
    if let Some(step) = due.into_iter().find(|name| !own.contains(name) && !PLUMBING.contains(name)) {
        // A resume overrides the settings of the normalizing steps, and raises if they are not there.
        let resume = if step == STEPS[side] { Error } else { Wrong.when(side == 0) };
        return vec![Issue::ProcessorStepMissing { step: step.to_owned() }.judged(file, Wrong, resume)];
    }
    let renamed =
        subject.pipelines()[side]["steps"].items().iter().flat_map(|step| step.at("config.rename_map").entries());
    let is_lost = |name: &&String| {
        policy["input_features"].get(name).is_some() && renamed.clone().all(|(_, to)| to.text() != Some(name))
    };
    if let Some(feature) = renamed.clone().map(|(from, _)| from).find(is_lost) {
        // The language policies mask a camera that they do not get. A resume sets the map again.
        let is_masked = subject.padded_width("STATE").is_some() && feature.contains("image");
        let finding = Issue::FeatureRenamedAway { feature: feature.clone() };
        return vec![if is_masked { finding.warning(file) } else { finding.judged(file, Error, Ok) }];
    }
    let Some(settings) = scaling::step(subject, side).map(|step| &step["config"]) else { return Vec::new() };
    let (modes, mut issues) = (&policy["normalization_mapping"], Vec::new());
    for (name, feature) in policy[["input_features", "output_features"][side]].entries() {
        let Some(kind) = feature["type"].text().filter(|_| modes.is_object() && !name.contains("empty_camera")) else {
            continue;
        };
        let mode_in = |modes: &Json| modes[kind].text().unwrap_or("IDENTITY").to_owned();
        let (mode, expected) = (mode_in(&settings["norm_map"]), mode_in(modes));
        if mode != expected {
            issues.push(Issue::ModeDiffers { kind: kind.to_owned(), mode, expected });
        } else if side == 0 && scaling::needs(modes, kind).is_some() && settings["features"].get(name).is_none() {
            issues.push(Issue::FeatureNotNormalized { feature: name.clone() });
        }
    }
    issues.dedup();
    // A resume sets both from the policy again.
    issues.into_iter().map(|issue| issue.judged(&file, Wrong, Ok)).collect()
}
