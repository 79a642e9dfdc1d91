//! Relays MCP from stdio to the running service, and holds what the two must agree on: where the home is, and how a
//! service says where it listens.
//!
//! Assistants give up on a server that is slow to start, and do not restart one that exits. So the shim answers the
//! handshake itself, ends only when its input does, and turns every trouble with the service into a tool error.
//! It has no async runtime, and no access to mail or passwords.
//!
//! `relay` reads and answers lines, `protocol` knows their meaning, and `upstream` delivers calls to the service
//! that `locate` picks among the `published` ones, or that `desktop` starts.

mod command;
mod desktop;
mod locate;
mod protocol;
mod published;
mod relay;
mod server;
pub mod swarm;
#[cfg(test)]
mod tests;
mod trouble;
mod upstream;

use std::io;

use postern_base::{Home, create_private_dir, write_private};

pub use command::main;
pub use protocol::MAX_REQUEST_BYTES;
pub use published::{Endpoint, Published};
pub use server::{FORUM_INSTRUCTIONS, INSTRUCTIONS, Server};

use locate::{DEFAULT_GRANT, Target};
use upstream::Upstream;

/// Relays this process's stdio to the service that publishes `key`, under the grant `default`.
///
/// A call waits some seconds for that service to appear, unless `absent` gives a reason to report instead. Returns
/// when stdin closes and the calls in flight have been answered.
pub fn relay_stdio(
    home: &Home,
    key: &str,
    server: Server,
    absent: impl Fn() -> Option<String> + Send + Sync + 'static,
) -> io::Result<()> {
    let target = Target::Database { key: key.to_owned(), absent: Box::new(absent) };
    let upstream = Upstream::new(home.clone(), target, server, DEFAULT_GRANT.to_owned());
    relay::run(io::stdin().lock(), io::stdout(), &upstream)
}
