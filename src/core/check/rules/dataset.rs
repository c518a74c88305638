//! A resume needs the dataset: whole, in its version's format, and with the features that the policy takes.

use std::collections::BTreeSet;

use super::dataset_loading::{if_lacking, is_before, is_cached, uses_imagenet};
use super::{dataset_audit, dataset_statistics};
use crate::core::check::Verdict::{self, Error, Unknown, Wrong};
use crate::core::check::dependencies::DatasetAvailability;
use crate::core::check::facts::{Side, Subject, features, shape_of};
use crate::core::check::{Finding, Issue};
use crate::core::episodes::{Dataset, Feature, INFO, STATISTICS};
use crate::core::error::{self, Cause};
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::TRAIN_CONFIG;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    match subject.dependencies.dataset().filter(|_| subject.checkpoint.resumable) {
        None => Vec::new(),
        Some(DatasetAvailability::Elsewhere(name)) => {
            vec![Issue::DatasetElsewhere { name: name.clone() }.judged(
                subject.in_model(TRAIN_CONFIG),
                Verdict::Ok,
                Unknown,
            )]
        }
        Some(DatasetAvailability::Unusable(error)) => vec![unusable(error, Error)],
        Some(DatasetAvailability::Found(dataset)) => {
            if let Some(finding) = of_version(subject, dataset) {
                return vec![finding];
            }
            let mut findings = of_files(subject, dataset);
            findings.extend(of_features(subject, dataset));
            findings.extend(of_further_features(subject, dataset));
            findings.extend(dataset_audit::check(subject, dataset));
            findings.extend(dataset_statistics::check(subject, dataset));
            findings
        }
    }
}

/// Weights alone need no dataset, but the robot's command and a replay go by the one that the user pointed to.
pub fn check_pointed(subject: &Subject<'_>) -> Vec<Finding> {
    let is_alone = !subject.checkpoint.resumable && subject.checkpoint.copy_name.is_none();
    if !is_alone || subject.dependencies.request.dataset.is_none() {
        return Vec::new();
    }
    let Some(dataset) = subject.dataset() else { return Vec::new() };
    let telling = misfit(subject, dataset).or_else(|| dataset_statistics::of_another_dataset(subject));
    Vec::from_iter(telling.map(|feature| Issue::DatasetNotOfModel { feature }.warning(&dataset.root)))
}

/// The first of the policy's features that the dataset lacks, or has in another shape.
fn misfit(subject: &Subject<'_>, dataset: &Dataset) -> Option<String> {
    // The dataset's names are followed by the training config's map, which a download may lack.
    let renames = subject.step(Side::Pre, "rename_observations_processor").map(|step| step.at("config.rename_map"));
    if subject.train.get("rename_map").is_none() && renames.is_some_and(|map| !map.entries().is_empty()) {
        return None;
    }
    of_features(subject, dataset).into_iter().find_map(|finding| match finding.issue {
        Issue::DatasetLacksFeature { feature, .. }
        | Issue::DatasetFeatureShape { feature, .. }
        | Issue::DatasetDropsInput { feature } => Some(feature),
        _ => None,
    })
}

/// A copy from macOS leaves `._` files, and LeRobot takes each one that ends in `.parquet` for data.
pub fn check_side_files(subject: &Subject<'_>) -> Vec<Finding> {
    let is_read_whole = subject.checkpoint.resumable && subject.release() != Some(Release::V0_3_3);
    if is_read_whole && let Some(file) = subject.dependencies.side_file() {
        return vec![Issue::DatasetSideFile.judged(file, Verdict::Ok, Error)];
    }
    Vec::new()
}

fn unusable(error: &error::Error, resume: Verdict) -> Finding {
    let issue = if error.cause == Cause::NoDataset {
        Issue::DatasetMissing
    } else {
        Issue::DatasetUnusable { cause: error.cause.clone() }
    };
    issue.judged(error.path.clone().unwrap_or_default(), Verdict::Ok, resume)
}

fn of_version(subject: &Subject<'_>, dataset: &Dataset) -> Option<Finding> {
    let expected = if subject.release()? == Release::V0_3_3 { "v2" } else { "v3" };
    let version = dataset.version.clone().filter(|version| !version.starts_with(expected))?;
    Some(Issue::DatasetVersion { version, expected: expected.to_owned() }.judged(
        dataset.root.join(INFO),
        Verdict::Ok,
        Error,
    ))
}

