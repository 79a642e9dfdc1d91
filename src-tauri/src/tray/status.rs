//! What the tray says about the accounts and the assistants.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use postern_service::{AccountView, Code, Overview, SyncState};

use crate::words::{say, say_problem};

/// What the icon shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Idle,
    Syncing,
    Paused,
    Waiting,
    Trouble,
}

pub struct TrayStatus {
    pub look: Look,
    pub lines: Vec<String>,
    pub paused: bool,
    pub waiting: bool,
}

impl TrayStatus {
    pub fn starting() -> Self {
        Self::plain(Look::Syncing, say("tray.starting", &[]))
    }

    pub fn failed() -> Self {
        Self::plain(Look::Trouble, say("app.failed", &[]))
    }

    pub fn trouble(code: Code) -> Self {
        Self::plain(Look::Trouble, say_problem(code))
    }

    fn plain(look: Look, line: String) -> Self {
        Self { look, lines: vec![line], paused: false, waiting: false }
    }

    pub fn of(overview: &Overview) -> Self {
        let &Overview { ref accounts, paused, waiting, .. } = overview;
        let look = match accounts.iter().map(|account| account.state).max() {
            Some(SyncState::Trouble) => Look::Trouble,
            _ if waiting > 0 => Look::Waiting,
            _ if paused => Look::Paused,
            Some(SyncState::Syncing) => Look::Syncing,
            _ => Look::Idle,
        };
        let mut lines: Vec<_> = accounts.iter().map(line).collect();
        if accounts.is_empty() {
            lines.push(say("tray.no_accounts", &[]));
        }
        if paused {
            lines.push(say("pause.paused", &[]));
        }
        Self { look, lines, paused, waiting: waiting > 0 }
    }
}

fn line(account: &AccountView) -> String {
    let name = ("account", account.username.as_str());
    if let Some(fault) = &account.fault {
        return say("tray.trouble", &[("problem", &say_problem(fault.code)), name]);
    }
    let (done, total) = (u64::from(account.synced) + u64::from(account.unreadable), u64::from(account.total));
    match (account.state, account.last_sync.as_deref().and_then(local_time)) {
        (SyncState::Idle, Some(when)) => say("tray.idle", &[("when", &when), name]),
        _ if done < total => say("tray.syncing", &[("percent", &(done * 100 / total).to_string()), name]),
        _ => say("tray.checking", &[name]),
    }
}

/// The time of day and not "5 minutes ago", which would need a timer in an app that should be at rest.
fn local_time(time: &str) -> Option<String> {
    let time = time.parse::<Timestamp>().ok()?.to_zoned_datetime(TimeZone::system());
    Some(time.strftime(&say("tray.time_format", &[])).to_string())
}
