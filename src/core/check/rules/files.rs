//! Files that are missing, cut or unreadable, whatever their role.

use std::path::PathBuf;

use crate::core::architecture::{Loader, Strictness};
use crate::core::check::Verdict::{Error, Ok, Unknown, Wrong};
use crate::core::check::facts::{GROUPS, PROGRESS, Subject};
use crate::core::check::pretrained::has_mark;
use crate::core::check::{Finding, Issue, Severity};
use crate::core::error::Cause;
use crate::core::files::{self, Look, Stamp};
use crate::core::run::{
    Checkpoint, FileProblem, POLICY_CONFIG, POSTPROCESSOR, PREPROCESSOR, Role, State, TRAIN_CONFIG,
};
use crate::core::weights::{ADAPTER_CONFIG, WEIGHTS};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let checkpoint = subject.checkpoint;
    let mut findings: Vec<_> = checkpoint.gaps.iter().map(|gap| of_gap(subject, gap)).collect();
    if checkpoint.state == State::Writing {
        findings.push(Issue::StillWriting.note(&checkpoint.path));
    }
    if !checkpoint.resumable {
        findings.push(Issue::NoTrainingState.judged(&checkpoint.path, Ok, Error).with_severity(Severity::Note));
    }
    if subject.model().is_none() && !checkpoint.gaps.iter().any(|gap| gap.role == Role::Weights) {
        findings.push(match subject.train["checkpoint_format"].text() {
            Some("dcp") => {
                Issue::WeightsDistributed.judged(&checkpoint.model_folder, Error, Ok).with_severity(Severity::Warning)
            }
            _ => Issue::WeightsUnread.judged(&checkpoint.model_folder, Unknown, Unknown),
        });
    }
    findings
}

/// Sound values do not show that a model loads, without the files that say which model it is.
pub fn check_lone_weights(subject: &Subject<'_>) -> Vec<Finding> {
    vec![Issue::WeightsAlone.judged(&subject.checkpoint.path, Unknown, Unknown).with_severity(Severity::Warning)]
}

pub fn skips_unreadable_weights(subject: &Subject<'_>) -> bool {
    Loader::of(subject.trained_policy(), subject.release()).strictness == Strictness::Silent
}

fn of_gap(subject: &Subject<'_>, gap: &FileProblem) -> Finding {
    let file: PathBuf = subject.checkpoint.path.join(&gap.file).components().collect();
    let name = files::name(&file);
    let cause = gap.cause.clone();
    match gap.role {
        Role::Weights if file.ends_with(WEIGHTS) && skips_unreadable_weights(subject) => {
            Issue::WeightsSkipped { cause }.judged(file, Wrong, Wrong)
        }
        Role::Weights => Issue::WeightsUnusable { cause }.judged(file, Error, Error),
        Role::Processor => Issue::ProcessorUnusable { name, cause }.judged(file, Error, Error),
        // A resume builds the policy from `train_config.json`.
        Role::PolicyConfig => Issue::PolicyConfigUnusable { cause }.judged(file, Error, Ok),
        Role::TrainConfig => Issue::TrainConfigUnusable { cause }.judged(file, Ok, Error),
        Role::TrainingState => Issue::TrainingStateUnusable { name, cause }.judged(file, Ok, Error),
        // Without its state the average starts again; state that is there must load.
        Role::EmaState if file.is_there() => Issue::TrainingStateUnusable { name, cause }.judged(file, Ok, Error),
        Role::EmaModel | Role::EmaState => Issue::EmaUnusable { cause }.warning(file),
    }
}

/// Python's JSON reader refuses the byte order mark that Windows editors add.
pub fn check_marks(subject: &Subject<'_>) -> Vec<Finding> {
    let of_model = [
        (POLICY_CONFIG, Error, Ok),
        (TRAIN_CONFIG, Ok, Error),
        (PREPROCESSOR, Error, Error),
        (POSTPROCESSOR, Error, Error),
        (ADAPTER_CONFIG, Error, Error),
    ];
    let of_state = [PROGRESS, GROUPS, "scheduler_state.json"].map(|name| (subject.in_state(name), Ok, Error));
    let of_model = of_model.map(|(name, inference, resume)| (subject.in_model(name), inference, resume));
    of_model
        .into_iter()
        .chain(of_state)
        .filter(|(path, ..)| has_mark(path))
        .map(|(path, inference, resume)| Issue::ByteOrderMark.judged(path, inference, resume))
        .collect()
}

/// Whether the file of an error has changed or come since the checkpoint was listed. It was being written then.
pub fn has_changed_since(checkpoint: &Checkpoint, finding: &Finding) -> bool {
    let is_it = |name: &str| checkpoint.path.join(name) == finding.file;
    if finding.severity != Severity::Error {
        return false;
    }
    match checkpoint.files.iter().find(|file| is_it(&file.name)) {
        Some(listed) => Stamp::of(&finding.file).is_some_and(|now| now != listed.stamp),
        None => {
            checkpoint.gaps.iter().any(|gap| gap.cause == Cause::NotFound && is_it(&gap.file))
                && finding.file.is_a_file()
        }
    }
}

/// What is lacking in the middle of a save says nothing yet, so whatever is not `ok` is unknown.
pub fn while_saving(subject: &Subject<'_>, findings: &[Finding]) -> Vec<Finding> {
    use crate::core::check::Verdict::Unknown;
    let inference = Unknown.when(findings.iter().any(|finding| finding.inference != Ok));
    vec![Issue::StillWriting.judged(&subject.checkpoint.path, inference, Unknown)]
}
