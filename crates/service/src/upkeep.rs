//! What a running service does unasked, apart from syncing.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::parts::Parts;
use crate::{Result, blocking_on, heap};

/// A little longer than Tokio keeps an idle thread, and what that thread holds.
const QUIET: Duration = Duration::from_secs(12);

/// Starts the shadow again whenever it turns out to be damaged.
pub(crate) async fn repair(parts: Arc<Parts>) {
    loop {
        parts.shadow.damaged().await;
        rebuild(&parts).await.unwrap_or_else(|problem| tracing::error!("{problem}"));
        // A failing disk must not be rewritten in a loop.
        sleep(Duration::from_secs(60)).await;
    }
}

pub(crate) async fn rebuild(parts: &Arc<Parts>) -> Result<()> {
    tracing::warn!("the shadow is damaged, so it is set aside and synced again");
    let editor = parts.accounts.editor().await;
    parts.accounts.stop_all().await;
    let rebuilt = blocking_on(&parts.shadow, |shadow| Ok(shadow.rebuild()?)).await;
    // Whatever met the same damage meanwhile has been dealt with.
    _ = timeout(Duration::ZERO, parts.shadow.damaged()).await;
    rebuilt.and(editor.adopt((*parts.config.get()).clone()).await)
}

/// Lets go of what has had its time: old activity, unanswered requests, attachments of mail that a grant has outgrown, and
/// the senders of erased mail.
pub(crate) async fn tidy(parts: Arc<Parts>) {
    loop {
        let tidied = blocking_on(&parts, |parts| {
            parts.accounts.finish_erasing();
            parts.state.trim_journal()?;
            parts.state.trim_activity()?;
            parts.state.expire_requests()?;
            parts.publisher.update()?;
            parts.saved_files.withdraw()?;
            Ok(parts.shadow.trim_erased_senders()?)
        });
        tidied.await.unwrap_or_else(|problem| tracing::warn!("{problem}"));
        parts.changes.notify();
        sleep(Duration::from_secs(15 * 60)).await;
    }
}

/// Lets go of the files that assistants have stopped reading.
pub(crate) async fn release_files(parts: Arc<Parts>) {
    loop {
        parts.mail_tools.fetched_files.release_when_unused().await;
        postern_base::blocking(heap::trim).await;
    }
}

/// Gives memory back whenever a sync or a run of tool calls has ended.
pub(crate) async fn rest(parts: Arc<Parts>) {
    let mut changed = parts.changes.subscribe();
    while changed.changed().await.is_ok() {
        while timeout(QUIET, changed.changed()).await.is_ok() {}
        let rested = blocking_on(&parts, |parts| {
            parts.meaning.rest();
            parts.shadow.rest()?;
            postern_content::forget_patterns();
            heap::trim();
            Ok(())
        });
        rested.await.unwrap_or_else(|problem| tracing::warn!("{problem}"));
    }
}
