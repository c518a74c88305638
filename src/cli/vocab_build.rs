//! `vocab build`: a vocabulary from a corpus.

use std::path::PathBuf;

use serde_json::json;

use super::output::{Outcome, Output, Printed, path_value};
use super::stats::{ReadingArguments, one_of};
use crate::core::save::Existing;
use crate::core::tokenizer::lookup::{Cutting, Unit};
use crate::core::vocab::build::{Kind, Recipe};
use crate::words::say;
use crate::workspace::corpora::Build;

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
    let path = &arguments.output;
    // Refused before the work, which can be long.
    if !arguments.force {
        out.workspace.refuse_existing(path)?;
    }
    arguments.kind.refuse_unfit(path)?;
    let recipe = Recipe {
        kind: arguments.kind,
        least_count: arguments.min_freq,
        reserved: arguments.reserved.clone(),
        cutting: Cutting { unit: arguments.split, letters_only: arguments.letters_only },
        size: arguments.size,
    };
    let built = out.ask(&Build { corpus: arguments.reading.source(&arguments.corpus), recipe })?;
    out.warn_of(&built.faults);
    if let Some(asked) = built.unreached_size {
        out.warn(&say!(out.lang, "build_fell_short", size = built.size, asked = asked));
    }
    if built.loses_a_rule_in(path) {
        out.warn(&out.lang.say("build_lines_lose_rule"));
    }
    let existing = if arguments.force { Existing::Replace } else { Existing::Keep };
    out.workspace.save(path, built.content_for(path)?.as_bytes(), existing)?;
    let size = built.size;
    if out.wants_json {
        return out.json(&json!({ "size": size, "path": path_value(path) }));
    }
    out.line(&say!(out.lang, "vocabulary_saved", count = size, path = path.clone()))?;
    Ok(Outcome::Done)
}
