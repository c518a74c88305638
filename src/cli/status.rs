//! `status`: whether each run is going, and why it ended.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::output::{Output, Printed, Real, judged, path_value};
use crate::core::catalog::status::{Activity, Status};
use crate::core::check::{Depth, Report};
use crate::core::run::Run;
use crate::words::text::{self, Side};
use crate::words::{self, Lang};
use crate::workspace::RunId;
use crate::workspace::curves::Curves;
use crate::workspace::resolve::Resolve;
use crate::workspace::verdicts::{Pointers, Verdicts, Which};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

struct Told {
    run: Arc<Run>,
    status: Status,
    /// Only of a run that wants a resume.
    report: Option<Report>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let mut all = Vec::new();
    let mut seen = HashSet::new();
    for path in &arguments.paths {
        for run in out.ask(&Resolve::run(path))?.runs {
            if seen.insert(run.path.clone()) {
                all.push(ask(run, out)?);
            }
        }
    }
    let printed = if out.wants_json {
        let runs: Vec<_> = all.iter().map(|told| value(told, out.lang)).collect();
        out.json(&json!({ "runs": runs })).map(drop)
    } else {
        print(&all, out)
    };
    judged(printed, all.iter().any(|told| told.status.needs_attention()))
}

fn ask(run: Arc<Run>, out: &Output) -> Printed<Told> {
    let status = out.ask(&Curves { run: RunId::of(&run), logs: Vec::new() })?.status;
    let mut report = None;
    if words::status::wants_resume(&run, &status) {
        let which = Which::All;
        let depth = Depth::Headers;
        report = Some(out.ask(&Verdicts { run: RunId::of(&run), which, depth, pointers: Pointers::default() })?);
    }
    Ok(Told { run, status, report })
}

fn value(Told { run, status, report }: &Told, lang: Lang) -> Value {
    let state = match status.activity {
        Some(Activity::Training) => "running",
        Some(Activity::Finished) => "finished",
        Some(Activity::Crashed) => "crashed",
        Some(Activity::Interrupted) => "interrupted",
        Some(Activity::Stalled) => "stalled",
        None => "unknown",
    };
    let last_heard = status.last_heard.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let resume = report.as_ref().and_then(|report| report.resume_point(status.diverged_at)).map(|checked| {
        let command = checked.resume_command().map(|one| words::commands::line(one, &checked.path).to_string());
        json!({ "step": checked.step, "path": path_value(&checked.path), "command": command })
    });
    json!({
        "name": run.name,
        "path": path_value(&run.path),
        "state": state,
        "step": status.step,
        "steps": status.total,
        "loss": status.loss.map(Real),
        "reason": status.reason,
        "last_heard": last_heard.map(|time| format!("{time:.0}")),
        "diverged_at": status.diverged_at,
        "seconds_left": status.seconds_left.map(f64::round),
        "fault": status.fault.map(|fault| fault.code()),
        "cure": words::status::cure(lang, run, status),
        "warning": status.warning,
        "resume": resume,
    })
}

fn print(all: &[Told], out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let rows: Vec<_> = all.iter().map(|told| row(told, lang)).collect();
    for (Told { run, status, report }, line) in all.iter().zip(text::columns(&rows, &[Side::Left])) {
        out.line(&line)?;
        let mut details = Vec::new();
        for notice in words::status::notices(lang, run, status) {
            details.push(notice.headline);
            details.extend(notice.quoted.map(|quoted| format!("  {quoted}")));
            details.extend(notice.advice);
        }
        for detail in details {
            out.line(&format!("  {detail}"))?;
        }
        if let Some(report) = report {
            let (sentence, command) = words::status::resume(lang, run, status, report);
            out.line(&format!("  {sentence}"))?;
            if let Some(command) = command {
                out.command(4, &command)?;
            }
        }
    }
    Ok(())
}

fn row(Told { run, status, .. }: &Told, lang: Lang) -> Vec<String> {
    let state = match status.activity {
        Some(activity) => words::curves::activity(lang, activity),
        None => lang.say("status_unknown"),
    };
    let mut facts = words::curves::progress(lang, status);
    facts.extend(words::curves::loss(lang, status));
    vec![words::runs::label(run), state, facts.join(" · ")]
}
