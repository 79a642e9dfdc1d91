//! Mail accounts.

use postern_service::{AccountForm, Code, Discovery, FolderChoice, Problem, Security, SignInForm};
use tauri::command;
use tokio::sync::Notify;

use super::{Result, Runner};

#[command]
pub async fn save_account(runner: Runner<'_>, form: AccountForm) -> Result {
    runner.owner().await?.save_account(form, Default::default()).await.map(drop)
}

#[command]
pub async fn remove_account(runner: Runner<'_>, id: String) -> Result {
    runner.owner().await?.remove_account(&id).await
}

#[command]
pub async fn sync_now(runner: Runner<'_>) -> Result {
    runner.owner().await.map(|owner| owner.sync_now())
}

#[command]
pub async fn create_trash_folder(runner: Runner<'_>, account_id: String) -> Result {
    runner.owner().await?.create_trash_folder(&account_id).await
}

#[command]
pub async fn find_server(runner: Runner<'_>, address: String) -> Result<Discovery> {
    runner.owner().await?.find_server(&address).await
}

#[command]
pub async fn server_certificate(runner: Runner<'_>, host: String, port: u16, security: Security) -> Result<String> {
    runner.owner().await?.server_certificate(&host, port, security).await
}

#[command]
pub async fn server_folders(runner: Runner<'_>, account_id: String) -> Result<Vec<FolderChoice>> {
    runner.owner().await?.server_folders(&account_id).await
}

#[command]
pub async fn set_folders(runner: Runner<'_>, account_id: String, folders: Option<Vec<String>>) -> Result {
    runner.owner().await?.set_folders(&account_id, folders).await
}

static SIGN_IN_CANCELLED: Notify = Notify::const_new();

/// Sends the owner to their provider in the system's browser. False if they cancel it here, or begin another.
#[command]
pub async fn sign_in(runner: Runner<'_>, form: SignInForm) -> Result<bool> {
    cancel_sign_in();
    let cancelled = SIGN_IN_CANCELLED.notified();
    let pending = runner.owner().await?.begin_sign_in(form).await?;
    open_page(pending.url().into()).await?;
    tokio::select! {
        finished = pending.finish(Default::default()) => finished,
        () = cancelled => Ok(false),
    }
}

#[command]
pub fn cancel_sign_in() {
    SIGN_IN_CANCELLED.notify_waiters();
}

/// Opens a web page, and nothing else that the system could open.
#[command]
pub async fn open_page(url: String) -> Result {
    if !url.starts_with("https://") {
        return Err(Problem::new(Code::InvalidInput, "Postern opens only https:// pages."));
    }
    tauri_plugin_opener::open_url(&url, None::<&str>)
        .map_err(|error| Problem::new(Code::NoBrowser, format!("No browser could be started: {error}.")))
}
