//! The forum's identity file, which the owner picks in a file dialog.

use tauri::{WebviewWindow, command};

use super::{Result, Runner, files};
use crate::words::say;

#[command]
pub async fn use_forum_identity(runner: Runner<'_>, window: WebviewWindow) -> Result {
    let Some(path) = files::to_open(&window, say("files.identity", &[])).await else { return Ok(()) };
    runner.owner().await?.use_forum_identity(path).await
}

/// False if the owner chose no file.
#[command]
pub async fn back_up_forum_identity(runner: Runner<'_>, window: WebviewWindow) -> Result<bool> {
    let chosen = files::to_save(&window, say("files.backup", &[]), "postern-forum-key.json");
    let Some(path) = chosen.await else { return Ok(false) };
    runner.owner().await?.back_up_forum_identity(path).await.map(|()| true)
}