fn of_files(subject: &Subject<'_>, dataset: &Dataset) -> Vec<Finding> {
    let mut findings = Vec::new();
    if is_cached(subject) && dataset.root.starts_with(subject.dependencies.request.places.lerobot.join("hub")) {
        findings.push(Issue::DatasetFromHub.judged(&dataset.root, Verdict::Ok, Unknown));
    }
    for fault in &dataset.faults {
        if *fault == Cause::NotFound.at(dataset.root.join(STATISTICS)) && !dataset.is_v2() {
            // The saved statistics then stay, but ImageNet's figures for the cameras have nowhere to go.
            if uses_imagenet(subject) && dataset.features.iter().any(Feature::is_camera) {
                findings.push(unusable(fault, Error));
            }
        } else {
            findings.push(unusable(fault, if fault.cause == Cause::NotFound { if_lacking(subject) } else { Error }));
        }
    }
    findings
}

/// What the dataset has and the policy lacks.
fn of_further_features(subject: &Subject<'_>, dataset: &Dataset) -> Option<Finding> {
    let policy = subject.trained_policy();
    let info = dataset.root.join(INFO);
    let inputs = policy["input_features"].entries();
    let cameras = inputs.iter().filter(|(_, feature)| feature["type"].text() == Some("VISUAL"));
    let cameras: BTreeSet<&str> = cameras.map(|(name, _)| name.as_str()).collect();
    let is_further = |feature: &&Feature| policy["input_features"].get(&feature.name).is_none();
    let mut further = dataset.features.iter().filter(is_further);
    if inputs.is_empty() || !subject.train["rename_map"].entries().is_empty() {
        return None;
    }
    if subject.release() == Some(Release::V0_3_3) {
        let added = further.find(|feature| feature.is_camera() || feature.name == "observation.environment_state")?;
        let issue = Issue::DatasetAddsInput { feature: added.name.clone() };
        return Some(issue.judged(
            info,
            Verdict::Ok,
            if added.is_camera() && shares_backbone(subject) { Wrong } else { Error },
        ));
    }
    let camera = further.find(|feature| feature.is_camera())?;
    // From 0.4.3 the dataset may have more cameras, if it has all of the policy's.
    let has_all = cameras.iter().all(|name| dataset.feature(name).is_some());
    let raises = !has_all || is_before(subject, Release::V0_4_3);
    raises.then(|| Issue::DatasetOtherCameras { camera: camera.name.clone() }.judged(info, Verdict::Ok, Error))
}

/// Whether the policy has cameras, and the same parameters for any number of them.
fn shares_backbone(subject: &Subject<'_>) -> bool {
    let policy = subject.trained_policy();
    matches!(policy["type"].text(), Some("act" | "smolvla" | "pi0"))
        && features(policy).any(|(name, feature)| {
            feature["type"].text() == Some("VISUAL") && subject.dataset_feature_for(name).is_some()
        })
}

fn of_features(subject: &Subject<'_>, dataset: &Dataset) -> Vec<Finding> {
    let policy = subject.trained_policy();
    let info = dataset.root.join(INFO);
    let is_camera = |feature: &Json| feature["type"].text() == Some("VISUAL");
    let has_some_camera =
        features(policy).any(|(name, feature)| is_camera(feature) && subject.dataset_feature_for(name).is_some());
    let of_feature = |(name, feature): &(String, Json)| {
        let most = subject.padded_width(feature["type"].text()?);
        let expected = shape_of(feature);
        let issue = match subject.dataset_feature_for(name) {
            None if name.contains("empty_camera") => return None,
            // 0.3.3 takes the inputs from the dataset, and so trains on without this one.
            None if is_camera(feature) && subject.release() == Some(Release::V0_3_3) && shares_backbone(subject) => {
                return Some(Issue::DatasetDropsInput { feature: name.clone() }.judged(&info, Verdict::Ok, Wrong));
            }
            // The language policies mask a camera that they do not get.
            None if is_camera(feature) && has_some_camera && most.is_some() => {
                return Some(Issue::CameraUnfed { camera: name.clone() }.note(&info));
            }
            None => {
                let offered = dataset.features.iter().map(|feature| feature.name.as_str());
                let offered: Vec<_> =
                    offered.filter(|name| name.starts_with("observation") || name.starts_with("action")).collect();
                Issue::DatasetLacksFeature { feature: name.clone(), features: offered.join(", ") }
            }
            Some(in_dataset)
                if in_dataset.is_camera()
                    || in_dataset.shape == expected
                    || most.is_some_and(|most| in_dataset.shape.last() <= Some(&most)) =>
            {
                return None;
            }
            Some(in_dataset) => Issue::DatasetFeatureShape {
                feature: name.clone(),
                shape: format!("{:?}", in_dataset.shape),
                expected: format!("{expected:?}"),
            },
        };
        Some(issue.judged(&info, Verdict::Ok, Error))
    };
    features(policy).filter_map(of_feature).collect()
}
