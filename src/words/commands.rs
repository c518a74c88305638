//! The commands to copy.

use std::path::Path;

use super::shell::CommandLine;
use super::{Lang, say};
use crate::core::check::commands::Invocation;
use crate::core::check::{Checked, Finding, Issue};
use crate::core::location;
use crate::core::run::Run;

/// What takes the place of these may have spaces in it.
const BLANKS_FOR_TEXT: [&str; 3] = ["TASK", "DATASET_FOLDER", "ROBOT_ID"];

/// For the machine that holds `checkpoint`.
pub fn line(invocation: &Invocation, checkpoint: &Path) -> CommandLine {
    let mut line = CommandLine::at(checkpoint);
    if let Some(folder) = &invocation.folder {
        line.enter(folder);
    }
    line.push(&invocation.program);
    for (name, value) in &invocation.options {
        if invocation.blanks.contains(value) && BLANKS_FOR_TEXT.contains(&value.as_str()) {
            line.quoted_blank(name, value);
        } else {
            line.option(name, value);
        }
    }
    line
}

/// The same, with what it prints appended to `log`.
pub fn logged_line(invocation: &Invocation, checkpoint: &Path, log: &Path) -> CommandLine {
    let mut line = line(invocation, checkpoint);
    let inner = invocation.folder.as_ref().and_then(|folder| log.strip_prefix(folder).ok());
    match inner {
        Some(inner) => line.append_output_to(&format!("./{}", inner.display())),
        None => line.append_output_to(&location::on_its_host(log).to_string_lossy()),
    }
    line
}

/// How to keep a log where it is found: a sentence, and the end of the training command.
pub fn keeping_log(lang: Lang, run: &Run) -> (String, CommandLine) {
    let mut line = CommandLine::at(&run.path);
    // LeRobot's log names its run, and its folder must not exist beforehand. A Trainer's is known only by its place.
    if run.layout.is_transformers() {
        line.append_output_to(&format!("{}/train.log", location::on_its_host(&run.path).display()));
        return (lang.say("curves_tee_trainer"), line);
    }
    line.append_output_to(&format!("./{}.log", run.name));
    (lang.say("curves_tee"), line)
}

/// For the few findings that a command mends: what it does, and the command.
pub fn mending(lang: Lang, finding: &Finding) -> Option<(String, CommandLine)> {
    if !matches!(&finding.issue, Issue::OldLayout { migration } if migration == "works") {
        return None;
    }
    let mut line = CommandLine::at(&finding.file);
    line.push("python -m lerobot.processor.migrate_policy_normalization");
    line.push(format!("--pretrained-path {}", line.shell.path(&finding.file)));
    Some((lang.say("command_migrate"), line))
}

pub fn purpose(lang: Lang, invocation: &Invocation) -> String {
    with_blanks(lang, lang.say(&format!("command_{}", invocation.purpose)), invocation)
}

/// `purpose`, which LeRobot it needs if that is an old one, and what the user has to replace.
pub fn with_blanks(lang: Lang, mut purpose: String, invocation: &Invocation) -> String {
    if invocation.program == "lerobot-record" {
        purpose = say!(lang, "command_of_old_release", purpose = purpose);
    }
    if invocation.blanks.is_empty() {
        return purpose;
    }
    say!(lang, "command_with_blanks", purpose = purpose, blanks = lang.list(&invocation.blanks))
}

/// Why the command fails as it stands, if it does.
pub fn unsupplied(lang: Lang, invocation: &Invocation) -> Option<String> {
    let inputs = &invocation.unsupplied;
    (!inputs.is_empty()).then(|| say!(lang, "command_unsupplied", inputs = lang.list(inputs)))
}

/// What else to know before pasting it, a sentence to a line.
pub fn remarks(lang: Lang, invocation: &Invocation, checked: &Checked) -> Vec<String> {
    /// The end of a blank, and the sentence that explains it.
    const EXPLAINED: [(&str, &str); 8] = [
        ("ROBOT_TYPE", "command_robot_type"),
        ("PORT", "command_port"),
        ("ROBOT_ID", "command_id"),
        ("_CAMERA", "command_camera"),
        ("_WIDTH", "command_camera_size"),
        ("DATASET_FPS", "command_fps"),
        ("TASK", "command_task"),
        ("NEW_NAME", "command_new_name"),
    ];
    let mut remarks = Vec::new();
    if invocation.purpose != "robot" {
        return remarks;
    }
    for (end, key) in EXPLAINED {
        let blanks: Vec<_> = invocation.blanks.iter().filter(|blank| blank.ends_with(end)).collect();
        if !blanks.is_empty() {
            remarks.push(say!(lang, "labelled", label = lang.list(blanks), text = lang.say(key)));
        }
    }
    if checked.recording.as_ref().is_some_and(|recording| recording.has_other_tasks) {
        remarks.push(lang.say("command_first_task"));
    }
    if location::host_of(&checked.path).is_some() {
        remarks.push(lang.say("command_copy_first"));
    }
    remarks
}
