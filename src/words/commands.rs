//! The commands to copy.

use super::text::shell_word;
use super::{Lang, say};
use crate::core::check::commands::Invocation;

pub fn line(invocation: &Invocation) -> String {
    let entering = invocation.folder.as_ref().map(|folder| format!("cd {} && ", shell_word(&folder.to_string_lossy())));
    let options = invocation.options.iter().map(|(name, value)| format!(" --{name}={}", shell_word(value)));
    entering.into_iter().chain([invocation.program.to_owned()]).chain(options).collect()
}

pub fn purpose(lang: Lang, invocation: &Invocation) -> String {
    let purpose = lang.say(&format!("command_{}", invocation.purpose));
    if invocation.blanks.is_empty() {
        return purpose;
    }
    say!(lang, "command_with_blanks", purpose = purpose, blanks = lang.list(&invocation.blanks))
}
