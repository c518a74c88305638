//! Trackio's SQLite database, read while it is written, and the inbox that it uses on network file systems.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, Row};

use super::tail::Parser;
use super::trackio_launches::{self, Launch, Lineage, Owner, time_of};
use super::{Point, Recorded, Source};
use crate::core::error::{Cause, Result};
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::json::Json;
use crate::core::reads::{self, Aspect};
use crate::core::written;

fn query<T>(path: &Path, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    files::open(path)?;
    let attempt = |name: &Path, flags| {
        let connection = Connection::open_with_flags(name, OpenFlags::SQLITE_OPEN_READ_ONLY | flags)?;
        connection.busy_timeout(Duration::from_millis(500))?;
        work(&connection)
    };
    // In a folder that cannot be written, SQLite reads such a database only if it is promised not to change.
    let unchanging = |error: rusqlite::Error| match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::CannotOpen | rusqlite::ErrorCode::ReadOnly) => {
            let escaped: String =
                path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
            attempt(Path::new(&format!("file:{escaped}?immutable=1")), OpenFlags::SQLITE_OPEN_URI)
        }
        _ => Err(error),
    };
    attempt(path, OpenFlags::empty()).or_else(unchanging).map_err(|error| Cause::damaged("Trackio", error).at(path))
}

/// JSON is declared as text and stored as a blob.
fn json_in(row: &Row<'_>, column: usize) -> Option<Json> {
    Json::parse(str::from_utf8(row.get_ref(column).ok()?.as_bytes().ok()?).ok()?).ok()
}

/// What changes when the database does.
pub fn stamps(database: &Path) -> [Option<Stamp>; 2] {
    let mut journal = database.as_os_str().to_owned();
    journal.push("-wal");
    let written = |path: &Path| {
        let stamp = Stamp::from(&reads::look(path, Aspect::Writes).ok()?);
        (stamp.size > 0).then_some(Stamp { changed: 0, ..stamp })
    };
    [written(database), written(Path::new(&journal))]
}

/// A run as a database lists it.
#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub config: Arc<Json>,
    /// It was started in the last week.
    pub is_recent: bool,
    pub last_step: Option<u64>,
    /// When that step was logged.
    pub last_time: Option<SystemTime>,
}

pub fn runs(database: &Path) -> Result<Vec<Listed>> {
    let sql =
        "SELECT run_name, config, ifnull(julianday('now') - julianday(created_at) < 7, 1), id FROM configs ORDER BY id";
    query(database, |connection| {
        let listed = |row: &Row<'_>| {
            let (last_step, last_time) = last_row(connection, row.get(3)?).unwrap_or_default();
            let config = Arc::new(json_in(row, 1).unwrap_or_default());
            Ok(Listed { name: row.get(0)?, config, is_recent: row.get(2)?, last_step, last_time })
        };
        connection.prepare(sql)?.query_map([], listed)?.collect()
    })
}

/// The highest step of the run in a row of `configs`, and its time. It fails in a database from before runs had ids.
fn last_row(connection: &Connection, config_id: i64) -> rusqlite::Result<(Option<u64>, Option<SystemTime>)> {
    let sql = "SELECT step, timestamp FROM metrics WHERE run_id = (SELECT run_id FROM configs WHERE id = ?)
        ORDER BY step DESC LIMIT 1";
    let (step, time): (i64, String) = connection.query_row(sql, [config_id], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok((u64::try_from(step).ok(), time_of(&time).and_then(system_time)))
}

fn system_time(seconds: f64) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

fn is_training(metrics: &Json) -> bool {
    metrics.get("train/loss").is_some()
}

fn record(recorded: &mut Recorded, step: u64, time: f64, metrics: &Json) {
    if is_training(metrics) {
        recorded.begin_training_row(step);
    }
    let number = |value: &Json| {
        value
            .real()
            .or_else(|| value.text().filter(|text| ["NaN", "Infinity", "-Infinity"].contains(text))?.parse().ok())
    };
    for (name, value) in metrics.entries().iter().filter_map(|(name, value)| Some((name, number(value)?))) {
        recorded.push(name.as_bytes(), Point { step, value, time });
    }
    // The file is shared, so its own time says nothing about this run.
    recorded.alive = system_time(time);
}

/// A row of `configs`, which each launch of its run replaces.
struct Stored {
    run_id: String,
    output_dir: Option<PathBuf>,
    is_resume: bool,
    written: Option<f64>,
    /// When the run's first launch began.
    created: Option<f64>,
}

/// The runs with this name, oldest first. None in a database from before runs had ids.
fn stored_runs(connection: &Connection, name: &str) -> rusqlite::Result<Vec<Stored>> {
    let sql = "SELECT run_id, config, created_at FROM configs WHERE run_name = ? ORDER BY id";
    let Ok(mut statement) = connection.prepare(sql) else { return Ok(Vec::new()) };
    let stored = |row: &Row<'_>| {
        let config = json_in(row, 1).unwrap_or_default();
        Ok(Stored {
            run_id: row.get(0).unwrap_or_default(),
            output_dir: config["output_dir"].text().map(written::path),
            is_resume: config["resume"].flag() == Some(true),
            written: row.get::<_, String>(2).ok().as_deref().and_then(time_of),
            created: config["_Created"].text().and_then(time_of),
        })
    };
    statement.query_map([name], stored)?.collect()
}

