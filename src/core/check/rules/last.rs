//! After each save LeRobot replaces the link `last`. It dies if that is no link.

use crate::core::check::facts::Subject;
use crate::core::check::{Finding, Issue, Verdict};
use crate::core::run::{CHECKPOINTS, LAST, Last};

pub fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let blocks = matches!(subject.run.last, Last::Copy(_) | Last::File) && subject.checkpoint.resumable;
    if !blocks {
        return Vec::new();
    }
    vec![Issue::LastNotALink.judged(subject.run.path.join(CHECKPOINTS).join(LAST), Verdict::Ok, Verdict::Error)]
}
