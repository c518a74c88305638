//! LeRobot's releases: which one wrote a checkpoint, and what each accepts.

mod changed;
mod condition;
mod origin;
mod parse;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;

pub use changed::Changed;
pub use origin::Origin;
use parse::Parser;
pub use parse::{Objection, Parsed};
use table::{Schema, TABLE};

use super::json::Json;

/// A release of LeRobot, ordered by age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u16, u16, u16);

impl Release {
    pub const V0_3_3: Self = Self(0, 3, 3);
    pub const V0_4_0: Self = Self(0, 4, 0);
    pub const V0_4_3: Self = Self(0, 4, 3);
    pub const V0_4_4: Self = Self(0, 4, 4);
    pub const V0_5_1: Self = Self(0, 5, 1);
    pub const V0_6_0: Self = Self(0, 6, 0);
    pub const V0_6_1: Self = Self(0, 6, 1);
    pub const V0_7_0: Self = Self(0, 7, 0);
    pub const V0_7_1: Self = Self(0, 7, 1);

    /// The newest release that writes such a `train_config.json`. Nothing for a hand-written one, which omits most keys.
    pub fn of(train_config: &Json) -> Option<Self> {
        Origin::of_train_config(train_config).map(|origin| origin.newest)
    }

    /// The newest that the table knows.
    pub fn newest() -> Option<Self> {
        TABLE.schemas.last().map(|schema| schema.release)
    }

    fn parse(version: &str) -> Option<Self> {
        let mut parts = version.split('.').map(|part| part.parse().ok());
        Some(Self(parts.next()??, parts.next()??, parts.next()??))
    }

    fn schema(self) -> Option<&'static Schema> {
        TABLE.schemas.iter().find(|schema| schema.release == self)
    }

    /// Reads a `train_config.json` as a resume does.
    pub fn parse_train_config(self, config: &Json) -> Parsed {
        self.schema().map(|schema| Parser::train_config(schema, config)).unwrap_or_default()
    }

    /// Reads a `config.json` as inference does.
    pub fn parse_policy(self, config: &Json) -> Parsed {
        self.schema().map(|schema| Parser::policy(schema, config)).unwrap_or_default()
    }

    pub fn has_step(self, name: &str) -> bool {
        self.schema().is_some_and(|schema| schema.has_step(name))
    }

    /// Whether a processor step that this release has would raise on a key in its `config`.
    pub fn step_refuses(self, step: &str, key: &str) -> bool {
        let settings = self.schema().and_then(|schema| schema.step_settings(step));
        settings.is_some_and(|class| class.field(key).is_none())
    }

    /// The newest release that has a processor step.
    pub fn with_step(name: &str) -> Option<Self> {
        TABLE.schemas.iter().rfind(|schema| schema.has_step(name)).map(|schema| schema.release)
    }

    /// The newest release that has a `type` in a family such as `policy`.
    pub fn with_type(family: &str, name: &str) -> Option<Self> {
        TABLE.schemas.iter().rfind(|schema| schema.member(family, name).is_some()).map(|schema| schema.release)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}.{}", self.0, self.1, self.2)
    }
}
