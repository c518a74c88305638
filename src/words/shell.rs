//! Commands to copy, spelled for the shell of the machine that will run them.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_width::UnicodeWidthStr;

use super::{Lang, say};
use crate::core::location;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Posix,
    /// Both the 5.1 that comes with Windows, and 7.
    PowerShell,
}

impl Shell {
    /// The shell of the machine that holds `path`. A machine that is reached over ssh is taken to be POSIX.
    pub fn at(path: &Path) -> Self {
        if cfg!(windows) && location::host_of(path).is_none() { Self::PowerShell } else { Self::Posix }
    }

    /// `text` as one word that the shell leaves as it is.
    pub fn word(self, text: &str) -> String {
        let text = text.replace('\0', "");
        match self {
            Self::Posix => shlex::try_quote(&text).map(String::from).unwrap_or_default(),
            Self::PowerShell => {
                let mut word = String::from('\'');
                for character in text.chars() {
                    // PowerShell takes the typographic quotes for plain ones.
                    if matches!(character, '\'' | '‘' | '’' | '‚' | '‛') {
                        word.push(character);
                    }
                    word.push(character);
                }
                word + "'"
            }
        }
    }

    /// `path` as one word, without the name of its host.
    pub fn path(self, path: &Path) -> String {
        self.word(&location::on_its_host(path).to_string_lossy())
    }
}

/// One line for the user to paste. `Display` gives what is copied.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    pub shell: Shell,
    /// The machine that runs it, unless that is this one.
    host: Option<String>,
    /// Already quoted. A line may be broken between two of them.
    parts: Vec<String>,
}

impl CommandLine {
    /// An empty line for the machine that holds `path`.
    pub fn at(path: &Path) -> Self {
        Self { shell: Shell::at(path), host: location::host_of(path).map(String::from), parts: Vec::new() }
    }

    /// Adds text that is already spelled for the shell.
    pub fn push(&mut self, part: impl Into<String>) {
        self.parts.push(part.into());
    }

    /// Changes to `folder`. If that fails, the rest of the line is not run.
    pub fn enter(&mut self, folder: &Path) {
        let folder = self.shell.path(folder);
        self.push(match self.shell {
            Shell::Posix => format!("cd {folder} &&"),
            // PowerShell 5.1 has no `&&`.
            Shell::PowerShell => format!("Set-Location -LiteralPath {folder} -ErrorAction Stop;"),
        });
    }

    /// Adds `--name=value` for one of LeRobot's programs, which read the value as YAML.
    pub fn option(&mut self, name: &str, value: &str) {
        if self.shell == Shell::Posix {
            self.push(format!("--{name}={}", self.shell.word(value)));
            return;
        }
        let argument = format!("--{name}={}", with_single_quotes(value));
        if argument.chars().all(|own| own.is_ascii_alphanumeric() || "_-.=/\\:".contains(own)) {
            self.push(argument);
        } else if argument.contains('"') {
            // PowerShell 5.1 hands a program double quotes unescaped, and 7 escapes them unless it is told to do as 5.1.
            const AS_IN_5_1: &str = "$PSNativeCommandArgumentPassing = 'Legacy';";
            if self.parts.first().is_none_or(|first| first != AS_IN_5_1) {
                self.parts.insert(0, AS_IN_5_1.to_owned());
            }
            self.push(self.shell.word(&format!("\"{}\"", argument.replace('"', "\"\""))));
        } else {
            self.push(self.shell.word(&argument));
        }
    }

    /// Adds `--name=BLANK` in quotes, so that a sentence in its place stays one word, even with an apostrophe.
    pub fn quoted_blank(&mut self, name: &str, blank: &str) {
        self.push(match self.shell {
            Shell::Posix => format!("--{name}=\"{blank}\""),
            Shell::PowerShell => format!("\"--{name}={blank}\""),
        });
    }

