//! The dataset's statistics against the checkpoint's. From 0.4.0 to 0.6.0 a resume puts the first in place of the second.

use super::dataset_loading::uses_imagenet;
use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::scaling::{self, Scaling, Use};
use crate::core::check::{Finding, Issue};
use crate::core::episodes::{Dataset, Stored};

/// A change of less than this share of a joint's spread moves no input noticeably.
const SLIGHT: f64 = 1e-3;

pub fn check(subject: &Subject<'_>, dataset: &Dataset) -> Vec<Finding> {
    // Without any statistics of the dataset's, the saved ones stay.
    let Some(stored) = subject.dependencies.stored().filter(|stored| !stored.features.is_empty()) else {
        return Vec::new();
    };
    let file = dataset.root.join(stored.file);
    let mut findings = Vec::new();
    for scaling in subject.scalings().iter().filter(|scaling| scaling.used_for != Use::Output) {
        let is_imagenet = scaling.kind == "VISUAL" && uses_imagenet(subject);
        if is_imagenet || !is_replaced(subject, scaling) || dataset.feature(&scaling.feature).is_none() {
            continue;
        }
        if let Some(verdict) = change(subject, scaling, stored) {
            let issue = Issue::DatasetStatisticsChanged { feature: scaling.feature.clone() };
            findings.push(issue.judged(&file, Verdict::Ok, verdict));
        }
    }
    findings
}

/// A feature whose saved statistics are not the dataset's, if none are. One alone differs rightly, as relative actions do.
pub fn of_another_dataset(subject: &Subject<'_>) -> Option<String> {
    let stored = subject.dependencies.stored()?;
    let mut differing = None;
    for scaling in subject.scalings().iter().filter(|scaling| scaling.kind != "VISUAL") {
        let Some(column) = subject.dataset_feature_for(&scaling.feature) else { continue };
        let is_alike = |(name, saved): &(&str, Option<Vec<f64>>)| {
            Some(are_alike(scaling, saved.as_ref()?, stored.get(&column.name, name)?))
        };
        let [first, second] = &scaling.statistics;
        match is_alike(first).zip(is_alike(second)) {
            Some((true, true)) => return None,
            Some(_) => differing = differing.or(Some(scaling.feature.clone())),
            None => {}
        }
    }
    differing
}

/// Whether a resume scales `feature` by the figure that the dataset stores.
pub fn meets_dataset_figure(subject: &Subject<'_>, feature: &str, statistic: &str) -> bool {
    let Some(stored) = subject.dependencies.stored().and_then(|stored| stored.get(feature, statistic)) else {
        return false;
    };
    subject.scalings().iter().any(|scaling| {
        let is_fed = subject.dataset_feature_for(&scaling.feature).is_some_and(|in_dataset| in_dataset.name == feature);
        let used = scaling.statistics.iter().find(|(name, _)| is_fed && *name == statistic);
        let saved = used.and_then(|(_, values)| values.as_deref());
        saved.is_some_and(|saved| is_replaced(subject, scaling) || are_alike(scaling, saved, stored))
    })
}

fn is_replaced(subject: &Subject<'_>, scaling: &Scaling) -> bool {
    !scaling.is_in_weights && !subject.resume_keeps_statistics()
}

/// What taking the dataset's statistics does to a feature's scale.
fn change(subject: &Subject<'_>, scaling: &Scaling, stored: &Stored) -> Option<Verdict> {
    // The saved copy may itself be damaged, so any copy from this save or the one before may vouch for the dataset.
    let earlier = subject.neighbours.iter().copied().rfind(|other| other.checkpoint.step < subject.checkpoint.step);
    let verdicts = scaling.statistics.iter().filter_map(|(name, _)| {
        let own = copies(subject, scaling, name);
        let Some(now) = stored.get(&scaling.feature, name) else {
            // A feature without any statistics is silently left unscaled.
            let verdict = if stored.features.contains_key(&scaling.feature) { Error } else { Wrong };
            return (!own.is_empty()).then_some(verdict);
        };
        if now.iter().any(|value| !value.is_finite()) {
            return Some(Wrong);
        }
        let before = earlier.map(|facts| copies(facts, scaling, name)).unwrap_or_default();
        if own.is_empty() || own.iter().chain(&before).any(|copy| are_alike(scaling, copy, now)) {
            return None;
        }
        Some(if now.len() == 1 || own.iter().any(|copy| copy.len() == now.len()) { Wrong } else { Error })
    });
    verdicts.max()
}

/// The finite copies of a statistic in a checkpoint's processors.
fn copies(facts: &Facts<'_>, scaling: &Scaling, statistic: &str) -> Vec<Vec<f64>> {
    let stores = facts.scalings().iter().filter_map(|other| other.store.as_ref());
    let all = stores.filter_map(|store| scaling::values(store, &scaling.key(statistic)));
    all.filter(|values| values.iter().all(|value| value.is_finite())).collect()
}

fn are_alike(scaling: &Scaling, saved: &[f64], stored: &[f64]) -> bool {
    let figure = |side: usize, at: usize| scaling.statistics[side].1.as_ref()?.get(at).copied();
    let spread = |at| {
        let low = if scaling.statistics[0].0 == "mean" { 0.0 } else { figure(0, at)? };
        Some((figure(1, at)? - low).abs()).filter(|spread| spread.is_finite())
    };
    let is_near = |(at, (saved, stored)): (usize, (&f64, &f64))| {
        (saved - stored).abs() <= SLIGHT * spread(at).unwrap_or(0.0) + 1e-6 * saved.abs() + 1e-9
    };
    // Some policies pad their statistics.
    saved.len() >= stored.len() && saved.iter().zip(stored).enumerate().all(is_near)
}
