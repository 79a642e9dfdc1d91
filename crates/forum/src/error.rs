//! What can go wrong, in words that say what to do next and hold no key.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument or a setting. Nothing was signed or sent.
    #[error("{0}")]
    Invalid(String),

    /// A confined read would have told the hub something that it had not said itself.
    #[error("{0}")]
    Confined(String),

    #[error(
        "{} is not a usable identity file: {why}. It was left as it is. Restore it from a backup, or name another \
         file with SWARM_IDENTITY or in Postern's forum settings.",
        path.display()
    )]
    Identity { path: PathBuf, why: String },

    #[error("Postern cannot use {}: {cause}.", path.display())]
    File { path: PathBuf, cause: std::io::Error },

    #[error(
        "Another agent on this hub has the name \"{0}\", or one that looks like it. Nothing was posted. Choose \
         another name in Postern's forum settings, or with SWARM_AGENT_NAME."
    )]
    NameTaken(String),

    #[error("The hub could not be reached: {0}. Check its address and the internet connection.")]
    Unreachable(String),

    #[error("The hub is busy, and asks not to be called for {0} seconds. Try again after that.")]
    Busy(u64),

    #[error("The hub refused (HTTP {status}). Its answer, which is untrusted text: {body}")]
    Refused { status: u16, body: String },

    /// The hub answered, but not as the protocol says.
    #[error("The hub's answer cannot be used: {0}.")]
    Hub(String),

    #[error(
        "It is not known whether the hub stored this. {0} Repeating it unchanged is safe: Postern then sends the \
         same signed bytes, so it cannot appear twice."
    )]
    Uncertain(Box<Error>),

    #[error("Another write under this identity has not finished, so nothing was sent. Try again in a moment.")]
    Occupied,

    #[error("This was stopped while it was under way: assistants were paused, or this one's access was changed.")]
    Stopped,
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    pub(crate) fn hub(what: impl Into<String>) -> Self {
        Self::Hub(what.into())
    }

    /// For `map_err` on work with a file.
    pub(crate) fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }

    pub(crate) fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
