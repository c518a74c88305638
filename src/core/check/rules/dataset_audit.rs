//! What the faults of a dataset do to a resume. That depends on the release, and on the run's settings.

use std::collections::BTreeSet;

use super::dataset_loading::{if_lacking, is_before, uses_imagenet};
use super::dataset_statistics::meets_dataset_figure;
use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{Subject, features};
use crate::core::check::{Finding, Issue, Severity};
use crate::core::episodes::{ActionScale, Audit, Dataset, Fault, INFO, Problem, STATISTICS};
use crate::core::json::Json;
use crate::core::release::Release;

enum Effect {
    Nothing,
    Note,
    Warning,
    Resume(Verdict),
}

pub fn check(subject: &Subject<'_>, dataset: &Dataset) -> Vec<Finding> {
    let Some(audit) = subject.dependencies.audit(subject.train) else { return Vec::new() };
    let section = &subject.train["dataset"];
    let only = listed(&section["episodes"]);
    let excluded = listed(&section["exclude_episodes"]);
    let count = dataset.episode_count.max(dataset.episodes.len() as u64);
    let is_chosen = |episode| {
        let is_asked = if section["episodes"].is_null() { episode < count } else { only.contains(&episode) };
        is_asked && !excluded.contains(&episode)
    };
    let mut findings = Vec::new();
    for problem in audit.problems_among(is_chosen) {
        let effect = effect(subject, dataset, &problem.fault);
        let file = dataset.root.join(&problem.file);
        match effect {
            Effect::Nothing => {}
            Effect::Note => findings.push(issue(problem).note(file)),
            Effect::Warning => findings.push(issue(problem).warning(file)),
            Effect::Resume(verdict) => findings.push(issue(problem).judged(file, Verdict::Ok, verdict)),
        }
    }
    if let Some(&episode) = only.range(count..).next()
        && count > 0
    {
        // From 0.7.0 such numbers are passed over.
        let raises = is_before(subject, Release::V0_7_0) || only.range(..count).next().is_none();
        let issue = Issue::DatasetLacksEpisode { episode, count };
        let finding = issue.judged(dataset.root.join(INFO), Verdict::Ok, Error.when(raises));
        findings.push(finding.with_severity(if raises { Severity::Error } else { Severity::Warning }));
    }
    findings.extend(of_actions(subject, dataset, &audit));
    findings
}

fn listed(episodes: &Json) -> BTreeSet<u64> {
    episodes.items().iter().filter_map(Json::count).collect()
}

