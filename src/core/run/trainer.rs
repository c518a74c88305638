//! Folders of other trainers: a Hugging Face `Trainer`'s, a model of transformers or PEFT, and TensorBoard event files.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::checkpoint::{File, Role, list_files};
use super::layout::{Layout, step_number};
use super::whole::Inspection;
use super::{GENERATION_CONFIG, POLICY_CONFIG, PREPROCESSOR, TRAIN_CONFIG};
use crate::core::error::Cause;
use crate::core::files::Look;
use crate::core::files::{self, Entry};
use crate::core::json::Json;
use crate::core::names::TRAINER_STATE;
use crate::core::weights::{ADAPTER, ADAPTER_CONFIG, SHARD_INDEX, WEIGHTS};

const PICKLED_INDEX: &str = "pytorch_model.bin.index.json";

pub fn step_of(name: &str) -> Option<u64> {
    step_number(name.strip_prefix("checkpoint-")?)
}

pub fn layout_of(folder: &Path, entries: &[Entry]) -> Option<Layout> {
    let has_events =
        |entries: &[Entry]| entries.iter().any(|entry| !entry.is_folder && entry.name.contains("tfevents"));
    // Keras puts the two halves of one run into these folders.
    let is_half = |entry: &&Entry| ["train", "validation", "val", "eval", "test"].contains(&entry.name.as_str());
    let is_saved = |entry: &Entry| {
        step_of(&entry.name).is_some()
            && [TRAINER_STATE, POLICY_CONFIG, ADAPTER_CONFIG].iter().any(|name| entry.path.join(name).is_there())
    };
    if entries.iter().any(|entry| entry.name == TRAINER_STATE || is_saved(entry)) {
        return Some(Layout::Trainer);
    }
    let is_logged = has_events(entries)
        || entries.iter().filter(is_half).any(|half| has_events(&files::list(&half.path).unwrap_or_default()));
    match (is_model(folder, entries), is_logged) {
        (true, true) => Some(Layout::Trainer),
        (true, false) => Some(Layout::Model),
        (false, true) => Some(Layout::Events),
        (false, false) => None,
    }
}

/// A config without weights is no model: it often lies beside a tokenizer. A broken one counts, to be reported.
pub fn is_model(folder: &Path, entries: &[Entry]) -> bool {
    let has = |name: &str| entries.iter().any(|entry| entry.name == name);
    if has(TRAIN_CONFIG) && has(PREPROCESSOR) {
        return false;
    }
    if has(ADAPTER_CONFIG) || has(ADAPTER) {
        return true;
    }
    if !entries.iter().any(|entry| !entry.is_folder && is_weights(&entry.name)) {
        return false;
    }
    match Json::read(&folder.join(POLICY_CONFIG)) {
        Ok(config) => config["model_type"].text().is_some() || !config["architectures"].items().is_empty(),
        Err(_) => has(GENERATION_CONFIG) || has("tokenizer_config.json"),
    }
}

pub fn is_weights(name: &str) -> bool {
    is_safetensors(name) || is_pickled(name)
}

fn is_safetensors(name: &str) -> bool {
    [WEIGHTS, ADAPTER, SHARD_INDEX].contains(&name) || (name.starts_with("model-0") && name.ends_with(".safetensors"))
}

fn is_pickled(name: &str) -> bool {
    (name.starts_with("pytorch_model") && !name.ends_with(".safetensors")) || name == "adapter_model.bin"
}

/// The files of a model that shares its folder with a run, without the logs that grow there.
pub fn model_files(folder: &Path) -> Vec<File> {
    let mut own = list_files(folder, 0);
    let is_log =
        |name: &str| name.contains("tfevents") || [".log", ".out", ".err"].iter().any(|end| name.ends_with(end));
    own.retain(|file| !is_log(&file.name));
    own
}

/// Requires the weights, and gives the model's type. A `Trainer` saves any module, also one without a config.
pub fn inspect(inspection: &mut Inspection<'_>, needs_config: bool) -> Option<String> {
    let has_any = |is_kind: fn(&str) -> bool| inspection.files.iter().any(|file| is_kind(&file.name));
    let has_safetensors = has_any(is_safetensors);
    if has_safetensors || !has_any(is_pickled) {
        inspection.weights("", &Json::Null);
    } else if inspection.has(PICKLED_INDEX) {
        for shard in inspection.shards(PICKLED_INDEX) {
            if !inspection.has(&shard) {
                inspection.lack(&shard, Role::Weights, Cause::NotFound);
            }
        }
    }
    if !has_safetensors {
        archives(inspection, |name| is_pickled(name) && name.ends_with(".bin"), Role::Weights);
    }
    let is_adapter = inspection.has(ADAPTER_CONFIG) || inspection.has(ADAPTER);
    if inspection.has(POLICY_CONFIG) || (needs_config && !is_adapter) {
        return inspection.json(POLICY_CONFIG, Role::PolicyConfig)["model_type"].text().map(str::to_owned);
    }
    let adapter = inspection.read_json(ADAPTER_CONFIG).ok()?;
    adapter["peft_type"].text().map(str::to_lowercase)
}

/// Requires the Trainer's state, and that the pickles of a resume are whole.
pub fn inspect_state(inspection: &mut Inspection<'_>) {
    inspection.json_with(TRAINER_STATE, "global_step", Role::TrainingState);
    let is_state = |name: &str| {
        ["optimizer", "scheduler", "scaler", "rng_state"].iter().any(|start| name.starts_with(start))
            && [".pt", ".pth"].iter().any(|ending| name.ends_with(ending))
    };
    archives(inspection, is_state, Role::TrainingState);
}

fn archives(inspection: &mut Inspection<'_>, is_wanted: impl Fn(&str) -> bool, role: Role) {
    let files = inspection.files;
    for file in files.iter().filter(|file| is_wanted(&file.name)) {
        if let Err(cause) = require_end(&inspection.folder.join(&file.name)) {
            inspection.lack(&file.name, role, cause);
        }
    }
}

/// `torch.save` writes a zip, which ends in a record of 22 bytes. Its older format is a pickle, without such a mark.
fn require_end(path: &Path) -> Result<(), Cause> {
    const END_RECORD: u64 = 22;
    /// The opcode that states a pickle's protocol.
    const PICKLE_START: u8 = 0x80;
    let start = files::head(path, 32).map_err(|error| error.cause)?;
    if start.is_empty() {
        return Err(Cause::Empty);
    } else if files::is_lfs_pointer(&start) {
        return Err(Cause::LfsPointer);
    } else if start[0] == PICKLE_START {
        return Ok(());
    } else if !start.starts_with(b"PK\x03\x04") {
        return Err(Cause::NotOfTorch);
    }
    let (mut file, size) = files::open(path).map_err(|error| error.cause)?;
    let mut mark = [0; 4];
    file.seek(SeekFrom::Start(size.saturating_sub(END_RECORD)))?;
    file.read_exact(&mut mark)?;
    if mark == *b"PK\x05\x06" { Ok(()) } else { Err(Cause::ArchiveCut) }
}
