//! `diff`: the keys in which runs' or checkpoints' configs differ.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::output::{Outcome, Output, Printed, json_value};
use crate::core::catalog;
use crate::core::error::{Cause, Result};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::run::diff::{Change, diff};
use crate::words::{Lang, runs};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(num_args = 2.., required = true)]
    run: Vec<PathBuf>,
}

fn named_config(path: &PathBuf, lang: Lang) -> Result<(String, Arc<Json>)> {
    let found = catalog::find(path, &Job::default())?;
    let (run, selected) = (found.only(path)?, found.selected.as_deref());
    let step = selected
        .and_then(|selected| run.checkpoint(selected))
        .map(|checkpoint| format!(" ({})", runs::step(lang, checkpoint)));
    Ok((
        run.name.clone() + &step.unwrap_or_default(),
        run.config(selected).ok_or_else(|| Cause::NoConfig.at(path))?.content.clone()?,
    ))
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let (names, configs): (Vec<_>, Vec<_>) =
        arguments.run.iter().map(|path| named_config(path, out.lang)).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let (lang, changes) = (out.lang, diff(&configs.iter().map(Arc::as_ref).collect::<Vec<_>>()));
    if out.wants_json {
        let value = |value: &Option<&Json>| value.map_or(json!({}), |value| json!({ "value": json_value(value) }));
        let change = |change: &Change<'_>| json!({ "key": change.key, "values": change.values.iter().map(value).collect::<Vec<_>>() });
        return out.json(&json!({ "runs": names, "changed": changes.iter().map(change).collect::<Vec<_>>() }));
    } else if changes.is_empty() {
        return out.line(&lang.say("diff_none")).map(|()| Outcome::Done);
    }
    let rows = changes.iter().map(|change| {
        [change.key.clone()].into_iter().chain(change.values.iter().map(|value| runs::compared(lang, *value))).collect()
    });
    out.table(0, &[[vec![lang.say("column_key")], names].concat()].into_iter().chain(rows).collect::<Vec<_>>(), &[])
        .map(|()| Outcome::Done)
}
