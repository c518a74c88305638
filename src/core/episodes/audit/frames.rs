//! Reads the files of frames, and finds the faults that lie within one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::figures::Tally;
use super::videos::Videos;
use super::{Audit, Fault};
use crate::core::episodes::{Dataset, Feature, Stored, tables};
use crate::core::error::{At, Cause, Result};
use crate::core::job::Job;
use crate::core::parquet::Parquet;

/// The columns by which LeRobot finds its way among the frames.
const BOOKKEEPING: [&str; 5] = ["episode_index", "index", "frame_index", "task_index", "timestamp"];

#[derive(Default)]
pub struct Frames {
    /// In the order in which LeRobot loads them.
    pub stretches: Vec<Stretch>,
    pub count: u64,
    pub tallies: BTreeMap<String, Tally>,
    pub unreadable: BTreeSet<PathBuf>,
}

/// Frames of one episode that follow each other.
pub struct Stretch {
    pub episode: u64,
    pub file: PathBuf,
    /// Of its first frame, among all that were loaded.
    pub position: u64,
    pub length: u64,
    /// The first value of the column `index`.
    pub index: Option<u64>,
    pub frame_index: Option<u64>,
}

pub fn read(
    dataset: &Dataset,
    stored: Option<&Stored>,
    videos: &mut Videos<'_>,
    audit: &mut Audit,
    job: &Job,
) -> Result<Frames> {
    let mut frames = Frames::default();
    let paths = tables::parquet_files(&dataset.root.join("data")).unwrap_or_default();
    let tasks = dataset.tasks.iter().map(|task| task.index).collect();
    let mut owners = HashMap::new();
    // v3.0 opens every file, whichever episodes are chosen.
    if dataset.is_v2() {
        for episode in &dataset.episodes {
            if let Some(file) = &episode.data_file {
                owners.entry(file.as_path()).or_insert(episode.index);
            }
        }
    }
    job.add_to_total(paths.len() as u64);
    for path in paths {
        let name = path.strip_prefix(&dataset.root).unwrap_or(&path);
        let outcome = Table::open(&path, name, job).and_then(|table| {
            table.check_columns(dataset, audit);
            table.check_tasks(&tasks, audit).at(&path)?;
            table.check_times(dataset, videos, audit).at(&path)?;
            for feature in dataset.features.iter().filter(|feature| is_measured(feature)) {
                let tally = frames.tallies.entry(feature.name.clone()).or_insert_with(|| Tally::new(feature, stored));
                table.check_values(feature, tally, audit).at(&path)?;
            }
            table.add_stretches(&mut frames, audit).at(&path)
        });
        job.check_cancelled()?;
        if outcome.is_err() {
            audit.add(Fault::FramesUnreadable, name, owners.get(name).copied());
            frames.unreadable.insert(name.to_owned());
        }
        job.advance(1);
    }
    Ok(frames)
}

fn is_measured(feature: &Feature) -> bool {
    feature.is_numeric() && !BOOKKEEPING.contains(&feature.name.as_str())
}

/// One file of frames.
struct Table<'a> {
    file: Parquet,
    name: &'a Path,
    /// Each episode with its rows, which lie end to end.
    episodes: Vec<(u64, Range<usize>)>,
    job: &'a Job,
}

impl<'a> Table<'a> {
    fn open(path: &Path, name: &'a Path, job: &'a Job) -> Result<Self> {
        let file = Parquet::open(path)?;
        let mut episodes = Vec::<(u64, Range<usize>)>::new();
        file.numbers("episode_index", job, |row, values| {
            let episode = values.first().and_then(|value| whole(*value)).unwrap_or(u64::MAX);
            match episodes.last_mut() {
                Some((last, rows)) if *last == episode => rows.end = row + 1,
                _ => episodes.push((episode, row..row + 1)),
            }
        })
        .at(path)?;
        Ok(Self { file, name, episodes, job })
    }

    /// Calls `each` for every row of a column of numbers, with the place of its episode and its own place in that.
    fn rows(&self, column: &str, mut each: impl FnMut(usize, usize, &[f64])) -> Result<(), Cause> {
        let mut place = 0;
        let outcome = self.file.numbers(column, self.job, |row, values| {
            while self.episodes.get(place).is_some_and(|(_, rows)| row >= rows.end) {
                place += 1;
            }
            if let Some((_, rows)) = self.episodes.get(place) {
                each(place, row - rows.start, values);
            }
        });
        // `check_columns` tells of a column that is absent.
        if matches!(outcome, Err(Cause::MissingKey { .. })) { Ok(()) } else { outcome }
    }

    fn report(&self, fault: Fault, places: impl IntoIterator<Item = usize>, audit: &mut Audit) {
        let episodes: Vec<u64> = places.into_iter().map(|place| self.episodes[place].0).collect();
        if !episodes.is_empty() {
            audit.add(fault, self.name, episodes);
        }
    }

