//! A resume reads the optimizer's groups and the scheduler's state into live ones, and raises unless they have the
//! very same keys, list lengths and Python types.

use super::training_state::SCHEDULER;
use crate::core::check::Verdict::{Error, Ok};
use crate::core::check::facts::{Facts, GROUPS, Subject};
use crate::core::check::{Finding, Issue};
use crate::core::json::Json;

/// The Python type of a value. Some keys have either, as the config or PyTorch's version has it.
#[derive(Clone, Copy, PartialEq)]
enum Type {
    Float,
    Int,
    Bool,
    /// A list of this many floats.
    Floats(usize),
    Any,
}

const OF_EVERY_GROUP: [(&str, Type); 7] = [
    ("params", Type::Any),
    ("lr", Type::Float),
    ("weight_decay", Type::Float),
    ("maximize", Type::Bool),
    ("differentiable", Type::Bool),
    ("foreach", Type::Any),
    ("fused", Type::Any),
];
const OF_ADAM: [(&str, Type); 4] =
    [("betas", Type::Floats(2)), ("eps", Type::Float), ("amsgrad", Type::Bool), ("capturable", Type::Bool)];
const OF_SGD: [(&str, Type); 3] = [("momentum", Type::Float), ("dampening", Type::Float), ("nesterov", Type::Bool)];
/// Keys that only some versions of PyTorch have.
const BY_VERSION: [&str; 3] = ["decoupled_weight_decay", "_is_initial", "verbose"];
/// The schedulers that are one `LambdaLR`.
const BY_LAMBDA: [&str; 5] =
    ["cosine_decay_with_warmup", "cosine_annealing_with_warmup", "constant_with_warmup", "diffuser", "vqbet"];

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let of_groups = odd_group_key(subject).or_else(|| unlike_twins(subject, GROUPS));
    let mut of_scheduler = None;
    if subject.train["scheduler"].is_object() {
        of_scheduler = odd_scheduler_key(subject).or_else(|| unlike_twins(subject, SCHEDULER));
    }
    let mut findings = Vec::new();
    for (file, key) in [(GROUPS, of_groups), (SCHEDULER, of_scheduler)] {
        findings.extend(key.map(|key| Issue::StateKey { key }.judged(subject.in_state(file), Ok, Error)));
    }
    findings
}

fn odd_group_key(subject: &Subject<'_>) -> Option<String> {
    let mut expected = OF_EVERY_GROUP.to_vec();
    match subject.train.at("optimizer.type").text()? {
        "adam" | "adamw" => expected.extend(OF_ADAM),
        "sgd" => expected.extend(OF_SGD),
        _ => return None,
    }
    let is_scheduled = subject.train["scheduler"].is_object();
    if is_scheduled {
        expected.push(("initial_lr", Type::Float));
    }
    // A policy may give its groups keys of its own; those that are described here give none.
    let is_closed = subject.holdings().resume.is_some();
    for group in subject.groups().items() {
        if !is_scheduled && group.get("initial_lr").is_some() {
            return Some("initial_lr".into());
        }
        if let Some(key) = odd_key(group, &expected, is_closed) {
            return Some(key);
        }
    }
    None
}

fn odd_scheduler_key(subject: &Subject<'_>) -> Option<String> {
    let groups = subject.groups().items().len();
    if groups == 0 || !BY_LAMBDA.contains(&subject.train.at("scheduler.type").text()?) {
        return None;
    }
    let state = Json::read(&subject.in_state(SCHEDULER)).ok()?;
    let expected = [
        ("base_lrs", Type::Floats(groups)),
        ("_last_lr", Type::Floats(groups)),
        ("last_epoch", Type::Int),
        ("_step_count", Type::Int),
        ("_get_lr_called_within_step", Type::Bool),
        ("lr_lambdas", Type::Any),
    ];
    let key = odd_key(&state, &expected, true);
    key.or_else(|| (state["lr_lambdas"].items().len() != groups).then(|| "lr_lambdas".into()))
}

/// A key that is missing, of another type, or, if the keys are `closed`, one too many.
fn odd_key(saved: &Json, expected: &[(&str, Type)], is_closed: bool) -> Option<String> {
    for (key, kind) in expected {
        if !saved.get(key).is_some_and(|value| *kind == Type::Any || type_of(value) == *kind) {
            return Some(key.to_string());
        }
    }
    let is_known = |key: &str| BY_VERSION.contains(&key) || expected.iter().any(|(own, _)| *own == key);
    saved.entries().iter().map(|(key, _)| key).find(|key| is_closed && !is_known(key)).cloned()
}

fn type_of(value: &Json) -> Type {
    match value {
        Json::Bool(_) => Type::Bool,
        Json::Number(spelling) if spelling.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) => Type::Int,
        Json::Number(_) => Type::Float,
        Json::Array(items) if items.iter().all(|item| type_of(item) == Type::Float) => Type::Floats(items.len()),
        _ => Type::Any,
    }
}

/// One launch has one optimizer and one PyTorch, so all its saves have the same keys and types.
fn unlike_twins(subject: &Subject<'_>, file: &str) -> Option<String> {
    let outline = |facts: &Facts<'_>| {
        let state = if file == GROUPS { facts.groups().clone() } else { Json::read(&facts.in_state(file)).ok()? };
        let objects = if state.is_object() { std::slice::from_ref(&state) } else { state.items() };
        let mut outline = Vec::new();
        for (index, object) in objects.iter().enumerate() {
            outline.extend(object.entries().iter().map(|(key, value)| (index, key.clone(), type_of(value))));
        }
        (!outline.is_empty()).then_some(outline)
    };
    // Resumed launches cannot be told apart, and one sibling alone may be the edited one.
    let siblings: Vec<_> = subject.same_launch().filter_map(outline).collect();
    if subject.train["resume"].flag() != Some(false)
        || siblings.len() < 2
        || siblings.iter().any(|sibling| *sibling != siblings[0])
    {
        return None;
    }
    let own = outline(subject)?;
    let (_, key, _) =
        own.iter().chain(&siblings[0]).find(|entry| !own.contains(entry) || !siblings[0].contains(entry))?;
    Some(key.clone())
}
