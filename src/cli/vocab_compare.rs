//! `vocab compare`: sizes, overlap, and what each vocabulary makes of a corpus.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, json};

use super::output::{Outcome, Output, Printed};
use super::stats::ReadingArguments;
use super::vocabulary::Splitting;
use crate::core::corpus::Stats;
use crate::core::vocab::compare::{Script, overlap};
use crate::core::vocab::curve::Point;
use crate::words::text::Side;
use crate::words::{numbers, tokens};
use crate::workspace::corpora::Count;
use crate::workspace::vocabularies::Vocabulary;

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
    tokenizer: Arc<Vocabulary>,
    stats: Option<Stats>,
    curve: Option<Vec<Point>>,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let mut all = Vec::new();
    for path in &arguments.vocab {
        all.push(Compared { tokenizer: arguments.splitting.open(&out.workspace, path)?, stats: None, curve: None });
    }
    if !arguments.corpus.is_empty() {
        for one in &mut all {
            let count = Count::new(arguments.reading.source(&arguments.corpus), Some(one.tokenizer.id));
            let figures = out.ask(&Count { with_curve: arguments.curve, ..count })?;
            one.stats = Some(figures.stats.clone());
            one.curve = arguments.curve.then(|| figures.curve.clone());
        }
    }
    // A fault of the corpus is the same for all.
    if let Some(stats) = all.first().and_then(|first| first.stats.as_ref()) {
        out.warn_of(&stats.faults);
    }
    let overlap = overlap(&all.iter().map(|one| one.tokenizer.tokenizer()).collect::<Vec<_>>());
    if !out.wants_json {
        return print(&all, &overlap, out).map(|()| Outcome::Done);
    }
    let value = |Compared { tokenizer, stats, curve }: &Compared| {
        let scripts: Map<_, _> = Script::ALL
            .iter()
            .zip(tokenizer.profile().scripts)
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
