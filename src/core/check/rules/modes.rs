//! How each kind of feature is normalized. Inference and a resume take that from different files.

use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{ConfigFile, Facts, Side, Subject, features};
use crate::core::check::normalizers;
use crate::core::check::{Finding, Issue, scaling};
use crate::core::json::Json;

const IDENTITY: &str = "IDENTITY";

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut judged_kinds = Vec::new();
    for (name, feature) in features(subject.trained_policy()).filter(|(name, _)| !name.contains("empty_camera")) {
        let Some(kind) = feature["type"].text() else { continue };
        let Some(trained) = trained_mode(subject, name, kind) else { continue };
        if !judged_kinds.contains(&kind) {
            judged_kinds.push(kind);
            findings.extend(of_inference(subject, kind, trained));
            findings.extend(of_resume(subject, kind, trained));
        }
        let normalizer = subject.step(Side::Pre, Side::Pre.normalizer());
        let is_listed = normalizer.is_none_or(|step| step.at("config.features").get(name).is_some());
        if !is_listed && kind != "ACTION" && trained != IDENTITY {
            // A resume lists the features again.
            let issue = Issue::FeatureNotNormalized { feature: name.clone() };
            findings.push(issue.judged(subject.in_model(Side::Pre.file()), Wrong, Verdict::Ok));
        }
    }
    findings
}

/// Nothing where there is no map at all.
fn mode_in<'a>(modes: &'a Json, kind: &str) -> Option<&'a str> {
    modes.is_object().then(|| modes[kind].text().unwrap_or(IDENTITY))
}

fn in_config<'a>(facts: &'a Facts<'_>, file: ConfigFile, kind: &str) -> Option<&'a str> {
    mode_in(&file.policy(facts)["normalization_mapping"], kind)
}

fn in_processor<'a>(facts: &'a Facts<'_>, side: Side, kind: &str) -> Option<&'a str> {
    mode_in(facts.step(side, side.normalizer())?.at("config.norm_map"), kind)
}

/// Up to 0.3 the buffers in the weights show it. Later, most copies do; in a tie the configs are believed.
fn trained_mode<'a>(subject: &Subject<'a>, feature: &str, kind: &str) -> Option<&'a str> {
    if let Some(mode) = normalizers::mode_of_buffers(subject, feature) {
        return Some(mode);
    }
    let mut votes = Vec::new();
    for facts in subject.same_launch().chain([subject.own]) {
        votes.extend(Side::BOTH.into_iter().filter_map(|side| in_processor(facts, side, kind)));
    }
    for facts in subject.same_launch().chain([subject.own]) {
        votes.extend(ConfigFile::BOTH.into_iter().filter_map(|file| in_config(facts, file, kind)));
    }
    votes.iter().copied().max_by_key(|mode| votes.iter().filter(|vote| *vote == mode).count())
}

fn differs(kind: &str, mode: Option<&str>, trained: &str) -> Option<Issue> {
    let mode = mode.filter(|mode| *mode != trained)?;
    Some(Issue::ModeDiffers { kind: kind.to_owned(), mode: mode.to_owned(), expected: trained.to_owned() })
}

fn of_inference(subject: &Subject<'_>, kind: &str, trained: &str) -> Option<Finding> {
    if subject.model().is_some_and(|model| normalizers::keeps_buffers(subject, model)) {
        // Another mode finds no buffers of its own, and raises.
        let mode = in_config(subject, ConfigFile::Policy, kind);
        let verdict = if mode == Some(IDENTITY) { Wrong } else { Error };
        return Some(ConfigFile::Policy.finding(subject, differs(kind, mode, trained)?, verdict));
    }
    let side = if kind == "ACTION" { Side::Post } else { Side::Pre };
    let mode = in_processor(subject, side, kind);
    let verdict = if mode.is_some_and(|mode| mode != IDENTITY && !scaling::is_mode(mode)) { Error } else { Wrong };
    Some(differs(kind, mode, trained)?.judged(subject.in_model(side.file()), verdict, Verdict::Ok))
}

/// A resume puts the modes of `train_config.json` into the processors.
fn of_resume(subject: &Subject<'_>, kind: &str, trained: &str) -> Option<Finding> {
    let issue = differs(kind, in_config(subject, ConfigFile::Train, kind), trained)?;
    Some(ConfigFile::Train.finding(subject, issue, Wrong))
}