fn effect(subject: &Subject<'_>, dataset: &Dataset, fault: &Fault) -> Effect {
    use Effect::{Note, Nothing, Resume, Warning};

    let section = &subject.train["dataset"];
    let policy = subject.trained_policy();
    let is_v2 = dataset.is_v2();
    let takes_all = section["episodes"].is_null() && section["exclude_episodes"].items().is_empty();
    // Before 0.6.0 most policies draw any frame up to `total_frames`. Later, all draw from the episodes' ranges.
    let draws_by_total = is_before(subject, Release::V0_6_0) && policy.get("drop_n_last_frames").is_none();
    let has_videos = dataset.features.iter().any(|feature| feature.dtype == "video");
    let is_taken = |column: &str| {
        features(policy)
            .any(|(name, _)| subject.dataset_feature_for(name).is_some_and(|in_dataset| in_dataset.name == column))
    };
    match fault {
        Fault::FramesMissing | Fault::VideoMissing { .. } => Resume(if_lacking(subject)),
        Fault::FramesUnreadable
        | Fault::EpisodeBeyondFrames
        | Fault::TaskUnknown
        | Fault::VideoUnlisted { .. }
        | Fault::VideoUnreadable { .. }
        | Fault::VideoCut { .. }
        | Fault::VideoShort { .. }
        | Fault::VideoTimes { .. } => Resume(Error),
        Fault::EpisodeRange | Fault::EpisodeOrder => Resume(Wrong),
        Fault::EpisodeUnlisted if draws_by_total || has_videos || !takes_all => Resume(Error),
        Fault::EpisodeUnlisted => Resume(Wrong),

        // v2.1 is loaded without regard to the features of info.json.
        Fault::ColumnUndeclared { .. } if is_v2 => Warning,
        Fault::ColumnMissing { column } | Fault::ColumnWidth { column, .. }
            if is_v2 && !is_taken(column) && !column.ends_with("index") && column != "timestamp" =>
        {
            Warning
        }
        Fault::ColumnUndeclared { .. } | Fault::ColumnMissing { .. } | Fault::ColumnWidth { .. } => Resume(Error),

        // It also takes the ranges from the lengths, and holds the timestamps to the rate.
        Fault::EpisodeLength | Fault::FrameTimes { .. } if is_v2 => Resume(Error),
        Fault::EpisodeRepeated if is_v2 && takes_all => Resume(Error),
        Fault::FrameTimes { .. } => Note,
        Fault::FramesDisplaced if takes_all && !is_v2 => Resume(Wrong),
        Fault::FrameNumbers { column } if column == "index" && !is_v2 => Resume(Wrong),
        Fault::TotalFrames { stated, found } if takes_all && draws_by_total && !is_v2 => {
            Resume(if stated > found { Error } else { Wrong })
        }
        Fault::ValuesNonFinite { column } if is_taken(column) => Resume(Wrong),
        Fault::VideoShared { camera } if is_taken(camera) => Resume(Wrong),
        Fault::TotalEpisodes { .. }
        | Fault::TotalFrames { .. }
        | Fault::EpisodeLength
        | Fault::EpisodeFile
        | Fault::EpisodeRepeated
        | Fault::FramesDisplaced
        | Fault::FrameNumbers { .. } => Warning,
        Fault::ValuesNonFinite { .. } | Fault::VideoShared { .. } | Fault::Unaudited => Note,

        // Before 0.7.0 ImageNet's figures are put into each camera's entry, which must be there.
        Fault::StatisticsMissing { feature }
            if dataset.feature(feature).is_some_and(|feature| feature.is_camera())
                && uses_imagenet(subject)
                && is_before(subject, Release::V0_7_0) =>
        {
            Resume(Error)
        }
        Fault::StatisticsStale { feature, statistic } | Fault::QuantilesNarrow { feature, low: statistic, .. }
            if meets_dataset_figure(subject, feature, statistic) =>
        {
            Warning
        }
        Fault::StatisticsMissing { .. } | Fault::StatisticsStale { .. } | Fault::QuantilesNarrow { .. } => Nothing,
    }
}

fn issue(problem: Problem) -> Issue {
    match problem.fault {
        Fault::TotalEpisodes { .. }
        | Fault::TotalFrames { .. }
        | Fault::EpisodeUnlisted
        | Fault::EpisodeOrder
        | Fault::EpisodeLength
        | Fault::EpisodeRange
        | Fault::EpisodeBeyondFrames
        | Fault::EpisodeFile => Issue::DatasetEpisodes { problem },
        Fault::EpisodeRepeated
        | Fault::FramesMissing
        | Fault::FramesUnreadable
        | Fault::FramesDisplaced
        | Fault::FrameNumbers { .. }
        | Fault::FrameTimes { .. }
        | Fault::TaskUnknown
        | Fault::ValuesNonFinite { .. } => Issue::DatasetFrames { problem },
        Fault::ColumnMissing { .. } | Fault::ColumnUndeclared { .. } | Fault::ColumnWidth { .. } => {
            Issue::DatasetColumns { problem }
        }
        Fault::VideoUnlisted { .. }
        | Fault::VideoMissing { .. }
        | Fault::VideoUnreadable { .. }
        | Fault::VideoCut { .. }
        | Fault::VideoShort { .. }
        | Fault::VideoShared { .. } => Issue::DatasetVideo { problem },
        Fault::VideoTimes { .. } => Issue::DatasetTimestamps { problem },
        Fault::StatisticsMissing { .. } | Fault::StatisticsStale { .. } | Fault::QuantilesNarrow { .. } => {
            Issue::DatasetStatistics { problem }
        }
        Fault::Unaudited => Issue::DatasetUnaudited,
    }
}

/// Relative actions are scaled by whatever the dataset stores for `action`, and LeRobot does not ask what that is of.
fn of_actions(subject: &Subject<'_>, dataset: &Dataset, audit: &Audit) -> Option<Finding> {
    let is_relative = subject.trained_policy()["use_relative_actions"].flag() == Some(true);
    let issue = match (audit.actions?, is_relative) {
        (ActionScale::Absolute, true) => Issue::ActionStatisticsAbsolute,
        (ActionScale::Relative, false) => Issue::ActionStatisticsRelative,
        _ => return None,
    };
    let is_scaled_so = ["std", "max", "q99", "q90"].iter().any(|name| meets_dataset_figure(subject, "action", name));
    is_scaled_so.then(|| issue.warning(dataset.root.join(STATISTICS)))
}
