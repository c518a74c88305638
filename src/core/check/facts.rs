//! What the rules know of a checkpoint. Each file is read once, and only if a rule asks.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use super::dependencies::{DatasetAvailability, Dependencies};
use super::holdings::{Holding, Holdings};
use super::pretrained::Pretrained;
use super::provenance::Provenance;
use super::recording::Recording;
use super::scaling::{self, Scaling};
use super::witnesses::is_same_launch;
use super::{Checker, Finding, Issue, Verdict};
use crate::core::episodes::Dataset;
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::metrics::LossAtSave;
use crate::core::release::{Origin, Release};
use crate::core::run::{
    Checkpoint, Config, EMA_FOLDER, POLICY_CONFIG, POSTPROCESSOR, PREPROCESSOR, Run, STATE_FOLDER, TRAIN_CONFIG,
};
use crate::core::weights::{ADAPTER_CONFIG, Model, Statistics};

pub const PROGRESS: &str = "training_step.json";
pub const GROUPS: &str = "optimizer_param_groups.json";
pub const OPTIMIZER: &str = "optimizer_state.safetensors";

/// The two files that describe a policy.
#[derive(Clone, Copy, PartialEq)]
pub enum ConfigFile {
    /// `config.json`, which inference goes by.
    Policy,
    /// `train_config.json`, which a resume goes by.
    Train,
}

/// The two processors.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Pre,
    Post,
}

impl ConfigFile {
    pub const BOTH: [Self; 2] = [Self::Policy, Self::Train];

    pub fn policy<'a>(self, facts: &'a Facts<'_>) -> &'a Json {
        match self {
            Self::Policy => facts.policy(),
            Self::Train => facts.resumed_policy(),
        }
    }

    pub fn other(self) -> Self {
        if self == Self::Policy { Self::Train } else { Self::Policy }
    }

    /// A policy's key, as it is named in this file.
    pub fn key(self, key: &str) -> String {
        if self == Self::Policy { key.to_owned() } else { format!("policy.{key}") }
    }

    /// A finding whose verdict falls on whatever reads this file.
    pub fn finding(self, facts: &Facts<'_>, issue: Issue, verdict: Verdict) -> Finding {
        match self {
            Self::Policy => issue.judged(facts.in_model(POLICY_CONFIG), verdict, Verdict::Ok),
            Self::Train => {
                issue.judged(facts.in_model(TRAIN_CONFIG), Verdict::Ok, verdict.when(facts.checkpoint.resumable))
            }
        }
    }
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Pre, Self::Post];

    pub fn file(self) -> &'static str {
        if self == Self::Pre { PREPROCESSOR } else { POSTPROCESSOR }
    }

    /// The name of its step that scales.
    pub fn normalizer(self) -> &'static str {
        if self == Self::Pre { "normalizer_processor" } else { "unnormalizer_processor" }
    }

    /// Training loads the postprocessor, but never applies it.
    pub fn if_trained_with(self, verdict: Verdict) -> Verdict {
        verdict.when(self == Self::Pre)
    }
}

/// A step's registered name, or else the path of its class.
pub fn step_name(step: &Json) -> Option<&str> {
    step["registry_name"].text().or(step["class"].text())
}

pub struct Facts<'a> {
    pub checkpoint: &'a Checkpoint,
    /// `train_config.json`, or null.
    pub train: &'a Json,
    dependencies: &'a Dependencies<'a>,
    origin: OnceCell<Option<Origin>>,
    saved_policy: OnceCell<Json>,
    policy: OnceCell<Json>,
    resumed_policy: OnceCell<Json>,
    pipelines: OnceCell<[Json; 2]>,
    progress: OnceCell<Json>,
    groups: OnceCell<Json>,
    model: OnceCell<Option<Arc<Model>>>,
    averaged: OnceCell<Option<Arc<Model>>>,
    optimizer: OnceCell<Option<Arc<Model>>>,
    base: OnceCell<Option<DatasetAvailability<Arc<Model>>>>,
    /// Filled by [`Self::scalings`].
    pub(super) scalings: OnceCell<Vec<Scaling>>,
    holdings: OnceCell<Holdings>,
    pretrained: OnceCell<Pretrained>,
    provenance: OnceCell<Option<Result<Provenance, Issue>>>,
}

/// A file that cannot be read is null or nothing here; the rule for files reports it.
impl<'a> Facts<'a> {
    pub fn new(checkpoint: &'a Checkpoint, dependencies: &'a Dependencies<'a>) -> Self {
        Self {
            checkpoint,
            train: checkpoint.config.as_ref().map_or(&Json::Null, Config::json),
            dependencies,
            origin: OnceCell::new(),
            saved_policy: OnceCell::new(),
            policy: OnceCell::new(),
            resumed_policy: OnceCell::new(),
            pipelines: OnceCell::new(),
            progress: OnceCell::new(),
            groups: OnceCell::new(),
            model: OnceCell::new(),
            averaged: OnceCell::new(),
            optimizer: OnceCell::new(),
            base: OnceCell::new(),
            scalings: OnceCell::new(),
            holdings: OnceCell::new(),
            pretrained: OnceCell::new(),
            provenance: OnceCell::new(),
        }
    }

    pub fn in_model(&self, name: &str) -> PathBuf {
        self.checkpoint.model_folder.join(name)
    }

    pub fn in_state(&self, name: &str) -> PathBuf {
        self.checkpoint.path.join(STATE_FOLDER).join(name)
    }

