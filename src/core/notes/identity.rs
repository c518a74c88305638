//! Which record belongs to a run. A path does not tell: runs are moved and copied, and new ones take their folders.
//!
//! Two witnesses do. A folder's inode and time of birth survive a rename, and a copy has others. A fingerprint of the
//! weights survives any move, and a new training has another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use rusqlite::{Connection, params};

use crate::core::files::{self, Stamp};
use crate::core::lock::locked;
use crate::core::reads::{self, Aspect};
use crate::core::run::{Checkpoint, Role, Run};
use crate::core::weights::fingerprint;

/// A run is known by its first checkpoint and this many of its newest.
const NEWEST_MARKED: usize = 4;

/// Remembered by the stamp of each file.
#[derive(Default)]
pub struct Fingerprints(Mutex<HashMap<PathBuf, (Stamp, String)>>);

impl Fingerprints {
    pub fn of(&self, checkpoint: &Checkpoint) -> Option<String> {
        self.of_file(&weights_file(checkpoint)?)
    }

    fn of_file(&self, path: &Path) -> Option<String> {
        let stamp = Stamp::of(path)?;
        let known = locked(&self.0).get(path).cloned();
        if let Some((_, fingerprint)) = known.filter(|(then, _)| *then == stamp) {
            return Some(fingerprint);
        }
        let fingerprint = fingerprint::of(path)?;
        locked(&self.0).insert(path.to_owned(), (stamp, fingerprint.clone()));
        Some(fingerprint)
    }
}

/// The largest file of the model, unless the save is unfinished.
fn weights_file(checkpoint: &Checkpoint) -> Option<PathBuf> {
    if checkpoint.gaps.iter().any(|gap| gap.role == Role::Weights) {
        return None;
    }
    let is_weights = |path: &Path| {
        let name = files::name(path);
        path.parent() == Some(&checkpoint.model_folder) && fingerprint::is_of_weights(&name)
    };
    let each = checkpoint.files.iter().map(|file| (file.stamp.size, checkpoint.path.join(&file.name)));
    each.filter(|(_, path)| is_weights(path)).max().map(|(_, path)| path)
}

/// Unset where the file system keeps no time of birth. An inode alone is given to the next folder at once.
fn folder_id(path: &Path) -> Option<String> {
    let metadata = reads::look(path, Aspect::Kind).ok()?;
    let born = metadata.created().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    (!born.is_zero()).then(|| format!("{}-{}", Stamp::from(&metadata).inode, born.as_nanos()))
}

pub fn stored_step(checkpoint: &Checkpoint) -> Option<i64> {
    checkpoint.step.map(u64::cast_signed)
}

/// One checkpoint by which a run is known again.
#[derive(Clone, PartialEq)]
struct Mark {
    step: Option<i64>,
    /// Within the run.
    file: String,
    fingerprint: String,
}

#[derive(Clone, PartialEq)]
pub struct Record {
    pub id: i64,
    path: String,
    folder_id: Option<String>,
    /// The folder that a look-alike took the record from. If that turns up again, it gets the record back.
    former_folder_id: Option<String>,
    marks: Vec<Mark>,
}

/// What a run's checkpoints say to a record's marks.
#[derive(PartialEq)]
enum Weights {
    Same,
    /// The run may have gone on and deleted the marked checkpoints, as a `Trainer` does.
    Silent,
    Other,
}

/// A run as it lies on the disk now.
pub struct Identity<'a> {
    run: &'a Run,
    path: String,
    folder_id: Option<String>,
    fingerprints: &'a Fingerprints,
}

impl<'a> Identity<'a> {
    pub fn of(run: &'a Run, fingerprints: &'a Fingerprints) -> Self {
        let path = files::real(&run.path).to_string_lossy().into_owned();
        Self { run, path, folder_id: folder_id(&run.path), fingerprints }
    }

    pub fn find(&self, connection: &Connection) -> rusqlite::Result<Option<Record>> {
        let records = load(connection)?;
        let found = (records.iter().find(|record| self.is_folder_of(record)))
            .or_else(|| records.iter().find(|record| self.is_in_place_of(record)))
            .or_else(|| records.iter().find(|record| self.has_come_from(record)));
        Ok(found.cloned())
    }

    /// The very folder, under its old name or a new one.
    fn is_folder_of(&self, record: &Record) -> bool {
        if self.folder_id.is_none() || ![&record.folder_id, &record.former_folder_id].contains(&&self.folder_id) {
            return false;
        }
        // A snapshot of a file system repeats inodes and times.
        let is_snapshot = record.path != self.path && folder_id(Path::new(&record.path)) == self.folder_id;
        !is_snapshot && self.compare(record) != Weights::Other
    }

