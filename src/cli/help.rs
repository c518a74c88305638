//! `--help` in the user's language.

use clap::{Arg, ArgAction, Command};

use crate::words::Lang;

/// Any tag of a language will do, such as `zh_CN.UTF-8`.
pub fn language(tag: &str) -> Result<Lang, &'static str> {
    Lang::from_tag(tag).ok_or("")
}

/// `--lang`, read ahead of the other arguments because their help depends on it.
pub fn requested_language() -> Option<Lang> {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).take_while(|word| word != "--").collect();
    let spaced = words.windows(2).find(|pair| pair[0] == "--lang").map(|pair| pair[1].as_str());
    Lang::from_tag(spaced.or_else(|| words.iter().find_map(|word| word.strip_prefix("--lang=")))?)
}

pub fn translated(command: Command, lang: Lang) -> Command {
    let flag = |name: &'static str, short, action| Arg::new(name).short(short).long(name).action(action);
    let command = (command.disable_help_flag(true).disable_version_flag(true).disable_help_subcommand(true))
        .arg(flag("help", 'h', ArgAction::Help).global(true))
        .arg(flag("version", 'V', ArgAction::Version));
    describe(command, "help", lang)
}

/// A command's texts are under `help_<command>`; an argument's under `help_<command>_<name>` or, if shared, `help_any_<name>`.
fn describe(command: Command, key: &str, lang: Lang) -> Command {
    let usage = lang.say("help_heading_usage");
    let examples = lang.say(&format!("{key}_examples")).replace('\n', "\n  ");
    command
        .about(lang.say(key))
        .help_template(format!("{{about}}\n\n{usage} {{usage}}\n\n{{all-args}}{{after-help}}"))
        .subcommand_help_heading(lang.say("help_heading_commands"))
        .after_help(format!("{}\n  {examples}", lang.say("help_heading_examples")))
        .mut_args(|argument| {
            let own = format!("{key}_{}", argument.get_id());
            let key = if lang.knows(&own) { own } else { format!("help_any_{}", argument.get_id()) };
            let heading =
                lang.say(if argument.is_positional() { "help_heading_arguments" } else { "help_heading_options" });
            argument.help(lang.say(&key)).help_heading(heading)
        })
        .mut_subcommands(|inner| {
            let key = format!("{key}_{}", inner.get_name());
            describe(inner, &key, lang)
        })
}
