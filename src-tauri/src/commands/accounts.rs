//! Signing in to a mail account, which can be cancelled and may need the browser.

use postern_service::{AccountForm, CancellationToken, Code, Problem, SignInForm};
use tauri::{AppHandle, Manager, State, command};

use super::{Result, Runner};
use crate::missed::{self, News};
use crate::sign_ins::SignIns;

/// False, with nothing saved, if the attempt is cancelled in time.
#[command]
pub async fn save_account(app: AppHandle, runner: Runner<'_>, form: AccountForm, attempt: String) -> Result<bool> {
    let owner = runner.owner().await?;
    cancellable(&app, &attempt, async |cancel| owner.save_account(form, cancel).await).await
}

/// Sends the owner to their provider in the system's browser. The answer is as for [`save_account`].
#[command]
pub async fn sign_in(app: AppHandle, runner: Runner<'_>, form: SignInForm, attempt: String) -> Result<bool> {
    let owner = runner.owner().await?;
    let in_browser = async |cancel: CancellationToken| {
        let pending = owner.begin_sign_in(form).await?;
        if !cancel.is_cancelled() {
            open_page(pending.url().into()).await?;
        }
        pending.finish(cancel).await
    };
    cancellable(&app, &attempt, in_browser).await
}

#[command]
pub fn cancel_sign_in(sign_ins: State<'_, SignIns>, attempt: String) {
    sign_ins.cancel(&attempt);
}

async fn cancellable(
    app: &AppHandle,
    attempt: &str,
    save: impl AsyncFnOnce(CancellationToken) -> Result<bool>,
) -> Result<bool> {
    let sign_ins = app.state::<SignIns>();
    let cancel = sign_ins.begin(attempt);
    let too_late = |saved: &Result<bool>| (*saved == Ok(true) && cancel.is_cancelled()).then_some(News::AccountSaved);
    let saved = missed::report(app, save(cancel.clone()), too_late).await;
    sign_ins.end(attempt);
    saved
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
