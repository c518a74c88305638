//! The keys in which configs differ.

use std::collections::HashMap;

use crate::core::json::Json;

/// What names a run or a launch, and says nothing of how it trains.
const BOOKKEEPING: [&str; 13] = [
    "output_dir",
    "job_name",
    "resume",
    "checkpoint_path",
    "policy.repo_id",
    "wandb.",
    "trackio.",
    "run_name",
    "logging_dir",
    "hub_model_id",
    "hub_token",
    "resume_from_checkpoint",
    "config._name_or_path",
];

/// One key in which configs differ.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Change {
    /// A dotted path.
    pub key: String,
    /// One for each config; nothing where the key is absent, which is not null.
    pub values: Vec<Option<Json>>,
}

impl Change {
    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.iter().any(|key| self.key == *key || (key.ends_with('.') && self.key.starts_with(key)))
    }
}

pub fn diff(configs: &[&Json]) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(String::new(), configs.iter().copied().map(Some).collect(), &mut changes);
    changes
}

fn compare(key: String, values: Vec<Option<&Json>>, changes: &mut Vec<Change>) {
    if values
        .windows(2)
        .all(|pair| pair[0].zip(pair[1]).map_or(pair[0].is_none() && pair[1].is_none(), |(a, b)| a.same(b)))
    {
        return;
    }
    let has_keys = |value: &Json| !value.entries().is_empty();
    // A null, or an empty section, that stands against a section with keys is a difference of its own.
    if !key.is_empty()
        && !values.iter().flatten().all(|value| has_keys(value))
        && !values.iter().all(|value| value.is_some_and(Json::is_object))
    {
        changes.push(Change {
            key: key.clone(),
            values: values.iter().map(|value| value.filter(|value| !has_keys(value)).cloned()).collect(),
        });
    }
    let mut children = Vec::<(&str, Vec<_>)>::new();
    let mut places = HashMap::new();
    for (column, value) in values.iter().enumerate() {
        for (name, child) in value.map_or(&[][..], Json::entries) {
            let place = *places.entry(name.as_str()).or_insert(children.len());
            if place == children.len() {
                children.push((name.as_str(), vec![None; values.len()]));
            }
            children[place].1[column] = Some(child);
        }
    }
    for (name, values) in children {
        compare(if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") }, values, changes);
    }
}

pub fn differ_only_in_seed(a: &Json, b: &Json) -> bool {
    a.is_object() && diff(&[a, b]).iter().all(|change| change.key == "seed" || change.is_bookkeeping())
}
