//! What is wrong with a command line, in the user's language.

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};

use crate::words::{Lang, say};

/// Nothing for a request for the help or the version, which clap prints itself.
pub fn complaint(error: &Error, lang: Lang) -> Option<String> {
    let told = |kind| match error.get(kind) {
        Some(ContextValue::Strings(several)) => lang.list(several),
        other => other.map(ToString::to_string).unwrap_or_default(),
    };
    let argument = told(ContextKind::InvalidArg) + &told(ContextKind::InvalidSubcommand);
    let value = told(ContextKind::InvalidValue);
    let choices = told(ContextKind::ValidValue);
    let fault = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            return None;
        }
        ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand => say!(lang, "usage_unknown", argument = argument),
        ErrorKind::MissingRequiredArgument => say!(lang, "usage_missing", argument = argument),
        ErrorKind::MissingSubcommand => say!(lang, "usage_missing", argument = told(ContextKind::ValidSubcommand)),
        ErrorKind::ArgumentConflict if told(ContextKind::PriorArg) == argument => {
            say!(lang, "usage_repeated", argument = argument)
        }
        ErrorKind::ArgumentConflict => {
            say!(lang, "usage_conflict", argument = argument, other = told(ContextKind::PriorArg))
        }
        ErrorKind::InvalidUtf8 => lang.say("usage_not_utf8"),
        _ if !choices.is_empty() => say!(lang, "usage_choices", argument = argument, choices = choices),
        _ if value.is_empty() => say!(lang, "usage_no_value", argument = argument),
        _ => say!(lang, "usage_bad_value", argument = argument, value = value),
    };
    let suggested = told(ContextKind::SuggestedArg) + &told(ContextKind::SuggestedSubcommand);
    let fix =
        if suggested.is_empty() { lang.say("usage_help") } else { say!(lang, "usage_suggested", other = suggested) };
    Some(say!(lang, "fault_and_fix", fault = fault, fix = fix))
}
