//! Writes attachments into a folder. Nothing is written outside it, and nothing in it is changed.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::{File, invisible::Filter};

/// File systems allow 255 bytes, which must also hold the extension and a number.
const MAX_STEM_BYTES: usize = 180;
const MAX_EXTENSION_BYTES: usize = 20;

/// Returns one path for each file, in order.
///
/// A name that is taken, in any letter case, gets a number: `notes (2).txt`. If what has the name is a regular file
/// with the same bytes, that file is reused, so saving a message twice makes no copies.
pub fn save(files: &[File], folder: &Path) -> io::Result<Vec<PathBuf>> {
    create_private_folder(folder)?;
    let mut present: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        present.entry(entry.file_name().to_string_lossy().to_lowercase()).or_default().push(entry.path());
    }
    let mut claimed = HashSet::new();
    let mut paths = Vec::with_capacity(files.len());
    for file in files {
        for name in candidate_names(&file.filename) {
            let key = name.to_lowercase();
            if claimed.contains(&key) {
                continue;
            }
            let path = match present.get(&key) {
                Some(paths) => paths.iter().find(|path| holds(path, &file.bytes)).cloned(),
                None => create(folder.join(name), &file.bytes)?,
            };
            if let Some(path) = path {
                claimed.insert(key);
                paths.push(path);
                break;
            }
        }
    }
    Ok(paths)
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    postern_base::create_private_dir(folder)?;
    if fs::symlink_metadata(folder)?.is_symlink() {
        let message = format!("{} is a link, which Postern does not follow. Choose a real folder.", folder.display());
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(())
}

/// `None` if something else took the name first.
fn create(path: PathBuf, bytes: &[u8]) -> io::Result<Option<PathBuf>> {
    let mut options = postern_base::private_file_options();
    // `create_new` also refuses a symbolic link, even a dangling one.
    match options.write(true).create_new(true).open(&path).map(|mut file| file.write_all(bytes)) {
        Ok(Ok(())) => Ok(Some(path)),
        Ok(Err(error)) => {
            // A half-written file is removed, since it could be mistaken for the whole attachment.
            let _ = fs::remove_file(&path);
            Err(error)
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(holds(&path, bytes).then_some(path)),
        Err(error) => Err(error),
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

/// The name made safe for Linux, macOS and Windows, then its numbered variants.
fn candidate_names(filename: &str) -> impl Iterator<Item = String> {
    let name =
        Filter::default().line(filename, usize::MAX).replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    // A leading dot hides a file, a leading dash makes it an option, and Windows drops trailing dots and spaces.
    let name = name.trim_start_matches(['.', '-', ' ', '_']).trim_end_matches(['.', ' ']);
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES);
    let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
    let stem = match stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches(['.', ' ']) {
        "" => "attachment".to_owned(),
        stem if is_windows_device(stem) => format!("_{stem}"),
        stem => stem.to_owned(),
    };
    let extension = extension.to_owned();
    (1u64..).map(move |n| if n == 1 { format!("{stem}{extension}") } else { format!("{stem} ({n}){extension}") })
}

fn is_windows_device(stem: &str) -> bool {
    let base = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = base.strip_prefix("COM").or(base.strip_prefix("LPT"));
    matches!(base.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric))
}
