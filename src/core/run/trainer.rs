//! Folders of other trainers: a Hugging Face `Trainer`'s, and TensorBoard event files.

use super::checkpoint::Role;
use super::layout::{Layout, step_number};
use super::whole::Inspection;
use crate::core::files::Look;
use crate::core::files::{self, Entry};
use crate::core::json::Json;
use crate::core::names::TRAINER_STATE;

pub fn step_of(name: &str) -> Option<u64> {
    step_number(name.strip_prefix("checkpoint-")?)
}

pub fn layout_of(entries: &[Entry]) -> Option<Layout> {
    let has_events =
        |entries: &[Entry]| entries.iter().any(|entry| !entry.is_folder && entry.name.contains("tfevents"));
    // Keras puts the two halves of one run into these folders.
    let is_half = |entry: &&Entry| ["train", "validation", "val", "eval", "test"].contains(&entry.name.as_str());
    let is_saved = |entry: &Entry| {
        step_of(&entry.name).is_some()
            && [TRAINER_STATE, "config.json", "adapter_config.json"].iter().any(|name| entry.path.join(name).is_there())
    };
    if entries.iter().any(|entry| entry.name == TRAINER_STATE || is_saved(entry)) {
        Some(Layout::Trainer)
    } else {
        (has_events(entries)
            || entries.iter().filter(is_half).any(|half| has_events(&files::list(&half.path).unwrap_or_default())))
        .then_some(Layout::Events)
    }
}

/// Requires weights and the Trainer's state, and gives the model's type.
pub fn inspect(inspection: &mut Inspection<'_>) -> Option<String> {
    if !inspection.has_under("pytorch_model") && !inspection.has("adapter_model.bin") {
        inspection.weights("", &Json::Null);
    }
    inspection.json(TRAINER_STATE, Role::TrainingState);
    let config = inspection.has("config.json").then(|| inspection.json("config.json", Role::PolicyConfig))?;
    config["model_type"].text().map(str::to_owned)
}