    fn is_in_place_of(&self, record: &Record) -> bool {
        if record.path != self.path {
            return false;
        }
        match self.compare(record) {
            Weights::Same => true,
            Weights::Silent => self.folder_id.is_none() || record.folder_id.is_none(),
            Weights::Other => false,
        }
    }

    /// Moved to another disk. While the original is still in its place, this is a copy.
    fn has_come_from(&self, record: &Record) -> bool {
        let old_place = Path::new(&record.path);
        let is_still_there =
            |mark: &Mark| self.fingerprints.of_file(&old_place.join(&mark.file)).as_ref() == Some(&mark.fingerprint);
        self.may_share_weights(record)
            && (record.folder_id.is_none() || folder_id(old_place) != record.folder_id)
            && !record.marks.iter().any(is_still_there)
            && self.compare(record) == Weights::Same
    }

    /// Spares most runs any reading: a fingerprint starts with the file's size.
    fn may_share_weights(&self, record: &Record) -> bool {
        record.marks.iter().any(|mark| {
            let size = mark.fingerprint.split('-').next().and_then(|size| size.parse().ok());
            self.at_step(mark.step).flat_map(|saved| &saved.files).any(|file| Some(file.stamp.size) == size)
        })
    }

    fn at_step(&self, step: Option<i64>) -> impl Iterator<Item = &Checkpoint> {
        self.run.checkpoints.iter().map(|saved| &**saved).filter(move |saved| stored_step(saved) == step)
    }

    fn compare(&self, record: &Record) -> Weights {
        let mut differs = false;
        for mark in &record.marks {
            for fingerprint in self.at_step(mark.step).filter_map(|saved| self.fingerprints.of(saved)) {
                if fingerprint == mark.fingerprint {
                    return Weights::Same;
                }
                differs = true;
            }
        }
        let first_marked = record.marks.iter().filter_map(|mark| mark.step).min();
        let has_begun_again = self.run.step().map(u64::cast_signed) < first_marked;
        if differs || has_begun_again { Weights::Other } else { Weights::Silent }
    }

    fn marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (index, saved) in self.run.checkpoints.iter().enumerate() {
            if (index == 0 || index + NEWEST_MARKED >= self.run.checkpoints.len())
                && let Some(file) = weights_file(saved)
                && let Some(fingerprint) = self.fingerprints.of_file(&file)
            {
                marks.push(Mark { step: stored_step(saved), file: self.run.relative(&file), fingerprint });
            }
        }
        marks
    }

    /// The record as it has to be for the run to be found after its next move.
    pub fn updated(&self, record: &Record) -> Record {
        let former_folder_id = if self.folder_id == record.former_folder_id {
            None
        } else if self.folder_id == record.folder_id {
            record.former_folder_id.clone()
        } else {
            record.folder_id.clone()
        };
        let marks = self.marks();
        Record {
            id: record.id,
            path: self.path.clone(),
            folder_id: self.folder_id.clone(),
            former_folder_id,
            marks: if marks.is_empty() { record.marks.clone() } else { marks },
        }
    }

    /// Finds or creates the run's record, brings it up to date and gives its id.
    pub fn claim(&self, connection: &Connection) -> rusqlite::Result<i64> {
        let record = match self.find(connection)? {
            Some(record) => record,
            None => {
                connection.execute("INSERT INTO runs (path) VALUES (?)", [&self.path])?;
                let id = connection.last_insert_rowid();
                Record { id, path: self.path.clone(), folder_id: None, former_folder_id: None, marks: Vec::new() }
            }
        };
        let Record { id, path, folder_id, former_folder_id, marks } = self.updated(&record);
        connection.execute(
            "UPDATE runs SET path = ?, folder_id = ?, former_folder_id = ? WHERE id = ?",
            params![path, folder_id, former_folder_id, id],
        )?;
        connection.execute("DELETE FROM marks WHERE run = ?", [id])?;
        for mark in marks {
            let values = params![id, mark.step, mark.file, mark.fingerprint];
            connection.execute("INSERT INTO marks VALUES (?, ?, ?, ?)", values)?;
        }
        Ok(id)
    }
}

/// Newest first.
fn load(connection: &Connection) -> rusqlite::Result<Vec<Record>> {
    let mut runs = connection.prepare("SELECT id, path, folder_id, former_folder_id FROM runs ORDER BY id DESC")?;
    let mut marks = connection.prepare("SELECT step, file, fingerprint FROM marks WHERE run = ? ORDER BY rowid")?;
    let records = runs.query_map([], |row| {
        let id = row.get(0)?;
        let own =
            marks.query_map([id], |row| Ok(Mark { step: row.get(0)?, file: row.get(1)?, fingerprint: row.get(2)? }))?;
        let marks = own.collect::<rusqlite::Result<_>>()?;
        Ok(Record { id, path: row.get(1)?, folder_id: row.get(2)?, former_folder_id: row.get(3)?, marks })
    })?;
    records.collect()
}
