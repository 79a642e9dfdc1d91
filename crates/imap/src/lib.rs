//! Talks to IMAP servers, through async-imap, and offers no command that could destroy mail.
//!
//! async-imap's client never leaves this crate. [`Reader`] lists, opens with EXAMINE, fetches with `BODY.PEEK` and
//! idles. [`Mover`] has the only writes: `UID MOVE` and CREATE. A command has succeeded only when a tagged OK ends it.
//!
//! A reply comes up through these files:
//!
//! 1. `stream`: TCP, TLS and compression.
//! 2. `framing`: reads it whole, under limits, and gives async-imap a line that it can parse.
//! 3. `connection` and `pipeline`: take it from async-imap, and match it with its command.
//! 4. `output` and `fetched`: turn imap-proto's types into plain values.

mod bridge;
mod check;
mod connection;
mod courier;
mod download;
mod exchange;
mod fetched;
mod folder;
mod framing;
mod listing;
mod mover;
mod output;
mod parts;
mod pipeline;
mod reader;
mod sign_in;
mod skeleton;
mod stream;
mod utf7;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod testing;

use std::time::Duration;

use postern_base::Secret;

pub use check::{Finding, Verdict, check_server};
pub use download::{Delivery, Download, MAX_MESSAGE_MB, Order, WHOLE_UP_TO, stamp};
pub use folder::RemoteFolder;
pub use listing::{Entries, Entry};
pub use mover::{Mover, RefusedMove, Selected};
pub use parts::{Outline, PartOutline, Position};
pub use pipeline::Partial;
pub use reader::Reader;
pub use sign_in::certificate;

/// Where an account's mail is, and how to get in.
#[derive(Debug, Clone)]
pub struct Login {
    pub host: String,
    pub port: u16,
    pub tls: TlsMode,
    pub trust: Trust,
    pub auth: Auth,
    pub username: String,
    pub password: Secret,
    /// How long the server may stay silent when it owes an answer.
    pub timeout: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TlsMode {
    Tls,
    StartTls,
    /// Refused unless the host is on loopback.
    None,
}

/// Which certificates are accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Those that the operating system accepts for the host.
    System,
    /// Only the one with this SHA-256 fingerprint, whoever signed it and whatever names and dates it has.
    Pinned([u8; 32]),
    /// The traffic is encrypted, but to whoever answers.
    Anyone,
}

/// What [`Login::password`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Auth {
    Password,
    /// An OAuth access token, which goes by XOAUTH2.
    Token,
}
