//! Puts Postern into assistants' own settings files and takes it out again, keeping everything else in them.
//!
//! An entry holds no secret: it names the shim and a client, and the service gives the shim that client's token.

mod file;
mod json;
mod manual;
mod places;
mod programs;
mod toml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

pub use manual::{ManualKind, ManualSetting, manual_settings};
pub use places::Places;

/// The assistants that the window can connect. Each has a grant and a token of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Assistant {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    VsCode,
    Codex,
    OpenCode,
    /// Any other, into which the owner copies the settings.
    Other,
}

/// Postern's two MCP servers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    Mail,
    Forum,
}

/// How an assistant starts `postern-mcp`.
#[derive(Debug, Clone)]
pub struct Shim {
    pub program: String,
    /// Assistants pass few variables on, so those that the shim needs go into the entry.
    pub env: BTreeMap<String, String>,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("Postern left {} as it was: {why}.", file.display())]
pub struct Error {
    pub file: PathBuf,
    pub why: String,
}

/// The syntax of a settings file, and the key under which it lists servers.
#[derive(Debug, Clone, Copy)]
enum Format {
    Json { key: &'static str, comments: bool },
    Toml,
}

impl Assistant {
    pub const ALL: [Self; 7] =
        [Self::ClaudeDesktop, Self::ClaudeCode, Self::Cursor, Self::VsCode, Self::Codex, Self::OpenCode, Self::Other];

    /// The name of its grant.
    pub fn client_name(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude-desktop",
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::VsCode => "vs-code",
            Self::Codex => "codex",
            Self::OpenCode => "open-code",
            Self::Other => "other",
        }
    }

    /// Whether it may be able to run commands as the owner, and so to get around its grant.
    pub fn has_shell(self) -> bool {
        self != Self::ClaudeDesktop
    }

    /// Changes no file unless all of the assistant's files can be read.
    pub fn connect(self, places: &Places, entry: Entry, shim: &Shim) -> Result<(), Error> {
        let value = self.value(entry, shim, self.client_name());
        let files = self.second_file_with(places, &[entry]).map_or_else(|| places.files(self), |file| vec![file]);
        let own = files.iter().map(|path| self.own_entries(path)).collect::<Result<Vec<_>, _>>()?;
        files.iter().zip(own).try_for_each(|(path, own)| {
            let format = self.format(path);
            file::edit(path, format, &keys(own), |text| format.set(text, entry.name(), &value))
        })
    }

    /// Goes on after a file that cannot be changed, and reports the first such.
    pub fn disconnect(self, places: &Places, entries: &[Entry]) -> Result<(), Error> {
        let remove = |path: &PathBuf| {
            let own = keys(self.own_entries(path)?);
            let leaving: Vec<_> = own.iter().copied().filter(|entry| entries.contains(entry)).collect();
            file::edit(path, self.format(path), &own, |text| self.format(path).without(text, &leaving))
        };
        let results: Vec<_> = self.files_in_use(places).iter().map(remove).collect();
        results.into_iter().collect()
    }

    /// Says, without changing anything, whether [`Assistant::disconnect`] would refuse one of the files.
    pub fn check_editable(self, places: &Places) -> Result<(), Error> {
        for path in self.files_in_use(places) {
            if !self.own_entries(&path)?.is_empty() {
                file::check_writable(&path)?;
            }
        }
        Ok(())
    }

    /// Removes the copies that were made before each change.
    pub fn remove_backups(self, places: &Places) -> Result<(), Error> {
        places.files(self).iter().chain(&places.second_file(self)).try_for_each(|path| file::remove_backup(path))
    }

    /// The entries that would start. One whose program is gone, as after the app was moved, is not among them.
    pub fn entries(self, places: &Places) -> Result<Vec<Entry>, Error> {
        let files = self.files_in_use(places).into_iter().filter(|path| path.try_exists().unwrap_or(true));
        let own = files.map(|path| self.own_entries(&path)).collect::<Result<Vec<_>, _>>()?;
        // The others read all their files. Claude Desktop reads one of its own, and there is no telling which.
        let needed = if self == Self::ClaudeDesktop { own.len().max(1) } else { 1 };
        let starts = |entry: &Entry| {
            own.iter().filter_map(|own| own.get(entry)).filter(|program| program.is_file()).count() >= needed
        };
        Ok(Entry::ALL.into_iter().filter(starts).collect())
    }

