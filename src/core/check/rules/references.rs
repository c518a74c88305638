//! Tokenizers and backbones that a checkpoint only names, and that LeRobot loads by that name every time.

use std::path::PathBuf;

use crate::core::catalog::dataset::as_in_training;
use crate::core::check::Verdict::{Error, Unknown};
use crate::core::check::facts::{ConfigFile, Side, Subject};
use crate::core::check::{Finding, Issue};
use crate::core::files::Look;
use crate::core::hub;

/// The settings of processor steps, and of policies, that name one.
const IN_STEPS: [&str; 3] = ["tokenizer_name", "action_tokenizer_name", "paligemma_tokenizer_name"];
const IN_POLICIES: [&str; 2] = ["vlm_model_name", "text_encoder_name"];

struct Reference<'a> {
    name: &'a str,
    /// Nothing for one in the preprocessor, which both inference and a resume load.
    config: Option<ConfigFile>,
}

#[derive(PartialEq)]
enum Availability {
    AtHand,
    OnTheHub,
    /// The run lies where it was trained, and the folder is gone.
    Gone(PathBuf),
    /// A folder of another machine.
    Elsewhere,
}

fn references<'a>(subject: &Subject<'a>) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for step in subject.own.steps(Side::Pre) {
        // What is saved beside the step is looked for with the checkpoint's other files.
        let named = IN_STEPS.into_iter().filter(|key| step["artifacts"].get(key).is_none());
        references
            .extend(named.filter_map(|key| step["config"][key].text()).map(|name| Reference { name, config: None }));
    }
    for file in ConfigFile::BOTH {
        let names = IN_POLICIES.into_iter().filter_map(|key| file.policy(subject.own)[key].text());
        references.extend(names.map(|name| Reference { name, config: Some(file) }));
    }
    references
}

fn availability(subject: &Subject<'_>, name: &str) -> Availability {
    let in_place = as_in_training(subject.run, subject.train, name);
    if in_place.as_deref().is_some_and(Look::is_there) {
        return Availability::AtHand;
    }
    // A revision may follow the repository's name.
    let repository = name.split('@').next().unwrap_or(name);
    if hub::cached(&subject.dependencies.request.places.hub_cache, "models", repository).is_some() {
        return Availability::AtHand;
    }
    if hub::is_repository_name(repository) {
        return Availability::OnTheHub;
    }
    in_place.map_or(Availability::Elsewhere, Availability::Gone)
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for Reference { name, config } in references(subject) {
        let (issue, verdict) = match availability(subject, name) {
            Availability::AtHand | Availability::OnTheHub => continue,
            Availability::Gone(folder) => (Issue::NamedFolderGone { folder }, Error),
            Availability::Elsewhere => (Issue::NamedFolderElsewhere { name: name.to_owned() }, Unknown),
        };
        findings.push(match config {
            Some(file) => file.finding(subject, issue, verdict),
            None => issue.judged(subject.in_model(Side::Pre.file()), verdict, verdict),
        });
    }
    findings
}

/// The repositories that LeRobot will fetch before it can load the checkpoint here.
pub fn to_download(subject: &Subject<'_>) -> Vec<String> {
    let mut names: Vec<_> = references(subject).into_iter().map(|reference| reference.name).collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter(|name| availability(subject, name) == Availability::OnTheHub).map(str::to_owned).collect()
}
