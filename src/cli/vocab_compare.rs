//! `vocab compare`: sizes, overlap, and what each vocabulary makes of corpora.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::output::{Outcome, Output, Printed};
use super::stats::ReadingArguments;
use super::vocabulary::Splitting;
use crate::core::error::{Cause, Result};
use crate::core::vocab::compare::{Script, overlap};
use crate::core::vocab::usage::{Amounts, Exposure, Measured, Usage};
use crate::words::text::Side;
use crate::words::usage::{self, Figure, OnCorpus, Row};
use crate::words::{numbers, say};
use crate::workspace::usage::Measure;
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

/// The figures of each vocabulary, in the arguments' order.
type Figures = Vec<Measured>;

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    let mut all = Vec::new();
    for path in &arguments.vocab {
        all.push(arguments.splitting.open(&out.workspace, path)?);
    }
    let measure = |paths: &[PathBuf]| -> Result<Figures> {
        let corpus = arguments.reading.source(paths);
        let query = |vocabulary| Measure { corpus: corpus.clone(), vocabulary, with_curve: arguments.curve };
        all.iter().map(|one| out.ask(&query(one.id))).collect()
    };
    // All corpora are also measured as one, because a vocabulary may have been built on them together.
    let together = if arguments.corpus.is_empty() { Figures::new() } else { measure(&arguments.corpus)? };
    let mut apart = Vec::new();
    if arguments.corpus.len() > 1 {
        for paths in arguments.corpus.chunks(1) {
            match measure(paths) {
                Ok(figures) => apart.push(figures),
                Err(error) if error.cause == Cause::Cancelled => return Err(error.into()),
                // It is among the faults of the corpora together.
                Err(_) => {}
            }
        }
    }
    for figures in &mut apart {
        for (one, on_all) in figures.iter_mut().zip(&together) {
            if one.exposure == Exposure::Unseen && on_all.exposure != Exposure::Unseen {
                one.exposure = Exposure::Flattered;
            }
        }
    }
    // A fault of the corpus is the same for all.
    if let Some(first) = together.first() {
        out.warn_of(&first.faults);
    }
    let overlap = overlap(&all.iter().map(|one| one.tokenizer()).collect::<Vec<_>>());
    if out.wants_json {
        let value = |(index, one): (usize, &Arc<Vocabulary>)| {
            let mut value = vocabulary_json(one, together.get(index), arguments.curve);
            value["corpora"] = apart.iter().map(|figures| corpus_json(&figures[index], arguments.curve)).collect();
            value
        };
        let vocabularies: Vec<_> = all.iter().enumerate().map(value).collect();
        return out.json(&json!({ "vocabularies": vocabularies, "overlap": overlap }));
    }
    if together.is_empty() {
        print_sizes(&all, out)?;
    } else {
        let apart: Vec<_> = apart.iter().map(|figures| on_corpus(&all, figures)).collect();
        print_usage(&on_corpus(&all, &together), &apart, out)?;
    }
    print_overlap(&all, &overlap, out)?;
    print_curves(&on_corpus(&all, &together), out)?;
    Ok(Outcome::Done)
}

fn on_corpus<'a>(all: &'a [Arc<Vocabulary>], figures: &'a [Measured]) -> OnCorpus<'a> {
    let name = figures.first().map(|first| first.corpus_name.clone()).unwrap_or_default();
    OnCorpus { name, all: all.iter().map(|one| one.tokenizer()).zip(figures).collect() }
}

fn amounts_json(amounts: Amounts) -> Value {
    json!({
        "bytes": amounts.bytes, "tokens": amounts.tokens, "bytes_per_token": amounts.bytes_per_token(),
        "characters_per_token": amounts.characters_per_token(), "unknown_share": amounts.unknown_share(),
    })
}

fn usage_json(usage: &Usage, with_curve: bool) -> Value {
    let mut value = amounts_json(usage.total);
    value["used"] = usage.used.into();
    value["by_script"] = usage.by_script.iter().map(|(script, amounts)| (script, amounts_json(*amounts))).collect();
    let points: Value = usage.curve.iter().map(|point| json!([point.size, point.tokens])).collect();
    value["curve"] = if with_curve { points } else { Value::Null };
    value
}

fn corpus_json(measured: &Measured, with_curve: bool) -> Value {
    let mut value = usage_json(&measured.whole, with_curve);
    value["corpus"] = measured.corpus_name.clone().into();
    value["built_on_corpus"] = (measured.exposure != Exposure::Unseen).into();
    let is_unseen = measured.exposure != Exposure::Flattered;
    value["held_out"] = if is_unseen { usage_json(&measured.held_out, with_curve) } else { Value::Null };
    value
}

