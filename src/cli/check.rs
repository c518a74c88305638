//! `check`: whether checkpoints will run and resume, as a report and as a gate.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::output::{Output, Printed, judged, path_value};
use crate::core::check::commands::Invocation;
use crate::core::check::{Checked, Depth, Finding, Report, Severity, Verdict};
use crate::core::coded::Coded;
use crate::core::error::Cause;
use crate::core::run::{LAST, Run};
use crate::words::text::Side;
use crate::words::{self, commands, findings, numbers, runs};
use crate::workspace::RunId;
use crate::workspace::curves::Curves;
use crate::workspace::replay::Replayed;
use crate::workspace::resolve::Resolve;
use crate::workspace::verdicts::{Pointers, Verdicts, Which};

#[derive(clap::Args)]
pub struct Arguments {
    run: PathBuf,
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    #[arg(long)]
    vocab: Option<PathBuf>,
    #[arg(long = "for", value_name = "USE", ignore_case = true)]
    purpose: Option<Purpose>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Purpose {
    Inference,
    Resume,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let resolved = out.ask(&Resolve::run(&arguments.run))?;
    // A gate must not pass on the other checkpoints when `last` leads nowhere.
    if arguments.purpose.is_some() && resolved.is_dangling {
        return Err(Cause::NotFound.at(&arguments.run).into());
    }
    let run = resolved.only_run()?;
    let pointers = Pointers {
        dataset: arguments.dataset.clone(),
        tokenizer: arguments.vocab.clone(),
        logs: arguments.log.clone(),
    };
    let report = out.ask(&Verdicts {
        run: RunId::of(run),
        which: resolved.checkpoint.clone().map_or(Which::All, Which::One),
        depth: Depth::Values,
        pointers: pointers.clone(),
    })?;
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
    let printed =
        if out.wants_json { out.json(&as_json(&report, out)).map(drop) } else { print(run, &report, &pointers, out) };
    // People take `last` for the newest step, and run a `Trainer`'s `final`, so those must pass too.
    let has_final_models = run.layout.is_transformers() && !matches!(arguments.purpose, Some(Purpose::Resume));
    let copies = report.copies.iter().filter(|copy| copy.path.ends_with(LAST) || has_final_models);
    judged(printed, report.checkpoints.iter().chain(copies).any(|checked| fails(checked)))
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
    let checkpoint = |checked: &Arc<Checked>| {
        let command = |one: &Invocation| {
            let line = commands::line(one, &checked.path).to_string();
            json!({ "purpose": one.purpose, "command": line, "fill_in": one.blanks })
        };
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
    json!({ "copies": report.copies.iter().map(checkpoint).collect::<Value>(), "last_sound": report.last_sound().map(|sound| sound.step), "checkpoints": report.checkpoints.iter().map(checkpoint).collect::<Value>(), "findings": report.findings.iter().map(finding).collect::<Value>() })
}

fn print(run: &Run, report: &Report, pointers: &Pointers, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let titles = ["column_step", findings::inference_title(run, Some(report)), "verdict_resume"]
        .map(|key| lang.say(key))
        .to_vec();
    let rows = run.with_copies().into_iter().filter_map(|saved| {
        let checked = report.of(&saved.path)?;
        let step = checked.step.map_or(numbers::DASH.to_owned(), numbers::count);
        let inference = findings::verdict(lang, checked.inference);
        let resume = findings::resume_verdict(lang, checked);
        Some([step, inference, resume].into_iter().chain(saved.copy_name.clone()).collect())
    });
    out.line(&runs::label(run))?;
    if !report.checkpoints.is_empty() {
        out.table(2, &[titles].into_iter().chain(rows).collect::<Vec<_>>(), &[Side::Right])?;
    }
    if let Some(sound) = findings::last_sound(lang, report) {
        out.line(&sound)?;
    }
    for findings::Group { finding, checkpoints } in findings::grouped(report) {
        let heading = [
            Some(lang.say(&format!("severity_{}", finding.severity.code()))),
            Some(finding.issue.code().to_owned()),
            findings::scope(lang, &checkpoints),
        ];
        out.line("")?;
        out.line(&heading.into_iter().flatten().collect::<Vec<_>>().join(" · "))?;
        for line in [findings::file(run, finding), lang.tell(&finding.issue), findings::fix(lang, &finding.issue)] {
            out.line(&format!("  {line}"))?;
        }
        if let Some((sentence, command)) = commands::mending(lang, finding) {
            out.line(&format!("  {sentence}"))?;
            out.command(4, &command)?;
        }
    }
    if let Some(checked) = report.last_sound().or(report.checkpoints.last().map(|newest| &**newest)) {
        print_evidence(checked, out)?;
    }
    print_training(run, report, pointers, out)?;
    print_trying(run, report, pointers, out)
}

/// Training goes on from the newest checkpoint that resumes, in a way that fits how the run ended.
fn print_training(run: &Run, report: &Report, pointers: &Pointers, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let Some(newest) = report.checkpoints.iter().rfind(|checked| checked.commands.iter().any(Invocation::trains))
    else {
        return Ok(());
    };
    let status = out.ask(&Curves { run: RunId::of(run), logs: pointers.logs.clone() })?.status;
    for invocation in newest.commands.iter().filter(|one| one.trains()) {
        let (purpose, line) = words::status::going_on(lang, run, &status, newest, invocation);
        out.line("")?;
        out.line(&purpose)?;
        out.command(2, &line)?;
    }
    Ok(())
}

/// The newest checkpoint that runs is the one to try.
fn print_trying(run: &Run, report: &Report, pointers: &Pointers, out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    let Some(newest) = report.checkpoints.iter().rfind(|checked| checked.commands.iter().any(|one| !one.trains()))
    else {
        return Ok(());
    };
    // It fails for a run without its dataset, which has no replays to warn of.
    let replays =
        out.ask(&Replayed { run: RunId::of(run), dataset: pointers.dataset.clone(), episodes: String::new() });
    if let Some(warning) = replays.ok().and_then(|replays| words::replay::warning(lang, &replays, &newest.path)) {
        out.line("")?;
        out.line(&warning)?;
    }
    for invocation in newest.commands.iter().filter(|one| !one.trains()) {
        out.line("")?;
        out.line(&commands::purpose(lang, invocation))?;
        out.command(2, &commands::line(invocation, &newest.path))?;
        for remark in
            commands::unsupplied(lang, invocation).into_iter().chain(commands::remarks(lang, invocation, newest))
        {
            out.line(&format!("  # {remark}"))?;
        }
    }
    Ok(())
}
