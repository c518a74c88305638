//! Reading a config as one release does: the defaults that it fills in, and what it objects to.

use super::table::{Class, Kind, Schema, TABLE};
use crate::core::json::Json;

/// Fields that LeRobot has and never saves.
const UNSAVED: [&str; 1] = ["trust_remote_code"];
/// Keys of earlier releases that later ones convert before they parse, each with a field that marks those later ones.
const CONVERTED: [(&str, &str); 6] = [
    ("wandb", "trackio"),
    ("use_rabc", "sample_weighting"),
    ("rabc_progress_path", "sample_weighting"),
    ("rabc_kappa", "sample_weighting"),
    ("rabc_epsilon", "sample_weighting"),
    ("rabc_head_mode", "sample_weighting"),
];

/// Why LeRobot raises on a config. Keys are dotted paths.
#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    UnknownKey {
        key: String,
        similar: Option<String>,
    },
    /// A `type` that this release lacks.
    UnknownType {
        key: String,
        family: String,
        name: String,
    },
    /// A value that the field's type does not take.
    BadValue {
        key: String,
        value: Json,
    },
    Refused {
        condition: String,
        values: Vec<(String, Json)>,
    },
}

#[derive(Default)]
pub struct Parsed {
    /// With the defaults for the keys that it lacks.
    pub config: Json,
    pub objections: Vec<Objection>,
    /// Fields that this release would have written and the config lacks, and keys that it only converts.
    pub absent: usize,
    /// Keys that are fields.
    pub present: usize,
}

impl Parsed {
    pub fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.objections.iter().filter_map(|objection| match objection {
            Objection::UnknownKey { key, .. } => Some(key.as_str()),
            _ => None,
        })
    }
}

pub struct Parser {
    schema: &'static Schema,
    parsed: Parsed,
}

impl Parser {
    pub fn train_config(schema: &'static Schema, config: &Json) -> Parsed {
        let mut parser = Self { schema, parsed: Parsed::default() };
        let config = match schema.train() {
            Some(class) => parser.class(class, config, ""),
            None => config.clone(),
        };
        Parsed { config, ..parser.parsed }
    }

    pub fn policy(schema: &'static Schema, config: &Json) -> Parsed {
        let mut parser = Self { schema, parsed: Parsed::default() };
        let is_reward_model = config["type"].text().is_some_and(|name| schema.member("reward_model", name).is_some());
        let config = parser.family(if is_reward_model { "reward_model" } else { "policy" }, config, "");
        Parsed { config, ..parser.parsed }
    }

    fn family(&mut self, family: &str, config: &Json, prefix: &str) -> Json {
        let Some(name) = config["type"].text() else { return config.clone() };
        let Some(class) = self.schema.member(family, name) else {
            self.parsed.objections.push(Objection::UnknownType {
                key: format!("{prefix}type"),
                family: family.to_owned(),
                name: name.to_owned(),
            });
            return config.clone();
        };
        let settings = config.entries().iter().filter(|(key, _)| key != "type").cloned().collect();
        let mut filled = self.class(class, &Json::Object(settings), prefix);
        if let Json::Object(entries) = &mut filled {
            entries.insert(0, ("type".into(), Json::Text(name.to_owned())));
        }
        filled
    }

    fn class(&mut self, class: &'static Class, config: &Json, prefix: &str) -> Json {
        let mut entries = Vec::new();
        for (name, value) in config.entries() {
            let key = format!("{prefix}{name}");
            let Some(field) = class.field(name) else {
                self.stranger(class, config, name, key);
                entries.push((name.clone(), value.clone()));
                continue;
            };
            self.parsed.present += 1;
            // Some fields have a default that their own type would refuse.
            let is_default = field.default.as_ref() == Some(value);
            entries.push((name.clone(), if is_default { value.clone() } else { self.value(&field.kind, value, &key) }));
        }
        for field in class.fields().filter(|field| config.get(&field.name).is_none()) {
            if !UNSAVED.contains(&field.name.as_str()) {
                self.parsed.absent += 1;
            }
            match (&field.default, &field.kind) {
                (Some(default), _) => entries.push((field.name.clone(), default.clone())),
                (None, Kind::Class(place)) => {
                    if let Some(inner) = TABLE.class(*place) {
                        entries.push((field.name.clone(), defaults_of(inner)));
                    }
                }
                (None, _) => {}
            }
        }
        let filled = Json::Object(entries);
        for refusal in class.refusals().filter(|refusal| refusal.holds(&filled)) {
            let value = |path: &str| (format!("{prefix}{path}"), filled.at(path).clone());
            let values = refusal.fields().into_iter().map(value).collect();
            self.parsed.objections.push(Objection::Refused { condition: refusal.to_string(), values });
        }
        filled
    }

