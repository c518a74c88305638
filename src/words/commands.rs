//! The commands to copy.

use super::Lang;
use super::text::shell_word;
use crate::core::check::commands::Invocation;

pub fn line(invocation: &Invocation) -> String {
    let entering = invocation.folder.as_ref().map(|folder| format!("cd {} && ", shell_word(&folder.to_string_lossy())));
    let options = invocation.options.iter().map(|(name, value)| format!(" --{name}={}", shell_word(value)));
    entering.into_iter().chain([invocation.program.to_owned()]).chain(options).collect()
}

pub fn purpose(lang: Lang, invocation: &Invocation) -> String {
    lang.say(&format!("command_{}", invocation.purpose))
}
