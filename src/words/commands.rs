//! The commands to copy.

use std::path::Path;

use super::shell::{CommandLine, Shell};
use super::{Lang, say};
use crate::core::check::commands::Invocation;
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

/// The end of a training command that keeps its log where it is found.
pub fn keeping_log(run: &Run) -> CommandLine {
    let mut line = CommandLine::at(&run.path);
    let log = format!("./{}.log", run.name);
    line.push(match line.shell {
        Shell::Posix => format!("2>&1 | tee -a {}", line.shell.word(&log)),
        Shell::PowerShell => format!("2>&1 | Tee-Object -Append -FilePath {}", line.shell.word(&log)),
    });
    line
}

pub fn purpose(lang: Lang, invocation: &Invocation) -> String {
    let purpose = lang.say(&format!("command_{}", invocation.purpose));
    if invocation.blanks.is_empty() {
        return purpose;
    }
    say!(lang, "command_with_blanks", purpose = purpose, blanks = lang.list(&invocation.blanks))
}

/// What else to know before pasting it, a sentence to a line.
pub fn remarks(lang: Lang, invocation: &Invocation, checkpoint: &Path) -> Vec<String> {
    let mut remarks = Vec::new();
    if invocation.purpose != "robot" {
        return remarks;
    }
    let has_port = invocation.blanks.iter().any(|blank| blank.ends_with("PORT"));
    remarks.push(lang.say(if has_port { "command_port_and_id" } else { "command_id" }));
    if location::host_of(checkpoint).is_some() {
        remarks.push(lang.say("command_copy_first"));
    }
    remarks
}
