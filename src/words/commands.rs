//! The commands to copy.

use std::path::Path;

use super::shell::{CommandLine, Shell};
use super::{Lang, say};
use crate::core::check::commands::Invocation;
use crate::core::run::Run;

/// For the machine that holds `checkpoint`.
pub fn line(invocation: &Invocation, checkpoint: &Path) -> CommandLine {
    let mut line = CommandLine::at(checkpoint);
    if let Some(folder) = &invocation.folder {
        line.enter(folder);
    }
    line.push(&invocation.program);
    for (name, value) in &invocation.options {
        line.option(name, value);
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
