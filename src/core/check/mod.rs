//! Whether a checkpoint is sound. Small rules give findings, and the verdicts follow from those.

pub mod commands;
mod facts;
mod finding;
mod rules;
mod scaling;
mod surroundings;
mod warnings;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use facts::{Facts, Subject};
pub use finding::{Finding, Issue, Severity, Verdict};
use surroundings::Surroundings;
pub use warnings::of_metrics;

use super::error::Result;
use super::job::Job;
use super::places::Places;
use super::run::Run;
use super::weights::Scans;

/// Checkpoints on each side of one that are asked what it should hold.
const REACH: usize = 3;

/// Keeps what is slow to work out, for all runs.
#[derive(Clone, Default)]
pub struct Checker {
    pub scans: Scans,
    tokenizers: rules::tokenizer::Extents,
}

pub struct Request<'a> {
    pub run: &'a Run,
    /// The one checkpoint to judge; unset, all are.
    pub only: Option<&'a Path>,
    /// Where the user said that the dataset and the tokenizer are.
    pub dataset: Option<&'a Path>,
    pub tokenizer: Option<&'a Path>,
    pub places: &'a Places,
    /// Whether to read the values of the weights. If not, only figures that are known already count.
    pub scans: bool,
}

#[derive(Default)]
pub struct Report {
    pub checkpoints: Vec<Checked>,
    /// Of the run as a whole. They change no verdict.
    pub findings: Vec<Finding>,
}

pub struct Checked {
    pub path: PathBuf,
    pub step: Option<u64>,
    pub inference: Verdict,
    pub resume: Verdict,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Whether the values of its weights have been looked at.
    pub is_scanned: bool,
}

impl Checker {
    pub fn check(&self, request: &Request<'_>, job: &Job) -> Result<Report> {
        let run = request.run;
        let surroundings = Surroundings::new(request);
        let all: Vec<_> = run.checkpoints.iter().map(|checkpoint| Facts::new(checkpoint, &surroundings)).collect();
        let is_asked = |facts: &Facts<'_>| request.only.is_none_or(|path| facts.checkpoint.path == path);
        let subject = |(index, own)| {
            let near = all
                .iter()
                .enumerate()
                .skip(usize::saturating_sub(index, REACH))
                .take_while(|(at, _)| *at <= index + REACH);
            let neighbours = near.filter(|(at, _)| *at != index).map(|(_, facts)| facts).collect();
            Subject {
                own,
                neighbours,
                run,
                surroundings: &surroundings,
                checker: self,
                scan: request.scans.then_some(job),
            }
        };
        let subjects: Vec<_> = all.iter().enumerate().filter(|(_, facts)| is_asked(facts)).map(subject).collect();
        if request.scans {
            subjects.iter().flat_map(rules::non_finite::models).for_each(|(model, _)| job.expect(model.elements()));
        }
        let mut report = Report::default();
        for subject in &subjects {
            report.checkpoints.push(judge(subject));
            job.proceed()?;
        }
        report.findings = worst_first(warnings::of_run(&surroundings, subjects.last()));
        Ok(report)
    }
}

fn judge(subject: &Subject<'_>) -> Checked {
    let findings = worst_first(rules::apply(subject));
    let worst = |verdict: fn(&Finding) -> Verdict| findings.iter().map(verdict).max().unwrap_or_default();
    Checked {
        path: subject.checkpoint.path.clone(),
        step: subject.checkpoint.step,
        inference: worst(|finding| finding.inference),
        resume: worst(|finding| finding.resume),
        is_scanned: subject.scan.is_some()
            || rules::non_finite::models(subject).all(|(model, _)| subject.checker.scans.known(model).is_some()),
        findings,
    }
}

fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.inference, finding.resume)));
    findings
}

impl Report {
    pub fn of(&self, checkpoint: &Path) -> Option<&Checked> {
        self.checkpoints.iter().find(|checked| checked.path == checkpoint)
    }
}
