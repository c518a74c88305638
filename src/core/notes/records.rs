//! Reading and editing what is kept about a run.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, Row, params};

use super::identity::{Identity, stored_step};
use super::{AssignedEvaluation, Edit, NotesStore, RunNotes, Trial};
use crate::core::error::{Cause, Result};
use crate::core::evaluation::Evaluation;
use crate::core::run::Run;
use crate::core::{clock, files};

const TAG_SEPARATORS: [char; 5] = [',', ';', '，', '；', '、'];
/// Takes a run's id and a [`Tried`].
const OF_WEIGHTS: &str = "run = ? AND step IS ? AND copy_name IS ? AND fingerprint = ?";

/// The weights that a result is of. A resume can save other weights under the same step.
struct Tried {
    step: Option<i64>,
    copy_name: Option<String>,
    fingerprint: String,
}

impl NotesStore {
    pub fn of_run(&self, run: &Run) -> Result<RunNotes> {
        let identity = Identity::of(run, &self.fingerprints);
        let (notes, is_outdated) = self.read(|connection| match identity.find(connection)? {
            Some(record) => Ok((self.load(connection, run, record.id)?, identity.updated(&record) != record)),
            None => Ok((RunNotes::default(), false)),
        })?;
        // The notes can be shown without this, as in a home folder that is read-only.
        if is_outdated && let Err(error) = self.write(|connection| identity.claim(connection).map(drop)) {
            log::warn!("The notes could not follow {}: {:?}", run.path.display(), error.cause);
        }
        Ok(notes)
    }

    fn load(&self, connection: &Connection, run: &Run, id: i64) -> rusqlite::Result<RunNotes> {
        let note = connection.query_row("SELECT note FROM runs WHERE id = ?", [id], |row| row.get(0))?;
        let tags = rows(connection, "SELECT tag FROM tags WHERE run = ? ORDER BY rowid", id, |row| row.get(0))?;
        let trials = rows(connection, "SELECT * FROM trials WHERE run = ? ORDER BY id", id, |row| {
            Ok(Trial {
                id: row.get("id")?,
                checkpoint: self.checkpoint_of(run, row)?,
                folder: row.get("folder")?,
                step: row.get::<_, Option<i64>>("step")?.map(i64::cast_unsigned),
                is_success: row.get("is_success")?,
                note: row.get("note")?,
                time: SystemTime::UNIX_EPOCH + Duration::from_secs(row.get::<_, u32>("time")?.into()),
            })
        })?;
        let evaluations = rows(connection, "SELECT * FROM evaluations WHERE run = ? ORDER BY rowid", id, |row| {
            let evaluation = Evaluation {
                file: row.get::<_, String>("file")?.into(),
                written: row.get::<_, i64>("written")?.cast_unsigned(),
                seconds: row.get("seconds")?,
                share: row.get("share")?,
                episodes: row.get::<_, i64>("episodes")?.cast_unsigned(),
                tasks: row.get("tasks")?,
            };
            Ok(self.checkpoint_of(run, row)?.map(|checkpoint| AssignedEvaluation { checkpoint, evaluation }))
        })?;
        Ok(RunNotes { note, tags, trials, evaluations: evaluations.into_iter().flatten().collect() })
    }

    /// The checkpoint that has the weights which a row is of.
    fn checkpoint_of(&self, run: &Run, row: &Row<'_>) -> rusqlite::Result<Option<PathBuf>> {
        let tried =
            Tried { step: row.get("step")?, copy_name: row.get("copy_name")?, fingerprint: row.get("fingerprint")? };
        let found = run.checkpoints.iter().chain(&run.copies).find(|saved| {
            stored_step(saved) == tried.step
                && saved.copy_name == tried.copy_name
                && self.fingerprints.of(saved).as_ref() == Some(&tried.fingerprint)
        });
        Ok(found.map(|saved| saved.path.clone()))
    }

