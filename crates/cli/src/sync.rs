//! `postern sync`: one pass over every account, with a progress bar on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use postern_service::{Config, Overview, OwnerCall, Problem, Result, Session};

use crate::print;

pub async fn sync(session: &Session, config: &Config) -> Result<()> {
    if let Session::Own(_) = session {
        config.check_variables()?;
    }
    let bar = ProgressBar::new(0);
    if let Ok(style) = ProgressStyle::with_template("Syncing {wide_bar} {human_pos} of {human_len} messages") {
        bar.set_style(style);
    }
    let synced = tokio::select! {
        synced = session.call::<Overview>(OwnerCall::Sync {}) => synced,
        problem = show_progress(session, &bar), if !bar.is_hidden() => Err(problem),
    };
    bar.finish_and_clear();
    let accounts = synced?.accounts;
    print(&accounts);
    let faults: Vec<_> = accounts.into_iter().filter_map(|account| Some((account.id, account.fault?))).collect();
    let Some((_, first)) = faults.first() else { return Ok(()) };
    let messages: Vec<_> = faults.iter().map(|(id, fault)| format!("{id}: {fault}")).collect();
    Err(Problem::new(first.code, messages.join("\npostern: ")))
}

/// Returns only if the service cannot be asked.
async fn show_progress(session: &Session, bar: &ProgressBar) -> Problem {
    loop {
        let accounts = match session.call::<Overview>(OwnerCall::Overview {}).await {
            Ok(overview) => overview.accounts,
            Err(problem) => return problem,
        };
        bar.set_length(accounts.iter().map(|account| u64::from(account.total)).sum());
        bar.set_position(accounts.iter().map(|account| u64::from(account.synced)).sum());
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}
