//! One launch writes the same settings at every save. People edit them on purpose, to train on otherwise.

use crate::core::check::facts::{Facts, GROUPS, Subject};
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;
use crate::core::run::TRAIN_CONFIG;

/// What a resume takes from the config. The learning rate comes from the optimizer's state.
const OF_TRAINING: [&str; 5] =
    ["batch_size", "seed", "dataset.episodes", "dataset.image_transforms.enable", "optimizer.grad_clip_norm"];
const OF_THE_OPTIMIZER: [&str; 4] = ["lr", "betas", "eps", "weight_decay"];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    // One sibling alone may be the edited one, and resumed launches cannot be told apart.
    let siblings: Vec<_> = subject.same_launch().collect();
    if siblings.len() < 2 || subject.train["resume"].flag() != Some(false) || !subject.checkpoint.resumable {
        return Vec::new();
    }
    let changed = |key: &str, read: &dyn Fn(&Facts<'_>) -> Option<Json>| {
        let value = read(subject)?;
        let before = read(siblings[0])?;
        if value.same(&before) || siblings.iter().any(|sibling| read(sibling).as_ref() != Some(&before)) {
            return None;
        }
        Some(Issue::ResumeTrainsOtherwise { key: key.to_owned(), value: value.to_string(), before: before.to_string() })
    };
    let mut findings = Vec::new();
    for key in OF_TRAINING {
        if let Some(issue) = changed(key, &|facts| Some(facts.train.at(key).clone())) {
            findings.push(issue.note(subject.in_model(TRAIN_CONFIG)));
        }
    }
    for key in OF_THE_OPTIMIZER {
        let is_scheduled = key == "lr" && !subject.train["scheduler"].is_null();
        if !is_scheduled && let Some(issue) = changed(key, &|facts| facts.groups().items().first()?.get(key).cloned()) {
            findings.push(issue.note(subject.in_state(GROUPS)));
        }
    }
    findings
}
