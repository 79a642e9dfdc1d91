//! News of work that outlasted the window that asked for it. The owner gets a notification, and the next window shows it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use postern_base::lock;
use postern_service::Problem;
use serde_json::{Value, json};
use tauri::{AppHandle, Manager};

use crate::{notices, window};

pub enum News {
    ApprovalFailed(Problem),
    RestoreFailed(Problem),
    /// The window was closed too late to stop a sign-in.
    AccountSaved,
}

#[derive(Default)]
pub struct Missed {
    windows_gone: AtomicU32,
    /// Each is a `Missed` of `ui/src/api.ts`.
    unseen: Mutex<Vec<Value>>,
}

impl Missed {
    pub fn note_window_gone(&self) {
        self.windows_gone.fetch_add(1, Ordering::SeqCst);
    }

    pub fn take(&self) -> Vec<Value> {
        std::mem::take(&mut lock(&self.unseen))
    }
}

/// Runs a command's `work`. If the owner can no longer see its answer, tells them what `news_of` finds in that.
pub async fn report<T>(app: &AppHandle, work: impl Future<Output = T>, news_of: impl FnOnce(&T) -> Option<News>) -> T {
    let missed = app.state::<Missed>();
    let gone_before = missed.windows_gone.load(Ordering::SeqCst);
    let answer = work.await;
    let Some(news) = news_of(&answer) else { return answer };
    let (title, fault) = match news {
        News::ApprovalFailed(problem) => ("outcome.approval_failed", Some(problem)),
        News::RestoreFailed(problem) => ("outcome.restore_failed", Some(problem)),
        News::AccountSaved => ("outcome.too_late", None),
    };
    if missed.windows_gone.load(Ordering::SeqCst) != gone_before {
        lock(&missed.unseen).push(json!({"title": title, "fault": fault}));
        window::notify_changed(app);
    }
    if !window::is_on_show(app) {
        notices::show_missed(app, title);
    }
    answer
}
