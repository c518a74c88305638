//! What a verdict rests on, and what could not be looked at.

use super::facts::Subject;
use super::rules::{self, transformers::ends};
use crate::core::coded::coded;
use crate::core::metrics::LossAtSave;
use crate::core::run::Layout;

coded! {
    /// Something that was checked, whatever came of it.
    Evidence, "evidence_" {
        Files { count: usize } = "files",
        Release { release: String } = "release",
        SecondConfig = "second_config",
        Tensors { count: usize } = "tensors",
        Values { count: u64 } = "values",
        Normalization { count: usize } = "normalization",
        Vocabulary { tokens: u64 } = "vocabulary",
        EndToken { token: String } = "end_token",
        Adapter = "adapter",
        Loss = "loss",
        Growth = "growth",
        Neighbours { count: usize } = "neighbours",
        TrainingState = "training_state",
        Dataset { episodes: u64 } = "dataset",
    }
}

coded! {
    /// Something that the files at hand do not tell.
    Unchecked, "unchecked_" {
        Release = "release",
        NewKeys = "new_keys",
        Settings = "settings",
        Tensors = "tensors",
        Values = "values",
        Loss = "loss",
        Dataset = "dataset",
        Frames = "frames",
        Download { name: String } = "download",
        EndLearnt = "end_learnt",
        Skill = "skill",
    }
}

pub fn of(subject: &Subject<'_>, has_values: bool, has_audit: bool) -> (Vec<Evidence>, Vec<Unchecked>) {
    let mut checked = Vec::new();
    let mut unchecked = Vec::new();
    if subject.run.layout != Layout::Weights {
        checked.push(Evidence::Files { count: subject.checkpoint.files.len() });
    }
    let is_lerobot = !matches!(subject.run.layout, Layout::Trainer | Layout::Model | Layout::Weights);
    if is_lerobot {
        of_configs(subject, &mut checked, &mut unchecked);
    }
    match subject.model() {
        Some(model) if rules::tensors::is_held_to_config(subject) => {
            checked.push(Evidence::Tensors { count: model.tensors.len() });
        }
        _ => unchecked.push(Unchecked::Tensors),
    }
    match subject.model() {
        Some(model) if has_values => checked.push(Evidence::Values { count: model.elements() }),
        _ => unchecked.push(Unchecked::Values),
    }
    of_transformers(subject, &mut checked, &mut unchecked);
    if subject.loss_at_save() == LossAtSave::Unlogged {
        unchecked.push(Unchecked::Loss);
        if subject.model().is_some() && has_values && (is_lerobot || !subject.neighbours.is_empty()) {
            checked.push(Evidence::Growth);
        }
    } else {
        checked.push(Evidence::Loss);
    }
    if !subject.neighbours.is_empty() {
        checked.push(Evidence::Neighbours { count: subject.neighbours.len() });
    }
    if is_lerobot && subject.checkpoint.resumable {
        checked.push(Evidence::TrainingState);
        match subject.dataset() {
            Some(dataset) if has_audit => checked.push(Evidence::Dataset { episodes: dataset.episode_count }),
            Some(_) => unchecked.push(Unchecked::Frames),
            None => unchecked.push(Unchecked::Dataset),
        }
    }
    unchecked.push(Unchecked::Skill);
    (checked, unchecked)
}

fn of_transformers(subject: &Subject<'_>, checked: &mut Vec<Evidence>, unchecked: &mut Vec<Unchecked>) {
    let Some(pretrained) = subject.pretrained() else { return };
    if pretrained.adapter["peft_type"].text() == Some("LORA")
        && subject.base().is_some_and(|base| base.found().is_some())
    {
        checked.push(Evidence::Adapter);
    }
    let Some((_, Ok(extent))) = rules::tokenizer::measured(subject) else { return };
    if rules::tokenizer::embedding(subject).is_some() {
        checked.push(Evidence::Vocabulary { tokens: extent.rows });
    }
    let Some(end) = ends::compared(pretrained, &extent) else { return };
    checked.push(Evidence::EndToken { token: end.text.clone() });
    if extent.padding.as_ref() == Some(end) && ends::is_fine_tuned(subject) {
        unchecked.push(Unchecked::EndLearnt);
    }
}

fn of_configs(subject: &Subject<'_>, checked: &mut Vec<Evidence>, unchecked: &mut Vec<Unchecked>) {
    match subject.origin() {
        Some(origin) if origin.oldest == origin.newest => {
            checked.push(Evidence::Release { release: origin.newest.to_string() });
        }
        Some(origin) => checked.push(Evidence::Release { release: format!("{}–{}", origin.oldest, origin.newest) }),
        None => unchecked.push(Unchecked::Release),
    }
    if subject.origin().is_some_and(|origin| origin.looks_newer) {
        unchecked.push(Unchecked::NewKeys);
    }
    if subject.resumed_policy().is_object() && subject.policy().is_object() {
        checked.push(Evidence::SecondConfig);
    } else {
        unchecked.push(Unchecked::Settings);
    }
    let mut features: Vec<_> = subject.scalings().iter().map(|scaling| &scaling.feature).collect();
    features.sort();
    features.dedup();
    if !features.is_empty() {
        checked.push(Evidence::Normalization { count: features.len() });
    }
    unchecked.extend(rules::references::to_download(subject).into_iter().map(|name| Unchecked::Download { name }));
}
