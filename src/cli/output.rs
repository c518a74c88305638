//! Where commands print: for people or as JSON, with a progress bar and a quiet end on a closed pipe.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::core::coded::Coded;
use crate::core::error::{Cause, Error};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::places::Places;
use crate::words::Lang;
use crate::words::shell::CommandLine;
use crate::words::text::{self, Side};
use crate::workspace::{Query, Workspace};

/// How a command that did its work ended, which decides the exit code.
pub enum Outcome {
    Done,
    /// `check` found an error, `status` a run that needs attention, or `diverge` a root cause.
    FoundFault,
}

pub enum Failure {
    PipeClosed,
    Input(Error),
}

pub type Printed<T = Outcome> = Result<T, Failure>;

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Input(error.into())
    }
}

fn write_failure(error: io::Error) -> Failure {
    if error.kind() == io::ErrorKind::BrokenPipe { Failure::PipeClosed } else { Cause::from(error).at("stdout").into() }
}

/// What every command is given: the workspace to ask, and the place and language to print in.
pub struct Output {
    pub lang: Lang,
    pub wants_json: bool,
    pub workspace: Workspace,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new(lang: Lang, wants_json: bool) -> Self {
        Self {
            lang,
            wants_json,
            workspace: Workspace::new(Places::from_environment()),
            stdout: BufWriter::new(io::stdout()),
        }
    }

    /// Asks the workspace, with a progress bar if that takes a while.
    pub fn ask<Q: Query>(&self, query: &Q) -> Result<Q::Answer, Error> {
        with_progress(|job| self.workspace.ask(query, job))
    }

    pub fn raw(&mut self, bytes: &[u8]) -> Printed<()> {
        self.stdout.write_all(bytes).map_err(write_failure)
    }

    pub fn line(&mut self, line: &str) -> Printed<()> {
        writeln!(self.stdout, "{}", text::printable(line)).map_err(write_failure)
    }

    pub fn table(&mut self, indent: usize, rows: &[Vec<String>], sides: &[Side]) -> Printed<()> {
        text::columns(rows, sides).iter().try_for_each(|line| self.line(&format!("{:indent$}{line}", "")))
    }

    /// A command to copy, under the machine that runs it.
    pub fn command(&mut self, indent: usize, command: &CommandLine) -> Printed<()> {
        if let Some(place) = command.place(self.lang) {
            self.line(&format!("{:indent$}# {place}", ""))?;
        }
        self.line(&format!("{:indent$}{command}", ""))
    }

    pub fn json(&mut self, value: &impl serde::Serialize) -> Printed {
        serde_json::to_writer(&mut self.stdout, value).map_err(|error| write_failure(error.into()))?;
        self.raw(b"\n")?;
        Ok(Outcome::Done)
    }

    pub fn flush(&mut self) -> Printed<()> {
        self.stdout.flush().map_err(write_failure)
    }

    /// Warns of each fault, and gives them for the JSON.
    pub fn warn_of(&self, faults: &[Error]) -> Value {
        for fault in faults {
            self.warn(&self.lang.error(fault));
        }
        let value = |fault: &Error| json!({ "code": fault.cause.code(), "file": fault.path.as_deref().map(path_value), "message": self.lang.error(fault) });
        faults.iter().map(value).collect()
    }

    pub fn warn(&self, message: &str) {
        writeln!(io::stderr(), "trainscope: {}", text::printable(message)).ok();
    }
}

/// Runs `work`, with a bar on stderr if that is a terminal and the work takes a while.
pub fn with_progress<T>(work: impl FnOnce(&Job) -> T) -> T {
    const STEPS: u64 = 1000;
    let job = Job::default();
    if !io::stderr().is_terminal() {
        return work(&job);
    }
    std::thread::scope(|scope| {
        let (_working, finished) = channel::<()>();
        let job = &job;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(STEPS).with_style(style);
            while finished.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                job.fraction().inspect(|fraction| bar.set_position((fraction * STEPS as f32) as u64));
            }
            bar.finish_and_clear();
        });
        work(job)
    })
}

/// A path in JSON, which cannot hold invalid UTF-8.
pub fn path_value(path: &Path) -> Value {
    path.to_string_lossy().into()
}

/// A number in JSON, which has no spelling for those that are not finite.
pub struct Real(pub f64);

impl serde::Serialize for Real {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match crate::words::curves::non_finite(self.0) {
            Some(name) => out.serialize_str(name),
            None => out.serialize_f64(self.0),
        }
    }
}

pub fn json_value(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => json!(flag),
        Json::Number(spelling) => spelling.parse().unwrap_or_else(|_| json!(json.real().map(Real))),
        Json::Text(text) => json!(text),
        Json::Array(items) => items.iter().map(json_value).collect(),
        Json::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), json_value(value))).collect(),
    }
}

/// The outcome of a command that judges. It stands even if the reader closed the pipe.
pub fn judged(printed: Printed<()>, is_faulty: bool) -> Printed {
    match printed {
        Ok(()) | Err(Failure::PipeClosed) => Ok(if is_faulty { Outcome::FoundFault } else { Outcome::Done }),
        Err(failure) => Err(failure),
    }
}
