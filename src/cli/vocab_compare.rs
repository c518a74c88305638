//! `vocab compare`: sizes, overlap, and what each vocabulary makes of a corpus.

use std::path::PathBuf;

use serde_json::{Map, json};

use super::output::{Outcome, Output, Printed, with_progress};
use super::stats::ReadingArguments;
use super::vocabulary::Splitting;
use crate::core::corpus::{self, Stats};
use crate::core::cpu;
use crate::core::error::Result;
use crate::core::tokenizer::Tokenizer;
use crate::core::vocab::compare::{Profile, Script, overlap};
use crate::core::vocab::curve::{Point, size_curve};
use crate::words::text::Side;
use crate::words::{numbers, tokens};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true)]
    vocab: Vec<PathBuf>,
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
    #[arg(long, requires = "corpus")]
    curve: bool,
    #[command(flatten)]
    reading: ReadingArguments,
    #[command(flatten)]
    splitting: Splitting,
}

struct Compared {
    tokenizer: Tokenizer,
    stats: Option<Stats>,
    curve: Option<Vec<Point>>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let tokenizers = arguments.vocab.iter().map(|path| arguments.splitting.open(path)).collect::<Result<Vec<_>>>()?;
    let corpus = (!arguments.corpus.is_empty()).then(|| arguments.reading.open(&arguments.corpus)).transpose()?;
    let compare = |tokenizer: Tokenizer| {
        let Some(corpus) = &corpus else { return Ok(Compared { tokenizer, stats: None, curve: None }) };
        let stats = with_progress(|job| corpus::measure(corpus, Some(&tokenizer), cpu::cores(), job, &|_| {}))?;
        let curve =
            arguments.curve.then(|| with_progress(|job| size_curve(&tokenizer, corpus, &stats, job))).transpose()?;
        Ok(Compared { tokenizer, stats: Some(stats), curve })
    };
    let all = tokenizers.into_iter().map(compare).collect::<Result<Vec<_>>>()?;
    all.iter().take(1).filter_map(|first| first.stats.as_ref()).for_each(|stats| drop(out.warn_of(&stats.faults)));
    let overlap = overlap(&all.iter().map(|one| &one.tokenizer).collect::<Vec<_>>());
    if !out.wants_json {
        return print(&all, &overlap, out).map(|()| Outcome::Done);
    }
    let value = |Compared { tokenizer, stats, curve }: &Compared| {
        let scripts: Map<_, _> = Script::ALL
            .iter()
            .zip(Profile::of(tokenizer).scripts)
            .map(|((_, name), count)| ((*name).into(), count.into()))
            .collect();
        json!({
            "name": tokenizer.name, "size": tokenizer.size(), "tokens": stats.as_ref().map(|stats| stats.tokens.total),
            "bytes_per_token": stats.as_ref().and_then(Stats::bytes_per_token), "unknown_share": stats.as_ref().map(Stats::unknown_share),
            "used": stats.as_ref().map(|stats| stats.used().count()), "scripts": scripts,
            "curve": curve.as_ref().map(|curve| curve.iter().map(|point| [point.size, point.tokens]).collect::<Vec<_>>()),
        })
    };
    out.json(&json!({ "vocabularies": all.iter().map(value).collect::<Vec<_>>(), "overlap": overlap }))
}

fn print(all: &[Compared], overlap: &[Vec<usize>], out: &mut Output) -> Printed<()> {
    let (lang, sides) = (out.lang, [vec![Side::Left], vec![Side::Right; all.len() + 5]].concat());
    let rows: Vec<_> = all.iter().map(|one| tokens::usage_row(&one.tokenizer, one.stats.as_ref())).collect();
    let header = tokens::USAGE_COLUMNS.iter().take(rows.first().map_or(0, Vec::len)).map(|key| lang.say(key)).collect();
    out.table(0, &[vec![header], rows].concat(), &sides)?;
    out.line("")?;
    let names = || all.iter().map(|one| one.tokenizer.name.clone());
    let shared = names()
        .zip(overlap)
        .map(|(name, row)| [name].into_iter().chain(row.iter().map(|&count| numbers::count(count as u64))).collect());
    out.table(
        0,
        &[[lang.say("compare_overlap")].into_iter().chain(names()).collect()]
            .into_iter()
            .chain(shared)
            .collect::<Vec<_>>(),
        &sides,
    )?;
    for (name, curve) in names().zip(all).filter_map(|(name, one)| Some((name, one.curve.as_ref()?))) {
        let points =
            curve.iter().map(|point| vec![name.clone(), numbers::count(point.size), numbers::count(point.tokens)]);
        out.line("")?;
        out.table(0, &points.collect::<Vec<_>>(), &sides)?;
    }
    Ok(())
}
