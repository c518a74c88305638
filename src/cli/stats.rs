//! `stats`: the figures of a corpus or of a LeRobot dataset.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use super::output::{Outcome, Output, Printed, path_value};
use super::vocabulary::Splitting;
use crate::core::coded::Coded;
use crate::core::corpus::{CorpusOptions, Document};
use crate::core::episodes::{Dataset, Problem};
use crate::core::error::{Error, Result};
use crate::words::datasets;
use crate::workspace::corpora::{ChatsAs, CorpusSource, Count};
use crate::workspace::datasets::{Data, DataAt, DatasetFigures, DatasetProblems};
use crate::workspace::vocabularies::ReadTemplate;

/// How corpus files are understood; also taken by `vocab build` and `vocab compare`.
#[derive(clap::Args)]
pub struct ReadingArguments {
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    #[arg(long, default_value = "line", ignore_case = true, value_parser = one_of(Document::ALL, Document::name))]
    document: Document,
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl ReadingArguments {
    pub fn source(&self, paths: &[PathBuf]) -> CorpusSource {
        let options =
            CorpusOptions { field: self.field.clone(), document: self.document, encoding: self.encoding.clone() };
        CorpusSource { paths: paths.to_vec(), options }
    }
}

pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .map(move |typed| all.into_iter().find(|one| name(*one).eq_ignore_ascii_case(&typed)).unwrap_or(all[0]))
}

#[derive(Clone, Copy)]
struct Length(Option<u64>);

fn length(typed: &str) -> Result<Length, std::num::ParseIntError> {
    if typed.eq_ignore_ascii_case("none") {
        return Ok(Length(None));
    }
    let number: std::num::NonZeroU64 = typed.replace([',', '_'], "").parse()?;
    Ok(Length(Some(number.get())))
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    vocab: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    chat_template: Option<PathBuf>,
    #[arg(long, value_name = "N|none", default_value = "256", value_parser = length)]
    seq_len: Length,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    #[command(flatten)]
    reading: ReadingArguments,
    #[command(flatten)]
    splitting: Splitting,
}

pub fn run(arguments: &Arguments, out: &mut Output) -> Printed {
    if let [path] = arguments.paths.as_slice()
        && let Data::Episodes(root) = out.ask(&DataAt(path.clone()))?
    {
        let dataset = out.ask(&DatasetFigures(root.clone()))?;
        let found = out.ask(&DatasetProblems(root))?;
        return print_episodes(&dataset, &found, out);
    }
    let vocabulary = arguments.vocab.as_ref().map(|path| arguments.splitting.open(&out.workspace, path)).transpose()?;
    let count = Count::new(arguments.reading.source(&arguments.paths), vocabulary.as_ref().map(|own| own.id));
    let template = arguments.chat_template.clone().map(|path| out.ask(&ReadTemplate(path))).transpose()?;
    let chats = ChatsAs::Rendered(template);
    let figures = out.ask(&Count { chats, threads: arguments.threads.map(usize::from), ..count })?;
    let stats = &figures.stats;
    let problems = out.warn_of(&stats.faults);
    if !out.wants_json {
        for line in datasets::report(out.lang, stats, arguments.seq_len.0) {
            out.line(&line)?;
        }
        return Ok(Outcome::Done);
    }
    let [p50, p90, p99] = stats.percentiles().map(|(_, length)| length);
    let over_length = arguments.seq_len.0.map(|length| {
        let packing = stats.packing(length);
        json!({
            "documents": packing.cut, "tokens": packing.lost,
            "chats_judged": packing.chats.map(|chats| chats.judged),
            "chats_without_answer": packing.chats.map(|chats| chats.without_answer),
            "chats_without_end": packing.chats.map(|chats| chats.without_end),
        })
    });
    let longest = stats.longest.as_ref().map(|longest| {
        json!({ "file": path_value(&longest.sample.file), "line": longest.sample.line, "tokens": longest.tokens })
    });
    out.json(&json!({
        "name": stats.name, "doc_count": stats.documents(), "total_chars": stats.characters.total, "total_tokens": stats.tokens.total,
        "max_length": stats.characters.longest(), "median_length": stats.median(), "samples": stats.samples(arguments.seq_len.0),
        "total_bytes": stats.bytes, "mean_chars": stats.characters.mean(), "mean_tokens": stats.tokens.mean(),
        "unknown_share": stats.unknown_share(), "problems": problems, "field": stats.field, "chats": stats.chats,
        "percentiles": { "p50": p50, "p90": p90, "p99": p99 }, "over_length": over_length, "longest": longest,
    }))
}

/// A whole number is written as one.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

/// Warns of a dataset's faults and of what its audit found, and gives both for the JSON.
pub fn warn_of_problems(faults: &[Error], root: &Path, found: &[Problem], out: &Output) -> Vec<Value> {
    let mut problems = out.warn_of(faults).as_array().cloned().unwrap_or_default();
    for problem in found {
        let message = datasets::problem_in_full(out.lang, problem);
        out.warn(&message);
        let file = path_value(&root.join(&problem.file));
        problems.push(
            json!({ "code": problem.fault.code(), "file": file, "message": message, "episodes": problem.episodes }),
        );
    }
    problems
}

fn print_episodes(dataset: &Dataset, found: &[Problem], out: &mut Output) -> Printed {
    let problems = warn_of_problems(&dataset.faults, &dataset.root, found, out);
    if !out.wants_json {
        for line in datasets::episode_report(out.lang, dataset) {
            out.line(&line)?;
        }
        return Ok(Outcome::Done);
    }
    let lengths = dataset.lengths();
    let [min, median, max] =
        [0.0, 0.5, 1.0].map(|share| (lengths.count > 0).then(|| number(lengths.percentile(share))));
    let tasks =
        dataset.tasks.iter().map(|task| json!({ "task": task.text, "episodes": task.episodes, "frames": task.frames }));
    let joints = dataset.joints.iter().map(|joint| json!({ "feature": joint.feature, "name": joint.name, "min": joint.min, "max": joint.max, "constant": joint.is_constant() }));
    let cameras = dataset.features.iter().filter(|feature| feature.is_camera()).map(|camera| &camera.name);
    out.json(&json!({
        "episodes": dataset.episode_count, "frames": dataset.frames, "fps": dataset.fps.map(number), "seconds": dataset.seconds(),
        "episode_length": { "min": min, "median": median, "max": max }, "tasks": tasks.collect::<Vec<_>>(),
        "robot_type": dataset.robot, "codebase_version": dataset.version, "cameras": cameras.collect::<Vec<_>>(),
        "joints": joints.collect::<Vec<_>>(), "problems": problems,
    }))
}