    /// The releases that can have written it: by `train_config.json`, or else by `config.json` and the processors.
    pub fn origin(&self) -> Option<Origin> {
        *self.origin.get_or_init(|| {
            let steps = [self.step_names(Side::Pre), self.step_names(Side::Post)].concat();
            // A migration gives an old model processors and a new config, and leaves the old training config beside them.
            let is_migrated = |origin: &Origin| origin.newest < Release::V0_4_0 && !steps.is_empty();
            if let Some(origin) = Origin::of_train_config(self.train).filter(|origin| !is_migrated(origin)) {
                return Some(origin);
            }
            let is_old = steps.is_empty() && self.model().is_some_and(|model| scaling::has_buffers(model));
            if is_old { Some(Origin::exactly(Release::V0_3_3)) } else { Origin::of_policy(self.saved_policy(), &steps) }
        })
    }

    /// The release that it is judged by.
    pub fn release(&self) -> Option<Release> {
        self.origin().map(|origin| origin.newest)
    }

    /// `config.json` as it stands in the file.
    pub fn saved_policy(&self) -> &Json {
        self.saved_policy.get_or_init(|| Json::read(&self.in_model(POLICY_CONFIG)).unwrap_or_default())
    }

    /// The policy that inference builds: `config.json`, with the release's defaults for what it leaves out.
    pub fn policy(&self) -> &Json {
        self.policy.get_or_init(|| self.with_defaults(self.saved_policy()))
    }

    /// The policy that a resume builds: the same, from `train_config.json`.
    pub fn resumed_policy(&self) -> &Json {
        self.resumed_policy.get_or_init(|| self.with_defaults(&self.train["policy"]))
    }

    fn with_defaults(&self, policy: &Json) -> Json {
        self.release().map_or_else(|| policy.clone(), |release| release.parse_policy(policy).config)
    }

    /// The policy as it was trained.
    pub fn trained_policy(&self) -> &Json {
        if self.train["policy"].get("input_features").is_some() { self.resumed_policy() } else { self.policy() }
    }

    pub fn pipeline(&self, side: Side) -> &Json {
        let [pre, post] = self.pipelines();
        if side == Side::Pre { pre } else { post }
    }

    pub fn steps(&self, side: Side) -> &[Json] {
        self.pipeline(side)["steps"].items()
    }

    pub fn step_names(&self, side: Side) -> Vec<&str> {
        self.steps(side).iter().filter_map(step_name).collect()
    }

    pub fn step(&self, side: Side, name: &str) -> Option<&Json> {
        self.steps(side).iter().find(|step| step_name(step) == Some(name))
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
    pub fn base(&self) -> Option<&DatasetAvailability<Arc<Model>>> {
        let find = || {
            let path = self.model().filter(|model| model.is_adapter()).map(|_| self.in_model(ADAPTER_CONFIG))?;
            Some(self.dependencies.base_model(&Json::read(&path).ok()?, &path, self.train))
        };
        self.base.get_or_init(find).as_ref()
    }

    /// The weights that fill the whole model: the checkpoint's own, or its adapter's base.
    pub fn full_weights(&self) -> Option<&Arc<Model>> {
        let weights = if self.model()?.is_adapter() { self.base()?.found()? } else { self.model()? };
        (!weights.is_adapter()).then_some(weights)
    }

    pub fn holdings(&self) -> &Holdings {
        self.holdings.get_or_init(|| {
            let Some(weights) = self.full_weights() else { return Holdings::default() };
            let held_to = |policy| Holding::of(policy, self.release(), weights);
            Holdings { inference: held_to(self.policy()), resume: held_to(self.resumed_policy()) }
        })
    }

    /// Nothing unless transformers loads it.
    pub fn pretrained(&self) -> Option<&Pretrained> {
        let read = || Pretrained::read(&self.checkpoint.model_folder, self.full_weights().map(Arc::as_ref));
        self.dependencies.request.run.layout.is_transformers().then(|| self.pretrained.get_or_init(read))
    }

    /// Nothing unless Trainscope copied it.
    pub fn provenance(&self) -> Option<&Result<Provenance, Issue>> {
        self.provenance.get_or_init(|| Provenance::read(&self.checkpoint.model_folder)).as_ref()
    }

    /// From the dataset, or else from what the source of a copy knew of it.
    pub fn recording(&self) -> Option<Recording> {
        match self.dependencies.dataset_to_describe() {
            Some(dataset) => Some(Recording::of(dataset, self.train)),
            None => self.provenance()?.as_ref().ok()?.recording.clone(),
        }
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
    /// Earlier checkpoints, nearest first, whose weights show how these have grown.
    pub for_growth: &'a [&'a Arc<Checkpoint>],
    pub run: &'a Run,
    pub dependencies: &'a Dependencies<'a>,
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
    /// The neighbours of the same launch, which wrote the same settings and statistics. Rules call them siblings.
    pub fn same_launch(&self) -> impl Iterator<Item = &'a Facts<'a>> {
        self.neighbours.iter().copied().filter(|other| is_same_launch(self.train, other.train))
    }

    pub fn loss_at_save(&self) -> LossAtSave {
        self.dependencies.request.loss_at_save(self.checkpoint)
    }

    /// False for a save of a resumed launch, if the curve shows no resume.
    pub fn is_of_logged_launch(&self) -> bool {
        self.train["resume"].flag() != Some(true) || self.dependencies.request.loss.is_some_and(|loss| loss.has_resumes)
    }

    /// The figures of a model, once another rule has had it scanned.
    pub fn statistics(&self, model: &Model) -> Option<Arc<Statistics>> {
        self.checker.scans.known(model)
    }

    pub fn dataset(&self) -> Option<&Dataset> {
        self.dependencies.dataset()?.found().map(Arc::as_ref)
    }

    /// The dataset's feature that the policy gets as `name`.
    pub fn dataset_feature_for(&self, name: &str) -> Option<&crate::core::episodes::Feature> {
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
