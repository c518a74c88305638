//! Configs that the run's release refuses: for a key, a type or a value.

use crate::core::check::Verdict::{self, Error, Unknown};
use crate::core::check::facts::{ConfigFile, Facts, Subject, features, shape_of};
use crate::core::check::{Finding, Issue};
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::release::{Objection, Release};
use crate::core::run::{Role, TRAIN_CONFIG};

/// A damaged file could have thousands.
const MOST_REPORTED: usize = 8;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in ConfigFile::BOTH {
        if let Some(issue) = lacks_type(subject, file) {
            findings.push(file.finding(subject, issue, Error));
        }
        if let Some(issue) = crop_beyond_image(file.policy(subject), file) {
            findings.push(file.finding(subject, issue, Error));
        }
    }
    let Some(origin) = subject.origin() else { return findings };
    let release = launch_release(subject).unwrap_or(origin.newest);
    let is_newer = origin.looks_newer && !is_edited_by_hand(subject);
    if is_newer {
        // A lone config with keys of its own is as likely a fork's.
        let verdict = Unknown.when(subject.train.is_null());
        let issue = Issue::ReleaseNewer { release: release.to_string() };
        findings.push(issue.judged(&subject.checkpoint.model_folder, verdict, Verdict::Ok));
    }
    for file in ConfigFile::BOTH {
        let parsed = match file {
            ConfigFile::Policy if !subject.saved_policy().is_null() => release.parse_policy(subject.saved_policy()),
            ConfigFile::Train if !subject.train.is_null() => release.parse_train_config(subject.train),
            // A download needs no `train_config.json`, and a file that is lost or damaged has its own finding.
            _ => continue,
        };
        let is_new = |objection: &Objection| matches!(objection, Objection::UnknownKey { similar: None, .. });
        let objections = parsed.objections.into_iter().filter(|objection| !(is_newer && is_new(objection)));
        for objection in objections.take(MOST_REPORTED) {
            let (issue, verdict) = judge(subject, release, objection);
            findings.push(file.finding(subject, issue, verdict));
        }
    }
    findings.extend(wandb_run_is_lost(subject));
    findings
}

/// One launch is one release. A key of a later one that was added to one save must not make that save look later.
fn launch_release(subject: &Subject<'_>) -> Option<Release> {
    let is_first_launch = |facts: &&Facts<'_>| facts.train["resume"].flag() == Some(false);
    let releases: Vec<_> = subject.same_launch().filter(is_first_launch).filter_map(Facts::release).collect();
    match releases.as_slice() {
        [first, others @ ..] if !others.is_empty() && others.iter().all(|other| other == first) => Some(*first),
        _ => None,
    }
}

/// A newer release writes its keys at every save.
fn is_edited_by_hand(subject: &Subject<'_>) -> bool {
    let is_first_launch = subject.train["resume"].flag() == Some(false);
    is_first_launch && subject.same_launch().any(|sibling| sibling.origin().is_some_and(|origin| !origin.looks_newer))
}

fn judge(subject: &Subject<'_>, release: Release, objection: Objection) -> (Issue, Verdict) {
    let release_name = release.to_string();
    let issue = match objection {
        Objection::UnknownKey { key, similar: Some(similar) } => {
            Issue::ConfigUnknownKey { key, release: release_name, similar }
        }
        Objection::UnknownKey { key, similar: None } => {
            Issue::ConfigUnknownKey { key, release: release_name, similar: "none".into() }
        }
        Objection::UnknownType { key, family, name } => {
            let names_another = |policy: &Json| policy["type"].text().is_some_and(|theirs| theirs != name);
            let mut witnesses = subject
                .same_launch()
                .chain([subject.own])
                .flat_map(|facts| ConfigFile::BOTH.map(|file| file.policy(facts)));
            let is_edit = family == "policy" && witnesses.any(names_another);
            if Release::with_type(&family, &name).is_none() && !is_edit {
                return (Issue::TypeOfPlugin { key, name }, Unknown);
            }
            Issue::TypeNotInRelease { key, name, release: release_name }
        }
        Objection::BadValue { key, value } => Issue::ConfigBadValue { key, value: value.to_string() },
        Objection::Refused { condition, values } => refusal(release_name, condition, &values),
    };
    (issue, Error)
}

/// The two commonest refusals have sentences of their own.
fn refusal(release: String, condition: String, values: &[(String, Json)]) -> Issue {
    let count = |name: &str| values.iter().find(|(key, _)| key.ends_with(name)).and_then(|(_, value)| value.count());
    match (count("n_action_steps"), count("chunk_size")) {
        (Some(steps), Some(chunk)) if steps > chunk => Issue::ActionStepsBeyondChunk { steps, chunk },
        (Some(steps), None) if condition.contains("temporal_ensemble_coeff") => Issue::EnsembleNeedsOneStep { steps },
        _ => {
            let values: Vec<_> = values.iter().map(|(key, value)| format!("{key} = {value}")).collect();
            Issue::ConfigRefused { release, condition, values: values.join(", ") }
        }
    }
}

fn lacks_type(subject: &Subject<'_>, file: ConfigFile) -> Option<Issue> {
    if file.policy(subject)["type"].text().is_some() {
        return None;
    }
    let cause = Cause::MissingKey { key: file.key("type") };
    // A file that cannot be read at all has a finding already.
    match file {
        ConfigFile::Policy if subject.checkpoint.gaps.iter().any(|gap| gap.role == Role::PolicyConfig) => None,
        ConfigFile::Policy => Some(Issue::PolicyConfigUnusable { cause }),
        ConfigFile::Train if subject.train.is_null() || subject.train["reward_model"].is_object() => None,
        ConfigFile::Train => Some(Issue::TrainConfigUnusable { cause }),
    }
}

/// Diffusion and VQ-BeT refuse it when the model is built.
fn crop_beyond_image(policy: &Json, file: ConfigFile) -> Option<Issue> {
    let [height, width] = policy["crop_shape"].items() else { return None };
    if !matches!(policy["type"].text()?, "diffusion" | "vqbet") || !policy["resize_shape"].is_null() {
        return None;
    }
    let height = height.count()?;
    let width = width.count()?;
    for (camera, feature) in features(policy).filter(|(_, feature)| feature["type"].text() == Some("VISUAL")) {
        if let [_, rows, columns] = shape_of(feature)[..]
            && (height > rows || width > columns)
        {
            return Some(Issue::CropBeyondImage { key: file.key("crop_shape"), camera: camera.clone() });
        }
    }
    None
}

/// Without a `run_id`, a resume takes it from the one file that `wandb/latest-run/run-*` must match.
fn wandb_run_is_lost(subject: &Subject<'_>) -> Option<Finding> {
    let wandb = &subject.train["wandb"];
    let is_used = wandb["enable"].flag() == Some(true) && wandb["project"].text().is_some_and(|name| !name.is_empty());
    let has_id = wandb["run_id"].text().is_some_and(|id| !id.is_empty());
    if !is_used || has_id || !subject.checkpoint.resumable || subject.release() >= Some(Release::V0_7_0) {
        return None;
    }
    let latest = crate::core::files::list(&subject.run.path.join("wandb/latest-run")).unwrap_or_default();
    let matches: Vec<_> = latest.iter().filter(|entry| entry.name.starts_with("run-")).collect();
    if matches!(matches.as_slice(), [only] if only.name.contains(".wandb")) {
        return None;
    }
    Some(Issue::WandbRunLost.judged(subject.in_model(TRAIN_CONFIG), Verdict::Ok, Error))
}
