//! Where a run that has stopped or diverged can go on from.

use super::commands::Invocation;
use super::{Checked, Report, Verdict};

impl Report {
    /// The newest checkpoint before any divergence in which no fault was found.
    pub fn resume_point(&self, diverged_at: Option<u64>) -> Option<&Checked> {
        let is_sound = |checked: &&Checked| {
            let is_before = checked.step.is_some_and(|step| diverged_at.is_none_or(|diverged| step < diverged));
            is_before && checked.resume < Verdict::Wrong && checked.inference < Verdict::Wrong
        };
        self.checkpoints.iter().map(AsRef::as_ref).rfind(is_sound)
    }
}

impl Checked {
    pub fn resume_command(&self) -> Option<&Invocation> {
        self.commands.iter().find(|command| command.trains())
    }
}
