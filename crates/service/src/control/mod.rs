//! The owner-only socket by which commands reach a running service. A connection carries one JSON line each way.

mod socket;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::time::sleep;

pub(crate) use socket::Listener;

use crate::mode::Mode;
use crate::{Code, Config, Grant, OwnerApi, Paths, Problem, Result};

const MAX_COMMAND: u64 = 16 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    /// Which config file the process runs on, and whether it stays.
    Identify,
    Status,
    Sync,
    Attachments {
        id: String,
        folder: Option<PathBuf>,
    },
    Trash,
    Restore {
        ids: Vec<String>,
    },
    Requests,
    Approve {
        id: String,
    },
    Reject {
        id: String,
    },
    Clients,
    AddClient {
        name: String,
        grant: Grant,
    },
    LastGrant {
        name: String,
    },
    ChangeGrant {
        name: String,
        before: Grant,
        after: Grant,
    },
    RemoveClient {
        name: String,
    },
    Token {
        name: String,
    },
    Activity {
        limit: u32,
    },
    Pause {
        paused: bool,
    },
}

impl Command {
    /// The answer is one JSON object for each line of output.
    pub(crate) async fn run(self, owner: &OwnerApi) -> Result<Vec<Value>> {
        Ok(match self {
            Self::Identify => vec![
                json!({"config": owner.parts.config.get().path.to_string_lossy(), "stays": owner.parts.mode != Mode::Command}),
            ],
            Self::Status => lines(owner.overview().await?.accounts),
            Self::Sync => {
                owner.sync().await;
                lines(owner.overview().await?.accounts)
            }
            Self::Attachments { id, folder } => lines(owner.save_attachments(id, folder).await?),
            Self::Trash => lines(owner.trash().await?),
            Self::Restore { ids } => lines([owner.restore_all(ids).await?]),
            Self::Requests => lines(owner.requests().await?),
            Self::Approve { id } => lines([owner.approve(&id).await?]),
            Self::Reject { id } => owner.reject(&id).await.map(|()| vec![json!({"id": id, "state": "rejected"})])?,
            Self::Clients => lines(owner.clients().await?),
            Self::AddClient { name, grant } => owner.add_client(&name, grant).await.map(|()| Vec::new())?,
            Self::LastGrant { name } => lines([owner.last_grant(&name).await?]),
            Self::ChangeGrant { name, before, after } => {
                owner.change_grant_alone(&name, before, after).await.map(|()| Vec::new())?
            }
            Self::RemoveClient { name } => {
                owner.remove_client(&name).await.map(|()| vec![json!({"name": name, "revoked": true})])?
            }
            Self::Token { name } => vec![
                json!({"token": owner.token(&name).await?, "name": name, "url": owner.parts.publisher.url().map(|url| url + "/mcp")}),
            ],
            Self::Activity { limit } => lines(owner.activity(None, limit).await?),
            Self::Pause { paused } => owner.set_paused(paused).await.map(|()| vec![json!({"paused": paused})])?,
        })
    }
}

fn lines<T: Serialize>(items: impl IntoIterator<Item = T>) -> Vec<Value> {
    items.into_iter().map(|item| json!(item)).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Service,
    Command,
}

/// Who answers for the database, if anyone does. One that runs on another config file would give other answers.
pub(crate) async fn holder(paths: &Paths, config: &Config) -> Result<Option<Holder>> {
    let answer = tokio::time::timeout(Duration::from_secs(5), ask(paths, &Command::Identify)).await;
    let Ok(Ok(Ok(lines))) = answer else { return Ok(None) };
    let identity = lines.first().unwrap_or(&Value::Null);
    let theirs = PathBuf::from(identity["config"].as_str().unwrap_or_default());
    if theirs != config.path {
        return Err(Problem::new(
            Code::AlreadyRunning,
            format!(
                "Postern is already running on {} with the settings in {}. Use that file, or give this one a database.path of its own.",
                paths.shadow.display(),
                theirs.display()
            ),
        ));
    }
    Ok(Some(if identity["stays"] == true { Holder::Service } else { Holder::Command }))
}

pub(crate) async fn ask(paths: &Paths, command: &Command) -> std::io::Result<Result<Vec<Value>>> {
    let mut stream = BufReader::new(socket::connect(paths).await?);
    stream.write_all((serde_json::to_string(command)? + "\n").as_bytes()).await?;
    let mut line = String::new();
    stream.read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}

/// Answers commands for as long as it is polled. A command runs to its end even if its caller goes away.
pub(crate) async fn serve(mut listener: Listener, owner: OwnerApi, tasks: tokio_util::task::TaskTracker) {
    loop {
        match listener.accept().await {
            Ok(stream) => _ = tasks.spawn(answer(stream, owner.clone())),
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn answer(stream: impl AsyncRead + AsyncWrite + Unpin, owner: OwnerApi) -> std::io::Result<()> {
    let (mut stream, mut line) = (BufReader::new(stream), String::new());
    (&mut stream).take(MAX_COMMAND).read_line(&mut line).await?;
    let result = match serde_json::from_str::<Command>(&line) {
        Ok(command) => command.run(&owner).await,
        Err(_) => Err(Problem::invalid("The running Postern is another release than this command. Restart it.")),
    };
    stream.write_all((serde_json::to_string(&result)? + "\n").as_bytes()).await?;
    stream.flush().await
}
