//! The command line of `postern-mcp`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use crate::desktop::Launcher;
use crate::locate::{DEFAULT_GRANT, Target};
use crate::upstream::Upstream;
use crate::{Home, ServerKind, relay, swarm};

/// Connects an AI assistant to the running Postern, over MCP on standard input and output
#[derive(Parser)]
#[command(name = "postern-mcp", version)]
struct Arguments {
    /// The server to connect to
    #[arg(value_enum, default_value_t = ServerKind::Mail)]
    server: ServerKind,

    /// The assistant's name in Postern, which decides what it may see and do
    #[arg(long, value_name = "NAME", default_value = DEFAULT_GRANT)]
    client: String,

    /// Connect to the Postern that runs with this config file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            relay::log(error);
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> io::Result<()> {
    if let (ServerKind::Mail, Some((name, _))) = (arguments.server, swarm::variables().first_key_value()) {
        relay::log(format_args!("{name} has no effect on the mail server. For the forum, run `postern-mcp forum`."));
    }
    let home = Home::find()?;
    let config = arguments.config.map(std::path::absolute).transpose()?;
    let target = Target::Any { config, launcher: Launcher::beside_this_program() };
    let upstream = Arc::new(Upstream::new(home, target, arguments.server, arguments.client));
    let greeter = upstream.clone();
    // The greeting may wait for the app to start. Its thread is not joined, so that the shim can end meanwhile.
    std::thread::spawn(move || greeter.greet());
    std::thread::scope(|scope| {
        // Starting the app now gives it time to fetch new mail before the first call.
        scope.spawn(|| upstream.start_app_if_absent());
        relay::run(io::stdin(), io::stdout(), upstream.clone())
    })
}
