//! `diverge`: the first call at which two msprobe dumps part.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::output::{Output, Printed, Real, judged};
use crate::core::determinism::{self, Analysis, Cell, Compared, Input, Judged, Outcome, Study, Tensor};
use crate::words::{determinism as words, say};
use crate::workspace::dumps::{CompareDumps, Divergence};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "TARGET|RESULTS")]
    target: PathBuf,
    golden: Option<PathBuf>,
    #[arg(long, value_name = "PREFIX", num_args = 1..)]
    exclude_api: Vec<String>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let target = arguments.target.clone();
    let input = match &arguments.golden {
        Some(golden) => Input::Dumps([target, golden.clone()]),
        None => Input::Results(target),
    };
    let Divergence { study, analysis, .. } =
        out.ask(&CompareDumps { input, excluded: arguments.exclude_api.clone(), keeps_study: None })?;
    let lang = out.lang;
    let problems = out.warn_of(&study.problems);
    if study.lacks_checksums {
        out.warn(&lang.say("diverge_no_checksums"));
    }
    for (prefix, count) in &analysis.excluded {
        if *count == 0 {
            out.warn(&say!(lang, "rule_matches_nothing", prefix = prefix));
        }
    }
    let printed = if out.wants_json {
        out.json(&as_json(&study, &analysis, problems, words::headline(lang, &study, &analysis))).map(drop)
    } else {
        words::report(lang, &study, &analysis).iter().try_for_each(|line| out.line(line))
    };
    judged(printed, analysis.root.is_some())
}

fn as_json(study: &Study, analysis: &Analysis, problems: Value, summary: String) -> Value {
    let root = analysis.root.as_ref().map(|root| {
        let cell = &study.cells[root.cell];
        let non_finite = analysis.cells[root.cell].non_finite.as_ref().is_some_and(|found| found.row == root.row);
        json!({
            "kind": root.kind.code(), "step": cell.step, "ranks": root.ranks, "api": cell.name(root.row), "arg": root.argument,
            "after": root.after.map(|row| cell.name(row)), "module": root.module.map(|row| cell.name(row)), "first_non_finite": non_finite,
        })
    });
    let mut steps = json!({});
    for (cell, judged) in study.cells.iter().zip(&analysis.cells) {
        steps[format!("step{}", cell.step)][format!("rank{}", cell.rank)] = of_cell(cell, judged);
    }
    let rules = analysis
        .left_out
        .iter()
        .map(|(rule, count)| json!({ "op": rule.op, "args": rule.keys, "extended": rule.is_extended, "count": count }));
    json!({
        "root_cause": root,
        "steps": steps,
        "summary": summary,
        "checksums": !study.lacks_checksums,
        "recorded_differently": analysis.is_recorded_differently,
        "left_out": rules.collect::<Value>(),
        "excluded": analysis.excluded.iter().map(|(prefix, count)| json!({ "prefix": prefix, "count": count })).collect::<Value>(),
        "problems": problems,
    })
}

fn of_cell(cell: &Cell, judged: &Judged) -> Value {
    let name = |row: Option<usize>| row.map(|row| cell.name(row));
    let only = |outcome| {
        judged
            .one_sided
            .iter()
            .filter(|&&row| cell.rows[row].outcome == outcome)
            .map(|&row| cell.name(row))
            .collect::<Vec<_>>()
    };
    let differing =
        judged.first.map(|row| cell.arguments(row).into_iter().filter(|argument| argument.differs).collect::<Vec<_>>());
    // Where inputs differ, the outputs that follow from them say nothing more.
    let deciding = differing.as_ref().map(|all| {
        all.iter()
            .filter(|one| one.is_input() || !all.iter().any(Compared::is_input))
            .map(of_argument)
            .collect::<Value>()
    });
    json!({
        "verdict": judged.verdict.code(),
        "first": name(judged.first),
        "args": deciding,
        "outputs_equal": differing.map(|all| all.iter().all(Compared::is_input)),
        "last_equal": name(judged.last_equal),
        "from_ranks": Some(&judged.from_ranks).filter(|ranks| !ranks.is_empty()),
        "inside": judged.first.map(|row| cell.modules(row)),
        "first_module_with_equal_inputs": name(judged.bounding_module),
        "stack": judged.first.map(|row| cell.stack(row)),
        "only_in_target": only(Outcome::OnlyInTarget),
        "only_in_golden": only(Outcome::OnlyInGolden),
        "first_non_finite": judged.non_finite.as_ref().map(|found| json!({ "api": cell.name(found.row), "arg": found.key, "target": found.sides[0], "golden": found.sides[1] })),
    })
}

fn of_argument(argument: &Compared<'_>) -> Value {
    let texts = words::values(argument);
    let [target, golden] = [0, 1].map(|side| match argument.values[side] {
        Some(determinism::Value::Tensor(tensor)) if texts[side] == words::statistics(tensor) => Tensor::STATISTICS
            .iter()
            .zip(tensor.statistics())
            .map(|(name, value)| (name.to_string(), json!(value.map(Real))))
            .collect::<Map<_, _>>()
            .into(),
        None | Some(determinism::Value::Null) => Value::Null,
        Some(_) => json!(texts[side]),
    });
    json!({ "arg": argument.key, "target": target, "golden": golden })
}
