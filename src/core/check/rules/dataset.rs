//! A resume needs the dataset: whole, in its version's format, and with the features that the policy takes.

use crate::core::check::Verdict::{self, Error, Unknown};
use crate::core::check::facts::{Subject, features, shape_of};
use crate::core::check::surroundings::Whereabouts;
use crate::core::check::{Finding, Issue};
use crate::core::episodes::{Dataset, Feature};
use crate::core::error::{self, Cause};
use crate::core::files;
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::TRAIN_CONFIG;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    match subject.surroundings.dataset().filter(|_| subject.checkpoint.resumable) {
        None => Vec::new(),
        Some(Whereabouts::Elsewhere(name)) => {
            vec![Issue::DatasetElsewhere { name: name.clone() }.judged(
                subject.in_model(TRAIN_CONFIG),
                Verdict::Ok,
                Unknown,
            )]
        }
        Some(Whereabouts::Unusable(error)) => vec![unusable(error, Error)],
        Some(Whereabouts::Found(dataset)) => {
            of_files(subject, dataset).into_iter().chain(of_features(subject, dataset)).collect()
        }
    }
}

/// A copy from macOS leaves `._` files, and LeRobot takes each one that ends in `.parquet` for data.
pub fn check_side_files(subject: &Subject<'_>) -> Vec<Finding> {
    let is_read_whole = subject.checkpoint.resumable && subject.release() != Some(Release::V0_3_3);
    let side_file = is_read_whole.then(|| subject.surroundings.side_file()).flatten();
    side_file.map(|file| Issue::DatasetSideFile.judged(file, Verdict::Ok, Error)).into_iter().collect()
}

fn unusable(error: &error::Error, resume: Verdict) -> Finding {
    let issue = if error.cause == Cause::NoDataset {
        Issue::DatasetMissing
    } else {
        Issue::DatasetUnusable { cause: error.cause.clone() }
    };
    issue.judged(error.path.clone().unwrap_or_default(), Verdict::Ok, resume)
}

fn of_files(subject: &Subject<'_>, dataset: &Dataset) -> Option<Finding> {
    let section = &subject.train["dataset"];
    let expected = subject.release().map(|version| if version == Release::V0_3_3 { "v2" } else { "v3" });
    if let Some((version, expected)) =
        dataset.version.clone().zip(expected).filter(|(version, expected)| !version.starts_with(expected))
    {
        return Some(Issue::DatasetVersion { version, expected }.judged(
            dataset.root.join("meta/info.json"),
            Verdict::Ok,
            Error,
        ));
    }
    // What a cached copy of a Hub dataset lacks, LeRobot downloads.
    let if_lacking =
        if section["root"].is_null() && subject.surroundings.request.dataset.is_none() { Unknown } else { Error };
    let of_error =
        |error: &error::Error| unusable(error, if error.cause == Cause::NotFound { if_lacking } else { Error });
    // The statistics are read only to be put into the processors, and to have the cameras' replaced.
    let needs_statistics = !subject.resume_keeps_statistics() || dataset.features.iter().any(Feature::is_camera);
    let matters =
        |fault: &&error::Error| needs_statistics || **fault != Cause::NotFound.at(dataset.root.join("meta/stats.json"));
    let fault = dataset.faults.iter().find(matters);
    if section["streaming"].flag() == Some(true) || fault.is_some() {
        return fault.map(of_error);
    }
    let found = match subject.surroundings.frames_on_disk(dataset) {
        Ok(found) => *found,
        Err(error) => return Some(of_error(error)),
    };
    if found < dataset.frames && section["episodes"].is_null() {
        return Some(Issue::DatasetFrames { found, expected: dataset.frames }.judged(
            dataset.root.join("data"),
            Verdict::Ok,
            if_lacking,
        ));
    }
    let videos = dataset.root.join("videos");
    let folders = [videos.clone()]
        .into_iter()
        .chain(files::list(&videos).unwrap_or_default().into_iter().map(|chunk| chunk.path))
        .collect::<Vec<_>>();
    let is_recorded = |camera: &str| {
        folders.iter().any(|folder| files::list(&folder.join(camera)).is_ok_and(|entries| !entries.is_empty()))
    };
    let unrecorded = dataset.features.iter().find(|feature| feature.dtype == "video" && !is_recorded(&feature.name))?;
    Some(of_error(&Cause::NotFound.at(videos.join(&unrecorded.name))))
}

fn of_features(subject: &Subject<'_>, dataset: &Dataset) -> Vec<Finding> {
    let (policy, info) = (subject.trained_policy(), dataset.root.join("meta/info.json"));
    let is_camera = |feature: &Json| feature["type"].text() == Some("VISUAL");
    let has_some_camera = features(policy).any(|(name, feature)| is_camera(feature) && subject.fed(name).is_some());
    let of_feature = |(name, feature): &(String, Json)| {
        let (most, expected) = (subject.padded_width(feature["type"].text()?), shape_of(feature));
        let issue = match subject.fed(name) {
            None if name.contains("empty_camera") => return None,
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
            Some(fed)
                if fed.is_camera()
                    || fed.shape == expected
                    || most.is_some_and(|most| fed.shape.last() <= Some(&most)) =>
            {
                return None;
            }
            Some(fed) => Issue::DatasetFeatureShape {
                feature: name.clone(),
                shape: format!("{:?}", fed.shape),
                expected: format!("{expected:?}"),
            },
        };
        Some(issue.judged(&info, Verdict::Ok, Error))
    };
    features(policy).filter_map(of_feature).collect()
}
