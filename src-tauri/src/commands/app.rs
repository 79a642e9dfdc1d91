//! The app as a whole.

use postern_service::{ImportReport, OAuthProvider, Overview, SettingsView};
use serde_json::Value;
use tauri::{AppHandle, State, WebviewWindow, command};

use super::{Result, Runner, files};
use crate::missed::Missed;
use crate::words::say;
use crate::{login, runner};

#[command]
pub async fn start_service(runner: Runner<'_>) -> Result {
    runner.start().await
}

#[command]
pub fn quit(app: AppHandle) {
    crate::quit::quit(&app);
}

#[command]
pub fn take_missed(missed: State<'_, Missed>) -> Vec<Value> {
    missed.take()
}

#[command]
pub async fn overview(runner: Runner<'_>) -> Result<Overview> {
    runner.owner().await?.overview().await
}

#[command]
pub async fn starts_at_login(app: AppHandle) -> Result<Option<bool>> {
    login::is_on(&app)
}

#[command]
pub async fn set_start_at_login(app: AppHandle, on: bool) -> Result {
    login::set(&app, on)
}

#[command]
pub async fn settings(runner: Runner<'_>) -> Result<SettingsView> {
    runner.owner().await?.settings().await
}

#[command]
pub async fn set_sync_interval(runner: Runner<'_>, minutes: u32) -> Result {
    runner.owner().await?.set_sync_interval(minutes).await
}

#[command]
pub async fn set_oauth_client(runner: Runner<'_>, provider: OAuthProvider, id: String, secret: String) -> Result {
    runner.owner().await?.set_oauth_client(provider, &id, &secret).await
}

#[command]
pub async fn diagnostics(runner: Runner<'_>) -> Result<String> {
    runner.owner().await?.diagnostics().await
}

/// `None` if the owner chose no file.
#[command]
pub async fn import_config(runner: Runner<'_>, window: WebviewWindow) -> Result<Option<ImportReport>> {
    let Some(path) = files::to_open(&window, say("files.import", &[])).await else { return Ok(None) };
    runner.owner().await?.import_config(path).await.map(Some)
}

#[command]
pub async fn erase_everything(app: AppHandle) -> Result {
    runner::erase_everything(&app).await
}
