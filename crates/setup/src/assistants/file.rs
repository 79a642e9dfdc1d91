//! Reads and replaces another program's settings file: in one step, after a backup, and only if it is understood.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use postern_base::lock;
use serde_json::Value;

use super::{Entry, Error, Format};

/// Claude Code keeps its history in the same file, which grows to some megabytes.
const MAX_FILE: u64 = 64 << 20;
const BOM: &str = "\u{feff}";

type Stamp = Option<(SystemTime, u64)>;

/// The window asks several times a second, so a file is parsed again only when it has changed.
static SEEN: Mutex<BTreeMap<PathBuf, (Stamp, Value)>> = Mutex::new(BTreeMap::new());
static EDITING: Mutex<()> = Mutex::new(());

/// Postern's entries in the file.
pub(super) fn servers(path: &Path, format: Format) -> Result<Value, Error> {
    let mut seen = lock(&SEEN);
    let stamp = path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
    if let Some((_, servers)) = seen.get(path).filter(|(known, _)| stamp.is_some() && *known == stamp) {
        return Ok(servers.clone());
    }
    let text = read(path).map_err(left_alone(path))?.unwrap_or_default();
    let servers = format.servers(text.trim_start_matches(BOM)).map_err(left_alone(path))?;
    seen.insert(path.into(), (stamp, servers.clone()));
    Ok(servers)
}

/// `own` are the entries in the file that Postern wrote.
pub(super) fn edit(
    path: &Path,
    format: Format,
    own: &[Entry],
    change: impl Fn(&str) -> Result<String, String>,
) -> Result<(), Error> {
    let _editing = lock(&EDITING);
    // A running assistant may write the file at any moment, and what it wrote must not be lost.
    for _ in 0..5 {
        let old = read(path).map_err(left_alone(path))?;
        let whole = old.as_deref().unwrap_or_default();
        let text = whole.trim_start_matches(BOM);
        let new = change(text).map_err(left_alone(path))?;
        if new == text {
            return Ok(());
        }
        // A file that was made for our entries needs no backup, and goes when they do.
        let others = format.without(text, own).map_err(left_alone(path))?;
        let ours = old.is_none() || others != text && is_blank(&others) && !backup(path).exists();
        let new = if whole.starts_with(BOM) && format.allows_bom() { format!("{BOM}{new}") } else { new };
        let replaced = replace(path, old.as_deref(), &new, ours);
        lock(&SEEN).remove(path);
        if replaced.map_err(left_alone(path))? {
            return Ok(());
        }
    }
    Err(left_alone(path)("another program keeps changing it"))
}

/// Fails if the file is read-only, or if its folder takes no new file, as replacing it needs.
pub(super) fn check_writable(path: &Path) -> Result<(), Error> {
    let target = path.canonicalize().map_err(left_alone(path))?;
    if target.metadata().map_err(left_alone(path))?.permissions().readonly() {
        return Err(left_alone(path)("it is read-only"));
    }
    draft(&target, "", None).map(drop).map_err(left_alone(path))
}

pub(super) fn remove_backup(path: &Path) -> Result<(), Error> {
    let backup = backup(path);
    if backup.exists() { fs::remove_file(&backup).map_err(left_alone(&backup)) } else { Ok(()) }
}

fn read(path: &Path) -> io::Result<Option<String>> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE) {
        return Err(io::Error::other("it is larger than 64 MB"));
    }
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => Err(io::Error::other("it is not saved as UTF-8")),
        text => text.map(Some),
    }
}

/// Tells whether the file still held `old`, and so was replaced.
fn replace(path: &Path, old: Option<&str>, new: &str, ours: bool) -> io::Result<bool> {
    // People keep these files with their dotfiles and link to them. The link stays, and so do the permissions.
    let target = if path.is_symlink() { path.canonicalize()? } else { path.into() };
    let permissions = old.map(|_| target.metadata()).transpose()?.map(|file| file.permissions());
    if permissions.as_ref().is_some_and(Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    if let Some(old) = old.filter(|_| !ours) {
        // Other servers' keys are in there, so the copy is owner-only.
        draft(&backup(path), old, None)?.persist(backup(path))?;
    }
    let draft = draft(&target, new, permissions)?;
    if read(path)?.as_deref() != old {
        return Ok(false);
    }
    if ours && is_blank(new) && !path.is_symlink() {
        fs::remove_file(path)?
    } else {
        draft.persist(target)?
    }
    Ok(true)
}

/// A file beside `path`, owner-only unless `permissions` say otherwise, that is on the disk and ready to replace it.
fn draft(path: &Path, text: &str, permissions: Option<Permissions>) -> io::Result<tempfile::TempPath> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    permissions.map(|permissions| draft.as_file().set_permissions(permissions)).transpose()?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}

fn backup(path: &Path) -> PathBuf {
    path.with_added_extension("postern-backup")
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || "{}".contains(c))
}

fn left_alone<E: ToString>(file: &Path) -> impl Fn(E) -> Error {
    move |why| Error { file: file.into(), why: why.to_string() }
}
