//! The SQLite shadow: one writer, and any number of readers that never wait for it.
//!
//! A message is not its location. `messages` holds content once for each account, `places` says where the server has
//! it, and `folder_sets` repeats that as bitmaps so that a query can apply visibility without a join. `contents`
//! holds each message's text, and `versions` says which release's parser, filter and tokens made it.

mod accounts;
mod attachment_texts;
mod backlog;
mod columns;
mod damage;
mod dates;
mod departures;
mod documents;
mod erased_senders;
mod erasing;
mod folders;
mod head;
mod index;
mod lengths;
mod links;
mod located;
mod marks;
mod messages;
mod packing;
mod phrase_walk;
mod places;
mod recall;
mod recent;
mod redo;
mod sets;
mod sql;
mod stages;
mod vectors;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use postern_base::lock;
use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

pub use accounts::AccountState;
pub(crate) use accounts::account_state;
pub use attachment_texts::ReadAttachments;
pub use backlog::{MailboxBatch, Tried, WantedPlace};
pub(crate) use columns::Column;
pub(crate) use dates::{Spans, date_of};
pub use departures::{Origin, Strays};
pub use documents::{AttachmentText, Document, Text};
pub(crate) use documents::{read_body, read_head};
pub(crate) use erased_senders::erased_mail_from;
pub use folders::{Folder, FolderMark, FolderPlan, TrashFolder, find_folder, find_named, trash_folders};
pub(crate) use folders::{folders_of, members};
pub use head::{Attachment, Head};
pub(crate) use index::{Index, Occurrences, Within, count_occurrences};
pub(crate) use lengths::{Length, scan_lengths};
pub(crate) use links::{links_with, scan_links};
pub(crate) use located::locate;
pub use located::{FolderContents, Located};
pub(crate) use marks::Mark;
pub(crate) use messages::sender_key;
pub use messages::{Derived, Fingerprint, NewMessage};
pub use places::{Place, PlaceChange, Survey};
pub(crate) use recall::fingerprint_of;
pub use recall::{MessageNames, Recalled};
pub(crate) use sets::FolderSets;
pub(crate) use sql::{row, rows};
pub use stages::Stages;
pub(crate) use stages::Stale;
pub use vectors::{Vector, VectorCount, VectorSource};
pub(crate) use vectors::{similarities, with_vectors};

use crate::sqlite::{BUSY_TIMEOUT, Format, Key, connect};

const FORMAT: Format = Format {
    application_id: i32::from_be_bytes(*b"PoSh"),
    // A packed message takes a kilobyte or two, so smaller pages would each end with a large share unused.
    page_size: 8192,
    migrations: &[
        include_str!("../../migrations/0001_shadow.sql"),
        include_str!("../../migrations/0002_shadow.sql"),
        include_str!("../../migrations/0003_shadow.sql"),
        include_str!("../../migrations/0004_shadow.sql"),
        include_str!("../../migrations/0005_shadow.sql"),
        include_str!("../../migrations/0006_shadow.sql"),
        include_str!("../../migrations/0007_shadow.sql"),
        include_str!("../../migrations/0008_shadow.sql"),
    ],
};
const IDLE_READERS: usize = 4;
const WRITER_SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;    -- A power cut may lose the last batches, but cannot damage the file.
    PRAGMA recursive_triggers = ON; -- So that a place that is replaced is counted out of its folder's backlog.
    PRAGMA temp_store = MEMORY;     -- Each statement's undo log would otherwise be encrypted into a file.";
/// In KiB. It holds the index's pages for a few common words, which would otherwise be decrypted for each search.
const READER_SETTINGS: &str = "PRAGMA cache_size = -16000";

/// A handle to the shadow. Its methods block.
#[derive(Clone)]
pub struct Shadow(Arc<Connections>);

struct Connections {
    path: PathBuf,
    key: Option<Key>,
    stages: Stages,
    /// Messages with a stale filter in which today's filter has been found to change nothing.
    found_unchanged: Mutex<RoaringBitmap>,
    indexes_attachments: AtomicBool,
    damaged: tokio::sync::Notify,
    /// A rebuild empties the file before it makes the tables again, and no read may see that.
    rebuilding: RwLock<()>,
    readers: Mutex<Vec<PooledReader>>,
    /// Declared last so that it closes last, which folds the write-ahead log into the file.
    writer: Mutex<Connection>,
}

struct PooledReader {
    db: Connection,
    /// What [`Shadow::read_keeping`] keeps with this connection. Its type is the caller's business.
    kept: Box<dyn Any + Send>,
}

