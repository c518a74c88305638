//! Processors with a step that the release lacks, or without one that the policy needs.

use crate::core::check::Verdict::{self, Error, Unknown, Wrong};
use crate::core::check::facts::{Side, Subject, step_name};
use crate::core::check::{Finding, Issue};
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::release::Release;

/// Policies that leave normalizing to the usual steps.
pub const NORMALIZED: [&str; 9] =
    ["act", "diffusion", "vqbet", "tdmpc", "smolvla", "pi0", "pi05", "pi0_fast", "multi_task_dit"];
/// Policies that raise without the task's tokens.
const TOKENIZING: [&str; 6] = ["smolvla", "pi0", "pi05", "pi0_fast", "xvla", "multi_task_dit"];
const RENAME: &str = "rename_observations_processor";
const DEVICE: &str = "device_processor";
const RELATIVE: [&str; 2] = ["relative_actions_processor", "delta_actions_processor"];
const ABSOLUTE: &str = "absolute_actions_processor";

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for side in Side::BOTH.into_iter().filter(|&side| !subject.pipeline(side).is_null()) {
        let file = subject.in_model(side.file());
        let is_list = matches!(subject.pipeline(side)["steps"], Json::Array(_));
        if !is_list || subject.steps(side).iter().any(|step| step_name(step).is_none()) {
            let key = if is_list { "registry_name" } else { "steps" };
            let cause = Cause::MissingKey { key: key.into() };
            findings.push(Issue::ProcessorUnusable { name: side.file().into(), cause }.judged(file, Error, Error));
            continue;
        }
        for (issue, verdict) in strangers(subject, side) {
            findings.push(issue.judged(&file, verdict, verdict));
        }
        for Missing { step, inference, resume } in missing(subject, side) {
            findings.push(Issue::ProcessorStepMissing { step }.judged(&file, inference, resume));
        }
        findings
            .extend(out_of_order(subject, side).map(|issue| issue.judged(&file, Wrong, side.if_trained_with(Wrong))));
        findings.extend(relative_actions(subject, side));
    }
    findings.extend(renamed_away(subject));
    findings
}

fn of_same_launch<'a>(subject: &Subject<'a>, side: Side) -> Vec<Vec<&'a str>> {
    subject.same_launch().map(|sibling| sibling.step_names(side)).filter(|names| !names.is_empty()).collect()
}

/// Steps that the release does not register, or that only this checkpoint has.
fn strangers(subject: &Subject<'_>, side: Side) -> Vec<(Issue, Verdict)> {
    let siblings = of_same_launch(subject, side);
    let is_newer = subject.origin().is_some_and(|origin| origin.looks_newer);
    let mut strangers = Vec::new();
    for name in subject.step_names(side) {
        let step = name.to_owned();
        let siblings_lack_it = !siblings.is_empty() && siblings.iter().all(|sibling| !sibling.contains(&name));
        // Such a step is imported by its path.
        let is_lerobots_class = name.starts_with("lerobot.");
        match subject.release() {
            Some(release) if release.has_step(name) || is_lerobots_class => {
                let is_added = siblings_lack_it && siblings.len() > 1 && ![RENAME, DEVICE].contains(&name);
                if is_added {
                    strangers.push((Issue::ProcessorStepAdded { step }, Wrong));
                }
            }
            Some(release) if Release::with_step(name).is_some() => {
                strangers.push((Issue::ProcessorStepNotInRelease { step, release: release.to_string() }, Error));
            }
            _ if siblings_lack_it => strangers.push((Issue::ProcessorStepForeign { step }, Error)),
            Some(_) => strangers.push((Issue::ProcessorStepOfPlugin { step }, Unknown.when(!is_newer))),
            None => {}
        }
    }
    strangers
}

struct Missing {
    step: String,
    inference: Verdict,
    resume: Verdict,
}

