//! `inspect`: runs, their checkpoints and their parameters.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed, json_value, path_value};
use crate::core::coded::Coded;
use crate::core::release::Changed;
use crate::core::run::params::{self, Card};
use crate::core::run::{Checkpoint, Config, FileProblem, Run};
use crate::words::text::Side;
use crate::words::{Lang, numbers, runs, say};
use crate::workspace::Selection;
use crate::workspace::changed::AgainstDefaults;
use crate::workspace::resolve::Resolve;

#[derive(clap::Args)]
pub struct Arguments {
    path: PathBuf,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let found = out.ask(&Resolve::run(&arguments.path))?;
    let selected = found.checkpoint.as_ref().map(|checkpoint| checkpoint.path());
    for config in found.runs.iter().filter_map(|run| run.config(selected)) {
        for fault in &config.faults {
            out.warn(&out.lang.error(fault));
        }
    }
    if !out.wants_json {
        for run in &found.runs {
            print(run, selected, out)?;
        }
        return Ok(Outcome::Done);
    }
    let configs = found.runs.iter().filter_map(|run| run.config(selected));
    for fault in configs.filter_map(|config| runs::config_fault(out.lang, Some(config))) {
        out.warn(&fault);
    }
    let mut runs = Vec::new();
    for run in &found.runs {
        runs.push(run_value(run, selected, changed(run, selected, out)?.as_ref(), out.lang));
    }
    out.json(&json!({ "runs": runs }))
}

fn changed(run: &Run, selected: Option<&Path>, out: &Output) -> Printed<Option<Changed>> {
    let checkpoint = selected.and_then(|path| run.checkpoint(path));
    Ok(out.ask(&AgainstDefaults(Selection::of(run, checkpoint.map(AsRef::as_ref))))?)
}

fn changed_value(changed: Option<&Changed>) -> Value {
    let settings = changed.into_iter().flat_map(|changed| &changed.settings);
    settings
        .map(|one| json!({ "key": one.key, "value": json_value(&one.value), "default": json_value(&one.default) }))
        .collect()
}

fn print_changed(changed: &Changed, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    out.line(&format!("  {}", say!(lang, "changed_title", release = changed.release.as_str())))?;
    if changed.settings.is_empty() {
        return out.line(&format!("    {}", lang.say("changed_none")));
    }
    let mut rows = vec![["column_key", "changed_default", "changed_value"].map(|key| lang.say(key)).to_vec()];
    for setting in &changed.settings {
        rows.push(vec![setting.key.clone(), runs::value(&setting.default), runs::value(&setting.value)]);
    }
    out.table(4, &rows, &[])
}

fn cards(config: Option<&Config>) -> Vec<Card<'_>> {
    config.map(params::cards).unwrap_or_default()
}

fn run_value(run: &Run, selected: Option<&Path>, changed: Option<&Changed>, lang: Lang) -> Value {
    let config = run.config(selected);
    let card = |card: Card<'_>| {
        let rows: Vec<_> =
            card.rows.iter().map(|row| json!({ "label": row.label, "value": runs::parameter(row) })).collect();
        json!({ "group": card.group, "title": runs::group_title(lang, card.group), "rows": rows })
    };
    json!({
        "name": run.name,
        "path": path_value(&run.path),
        "policy": run.policy(),
        "dataset": run.dataset(),
        "total_steps": run.total_steps(),
        "size": run.size,
        "checkpoints": run.checkpoints.iter().map(|checkpoint| checkpoint_value(checkpoint, lang)).collect::<Vec<_>>(),
        "params_source": config.map(|config| run.relative(&config.path)),
        "params_message": runs::config_fault(lang, config),
        "release": changed.map(|changed| &changed.release),
        "changed": changed_value(changed),
        "params": cards(config).into_iter().map(card).collect::<Vec<_>>(),
    })
}

fn checkpoint_value(checkpoint: &Checkpoint, lang: Lang) -> Value {
    let gap =
        |gap: &FileProblem| json!({ "file": gap.file, "cause": gap.cause.code(), "message": runs::gap(lang, gap) });
    json!({
        "step": checkpoint.step,
        "state": checkpoint.state.code(),
        "path": path_value(&checkpoint.path),
        "size": checkpoint.size(),
        "weights_usable": checkpoint.weights_are_usable(),
        "problems": checkpoint.gaps.iter().map(gap).collect::<Vec<_>>(),
    })
}

fn print(run: &Run, selected: Option<&Path>, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    out.line(&format!("{}  {}", run.name, run.path.display()))?;
    let row = |checkpoint: &Checkpoint| {
        let time = numbers::time(checkpoint.modified);
        vec![runs::step(lang, checkpoint), runs::state(lang, checkpoint.state), numbers::size(checkpoint.size()), time]
    };
    out.table(
        2,
        &run.checkpoints.iter().map(|checkpoint| row(checkpoint)).collect::<Vec<_>>(),
        &[Side::Left, Side::Left, Side::Right],
    )?;
    for checkpoint in run.checkpoints.iter().filter(|checkpoint| !checkpoint.gaps.is_empty()) {
        out.line(&format!(
            "  {}",
            say!(lang, "labelled", label = runs::step(lang, checkpoint), text = runs::usability(lang, checkpoint))
        ))?;
        for gap in &checkpoint.gaps {
            out.line(&format!("    {}", runs::gap(lang, gap)))?;
        }
    }
    let config = run.config(selected);
    let source = || {
        format!(
            "{} {}",
            lang.say("train_params_source"),
            config.map(|config| runs::config_source(lang, run, config)).unwrap_or_default()
        )
    };
    out.line("")?;
    out.line(&format!("  {}", runs::config_fault(lang, config).unwrap_or_else(source)))?;
    if let Some(changed) = changed(run, selected, out)? {
        print_changed(&changed, out)?;
    }
    for card in cards(config) {
        out.line(&format!("  {}", runs::group_title(lang, card.group)))?;
        out.table(
            4,
            &card.rows.iter().map(|row| vec![row.label.to_owned(), runs::parameter(row)]).collect::<Vec<_>>(),
            &[],
        )?;
    }
    out.line("")
}
