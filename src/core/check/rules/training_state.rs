//! Training state that loads, but does not belong to this step or this model.

use std::collections::BTreeSet;

use crate::core::architecture::{Blueprint, Shapes};
use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{Facts, GROUPS, OPTIMIZER, PROGRESS, Subject};
use crate::core::check::{Finding, Issue, Severity, scaling};
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::weights::{Header, Model};

pub const SCHEDULER: &str = "scheduler_state.json";
const SCALER: &str = "scaler_state.json";
const AVERAGES: &str = "ema_state.safetensors";
const GENERATORS: &str = "rng_state.safetensors";
const GENERATOR_KEYS: [&str; 3] = ["py_rng_state", "np_rng_state_values", "torch_rng_state"];

type Fault = (&'static str, Issue, Verdict);

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let faults = [
        counter(subject, PROGRESS, "step"),
        counter(subject, SCHEDULER, "last_epoch"),
        generators(subject),
        parameters(subject).or_else(|| groups(subject)),
        averages(subject),
        moments(subject),
        updates(subject),
    ];
    let mut findings: Vec<_> = (faults.into_iter().flatten())
        .map(|(name, issue, resume)| issue.judged(subject.in_state(name), Verdict::Ok, resume))
        .collect();
    findings.extend(scaler(subject));
    findings
}

/// Without its state, the loss scaler finds its scale again at the cost of a few updates.
fn scaler(subject: &Subject<'_>) -> Option<Finding> {
    let path = subject.in_state(SCALER);
    let is_scaled = subject.progress()["mixed_precision"].text() == Some("fp16");
    let is_saved = subject.checkpoint.files.iter().any(|file| file.name.ends_with(SCALER));
    (is_scaled && !is_saved).then(|| Issue::ScalerRestarts.warning(path))
}

/// Averages that are there must be those of the trained parameters, with their count of updates.
fn averages(subject: &Subject<'_>) -> Option<Fault> {
    if !subject.train["ema"].is_object() || subject.train.at("ema.enable").flag() == Some(false) {
        return None;
    }
    let shapes_in = |facts: &Facts<'_>| -> Option<Shapes> {
        let state = Model::open(&facts.in_state(AVERAGES)).ok()?;
        Some(state.tensors.iter().map(|(name, tensor)| (name.clone(), tensor.shape.clone())).collect())
    };
    let own = shapes_in(subject)?;
    let metadata = Header::metadata(&subject.in_state(AVERAGES)).ok()?;
    if metadata["num_updates"].text().is_none_or(|count| count.trim().parse::<i64>().is_err()) {
        return Some(lacking(AVERAGES, "num_updates"));
    }
    let expected = match fully_trained(subject) {
        Some(model) => model.parameters().map(|(name, part)| (name.clone(), part.shape.clone())).collect(),
        None => {
            let siblings: Vec<_> = subject.same_launch().filter_map(shapes_in).collect();
            if siblings.len() < 2 || siblings.contains(&own) {
                return None;
            }
            siblings.into_iter().next()?
        }
    };
    let key = expected.keys().chain(own.keys()).find(|name| own.get(*name) != expected.get(*name))?;
    Some((AVERAGES, Issue::OptimizerMismatch { key: key.clone() }, Error))
}

/// The model that a resume builds, if it is known that all its parameters are trained.
fn fully_trained<'a>(subject: &'a Subject<'_>) -> Option<&'a Blueprint> {
    subject.model().filter(|model| !model.is_adapter())?;
    let resumed = subject.holdings().resume.as_ref()?;
    // Weights of another model altogether are reported as that.
    (resumed.model.groups.is_some() && !resumed.fit.is_foreign).then_some(&resumed.model)
}

/// The optimizer of a resume is built over the model in `train_config.json`, and takes a state of no other size.
fn parameters(subject: &Subject<'_>) -> Option<Fault> {
    let saved: Vec<_> = subject.groups().items().iter().map(|group| group["params"].items().len()).collect();
    let total: usize = saved.iter().sum();
    let holdings = subject.holdings();
    let built = holdings.resume.as_ref().filter(|_| total > 0)?.model.parameters().count();
    let fault = (GROUPS, Issue::OptimizerParameters { saved: total, built }, Error);
    let Some(model) = fully_trained(subject) else {
        // `config.json` may show that the optimizer took every parameter.
        let trained = holdings.inference.as_ref()?.model.parameters().count();
        return (total == trained && total != built && !subject.model()?.is_adapter()).then_some(fault);
    };
    if total != built {
        return Some(fault);
    }
    let expected = match subject.train["use_policy_training_preset"].flag() {
        Some(false) => vec![built],
        _ => model.groups.clone()?,
    };
    if saved != expected {
        return Some((GROUPS, Issue::OptimizerMismatch { key: "params".into() }, Error));
    }
    // Moments of another shape load, and raise at the first update.
    let shapes: BTreeSet<_> = model.parameters().map(|(_, part)| &part.shape).collect();
    let mut moments = subject.optimizer()?.tensors.iter().filter(|(name, _)| !name.ends_with("/step"));
    let (key, _) = moments.find(|(_, tensor)| !shapes.contains(&tensor.shape))?;
    let is_explained = holdings.resume.as_ref().is_some_and(|resumed| !resumed.fit.misshapen.is_empty());
    (!is_explained).then(|| (OPTIMIZER, Issue::OptimizerMismatch { key: key.clone() }, Error))
}

