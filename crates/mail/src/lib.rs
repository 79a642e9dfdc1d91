//! Keeps a searchable shadow of IMAP accounts.
//!
//! [`sync`] reads a server through [`imap`] and writes to the [`Shadow`]. Mail comes out of the shadow only through
//! a [`View`], which applies one [`Scope`] to every kind of question. This crate knows nothing of settings files,
//! keychains or MCP.

mod bitmap;
mod error;
pub mod imap;
mod shadow;
pub mod sqlite;
pub mod sync;
mod text;
mod threads;
mod view;

use postern_base::{Secret, blocking, now};

pub use error::{Error, Result};
pub use shadow::{
    AccountState, Attachment, Fingerprint, Folder, FolderContents, FolderMark, Head, Located, Shadow, TrashFolder,
    find_folder, trash_folders,
};
pub use sync::STAGES;
pub use text::Query;
pub use view::{AccountScope, Backlog, Filter, FolderCount, GroupBy, GroupCount, Hits, Letter, Order, Scope, View};

fn short_hash(hash: &blake3::Hash) -> i64 {
    i64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}
