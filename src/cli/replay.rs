//! `replay`: how closely each checkpoint imitates recorded episodes.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed, Real, path_value};
use crate::core::location;
use crate::words::text::Side;
use crate::words::{numbers, replay, runs};
use crate::workspace::replay::{CPU, Replay, Replayed, Report, Row};
use crate::workspace::resolve::Resolve;

#[derive(clap::Args)]
pub struct Arguments {
    run: PathBuf,
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    #[arg(long, value_name = "0,3")]
    episodes: Option<String>,
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let selection = out.ask(&Resolve::run(&arguments.run))?.selection()?;
    let python = arguments.python.as_deref().map(|python| python_on_host(selection.run.path(), python));
    let report = out.ask(&Replay {
        subject: Replayed {
            run: selection.run,
            dataset: arguments.dataset.clone(),
            episodes: arguments.episodes.clone().unwrap_or_default(),
        },
        checkpoint: selection.checkpoint,
        python,
        device: arguments.device.as_deref().unwrap_or(CPU).to_lowercase(),
    })?;
    if !out.wants_json {
        return print(&report, out);
    }
    out.json(&json!({
        "dataset": path_value(&report.dataset),
        "episodes": report.episodes,
        "trained_on": report.trained_on,
        "checkpoints": report.rows.iter().map(|row| row_value(&report, row)).collect::<Value>(),
    }))
}

/// Only the run's own machine can replay it. A bare name is looked for on that machine's path.
fn python_on_host(run: &Path, python: &Path) -> PathBuf {
    if python.has_root() { location::beside(run, python) } else { python.to_owned() }
}

fn row_value(report: &Report, row: &Row) -> Value {
    let by_joint = |errors: &[f64]| -> Value {
        report.joints.iter().zip(errors).map(|(joint, error)| (joint.name.clone(), json!(Real(*error)))).collect()
    };
    let score = row.score.as_ref();
    let flags: Vec<_> = score.iter().flat_map(|score| &score.flags).map(|flag| flag.code()).collect();
    json!({
        "step": row.checkpoint.step,
        "path": path_value(&row.checkpoint.path),
        "error": row.attempt.outcome.as_ref().err(),
        "frames": score.map(|score| score.frames),
        "mae": score.map(|score| Real(score.mae)),
        "baseline_mae": score.map(|score| Real(score.baseline_mae)),
        "joints": score.map(|score| by_joint(&score.joints)),
        "baseline_joints": score.map(|score| by_joint(&score.baseline_joints)),
        "flags": flags,
        "lerobot": row.attempt.lerobot,
        "python": path_value(&row.attempt.runner.python),
        "device": row.attempt.runner.device,
    })
}

fn print(report: &Report, out: &mut Output) -> Printed {
    let lang = out.lang;
    let line = |name: String, mae: f64, joints: &[f64], result: String| {
        let mut cells = vec![name, replay::error(mae)];
        cells.extend(joints.iter().copied().map(replay::error));
        cells.push(result);
        cells
    };
    let mut titles = vec![String::new(), lang.say("replay_column_error")];
    titles.extend(report.joints.iter().map(|joint| joint.name.clone()));
    titles.push(lang.say("replay_column_result"));
    let mut sides = vec![Side::Left];
    sides.extend(vec![Side::Right; report.joints.len() + 1]);
    sides.push(Side::Left);

    let mut table = vec![titles];
    for row in &report.rows {
        let name = runs::step(lang, &row.checkpoint);
        let result = replay::result(lang, row);
        if let Some(score) = &row.score {
            table.push(line(name, score.mae, &score.joints, result));
        } else {
            let mut cells = vec![name];
            cells.extend(vec![numbers::DASH.to_owned(); report.joints.len() + 1]);
            cells.push(result);
            table.push(cells);
        }
    }
    if let Some(score) = report.baseline() {
        table.push(line(lang.say("replay_baseline"), score.baseline_mae, &score.baseline_joints, String::new()));
    }
    out.line(&replay::episodes(lang, report))?;
    out.line("")?;
    out.table(0, &table, &sides)?;
    for row in &report.rows {
        if let Err(exception) = &row.attempt.outcome {
            out.line("")?;
            out.line(&runs::step(lang, &row.checkpoint))?;
            for line in exception.lines() {
                out.line(&format!("  {line}"))?;
            }
        }
    }
    out.line("")?;
    out.line(&lang.say("replay_meaning"))?;
    Ok(Outcome::Done)
}