/// A Hugging Face `Trainer` resumes without its optimizer, and says nothing.
pub fn check_trainer(subject: &Subject<'_>) -> Vec<Finding> {
    let files = &subject.checkpoint.files;
    let has = |name: &str| files.iter().any(|file| file.name == name);
    // A Trainer loads neither of these two unless it finds both.
    let has_optimizer =
        if has("optimizer.pt") { has("scheduler.pt") } else { files.iter().any(|file| file.name.contains("optim")) };
    if !subject.checkpoint.resumable || has_optimizer {
        return Vec::new();
    }
    vec![Issue::OptimizerRestarts.judged(&subject.checkpoint.path, Verdict::Ok, Wrong).with_severity(Severity::Warning)]
}

fn lacking(file: &'static str, key: &str) -> Fault {
    (file, Issue::TrainingStateUnusable { name: file.into(), cause: Cause::MissingKey { key: key.into() } }, Error)
}

fn counter(subject: &Subject<'_>, file: &'static str, key: &str) -> Option<Fault> {
    let offset = |facts: &Facts<'_>| {
        Some(i128::from(Json::read(&facts.in_state(file)).ok()?[key].count()?) - i128::from(facts.checkpoint.step?))
    };
    let Some(value) = Json::read(&subject.in_state(file)).ok()?[key].count() else { return Some(lacking(file, key)) };
    let step = subject.checkpoint.step.filter(|&step| step != value)?;
    // A scheduler that was begun in mid-run is behind by the same count at every save.
    let is_usual = file == SCHEDULER && subject.same_launch().any(|sibling| offset(sibling) == offset(subject));
    (!is_usual).then(|| (file, Issue::StepMismatch { key: key.into(), value, step }, Wrong))
}

fn generators(subject: &Subject<'_>) -> Option<Fault> {
    let state = Model::open(&subject.in_state(GENERATORS)).ok()?;
    GENERATOR_KEYS
        .into_iter()
        .find(|key| !state.tensors.keys().any(|name| name.contains(key)))
        .map(|key| lacking(GENERATORS, key))
}

fn groups(subject: &Subject<'_>) -> Option<Fault> {
    let sizes = |facts: &Facts<'_>| {
        let groups = Some(facts.groups()).filter(|groups| !groups.is_null())?;
        Some(groups.items().iter().map(|group| group["params"].items().len()).collect::<Vec<_>>())
    };
    let own = sizes(subject)?;
    let siblings = subject.same_launch().filter_map(sizes).collect::<Vec<_>>();
    let trained = subject.optimizer().map_or(0, |optimizer| super::tensor_witnesses::moments(optimizer).count());
    let is_odd =
        own.is_empty() || own.iter().sum::<usize>() < trained || (siblings.len() > 1 && !siblings.contains(&own));
    is_odd.then(|| (GROUPS, Issue::OptimizerMismatch { key: "params".into() }, Error))
}

fn moments(subject: &Subject<'_>) -> Option<Fault> {
    let own = &subject.optimizer()?.tensors;
    let fault = |key: &str, verdict| (OPTIMIZER, Issue::OptimizerMismatch { key: key.to_owned() }, verdict);
    let (parameters, parts): (BTreeSet<_>, BTreeSet<_>) = own.keys().filter_map(|name| name.rsplit_once('/')).unzip();
    let is_adam = parts.iter().all(|part| ["step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq"].contains(part));
    let mut due = parameters.iter().flat_map(|parameter| parts.iter().map(move |part| format!("{parameter}/{part}")));
    if let Some(key) = due.find(|key| is_adam && !own.contains_key(key)) {
        return Some(fault(&key, Error));
    }
    // A parameter gets its moments with its first gradient, and never loses them.
    let earlier = subject.same_launch().filter(|sibling| sibling.checkpoint.step < subject.checkpoint.step);
    let earlier: Vec<_> = earlier.filter_map(|sibling| sibling.optimizer()).collect();
    let is_agreed = |name: &String, shape: &[u64]| {
        earlier.iter().all(|other| other.tensors.get(name).is_some_and(|tensor| tensor.shape == shape))
    };
    let has_shape = |shape: &[u64]| {
        shape.is_empty()
            || subject.model().is_none_or(|model| model.tensors.values().any(|tensor| tensor.shape == shape))
    };
    earlier.first()?.tensors.iter().filter(|(name, tensor)| is_agreed(name, &tensor.shape)).find_map(
        |(name, tensor)| match own.get(name) {
            None => Some(fault(name, Wrong)),
            Some(ours) => (ours.shape != tensor.shape && has_shape(&tensor.shape)).then(|| fault(name, Error)),
        },
    )
}

/// The optimizer counts its own updates, which shows a file from another step.
fn updates(subject: &Subject<'_>) -> Option<Fault> {
    let optimizer = subject.optimizer()?;
    let step = subject.checkpoint.step?;
    let progress = subject.progress();
    let counters = optimizer.tensors.keys().filter(|name| name.ends_with("/step")).take(8);
    let (key, value) = counters
        .filter_map(|name| Some((name, *scaling::values(optimizer, name)?.first()? as u64)))
        .max_by_key(|(_, value)| *value)?;
    // Accumulation and a loss scaler both skip updates, and a float32 counter stops at 2^24.
    let is_one_per_step = progress["grad_accum_steps"].count().is_none_or(|steps| steps == 1)
        && step < 1 << 24
        && subject.same_launch().any(|sibling| {
            sibling.optimizer().and_then(|theirs| scaling::values(theirs, key))
                == sibling.checkpoint.step.map(|step| vec![step as f64])
        });
    let is_from_a_save = subject.run.checkpoints.iter().any(|other| other.step == Some(value));
    (value != step && is_one_per_step && is_from_a_save)
        .then(|| (OPTIMIZER, Issue::StepMismatch { key: key.clone(), value, step }, Wrong))
}
