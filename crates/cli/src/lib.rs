//! The `postern` command line. Data goes to stdout as one JSON object a line; progress and logs go to stderr.

mod args;
mod clients;
mod serve;
mod sync;

use std::io::Write;
use std::process::ExitCode;

use args::{Approvals, Cli, Subcommand, Trash};
use clap::Parser;
use postern_service::{
    Approved, Code, Command, Config, Failure, Home, Paths, Problem, RestoreReport, Result, Session, TrashItem,
    start_logging,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("postern: {problem}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let home = Home::find().map_err(system)?;
    let named = cli.config.or_else(|| std::env::var_os("CONFIG_PATH").filter(|path| !path.is_empty()).map(Into::into));
    let config = Config::find(named.as_deref(), &home)?;
    start_logging(&config, None)?;
    let runtime = tokio::runtime::Runtime::new().map_err(system)?;
    let result = runtime.block_on(dispatch(cli.subcommand, home, config));
    // A keychain prompt or a read of stdin may never return.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    result
}

async fn dispatch(subcommand: Subcommand, home: Home, config: Config) -> Result<()> {
    match subcommand {
        Subcommand::Serve { server } => serve::serve(home, config, server).await,
        Subcommand::Query(query) => {
            let (results, notes) = postern_service::query(&home, config, (*query).into())?;
            print(&results);
            notes.iter().for_each(|note| eprintln!("{note}"));
            Ok(())
        }
        Subcommand::Owner(subcommand) => {
            if let args::Owner::Pause = subcommand {
                Paths::new(&home, &config)?.require_home(&config)?;
            }
            let session = Session::open(&home, &config).await?;
            let result = owner(&session, &config, subcommand).await;
            session.close().await;
            result
        }
    }
}

async fn owner(session: &Session, config: &Config, subcommand: args::Owner) -> Result<()> {
    use args::Owner;
    let command = match subcommand {
        Owner::Sync => return sync::sync(session, config).await,
        Owner::Clients { action } => return clients::run(session, action).await,
        Owner::Trash(Trash::Restore { ids, batch }) => return restore(session, ids, batch).await,
        Owner::Trash(Trash::List) => Command::Trash,
        Owner::Status => Command::Status,
        Owner::Attachments { id, out } => Command::Attachments {
            id: id.trim().into(),
            folder: out.map(std::path::absolute).transpose().map_err(system)?,
        },
        Owner::Approvals(Approvals::List) => Command::Requests,
        Owner::Approvals(Approvals::Approve { id }) => return approve(session, id).await,
        Owner::Approvals(Approvals::Reject { id }) => Command::Reject { id },
        Owner::Activity { limit } => Command::Activity { limit },
        Owner::Pause => Command::Pause { paused: true },
        Owner::Resume => Command::Pause { paused: false },
    };
    print(&session.run(command).await?);
    Ok(())
}

async fn approve(session: &Session, id: String) -> Result<()> {
    let lines = session.run(Command::Approve { id }).await?;
    print(&lines);
    let mut failures = typed::<Approved>(lines)?.into_iter().flat_map(|approved| approved.failed);
    failures
        .next()
        .map_or(Ok(()), |Failure { id, problem }| Err(Problem::new(problem.code, format!("{id}: {problem}"))))
}

async fn restore(session: &Session, ids: Vec<String>, batch: Option<u32>) -> Result<()> {
    let mut ids: Vec<_> = ids.iter().map(|id| id.trim().to_owned()).collect();
    if batch.is_some() {
        let trash: Vec<TrashItem> = typed(session.run(Command::Trash).await?)?;
        ids.extend(trash.into_iter().filter(|item| item.batch == batch).map(|item| item.id));
        if ids.is_empty() {
            return Err(Problem::new(
                Code::NotFound,
                "The trash holds nothing of that batch. See `postern trash list`.",
            ));
        }
    }
    for report in typed::<RestoreReport>(session.run(Command::Restore { ids }).await?)? {
        print(&report.restored);
        if let Some((last, others)) = report.failed.split_last() {
            others.iter().for_each(|failure| eprintln!("postern: {}: {}", failure.id, failure.problem));
            return Err(Problem::new(last.problem.code, format!("{}: {}", last.id, last.problem)));
        }
    }
    Ok(())
}

/// A reader that has seen enough, as `head` has, is no failure.
fn print(lines: &[impl Serialize]) {
    let mut stdout = std::io::stdout().lock();
    _ = lines.iter().try_for_each(|line| writeln!(stdout, "{}", json!(line)));
}

fn typed<T: DeserializeOwned>(lines: Vec<Value>) -> Result<Vec<T>> {
    serde_json::from_value(lines.into()).map_err(system)
}

fn system(error: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Storage, error.to_string())
}
