//! What a check comes to.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::commands::{Invocation, Restart};
use super::recording::Recording;
use super::{Evidence, Finding, Issue, Unchecked, Verdict};

/// The verdicts on the checkpoints of one run.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    /// In step order.
    pub checkpoints: Vec<Arc<Checked>>,
    /// A `last` that is a copy and the averaged models, where the whole run was asked for.
    pub copies: Vec<Arc<Checked>>,
    /// Of the run as a whole. They change no verdict.
    pub findings: Vec<Finding>,
}

/// One checkpoint's verdicts, and all that goes with them.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub path: PathBuf,
    pub step: Option<u64>,
    pub inference: Verdict,
    pub resume: Verdict,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Whether the values of its weights and the frames of its dataset have been looked at. Until then it is not OK.
    pub is_scanned: bool,
    /// What the verdicts rest on, and what they could not.
    pub evidence: Vec<Evidence>,
    pub unchecked: Vec<Unchecked>,
    /// What its verdicts allow one to do with it.
    pub commands: Vec<Invocation>,
    pub restart: Option<Restart>,
    /// For the robot's command, here and in a copy. Nothing until the weights have been read.
    pub recording: Option<Recording>,
}

impl Checked {
    /// It was never meant for a resume, as a download is not.
    pub fn is_weights_only(&self) -> bool {
        self.findings.iter().any(|finding| finding.issue == Issue::NoTrainingState)
    }
}

impl Report {
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Checked> {
        self.copies.iter().chain(&self.checkpoints).map(Arc::as_ref)
    }

    pub fn of(&self, checkpoint: &Path) -> Option<&Checked> {
        self.all().rfind(|checked| checked.path == checkpoint)
    }

    /// Whether only LeRobot 0.3 loads the run's models, which is what their verdicts hold for.
    pub fn has_old_layout(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding.issue, Issue::OldLayout { .. }))
    }

    /// The newest robot command, if the robot lacks an input for it.
    pub fn unsupplied_robot_command(&self) -> Option<&Invocation> {
        let mut newest_first = self.checkpoints.iter().rev().flat_map(|checked| &checked.commands);
        newest_first.find(|command| command.purpose == "robot").filter(|command| !command.unsupplied.is_empty())
    }

    /// The newest checkpoint that is sound for the robot, if a later one is not.
    pub fn last_sound(&self) -> Option<&Checked> {
        let place = self.checkpoints.iter().rposition(|checked| checked.inference == Verdict::Ok)?;
        let later = &self.checkpoints[place + 1..];
        later.iter().any(|checked| checked.inference >= Verdict::Wrong).then(|| &*self.checkpoints[place])
    }
}

/// Sorted, and with an edit that two rules came upon standing once.
pub(super) fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.inference, finding.resume)));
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
