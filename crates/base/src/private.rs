//! Files and folders that only their owner can read.
//!
//! On Windows they inherit the access list of their parent, which in the user's profile shuts other users out.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Creates `path` and its missing parents, owner-only. Folders that exist are left as they are.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options under which a file that is created is owner-only.
pub fn private_file_options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Replaces `path` atomically with an owner-only file, creating its folder if need be.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link, as into a dotfiles repository, is written through rather than replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    create_private_dir(folder)?;

    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    // Unlike tempfile's `persist`, std's rename can replace a file that a reader has open on Windows.
    let draft = draft.into_temp_path().keep()?;
    rename_when_free(&draft, &path).inspect_err(|_| drop(fs::remove_file(&draft)))?;

    // This makes the rename survive a power cut. Some file systems cannot do it, and the write has happened anyway.
    #[cfg(unix)]
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Windows refuses while another program holds either file, as a virus scanner does for a moment after each write.
fn rename_when_free(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_held = |error: &io::Error| matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        match fs::rename(from, to) {
            Err(error) if cfg!(windows) && is_held(&error) && Instant::now() < deadline => {
                sleep(Duration::from_millis(7))
            }
            outcome => return outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_and_no_draft_stays() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/settings");
        write_private(&file, b"the first text").unwrap();
        write_private(&file, b"second").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"second");

        assert!(write_private(&folder.path().join("new"), b"a folder is in the way").is_err());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[cfg(windows)]
    #[test]
    fn a_file_that_another_program_holds_for_a_moment_is_replaced() {
        use std::os::windows::fs::OpenOptionsExt;

        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("settings");
        fs::write(&file, "old").unwrap();
        let held = OpenOptions::new().read(true).share_mode(0).open(&file).unwrap();
        let holder = std::thread::spawn(move || {
            sleep(Duration::from_millis(300));
            drop(held);
        });
        write_private(&file, b"new").unwrap();
        holder.join().unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }

    #[cfg(unix)]
    #[test]
    fn what_is_created_is_owner_only_and_the_rest_is_left_alone() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        write_private(&folder.path().join("a/b/file"), b"secret").unwrap();
        let mode = |name| fs::metadata(folder.path().join(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!(["", "a", "a/b", "a/b/file"].map(mode), [0o755, 0o700, 0o700, 0o600]);
    }

    #[cfg(unix)]
    #[test]
    fn a_symbolic_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write_private(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&real).unwrap(), b"new");
    }
}
