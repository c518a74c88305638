//! Training state that loads, but does not belong to this step or this model.

use std::collections::BTreeSet;

use crate::core::check::Verdict::{self, Error, Wrong};
use crate::core::check::facts::{Facts, GROUPS, OPTIMIZER, PROGRESS, Subject};
use crate::core::check::{Finding, Issue, Severity, scaling};
use crate::core::error::Cause;
use crate::core::json::Json;
use crate::core::weights::Model;

const SCHEDULER: &str = "scheduler_state.json";
const GENERATORS: &str = "rng_state.safetensors";
const GENERATOR_KEYS: [&str; 3] = ["py_rng_state", "np_rng_state_values", "torch_rng_state"];

type Fault = (&'static str, Issue, Verdict);

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let faults = [
        counter(subject, PROGRESS, "step"),
        counter(subject, SCHEDULER, "last_epoch"),
        generators(subject),
        groups(subject),
        moments(subject),
        updates(subject),
    ];
    faults
        .into_iter()
        .flatten()
        .map(|(name, issue, resume)| issue.judged(subject.in_state(name), Verdict::Ok, resume))
        .collect()
}

/// A Hugging Face `Trainer` resumes without its optimizer, and says nothing.
pub fn check_trainer(subject: &Subject<'_>) -> Vec<Finding> {
    let has_optimizer = subject.checkpoint.files.iter().any(|file| file.name.contains("optim"));
    let finding = || {
        Issue::OptimizerRestarts.judged(&subject.checkpoint.path, Verdict::Ok, Wrong).with_severity(Severity::Warning)
    };
    (subject.checkpoint.resumable && !has_optimizer).then(finding).into_iter().collect()
}

fn lacking(file: &'static str, key: &str) -> Fault {
    (file, Issue::TrainingStateUnusable { cause: Cause::MissingKey { key: key.into() } }, Error)
}

fn counter(subject: &Subject<'_>, file: &'static str, key: &str) -> Option<Fault> {
    let offset = |facts: &Facts<'_>| {
        Some(i128::from(Json::read(&facts.in_state(file)).ok()?[key].count()?) - i128::from(facts.checkpoint.step?))
    };
    let Some(value) = Json::read(&subject.in_state(file)).ok()?[key].count() else { return Some(lacking(file, key)) };
    let step = subject.checkpoint.step.filter(|&step| step != value)?;
    // A scheduler that was begun in mid-run is behind by the same count at every save.
    let is_usual = file == SCHEDULER && subject.twins().any(|twin| offset(twin) == offset(subject));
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
    let (own, twins) = (sizes(subject)?, subject.twins().filter_map(sizes).collect::<Vec<_>>());
    let trained = subject.optimizer().map_or(0, |optimizer| super::tensors::moments(optimizer).count());
    let is_odd = own.is_empty() || own.iter().sum::<usize>() < trained || (twins.len() > 1 && !twins.contains(&own));
    is_odd.then(|| (GROUPS, Issue::OptimizerMismatch { key: "params".into() }, Error))
}

fn moments(subject: &Subject<'_>) -> Option<Fault> {
    let (own, fault) = (&subject.optimizer()?.tensors, |key: &str, verdict| {
        (OPTIMIZER, Issue::OptimizerMismatch { key: key.to_owned() }, verdict)
    });
    let (parameters, parts): (BTreeSet<_>, BTreeSet<_>) = own.keys().filter_map(|name| name.rsplit_once('/')).unzip();
    let is_adam = parts.iter().all(|part| ["step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq"].contains(part));
    let mut due = parameters.iter().flat_map(|parameter| parts.iter().map(move |part| format!("{parameter}/{part}")));
    if let Some(key) = due.find(|key| is_adam && !own.contains_key(key)) {
        return Some(fault(&key, Error));
    }
    // A parameter gets its moments with its first gradient, and never loses them.
    let earlier = subject.twins().filter(|twin| twin.checkpoint.step < subject.checkpoint.step);
    let earlier: Vec<_> = earlier.filter_map(|twin| twin.optimizer()).collect();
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
    let (optimizer, step, progress) = (subject.optimizer()?, subject.checkpoint.step?, subject.progress());
    let counters = optimizer.tensors.keys().filter(|name| name.ends_with("/step")).take(8);
    let (key, value) = counters
        .filter_map(|name| Some((name, *scaling::values(optimizer, name)?.first()? as u64)))
        .max_by_key(|(_, value)| *value)?;
    // Accumulation and a loss scaler both skip updates, and a float32 counter stops at 2^24.
    let is_one_per_step = progress["grad_accum_steps"].count().is_none_or(|steps| steps == 1)
        && step < 1 << 24
        && subject.twins().any(|twin| {
            twin.optimizer().and_then(|theirs| scaling::values(theirs, key))
                == twin.checkpoint.step.map(|step| vec![step as f64])
        });
    let is_from_a_save = subject.run.checkpoints.iter().any(|other| other.step == Some(value));
    (value != step && is_one_per_step && is_from_a_save)
        .then(|| (OPTIMIZER, Issue::StepMismatch { key: key.clone(), value, step }, Wrong))
}
