//! One rule for each kind of fault. A new one is a file here and a line in a table below.

mod accepted;
mod adapter;
mod base_model;
mod configs;
mod dataset;
mod dataset_audit;
mod dataset_loading;
mod dataset_statistics;
mod degraded;
pub(super) mod files;
mod last;
mod launch;
mod modes;
pub(super) mod non_finite;
mod processor_settings;
mod processors;
pub(super) mod references;
mod runaway;
mod source;
mod state_keys;
mod statistics;
mod statistics_agree;
mod tensor_witnesses;
pub(super) mod tensors;
pub(super) mod tokenizer;
mod training_state;
pub(super) mod transformers;

use super::Finding;
use super::facts::Subject;
use crate::core::run::Layout;

type Rule = fn(&Subject<'_>) -> Vec<Finding>;

const FOR_ANY_TRAINER: &[Rule] = &[
    files::check,
    tensors::check,
    non_finite::check,
    degraded::check,
    base_model::check,
    tokenizer::check,
    runaway::check,
];
const FOR_LEROBOT: &[Rule] = &[
    files::check_marks,
    accepted::check,
    configs::check,
    launch::check,
    processors::check,
    processor_settings::check,
    modes::check,
    references::check,
    statistics::check,
    statistics_agree::check,
    dataset::check,
    dataset::check_pointed,
    dataset::check_side_files,
    training_state::check,
    state_keys::check,
    adapter::check,
    last::check,
];

pub fn apply(subject: &Subject<'_>) -> Vec<Finding> {
    let particular: &[Rule] = match subject.run.layout {
        Layout::Trainer | Layout::Model => &[training_state::check_trainer, transformers::check],
        Layout::Weights => &[files::check_lone_weights],
        _ => FOR_LEROBOT,
    };
    let mut findings: Vec<_> = FOR_ANY_TRAINER.iter().chain(particular).flat_map(|rule| rule(subject)).collect();
    let of_source = source::check(subject, &findings);
    findings.extend(of_source);
    findings
}