fn missing(subject: &Subject<'_>, side: Side) -> Vec<Missing> {
    let own = subject.step_names(side);
    let kind = subject.trained_policy()["type"].text().unwrap_or_default();
    let mut missing = Vec::<Missing>::new();
    let mut require = |step: &str, inference, resume| {
        if !own.contains(&step) && missing.iter().all(|known| known.step != step) {
            missing.push(Missing { step: step.to_owned(), inference, resume });
        }
    };
    let siblings = of_same_launch(subject, side);
    let is_usual = NORMALIZED.contains(&kind);
    // The robot and a resume override these steps' settings, and an override for an absent step raises.
    if side == Side::Pre {
        for step in [RENAME, DEVICE] {
            if is_usual || siblings.iter().any(|sibling| sibling.contains(&step)) {
                require(step, Error, Error);
            }
        }
    }
    if is_usual || siblings.iter().any(|sibling| sibling.contains(&side.normalizer())) {
        require(side.normalizer(), Wrong, Error);
    }
    if side == Side::Pre && TOKENIZING.contains(&kind) {
        require("tokenizer_processor", Error, Error);
    }
    if side == Side::Pre && kind == "pi05" && !own.iter().any(|name| prepares_state(name)) {
        require("pi05_prepare_state_tokenizer_processor_step", Wrong, Wrong);
    }
    let ends_the_line = |name: &&str| name.contains("new_line") || name.contains("NewLine");
    if side == Side::Pre && matches!(kind, "smolvla" | "pi0") && !own.iter().any(ends_the_line) {
        require(&format!("{kind}_new_line_processor"), Wrong, Wrong);
    }
    if let [first, others @ ..] = siblings.as_slice()
        && !others.is_empty()
    {
        // The robot adds the batch's dimension itself, and moves the action to the processor.
        let changes_nothing = |name: &str| name == DEVICE || name == "to_batch_processor";
        for name in
            first.iter().filter(|name| !changes_nothing(name) && others.iter().all(|sibling| sibling.contains(name)))
        {
            require(name, Wrong, side.if_trained_with(Wrong));
        }
    }
    missing
}

fn prepares_state(step: &str) -> bool {
    step.contains("prepare_state_tokenizer")
}

/// A step that scales twice, or one that comes before the step whose result it needs.
fn out_of_order(subject: &Subject<'_>, side: Side) -> Option<Issue> {
    let own = subject.step_names(side);
    let normalizer = own.iter().position(|name| *name == side.normalizer())?;
    let (before, after) = (&own[..normalizer], &own[normalizer + 1..]);
    let step = after.iter().find(|name| **name == side.normalizer()).or_else(|| match side {
        Side::Pre => before.iter().find(|name| prepares_state(name)),
        Side::Post => None,
    })?;
    Some(Issue::ProcessorStepMisplaced { step: (*step).to_owned() })
}

/// A policy that learnt offsets from the state must have them added back, and one that did not must not.
fn relative_actions(subject: &Subject<'_>, side: Side) -> Option<Finding> {
    let is_trained_so = subject.trained_policy()["use_relative_actions"].flag()?;
    if !matches!(subject.trained_policy()["type"].text()?, "pi0" | "pi05" | "pi0_fast") {
        return None;
    }
    let names = if side == Side::Pre { &RELATIVE[..] } else { &[ABSOLUTE] };
    let step = names.iter().find_map(|name| subject.step(side, name));
    let is_enabled = step.is_some_and(|step| step.at("config.enabled").flag() == Some(true));
    if is_enabled == is_trained_so {
        return None;
    }
    // From 0.6.0 a resume turns both steps on.
    let resume = match step {
        _ if !is_trained_so || subject.release() < Some(Release::V0_6_0) => side.if_trained_with(Wrong),
        Some(_) => Verdict::Ok,
        None => Error,
    };
    let key = format!("{}.enabled", step.and_then(step_name).unwrap_or(names[0]));
    let issue = Issue::ConfigChanged { key, value: is_enabled.to_string(), expected: is_trained_so.to_string() };
    Some(issue.judged(subject.in_model(side.file()), Wrong, resume))
}

/// A map that was written the wrong way round takes away an input of the policy.
fn renamed_away(subject: &Subject<'_>) -> Option<Finding> {
    let map = subject.step(Side::Pre, RENAME)?.at("config.rename_map").entries();
    let inputs = &subject.trained_policy()["input_features"];
    let is_lost = |name: &str| inputs.get(name).is_some() && map.iter().all(|(_, to)| to.text() != Some(name));
    let (feature, _) = map.iter().find(|(from, _)| is_lost(from))?;
    let issue = Issue::FeatureRenamedAway { feature: feature.clone() };
    let file = subject.in_model(Side::Pre.file());
    // The robot and a resume put a map of their own in its place, so it harms only a script that loads the processor.
    let is_replaced = subject.train["rename_map"].is_object() && subject.train["rename_map"].get(feature).is_none();
    // The language policies mask a camera that they do not get.
    let is_masked = subject.padded_width("STATE").is_some() && feature.contains("image");
    Some(if is_masked || is_replaced { issue.warning(file) } else { issue.judged(file, Error, Verdict::Ok) })
}
