//! Which field of a table or of JSON rows holds the text.

use crate::core::error::Cause;

pub const USUAL: &str = "text";

/// Letter case and surrounding space do not matter.
pub fn is_named(name: &str, wanted: &str) -> bool {
    name.trim().to_lowercase() == wanted.trim().to_lowercase()
}

/// The field that was asked for, or `text`, or the only one of `candidates`.
pub fn choose(candidates: &[String], asked: Option<&str>) -> Result<String, Cause> {
    let wanted = asked.unwrap_or(USUAL);
    let named = candidates
        .iter()
        .find(|name| *name == wanted)
        .or_else(|| candidates.iter().find(|name| is_named(name, wanted)));
    match (named, candidates) {
        (Some(name), _) => Ok(name.clone()),
        (None, [only]) if asked.is_none() => Ok(only.clone()),
        (None, []) => Err(Cause::NoTextField),
        (None, _) => Err(Cause::PickField { fields: candidates.join(", ") }),
    }
}
