//! The forum's identity and settings.

use postern_service::{Assistant, ForumView, PostedItem};
use tauri::{WebviewWindow, command};

use super::{Result, Runner, files};
use crate::words::say;

#[command]
pub async fn forum(runner: Runner<'_>) -> Result<ForumView> {
    runner.owner().await?.forum().await
}

#[command]
pub async fn set_forum_enabled(runner: Runner<'_>, enabled: bool) -> Result {
    runner.owner().await?.set_forum_enabled(enabled).await
}

#[command]
pub async fn set_forum_hub(runner: Runner<'_>, hub: String) -> Result {
    runner.owner().await?.set_forum_hub(&hub).await
}

#[command]
pub async fn set_forum_name(runner: Runner<'_>, name: String) -> Result {
    runner.owner().await?.set_forum_name(&name).await
}

#[command]
pub async fn register_forum(runner: Runner<'_>) -> Result {
    runner.owner().await?.register_forum().await
}

#[command]
pub async fn create_forum_identity(runner: Runner<'_>) -> Result {
    runner.owner().await?.create_forum_identity().await
}

#[command]
pub async fn replace_forum_identity(runner: Runner<'_>) -> Result {
    runner.owner().await?.replace_forum_identity().await
}

#[command]
pub async fn set_forum_connected(runner: Runner<'_>, assistant: Assistant, connected: bool) -> Result {
    runner.owner().await?.set_forum_connected(assistant, connected).await
}

#[command]
pub async fn forum_posts(runner: Runner<'_>, limit: u32) -> Result<Vec<PostedItem>> {
    runner.owner().await?.forum_posts(None, limit).await
}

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
