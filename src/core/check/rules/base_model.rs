//! An adapter is nothing without the model that it was trained on top of.

use crate::core::check::Verdict::{Error, Unknown, Wrong};
use crate::core::check::dependencies::DatasetAvailability;
use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue};
use crate::core::error::Cause;
use crate::core::weights::{ADAPTER_CONFIG, WEIGHTS};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let config = subject.in_model(ADAPTER_CONFIG);
    let (file, cause) = match subject.base() {
        // A model that was built from a config has no name, and its adapter loads all the same.
        Some(DatasetAvailability::Unusable(error))
            if subject.run.layout.is_transformers() && error.path.as_ref() == Some(&config) =>
        {
            return vec![Issue::BaseModelUnnamed.judged(config, Unknown, Unknown)];
        }
        Some(DatasetAvailability::Unusable(error)) => {
            (error.path.clone().unwrap_or(config.clone()), error.cause.clone())
        }
        // A resume that wrapped its adapter again names that adapter as the base.
        Some(DatasetAvailability::Found(base)) if base.is_adapter() => {
            (base.path.with_file_name(WEIGHTS), Cause::NotFound)
        }
        Some(DatasetAvailability::Elsewhere(name)) => {
            return vec![Issue::BaseModelElsewhere { name: name.clone() }.judged(config, Unknown, Unknown)];
        }
        Some(DatasetAvailability::Found(_)) | None => return Vec::new(),
    };
    if file != config && super::files::skips_unreadable_weights(subject) {
        return vec![Issue::WeightsSkipped { cause }.judged(file, Wrong, Wrong)];
    }
    vec![Issue::BaseModelUnusable { cause }.judged(file, Error, Error)]
}
