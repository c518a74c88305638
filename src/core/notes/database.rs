//! The SQLite file of the notes. Each use opens it anew and is one transaction, so several processes can share it.
//! It keeps SQLite's rollback journal, because a write-ahead log does not work in a home folder on NFS.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::identity::Fingerprints;
use super::schema::MIGRATIONS;
use crate::core::clock;
use crate::core::error::{Cause, Error, Result};
use crate::core::lock::locked;
use crate::core::reads::{self, Aspect, Superseded};

const FILE: &str = "notes.sqlite";
/// How long to wait for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct NotesStore {
    path: PathBuf,
    migrations: &'static [&'static str],
    pub(super) fingerprints: Fingerprints,
    /// Raised by the next write, so that this process need not wait for the file to be polled.
    next_write: Mutex<Superseded>,
    set_aside: Mutex<Option<Error>>,
}

enum Failure {
    Damaged,
    Newer,
    Other(Cause),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error as Sqlite;
        // SQLite does not notice a changed byte in a value or in a column's name, but then no query fits the file.
        let is_misfit = matches!(
            error,
            Sqlite::SqlInputError { error: rusqlite::ffi::Error { code: ErrorCode::Unknown, .. }, .. }
                | Sqlite::InvalidColumnName(_)
                | Sqlite::InvalidColumnType(..)
                | Sqlite::FromSqlConversionFailure(..)
                | Sqlite::IntegralValueOutOfRange(..)
                | Sqlite::Utf8Error(..)
                | Sqlite::QueryReturnedNoRows
        );
        if is_misfit {
            return Self::Damaged;
        }
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => Self::Damaged,
            Some(ErrorCode::DiskFull) => Self::Other(Cause::DiskFull),
            Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => Self::Other(Cause::Denied),
            _ => Self::Other(Cause::Io { detail: error.to_string() }),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.into())
    }
}

impl NotesStore {
    /// Nothing is created before the first write.
    pub fn in_folder(folder: &Path) -> Self {
        Self::with_migrations(folder, MIGRATIONS)
    }

    pub(super) fn with_migrations(folder: &Path, migrations: &'static [&'static str]) -> Self {
        Self {
            path: folder.join(FILE),
            migrations,
            fingerprints: Fingerprints::default(),
            next_write: Mutex::default(),
            set_aside: Mutex::default(),
        }
    }

    /// What to tell the user, if this process has set a store aside.
    pub fn set_aside(&self) -> Option<Error> {
        locked(&self.set_aside).clone()
    }

    /// Gives the default where there is no store yet. The present work depends on the store from now on.
    pub(super) fn read<T: Default>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        reads::depend_on_flag(&locked(&self.next_write));
        self.recovering(|| {
            match reads::look(&self.path, Aspect::Writes).map_err(Cause::from) {
                Ok(_) => {}
                Err(Cause::NotFound) => return Ok(T::default()),
                Err(cause) => return Err(Failure::Other(cause)),
            }
            let mut connection = self.open()?;
            let transaction = connection.transaction()?;
            Ok(work(&transaction)?)
        })
    }

    /// All of `work` is on the disk when this returns, or none of it.
    pub(super) fn write(&self, work: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<()> {
        self.recovering(|| {
            if let Some(folder) = self.path.parent() {
                fs::create_dir_all(folder)?;
            }
            let mut connection = self.open()?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            check_pages(&transaction)?;
            work(&transaction)?;
            Ok(transaction.commit()?)
        })?;
        std::mem::take(&mut *locked(&self.next_write)).raise();
        Ok(())
    }

    fn recovering<T>(&self, attempt: impl Fn() -> Result<T, Failure>) -> Result<T> {
        let outcome = match attempt() {
            Err(Failure::Damaged | Failure::Newer) => self.start_anew(attempt),
            outcome => outcome,
        };
        outcome.map_err(|failure| match failure {
            Failure::Other(cause) => cause.at(&self.path),
            Failure::Damaged | Failure::Newer => Cause::damaged("SQLite", FILE).at(&self.path),
        })
    }

    fn open(&self) -> Result<Connection, Failure> {
        let mut connection = Connection::open(&self.path)?;
        connection.busy_timeout(PATIENCE)?;
        if self.version(&connection)? < self.migrations.len() {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            check_pages(&transaction)?;
            // Another process may have come first.
            for step in &self.migrations[self.version(&transaction)?..] {
                transaction.execute_batch(step)?;
            }
            transaction.pragma_update(None, "user_version", self.migrations.len() as i64)?;
            transaction.commit()?;
        }
        Ok(connection)
    }

    fn version(&self, connection: &Connection) -> Result<usize, Failure> {
        let sql = "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version";
        let (version, tables): (i64, i64) = connection.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        match usize::try_from(version) {
            Ok(version) if version > self.migrations.len() => Err(Failure::Newer),
            Ok(0) if tables > 0 => Err(Failure::Damaged),
            Ok(version) => Ok(version),
            Err(_) => Err(Failure::Damaged),
        }
    }

    fn start_anew<T>(&self, attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
        // Of two processes that find the damage, the second must not move the store that the first has begun.
        let lock = fs::File::create(self.path.with_extension("lock"))?;
        lock.lock()?;
        match attempt() {
            Err(failure @ (Failure::Damaged | Failure::Newer)) => self.move_aside(&failure)?,
            outcome => return outcome,
        }
        attempt()
    }

    fn move_aside(&self, failure: &Failure) -> Result<(), Failure> {
        let is_newer = matches!(failure, Failure::Newer);
        let reason = if is_newer { "newer" } else { "damaged" };
        let mut number = clock::seconds(SystemTime::now());
        let backup = loop {
            let backup = self.path.with_file_name(format!("notes-{reason}-{number}.sqlite"));
            if !backup.exists() {
                break backup;
            }
            number += 1;
        };
        fs::rename(&self.path, &backup)?;
        for companion in ["sqlite-journal", "sqlite-wal"] {
            if self.path.with_extension(companion).exists() {
                fs::rename(self.path.with_extension(companion), backup.with_extension(companion))?;
            }
        }
        let cause = if is_newer { Cause::NotesNewer { backup } } else { Cause::NotesDamaged { backup } };
        *locked(&self.set_aside) = Some(cause.at(&self.path));
        Ok(())
    }
}

/// Writing to a damaged file could destroy what can still be rescued from it.
fn check_pages(connection: &Connection) -> Result<(), Failure> {
    let result: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if result == "ok" { Ok(()) } else { Err(Failure::Damaged) }
}
