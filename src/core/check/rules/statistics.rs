//! Statistics that are absent, misnamed, of the wrong width or not finite.

use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{Side, Subject};
use crate::core::check::scaling::{Scaling, Use};
use crate::core::check::{Finding, Issue, Severity};
use crate::core::release::Release;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let is_fed = |scaling: &&Scaling| {
        scaling.kind != "VISUAL"
            || !(scaling.feature.contains("empty_camera")
                || (subject.dataset().is_some() && subject.dataset_feature_for(&scaling.feature).is_none()))
    };
    subject.scalings().iter().filter(is_fed).filter_map(|scaling| fault(subject, scaling)).collect()
}

/// `verdict` for whatever uses these statistics.
pub fn reaching(subject: &Subject<'_>, scaling: &Scaling, issue: Issue, verdict: Verdict) -> Finding {
    let is_trained_with =
        scaling.used_for != Use::Output && (scaling.is_in_weights || subject.resume_keeps_statistics());
    let finding =
        issue.judged(&scaling.file, verdict.when(scaling.used_for != Use::Target), verdict.when(is_trained_with));
    let severity = finding.severity.max(Severity::Warning);
    finding.with_severity(severity)
}

pub fn fault(subject: &Subject<'_>, scaling: &Scaling) -> Option<Finding> {
    let found = |issue, verdict| Some(reaching(subject, scaling, issue, verdict));
    if let Some(finding) = of_renamed_input(subject, scaling) {
        return Some(finding);
    }
    if !scaling.is_in_weights && !scaling.stored().any(|feature| feature == scaling.prefix) {
        let feature = scaling.feature.clone();
        let tail = scaling.feature.rsplit('.').next().unwrap_or_default();
        let is_stray = |other: &&str| {
            other.contains(tail)
                && subject.scalings().iter().all(|known| known.feature != *other)
                && subject.dataset_feature_for(other).is_none()
        };
        return match scaling.stored().filter(is_stray).min_by_key(|other| !other.contains(&feature)) {
            Some(other) => found(Issue::StatisticsMisnamed { feature, found: other.to_owned() }, Wrong),
            None => found(Issue::StatisticsAbsent { feature }, Wrong),
        };
    }
    let of_one_statistic = scaling.statistics.iter().find_map(|(statistic, values)| {
        let key = scaling.key(statistic);
        let Some(values) = values else {
            // A resume fills a missing buffer from the dataset.
            let finding = found(Issue::StatisticMissing { key }, Error)?;
            let (resume, severity) = match (scaling.is_in_weights, scaling.used_for) {
                (true, Use::Target) => (Verdict::Ok, Severity::Warning),
                (true, _) => (Verdict::Ok, finding.severity),
                (false, _) => (finding.resume, finding.severity),
            };
            return Some(Finding { resume, severity, ..finding });
        };
        let width = values.len() as u64;
        if let Some(expected) = other_width(subject, scaling, width) {
            let issue = Issue::StatisticWidth { key, width, expected };
            // One value is broadcast over all; a buffer of another size does not load at all.
            return if scaling.is_in_weights {
                Some(issue.judged(&scaling.file, Error, Error))
            } else {
                found(issue, if width == 1 { Wrong } else { Error })
            };
        }
        let value = values.iter().copied().find(|value| !value.is_finite())?;
        found(
            Issue::StatisticNonFinite { key, value },
            if scaling.is_in_weights && value.is_infinite() { Error } else { Wrong },
        )
    });
    of_one_statistic.or_else(|| found(without_spread(scaling)?, Wrong))
}

/// One joint may never have moved. A negative spread, or none in any dimension, is damage.
fn without_spread(scaling: &Scaling) -> Option<Issue> {
    let spreads = scaling.spreads()?;
    let is_negative = spreads.iter().any(|spread| spread.width < 0.0 && !spread.is_none());
    let is_zeroed = spreads.len() > 1 && spreads.iter().all(|spread| spread.width == 0.0);
    (is_negative || is_zeroed).then(|| Issue::StatisticImpossible { key: scaling.key(scaling.statistics[1].0) })
}

/// Up to 0.6.1 `rename_map` renames an input and not its statistics, so the policy learns on it unscaled.
fn of_renamed_input(subject: &Subject<'_>, scaling: &Scaling) -> Option<Finding> {
    if scaling.is_in_weights || subject.release()? > Release::V0_6_1 {
        return None;
    }
    let saved_map = || Some(subject.step(Side::Pre, "rename_observations_processor")?.at("config.rename_map"));
    let map = subject.train.get("rename_map").or_else(saved_map)?;
    let (column, _) = map.entries().iter().find(|(_, to)| to.text() == Some(&scaling.feature))?;
    let is_stored = |name: &str| scaling.stored().any(|stored| stored == name);
    let feature = scaling.feature.clone();
    match (is_stored(column), is_stored(&feature)) {
        (true, false) => Some(Issue::RenamedInputUnscaled { feature, column: column.clone() }.warning(&scaling.file)),
        // A resume may have brought the map, for a dataset that was renamed meanwhile.
        (false, true) if subject.train["resume"].flag() == Some(false) => {
            Some(reaching(subject, scaling, Issue::StatisticsRenamed { feature, column: column.clone() }, Wrong))
        }
        _ => None,
    }
}

/// The width that statistics should have, if `width` will not do.
fn other_width(subject: &Subject<'_>, scaling: &Scaling, width: u64) -> Option<u64> {
    if scaling.kind == "VISUAL" {
        // One for each channel, wherever the shape has those.
        return scaling.shape.iter().copied().min().filter(|&channels| width != channels && width != 1);
    }
    let stated = *scaling.shape.last()?;
    let whole = scaling.shape.iter().fold(1u64, |all, side| all.saturating_mul(*side));
    let Some(most) = subject.padded_width(&scaling.kind) else {
        return (width != stated && width != whole).then_some(stated);
    };
    let of_twin = || {
        let same = subject
            .same_launch()
            .flat_map(|sibling| sibling.scalings())
            .filter(|other| other.feature == scaling.feature);
        let widths: Vec<_> = same.filter_map(|other| Some(other.statistics[0].1.as_ref()?.len() as u64)).collect();
        widths.first().copied().filter(|first| widths.len() > 1 && widths.iter().all(|other| other == first))
    };
    let real = subject
        .dataset_feature_for(&scaling.feature)
        .and_then(|feature| feature.shape.last().copied())
        .or_else(of_twin)?;
    (![real, stated, most].contains(&width)).then_some(real)
}
