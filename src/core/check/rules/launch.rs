//! One launch writes the same settings at every save, so one that differs from all the other saves was edited.

use crate::core::check::Verdict::{Error, Ok, Wrong};
use crate::core::check::facts::{Facts, GROUPS, Subject};
use crate::core::check::{Finding, Issue, scaling};
use crate::core::json::Json;
use crate::core::run::diff::same;
use crate::core::run::{PREPROCESSOR, TRAIN_CONFIG};

/// What a resume takes from the config, and trains otherwise by. The learning rate comes from the optimizer's state.
const OF_TRAINING: [&str; 5] =
    ["batch_size", "seed", "dataset.episodes", "dataset.image_transforms.enable", "optimizer.grad_clip_norm"];
const OF_THE_OPTIMIZER: [&str; 4] = ["lr", "betas", "eps", "weight_decay"];
/// Sections in which LeRobot refuses a key that it does not know.
const SECTIONS: [&str; 6] = ["dataset", "optimizer", "scheduler", "eval", "wandb", "trackio"];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    // One twin alone may be the edited one, and resumed launches cannot be told apart.
    let twins: Vec<_> = subject.twins().filter(|twin| twin.train["resume"].flag() == Some(false)).collect();
    if twins.len() < 2 || subject.train["resume"].flag() != Some(false) {
        return Vec::new();
    }
    let changed = |key: &str, read: &dyn Fn(&Facts<'_>) -> Option<Json>| {
        let (value, expected) = (read(subject)?, read(twins[0])?);
        let is_outvoted = !same(&value, &expected) && twins.iter().all(|twin| read(twin).as_ref() == Some(&expected));
        is_outvoted.then(|| Issue::ConfigChanged {
            key: key.to_owned(),
            value: value.to_string(),
            expected: expected.to_string(),
        })
    };
    let (mut findings, config) = (Vec::new(), subject.in_model(TRAIN_CONFIG));
    for key in OF_TRAINING {
        let issue = changed(key, &|facts| Some(facts.train.at(key).clone()));
        findings.extend(issue.map(|issue| issue.judged(&config, Ok, Wrong)));
    }
    for key in OF_THE_OPTIMIZER.into_iter().filter(|key| *key != "lr" || subject.train["scheduler"].is_null()) {
        let issue = changed(key, &|facts| facts.groups().items().first()?.get(key).cloned());
        findings.extend(issue.map(|issue| issue.judged(subject.in_state(GROUPS), Ok, Wrong)));
    }
    let epsilon = changed("eps", &|facts| scaling::step(facts, 0)?["config"].get("eps").cloned());
    findings.extend(epsilon.map(|issue| issue.judged(subject.in_model(PREPROCESSOR), Wrong, Wrong)));
    for section in SECTIONS {
        let is_new = |key: &str| {
            twins.iter().all(|twin| twin.train[section].is_object() && twin.train[section].get(key).is_none())
        };
        let keys = subject.train[section].entries().iter().filter(|(key, _)| is_new(key));
        findings.extend(
            keys.map(|(key, _)| Issue::ConfigUnknownKey { key: format!("{section}.{key}") }.judged(&config, Ok, Error)),
        );
    }
    findings
}
