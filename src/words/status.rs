//! Why a run ended and how it can go on, in words.

use super::shell::CommandLine;
use super::{Lang, commands, numbers, say};
use crate::core::catalog::status::{Activity, Fault, Status};
use crate::core::check::Report;
use crate::core::location;
use crate::core::run::{Layout, Run};

/// One thing to know of a run.
pub struct Notice {
    pub is_error: bool,
    pub headline: String,
    /// The trainer's own line.
    pub quoted: Option<String>,
    pub advice: Option<String>,
}

/// Empty for a run that goes well or ended well.
pub fn notices(lang: Lang, run: &Run, status: &Status) -> Vec<Notice> {
    let mut notices = Vec::from_iter(ending(lang, run, status));
    if let Some(step) = status.diverged_at {
        let headline = say!(lang, "status_diverged", step = step);
        notices.push(Notice {
            is_error: true,
            headline,
            quoted: None,
            advice: Some(lang.say("status_diverged_advice")),
        });
    }
    notices
}

fn ending(lang: Lang, run: &Run, status: &Status) -> Option<Notice> {
    let at_step = |key: &str| match status.step {
        Some(step) => lang.say_with(key, &[("step", step.into())]),
        None => lang.say(&format!("{key}_early")),
    };
    let (headline, advice) = match status.activity? {
        Activity::Crashed => (at_step("status_crashed"), cure(lang, run, status)),
        Activity::Interrupted => (at_step("status_interrupted"), None),
        Activity::Stalled => {
            let time = numbers::time(status.last_heard?);
            (say!(lang, "status_stalled", time = time), Some(lang.say("status_stalled_advice")))
        }
        Activity::Finished if status.warning.is_some() => {
            (lang.say("status_warning"), Some(lang.say("status_warning_advice")))
        }
        Activity::Finished | Activity::Training => return None,
    };
    let quoted = status.reason.clone().or(status.warning.clone());
    Some(Notice { is_error: status.activity == Some(Activity::Crashed), headline, quoted, advice })
}

pub fn cure(lang: Lang, run: &Run, status: &Status) -> Option<String> {
    let cure = match status.fault? {
        Fault::GpuMemory if run.layout.is_transformers() => lang.say("cure_gpu_memory_trainer"),
        Fault::GpuMemory => lang.say("cure_gpu_memory"),
        Fault::SharedMemory => say!(lang, "cure_shared_memory", workers = workers_option(run)),
        Fault::HostMemory => say!(lang, "cure_host_memory", workers = workers_option(run)),
        Fault::LoaderWorker => say!(lang, "cure_loader_worker", workers = workers_option(run)),
        Fault::DiskFull => lang.say("cure_disk_full"),
        Fault::Video => lang.say("cure_video"),
    };
    Some(cure)
}

fn workers_option(run: &Run) -> &'static str {
    if run.layout.is_transformers() { "dataloader_num_workers" } else { "--num_workers" }
}

/// A sentence on where to resume, and the command if the files allow one.
pub fn resume(lang: Lang, run: &Run, status: &Status, report: &Report) -> (String, Option<CommandLine>) {
    if run.checkpoints.is_empty() {
        return (lang.say("status_nothing_saved"), None);
    }
    let Some(checked) = report.resume_point(status.diverged_at) else {
        return (lang.say("status_nothing_sound"), None);
    };
    let step = checked.step.unwrap_or_default();
    match checked.resume_command() {
        Some(command) if command.blanks.is_empty() => {
            (say!(lang, "status_resume", step = step), Some(commands::line(command, &checked.path)))
        }
        Some(command) => {
            let purpose = say!(lang, "status_resume", step = step);
            let blanks = lang.list(&command.blanks);
            (
                say!(lang, "command_with_blanks", purpose = purpose, blanks = blanks),
                Some(commands::line(command, &checked.path)),
            )
        }
        None if run.layout.is_transformers() => {
            let path = location::on_its_host(&checked.path).display().to_string();
            (say!(lang, "status_resume_trainer", path = path), None)
        }
        None => (lang.say("status_nothing_sound"), None),
    }
}

/// Whether [`resume`] has something to say. A log that was opened alone does not show what was saved.
pub fn wants_resume(run: &Run, status: &Status) -> bool {
    let is_lone_file = run.found_through.contains(&run.path) || run.layout == Layout::Events;
    !is_lone_file && (status.has_stopped_early() || status.diverged_at.is_some())
}
