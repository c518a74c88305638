//! Layouts that their own version reads and current LeRobot does not, and a `last` that leads nowhere.

use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, normalizers};
use crate::core::run::{CHECKPOINTS, LAST, Last, TRAIN_CONFIG};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let old = subject.model().filter(|model| normalizers::keeps_buffers(subject, model));
    let is_retired = subject.checkpoint.resumable && subject.train.get("eval_freq").is_some();
    let findings = [
        old.map(|_| Issue::OldLayout.warning(&subject.checkpoint.model_folder)),
        is_retired.then(|| Issue::RetiredKey.warning(subject.in_model(TRAIN_CONFIG))),
        (subject.run.last == Last::Dangling)
            .then(|| Issue::LastDangling.warning(subject.run.path.join(CHECKPOINTS).join(LAST))),
    ];
    findings.into_iter().flatten().collect()
}
