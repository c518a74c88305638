//! `check`: whether checkpoints will run and resume, as a report and as a gate.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::{Output, Printed, judged, path_value, with_progress};
use crate::core::catalog::{self, Logs, sources};
use crate::core::check::{self, Checked, Checker, Finding, Report, Request, Severity, Verdict};
use crate::core::coded::Coded;
use crate::core::episodes;
use crate::core::error::{At, Cause, Result};
use crate::core::files;
use crate::core::job::Job;
use crate::core::metrics::Reader;
use crate::core::places::Places;
use crate::core::run::Run;
use crate::words::text::Side;
use crate::words::{commands, findings, numbers};

#[derive(clap::Args)]
pub struct Arguments {
    run: PathBuf,
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    #[arg(long = "for", value_name = "USE", ignore_case = true)]
    purpose: Option<Purpose>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Purpose {
    Inference,
    Resume,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let (run, report) = with_progress(|job| examine(arguments, job))?;
    let fails = |checked: &Checked| match arguments.purpose {
        Some(Purpose::Inference) => checked.inference != Verdict::Ok,
        Some(Purpose::Resume) => checked.resume != Verdict::Ok,
        None => checked.findings.iter().any(|finding| finding.severity == Severity::Error),
    };
    if report.checkpoints.is_empty() {
        let none = Cause::NoCheckpoints.at(&run.path);
        match arguments.purpose {
            Some(_) => return Err(none.into()),
            None => out.warn(&out.lang.error(&none)),
        }
    }
    let printed = if out.wants_json { out.json(&as_json(&report, out)).map(drop) } else { print(&run, &report, out) };
    judged(printed, report.checkpoints.iter().any(fails))
}

fn examine(arguments: &Arguments, job: &Job) -> Result<(Run, Report)> {
    // A gate must not pass on the other checkpoints when `last` leads nowhere.
    if arguments.purpose.is_some() {
        std::fs::metadata(&arguments.run).at(&arguments.run)?;
    }
    let (found, places) = (catalog::find_named(&arguments.run, job)?, Places::from_environment());
    let run = found.only(&arguments.run)?;
    let dataset = arguments
        .dataset
        .as_deref()
        .map(|path| episodes::root_of(&files::absolute(path)).ok_or_else(|| Cause::NotADataset.at(path)))
        .transpose()?;
    let mut reader = Reader::default();
    reader.poll(&sources::find(run, &[], &places, &mut Logs::default()), &Job::default());
    let metrics = reader.metrics();
    let loss = check::loss_history(run, &metrics);
    let request = Request {
        loss: loss.as_ref(),
        run,
        only: found.selected.as_deref(),
        dataset: dataset.as_deref(),
        tokenizer: None,
        places: &places,
        scans: true,
    };
    let mut report = Checker::default().check(&request, job)?;
    let of_metrics = check::of_metrics(run, &metrics, &report);
    report.findings.splice(0..0, of_metrics);
    Ok((Run::clone(run), report))
}

fn told(subject: &impl Coded, out: &Output) -> Value {
    json!({ "code": subject.code(), "message": out.lang.tell(subject) })
}

fn print_evidence(checked: &Checked, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let lists = [
        ("evidence_title", checked.evidence.iter().map(|one| lang.tell(one)).collect::<Vec<_>>()),
        ("unchecked_title", checked.unchecked.iter().map(|one| lang.tell(one)).collect()),
    ];
    for (title, lines) in lists {
        let heading: Vec<_> = [lang.say(title)].into_iter().chain(findings::scope(lang, &[checked])).collect();
        out.line("")?;
        out.line(&heading.join(" · "))?;
        for line in lines {
            out.line(&format!("  {line}"))?;
        }
    }
    Ok(())
}

fn as_json(report: &Report, out: &Output) -> Value {
    let finding = |finding: &Finding| {
        json!({
            "code": finding.issue.code(),
            "severity": finding.severity.code(),
            "file": path_value(&finding.file),
            "message": out.lang.tell(&finding.issue),
            "fix": findings::fix(out.lang, &finding.issue),
            "inference": finding.inference.code(),
            "resume": finding.resume.code(),
        })
    };
    let command = |one: &check::commands::Invocation| json!({ "purpose": one.purpose, "command": commands::line(one), "fill_in": one.blanks });
    let checkpoint = |checked: &Checked| {
        json!({
            "step": checked.step,
            "path": path_value(&checked.path),
            "inference": checked.inference.code(),
            "resume": checked.resume.code(),
            "findings": checked.findings.iter().map(finding).collect::<Value>(),
            "checked": checked.evidence.iter().map(|one| told(one, out)).collect::<Value>(),
            "unchecked": checked.unchecked.iter().map(|one| told(one, out)).collect::<Value>(),
            "commands": checked.commands.iter().map(command).collect::<Value>(),
        })
    };
    json!({ "last_sound": report.last_sound().map(|sound| sound.step), "checkpoints": report.checkpoints.iter().map(checkpoint).collect::<Value>(), "findings": report.findings.iter().map(finding).collect::<Value>() })
}

fn print(run: &Run, report: &Report, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let titles = ["column_step", "verdict_inference", "verdict_resume"].map(|key| lang.say(key)).to_vec();
    let rows = report.checkpoints.iter().map(|checked| {
        let step = checked.step.map_or(numbers::DASH.to_owned(), numbers::count);
        vec![step, findings::verdict(lang, checked.inference), findings::verdict(lang, checked.resume)]
    });
    out.line(&run.name)?;
    if !report.checkpoints.is_empty() {
        out.table(2, &[titles].into_iter().chain(rows).collect::<Vec<_>>(), &[Side::Right])?;
    }
    if let Some(sound) = findings::last_sound(lang, report) {
        out.line(&sound)?;
    }
    for findings::Group { finding, checkpoints } in findings::grouped(report, &[], |_| true) {
        let heading = [
            Some(lang.say(&format!("severity_{}", finding.severity.code()))),
            Some(finding.issue.code().to_owned()),
            findings::scope(lang, &checkpoints),
        ];
        out.line("")?;
        out.line(&heading.into_iter().flatten().collect::<Vec<_>>().join(" · "))?;
        [findings::file(run, finding), lang.tell(&finding.issue), findings::fix(lang, &finding.issue)]
            .iter()
            .try_for_each(|line| out.line(&format!("  {line}")))?;
    }
    if let Some(checked) = report.last_sound().or(report.checkpoints.last()) {
        print_evidence(checked, out)?;
    }
    // Training goes on from the newest checkpoint that resumes, and the newest that runs is the one to try.
    for trains in [true, false] {
        let offers = |checked: &&Checked| checked.commands.iter().any(|one| one.trains() == trains);
        let Some(newest) = report.checkpoints.iter().rfind(offers) else { continue };
        for invocation in newest.commands.iter().filter(|one| one.trains() == trains) {
            out.line("")?;
            out.line(&commands::purpose(lang, invocation))?;
            out.line(&format!("  {}", commands::line(invocation)))?;
        }
    }
    Ok(())
}
