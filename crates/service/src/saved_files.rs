//! Saves attachments for assistants, and takes them back when their mail is hidden. Its methods block.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use postern_base::create_private_dir;
use postern_content::File;
use postern_mail::{Located, Shadow};

use crate::config::CurrentConfig;
use crate::guard::{Guard, grant_in_force};
use crate::state::{SavedFile, State};
use crate::{Problem, Result};

pub(crate) struct SavedFiles {
    /// `attachment_dir`.
    root: PathBuf,
    shadow: Shadow,
    state: State,
    config: CurrentConfig,
    guard: Arc<Guard>,
}

impl SavedFiles {
    pub fn new(root: PathBuf, shadow: Shadow, state: State, config: CurrentConfig, guard: Arc<Guard>) -> Self {
        Self { root, shadow, state, config, guard }
    }

    /// The folder to save into: `output_dir` if that is inside `attachment_dir`, or else one for this message alone.
    pub fn folder(&self, mail: &Located, output_dir: Option<&str>) -> Result<PathBuf> {
        let root = &self.root;
        let Some(asked) = output_dir else { return Ok(root.join(hex::encode(&mail.fingerprint[..6]))) };
        create_private_dir(root).map_err(Problem::file(root))?;
        let real_root = root.canonicalize().map_err(Problem::file(root))?;
        // Put together anew, since on Windows a model may write either kind of slash.
        let folder = PathBuf::from_iter(root.join(asked).components());
        // The part that exists may hold links, and the rest is plain names.
        let existing =
            folder.ancestors().find(|path| path.symlink_metadata().is_ok()).and_then(|path| path.canonicalize().ok());
        if folder.components().any(|part| part == Component::ParentDir)
            || !existing.is_some_and(|path| path.starts_with(real_root))
        {
            return Err(Problem::invalid(format!(
                "output_dir must be inside attachment_dir, which is {}. Leave it out, or give a folder name such as \"invoices\".",
                root.display()
            )));
        }
        Ok(folder)
    }

    /// Saves a message's files, and notes for whom. An equal file that was there already, and not for an assistant, is the
    /// owner's, and is not noted.
    pub fn save(&self, client: &str, mail: &Located, files: &[File], folder: &Path) -> Result<Vec<PathBuf>> {
        let mut owners: Vec<_> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
        let noted = self.state.saved_files()?;
        owners.retain(|path| !noted.iter().any(|file| Path::new(&file.path) == path));
        let paths = postern_content::save(files, folder).map_err(Problem::file(folder))?;
        if self.config.get().attachment_dir().is_none() {
            postern_system::keep_out_of_backups(vec![self.root.clone()]);
        }
        for (path, file) in paths.iter().zip(files).filter(|(path, _)| !owners.contains(path)) {
            mark_as_a_strangers(path);
            self.state.add_saved_file(&SavedFile {
                path: path.to_string_lossy().into(),
                client: client.into(),
                account: mail.folder.account.clone(),
                fingerprint: mail.fingerprint,
                digest: *blake3::hash(&file.bytes).as_bytes(),
            })?;
        }
        Ok(paths)
    }

    /// Saves a message's files for good, even those that an assistant has saved before.
    pub fn save_for_owner(&self, files: &[File], folder: &Path) -> Result<Vec<PathBuf>> {
        let paths = postern_content::save(files, folder).map_err(Problem::file(folder))?;
        for path in &paths {
            mark_as_a_strangers(path);
        }
        let noted = self.state.saved_files()?;
        let mut taken_over = noted.iter().filter(|file| paths.iter().any(|path| path == Path::new(&file.path)));
        taken_over.try_for_each(|file| self.state.remove_saved_file(file)).map(|()| paths.clone())
    }

    /// Removes the saved files whose message is hidden from every client that asked for them. A file that has been changed
    /// since is someone's work, and stays. So does one whose message is merely gone, since it may be the last copy.
    pub fn withdraw(&self) -> Result<()> {
        let (files, clients) = (self.state.saved_files()?, self.state.clients()?);
        let (config, shadowed) = (self.config.get(), self.shadow.accounts()?);
        let (mut kept, mut lapsed) = (Vec::new(), Vec::new());
        for own in files.chunk_by(|a, b| a.client == b.client) {
            let Some(client) = clients.iter().find(|client| client.name == own[0].client && client.connected) else {
                lapsed.extend(own);
                continue;
            };
            let grant = grant_in_force(client, &config);
            self.guard.view(&grant, |view| {
                for file in own {
                    let stays = if config.file.accounts.iter().any(|account| account.id == file.account) {
                        let shown = view.shows(&file.account, &file.fingerprint)?;
                        shown.unwrap_or(true) && grant.folders_of(&file.account).is_some()
                    } else {
                        // It is another config file's, unless the owner has removed it.
                        shadowed.iter().any(|(id, _)| *id == file.account)
                    };
                    if stays { kept.push(&file.path) } else { lapsed.push(file) }
                }
                Ok(())
            })?;
        }
        for file in lapsed {
            let path = Path::new(&file.path);
            if !kept.contains(&&file.path) && std::fs::read(path).is_ok_and(|bytes| blake3::hash(&bytes) == file.digest)
            {
                if let Err(error) = std::fs::remove_file(path) {
                    // Windows refuses while a program has it open. The next sync tries again.
                    tracing::warn!(%error, "a saved attachment could not be removed");
                    continue;
                }
                // This succeeds only once the folder is empty.
                _ = path.parent().filter(|folder| *folder != self.root).map(std::fs::remove_dir);
            }
            self.state.remove_saved_file(file)?;
        }
        Ok(())
    }
}

/// Without the mark, a document opens as one of the owner's own, macros and all. Some disks, such as those with FAT,
/// cannot hold it. A browser saves there all the same, and so does Postern.
fn mark_as_a_strangers(path: &Path) {
    if let Err(error) = postern_system::mark_as_downloaded(path) {
        tracing::warn!(%error, "a saved attachment could not be marked as a download");
    }
}
