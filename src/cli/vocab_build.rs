//! `vocab build`: a vocabulary from a corpus.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value, with_progress};
use super::stats::{ReadingArguments, one_of};
use crate::core::error::Cause;
use crate::core::save::{self, Existing};
use crate::core::tokenizer::lookup::{Cutting, Unit};
use crate::core::vocab::build::{Built, Kind, Recipe, build};
use crate::words::say;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    #[arg(long, ignore_case = true, value_parser = one_of(Kind::ALL, Kind::name))]
    kind: Kind,
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value = "0")]
    min_freq: u64,
    #[arg(long, value_name = "TOKEN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    reserved: Vec<String>,
    #[arg(long, default_value = "word", ignore_case = true, value_parser = one_of([Unit::Word, Unit::Character], Unit::name))]
    split: Unit,
    #[arg(long)]
    letters_only: bool,
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: ReadingArguments,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let (path, as_json) = (&arguments.output, Built::is_saved_as_json(&arguments.output));
    // Refused before the work, which can be long.
    if path.exists() && !arguments.force {
        return Err(Cause::Exists.at(path).into());
    } else if arguments.kind == Kind::Bpe && !as_json {
        return Err(Cause::BpeNeedsJson.at(path).into());
    }
    let recipe = Recipe {
        kind: arguments.kind,
        least_count: arguments.min_freq,
        reserved: arguments.reserved.clone(),
        cutting: Cutting { unit: arguments.split, letters_only: arguments.letters_only },
        size: arguments.size,
    };
    let corpus = arguments.reading.open(&arguments.corpus)?;
    let built = with_progress(|job| build(&corpus, &recipe, job))?;
    out.warn_of(&built.faults);
    if !as_json && built.lines_lose_a_rule() {
        out.warn(&out.lang.say("build_lines_lose_rule"));
    }
    let content = built.lines().filter(|_| !as_json).unwrap_or(built.json);
    save::write(path, content.as_bytes(), if arguments.force { Existing::Replace } else { Existing::Keep })?;
    let size = built.tokenizer.size();
    if out.wants_json {
        return out.json(&json!({ "size": size, "path": path_value(path) }));
    }
    out.line(&say!(out.lang, "vocabulary_saved", count = size, path = path.clone())).map(|()| Outcome::Done)
}
