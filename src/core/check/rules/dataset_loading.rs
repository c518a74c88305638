//! How a run loads its dataset, which decides what a fault in it leads to.

use crate::core::check::Verdict::{self, Error, Unknown};
use crate::core::check::facts::Subject;
use crate::core::release::Release;

pub fn is_before(subject: &Subject<'_>, first: Release) -> bool {
    subject.release().is_some_and(|release| release < first)
}

pub fn uses_imagenet(subject: &Subject<'_>) -> bool {
    subject.train.at("dataset.use_imagenet_stats").flag() != Some(false)
}

/// What a cached copy of a Hub dataset lacks, LeRobot downloads.
pub fn if_lacking(subject: &Subject<'_>) -> Verdict {
    if is_cached(subject) { Unknown } else { Error }
}

pub fn is_cached(subject: &Subject<'_>) -> bool {
    subject.train.at("dataset.root").is_null() && subject.dependencies.request.dataset.is_none()
}
