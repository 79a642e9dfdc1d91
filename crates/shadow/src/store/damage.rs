//! A damaged shadow is set aside and started again. It holds nothing that the server does not.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::{fs, io};

use postern_base::lock;
use postern_mail_types::{Error, Result};
use rusqlite::config::DbConfig;

use super::stages::Stages;
use super::{FORMAT, Shadow};

impl Shadow {
    /// Opens a file that is known to be ours, even if too little of it is left to show that.
    pub fn open_or_replace(path: &Path, stages: Stages) -> Result<Self> {
        match Self::open(path, stages).and_then(|shadow| shadow.accounts().map(|_| shadow)) {
            Err(error) if error.is_damage() || matches!(error, Error::ForeignDatabase(_)) => {
                tracing::warn!("the shadow is damaged, so it is set aside and synced again");
                for suffix in ["-wal", "-shm"] {
                    remove(&with_suffix(path, suffix))?;
                }
                fs::rename(path, with_suffix(path, ".damaged"))?;
                Self::open(path, stages)
            }
            opened => opened,
        }
    }

    /// Waits until a read or a write has met damage.
    pub async fn damaged(&self) {
        self.0.damaged.notified().await;
    }

    /// Empties the shadow in place, since other connections have it open. No sync may be running: ids start again.
    pub fn rebuild(&self) -> Result<()> {
        let _alone = self.0.rebuilding.write().unwrap_or_else(PoisonError::into_inner);
        let mut db = self.writer();
        if let Err(error) = fs::copy(&self.0.path, with_suffix(&self.0.path, ".damaged")) {
            tracing::warn!(%error, "no copy of the damaged shadow could be kept");
        }
        // What the readers keep names messages by their ids.
        lock(&self.0.readers).clear();
        db.flush_prepared_statement_cache();
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        let emptied = db.execute_batch("VACUUM");
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
        emptied?;
        FORMAT.prepare(&mut db)
    }

    pub(super) fn noting_damage<T>(&self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(Error::is_damage) {
            self.0.damaged.notify_one();
            return Err(Error::Damaged);
        }
        result
    }

    /// The copy holds mail too, so it goes when an account is erased.
    pub(super) fn erase_damaged_copy(&self) -> io::Result<()> {
        remove(&with_suffix(&self.0.path, ".damaged"))
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
