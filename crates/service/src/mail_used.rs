//! Remembers whether a home has ever had mail, which could then leak to the forum. Once it has, it has for good: an
//! assistant remembers what it read. Its methods block.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::state::State;
use crate::{Config, Home, Problem, Result};

/// In `state.db`, which goes with the shadow when that is used from another home.
const SETTING: &str = "mail_used";

#[derive(Clone)]
pub(crate) struct MailUsed {
    home: Home,
    /// Names the database.
    key: String,
    state: State,
}

impl MailUsed {
    pub fn new(home: Home, key: String, state: State) -> Self {
        Self { home, key, state }
    }

    /// Must succeed before any account of `config` is synced.
    pub fn note(&self, config: &Config) -> Result<()> {
        if config.file.accounts.is_empty() {
            return Ok(());
        }
        for marker in self.marker_folders().map(|folder| folder.join(self.marker_name(config))) {
            if !marker.exists() {
                postern_base::write_private(&marker, b"").map_err(Problem::file(&marker))?;
            }
        }
        if self.state.setting::<bool>(SETTING)?.is_none() { self.state.set_setting(SETTING, true) } else { Ok(()) }
    }

    /// What cannot be read counts as mail. The config files are read as they are now, which may be ahead of the service.
    pub fn ever(&self, config: &Config) -> Result<bool> {
        let is_configured = |path: &Path| !Config::load(path).is_ok_and(|config| config.file.accounts.is_empty());
        Ok(self.state.setting::<bool>(SETTING)?.is_some()
            || !self.markers().is_ok_and(|markers| markers.is_empty())
            || is_configured(&config.path)
            || is_configured(&self.home.config_file()))
    }

    /// Whether the home has had no mail but that of this database and `config`.
    pub fn only_by(&self, config: &Config) -> bool {
        let own = self.marker_name(config);
        self.markers().is_ok_and(|markers| markers.iter().all(|marker| marker.ends_with(&own)))
    }

    /// This database's markers. Another's shadow outlives an erase, and so must its marker.
    pub fn own_markers(&self) -> Vec<PathBuf> {
        let is_own =
            |marker: &PathBuf| marker.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.key));
        self.markers().unwrap_or_default().into_iter().filter(is_own).collect()
    }

    /// Each holds one empty file for every database and config file that has had an account. `run` is the same whatever
    /// XDG variables a process has, and `data` is what people keep.
    fn marker_folders(&self) -> [PathBuf; 2] {
        [&self.home.run, &self.home.data].map(|folder| folder.join("mail-used"))
    }

    fn marker_name(&self, config: &Config) -> String {
        format!("{}-{}", self.key, &blake3::hash(config.path.as_os_str().as_encoded_bytes()).to_hex()[..12])
    }

    fn markers(&self) -> io::Result<Vec<PathBuf>> {
        let mut markers = Vec::new();
        for folder in self.marker_folders() {
            let entries = match fs::read_dir(folder) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                entries => entries?,
            };
            for entry in entries {
                markers.push(entry?.path());
            }
        }
        Ok(markers)
    }
}
