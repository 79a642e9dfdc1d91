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
use crate::{Code, Config, OwnerApi, OwnerCall, Paths, Problem, Result};

const MAX_COMMAND: u64 = 16 << 20;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Command {
    /// Answered with an [`Identity`].
    Identify,
    /// Only the command line may name a folder, so this is no [`OwnerCall`].
    SaveAttachments {
        id: String,
        folder: Option<PathBuf>,
    },
    Owner(Box<OwnerCall>),
}

#[derive(Serialize, Deserialize)]
struct Identity {
    /// The config file that the process runs on.
    config: String,
    /// False for a single command.
    stays: bool,
}

impl Command {
    pub async fn run(self, owner: &OwnerApi) -> Result<Value> {
        Ok(match self {
            Self::Identify => {
                let config = owner.parts.config.get().path.to_string_lossy().into();
                json!(Identity { config, stays: owner.parts.mode != Mode::Command })
            }
            Self::SaveAttachments { id, folder } => json!(owner.save_attachments(id, folder).await?),
            Self::Owner(call) => json!(owner.answer(*call).await?)["answer"].take(),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Service,
    Command,
}

/// Who answers for the database, if anyone does. One that runs on another config file would give other answers.
pub(crate) async fn holder(paths: &Paths, config: &Config) -> Result<Option<Holder>> {
    let answer = tokio::time::timeout(Duration::from_secs(5), ask(paths, &Command::Identify)).await;
    let Ok(Ok(Ok(identity))) = answer else { return Ok(None) };
    let Ok(Identity { config: theirs, stays }) = serde_json::from_value(identity) else { return Ok(None) };
    let theirs = PathBuf::from(theirs);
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
    Ok(Some(if stays { Holder::Service } else { Holder::Command }))
}

pub(crate) async fn ask(paths: &Paths, command: &Command) -> std::io::Result<Result<Value>> {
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
        Err(_) => Err(other_release()),
    };
    stream.write_all((serde_json::to_string(&result)? + "\n").as_bytes()).await?;
    stream.flush().await
}

pub(crate) fn other_release() -> Problem {
    Problem::invalid("The running Postern is another release than this command. Restart it.")
}
