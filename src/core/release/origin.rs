//! Telling the release from a checkpoint's files. None of them names it, so their keys decide.

use super::Release;
use super::parse::{Objection, Parsed, Parser};
use super::table::{Schema, TABLE};
use crate::core::json::Json;

/// One unknown key is more likely a slip or a fork's than a new release's, each of which has added several.
const FEWEST_NEW_KEYS: usize = 2;

/// The releases that can have written a config. Some write the same keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub oldest: Release,
    /// The one that it is judged by.
    pub newest: Release,
    /// It has what the newest known release writes, and more.
    pub looks_newer: bool,
}

impl Origin {
    pub fn exactly(release: Release) -> Self {
        Self { oldest: release, newest: release, looks_newer: false }
    }

    /// Nothing for a hand-written config, which leaves out most keys.
    pub fn of_train_config(config: &Json) -> Option<Self> {
        let (mut origin, parsed) = closest(TABLE.schemas.iter(), &[], |schema| Parser::train_config(schema, config))?;
        // A fork mostly changes a policy. Every release so far has changed the rest too.
        origin.looks_newer &= parsed.unknown_keys().any(|key| !key.starts_with("policy."));
        (parsed.present > parsed.absent).then_some(origin)
    }

    /// From `config.json` and the names of the processors' steps, of which there are none before 0.4.0.
    pub fn of_policy(config: &Json, steps: &[&str]) -> Option<Self> {
        config["type"].text()?;
        let candidates = TABLE.schemas.iter().filter(|schema| steps.is_empty() || schema.release >= Release::V0_4_0);
        closest(candidates, steps, |schema| Parser::policy(schema, config)).map(|(origin, _)| origin)
    }
}

/// The releases that lack the fewest of a config's names and, among those, would have written the fewest more.
fn closest(
    schemas: impl Iterator<Item = &'static Schema>,
    steps: &[&str],
    parse: impl Fn(&'static Schema) -> Parsed,
) -> Option<(Origin, Parsed)> {
    let mut best: Option<([usize; 3], Origin, Parsed)> = None;
    for schema in schemas {
        let parsed = parse(schema);
        let is_type = |objection: &&Objection| matches!(objection, Objection::UnknownType { .. });
        let unknown_types = parsed.objections.iter().filter(is_type).count();
        let unknown_steps = steps.iter().filter(|step| !schema.has_step(step)).count();
        let distance = [unknown_types, parsed.unknown_keys().count() + unknown_steps, parsed.absent];
        let oldest = match &best {
            Some((least, ..)) if *least < distance => continue,
            Some((least, origin, _)) if *least == distance => origin.oldest,
            _ => schema.release,
        };
        let is_new = |objection: &&Objection| matches!(objection, Objection::UnknownKey { similar: None, .. });
        let new_keys = parsed.objections.iter().filter(is_new).count();
        let looks_newer = Some(schema.release) == Release::newest() && new_keys >= FEWEST_NEW_KEYS;
        best = Some((distance, Origin { oldest, newest: schema.release, looks_newer }, parsed));
    }
    best.map(|(_, origin, parsed)| (origin, parsed))
}
