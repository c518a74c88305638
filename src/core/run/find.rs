//! Telling a run's folder from any other, and finding the run that a path lies in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::layout::{Layout, step_number};
use super::{CHECKPOINTS, LAST, MODEL_FOLDER, POLICY_CONFIG, PREPROCESSOR, STATE_FOLDER, TRAIN_CONFIG};
use crate::core::files::Look;
use crate::core::files::{self, Entry};
use crate::core::json::Json;

/// The folder to search for a path that the user gave, and what the path selects in it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct SearchRoot {
    pub folder: PathBuf,
    /// A path inside the checkpoint, for [`super::Run::resolve`].
    pub checkpoint: Option<PathBuf>,
    /// Set when the path is known to lie in a run.
    pub layout: Option<Layout>,
}

pub fn layout_of(folder: &Path, entries: &[Entry]) -> Option<Layout> {
    let has = |name: &str| entries.iter().any(|entry| entry.name == name);
    if has(CHECKPOINTS) && holds_steps(&folder.join(CHECKPOINTS)) {
        Some(Layout::Steps)
    } else if has(MODEL_FOLDER) && is_lone_step(folder, entries) && is_model(&folder.join(MODEL_FOLDER)) {
        Some(Layout::LoneStep)
    } else if [TRAIN_CONFIG, POLICY_CONFIG, PREPROCESSOR].into_iter().any(has) && is_model(folder) {
        Some(Layout::Flat)
    } else {
        super::trainer::layout_of(folder, entries)
    }
}

pub fn locate(path: &Path) -> SearchRoot {
    let mut path = files::absolute(path);
    // A link to a step folder, kept elsewhere as a shortcut, stands for that folder.
    if path.is_a_link()
        && path.is_a_folder()
        && files::name(&path) != LAST
        && step_number(&files::name(&path)).is_none()
    {
        path = Some(files::real(&path)).filter(|real| step_folder_of(real).is_some()).unwrap_or(path);
    }
    if let Some((run, _)) = step_folder_of(&path) {
        return SearchRoot { folder: run.to_owned(), checkpoint: Some(path.clone()), layout: Some(Layout::Steps) };
    }
    let layout = |folder: &Path| layout_of(folder, &files::list(folder).ok()?);
    let own = if path.is_a_file() { path.parent().unwrap_or(&path) } else { &path };
    for folder in own.ancestors() {
        let is_of_a_step =
            || folder.ends_with(MODEL_FOLDER) && folder.parent().and_then(layout) == Some(Layout::LoneStep);
        let lies_in_a_part = || own.strip_prefix(folder).is_ok_and(|inner| inner.iter().take(1).all(is_part_of_step));
        match layout(folder) {
            Some(Layout::Flat) if is_of_a_step() => {}
            Some(Layout::LoneStep) if !lies_in_a_part() => {}
            Some(Layout::Trainer | Layout::Model)
                if super::trainer::step_of(&files::name(folder)).is_some()
                    && folder.parent().and_then(layout) == Some(Layout::Trainer) =>
            {
                return SearchRoot {
                    folder: folder.parent().unwrap_or(folder).to_owned(),
                    checkpoint: Some(folder.to_owned()),
                    layout: Some(Layout::Trainer),
                };
            }
            Some(Layout::Events | Layout::Trainer | Layout::Model) if folder != own => {}
            // Other things live below a folder that merely has a config in it.
            Some(Layout::Flat) if folder != own && !own.ends_with("tokenizer") => {}
            Some(layout) => return SearchRoot { folder: folder.to_owned(), checkpoint: None, layout: Some(layout) },
            None => {}
        }
    }
    let named_config = path.is_a_file() && files::name(&path) == TRAIN_CONFIG;
    let root = if named_config { own.to_owned() } else { path.clone() };
    SearchRoot { folder: root, checkpoint: None, layout: named_config.then_some(Layout::Flat) }
}

/// A `pretrained_model` that was copied in among other things, as into `Downloads`, does not make all that a step.
fn is_lone_step(folder: &Path, entries: &[Entry]) -> bool {
    let is_foreign = |entry: &Entry| {
        let could_be_a_model = entry.is_folder || files::extension(&entry.path) == "safetensors";
        could_be_a_model && !entry.name.starts_with('.') && !is_part_of_step(entry.name.as_ref())
    };
    step_number(&files::name(folder)).is_some()
        || entries.iter().any(|entry| entry.name == STATE_FOLDER)
        || !entries.iter().any(is_foreign)
}

/// The model, an averaged or converted one, or the training state.
fn is_part_of_step(name: &OsStr) -> bool {
    name == STATE_FOLDER || name.to_string_lossy().starts_with(MODEL_FOLDER)
}

/// The run and the step folder that `path` lies in.
fn step_folder_of(path: &Path) -> Option<(&Path, &Path)> {
    path.ancestors().find_map(|folder| {
        let checkpoints = folder.parent().filter(|parent| parent.ends_with(CHECKPOINTS))?;
        (folder.is_a_folder() && is_step_folder(folder) && holds_steps(checkpoints))
            .then_some((checkpoints.parent()?, folder))
    })
}

pub(super) fn is_step_folder(folder: &Path) -> bool {
    step_number(&files::name(folder)).is_some() || has_saved_parts(folder)
}

fn has_saved_parts(folder: &Path) -> bool {
    folder.join(MODEL_FOLDER).is_a_folder() || folder.join(STATE_FOLDER).is_a_folder()
}

/// Other trainers number their folders too, so one must look like LeRobot's, or be a save that has just begun.
fn holds_steps(checkpoints: &Path) -> bool {
    let just_begun = |entry: &Entry| {
        step_number(&entry.name).is_some() && files::list(&entry.path).is_ok_and(|inside| inside.is_empty())
    };
    (files::list(checkpoints).unwrap_or_default().iter())
        .any(|entry| entry.is_folder && (has_saved_parts(&entry.path) || just_begun(entry)))
}

/// Unrelated projects use the same file names, so the keys decide. A broken config counts, to be reported.
fn is_model(folder: &Path) -> bool {
    let train_config = folder.join(TRAIN_CONFIG);
    let trains_a_policy = |config: Json| {
        let telling = ["policy.type", "dataset.repo_id", "reward_model.type", "save_freq"];
        config.entries().is_empty() || telling.iter().any(|key| !config.at(key).is_null())
    };
    let is_policy = |config: Json| {
        // Saved with the wrong version of draccus, it has no type.
        let has = |key: &str| config.get(key).is_some();
        let is_typed = config["type"].text().is_some() && (has("input_features") || has("n_obs_steps"));
        is_typed || (has("input_features") && has("output_features") && has("n_obs_steps"))
    };
    (train_config.is_there() && Json::read(&train_config).map_or(true, trains_a_policy))
        || Json::read(&folder.join(POLICY_CONFIG)).is_ok_and(is_policy)
        || (folder.join(PREPROCESSOR).is_a_file()
            && ["model.safetensors", POLICY_CONFIG].iter().any(|name| folder.join(name).is_there()))
}
