//! What the rules know of a checkpoint. Each file is read once, and only if a rule asks.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use super::Checker;
use super::holdings::Holdings;
use super::scaling::{self, Scaling};
use super::surroundings::{Surroundings, Whereabouts};
use crate::core::episodes::Dataset;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::{Checkpoint, Config, EMA_FOLDER, POLICY_CONFIG, POSTPROCESSOR, PREPROCESSOR, Run, STATE_FOLDER};
use crate::core::weights::{ADAPTER_CONFIG, Model, Statistics};

pub const PROGRESS: &str = "training_step.json";
pub const GROUPS: &str = "optimizer_param_groups.json";
pub const OPTIMIZER: &str = "optimizer_state.safetensors";

pub struct Facts<'a> {
    pub checkpoint: &'a Checkpoint,
    /// `train_config.json`, or null.
    pub train: &'a Json,
    surroundings: &'a Surroundings<'a>,
    policy: OnceCell<Json>,
    pipelines: OnceCell<[Json; 2]>,
    progress: OnceCell<Json>,
    groups: OnceCell<Json>,
    model: OnceCell<Option<Arc<Model>>>,
    averaged: OnceCell<Option<Arc<Model>>>,
    optimizer: OnceCell<Option<Arc<Model>>>,
    base: OnceCell<Option<Whereabouts<Arc<Model>>>>,
    scalings: OnceCell<Vec<Scaling>>,
    holdings: OnceCell<Holdings>,
}

/// A file that cannot be read is null or nothing here; the rule for files reports it.
impl<'a> Facts<'a> {
    pub fn new(checkpoint: &'a Checkpoint, surroundings: &'a Surroundings<'a>) -> Self {
        let (policy, pipelines, progress, groups, model, averaged, optimizer, base, scalings) = Default::default();
        let train = checkpoint.config.as_ref().map_or(&Json::Null, Config::json);
        Self {
            checkpoint,
            train,
            surroundings,
            policy,
            pipelines,
            progress,
            groups,
            model,
            averaged,
            optimizer,
            base,
            scalings,
            holdings: OnceCell::new(),
        }
    }

    pub fn in_model(&self, name: &str) -> PathBuf {
        self.checkpoint.model_folder.join(name)
    }

    pub fn in_state(&self, name: &str) -> PathBuf {
        self.checkpoint.path.join(STATE_FOLDER).join(name)
    }

    pub fn release(&self) -> Option<Release> {
        Release::of(self.train)
    }

    /// `config.json`, which inference goes by.
    pub fn policy(&self) -> &Json {
        self.policy.get_or_init(|| Json::read(&self.in_model(POLICY_CONFIG)).unwrap_or_default())
    }

    /// The policy that a resume builds.
    pub fn resumed_policy(&self) -> &Json {
        &self.train["policy"]
    }

    /// The policy as it was trained.
    pub fn trained_policy(&self) -> &Json {
        Some(&self.train["policy"])
            .filter(|policy| policy.get("input_features").is_some())
            .unwrap_or_else(|| self.policy())
    }

    /// The preprocessor and the postprocessor.
    pub fn pipelines(&self) -> &[Json; 2] {
        self.pipelines.get_or_init(|| {
            [PREPROCESSOR, POSTPROCESSOR].map(|name| Json::read(&self.in_model(name)).unwrap_or_default())
        })
    }

    pub fn progress(&self) -> &Json {
        self.progress.get_or_init(|| Json::read(&self.in_state(PROGRESS)).unwrap_or_default())
    }

    pub fn groups(&self) -> &Json {
        self.groups.get_or_init(|| Json::read(&self.in_state(GROUPS)).unwrap_or_default())
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        self.model.get_or_init(|| Model::in_folder(&self.checkpoint.model_folder).ok()).as_ref()
    }

    pub fn averaged(&self) -> Option<&Arc<Model>> {
        self.averaged.get_or_init(|| Model::in_folder(&self.checkpoint.path.join(EMA_FOLDER)).ok()).as_ref()
    }

    pub fn optimizer(&self) -> Option<&Arc<Model>> {
        self.optimizer.get_or_init(|| Model::open(&self.in_state(OPTIMIZER)).ok()).as_ref()
    }

    /// The model that an adapter is laid over.
    pub fn base(&self) -> Option<&Whereabouts<Arc<Model>>> {
        let find = || {
            let path = self.model().filter(|model| model.is_adapter()).map(|_| self.in_model(ADAPTER_CONFIG))?;
            Some(self.surroundings.base_model(&Json::read(&path).ok()?, &path, self.train))
        };
        self.base.get_or_init(find).as_ref()
    }

    /// The weights that fill the whole model: the checkpoint's own, or its adapter's base.
    pub fn full_weights(&self) -> Option<&Arc<Model>> {
        let weights = if self.model()?.is_adapter() { self.base()?.found()? } else { self.model()? };
        (!weights.is_adapter()).then_some(weights)
    }

    pub fn holdings(&self) -> &Holdings {
        self.holdings.get_or_init(|| Holdings::of(self))
    }

    pub fn scalings(&self) -> &[Scaling] {
        self.scalings.get_or_init(|| scaling::all(self))
    }

    /// Before 0.6.1 a resume takes the statistics from the dataset again.
    pub fn resume_keeps_statistics(&self) -> bool {
        self.release().is_none_or(|release| release >= Release::V0_6_1)
    }

    /// Policies that pad their state and action take narrower ones than their features say.
    pub fn padded_width(&self, kind: &str) -> Option<u64> {
        self.trained_policy()[if kind == "ACTION" { "max_action_dim" } else { "max_state_dim" }].count()
    }
}

/// A checkpoint to judge, with all that helps to know what it should hold.
pub struct Subject<'a> {
    pub own: &'a Facts<'a>,
    pub neighbours: Vec<&'a Facts<'a>>,
    pub run: &'a Run,
    pub surroundings: &'a Surroundings<'a>,
    pub checker: &'a Checker,
    /// Set if whole files may be read.
    pub scan: Option<&'a Job>,
}

impl<'a> Deref for Subject<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        self.own
    }
}

impl<'a> Subject<'a> {
    /// The neighbours of the same launch, which wrote the same settings and statistics.
    pub fn twins(&self) -> impl Iterator<Item = &'a Facts<'a>> {
        let is_twin = |other: &&Facts<'_>| {
            self.train.is_null() || ["resume", "checkpoint_path"].iter().all(|key| other.train[key] == self.train[key])
        };
        self.neighbours.iter().copied().filter(is_twin)
    }

    /// The figures of a model, once another rule has had it scanned.
    pub fn statistics(&self, model: &Model) -> Option<Arc<Statistics>> {
        self.checker.scans.known(model)
    }

    pub fn dataset(&self) -> Option<&Dataset> {
        self.surroundings.dataset()?.found()
    }

    /// The dataset's feature that the policy gets as `name`.
    pub fn fed(&self, name: &str) -> Option<&crate::core::episodes::Feature> {
        let renamed = |own: &str| self.train["rename_map"][own].text().unwrap_or(own) == name;
        self.dataset()?.features.iter().find(|feature| renamed(&feature.name))
    }
}

pub fn shape_of(feature: &Json) -> Vec<u64> {
    feature["shape"].items().iter().filter_map(Json::count).collect()
}

/// A policy's inputs, then its outputs.
pub fn features(policy: &Json) -> impl Iterator<Item = &(String, Json)> {
    policy["input_features"].entries().iter().chain(policy["output_features"].entries())
}