    fn tried(&self, run: &Run, checkpoint: &Path) -> Result<Tried> {
        let saved = run.checkpoint(checkpoint).ok_or_else(|| Cause::NotFound.at(checkpoint))?;
        let fingerprint = self.fingerprints.of(saved).ok_or_else(|| Cause::NoWeights.at(checkpoint))?;
        Ok(Tried { step: stored_step(saved), copy_name: saved.copy_name.clone(), fingerprint })
    }

    pub fn edit(&self, run: &Run, edit: &Edit) -> Result<()> {
        match edit {
            Edit::SetNote(note) => self.change(run, |connection, id| {
                connection.execute("UPDATE runs SET note = ? WHERE id = ?", params![note, id])
            }),
            Edit::AddTags(typed) => self.change(run, |connection, id| {
                let tags = typed.split(TAG_SEPARATORS).map(str::trim).filter(|tag| !tag.is_empty());
                tags.map(|tag| connection.execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", params![id, tag])).sum()
            }),
            Edit::RemoveTag(tag) => self.change(run, |connection, id| {
                connection.execute("DELETE FROM tags WHERE run = ? AND tag = ?", params![id, tag])
            }),
            Edit::AddTrial { checkpoint, is_success } => self.add_trial(run, checkpoint, *is_success),
            Edit::UndoTrial { checkpoint } => {
                let sql = format!("DELETE FROM trials WHERE id = (SELECT max(id) FROM trials WHERE {OF_WEIGHTS})");
                self.delete(run, checkpoint, &sql)
            }
            Edit::SetTrialNote { trial, note } => self.change(run, |connection, id| {
                connection.execute("UPDATE trials SET note = ? WHERE id = ? AND run = ?", params![note, trial, id])
            }),
            Edit::AssignEvaluation { checkpoint, file } => self.assign_evaluation(run, checkpoint, file),
            Edit::UnassignEvaluations { checkpoint } => {
                self.delete(run, checkpoint, &format!("DELETE FROM evaluations WHERE {OF_WEIGHTS}"))
            }
        }
    }

    fn add_trial(&self, run: &Run, checkpoint: &Path, is_success: bool) -> Result<()> {
        let Tried { step, copy_name, fingerprint } = self.tried(run, checkpoint)?;
        let now = clock::seconds(SystemTime::now()).cast_signed();
        self.change(run, |connection, id| {
            connection.execute(
                "INSERT INTO trials (run, step, copy_name, fingerprint, folder, is_success, time)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![id, step, copy_name, fingerprint, run.relative(checkpoint), is_success, now],
            )
        })
    }

    /// The figures are kept, because the next evaluation may write over the file.
    fn assign_evaluation(&self, run: &Run, checkpoint: &Path, file: &Path) -> Result<()> {
        let Tried { step, copy_name, fingerprint } = self.tried(run, checkpoint)?;
        let Evaluation { file, written, seconds, share, episodes, tasks } = Evaluation::read(&files::absolute(file))?;
        let file = file.to_string_lossy();
        let written = written.cast_signed();
        let episodes = episodes.cast_signed();
        self.change(run, |connection, id| {
            connection.execute(
                "INSERT OR REPLACE INTO evaluations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![id, step, copy_name, fingerprint, file, written, seconds, share, episodes, tasks],
            )
        })
    }

    fn delete(&self, run: &Run, checkpoint: &Path, sql: &str) -> Result<()> {
        let Tried { step, copy_name, fingerprint } = self.tried(run, checkpoint)?;
        self.change(run, |connection, id| connection.execute(sql, params![id, step, copy_name, fingerprint]))
    }

    /// Gives `work` the id of the run's record.
    fn change(&self, run: &Run, work: impl Fn(&Connection, i64) -> rusqlite::Result<usize>) -> Result<()> {
        let identity = Identity::of(run, &self.fingerprints);
        self.write(|connection| work(connection, identity.claim(connection)?).map(drop))
    }
}

fn rows<T>(
    connection: &Connection,
    sql: &str,
    run: i64,
    convert: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(sql)?.query_map([run], convert)?.collect()
}
