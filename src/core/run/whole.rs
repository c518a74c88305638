//! What a finished LeRobot save holds, and which of it a checkpoint lacks.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::checkpoint::{File, FileProblem, Role};
use super::{EMA_FOLDER, POLICY_CONFIG, POSTPROCESSOR, PREPROCESSOR, STATE_FOLDER, TRAIN_CONFIG};
use crate::core::error::Cause;
use crate::core::files;
use crate::core::json::{self, Json};
use crate::core::weights::{ADAPTER, ADAPTER_CONFIG, Header, SHARD_INDEX, WEIGHTS};

/// The reinforcement learners and reward models are saved without processors.
const WITHOUT_PROCESSORS: [&str; 3] = ["sac", "gaussian_actor", "reward_classifier"];

/// The last content seen under each file name. A run's checkpoints mostly repeat it, which saves parsing.
#[derive(Default)]
pub(super) struct Seen {
    json: HashMap<String, (Vec<u8>, Arc<Json>)>,
    headers: HashMap<String, (Vec<u8>, Header)>,
    parameters: Arc<Json>,
}

pub(super) struct Inspection<'a> {
    pub folder: &'a Path,
    pub files: &'a [File],
    pub seen: &'a mut Seen,
    pub gaps: Vec<FileProblem>,
}

