//! How each open run stands, as the home view and the list of runs sort it.

use super::State;
use crate::core::catalog::status::{Activity, Status};
use crate::core::check::{Checked, Finding, Issue, Severity};
use crate::core::run::Run;

/// The parts of the home view, from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    NeedsAttention,
    Running,
    Rest,
}

pub struct Standing<'a> {
    pub status: Option<&'a Status>,
    /// The verdicts of its newest finished checkpoint.
    pub newest: Option<&'a Checked>,
    /// Those of that checkpoint and of its final models.
    pub findings: Vec<&'a Finding>,
    /// The first error among them, or else a disk that will fill while it trains, or a model that may not stop.
    pub finding: Option<&'a Finding>,
}

impl Standing<'_> {
    pub fn activity(&self) -> Option<Activity> {
        self.status?.activity
    }

    pub fn may_not_stop(&self) -> bool {
        self.finding.is_some_and(runs_past_its_turn)
    }

    pub fn section(&self) -> Section {
        if self.finding.is_some() || self.status.is_some_and(Status::needs_attention) {
            Section::NeedsAttention
        } else if self.activity() == Some(Activity::Training) {
            Section::Running
        } else {
            Section::Rest
        }
    }
}

/// In a base model, which only continues text, the same issue is a mere note.
fn runs_past_its_turn(finding: &Finding) -> bool {
    matches!(finding.issue, Issue::TurnEndUnheeded { .. }) && finding.severity == Severity::Warning
}

impl State {
    pub fn standing(&self, run: &Run) -> Standing<'_> {
        let status = self.curves.status(&run.path);
        let report = self.checks.of(&run.path);
        let newest = report.zip(run.newest_finished()).and_then(|(report, saved)| report.of(&saved.path));
        let final_models = run.final_models().filter_map(|saved| report?.of(&saved.path));
        let findings: Vec<_> = final_models.chain(newest).flat_map(|checked| &checked.findings).collect();
        let mut finding = findings.iter().copied().find(|one| one.severity == Severity::Error);
        if finding.is_none() && status.is_some_and(|status| status.activity == Some(Activity::Training)) {
            let fills_the_disk = |finding: &&Finding| matches!(finding.issue, Issue::DiskWillFill { .. });
            finding = report.and_then(|report| report.findings.iter().find(fills_the_disk));
        }
        if finding.is_none() {
            finding = findings.iter().copied().find(|one| runs_past_its_turn(one));
        }
        Standing { status, newest, findings, finding }
    }
}
