//! Trackio's SQLite database, read while it is written, and the inbox that it uses on network file systems.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags, Row};

use super::tail::Parser;
use super::{Point, Recorded, Source};
use crate::core::error::{Cause, Result};
use crate::core::files::{self, Stamp};
use crate::core::job::Job;
use crate::core::json::Json;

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
    [Stamp::of(database), Stamp::of(Path::new(&journal)).filter(|journal| journal.size > 0)]
}

/// Each run's name and config, and whether it was started in the last week.
pub fn runs(database: &Path) -> Result<Vec<(String, Json, bool)>> {
    let sql =
        "SELECT run_name, config, ifnull(julianday('now') - julianday(created_at) < 7, 1) FROM configs ORDER BY id";
    query(database, |connection| {
        connection
            .prepare(sql)?
            .query_map([], |row| Ok((row.get(0)?, json_in(row, 1).unwrap_or_default(), row.get(2)?)))?
            .collect()
    })
}

fn record(recorded: &mut Recorded, step: u64, timestamp: Option<&str>, metrics: &Json) {
    let time = timestamp
        .and_then(|text| text.parse::<jiff::Timestamp>().ok())
        .map_or(f64::NAN, |time| time.as_duration().as_secs_f64());
    let number = |value: &Json| {
        value
            .real()
            .or_else(|| value.text().filter(|text| ["NaN", "Infinity", "-Infinity"].contains(text))?.parse().ok())
    };
    for (name, value) in metrics.entries().iter().filter_map(|(name, value)| Some((name, number(value)?))) {
        recorded.push(name.as_bytes(), Point { step, value, time });
    }
    // The file is shared, so its own time says nothing about this run.
    recorded.alive = Duration::try_from_secs_f64(time).ok().and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
}

pub struct Database {
    path: PathBuf,
    run: String,
    stamps: [Option<Stamp>; 2],
    /// The last row that was read: its id and time.
    last: Option<(i64, String)>,
    recorded: Recorded,
}

impl Database {
    pub fn new(path: PathBuf, run: String) -> Self {
        Self { path, run, stamps: [None; 2], last: None, recorded: Recorded::default() }
    }
}

impl Source for Database {
    fn poll(&mut self, job: &Job) -> Result<bool> {
        let stamps = stamps(&self.path);
        if stamps == self.stamps && stamps[0].is_some() {
            return Ok(false);
        }
        (self.last, self.recorded) = query(&self.path, |connection| {
            let time_of = |id: i64| {
                connection
                    .query_row("SELECT timestamp FROM metrics WHERE id = ?", [id], |row| row.get::<_, String>(0))
                    .ok()
            };
            let mut last = self.last.clone().filter(|(id, time)| time_of(*id).as_ref() == Some(time));
            let mut recorded = if last.is_some() { self.recorded.clone() } else { Recorded::default() };
            let mut statement = connection.prepare(
                "SELECT id, timestamp, step, metrics FROM metrics WHERE id > ? AND run_name = ? ORDER BY id",
            )?;
            let mut rows = statement.query((last.as_ref().map_or(-1, |(id, _)| *id), &self.run))?;
            while let Some(row) = rows.next()?.filter(|_| !job.is_cancelled()) {
                let (id, time) = last.insert((row.get(0)?, row.get(1).unwrap_or_default()));
                match row.get::<_, i64>(2).ok().zip(json_in(row, 3)) {
                    Some((step, metrics)) => record(&mut recorded, step.max(0) as u64, Some(time), &metrics),
                    None => recorded.note_damage(*id as u64),
                }
            }
            Ok((last, recorded))
        })?;
        self.stamps = stamps;
        Ok(true)
    }

    fn recorded(&self) -> Recorded {
        self.recorded.clone()
    }
}

#[derive(Clone, Default)]
pub struct Inbox {
    pub run: String,
    pub recorded: Recorded,
}

impl Parser for Inbox {
    fn feed(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Cause> {
        let mut used = 0;
        for line in bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            match Json::parse(&files::text(line)) {
                Ok(row)
                    if row["run"].text() == Some(&self.run)
                        && !row["kind"].text().is_some_and(|kind| kind.contains("system")) =>
                {
                    row["step"]
                        .count()
                        .into_iter()
                        .for_each(|step| record(&mut self.recorded, step, row["timestamp"].text(), &row["metrics"]));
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
