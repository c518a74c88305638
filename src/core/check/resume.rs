//! Where a run that has stopped or diverged can go on from.

use super::commands::Invocation;
use super::{Checked, Report, Verdict};
use crate::core::json::Json;
use crate::core::metrics::Fault;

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

/// The option that cures a lack of memory, at half of what `config` has. Nothing if it cannot go lower.
pub fn halved_for(fault: Fault, config: &Json) -> Option<(&'static str, u64)> {
    // A stream can be resumed only as it was read.
    if config.at("dataset.streaming").flag() == Some(true) {
        return None;
    }
    let batch = config["batch_size"].count().filter(|size| *size > 1).map(|size| ("batch_size", size / 2));
    let workers = config["num_workers"].count().filter(|count| *count > 0).map(|count| ("num_workers", count / 2));
    match fault {
        Fault::GpuMemory => batch,
        Fault::HostMemory => workers.or(batch),
        Fault::SharedMemory | Fault::LoaderWorker => workers,
        Fault::DiskFull | Fault::Video => None,
    }
}
