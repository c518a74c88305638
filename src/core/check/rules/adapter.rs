//! An adapter is built by `adapter_config.json`, and its tensors are loaded into whatever that gives.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::core::architecture::serves_inference;
use crate::core::check::Verdict::{self, Error, Ok, Unknown, Wrong};
use crate::core::check::facts::{Facts, Subject};
use crate::core::check::{Finding, Issue, Severity};
use crate::core::json::Json;
use crate::core::release::Release;
use crate::core::run::{POLICY_CONFIG, TRAIN_CONFIG};
use crate::core::weights::{ADAPTER_CONFIG, Model};

pub const PREFIX: &str = "base_model.model.";
const DOWN: &str = ".lora_A.weight";
const UP: &str = ".lora_B.weight";
/// Settings that scale the adapter's effect and leave its tensors as they are.
const SCALES: [&str; 3] = ["lora_alpha", "use_rslora", "alpha_pattern"];
/// Settings that spare some of the modules that `target_modules` names.
const EXCEPTIONS: [&str; 3] = ["exclude_modules", "layers_to_transform", "layers_pattern"];
const PEFT_ALPHA: &str = "8";
const FIRST_WITH_LIVE_NAMES: [u32; 2] = [0, 21];

type Shapes<'a> = BTreeMap<String, &'a [u64]>;

/// The name in an adapter's file of a tensor that is trained in full.
pub fn saved_as(tensor: &str) -> String {
    format!("{PREFIX}{tensor}")
}

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let Some(weights) = subject.model().filter(|model| model.is_adapter()) else { return Vec::new() };
    let Some(config) = config_of(subject) else { return Vec::new() };
    let mut findings = Vec::from_iter(switched_off(subject));
    let is_wrapped_again = subject.release().is_some_and(|own| (Release::V0_4_3..=Release::V0_5_1).contains(&own));
    if is_wrapped_again && subject.checkpoint.resumable && subject.train["peft"].is_object() {
        findings.push(Issue::AdapterRestarts.judged(subject.in_model(TRAIN_CONFIG), Ok, Wrong));
    }
    if config["peft_type"].text() == Some("LORA") {
        let shapes = loaded_shapes(weights, &config);
        let lora = Lora { subject, weights, config: &config, shapes: &shapes, modules: adapted_modules(&shapes) };
        let unloaded = lora.misnamed().or_else(|| lora.missing());
        let found = [lora.rank(), lora.scale(), lora.untargeted(), unloaded, lora.misshapen(), lora.copies()];
        findings.extend(found.into_iter().flatten());
    }
    findings
}

fn config_of(facts: &Facts<'_>) -> Option<Json> {
    Json::read(&facts.in_model(ADAPTER_CONFIG)).ok()
}

/// Without `use_peft`, LeRobot looks for whole weights.
fn switched_off(subject: &Subject<'_>) -> Option<Finding> {
    if subject.policy()["use_peft"].flag() != Some(false) {
        return None;
    }
    let verdict = if super::files::skips_unreadable_weights(subject) { Wrong } else { Error };
    let issue = Issue::ConfigChanged { key: "use_peft".into(), value: "false".into(), expected: "true".into() };
    Some(issue.judged(subject.in_model(POLICY_CONFIG), verdict, Ok))
}

/// Whether the PEFT that saved the adapter also loads `lora_A.default.weight`, as `state_dict` names it.
fn takes_live_names(config: &Json) -> bool {
    let version = config["peft_version"].text().unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    numbers[..] >= FIRST_WITH_LIVE_NAMES[..]
}

/// The shape of each tensor, by the name that PEFT takes it for.
fn loaded_shapes<'a>(weights: &'a Model, config: &Json) -> Shapes<'a> {
    let takes_live_names = takes_live_names(config);
    let mut shapes = Shapes::new();
    for (name, tensor) in &weights.tensors {
        let name = match name.strip_suffix(".default.weight") {
            Some(matrix) if takes_live_names => format!("{matrix}.weight"),
            _ => name.clone(),
        };
        shapes.insert(name, &tensor.shape);
    }
    shapes
}

fn adapted_modules<'a>(shapes: &'a Shapes<'_>) -> BTreeSet<&'a str> {
    let names = shapes.keys().filter_map(|name| name.strip_prefix(PREFIX));
    names.filter_map(|name| name.strip_suffix(DOWN).or(name.strip_suffix(UP))).collect()
}

/// The name under which PEFT saves a matrix: with its prefix, and without the adapter's own name.
fn proper_name(tensor: &str) -> Option<String> {
    let (module, rest) = tensor.rsplit_once(".lora_")?;
    let module = module.split_once(PREFIX).map_or(module, |(_, inner)| inner);
    let matrix = match rest.strip_suffix(".weight")?.split('.').next()? {
        "A" => DOWN,
        "B" => UP,
        _ => return None,
    };
    Some(format!("{PREFIX}{module}{matrix}"))
}

