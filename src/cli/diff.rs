//! `diff`: the keys in which runs' or checkpoints' configs differ.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, json_value};
use crate::core::json::Json;
use crate::core::run::diff::Change;
use crate::words::runs;
use crate::workspace::differences::{Comparison, Differences};
use crate::workspace::resolve::Resolve;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(num_args = 2.., required = true)]
    run: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let mut selections = Vec::new();
    for path in &arguments.run {
        selections.push(out.ask(&Resolve::run(path))?.selection()?);
    }
    let comparison = out.ask(&Differences(selections))?;
    if comparison.readable.len() > 1 {
        print(&comparison, out)?;
    }
    // The others are compared, but a script must not take their values for those of all.
    let partial = comparison.readable.into_iter().flat_map(|compared| compared.faults);
    match comparison.unreadable.into_iter().map(|(_, error)| error).chain(partial).next() {
        Some(error) => Err(error.into()),
        None => Ok(Outcome::Done),
    }
}

fn print(comparison: &Comparison, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let changes = &comparison.changes;
    let names: Vec<_> = comparison.readable.iter().map(|compared| runs::compared_name(lang, compared)).collect();
    if out.wants_json {
        let value =
            |value: &Option<Json>| value.as_ref().map_or(json!({}), |value| json!({ "value": json_value(value) }));
        let change = |change: &Change| json!({ "key": change.key, "values": change.values.iter().map(value).collect::<Vec<_>>() });
        return out
            .json(&json!({ "runs": names, "changed": changes.iter().map(change).collect::<Vec<_>>() }))
            .map(drop);
    }
    if changes.is_empty() {
        return out.line(&lang.say("diff_none"));
    }
    let mut rows = vec![[vec![lang.say("column_key")], names].concat()];
    for change in changes {
        let values = change.values.iter().map(|value| runs::compared(lang, value.as_ref()));
        rows.push([change.key.clone()].into_iter().chain(values).collect());
    }
    out.table(0, &rows, &[])
}
