//! Whose rows are whose in Trackio. A resume into another output folder keeps the run's id, and two trainings may
//! share a name, so only each launch's console copy tells, by its `Output dir:` line and its times.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::log_lines::LogLines;
use super::printed;
use crate::core::files;
use crate::core::files::Look;
use crate::core::written;

/// `Output dir:` comes before the first step.
const HEAD: u64 = 1 << 16;
const TAIL: u64 = 1 << 12;

/// The training whose rows are wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Owner {
    pub output_dir: Option<String>,
    /// The checkpoint that it started from.
    pub resumed_from: Option<String>,
    /// The folder of the console copies of all runs with its name.
    pub consoles: PathBuf,
}

/// One start of a training, first or resumed.
#[derive(Clone, PartialEq)]
pub struct Launch {
    /// Seconds since 1970.
    pub began: f64,
    pub output_dir: PathBuf,
    pub is_resume: bool,
    /// It was still printing when the next one began.
    pub outlived_next: bool,
    /// What the names of its console copy's parts begin with.
    pub stem: String,
}

/// The folder of a run's console copies, beside the database.
pub fn console_folder(trackio: &Path, project: &str, name: &str) -> PathBuf {
    let as_named = trackio.join("media").join(project).join(name);
    if as_named.is_a_folder() { as_named } else { trackio.join("media").join(plain_name(project)).join(name) }
}

/// A project's name as Trackio spells it in file names.
pub fn plain_name(project: &str) -> String {
    project.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
}

/// `console-<UTC start>-<hash>-<part>.log`, oldest first.
pub fn console_copies(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = files::list(folder).unwrap_or_default().into_iter().map(|entry| entry.path).collect();
    paths.retain(|path| files::name(path).starts_with("console-") && files::extension(path) == "log");
    paths.sort();
    paths
}

pub fn stem(copy: &Path) -> String {
    let name = files::name(copy);
    name.rsplit_once('-').map_or(name.as_str(), |(stem, _)| stem).to_owned()
}

/// The launches that came as far as naming their folder, oldest first.
pub fn launches(folder: &Path) -> Vec<Launch> {
    let copies = console_copies(folder);
    let mut launches: Vec<Launch> = Vec::new();
    let mut last_part_before: Option<&PathBuf> = None;
    for parts in copies.chunk_by(|a, b| stem(a) == stem(b)) {
        let Some(launch) = read_launch(&parts[0]) else { continue };
        if let (Some(earlier), Some(part)) = (launches.last_mut(), last_part_before) {
            earlier.outlived_next = last_time(part).is_some_and(|time| time > launch.began);
        }
        last_part_before = parts.last();
        launches.push(launch);
    }
    launches
}

fn read_launch(copy: &Path) -> Option<Launch> {
    let mut head = Vec::new();
    files::open(copy).ok()?.0.take(HEAD).read_to_end(&mut head).ok()?;
    let mut began = None;
    let mut output_dir = None;
    let mut is_resume = false;
    let mut read = |line: &str, _| {
        if output_dir.is_none() {
            began = began.or_else(|| time_of(line));
            is_resume |= line.contains("* Resumed existing run");
            output_dir = printed::output_dir(line).map(written::path);
        }
    };
    let mut lines = LogLines::default();
    lines.feed(&head, 0, &mut read);
    lines.finish(&[], &mut read);
    Some(Launch { began: began?, output_dir: output_dir?, is_resume, outlived_next: false, stem: stem(copy) })
}

fn last_time(copy: &Path) -> Option<f64> {
    let (mut file, size) = files::open(copy).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    files::text(&tail).lines().rev().find_map(time_of)
}

/// The time in the first word of `text`.
pub fn time_of(text: &str) -> Option<f64> {
    Some(text.split(' ').next()?.parse::<jiff::Timestamp>().ok()?.as_duration().as_secs_f64())
}

impl Owner {
    /// The folder by which `launches` know this training. One that was renamed is taken for the first.
    pub fn folder_among(&self, launches: &[Launch]) -> Option<PathBuf> {
        let own = written::path(self.output_dir.as_deref()?);
        if launches.iter().any(|launch| launch.output_dir == own) {
            return Some(own);
        }
        Some(launches.first().filter(|first| !first.is_resume).map_or(own, |first| first.output_dir.clone()))
    }
}

/// Shares out the rows of one run id among its launches.
#[derive(Clone, Default)]
pub struct Lineage {
    launches: Vec<Launch>,
    own: Option<PathBuf>,
    parent: Option<PathBuf>,
    progress: Vec<Progress>,
    has_own_rows: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    step: Option<u64>,
    stride: Option<u64>,
}

impl Progress {
    fn expects(self, step: u64, is_training: bool) -> bool {
        match (self.step, self.stride) {
            (Some(last), _) if !is_training => step == last,
            (Some(last), Some(stride)) => step.checked_sub(last) == Some(stride),
            _ => false,
        }
    }
}

impl Lineage {
    pub fn new(owner: &Owner, launches: Vec<Launch>) -> Self {
        Self {
            own: owner.folder_among(&launches),
            parent: owner.resumed_from.as_deref().map(written::path),
            progress: vec![Progress::default(); launches.len()],
            has_own_rows: false,
            launches,
        }
    }

    /// Whether a launch of the owner was the latest at `time`, or went on beside a later one.
    pub fn ran_at(&self, time: f64) -> bool {
        let begun = &self.launches[..self.launches.partition_point(|launch| launch.began <= time)];
        let (Some(own), Some(latest)) = (&self.own, begun.last()) else { return true };
        latest.output_dir == *own || begun.iter().any(|launch| launch.output_dir == *own && launch.outlived_next)
    }

    /// Takes the next row, and gives whether it is the owner's, or of the training that the owner branched from.
    pub fn takes(&mut self, time: f64, step: u64, is_training: bool) -> bool {
        let Some(own) = &self.own else { return true };
        let Some(mut index) = self.launches.iter().rposition(|launch| launch.began <= time) else { return true };
        // Of launches that run side by side, a row belongs to the one whose steps it continues.
        if !self.progress[index].expects(step, is_training) {
            let is_continued = |earlier: &usize| {
                self.launches[*earlier].outlived_next && self.progress[*earlier].expects(step, is_training)
            };
            index = (0..index).rev().find(is_continued).unwrap_or(index);
        }
        if is_training {
            let progress = &mut self.progress[index];
            progress.stride = progress.step.and_then(|last| step.checked_sub(last));
            progress.step = Some(step);
        }
        let folder = &self.launches[index].output_dir;
        if folder == own {
            self.has_own_rows = true;
            return true;
        }
        let is_branch = self.launches.iter().find(|launch| launch.output_dir == *own).is_some_and(|own| own.is_resume);
        let is_ancestor = *folder == self.launches[0].output_dir
            || self.parent.as_ref().is_some_and(|parent| parent.ancestors().any(|above| above.ends_with(folder)));
        is_branch && is_ancestor && !self.has_own_rows
    }
}
