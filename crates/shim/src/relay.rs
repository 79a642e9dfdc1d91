//! Runs `rmcp`'s server over a pair of pipes.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::sync::Arc;

use crate::handler::Handler;
use crate::lines::Lines;
use crate::upstream::Upstream;

/// Returns when `input` ends and every request has been answered.
pub(crate) fn run(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    upstream: Arc<Upstream>,
) -> io::Result<()> {
    let (lines, reader) = Lines::start(input, output)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    // This does not insist on a handshake, so a script can send a call as its first line.
    let serve = async { rmcp::service::serve_directly(Handler::new(upstream), lines, None).waiting().await };
    runtime.block_on(serve)?;
    reader.join().map_err(|_| io::Error::other("the thread that reads the input panicked"))?
}

/// Unlike `eprintln!`, this does not panic when the assistant has closed stderr.
pub(crate) fn log(message: impl Display) {
    let _ = writeln!(io::stderr(), "postern-mcp: {message}");
}
