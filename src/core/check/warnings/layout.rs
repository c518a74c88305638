//! Layouts that their own version reads and current LeRobot does not, and a `last` that leads nowhere.

use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, commands, normalizers};
use crate::core::run::{CHECKPOINTS, LAST, Last, TRAIN_CONFIG};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if subject.model().is_some_and(|model| normalizers::keeps_buffers(subject, model)) {
        // LeRobot's script guesses each input's type from its name, and knows none for the environment's state.
        let reads_environment = !commands::environment_inputs(subject.trained_policy()).is_empty();
        let migration = if reads_environment { "fails" } else { "works" }.to_owned();
        findings.push(Issue::OldLayout { migration }.warning(&subject.checkpoint.model_folder));
    }
    if subject.checkpoint.resumable && subject.train.get("eval_freq").is_some() {
        findings.push(Issue::RetiredKey.warning(subject.in_model(TRAIN_CONFIG)));
    }
    if subject.run.last == Last::Dangling {
        findings.push(Issue::LastDangling.warning(subject.run.path.join(CHECKPOINTS).join(LAST)));
    }
    findings
}
