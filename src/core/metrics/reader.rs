//! Reads all the sources of one run, and merges what they hold.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{Kind, Located, Metrics, Recorded, Series, Source, merge, overcount, system, witnesses};
use crate::core::error::Error;
use crate::core::job::Job;

/// The sources of one run, each remembering where it stopped.
#[derive(Default)]
pub struct Reader(BTreeMap<Located, (Box<dyn Source>, Option<Error>)>);

impl Reader {
    /// Reads what is new in `sources`, and gives whether anything changed.
    pub fn poll(&mut self, sources: &[Located], job: &Job) -> bool {
        let before = self.0.len();
        self.0.retain(|located, _| sources.contains(located));
        let mut changed = self.0.len() != before;
        for located in sources {
            let (source, fault) = self.0.entry(located.clone()).or_insert_with(|| (located.open(), None));
            match source.poll(job) {
                Ok(false) => {}
                Ok(true) => {
                    changed = true;
                    *fault = None;
                }
                Err(error) => changed |= fault.replace(error.clone()) != Some(error),
            }
        }
        changed
    }

    pub fn metrics(&self) -> Metrics {
        let mut files = Vec::new();
        for (located, (source, fault)) in &self.0 {
            files.push(File { located, recorded: source.recorded(), fault: fault.as_ref() });
        }
        files.retain(|file| !file.recorded.ends_in_another || file.recorded.last_stated().is_some());
        files.sort_by(File::compare);
        correct_overcounts(&mut files);

        let mut metrics = Metrics::default();
        for launches in files.chunk_by(|one, other| one.chain() == other.chain()) {
            let mut chained = merge::Named::new();
            for file in launches {
                merge::add_launch(&mut chained, file.located, &file.recorded);
                metrics.note_source(file.located, &file.recorded, file.fault);
            }
            merge::add_source(&mut metrics.series, chained, launches[0].located.kind == Kind::Console);
        }
        metrics.total_steps = total_of_latest_launch(&files).or(metrics.total_steps);
        let mut samples = system::Samples::default();
        for file in &files {
            samples.add(&file.recorded.system);
        }
        metrics.system = samples.into_series(metrics.training_loss());

        join_error_streams(&mut files);
        let witnesses: Vec<_> = files.iter().map(|file| (file.located.kind, &file.recorded)).collect();
        metrics.ending = witnesses::ending(&witnesses);
        metrics.is_starting_over = witnesses::is_starting_over(&witnesses);
        if !metrics.series.is_empty() {
            metrics.why_empty.clear();
        }
        metrics
    }
}

/// One source as far as it has been read.
struct File<'a> {
    located: &'a Located,
    recorded: Recorded,
    fault: Option<&'a Error>,
}

impl File<'_> {
    /// Files with the same value are launches of one run.
    fn chain(&self) -> (Kind, &str, &str) {
        (self.located.kind, &self.located.chain, &self.located.prefix)
    }

    fn length(&self) -> Option<usize> {
        self.recorded.series.values().map(Series::count).max()
    }

    /// Launches in the order in which they began; of two copies, the longer last.
    fn compare(&self, other: &Self) -> Ordering {
        let began = self.recorded.began();
        let among_equals =
            if began.is_finite() { self.length().cmp(&other.length()) } else { self.located.cmp(other.located) };
        self.chain().cmp(&other.chain()).then(began.total_cmp(&other.recorded.began())).then(among_equals)
    }
}

/// A resume may set another total, and a tracker's copy of the console is written long after the log itself.
fn total_of_latest_launch(files: &[File<'_>]) -> Option<u64> {
    let stated = files.iter().filter_map(|file| file.recorded.launched.zip(file.recorded.total_steps));
    stated.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, total)| total)
}

/// A wandb file that states no batch of its own is corrected by those that the other files state.
fn correct_overcounts(files: &mut [File<'_>]) {
    let all: Vec<_> = files.iter().flat_map(|file| file.recorded.batches.clone()).collect();
    for file in files.iter_mut().filter(|file| file.located.kind == Kind::Wandb) {
        let stated = if file.recorded.batches.is_empty() { all.clone() } else { file.recorded.batches.clone() };
        overcount::correct_tracked(&mut file.recorded, &stated);
    }
}

/// Joins each batch job's output with the file of its errors.
fn join_error_streams(files: &mut [File<'_>]) {
    for output in 0..files.len() {
        if let Some(stream) = files[output].located.error_stream()
            && let Some(errors) = files.iter().position(|file| file.located.path == stream)
            && let Ok([output, errors]) = files.get_disjoint_mut([output, errors])
        {
            witnesses::join_streams(&mut output.recorded, &mut errors.recorded);
        }
    }
}