/// Whether one of `endings` names the module, as PEFT reads a list.
fn is_listed(endings: &Json, module: &str) -> bool {
    let mut endings = endings.items().iter().filter_map(Json::text);
    endings.any(|ending| module.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

/// `target_modules`: the endings of names, or a pattern for whole ones.
enum Targets<'a> {
    Endings(&'a Json),
    Pattern(Regex),
}

impl<'a> Targets<'a> {
    fn of(config: &'a Json) -> Option<Self> {
        match &config["target_modules"] {
            Json::Text(pattern) if pattern == "all-linear" => None,
            Json::Text(pattern) => Regex::new(&format!("^(?:{pattern})$")).ok().map(Self::Pattern),
            endings => (!endings.items().is_empty()).then_some(Self::Endings(endings)),
        }
    }

    fn has(&self, module: &str) -> bool {
        match self {
            Self::Endings(endings) => is_listed(endings, module),
            Self::Pattern(pattern) => pattern.is_match(module),
        }
    }
}

struct Lora<'a> {
    subject: &'a Subject<'a>,
    weights: &'a Model,
    config: &'a Json,
    shapes: &'a Shapes<'a>,
    /// Those that the file has a matrix for.
    modules: BTreeSet<&'a str>,
}

impl Lora<'_> {
    fn shape(&self, module: &str, matrix: &str) -> Option<&[u64]> {
        self.shapes.get(&format!("{PREFIX}{module}{matrix}")).copied()
    }

    fn changed(&self, key: &str, expected: String, verdict: Verdict) -> Finding {
        let issue = Issue::ConfigChanged { key: key.into(), value: self.config[key].to_string(), expected };
        issue.judged(self.subject.in_model(ADAPTER_CONFIG), verdict, verdict)
    }

    fn rank(&self) -> Option<Finding> {
        let rank = self.config["r"].count().filter(|_| self.config["rank_pattern"].entries().is_empty())?;
        let mut ranks = self.modules.iter().filter_map(|module| self.shape(module, DOWN)?.first());
        let saved = ranks.find(|&&saved| saved != rank)?;
        Some(self.changed("r", saved.to_string(), Error))
    }

    fn scale(&self) -> Option<Finding> {
        let siblings: Vec<_> = self.subject.same_launch().filter_map(config_of).collect();
        for key in SCALES {
            let mut votes: Vec<_> = siblings.iter().filter_map(|sibling| sibling.get(key).cloned()).collect();
            if key == "lora_alpha" {
                votes.extend(self.asked_alpha());
            }
            let Some(own) = self.config.get(key) else { continue };
            let against: Vec<_> = votes.iter().filter(|vote| !Json::same(vote, own)).collect();
            // One sibling alone may be the edited one, but the training config says what was asked for.
            let is_outvoted = 2 * against.len() > votes.len() + 1
                || (key == "lora_alpha" && against.len() == votes.len() && self.asked_alpha().is_some());
            if let Some(expected) = against.first()
                && is_outvoted
            {
                return Some(self.changed(key, expected.to_string(), Wrong));
            }
        }
        None
    }

    fn asked_alpha(&self) -> Option<Json> {
        let train = self.subject.train;
        // A run that began from an adapter kept that adapter's settings.
        if *train.at("policy.pretrained_path") != self.config["base_model_name_or_path"] {
            return None;
        }
        match train["peft"].get("lora_alpha")? {
            Json::Null => self.subject.holdings().closest().map(|_| Json::Number(PEFT_ALPHA.into())),
            alpha => Some(alpha.clone()),
        }
    }

    /// Matrices of a module that is no target are ignored, and with no target at all PEFT raises.
    fn untargeted(&self) -> Option<Finding> {
        let targets = Targets::of(self.config).filter(|_| self.config["target_parameters"].items().is_empty())?;
        // An attention layer that is a target has its output projection adapted inside it.
        let is_target = |module: &str| targets.has(module.strip_suffix(".base_layer.out_proj").unwrap_or(module));
        let ignored: Vec<_> = self.modules.iter().filter(|module| !is_target(module)).collect();
        let issue = Issue::TensorLeftOut { tensor: format!("{PREFIX}{}{DOWN}", ignored.first()?) };
        let inference = if ignored.len() == self.modules.len() { Error } else { Wrong };
        Some(issue.judged(&self.weights.path, inference, Error))
    }

    /// The modules of the base model that have a matrix.
    fn base_modules(&self) -> Vec<&str> {
        let Some(base) = self.subject.full_weights() else { return Vec::new() };
        let built = self.subject.holdings().closest();
        // The vision tower's names differ by release, so the base's need not be the adapter's.
        let is_built =
            |name: &str| !name.contains("vision_tower") && built.is_some_and(|own| own.model.parts.contains_key(name));
        let matrices = base.tensors.iter().filter(|(name, tensor)| tensor.shape.len() > 1 && is_built(name));
        matrices.filter_map(|(name, _)| name.strip_suffix(".weight")).collect()
    }

    /// PEFT passes over a matrix of another name, so its module acts as if it had never been adapted.
    fn misnamed(&self) -> Option<Finding> {
        let names = self.shapes.keys().filter_map(|name| Some((name, proper_name(name)?)));
        let ignored: Vec<_> = names.filter(|(_, proper)| !self.shapes.contains_key(proper)).collect();
        let matters = ignored.iter().any(|(name, _)| serves_inference(name));
        let (tensor, expected) = ignored.first()?.clone();
        let issue = Issue::TensorMisnamed { tensor: tensor.clone(), expected, count: ignored.len() };
        Some(issue.judged(&self.weights.path, Wrong.when(matters), Wrong))
    }

    fn missing(&self) -> Option<Finding> {
        let mut due = self.modules.clone();
        // Targets of a kind that the file has no matrix for.
        let mut bare = Vec::new();
        if let Some(targets) =
            Targets::of(self.config).filter(|_| EXCEPTIONS.iter().all(|key| self.config[*key].is_null()))
        {
            let kinds: BTreeSet<_> = self.modules.iter().filter_map(|module| module.rsplit('.').next()).collect();
            for module in self.base_modules() {
                let is_embedding = self.shape(module, ".lora_embedding_A").is_some();
                if !targets.has(module) || self.is_copied(module) || is_embedding {
                    continue;
                }
                if module.rsplit('.').next().is_some_and(|kind| kinds.contains(kind)) {
                    due.insert(module);
                } else {
                    bare.push(module);
                }
            }
        }
        let was_trained = bare.first().and_then(|module| self.was_trained(module));
        if was_trained == Some(true) {
            due.extend(&bare);
        }
        let names = due.iter().flat_map(|module| [DOWN, UP].map(|matrix| format!("{PREFIX}{module}{matrix}")));
        let missing: Vec<_> = names.filter(|name| !self.shapes.contains_key(name)).collect();
        if let Some(first) = missing.first() {
            let matters = missing.iter().any(|name| serves_inference(name));
            let issue = Issue::TensorMissing { tensor: first.clone(), count: missing.len() };
            return Some(issue.judged(&self.weights.path, Wrong.when(matters), Wrong));
        }
        let module = bare.first()?.to_string();
        if was_trained.is_none() {
            let inference = Unknown.when(bare.iter().any(|module| serves_inference(module)));
            let finding = Issue::AdapterTargetBare { module }.judged(&self.weights.path, inference, Unknown);
            return Some(finding.with_severity(Severity::Warning));
        }
        // A new target starts without effect, but the saved optimizer has no place for it.
        let issue = Issue::OptimizerMismatch { key: module };
        self.subject.checkpoint.resumable.then(|| issue.judged(self.subject.in_model(ADAPTER_CONFIG), Ok, Error))
    }

    /// Whether a target without matrices has lost them, or became a target only after the save.
    fn was_trained(&self, module: &str) -> Option<bool> {
        if self.modules.is_empty() {
            return Some(true);
        }
        let trained = self.subject.optimizer().map_or(0, |own| super::tensor_witnesses::moments(own).count());
        if trained >= self.weights.tensors.len() {
            return Some(trained > self.weights.tensors.len());
        }
        Some(Targets::of(&self.subject.train["peft"])?.has(module))
    }

    /// Whether the module lies in one that is trained in full.
    fn is_copied(&self, module: &str) -> bool {
        let ends = module.match_indices('.').map(|(at, _)| at).chain([module.len()]);
        ends.into_iter().any(|end| is_listed(&self.config["modules_to_save"], &module[..end]))
    }

    fn misshapen(&self) -> Option<Finding> {
        let model = &self.subject.holdings().closest()?.model;
        for (name, &shape) in self.shapes {
            let Some(inner) = name.strip_prefix(PREFIX) else { continue };
            let adapted = |matrix: &str| model.parts.get(&format!("{}.weight", inner.strip_suffix(matrix)?));
            let expected = match (adapted(DOWN), adapted(UP), shape) {
                (Some(part), _, &[rank, _]) if part.shape.len() == 2 => vec![rank, part.shape[1]],
                (_, Some(part), &[_, rank]) if part.shape.len() == 2 => vec![part.shape[0], rank],
                _ => model.parts.get(inner).map_or(shape, |part| &part.shape[..]).to_vec(),
            };
            if shape != expected {
                let shape = format!("{shape:?}");
                let expected = format!("{expected:?}");
                let issue = Issue::TensorShape { tensor: name.clone(), shape, expected };
                return Some(issue.judged(&self.weights.path, Error, Error));
            }
        }
        None
    }

    /// PEFT raises if a module in `modules_to_save` lacks a tensor. The copy of any other loads, but is not trained.
    fn copies(&self) -> Option<Finding> {
        let model = &self.subject.holdings().closest()?.model;
        for (name, _) in model.parameters().filter(|(name, _)| !name.contains("vision_tower")) {
            let (module, _) = name.rsplit_once('.')?;
            let tensor = saved_as(name);
            let is_saved = self.weights.tensors.contains_key(&tensor);
            if self.is_copied(module) && !is_saved {
                return Some(Issue::TensorRefused { tensor, count: 1 }.judged(&self.weights.path, Error, Error));
            }
            if is_saved && !self.is_copied(module) && name.ends_with(".weight") && !name.contains("embed") {
                return Some(Issue::OptimizerMismatch { key: tensor }.judged(&self.weights.path, Ok, Error));
            }
        }
        None
    }
}
