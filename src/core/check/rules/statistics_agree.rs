//! Statistics never change during a run, and both processors hold the same. One that differs from the rest is wrong.

use super::statistics::{fault, reaching};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::scaling::{self, Scaling, Use};
use crate::core::check::{Finding, Issue, Verdict};
use crate::core::json::Json;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let sound = subject.scalings().iter().filter(|scaling| fault(subject, scaling).is_none());
    let finding = |scaling| {
        Some(reaching(
            subject,
            scaling,
            outvoted(subject, scaling).or_else(|| unlike_target(subject, scaling))?,
            Verdict::Wrong,
        ))
    };
    sound.filter_map(finding).collect()
}

/// Where two lists of one length part, beyond what rounding explains.
fn first_difference(one: &[f64], other: &[f64]) -> Option<usize> {
    one.iter().zip(other).position(|(one, other)| (one - other).abs() > 1e-4 * one.abs().max(other.abs()).max(1e-2))
}

fn difference(key: String, own: &[f64], expected: &[f64]) -> Option<Issue> {
    first_difference(own, expected).map(|index| Issue::StatisticDiffers {
        key,
        index,
        value: own[index],
        expected: expected[index],
    })
}

/// Every copy of a statistic that a checkpoint has, used or not.
fn copies(facts: &Facts<'_>, scaling: &Scaling, statistic: &str) -> Vec<Vec<f64>> {
    let mut places: Vec<_> = (facts.scalings().iter())
        .filter(|other| !other.is_in_weights || other.feature == scaling.feature)
        .filter_map(|other| {
            Some((other.store.as_ref()?, if other.is_in_weights { other } else { scaling }.key(statistic)))
        })
        .collect();
    places.dedup_by(|one, other| one.0.path == other.0.path && one.1 == other.1);
    places.into_iter().filter_map(|(store, key)| scaling::values(store, &key)).collect()
}

fn outvoted(subject: &Subject<'_>, scaling: &Scaling) -> Option<Issue> {
    scaling.statistics.iter().find_map(|(statistic, own)| {
        let own = own.as_ref()?;
        let in_dataset = subject
            .dataset_feature_for(&scaling.feature)
            .map(|feature| &subject.dependencies.statistics()[&feature.name][statistic]);
        let in_dataset: Vec<_> = in_dataset.iter().flat_map(|list| list.items()).filter_map(Json::real).collect();
        // Such a resume takes the dataset's statistics of its day, and two of them cannot be told apart.
        let may_differ = subject.train["resume"].flag() == Some(true) && !subject.resume_keeps_statistics();
        let all = subject
            .same_launch()
            .filter(|_| !may_differ)
            .chain([subject.own])
            .flat_map(|facts| copies(facts, scaling, statistic));
        let votes: Vec<_> =
            all.filter(|vote| vote.len() == own.len() && vote.iter().all(|value| value.is_finite())).collect();
        let is_alike = |one: &[f64], other: &[f64]| one.len() == other.len() && first_difference(one, other).is_none();
        // The dataset may have changed since, so it only sides with a value that a checkpoint has.
        let support = |value: &[f64]| votes.iter().chain([&in_dataset]).filter(|vote| is_alike(vote, value)).count();
        let winner = votes.iter().max_by_key(|vote| support(vote)).filter(|winner| support(winner) > support(own))?;
        difference(scaling.key(statistic), own, winner)
    })
}

/// Actions must be scaled back as they were scaled for training.
fn unlike_target(subject: &Subject<'_>, output: &Scaling) -> Option<Issue> {
    let is_partner = |other: &&Scaling| {
        output.used_for == Use::Output && other.used_for == Use::Target && other.feature == output.feature
    };
    let target = subject
        .scalings()
        .iter()
        .find(is_partner)
        .filter(|target| fault(subject, target).is_none() && outvoted(subject, target).is_none())?;
    let mut pairs = output.statistics.iter().zip(&target.statistics).filter(|(own, theirs)| own.0 == theirs.0);
    pairs.find_map(|((statistic, own), (_, theirs))| difference(output.key(statistic), own.as_ref()?, theirs.as_ref()?))
}