/// Which rows are wanted. When this changes, all are read again.
#[derive(Clone, Default, PartialEq)]
struct Selection {
    /// Unset where the name has only one run.
    run_id: Option<String>,
    launches: Vec<Launch>,
    /// When another training took over the name of this one's folder.
    end: Option<f64>,
}

impl Selection {
    /// Without the launches that began after `until`.
    fn new(owner: &Owner, mut stored: Vec<Stored>, mut launches: Vec<Launch>, until: Option<f64>) -> Self {
        let Some(until) = until else { return Self::among(owner, &stored, launches) };
        let own_folder = owner.output_dir.as_deref().map(written::path);
        let is_shared = stored.len() > 1;
        let later_runs = stored.extract_if(.., |run| run.created.is_some_and(|created| created > until));
        let mut starts: Vec<_> =
            later_runs.filter(|run| run.output_dir == own_folder).filter_map(|run| run.created).collect();
        let later_launches = launches.extract_if(.., |launch| launch.began > until);
        starts.extend(
            later_launches.filter(|launch| Some(&launch.output_dir) == own_folder.as_ref()).map(|launch| launch.began),
        );
        let mut selection = Self::among(owner, &stored, launches);
        selection.end = starts.into_iter().reduce(f64::min);
        if let ([only], true) = (&stored[..], is_shared) {
            selection.run_id = Some(only.run_id.clone());
        }
        selection
    }

    fn lasts_to(&self, time: f64) -> bool {
        !self.end.is_some_and(|end| time >= end)
    }

    fn among(owner: &Owner, stored: &[Stored], mut launches: Vec<Launch>) -> Self {
        let own_folder = owner.output_dir.as_deref().map(written::path);
        let is_own = |folder: &PathBuf| Some(folder) == own_folder.as_ref();
        // If a branch has replaced the config, the run is the one that was created as the folder's launch began.
        let by_time = || {
            let began = launches.iter().find(|launch| is_own(&launch.output_dir))?.began;
            let distance = |run: &Stored| run.created.map_or(f64::INFINITY, |created| (created - began).abs());
            stored.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let by_folder = stored.iter().rfind(|run| run.output_dir.as_ref().is_some_and(is_own));
        let Some(run) = by_folder.or_else(by_time).or(stored.first()) else {
            return Self { run_id: None, launches, end: None };
        };
        let is_of_another = |launch: &Launch| {
            stored
                .iter()
                .any(|other| other.run_id != run.run_id && other.output_dir.as_ref() == Some(&launch.output_dir))
        };
        launches.retain(|launch| is_own(&launch.output_dir) || !is_of_another(launch));
        // Without a console copy, the config still tells of the latest launch. It is written with the first rows.
        if let (Some(folder), Some(written)) = (&run.output_dir, run.written)
            && run.is_resume
            && !launches.iter().any(|launch| launch.output_dir == *folder)
        {
            let began = written - 1.0;
            let output_dir = folder.clone();
            launches.push(Launch { began, output_dir, is_resume: true, outlived_next: false, stem: String::new() });
        }
        Self { run_id: (stored.len() > 1).then(|| run.run_id.clone()), launches, end: None }
    }
}

/// How far the rows have been read.
#[derive(Clone, Default)]
struct Progress {
    selection: Selection,
    /// The last row's id and time.
    last: Option<(i64, String)>,
    /// The id of the last row of system metrics.
    last_sample: i64,
    lineage: Lineage,
    recorded: Recorded,
}

pub struct Database {
    path: PathBuf,
    run: String,
    owner: Owner,
    until: Option<f64>,
    stamps: [Option<Stamp>; 2],
    console_stamps: Vec<Option<Stamp>>,
    launches: Vec<Launch>,
    progress: Progress,
}

impl Database {
    pub fn new(path: PathBuf, run: String, owner: Owner, until: Option<f64>) -> Self {
        Self {
            path,
            run,
            owner,
            until,
            stamps: [None; 2],
            console_stamps: Vec::new(),
            launches: Vec::new(),
            progress: Progress::default(),
        }
    }

