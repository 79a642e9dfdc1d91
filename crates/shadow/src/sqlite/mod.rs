//! Opens and upgrades a database of ours, and refuses any other before writing a byte to it.

mod key;
mod sealing;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use postern_mail_types::{Error, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

pub use key::{Header, Key, KeyId};

use crate::bitmap;

pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// A kind of database. Its version is the number of migrations that have run; released ones never change.
pub struct Format {
    pub application_id: i32,
    /// In bytes. A file keeps the size with which it was made.
    pub page_size: u32,
    pub migrations: &'static [&'static str],
}

impl Format {
    /// Opens the database for writing, creating it owner-only if need be. With a key, it is encrypted.
    pub fn open(&self, path: &Path, key: Option<&Key>) -> Result<Connection> {
        self.check(path, key)?;
        if !path.exists() {
            let mut options = postern_base::private_file_options();
            options.append(true).create(true).open(path)?;
        }
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, key)?;
        self.prepare(&mut db)?;
        Ok(db)
    }

    pub(crate) fn prepare(&self, db: &mut Connection) -> Result<()> {
        if pragma(db, "page_count")? == 0 {
            db.pragma_update(None, "page_size", self.page_size)?;
            // Otherwise the switch to WAL uses a rollback journal. One left by a kill would keep `check` out for good.
            db.execute_batch("PRAGMA journal_mode = MEMORY")?;
            // This lets the file shrink without being written anew. It can only be chosen now.
            db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
        }
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        for (version, migration) in (1..).zip(self.migrations) {
            if pragma(db, "user_version")? < version {
                let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
                tx.execute_batch(migration)?;
                tx.pragma_update(None, "application_id", self.application_id)?;
                tx.pragma_update(None, "user_version", version)?;
                tx.commit()?;
            }
        }
        Ok(())
    }

    /// Passes a missing or empty file, and a database of this kind that is not from a newer release.
    pub fn check(&self, path: &Path, key: Option<&Key>) -> Result<()> {
        if !path.exists() {
            return Ok(());
        }
        let mut db = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY, key)?;
        // Another process may be making the file. Read at two moments, it could have tables but not yet our id.
        let db = db.transaction()?;
        let id = match pragma(&db, "application_id") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
                return Err(Error::ForeignDatabase(path.into()));
            }
            id => id?,
        };
        if id != self.application_id && pragma(&db, "schema_version")? != 0 {
            Err(Error::ForeignDatabase(path.into()))
        } else if pragma(&db, "user_version")? as usize > self.migrations.len() {
            Err(Error::NewerDatabase(path.into()))
        } else {
            Ok(())
        }
    }
}

/// Whether `key` opens a sealed file.
pub fn opens(path: &Path, key: &Key) -> Result<bool> {
    match connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY, Some(key)).and_then(|db| pragma(&db, "application_id")) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Ok(false),
        // Damage that shows after the first page has been read with the key.
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => Ok(true),
        read => Ok(read.map(|_| true)?),
    }
}

pub(crate) fn connect(path: &Path, flags: OpenFlags, key: Option<&Key>) -> rusqlite::Result<Connection> {
    let db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    if let Some(key) = key {
        db.pragma_update(None, "key", key.for_sqlite())?;
    }
    // Otherwise a statement that compares with a range is planned again for each new value.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.set_prepared_statement_cache_capacity(64);
    bitmap::register(&db)?;
    Ok(db)
}

fn pragma(db: &Connection, name: &str) -> rusqlite::Result<i32> {
    db.pragma_query_value(None, name, |row| row.get(0))
}

/// The name of a file that belongs to a database, such as its `-wal`.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A file that is not there is no error.
pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text TEXT) STRICT; INSERT INTO notes VALUES ('kept')";
    const V1: Format = Format { application_id: 7, page_size: 4096, migrations: &[FIRST] };
    const V2: Format =
        Format { application_id: 7, page_size: 4096, migrations: &[FIRST, "ALTER TABLE notes ADD stars INTEGER"] };

    #[test]
    fn an_upgrade_keeps_rows_and_the_older_release_then_refuses_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        drop(V1.open(&path, None).unwrap());
        let row = V2.open(&path, None).unwrap().query_row("SELECT text, stars FROM notes", [], |row| row.try_into());
        assert_eq!(row, Ok(("kept".to_string(), None::<i64>)));

        let before = std::fs::read(&path).unwrap();
        assert!(matches!(V1.open(&path, None), Err(Error::NewerDatabase(_))));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }

    #[test]
    fn a_database_that_is_being_made_is_never_taken_for_another_programs() {
        let folder = tempfile::tempdir().unwrap();
        for round in 0..50 {
            let path = folder.path().join(format!("{round}.db"));
            std::thread::scope(|scope| {
                let maker = scope.spawn(|| V1.open(&path, None).unwrap());
                while !maker.is_finished() {
                    assert!(!matches!(V1.check(&path, None), Err(Error::ForeignDatabase(_))), "round {round}");
                }
            });
        }
    }

    #[test]
    fn other_files_are_left_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let (database, text) = (folder.path().join("other.db"), folder.path().join("notes.txt"));
        Connection::open(&database).unwrap().execute_batch("CREATE TABLE mail_entries (id)").unwrap();
        std::fs::write(&text, "not a database, but long enough to hold the header of one").unwrap();
        for path in [database, text] {
            let before = std::fs::read(&path).unwrap();
            assert!(matches!(V1.open(&path, None), Err(Error::ForeignDatabase(_))));
            assert_eq!(std::fs::read(&path).unwrap(), before);
        }
    }
}