    fn stranger(&mut self, class: &'static Class, config: &Json, name: &str, key: String) {
        if CONVERTED.iter().any(|(old, mark)| *old == name && class.field(mark).is_some()) {
            self.parsed.absent += 1;
            return;
        }
        // A misspelt key stands in the place of the right one, or beside it.
        let is_close = |field: &str| {
            field.len() > 4 && field.len().abs_diff(name.len()) <= 2 && strsim::osa_distance(field, name) <= 2
        };
        let close = class.fields().filter(|field| name.len() < 64 && is_close(&field.name));
        let similar = close.min_by_key(|field| config.get(&field.name).is_some()).map(|field| field.name.clone());
        self.parsed.objections.push(Objection::UnknownKey { key, similar });
    }

    /// The value as LeRobot's parser converts it: it reads numbers and flags from texts too.
    fn value(&mut self, kind: &'static Kind, value: &Json, key: &str) -> Json {
        let converted = match (kind, value) {
            (Kind::Any, _) | (Kind::Optional(_), Json::Null) | (Kind::Flag, Json::Bool(_)) => Some(value.clone()),
            (Kind::Optional(inner), _) => Some(self.value(inner, value, key)),
            (Kind::Flag, Json::Text(text)) => text.parse().ok().map(Json::Bool),
            (Kind::Integer | Kind::Real, Json::Bool(flag)) => Some(Json::Number(u8::from(*flag).to_string().into())),
            (Kind::Integer, Json::Number(spelling)) => spelling.parse::<i128>().ok().map(|_| value.clone()),
            (Kind::Integer, Json::Text(text)) => text.trim().parse::<i128>().ok().map(|_| number_in(text)),
            (Kind::Real, Json::Number(_)) => Some(value.clone()),
            (Kind::Real, Json::Text(text)) => text.trim().parse::<f64>().ok().map(|_| number_in(text)),
            (Kind::OneOf(choices), _) => choices.iter().any(|choice| choice.same(value)).then(|| value.clone()),
            (Kind::List(inner), Json::Array(items)) => {
                Some(Json::Array(items.iter().map(|item| self.value(inner, item, key)).collect()))
            }
            (Kind::Tuple(kinds), Json::Array(items)) if kinds.len() == items.len() => {
                Some(Json::Array(kinds.iter().zip(items).map(|(kind, item)| self.value(kind, item, key)).collect()))
            }
            (Kind::Dictionary(inner), Json::Object(entries)) => {
                let entry =
                    |(name, item): &(String, Json)| (name.clone(), self.value(inner, item, &format!("{key}.{name}")));
                Some(Json::Object(entries.iter().map(entry).collect()))
            }
            (Kind::Class(place), Json::Object(_)) => {
                TABLE.class(*place).map(|class| self.class(class, value, &format!("{key}.")))
            }
            (Kind::Family(family), Json::Object(_)) => Some(self.family(family, value, &format!("{key}."))),
            _ => None,
        };
        converted.unwrap_or_else(|| {
            self.parsed.objections.push(Objection::BadValue { key: key.to_owned(), value: value.clone() });
            value.clone()
        })
    }
}

fn number_in(text: &str) -> Json {
    Json::Number(text.trim().into())
}

fn defaults_of(class: &Class) -> Json {
    let entry = |field: &super::table::Field| match (&field.default, &field.kind) {
        (Some(default), _) => Some((field.name.clone(), default.clone())),
        (None, Kind::Class(place)) => Some((field.name.clone(), defaults_of(TABLE.class(*place)?))),
        (None, _) => None,
    };
    Json::Object(class.fields().filter_map(entry).collect())
}