    /// Ends the line so that all it prints is also appended to the file `log`.
    pub fn append_output_to(&mut self, log: &str) {
        let log = self.shell.word(log);
        self.push(match self.shell {
            // Without -i, Ctrl+C ends tee first, and the log never shows that the run was interrupted.
            Shell::Posix => format!("2>&1 | tee -ai {log}"),
            Shell::PowerShell => format!("2>&1 | Tee-Object -Append -FilePath {log}"),
        });
    }

    /// Where to paste it, if that is not simply any terminal of this machine.
    pub fn place(&self, lang: Lang) -> Option<String> {
        match (&self.host, self.shell) {
            (Some(host), _) => Some(say!(lang, "command_on_host", host = host.clone())),
            (None, Shell::PowerShell) => Some(lang.say("command_in_powershell")),
            (None, Shell::Posix) => None,
        }
    }

    /// The same command on lines of about `columns`.
    pub fn continued(&self, columns: usize) -> String {
        let mut lines = Vec::<String>::new();
        for part in &self.parts {
            match lines.last_mut() {
                // Room is left for the indent, a space and the mark.
                Some(line) if line.width() + part.width() + 5 <= columns => *line += &format!(" {part}"),
                _ => lines.push(part.clone()),
            }
        }
        lines.join(match self.shell {
            Shell::Posix => " \\\n  ",
            Shell::PowerShell => " `\n  ",
        })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.parts.join(" "))
    }
}

/// The same YAML with its strings in single quotes wherever they can be, and with no backslash before a double quote.
fn with_single_quotes(yaml: &str) -> String {
    static STRING: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)""#).ok());
    let Some(string) = STRING.as_ref() else { return yaml.to_owned() };
    let respelled = string.replace_all(yaml, |found: &Captures<'_>| {
        let inner = &found[1];
        if inner.contains('\\') {
            format!("\"{}\"", inner.replace(r"\\", r"\x5c").replace(r#"\""#, r"\x22"))
        } else {
            format!("'{}'", inner.replace('\'', "''"))
        }
    });
    respelled.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(shell: Shell, folder: &str, options: &[(&str, &str)]) -> CommandLine {
        let mut line = CommandLine { shell, host: None, parts: Vec::new() };
        line.enter(Path::new(folder));
        line.push("train");
        for (name, value) in options {
            line.option(name, value);
        }
        line
    }

    #[test]
    fn a_continued_command_has_the_same_words() {
        let line = line(Shell::Posix, "/a", &[("a", "1"), ("task", "lift --slowly"), ("c", "3")]);
        assert_eq!(line.continued(24), "cd /a && train --a=1 \\\n  --task='lift --slowly' \\\n  --c=3");
        assert_eq!(shlex::split(&line.continued(24).replace("\\\n", "")), shlex::split(&line.to_string()));
    }

    #[test]
    fn powershell_gets_no_double_quote_where_yaml_can_do_without() {
        let options = [("path", r"out\last"), ("task", "it’s $5"), ("map", r#"{"a":"b's"}"#)];
        assert_eq!(
            line(Shell::PowerShell, r"\my [runs]", &options).to_string(),
            concat!(
                r"Set-Location -LiteralPath '\my [runs]' -ErrorAction Stop; train --path=out\last ",
                "'--task=it’’s $5' '--map={''a'':''b''''s''}'"
            )
        );
    }

    #[test]
    fn powershell_is_told_how_to_pass_a_double_quote_that_has_to_stay() {
        let line = line(Shell::PowerShell, "a", &[("task", r#""say \"hi\" \\""#)]).to_string();
        assert!(line.starts_with("$PSNativeCommandArgumentPassing = 'Legacy'; Set-Location"), "{line}");
        assert!(line.ends_with(r#"train '"--task=""say \x22hi\x22 \x5c"""'"#), "{line}");
    }

    #[test]
    fn a_command_for_a_host_names_it_beside_the_line_and_not_in_it() {
        let run = Path::new("gpu-box:/data/my run");
        let mut line = CommandLine::at(run);
        line.enter(run);
        assert_eq!(line.to_string(), "cd '/data/my run' &&");
        assert!(line.place(Lang::English).is_some_and(|place| place.contains("gpu-box")));
    }
}
