//! Assistants: what they may do, what they ask for, what they did, and undoing it.

use postern_service::{
    AccountFolders, ActivityItem, Approved, Assistant, ClientView, Grant, HttpAccess, ManualSetting, RequestView,
    RestoreReport, Restored, TrashItem,
};
use tauri::{AppHandle, command};

use super::{Result, Runner};
use crate::missed::{self, News};

#[command]
pub async fn connect(runner: Runner<'_>, assistant: Assistant) -> Result {
    runner.owner().await?.connect(assistant).await
}

#[command]
pub async fn disconnect(runner: Runner<'_>, assistant: Assistant) -> Result {
    runner.owner().await?.disconnect(assistant).await
}

#[command]
pub async fn http_access(runner: Runner<'_>) -> Result<HttpAccess> {
    runner.owner().await?.http_access().await
}

#[command]
pub async fn manual_settings(runner: Runner<'_>) -> Result<Vec<ManualSetting>> {
    runner.owner().await?.manual_settings().await
}

#[command]
pub async fn clients(runner: Runner<'_>) -> Result<Vec<ClientView>> {
    runner.owner().await?.clients().await
}

#[command]
pub async fn remove_client(runner: Runner<'_>, name: String) -> Result {
    runner.owner().await?.remove_client(&name).await
}

#[command]
pub async fn change_grant(runner: Runner<'_>, name: String, before: Grant, after: Grant) -> Result {
    runner.owner().await?.change_grant(&name, before, after).await
}

#[command]
pub async fn folders(runner: Runner<'_>) -> Result<Vec<AccountFolders>> {
    runner.owner().await?.folders().await
}

#[command]
pub async fn set_paused(runner: Runner<'_>, paused: bool) -> Result {
    runner.owner().await?.set_paused(paused).await
}

#[command]
pub async fn requests(runner: Runner<'_>) -> Result<Vec<RequestView>> {
    runner.owner().await?.requests().await
}

#[command]
pub async fn approve(app: AppHandle, runner: Runner<'_>, id: String) -> Result<Approved> {
    missed::report(&app, runner.owner().await?.approve(&id), unfinished).await
}

#[command]
pub async fn approve_all(app: AppHandle, runner: Runner<'_>, ids: Vec<String>) -> Result<Approved> {
    missed::report(&app, runner.owner().await?.approve_all(ids), unfinished).await
}

fn unfinished(answer: &Result<Approved>) -> Option<News> {
    match answer {
        Ok(approved) => approved.failed.first().map(|failure| News::ApprovalFailed(failure.problem.clone())),
        Err(problem) => Some(News::ApprovalFailed(problem.clone())),
    }
}

#[command]
pub async fn reject(runner: Runner<'_>, id: String) -> Result {
    runner.owner().await?.reject(&id).await
}

#[command]
pub async fn activity(runner: Runner<'_>, limit: u32) -> Result<Vec<ActivityItem>> {
    runner.owner().await?.activity(None, limit).await
}

#[command]
pub fn activity_days() -> u32 {
    postern_service::ACTIVITY_DAYS
}

#[command]
pub async fn trash(runner: Runner<'_>) -> Result<Vec<TrashItem>> {
    runner.owner().await?.trash().await
}

#[command]
pub async fn restore(app: AppHandle, runner: Runner<'_>, id: String) -> Result<Restored> {
    let failure = |answer: &Result<Restored>| answer.clone().err().map(News::RestoreFailed);
    missed::report(&app, runner.owner().await?.restore(&id), failure).await
}

#[command]
pub async fn restore_all(app: AppHandle, runner: Runner<'_>, ids: Vec<String>) -> Result<RestoreReport> {
    let failure = |answer: &Result<RestoreReport>| match answer {
        Ok(report) => report.failed.first().map(|failure| News::RestoreFailed(failure.problem.clone())),
        Err(problem) => Some(News::RestoreFailed(problem.clone())),
    };
    missed::report(&app, runner.owner().await?.restore_all(ids), failure).await
}
