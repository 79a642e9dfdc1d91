//! What Postern remembers of one identity's writes to one hub: each channel's counter, and the signed bytes of writes
//! whose fate is unknown. It lies beside the identity file, so every process with that identity shares it, and a
//! process holds its lock for the whole of a write.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use postern_base::create_private_dir;
use serde::{Deserialize, Serialize};

use crate::crypto::hash;
use crate::identity::private_temporary;
use crate::{Error, ForumAnswer, HubAddress, Result, blocking, now};

const VERSION: u32 = 1;
const LOCK_PATIENCE: Duration = Duration::from_secs(45);
const KEPT_MS: u64 = 2 * 24 * 3600 * 1000;

pub(super) struct Ledger {
    pub book: Book,
    path: PathBuf,
    lock: File,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Book {
    version: u32,
    pub counters: BTreeMap<String, Counter>,
    /// By the draft's fingerprint.
    pub writes: BTreeMap<String, Write>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Counter {
    /// The lowest sequence number that has never been signed.
    pub next: u64,
    /// How far the channel has been read for numbers that other programs have used.
    pub read_to: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Write {
    pub at: u64,
    pub stage: Stage,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Signed { body: String },
    Stored { ticket: String, answer: ForumAnswer },
}

impl Ledger {
    /// `spare` stands in for an identity's folder that cannot be written to, such as a container's secrets.
    pub async fn open(identity: &Path, spare: &Path, agent: &str, hub: &HubAddress) -> Result<Self> {
        let beside = folder_beside(identity).map_err(Error::file(identity))?;
        let folder = match create_private_dir(&beside) {
            Ok(()) => &beside,
            Err(_) => create_private_dir(spare).map(|()| spare).map_err(Error::file(spare))?,
        };
        let path = folder.join(format!("{agent}-{}.json", &hash(hub.as_str())[..12]));
        let lock = acquire(&path.with_extension("lock")).await?;
        let damaged =
            || io::Error::other("it is damaged, or from a newer Postern. Without it the channels are read anew");
        let mut book = match fs::read(&path) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).ok().filter(|book: &Book| book.version == VERSION).ok_or_else(damaged)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Book { version: VERSION, ..Book::default() }),
            Err(error) => Err(error),
        }
        .map_err(Error::file(&path))?;
        book.writes.retain(|_, write| write.at + KEPT_MS > now());
        Ok(Self { book, path, lock })
    }

    /// It is on the disk when this returns.
    pub async fn save(&self) -> Result<()> {
        let (path, bytes) = (self.path.clone(), serde_json::to_vec(&self.book));
        let write = move || private_temporary(&path, &bytes?)?.persist(&path).map(drop).map_err(io::Error::from);
        blocking(write).await.map_err(Error::file(&self.path))
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // Closing would not be enough while a child between fork and exec shares the descriptor.
        _ = self.lock.unlock();
    }
}

fn folder_beside(identity: &Path) -> io::Result<PathBuf> {
    Ok(identity.canonicalize()?.with_file_name(".postern-forum"))
}

/// The files that are kept beside an identity file for this agent.
pub fn ledger_files(identity: &Path, agent: &str) -> Vec<PathBuf> {
    let entries = folder_beside(identity).and_then(fs::read_dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(agent)).map(|entry| entry.path()).collect()
}

async fn acquire(path: &Path) -> Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path).map_err(Error::file(path))?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::file(path)(error)),
            Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_PATIENCE => return Err(Error::Occupied),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}
