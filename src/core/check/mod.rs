//! Whether a checkpoint is sound. Small rules give findings, and the verdicts follow from those.

pub mod commands;
mod evidence;
mod facts;
mod finding;
mod holdings;
mod rules;
mod scaling;
mod surroundings;
mod warnings;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use commands::Invocation;
pub use evidence::{Evidence, Unchecked};
use facts::{Facts, Subject};
pub use finding::{Finding, Issue, Severity, Verdict};
use surroundings::Surroundings;
pub use warnings::{loss_history, of_metrics};

use super::episodes::Audits;
use super::error::Result;
use super::job::Job;
use super::metrics::LossHistory;
use super::places::Places;
use super::run::Run;
use super::weights::Scans;

/// Checkpoints on each side of one that are asked what it should hold.
const REACH: usize = 3;

/// Keeps what is slow to work out, for all runs.
#[derive(Clone, Default)]
pub struct Checker {
    pub scans: Scans,
    pub audits: Audits,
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
    /// What the run's logs say, if it has any.
    pub loss: Option<&'a LossHistory>,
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
    /// What the verdicts rest on, and what they could not.
    pub evidence: Vec<Evidence>,
    pub unchecked: Vec<Unchecked>,
    /// What its verdicts allow one to do with it.
    pub commands: Vec<Invocation>,
}

impl Checker {
    pub fn check(&self, request: &Request<'_>, job: &Job) -> Result<Report> {
        let run = request.run;
        let surroundings = Surroundings::new(request, &self.audits, job);
        let facts = |index: usize| Facts::new(&run.checkpoints[index], &surroundings);
        let is_asked = |&index: &usize| request.only.is_none_or(|path| run.checkpoints[index].path == path);
        let asked: Vec<_> = (0..run.checkpoints.len()).filter(is_asked).collect();
        for own in asked.iter().filter(|_| request.scans).map(|&index| facts(index)) {
            rules::non_finite::models(&own).for_each(|(model, _)| job.expect(model.elements()));
            job.proceed()?;
        }
        // Only the facts within reach are kept, so memory does not grow with the number of checkpoints.
        let (mut near, mut report) = (BTreeMap::new(), Report::default());
        for &index in &asked {
            let reach = index.saturating_sub(REACH)..run.checkpoints.len().min(index + REACH + 1);
            near = reach.map(|at| (at, near.remove(&at).unwrap_or_else(|| facts(at)))).collect();
            let subject = Subject {
                own: &near[&index],
                neighbours: near.iter().filter(|(at, _)| **at != index).map(|(_, facts)| facts).collect(),
                run,
                surroundings: &surroundings,
                checker: self,
                scan: request.scans.then_some(job),
            };
            report.checkpoints.push(judge(&subject));
            if asked.last() == Some(&index) {
                report.findings = warnings::of_newest(&subject);
            }
            job.proceed()?;
        }
        report.findings = worst_first(warnings::of_run(&surroundings).into_iter().chain(report.findings).collect());
        Ok(report)
    }
}

fn judge(subject: &Subject<'_>) -> Checked {
    let findings = worst_first(rules::apply(subject));
    let worst = |verdict: fn(&Finding) -> Verdict| findings.iter().map(verdict).max().unwrap_or_default();
    let is_scanned = subject.scan.is_some()
        || rules::non_finite::models(subject).all(|(model, _)| subject.checker.scans.known(model).is_some());
    let (evidence, unchecked) = evidence::of(subject, is_scanned);
    let mut checked = Checked {
        path: subject.checkpoint.path.clone(),
        step: subject.checkpoint.step,
        inference: worst(|finding| finding.inference),
        resume: worst(|finding| finding.resume),
        is_scanned,
        evidence,
        unchecked,
        findings,
        commands: Vec::new(),
    };
    checked.commands = commands::offered(subject, &checked);
    checked
}

fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.inference, finding.resume)));
    // Two rules may come upon one edit, as the weights and the other config both show it.
    let mut distinct = Vec::<Finding>::new();
    for finding in findings {
        match distinct.iter_mut().find(|known| known.issue == finding.issue && known.file == finding.file) {
            Some(known) => {
                known.inference = known.inference.max(finding.inference);
                known.resume = known.resume.max(finding.resume);
            }
            None => distinct.push(finding),
        }
    }
    distinct
}

impl Report {
    /// The newest checkpoint that is sound for the robot, if a later one is not.
    pub fn last_sound(&self) -> Option<&Checked> {
        let place = self.checkpoints.iter().rposition(|checked| checked.inference == Verdict::Ok)?;
        let later = &self.checkpoints[place + 1..];
        later.iter().any(|checked| checked.inference >= Verdict::Wrong).then(|| &self.checkpoints[place])
    }

    pub fn of(&self, checkpoint: &Path) -> Option<&Checked> {
        self.checkpoints.iter().find(|checked| checked.path == checkpoint)
    }
}
