//! The SQLite file behind the store, and getting over whatever is wrong with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

use super::key::Digest;

/// Another layout gets another name, so that two releases leave each other's file alone.
pub(super) const FILE: &str = "scans-v1.sqlite";

/// The default journal is used, as a write-ahead log needs shared memory, which NFS lacks. Nothing is synced, which
/// would make a busy disk wait: what a power cut damages is noticed and started anew.
const SETUP: &str = "
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS scans (key BLOB PRIMARY KEY, used INTEGER, checksum INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS scans_by_use ON scans (used);";

/// How long another process's lock is waited for.
const PATIENCE: Duration = Duration::from_millis(250);
/// How long the file is left alone after that, so that a lock that stays is not waited for at every fact.
const PAUSE: Duration = Duration::from_secs(5);
/// A use is noted no more often than this many seconds, so that reading seldom writes.
const USE_PRECISION: i64 = 3600;
/// One value may take this part of the store at most.
const LARGEST_SHARE: u64 = 8;

pub(super) struct Database {
    folder: PathBuf,
    size_limit: u64,
    connection: Option<Connection>,
    paused_until: Option<Instant>,
}

struct Row {
    used: i64,
    checksum: u32,
    value: Vec<u8>,
}

impl Database {
    pub fn new(folder: &Path, size_limit: u64) -> Self {
        Self { folder: folder.to_owned(), size_limit, connection: None, paused_until: None }
    }

    pub fn get(&mut self, key: &Digest) -> Option<Vec<u8>> {
        let row = self.attempt(|connection| {
            let read =
                |row: &rusqlite::Row<'_>| Ok(Row { used: row.get(0)?, checksum: row.get(1)?, value: row.get(2)? });
            connection.query_row("SELECT used, checksum, value FROM scans WHERE key = ?1", [&key[..]], read).optional()
        })??;
        if row.checksum != checksum(key, &row.value) {
            return None;
        }
        if now().saturating_sub(row.used) >= USE_PRECISION {
            self.attempt(|connection| {
                connection.execute("UPDATE scans SET used = ?1 WHERE key = ?2", params![now(), &key[..]])
            });
        }
        Some(row.value)
    }

    pub fn put(&mut self, key: &Digest, value: &[u8]) {
        let size_limit = self.size_limit;
        if value.len() as u64 > size_limit / LARGEST_SHARE {
            return;
        }
        self.attempt(|connection| {
            shrink_to(connection, size_limit - value.len() as u64)?;
            let row = params![&key[..], now(), checksum(key, value), value];
            connection.execute("INSERT OR REPLACE INTO scans VALUES (?1, ?2, ?3, ?4)", row)
        });
    }

    /// After a failure the file is opened anew, since it may have been deleted or replaced.
    fn attempt<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self.paused_until.is_some_and(|end| Instant::now() < end) {
            return None;
        }
        let opened = self.connection.take().map_or_else(|| self.open(), Ok);
        match opened.and_then(|connection| Ok((work(&connection)?, connection))) {
            Ok((result, connection)) => {
                self.connection = Some(connection);
                Some(result)
            }
            Err(error) => {
                self.recover_from(&error);
                None
            }
        }
    }

    fn open(&self) -> rusqlite::Result<Connection> {
        // Without the folder, opening fails too.
        fs::create_dir_all(&self.folder).ok();
        let connection = Connection::open(self.folder.join(FILE))?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch(SETUP)?;
        Ok(connection)
    }

    fn recover_from(&mut self, error: &rusqlite::Error) {
        log::debug!("the scan store in {} failed: {error}", self.folder.display());
        let code = match error {
            rusqlite::Error::SqlInputError { error, .. } => Some(error.code),
            other => other.sqlite_error_code(),
        };
        match code {
            // `Unknown` is SQLite's word for a table of another shape.
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => {
                fs::remove_file(self.folder.join(FILE)).ok();
                fs::remove_file(self.folder.join(format!("{FILE}-journal"))).ok();
            }
            // These fail at once, and what is stored can still be read.
            Some(ErrorCode::ReadOnly | ErrorCode::DiskFull | ErrorCode::CannotOpen) | None => {}
            Some(_) => self.paused_until = Some(Instant::now() + PAUSE),
        }
    }
}

/// Drops the rows that were used longest ago. The file does not shrink, but their pages are used again.
fn shrink_to(connection: &Connection, size: u64) -> rusqlite::Result<()> {
    const OCCUPIED: &str = "SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    const DROP_OLDEST: &str = "DELETE FROM scans WHERE rowid IN (SELECT rowid FROM scans ORDER BY used, rowid LIMIT 4)";
    while connection.query_row(OCCUPIED, [], |row| row.get::<_, i64>(0))? > size as i64 {
        if connection.execute(DROP_OLDEST, [])? == 0 {
            break;
        }
    }
    Ok(())
}

/// SQLite does not notice changed bytes. The key counts too, since a damaged index can lead to another row.
fn checksum(key: &Digest, value: &[u8]) -> u32 {
    crc32c::crc32c_append(crc32c::crc32c(key), value)
}

fn now() -> i64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() as i64
}
