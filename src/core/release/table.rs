//! What each release's configs and processors may hold, from `assets/lerobot/releases.json`.
//! `tools/releases/add_release.py` writes that file from LeRobot's source.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::Release;
use super::condition::Condition;
use crate::core::json::Json;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::read(&Json::parse(include_str!("../../../assets/lerobot/releases.json")).unwrap_or_default())
});

/// Fields, refusals and classes stand once, and are named by their place.
pub struct Table {
    fields: Vec<Field>,
    refusals: Vec<Condition>,
    classes: Vec<Class>,
    /// Oldest first.
    pub schemas: Vec<Schema>,
}

/// The classes of one release.
pub struct Schema {
    pub release: Release,
    train: usize,
    /// By family, such as `policy`, and then by the `type` that a config names.
    families: BTreeMap<String, BTreeMap<String, usize>>,
    /// Each processor step, with the class of its settings unless it takes any.
    steps: BTreeMap<String, Option<usize>>,
}

/// One of LeRobot's config dataclasses.
pub struct Class {
    fields: Vec<usize>,
    refusals: Vec<usize>,
}

/// One key of a config, with its type and its default.
pub struct Field {
    pub name: String,
    pub kind: Kind,
    /// Nothing where LeRobot computes it, or has none.
    pub default: Option<Json>,
}

/// A field's type, as far as LeRobot's parser holds a value to it.
pub enum Kind {
    Any,
    Integer,
    Real,
    Flag,
    Optional(Box<Kind>),
    List(Box<Kind>),
    Tuple(Vec<Kind>),
    Dictionary(Box<Kind>),
    OneOf(Vec<Json>),
    Class(usize),
    /// A class that the value's `type` chooses from this family.
    Family(String),
}

fn place(json: &Json) -> Option<usize> {
    json.count().map(|place| place as usize)
}

impl Table {
    fn read(json: &Json) -> Self {
        let places = |list: &Json| list.items().iter().filter_map(place).collect();
        let class = |row: &Json| match row.items() {
            [fields, refusals] => Some(Class { fields: places(fields), refusals: places(refusals) }),
            _ => None,
        };
        Self {
            fields: json["fields"].items().iter().filter_map(Field::read).collect(),
            refusals: json["refusals"].items().iter().map(Condition::read).collect(),
            classes: json["classes"].items().iter().filter_map(class).collect(),
            schemas: json["releases"].items().iter().filter_map(Schema::read).collect(),
        }
    }

    pub fn class(&self, place: usize) -> Option<&Class> {
        self.classes.get(place)
    }
}

impl Schema {
    fn read(json: &Json) -> Option<Self> {
        let mut families = BTreeMap::new();
        for (family, members) in json["families"].entries() {
            let classes = members.entries().iter().filter_map(|(name, class)| Some((name.clone(), place(class)?)));
            families.insert(family.clone(), classes.collect());
        }
        Some(Self {
            release: Release::parse(json["version"].text()?)?,
            train: place(&json["train"])?,
            families,
            steps: json["steps"].entries().iter().map(|(name, class)| (name.clone(), place(class))).collect(),
        })
    }

    pub fn train(&self) -> Option<&'static Class> {
        TABLE.class(self.train)
    }

    pub fn member(&self, family: &str, name: &str) -> Option<&'static Class> {
        TABLE.class(*self.families.get(family)?.get(name)?)
    }

    pub fn has_step(&self, name: &str) -> bool {
        self.steps.contains_key(name)
    }

    pub fn step_settings(&self, name: &str) -> Option<&'static Class> {
        TABLE.class((*self.steps.get(name)?)?)
    }
}

impl Class {
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> {
        self.fields.iter().filter_map(|&place| TABLE.fields.get(place))
    }

    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().find(|field| field.name == name)
    }

    pub fn refusals(&self) -> impl Iterator<Item = &'static Condition> {
        self.refusals.iter().filter_map(|&place| TABLE.refusals.get(place))
    }
}

impl Field {
    fn read(row: &Json) -> Option<Self> {
        let [name, kind, default @ ..] = row.items() else { return None };
        Some(Self { name: name.text()?.to_owned(), kind: Kind::read(kind), default: default.first().cloned() })
    }
}

impl Kind {
    fn read(json: &Json) -> Self {
        let (name, inside) = match json.items() {
            [name, inside] => (name.text(), inside),
            _ => (json.text(), &Json::Null),
        };
        let inner = || Box::new(Self::read(inside));
        match name {
            Some("int") => Self::Integer,
            Some("float") => Self::Real,
            Some("bool") => Self::Flag,
            Some("optional") => Self::Optional(inner()),
            Some("list") => Self::List(inner()),
            Some("dict") => Self::Dictionary(inner()),
            Some("tuple") => Self::Tuple(inside.items().iter().map(Self::read).collect()),
            Some("one_of") => Self::OneOf(inside.items().to_vec()),
            Some("class") => place(inside).map_or(Self::Any, Self::Class),
            Some("family") => Self::Family(inside.text().unwrap_or_default().to_owned()),
            _ => Self::Any,
        }
    }
}
