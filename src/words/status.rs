//! Why a run ended and how it can go on, in words.

use std::path::PathBuf;

use super::shell::CommandLine;
use super::{Lang, commands, numbers, say};
use crate::core::catalog::status::{Activity, Fault, Status};
use crate::core::check::commands::Invocation;
use crate::core::check::{self, Checked, Report};
use crate::core::run::{self, Layout, Run};
use crate::core::{files, location};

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
        let has_earlier = run.checkpoints.iter().any(|saved| saved.step.is_some_and(|saved| saved < step));
        let may_have_earlier = has_earlier || is_lone_file(run) || has_saved_elsewhere(run, status);
        let advice = match status.rate_jump {
            Some(jump) => {
                let (from, to) = (numbers::real(jump.from), numbers::real(jump.to));
                say!(lang, "status_rate_jumped", step = jump.step, from = from, to = to)
            }
            None if may_have_earlier => lang.say("status_diverged_advice"),
            None => lang.say("status_diverged_early_advice"),
        };
        notices.push(Notice { is_error: true, headline, quoted: None, advice: Some(advice) });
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
        Activity::Interrupted => (at_step("status_interrupted"), by_keyboard(lang, status)),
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

fn by_keyboard(lang: Lang, status: &Status) -> Option<String> {
    status.reason.as_ref()?.starts_with("KeyboardInterrupt").then(|| lang.say("status_by_keyboard"))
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
    if has_saved_elsewhere(run, status) {
        return (lang.say("status_folder_absent"), None);
    }
    if run.checkpoints.is_empty() {
        return (lang.say("status_nothing_saved"), None);
    }
    let Some(checked) = report.resume_point(status.diverged_at) else {
        return (lang.say("status_nothing_sound"), None);
    };
    let plan = match (status.diverged_at, checked.resume_command()) {
        (Some(_), _) => Plan::restart(lang, status, checked),
        (None, Some(resume)) => Some(Plan {
            sentence: say!(lang, "status_resume", step = checked.step.unwrap_or_default()),
            command: resume.clone(),
            log: status.log.as_ref(),
        }),
        (None, None) => None,
    };
    let Some(plan) = plan else { return (without_command(lang, run, status, checked), None) };
    let (sentence, line) = plan.fitted(lang, run, status, checked);
    (sentence, Some(line))
}

/// The same for a checkpoint that the user chose, whose own command to train on is `invocation`.
pub fn going_on(
    lang: Lang,
    run: &Run,
    status: &Status,
    checked: &Checked,
    invocation: &Invocation,
) -> (String, CommandLine) {
    let plan = Plan::restart(lang, status, checked).unwrap_or_else(|| Plan {
        sentence: lang.say(&format!("command_{}", invocation.purpose)),
        command: invocation.clone(),
        log: status.log.as_ref(),
    });
    plan.fitted(lang, run, status, checked)
}

/// A way to train on, before it is fitted to how the run ended.
struct Plan<'a> {
    sentence: String,
    command: Invocation,
    log: Option<&'a PathBuf>,
}

impl<'a> Plan<'a> {
    /// Nothing unless the run has diverged.
    fn restart(lang: Lang, status: &Status, checked: &'a Checked) -> Option<Self> {
        status.diverged_at?;
        let restart = checked.restart.as_ref()?;
        let mut sentence = say!(lang, "status_restart", step = checked.step.unwrap_or_default());
        if let Some(name) = &restart.earlier {
            sentence = say!(lang, "status_restarted_before", name = name, purpose = sentence);
        }
        Some(Self { sentence, command: restart.command.clone(), log: status.log.as_ref().map(|_| &restart.log) })
    }

    fn fitted(self, lang: Lang, run: &Run, status: &Status, checked: &Checked) -> (String, CommandLine) {
        let Self { mut sentence, mut command, log } = self;
        if let Some((fault, config)) = status.fault.zip(run.config(Some(&checked.path)))
            && let Some((option, value)) = check::halved_for(fault, config.json())
        {
            command.set(option, value.to_string());
            sentence = say!(lang, "status_with_halved", purpose = sentence, option = option, value = value);
        }
        // Otherwise the resume would leave no curve either.
        let name = format!("{}.log", files::name(&run.path));
        let first_log =
            command.folder.as_ref().map_or_else(|| run.path.with_file_name(&name), |folder| folder.join(&name));
        let wants_first_log = status.loss.is_none() && run.layout == Layout::Steps;
        let line = match log.or(wants_first_log.then_some(&first_log)) {
            Some(log) => commands::logged_line(&command, &checked.path, log),
            None => commands::line(&command, &checked.path),
        };
        (commands::with_blanks(lang, sentence, &command), line)
    }
}

fn without_command(lang: Lang, run: &Run, status: &Status, checked: &Checked) -> String {
    let folder = run.checkpoint(&checked.path).map_or(&checked.path, |saved| &saved.model_folder);
    let path = location::on_its_host(folder).display().to_string();
    if status.diverged_at.is_some() {
        say!(lang, "status_restart_by_hand", path = path)
    } else if run.layout.is_transformers() {
        say!(lang, "status_resume_trainer", path = path)
    } else {
        lang.say("status_nothing_sound")
    }
}

/// A run that is known only from a log or a tracker, and has come so far that it must have made its folder somewhere.
fn has_saved_elsewhere(run: &Run, status: &Status) -> bool {
    let config = run.newest_config();
    let is_past_first_save = status.step.is_some_and(|step| run::is_past_first_save(config, step));
    run.layout == Layout::Unsaved
        && config["save_checkpoint"].flag() != Some(false)
        && (is_past_first_save || status.activity == Some(Activity::Finished))
}

/// Says that a run's folder is gone, or elsewhere, though its log or its tracker is here.
pub fn folder_absent(lang: Lang, run: &Run, status: &Status) -> Option<String> {
    (has_saved_elsewhere(run, status) && !is_lone_file(run)).then(|| lang.say("status_folder_absent"))
}

/// A log that was opened alone does not show what was saved.
fn is_lone_file(run: &Run) -> bool {
    run.found_through.contains(&run.path) || run.layout == Layout::Events
}

/// Whether [`resume`] has something to say.
pub fn wants_resume(run: &Run, status: &Status) -> bool {
    !is_lone_file(run) && (status.has_stopped_early() || status.diverged_at.is_some())
}
