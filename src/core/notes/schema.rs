//! The tables. A store's version is the number of steps that it has been through.

/// Append only: users' stores have been through the steps that were released.
pub const MIGRATIONS: &[&str] = &["
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL,
        folder_id TEXT,
        former_folder_id TEXT,
        note TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE marks (run INTEGER NOT NULL, step INTEGER, file TEXT NOT NULL, fingerprint TEXT NOT NULL);
    CREATE INDEX marks_of_run ON marks (run);
    CREATE TABLE tags (run INTEGER NOT NULL, tag TEXT NOT NULL COLLATE NOCASE, UNIQUE (run, tag));
    CREATE TABLE trials (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run INTEGER NOT NULL,
        step INTEGER,
        copy_name TEXT,
        fingerprint TEXT NOT NULL,
        folder TEXT NOT NULL,
        is_success INTEGER NOT NULL,
        note TEXT NOT NULL DEFAULT '',
        time INTEGER NOT NULL
    );
    CREATE INDEX trials_of_run ON trials (run);
    CREATE TABLE evaluations (
        run INTEGER NOT NULL,
        step INTEGER,
        copy_name TEXT,
        fingerprint TEXT NOT NULL,
        file TEXT NOT NULL,
        written INTEGER NOT NULL,
        seconds REAL NOT NULL,
        share REAL NOT NULL,
        episodes INTEGER NOT NULL,
        tasks TEXT NOT NULL,
        UNIQUE (run, file, written)
    );
"];
