//! Where one database and all that belongs to it are kept.

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use postern_base::{create_private_dir, lock};
use postern_mail::sqlite::{Header, with_suffix};
use postern_mail::{Error, Shadow};
use postern_system::real_path;
use same_file::Handle;

use crate::{Code, Config, Home, Problem, Result};

pub(crate) const SHADOW: &str = "shadow.db";

#[derive(Debug, Clone)]
pub struct Paths {
    /// Names this database's endpoint file and owner's socket.
    pub key: String,
    pub(crate) run: PathBuf,
    pub(crate) shadow: PathBuf,
    pub(crate) state: PathBuf,
    pub(crate) attachments: PathBuf,
    pub(crate) lock: PathBuf,
    /// Whether Postern has used the file at `shadow`, so that it is ours even if it cannot be read.
    pub(crate) used: bool,
}

impl Paths {
    /// Creates the database's folder, and nothing in it.
    pub fn new(home: &Home, config: &Config) -> Result<Self> {
        let named = config.database().unwrap_or_else(|| home.data.join(SHADOW));
        let folder = named.with_file_name("");
        create_private_dir(&folder).map_err(Problem::file(&folder))?;
        if named.is_dir() {
            let message = format!("database.path must name a file, and {} is a folder.", named.display());
            return Err(Problem::new(Code::InvalidConfig, message));
        }
        let named = real_path(&folder).map_err(Problem::file(&folder))?.join(named.file_name().unwrap_or_default());
        // Two shadows in one folder must not share a journal.
        let state = |shadow: &Path| {
            if shadow.ends_with(SHADOW) { shadow.with_file_name("state.db") } else { shadow.with_extension("state.db") }
        };
        let beside = named.with_extension("postern.db");
        let is_sealed = || matches!(Header::read(&named), Ok(Header::Sealed(_)));
        let is_unknown = || matches!(Shadow::check(&named), Err(Error::ForeignDatabase(_)));
        // A sealed file is unknown without its key, and another process may make one between the first two looks.
        let foreign = || !state(&named).exists() && !is_sealed() && is_unknown() && !is_sealed();
        let shadow = if state(&beside).exists() || foreign() { beside } else { named };
        Ok(Self {
            key: blake3::hash(shadow.as_os_str().as_encoded_bytes()).to_hex()[..12].into(),
            run: home.run.clone(),
            state: state(&shadow),
            used: state(&shadow).exists(),
            attachments: Self::attachments(home, config),
            lock: shadow.with_extension("lock"),
            shadow,
        })
    }

    pub(crate) fn attachments(home: &Home, config: &Config) -> PathBuf {
        config.attachment_dir().unwrap_or_else(|| home.data.join("attachments"))
    }

    /// Fails where there are neither settings nor a database, as when the folder of a running Postern has been removed.
    pub fn require_home(&self, config: &Config) -> Result<()> {
        if self.used || config.path.exists() {
            return Ok(());
        }
        let message = format!(
            "There are no Postern settings at {}, and no database, so nothing was changed. If Postern is running and its \
             folder has gone, it refuses all assistants already: stop it.",
            config.path.display()
        );
        Err(Problem::new(Code::NotFound, message))
    }

    /// The folder of downloaded models. It is the database's own, so that its lock covers them.
    pub(crate) fn models(&self) -> PathBuf {
        self.shadow.with_extension("models")
    }

    /// The folder of databases whose key is gone.
    pub(crate) fn locked(&self) -> PathBuf {
        self.shadow.with_extension("locked")
    }

    /// The files of both databases, whether or not they exist.
    pub(crate) fn databases(&self) -> Vec<PathBuf> {
        [files_of(&self.shadow), files_of(&self.state)].concat()
    }

    /// What is large or holds mail, and can be fetched again. The owner may keep other things in an `attachment_dir` of
    /// their own choosing, so that is left to them.
    pub(crate) fn not_worth_a_backup(&self, config: &Config) -> Vec<PathBuf> {
        let mut paths = files_of(&self.shadow);
        paths.extend([self.models(), self.locked()]);
        if config.attachment_dir().is_none() {
            paths.push(self.attachments.clone());
        }
        paths
    }

    /// Takes the database's lock, which is held until it is released or dropped. None if another process has it.
    pub(crate) fn try_lock(&self) -> Result<Option<DatabaseLock>> {
        let mut options = postern_base::private_file_options();
        let file =
            options.write(true).create(true).truncate(false).open(&self.lock).map_err(Problem::file(&self.lock))?;
        match file.try_lock() {
            Ok(()) => {
                let file = Handle::from_file(file).map_err(Problem::file(&self.lock))?;
                Ok(Some(DatabaseLock { path: self.lock.clone(), file: Mutex::new(Some(file)) }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Problem::file(&self.lock)(error)),
        }
    }
}

fn files_of(database: &Path) -> Vec<PathBuf> {
    ["", "-wal", "-shm", "-journal", ".damaged", ".sealing"].map(|suffix| with_suffix(database, suffix)).into()
}

/// One process's hold on a database.
pub(crate) struct DatabaseLock {
    path: PathBuf,
    file: Mutex<Option<Handle>>,
}

impl DatabaseLock {
    /// Fails if the data folder has been removed or replaced. The open databases would go on answering, but the owner's
    /// commands would reach other files, and a pause would pause nothing.
    pub fn check(&self) -> Result<()> {
        let on_disk = Handle::from_path(&self.path).ok();
        if on_disk.is_some() && *lock(&self.file) == on_disk {
            return Ok(());
        }
        let message = "Postern's data folder has gone, so it refuses all assistants and can change nothing. The user \
                       should quit Postern, put the folder back if they can, and start it again.";
        Err(Problem::new(Code::Storage, message))
    }

    /// Lets another process have the database, even while parts of this one still refer to the lock.
    pub fn release(&self) {
        *lock(&self.file) = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backups_leave_out_the_mail_but_not_the_state_or_the_owners_own_folder() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let left_out = |settings: &str| {
            std::fs::write(home.config_file(), settings).unwrap();
            let config = Config::find(None, &home).unwrap();
            let paths = Paths::new(&home, &config).unwrap().not_worth_a_backup(&config);
            paths.iter().map(|path| path.file_name().unwrap().to_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        let shadow = "shadow.db shadow.db-wal shadow.db-shm shadow.db-journal shadow.db.damaged shadow.db.sealing \
                      shadow.models shadow.locked";
        assert_eq!(left_out("accounts: []"), format!("{shadow} attachments"));
        assert_eq!(left_out("attachment_dir: Documents"), shadow);
    }
}