    fn read_on(&self, connection: &Connection, job: &Job) -> rusqlite::Result<Progress> {
        let selection =
            Selection::new(&self.owner, stored_runs(connection, &self.run)?, self.launches.clone(), self.until);
        let is_still_there = |(id, time): &(i64, String)| {
            let sql = "SELECT timestamp FROM metrics WHERE id = ?";
            connection.query_row(sql, [id], |row| row.get::<_, String>(0)).is_ok_and(|now| now == *time)
        };
        let mut progress = self.progress.clone();
        if selection != progress.selection || !progress.last.as_ref().is_some_and(is_still_there) {
            let lineage = Lineage::new(&self.owner, selection.launches.clone());
            progress = Progress { selection, lineage, ..Progress::default() };
        }
        let (column, key) = match &progress.selection.run_id {
            Some(run_id) => ("run_id", run_id),
            None => ("run_name", &self.run),
        };
        let sql = format!("SELECT id, timestamp, step, metrics FROM metrics WHERE id > ? AND {column} = ? ORDER BY id");
        let mut statement = connection.prepare(&sql)?;
        let mut rows = statement.query((progress.last.as_ref().map_or(-1, |(id, _)| *id), key))?;
        while let Some(row) = rows.next()?
            && !job.is_cancelled()
        {
            let (id, time) = progress.last.insert((row.get(0)?, row.get(1).unwrap_or_default()));
            let (Ok(step), Some(metrics)) = (row.get::<_, i64>(2), json_in(row, 3)) else {
                progress.recorded.note_damage(*id as u64);
                continue;
            };
            let step = step.max(0) as u64;
            let time = time_of(time).unwrap_or(f64::NAN);
            if progress.selection.lasts_to(time) && progress.lineage.takes(time, step, is_training(&metrics)) {
                record(&mut progress.recorded, step, time, &metrics);
            }
        }
        // Older databases have no such table.
        let sql =
            format!("SELECT id, timestamp, metrics FROM system_metrics WHERE id > ? AND {column} = ? ORDER BY id");
        if let Ok(mut statement) = connection.prepare(&sql) {
            let mut rows = statement.query((progress.last_sample, key))?;
            while let Some(row) = rows.next()?
                && !job.is_cancelled()
            {
                progress.last_sample = row.get(0)?;
                let time = row.get::<_, String>(1).ok().as_deref().and_then(time_of);
                if let Some((time, metrics)) = time
                    .filter(|time| progress.selection.lasts_to(*time) && progress.lineage.ran_at(*time))
                    .zip(json_in(row, 2))
                {
                    progress.recorded.system.record(time, &metrics);
                }
            }
        }
        Ok(progress)
    }
}

impl Source for Database {
    fn poll(&mut self, job: &Job) -> Result<bool> {
        let stamps = stamps(&self.path);
        let copies = trackio_launches::console_copies(&self.owner.consoles);
        let console_stamps: Vec<_> = copies.iter().map(|copy| Stamp::of(copy)).collect();
        if console_stamps != self.console_stamps {
            self.launches = trackio_launches::launches(&self.owner.consoles);
            self.console_stamps = console_stamps;
        } else if stamps == self.stamps && stamps[0].is_some() {
            return Ok(false);
        }
        self.progress = query(&self.path, |connection| self.read_on(connection, job))?;
        self.stamps = stamps;
        Ok(true)
    }

    fn recorded(&self) -> Recorded {
        self.progress.recorded.clone()
    }
}

#[derive(Clone, Default)]
pub struct Inbox {
    pub run: String,
    /// Its rows do not tell their launch, so none counts after this time.
    pub until: Option<f64>,
    pub recorded: Recorded,
}

impl Parser for Inbox {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        let mut used = 0;
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            let is_late = |row: &Json| self.until.is_some() && row["timestamp"].text().and_then(time_of) > self.until;
            match Json::parse(&files::text(line)) {
                Ok(row) if is_late(&row) => {}
                Ok(row)
                    if row["run"].text() == Some(&self.run)
                        && !row["kind"].text().is_some_and(|kind| kind.contains("system")) =>
                {
                    if let Some(step) = row["step"].count() {
                        let time = row["timestamp"].text().and_then(time_of).unwrap_or(f64::NAN);
                        record(&mut self.recorded, step, time, &row["metrics"]);
                    }
                }
                Ok(row) if row["run"].text() == Some(&self.run) => {
                    if let Some(time) = row["timestamp"].text().and_then(time_of) {
                        self.recorded.system.record(time, &row["metrics"]);
                    }
                }
                Ok(_) | Err(Cause::Empty) => {}
                Err(_) => self.recorded.note_damage(offset + used as u64),
            }
            used += line.len();
        }
        Ok(used)
    }

    fn recorded(&self, _: &[u8]) -> Recorded {
        self.recorded.clone()
    }
}
