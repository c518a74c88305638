//! The command line: one file for each command, which calls the core and prints.

mod alerting;
mod check;
mod copy;
mod diff;
mod diverge;
mod episodes;
mod help;
mod inspect;
mod metrics;
mod output;
mod prompts;
mod replay;
mod report;
mod serve;
mod stats;
mod status;
mod tokenize;
mod usage;
mod vocab;
mod vocab_build;
mod vocab_compare;
mod vocabulary;
mod watch;
mod weights;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Failure, Outcome, Output};

use crate::app::{Launch, Page};
use crate::core::error::{Cause, Result, guard};
use crate::logging;
use crate::words::Lang;
use crate::workspace::Watching;
use crate::workspace::remote::{self, Access};

const VERSION: &str = env!("CARGO_PKG_VERSION");

// Help texts come from `locales/`, through `help`.
#[derive(Parser)]
#[command(name = "trainscope", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    demo: bool,
    #[arg(long)]
    poll: bool,
    #[arg(long, value_name = "NAME", value_parser = clap::builder::PossibleValuesParser::new(Page::names()), ignore_case = true)]
    page: Option<String>,
    #[arg(long, global = true, value_name = "en|zh-CN", value_parser = help::language)]
    lang: Option<Lang>,
    #[arg(long, global = true)]
    json: bool,
    #[arg(long, global = true)]
    verbose: bool,
    #[arg(long, global = true, value_name = "PATH")]
    remote_program: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    Inspect(inspect::Arguments),
    Status(status::Arguments),
    Watch(watch::Arguments),
    Metrics(metrics::Arguments),
    Diff(diff::Arguments),
    Check(check::Arguments),
    Report(report::Arguments),
    Copy(copy::Arguments),
    Weights(weights::Arguments),
    Prompts(prompts::Arguments),
    Replay(replay::Arguments),
    Tokenize(tokenize::Arguments),
    Stats(stats::Arguments),
    Episodes(episodes::Arguments),
    #[command(subcommand)]
    Vocab(vocab::Command),
    Diverge(diverge::Arguments),
    Serve(serve::Arguments),
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs one command, or hands over to `window` when none is named.
pub fn run(window: fn(Launch) -> Result<()>) -> ExitCode {
    if let Some(status) = remote::answer_for_ssh() {
        return status;
    }
    let lang = help::requested_language().unwrap_or_else(Lang::of_system);
    let parser = || help::translated(Arguments::command(), lang);
    let arguments = match parser()
        .try_get_matches_from(crate::core::process::arguments())
        .and_then(|matches| Arguments::from_arg_matches(&matches))
    {
        Ok(arguments) => arguments,
        Err(error) => {
            Output::new(lang, false).warn(&usage::complaint(&error, lang).unwrap_or_else(|| error.exit()));
            return ExitCode::from(2);
        }
    };
    logging::start(arguments.verbose);
    // Not the arguments: they may hold a secret.
    log::debug!("Trainscope {VERSION} on {}", std::env::consts::OS);
    let mut out = Output::new(lang, arguments.json);
    let access = Access { program: arguments.remote_program.clone(), ..Access::default() };
    out.workspace.set_access(access.clone());
    let work = || match arguments.command {
        Some(Command::Inspect(arguments)) => inspect::run(&arguments, &mut out),
        Some(Command::Status(arguments)) => status::run(&arguments, &mut out),
        Some(Command::Watch(arguments)) => watch::run(&arguments, &mut out),
        Some(Command::Tokenize(arguments)) => tokenize::run(&arguments, &mut out),
        Some(Command::Vocab(command)) => vocab::run(&command, &mut out),
        Some(Command::Stats(arguments)) => stats::run(&arguments, &mut out),
        Some(Command::Episodes(arguments)) => episodes::run(&arguments, &mut out),
        Some(Command::Metrics(arguments)) => metrics::run(&arguments, &mut out),
        Some(Command::Diff(arguments)) => diff::run(&arguments, &mut out),
        Some(Command::Check(arguments)) => check::run(&arguments, &mut out),
        Some(Command::Report(arguments)) => report::run(&arguments, &mut out),
        Some(Command::Copy(arguments)) => copy::run(&arguments, &mut out),
        Some(Command::Serve(arguments)) => serve::run(&arguments, &out),
        Some(Command::Weights(arguments)) => weights::run(&arguments, &mut out),
        Some(Command::Prompts(arguments)) => prompts::run(&arguments, &mut out),
        Some(Command::Replay(arguments)) => replay::run(&arguments, &mut out),
        Some(Command::Diverge(arguments)) => diverge::run(&arguments, &mut out),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut parser(), "trainscope", &mut script);
            out.raw(&script)?;
            Ok(Outcome::Done)
        }
        None => {
            let Arguments { paths, demo, poll, page, lang, .. } = arguments;
            let watching = if poll { Watching::Polling } else { Watching::EventsAndPolling };
            log::info!("opening the window of Trainscope {VERSION}");
            let access = Access { askpass: std::env::current_exe().ok(), ..access };
            window(Launch { paths, demo, page, lang, watching, access })?;
            Ok(Outcome::Done)
        }
    };
    let outcome = guard(work).unwrap_or_else(|detail| Err(Cause::Internal { detail }.into()));
    // A gate must not open because its reader left early.
    let flushed = |outcome| match (out.flush(), outcome) {
        (Err(Failure::PipeClosed), outcome) => Ok(outcome),
        (flushed, outcome) => flushed.map(|()| outcome),
    };
    match outcome.and_then(flushed) {
        Ok(Outcome::Done) | Err(Failure::PipeClosed) => ExitCode::SUCCESS,
        Ok(Outcome::FoundFault) => ExitCode::from(1),
        Err(Failure::Input(error)) => {
            out.flush().ok();
            log::warn!("{}", Lang::English.error(&error));
            out.warn(&lang.error(&error));
            ExitCode::from(2)
        }
    }
}