impl Shadow {
    /// Creates or upgrades the file. Documents that other `stages` have made count as stale from here on.
    pub fn open(path: &Path, key: Option<&Key>, stages: Stages) -> Result<Self> {
        let writer = FORMAT.open(path, key)?;
        writer.execute_batch(WRITER_SETTINGS)?;
        Ok(Self(Arc::new(Connections {
            path: path.into(),
            key: key.cloned(),
            stages,
            found_unchanged: Mutex::default(),
            indexes_attachments: AtomicBool::new(true),
            damaged: Default::default(),
            rebuilding: RwLock::default(),
            readers: Mutex::default(),
            writer: Mutex::new(writer),
        })))
    }

    /// Says, without changing the file, whether [`Shadow::open`] would refuse a plain one.
    pub fn check(path: &Path) -> Result<()> {
        FORMAT.check(path, None)
    }

    /// Runs `work` on one consistent snapshot.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_reader(|reader| work(&*reader.db.transaction()?))
    }

    /// As [`Shadow::read`], with a value that stays with the connection from one call to the next.
    pub(crate) fn read_keeping<K: Any + Default + Send, T>(
        &self,
        work: impl FnOnce(&Connection, &mut K) -> Result<T>,
    ) -> Result<T> {
        self.with_reader(|reader| {
            let mut kept = std::mem::replace(&mut reader.kept, Box::new(())).downcast::<K>().unwrap_or_default();
            let result = work(&*reader.db.transaction()?, &mut kept);
            reader.kept = kept;
            result
        })
    }

    fn with_reader<T>(&self, work: impl FnOnce(&mut PooledReader) -> Result<T>) -> Result<T> {
        let _no_rebuild = self.0.rebuilding.read().unwrap_or_else(PoisonError::into_inner);
        let idle = lock(&self.0.readers).pop();
        let mut reader = match idle {
            Some(reader) => reader,
            None => {
                let db = connect(&self.0.path, OpenFlags::SQLITE_OPEN_READ_ONLY, self.0.key.as_ref())?;
                db.execute_batch(READER_SETTINGS)?;
                index::register_functions(&db)?;
                PooledReader { db, kept: Box::new(()) }
            }
        };
        let result = work(&mut reader);
        let mut pool = lock(&self.0.readers);
        if pool.len() < IDLE_READERS {
            pool.push(reader);
        }
        self.noting_damage(result)
    }

    /// Runs `work` in one transaction.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut db = self.writer();
        let transact = || {
            let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            fit_writer_to_file(&tx)?;
            let value = work(&tx)?;
            tx.commit()?;
            Ok(value)
        };
        self.noting_damage(transact())
    }

    /// After a sync, gives back the disk space that the write-ahead log took.
    fn fold_log(&self) -> Result<()> {
        let db = self.writer();
        // This does not wait for readers. If one is in the way, the next sync tries again.
        db.busy_timeout(Duration::ZERO)?;
        let folded = db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        db.busy_timeout(BUSY_TIMEOUT)?;
        self.noting_damage(folded.map_err(Into::into))
    }

    /// Frees what is kept only to make the next read or write quicker.
    pub fn rest(&self) -> Result<()> {
        lock(&self.0.readers).clear();
        // FTS5 keeps its table of words at the size of the largest batch, until the connection is closed.
        let mut writer = self.writer();
        let mut fresh = connect(&self.0.path, OpenFlags::SQLITE_OPEN_READ_WRITE, self.0.key.as_ref())?;
        FORMAT.prepare(&mut fresh)?;
        fresh.execute_batch(WRITER_SETTINGS)?;
        *writer = fresh;
        Ok(())
    }

    fn writer(&self) -> MutexGuard<'_, Connection> {
        lock(&self.0.writer)
    }

    fn found_unchanged(&self) -> MutexGuard<'_, RoaringBitmap> {
        lock(&self.0.found_unchanged)
    }

    pub(crate) fn stages(&self) -> &Stages {
        &self.0.stages
    }
}

/// Each batch changes pages all over the indexes, and the more of them the larger the file is. The cache should hold
/// them, so that none is written twice. A longer log copies fewer versions of each to the file.
fn fit_writer_to_file(db: &Connection) -> Result<()> {
    let pages: u32 = db.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let cache_kib = (pages / 5).clamp(16_000, 36_000);
    // SQLite takes a negative size for KiB.
    db.pragma_update(None, "cache_size", -i64::from(cache_kib))?;
    Ok(db.pragma_update(None, "wal_autocheckpoint", (pages / 10).max(8000))?)
}