    fn files_in_use(self, places: &Places) -> Vec<PathBuf> {
        places.files(self).into_iter().chain(self.second_file_with(places, &Entry::ALL)).collect()
    }

    /// The assistant's second file, if that holds any of `entries`.
    fn second_file_with(self, places: &Places, entries: &[Entry]) -> Option<PathBuf> {
        let file = places.second_file(self)?;
        let own = self.own_entries(&file).ok()?;
        entries.iter().any(|entry| own.contains_key(entry)).then_some(file)
    }

    /// The entries that name this assistant's grant, with their programs. Any other, such as one for `postern serve`,
    /// is the owner's own work.
    fn own_entries(self, path: &Path) -> Result<BTreeMap<Entry, PathBuf>, Error> {
        let servers = file::servers(path, self.format(path))?;
        let program = |entry: Entry| {
            let parts = ["command", "args"].map(|key| &servers[entry.name()][key]);
            let parts =
                parts.iter().flat_map(|&part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
            let words: Vec<_> = parts.filter_map(Value::as_str).collect();
            words.windows(2).any(|pair| pair == ["--client", self.client_name()]).then(|| (entry, words[0].into()))
        };
        Ok(Entry::ALL.into_iter().filter_map(program).collect())
    }

    fn format(self, path: &Path) -> Format {
        match self {
            Self::ClaudeDesktop | Self::ClaudeCode | Self::Other => Format::Json { key: "mcpServers", comments: false },
            Self::Cursor => Format::Json { key: "mcpServers", comments: true },
            Self::VsCode if path.ends_with(places::COPILOT_FILE) => Format::Json { key: "mcpServers", comments: true },
            Self::VsCode => Format::Json { key: "servers", comments: true },
            Self::OpenCode => Format::Json { key: "mcp", comments: true },
            Self::Codex => Format::Toml,
        }
    }

    fn value(self, entry: Entry, shim: &Shim, client: &str) -> Value {
        let (program, server) = (&shim.program, entry.argument());
        let args = [server, "--client", client];
        let (mut value, env) = match self {
            Self::OpenCode => {
                (json!({"type": "local", "command": [program, server, "--client", client]}), "environment")
            }
            Self::ClaudeCode | Self::VsCode => (json!({"type": "stdio", "command": program, "args": args}), "env"),
            _ => (json!({"command": program, "args": args}), "env"),
        };
        if !shim.env.is_empty() {
            value[env] = json!(shim.env);
        }
        value
    }
}

impl Entry {
    pub const ALL: [Self; 2] = [Self::Mail, Self::Forum];

    fn name(self) -> &'static str {
        match self {
            Self::Mail => "postern",
            Self::Forum => "postern-forum",
        }
    }

    fn argument(self) -> &'static str {
        match self {
            Self::Mail => "mail",
            Self::Forum => "forum",
        }
    }
}

/// These take a file's text without its byte order mark, and fail with the reason to leave the file alone.
impl Format {
    /// Claude Desktop cannot read a file that starts with a byte order mark, and replaces it with one that lists no
    /// servers. Windows PowerShell writes such marks.
    fn allows_bom(self) -> bool {
        !matches!(self, Self::Json { comments: false, .. })
    }

    /// The entries under Postern's names. Only their `command` and `args` are certain to be read.
    fn servers(self, text: &str) -> Result<Value, String> {
        let names = Entry::ALL.map(Entry::name);
        match self {
            Self::Json { key, comments } => json::servers(text, key, comments, &names),
            Self::Toml => toml::servers(text, &names),
        }
    }

    /// Keys that the owner has added to the entry, such as a timeout, stay.
    fn set(self, text: &str, name: &str, value: &Value) -> Result<String, String> {
        match self {
            Self::Json { key, comments } => json::set(text, key, comments, name, value),
            Self::Toml => toml::set(text, name, value),
        }
    }

    fn without(self, text: &str, entries: &[Entry]) -> Result<String, String> {
        let names: Vec<_> = entries.iter().map(|entry| entry.name()).collect();
        match self {
            Self::Json { key, comments } => json::without(text, key, comments, &names),
            Self::Toml => toml::without(text, &names),
        }
    }
}

fn keys(entries: BTreeMap<Entry, PathBuf>) -> Vec<Entry> {
    entries.into_keys().collect()
}

/// The keys of an entry that say how it starts. Those that a new entry lacks are taken out of an old one.
const STARTING_KEYS: [&str; 7] = ["type", "command", "args", "env", "environment", "url", "headers"];