    fn check_columns(&self, dataset: &Dataset, audit: &mut Audit) {
        let columns = self.file.names();
        let all = 0..self.episodes.len();
        let declared: Vec<_> = dataset.features.iter().filter(|feature| feature.dtype != "video").collect();
        for feature in declared.iter().filter(|feature| !columns.contains(&feature.name)) {
            self.report(Fault::ColumnMissing { column: feature.name.clone() }, all.clone(), audit);
        }
        for column in columns.into_iter().filter(|column| declared.iter().all(|feature| feature.name != *column)) {
            // LeRobot refuses the file even if none of its episodes is chosen.
            audit.add(Fault::ColumnUndeclared { column }, self.name, None);
        }
    }

    fn check_tasks(&self, tasks: &BTreeSet<u64>, audit: &mut Audit) -> Result<(), Cause> {
        let mut faulty = BTreeSet::new();
        if !tasks.is_empty() {
            self.rows("task_index", |place, _, values| {
                if !values.first().and_then(|value| whole(*value)).is_some_and(|task| tasks.contains(&task)) {
                    faulty.insert(place);
                }
            })?;
        }
        self.report(Fault::TaskUnknown, faulty, audit);
        Ok(())
    }

    fn check_times(&self, dataset: &Dataset, videos: &mut Videos<'_>, audit: &mut Audit) -> Result<(), Cause> {
        let mut times = Vec::new();
        let mut uneven = BTreeSet::new();
        self.rows("timestamp", |place, offset, values| {
            let time = values.first().copied().unwrap_or(f64::NAN);
            let (episode, rows) = &self.episodes[place];
            if let (Some(fps), Some(before)) = (dataset.fps, times.last()) {
                let slip: f64 = time - before - 1.0 / fps;
                if slip.is_nan() || slip.abs() > videos.tolerance {
                    uneven.insert(place);
                }
            }
            times.push(time);
            if offset + 1 == rows.len() {
                videos.check(*episode, &times, audit);
                times.clear();
            }
        })?;
        self.report(Fault::FrameTimes { fps: dataset.fps.unwrap_or_default() }, uneven, audit);
        Ok(())
    }

    fn check_values(&self, feature: &Feature, tally: &mut Tally, audit: &mut Audit) -> Result<(), Cause> {
        let width = feature.width();
        let mut misshapen = BTreeSet::new();
        let mut non_finite = BTreeSet::new();
        self.rows(&feature.name, |place, _, values| {
            if values.len() as u64 != width {
                misshapen.insert(place);
            } else if values.iter().all(|value| value.is_finite()) {
                tally.add(values);
            } else {
                non_finite.insert(place);
            }
        })?;
        self.report(Fault::ColumnWidth { column: feature.name.clone(), width }, misshapen, audit);
        self.report(Fault::ValuesNonFinite { column: feature.name.clone() }, non_finite, audit);
        Ok(())
    }

    /// Each episode's first value in a column that should count up by one.
    fn check_counting(&self, column: &str, audit: &mut Audit) -> Result<Vec<Option<u64>>, Cause> {
        let mut firsts = vec![None; self.episodes.len()];
        let mut broken = BTreeSet::new();
        self.rows(column, |place, offset, values| {
            let value = values.first().and_then(|value| whole(*value));
            if offset == 0 {
                firsts[place] = value;
            }
            if value.is_none() || value != firsts[place].and_then(|first| first.checked_add(offset as u64)) {
                broken.insert(place);
            }
        })?;
        self.report(Fault::FrameNumbers { column: column.into() }, broken, audit);
        Ok(firsts)
    }

    fn add_stretches(&self, frames: &mut Frames, audit: &mut Audit) -> Result<(), Cause> {
        let indices = self.check_counting("index", audit)?;
        let frame_indices = self.check_counting("frame_index", audit)?;
        for (place, (episode, rows)) in self.episodes.iter().enumerate() {
            let length = rows.len() as u64;
            let index = indices[place];
            let next_index = |last: &Stretch| last.index.and_then(|first| first.checked_add(last.length));
            match frames.stretches.last_mut() {
                // An episode may go on in the next file.
                Some(last) if last.episode == *episode && next_index(last) == index => last.length += length,
                _ => frames.stretches.push(Stretch {
                    episode: *episode,
                    file: self.name.to_owned(),
                    position: frames.count,
                    length,
                    index,
                    frame_index: frame_indices[place],
                }),
            }
            frames.count += length;
        }
        Ok(())
    }
}

fn whole(value: f64) -> Option<u64> {
    (value >= 0.0 && value.fract() == 0.0).then_some(value as u64)
}