fn vocabulary_json(vocabulary: &Vocabulary, measured: Option<&Measured>, with_curve: bool) -> Value {
    let mut value = match measured {
        Some(measured) => corpus_json(measured, with_curve),
        None => json!({ "tokens": null, "bytes_per_token": null, "unknown_share": null, "used": null, "curve": null }),
    };
    let counts = Script::ALL.iter().zip(vocabulary.profile().scripts);
    let scripts: Map<_, _> = counts.map(|((_, name), count)| ((*name).into(), count.into())).collect();
    value["name"] = vocabulary.name.clone().into();
    value["size"] = vocabulary.size().into();
    value["scripts"] = scripts.into();
    value
}

/// A name at the left, and figures after it.
fn print_table(rows: &[Vec<String>], out: &mut Output) -> Printed<()> {
    let mut sides = vec![Side::Right; rows.first().map_or(1, Vec::len)];
    sides[0] = Side::Left;
    out.table(0, rows, &sides)
}

fn print_sizes(all: &[Arc<Vocabulary>], out: &mut Output) -> Printed<()> {
    let mut rows = vec![vec![out.lang.say("column_vocabulary"), out.lang.say("compare_size")]];
    rows.extend(all.iter().map(|one| vec![one.name.clone(), numbers::count(one.size() as u64)]));
    print_table(&rows, out)
}

fn print_usage(together: &OnCorpus<'_>, apart: &[OnCorpus<'_>], out: &mut Output) -> Printed<()> {
    let lang = out.lang;
    out.line(&together.title(lang))?;
    let mut rows = vec![usage::SUMMARY_COLUMNS.map(|key| lang.say(key)).to_vec()];
    rows.extend((0..together.all.len()).map(|index| together.summary_row(lang, index)));
    print_table(&rows, out)?;
    for note in together.notes(lang) {
        out.line(&note)?;
    }
    let by_corpus: Vec<_> = apart.iter().map(OnCorpus::total_row).collect();
    print_matrix("compare_by_corpus", together, &by_corpus, out)?;
    if let Some(note) = usage::held_out_note(lang, apart) {
        out.line(&note)?;
    }
    print_matrix("compare_by_script", together, &together.script_rows(lang), out)
}

/// One row would only repeat the summary.
fn print_matrix(title: &str, corpus: &OnCorpus<'_>, rows: &[Row], out: &mut Output) -> Printed<()> {
    if rows.len() < 2 {
        return Ok(());
    }
    let lang = out.lang;
    let figure = Figure::BytesPerToken;
    out.line("")?;
    out.line(&say!(lang, "labelled", label = lang.say(title), text = lang.say(figure.key())))?;
    let mut header = vec![String::new(), lang.say("compare_text")];
    header.extend(corpus.all.iter().map(|(tokenizer, _)| tokenizer.name.clone()));
    let mut lines = vec![header];
    for row in rows {
        let mut line = vec![row.label.clone(), row.size()];
        line.extend(row.cells.iter().map(|cell| cell.text(figure)));
        lines.push(line);
    }
    print_table(&lines, out)?;
    usage::footnote(lang, rows).map_or(Ok(()), |note| out.line(&note))
}

fn print_overlap(all: &[Arc<Vocabulary>], overlap: &[Vec<usize>], out: &mut Output) -> Printed<()> {
    let mut header = vec![out.lang.say("compare_overlap")];
    header.extend(all.iter().map(|one| one.name.clone()));
    let mut rows = vec![header];
    for (one, counts) in all.iter().zip(overlap) {
        let mut row = vec![one.name.clone()];
        row.extend(counts.iter().map(|&count| numbers::count(count as u64)));
        rows.push(row);
    }
    out.line("")?;
    print_table(&rows, out)
}

fn print_curves(corpus: &OnCorpus<'_>, out: &mut Output) -> Printed<()> {
    for (index, (tokenizer, _)) in corpus.all.iter().enumerate() {
        let mut rows = Vec::new();
        for point in &corpus.usage(index).curve {
            rows.push(vec![tokenizer.name.clone(), numbers::count(point.size), numbers::count(point.tokens)]);
        }
        if !rows.is_empty() {
            out.line("")?;
            print_table(&rows, out)?;
        }
    }
    Ok(())
}