impl Inspection<'_> {
    /// Requires a model under `prefix`, and gives its `config.json`.
    pub fn model(&mut self, prefix: &str, train_config: &Json) -> Arc<Json> {
        let policy = self.json(&format!("{prefix}{POLICY_CONFIG}"), Role::PolicyConfig);
        self.weights(prefix, train_config);
        let kind = policy["type"].text().or(train_config.at("policy.type").text());
        let since_0_4 = ["checkpoint_path", "rename_map"].iter().any(|key| train_config.get(key).is_some())
            || (train_config.is_null() && policy.get("pretrained_path").is_some());
        let expected = since_0_4 && !kind.is_some_and(|kind| WITHOUT_PROCESSORS.contains(&kind));
        if expected || self.has_under(&format!("{prefix}policy_p")) {
            self.processor(prefix, PREPROCESSOR);
            self.processor(prefix, POSTPROCESSOR);
        }
        policy
    }

    pub fn weights(&mut self, prefix: &str, train_config: &Json) {
        let named = |name: &str| format!("{prefix}{name}");
        let format = train_config["checkpoint_format"].text().unwrap_or_default();
        if format.contains("dcp") {
            self.distributed(&named("pytorch_model_fsdp_0/"), Role::Weights);
        }
        let adapted = self.has(&named(ADAPTER)) || self.has(&named(ADAPTER_CONFIG)) || train_config["peft"].is_object();
        if format == "dcp" {
        } else if self.has(&named(WEIGHTS)) {
            self.tensors(&named(WEIGHTS), Role::Weights);
        } else if adapted {
            self.tensors(&named(ADAPTER), Role::Weights);
            self.json(&named(ADAPTER_CONFIG), Role::Weights);
        } else if self.has(&named(SHARD_INDEX)) || self.has_under(&named("model-0")) {
            for shard in self.shards(&named(SHARD_INDEX)) {
                self.tensors(&named(&shard), Role::Weights);
            }
        } else {
            self.lack(&named(WEIGHTS), Role::Weights, Cause::NotFound);
        }
    }

    /// Requires an index of shards, and gives their names.
    pub fn shards(&mut self, index: &str) -> BTreeSet<String> {
        let content = self.json_with(index, "weight_map", Role::Weights);
        content["weight_map"].entries().iter().filter_map(|(_, file)| file.text()).map(str::to_owned).collect()
    }

    fn processor(&mut self, prefix: &str, name: &str) {
        let pipeline = self.json(&format!("{prefix}{name}"), Role::Processor);
        for step in pipeline["steps"].items() {
            if let Some(state_file) = step["state_file"].text() {
                self.tensors(&format!("{prefix}{state_file}"), Role::Processor);
            }
            for artifact in step["artifacts"].entries().iter().filter_map(|(_, path)| path.text()) {
                let name = format!("{prefix}{artifact}");
                if !self.has(&name) && !self.has_under(&format!("{name}/")) {
                    self.lack(&name, Role::Processor, Cause::NotFound);
                }
            }
        }
    }

    /// Requires what a resume reads beside the model.
    pub fn training_state(&mut self, train_config: &Json) {
        let named = |name: &str| format!("{STATE_FOLDER}/{name}");
        let averaged = train_config["ema"].is_object() && train_config.at("ema.enable").flag() != Some(false);
        if averaged {
            self.averaged_model(train_config);
        }
        if !self.has_under(&named("")) {
            return self.lack(STATE_FOLDER, Role::TrainingState, Cause::NotFound);
        }
        self.json(&named("training_step.json"), Role::TrainingState);
        self.tensors(&named("rng_state.safetensors"), Role::TrainingState);
        self.optimizers();
        if train_config["scheduler"].is_object() {
            self.json(&named("scheduler_state.json"), Role::TrainingState);
        }
        // A resume does without the loss scaler's state, but not with a broken one.
        if self.has(&named("scaler_state.json")) {
            self.json(&named("scaler_state.json"), Role::TrainingState);
        }
        if averaged && self.has_under(&named("ema_state/")) {
            self.distributed(&named("ema_state/"), Role::EmaState);
        } else if averaged {
            self.tensors(&named("ema_state.safetensors"), Role::EmaState);
        }
    }

    fn averaged_model(&mut self, train_config: &Json) {
        let prefix = format!("{EMA_FOLDER}/");
        if !self.has_under(&prefix) {
            return self.lack(EMA_FOLDER, Role::EmaModel, Cause::NotFound);
        }
        let before = self.gaps.len();
        self.model(&prefix, train_config);
        for gap in self.gaps[before..].iter_mut() {
            gap.role = Role::EmaModel;
        }
    }

    /// One optimizer, one in each subfolder (reinforcement learning), or a sharded one.
    fn optimizers(&mut self) {
        let sharded = format!("{STATE_FOLDER}/optimizer_0/");
        if self.has_under(&sharded) {
            return self.distributed(&sharded, Role::TrainingState);
        }
        let mut folders: BTreeSet<_> = (self.files.iter().filter_map(|file| file.name.rsplit_once('/')))
            .filter(|(folder, name)| folder.starts_with(STATE_FOLDER) && name.starts_with("optimizer_"))
            .map(|(folder, _)| folder)
            .collect();
        if folders.is_empty() {
            folders.insert(STATE_FOLDER);
        }
        for folder in folders {
            self.tensors(&format!("{folder}/optimizer_state.safetensors"), Role::TrainingState);
            self.json(&format!("{folder}/optimizer_param_groups.json"), Role::TrainingState);
        }
    }

    /// PyTorch writes a distributed checkpoint's `.metadata` after all its shards.
    fn distributed(&mut self, folder: &str, role: Role) {
        let metadata = format!("{folder}.metadata");
        if !self.has(&metadata) {
            self.lack(&metadata, role, Cause::NotFound);
        }
    }

    /// The `train_config.json` under `prefix`, if there is such a file.
    pub fn train_config(&mut self, prefix: &str) -> Option<Result<Arc<Json>, Cause>> {
        let name = format!("{prefix}{TRAIN_CONFIG}");
        self.has(&name).then(|| self.read_json(&name))
    }

    /// Requires a JSON file, and gives its content or null.
    pub fn json(&mut self, name: &str, role: Role) -> Arc<Json> {
        self.read_json(name).unwrap_or_else(|cause| {
            self.lack(name, role, cause);
            Arc::default()
        })
    }

    /// The same for a file that is of no use without `key`.
    pub fn json_with(&mut self, name: &str, key: &str, role: Role) -> Arc<Json> {
        let problems_before = self.gaps.len();
        let content = self.json(name, role);
        if self.gaps.len() == problems_before && content[key].is_null() {
            self.lack(name, role, Cause::MissingKey { key: key.into() });
        }
        content
    }

    /// One copy serves all checkpoints that have the same parameters.
    pub fn shared(&mut self, parameters: Json) -> Arc<Json> {
        if *self.seen.parameters != parameters {
            self.seen.parameters = Arc::new(parameters);
        }
        self.seen.parameters.clone()
    }

    pub fn read_json(&mut self, name: &str) -> Result<Arc<Json>, Cause> {
        let bytes = files::read(&self.folder.join(name), json::SIZE_LIMIT).map_err(|error| error.cause)?;
        if let Some((_, json)) = self.seen.json.get(name).filter(|(known, _)| *known == bytes) {
            return Ok(json.clone());
        }
        let json = Arc::new(Json::parse(&files::text(&bytes))?);
        self.seen.json.insert(name.to_owned(), (bytes, json.clone()));
        Ok(json)
    }

    fn tensors(&mut self, name: &str, role: Role) {
        if let Err(cause) = self.read_tensors(name) {
            self.lack(name, role, cause);
        }
    }

    fn read_tensors(&mut self, name: &str) -> Result<(), Cause> {
        let (raw, size) = Header::read_raw(&self.folder.join(name)).map_err(|error| error.cause)?;
        if let Some((_, header)) = self.seen.headers.get(name).filter(|(known, _)| *known == raw) {
            return header.fits(size);
        }
        let header = Header::parse(&raw)?;
        let outcome = header.fits(size);
        self.seen.headers.insert(name.to_owned(), (raw, header));
        outcome
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name == name)
    }

    pub fn has_under(&self, prefix: &str) -> bool {
        self.files.iter().any(|file| file.name.starts_with(prefix))
    }

    pub fn lack(&mut self, file: &str, role: Role, cause: Cause) {
        // A folder that we may not list looks empty.
        let is_hidden = || fs::read_dir(self.folder.join(file)).is_err_and(|error| Cause::from(error) == Cause::Denied);
        let cause = if cause == Cause::NotFound && is_hidden() { Cause::Denied } else { cause };
        self.gaps.push(FileProblem { file: file.to_owned(), role, cause });
    }
}
