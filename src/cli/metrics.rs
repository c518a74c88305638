//! `metrics`: a run's series, from all its sources.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::ser::{Serialize, Serializer};
use serde_json::json;

use super::output::{Outcome, Output, Printed, Real, path_value};
use crate::core::error::{Cause, Error, Result};
use crate::core::metrics::{self, Metrics, Series};
use crate::words::text::{self, Side};
use crate::words::{curves, numbers};
use crate::workspace::curves::{Curves, Progress};
use crate::workspace::resolve::{Resolve, Wanted};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "RUN|FILE")]
    run: PathBuf,
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

struct Points<'a>(&'a Series);

impl Serialize for Points<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(|point| (point.step, Real(point.value))))
    }
}

#[derive(serde::Serialize)]
struct Answer<'a> {
    series: BTreeMap<&'a String, Points<'a>>,
    #[serde(flatten)]
    rest: serde_json::Value,
}

/// What to warn of. Without any series, a file that could not be read is a failure; lines that could not be are not.
fn problems(metrics: &Metrics, arguments: &Arguments) -> Result<Vec<Error>> {
    let is_fatal = |fault: &&Error| {
        let is_of_named_log = fault.path.as_ref().is_some_and(|path| arguments.log.contains(path));
        let is_out_of_reach = matches!(fault.cause, Cause::NotFound | Cause::NotAFile | Cause::Denied);
        (is_of_named_log && is_out_of_reach)
            || (metrics.series.is_empty() && !matches!(fault.cause, Cause::UnreadLines { .. }))
    };
    if let Some(fault) = metrics.faults.iter().find(is_fatal) {
        return Err(fault.clone());
    }
    let mut problems = [&metrics.faults[..], &metrics.why_empty].concat();
    if metrics.series.is_empty() && metrics.why_empty.is_empty() {
        problems.push(Cause::NoMetricSource.at(&arguments.run));
    }
    Ok(problems)
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let selection = out.ask(&Resolve { path: arguments.run.clone(), wanted: Wanted::Metrics })?.selection()?;
    let Progress { metrics, status } = out.ask(&Curves { run: selection.run, logs: arguments.log.clone() })?;
    let lang = out.lang;
    let problems = out.warn_of(&problems(&metrics, arguments)?);
    if metrics.series.values().any(|series| series.is_estimated) {
        out.warn(&lang.say("curves_estimated"));
    }
    if out.wants_json {
        let sources: Vec<_> = metrics
            .sources
            .iter()
            .map(|source| json!({ "kind": source.kind.code(), "path": path_value(&source.path) }))
            .collect();
        let estimated: Vec<_> =
            metrics.series.iter().filter(|(_, series)| series.is_estimated).map(|(name, _)| name).collect();
        let resumed: Vec<_> = metrics.loss().iter().flat_map(|(_, loss)| &loss.resumes).map(|(step, _)| step).collect();
        let rest = json!({
            "sources": sources,
            "estimated": estimated,
            "resumed_at": resumed,
            "unread_lines": metrics.unread_lines,
            "problems": problems,
            "step": status.step,
            "steps": status.total,
        });
        return out.json(&Answer {
            series: metrics.series.iter().map(|(name, series)| (name, Points(series))).collect(),
            rest,
        });
    } else if arguments.csv {
        let rows = metrics.series.iter().flat_map(|(name, series)| curves::csv_rows(name, series));
        let table = text::csv([["series", "step", "value"].map(str::to_owned).to_vec()].into_iter().chain(rows));
        return out.raw(table.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&table)).map(|()| Outcome::Done);
    }
    let mut named: Vec<_> = metrics.series.iter().collect();
    named.sort_by_key(|(name, _)| metrics::order(name));
    let row = |(name, series): (&String, &Series)| {
        let last = series.last()?;
        let all = series.summary();
        let [low, high] = [all.map(|all| all.low), all.map(|all| all.high)]
            .map(|end| end.map_or(numbers::DASH.to_owned(), |end| numbers::real(end.value)));
        Some(vec![
            name.clone(),
            numbers::count(series.count() as u64),
            numbers::count(last.step),
            numbers::real(last.value),
            low,
            high,
        ])
    };
    let header = ["column_name", "column_points", "column_step", "column_latest", "column_min", "column_max"]
        .map(|key| lang.say(key))
        .to_vec();
    let mut rows = if named.is_empty() { Vec::new() } else { vec![header] };
    rows.extend(named.into_iter().filter_map(row));
    out.table(0, &rows, &[vec![Side::Left], vec![Side::Right; 5]].concat())?;
    Ok(Outcome::Done)
}
