//! Passes the window's calls on to the service.

use postern_service::{Failure, OwnerAnswer, OwnerCall, Problem};
use tauri::{AppHandle, command};

use super::{Result, Runner};
use crate::missed::{self, News};

#[command]
pub async fn owner_call(app: AppHandle, runner: Runner<'_>, call: OwnerCall) -> Result<OwnerAnswer> {
    let owner = runner.owner().await?;
    // These can take long enough for the owner to close the window.
    let news = match call {
        OwnerCall::Approve { .. } | OwnerCall::ApproveAll { .. } => News::ApprovalFailed,
        OwnerCall::Restore { .. } | OwnerCall::RestoreAll { .. } => News::RestoreFailed,
        _ => return owner.answer(call).await,
    };
    missed::report(&app, owner.answer(call), |answer| first_problem(answer).map(news)).await
}

fn first_problem(answer: &Result<OwnerAnswer>) -> Option<Problem> {
    let failed: &[Failure] = match answer {
        Err(problem) => return Some(problem.clone()),
        Ok(OwnerAnswer::Approve(approved) | OwnerAnswer::ApproveAll(approved)) => &approved.failed,
        Ok(OwnerAnswer::RestoreAll(report)) => &report.failed,
        Ok(_) => &[],
    };
    failed.first().map(|failure| failure.problem.clone())
}
