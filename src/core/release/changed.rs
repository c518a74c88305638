//! What a `train_config.json` sets otherwise than its release would, less what LeRobot fills in by itself.

use serde::{Deserialize, Serialize};

use super::Origin;
use super::table::{Class, Field, Kind, Schema, TABLE};
use crate::core::json::Json;

/// LeRobot writes these from the dataset, the machine or the clock, or they only name the launch.
const FILLED_IN: [&str; 13] = [
    "output_dir",
    "job_name",
    "resume",
    "checkpoint_path",
    "policy.device",
    "policy.use_peft",
    "policy.action_feature_names",
    "reward_model.device",
    "env.features",
    "env.features_map",
    "wandb.run_id",
    "trackio.run_name",
    "trackio.space_id",
];

#[derive(Serialize, Deserialize)]
pub struct Setting {
    /// A dotted path.
    pub key: String,
    pub value: Json,
    pub default: Json,
}

#[derive(Serialize, Deserialize)]
pub struct Changed {
    /// The version whose defaults these are.
    pub release: String,
    /// In the order of the file.
    pub settings: Vec<Setting>,
}

impl Changed {
    /// Nothing for a config that no release wrote.
    pub fn of(config: &Json) -> Option<Self> {
        let origin = Origin::of_train_config(config)?;
        let mut settings = against(origin.newest.schema()?, config);
        // Several releases may write these keys, and the default of any of them is no change.
        for schema in TABLE.schemas.iter().filter(|schema| (origin.oldest..origin.newest).contains(&schema.release)) {
            let also = against(schema, config);
            settings.retain(|setting| also.iter().any(|other| other.key == setting.key));
        }
        Some(Self { release: origin.newest.to_string(), settings })
    }
}

fn against(schema: &'static Schema, config: &Json) -> Vec<Setting> {
    let mut walk = Walk { schema, config, settings: Vec::new() };
    if let Some(class) = schema.train() {
        walk.class(class, config, "");
    }
    walk.settings
}

struct Walk<'a> {
    schema: &'static Schema,
    config: &'a Json,
    settings: Vec<Setting>,
}

impl Walk<'_> {
    fn class(&mut self, class: &Class, section: &Json, prefix: &str) {
        for (name, value) in section.entries() {
            let key = format!("{prefix}{name}");
            if let Some(field) = class.field(name)
                && !self.is_filled_in(&key, field)
            {
                self.field(field, value, &key);
            }
        }
    }

    fn is_filled_in(&self, key: &str, field: &Field) -> bool {
        match key {
            // A preset is made from the policy's own `optimizer_…` and `scheduler_…` settings.
            "optimizer" | "scheduler" => self.config["use_policy_training_preset"].flag() != Some(false),
            "policy.pretrained_path" | "reward_model.pretrained_path" => self.config["resume"].flag() == Some(true),
            // Zero stands for as many as the machine has room for.
            "eval.batch_size" => field.default.as_ref().and_then(Json::count) == Some(0),
            _ => FILLED_IN.contains(&key) || matches!(field.name.as_str(), "input_features" | "output_features"),
        }
    }

    fn field(&mut self, field: &Field, value: &Json, key: &str) {
        let kind = if let Kind::Optional(inner) = &field.kind { inner } else { &field.kind };
        match (kind, &field.default) {
            (Kind::Class(place), default) if value.is_object() => {
                let before = self.settings.len();
                if let Some(class) = TABLE.class(*place) {
                    self.class(class, value, &format!("{key}."));
                }
                // Turning a section on is a change, even with all its defaults.
                if self.settings.len() == before && *default == Some(Json::Null) {
                    self.compare(key, value, &Json::Null);
                }
            }
            (Kind::Family(family), default) if value.is_object() => {
                if let Some(default) = default {
                    self.compare(&format!("{key}.type"), &value["type"], &default["type"]);
                }
                if let Some(class) = value["type"].text().and_then(|name| self.schema.member(family, name)) {
                    self.class(class, value, &format!("{key}."));
                }
            }
            // A choice is saved by its name or by its value, which differ in case.
            (Kind::OneOf(_), Some(Json::Text(default)))
                if value.text().is_some_and(|text| text.eq_ignore_ascii_case(default)) => {}
            // A resume saves a flag that is declared as an integer as 0 or 1.
            (Kind::Integer, Some(Json::Bool(default))) if value.count() == Some(u64::from(*default)) => {}
            (_, Some(default)) => self.compare(key, value, default),
            (_, None) => {}
        }
    }

    fn compare(&mut self, key: &str, value: &Json, default: &Json) {
        let has_same_keys = !default.entries().is_empty()
            && value.entries().len() == default.entries().len()
            && default.entries().iter().all(|(name, _)| value.get(name).is_some());
        if has_same_keys {
            for (name, inner) in value.entries() {
                self.compare(&format!("{key}.{name}"), inner, &default[name.as_str()]);
            }
        } else if !value.same(default) {
            self.settings.push(Setting { key: key.to_owned(), value: value.clone(), default: default.clone() });
        }
    }
}
