//! The state of a folder on a server, and of a message in it.

/// The state of a folder on the server. With `mod_seq`, equal cursors mean that nothing changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    pub uid_validity: u32,
    pub count: u32,
    /// NetEase sends none.
    pub uid_next: Option<u32>,
    pub mod_seq: Option<i64>,
}

/// The IMAP flags that Postern keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags {
    pub seen: bool,
    pub answered: bool,
    /// The star.
    pub flagged: bool,
    /// A mail program has deleted or moved this copy, and has not yet told the server to remove it.
    pub deleted: bool,
}

/// A message on the server, with all that is needed to notice that its UID now means another one.
#[derive(Debug, Clone)]
pub struct MailRef {
    /// The wire name of the folder that gave out the UID.
    pub mailbox: String,
    pub uid_validity: u32,
    pub uid: u32,
    pub size: u32,
    pub stamp: i64,
    /// On Gmail, the wire name of the label under which the message is meant.
    pub label: Option<String>,
}
