//! The SQLite shadow: one writer, and any number of readers that never wait for it.
//!
//! A message is not its location. `messages` holds content once for each account, `places` says where the server has
//! it, and `folder_sets` repeats that as bitmaps so that a query can apply visibility without a join.

mod accounts;
mod backlog;
mod columns;
mod damage;
mod erasing;
mod folders;
mod located;
mod messages;
mod originals;
mod packing;
mod places;
mod postings;
mod sets;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

pub use accounts::AccountState;
pub(crate) use accounts::account_state;
pub(crate) use backlog::{Parcel, Wanted};
pub(crate) use columns::{Column, Span};
pub use folders::{Folder, FolderMark, TrashFolder, find_folder, trash_folders};
pub(crate) use folders::{FolderPlan, folders_of};
pub(crate) use located::locate;
pub use located::{FolderContents, Located};
pub use messages::{Attachment, Fingerprint, Head};
pub(crate) use messages::{NewMessage, read_body, read_head, sender_key};
pub(crate) use places::Survey;
pub(crate) use postings::Index;
pub(crate) use sets::FolderSets;

use crate::Result;
use crate::sqlite::{BUSY_TIMEOUT, Format, connect};

const FORMAT: Format = Format {
    application_id: i32::from_be_bytes(*b"PoSh"),
    migrations: &[include_str!("../../migrations/0001_shadow.sql"), include_str!("../../migrations/0002_shadow.sql")],
};
const IDLE_READERS: usize = 4;
const WRITER_SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;    -- A power cut may lose the last batches, but cannot damage the file.
    PRAGMA recursive_triggers = ON; -- So that a place that is replaced is counted out of its folder's backlog.
    PRAGMA cache_size = -16000;     -- In KiB. It holds a whole batch, so no page is written twice.
    PRAGMA wal_autocheckpoint = 16000;";

/// A handle to the shadow. Its methods block.
#[derive(Clone)]
pub struct Shadow(Arc<Connections>);

struct Connections {
    path: PathBuf,
    damaged: tokio::sync::Notify,
    /// A rebuild empties the file before it makes the tables again, and no read may see that.
    rebuilding: RwLock<()>,
    readers: Mutex<Vec<Connection>>,
    /// Declared last so that it closes last, which folds the write-ahead log into the file.
    writer: Mutex<Connection>,
}

impl Shadow {
    pub fn open(path: &Path) -> Result<Self> {
        let writer = FORMAT.open(path)?;
        writer.execute_batch(WRITER_SETTINGS)?;
        Ok(Self(Arc::new(Connections {
            path: path.into(),
            damaged: Default::default(),
            rebuilding: RwLock::default(),
            readers: Mutex::default(),
            writer: Mutex::new(writer),
        })))
    }

    /// Says, without changing the file, whether [`Shadow::open`] would refuse it.
    pub fn check(path: &Path) -> Result<()> {
        FORMAT.check(path)
    }

    /// Runs `work` on one consistent snapshot.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let _whole = self.0.rebuilding.read().unwrap_or_else(PoisonError::into_inner);
        let pool = || self.0.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = pool().pop();
        let mut db = match idle {
            Some(db) => db,
            None => connect(&self.0.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?,
        };
        let result = work(&*db.transaction()?);
        let mut pool = pool();
        if pool.len() < IDLE_READERS {
            pool.push(db);
        }
        self.noting_damage(result)
    }

    /// Runs `work` in one transaction.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut db = self.writer();
        let transact = || {
            let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&tx)?;
            tx.commit()?;
            Ok(value)
        };
        self.noting_damage(transact())
    }

    /// After a sync, gives back the disk space that the write-ahead log took.
    fn fold_log(&self) -> Result<()> {
        let db = self.writer();
        // With no patience for readers, one that is in the way only puts this off until the next sync.
        db.busy_timeout(Duration::ZERO)?;
        let folded = db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        db.busy_timeout(BUSY_TIMEOUT)?;
        self.noting_damage(folded.map_err(Into::into))
    }

    /// Frees what is kept only to make the next read or write quicker.
    pub fn rest(&self) -> Result<()> {
        self.0.readers.lock().unwrap_or_else(PoisonError::into_inner).clear();
        Ok(self.writer().execute_batch("PRAGMA shrink_memory")?)
    }

    fn writer(&self) -> std::sync::MutexGuard<'_, Connection> {
        self.0.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs a cached statement that returns no rows, and gives the number of rows that it changed.
fn execute(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

/// Runs a cached query and collects its rows.
pub(crate) fn rows<T, C: FromIterator<T>>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
) -> Result<C> {
    Ok(db.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<C>>()?)
}

/// Runs a cached query for its first row.
pub(crate) fn row<T>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
    read: impl FnOnce(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
) -> Result<Option<T>> {
    Ok(db.prepare_cached(sql)?.query(params)?.next()?.map(read).transpose()?)
}
