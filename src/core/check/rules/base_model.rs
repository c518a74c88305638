//! An adapter is nothing without the model that it was trained on top of.

use crate::core::check::Verdict::{Error, Unknown};
use crate::core::check::facts::Subject;
use crate::core::check::surroundings::Whereabouts;
use crate::core::check::{Finding, Issue};
use crate::core::weights::ADAPTER_CONFIG;

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let config = subject.in_model(ADAPTER_CONFIG);
    match subject.base() {
        Some(Whereabouts::Unusable(error)) => {
            vec![Issue::BaseModelUnusable { cause: error.cause.clone() }.judged(
                error.path.clone().unwrap_or(config),
                Error,
                Error,
            )]
        }
        Some(Whereabouts::Elsewhere(name)) => {
            vec![Issue::BaseModelElsewhere { name: name.clone() }.judged(config, Unknown, Unknown)]
        }
        Some(Whereabouts::Found(_)) | None => Vec::new(),
    }
}
