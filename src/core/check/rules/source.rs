//! A copy is no sounder than it was found to be at its source.

use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, Verdict, provenance};

/// `own` is what the other rules have found.
pub fn check(subject: &Subject<'_>, own: &[Finding]) -> Vec<Finding> {
    let file = subject.in_model(provenance::FILE);
    match subject.provenance() {
        None => Vec::new(),
        Some(Err(issue)) => vec![issue.clone().judged(file, Verdict::Unknown, Verdict::Ok)],
        Some(Ok(record)) => {
            let mut findings = record.findings(&file, own);
            findings.push(Issue::CopiedFrom { source: record.source.clone() }.note(file));
            findings
        }
    }
}
