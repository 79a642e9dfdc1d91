//! A report for the owner to paste where anyone can read it.
//!
//! It is made of codes and counts alone. Free text could hold an address, a folder's name or a server's reply, so no
//! message, id, path or log line is copied, and a host is named only by its well-known provider.

use postern_setup::Provider;
use serde_json::{Value, json};

use super::{settings, status};
use crate::{AccountView, AssistantView, OwnerApi, Problem, Result, blocking_on};

impl OwnerApi {
    pub async fn diagnostics(&self) -> Result<String> {
        let (overview, settings) =
            blocking_on(&self.parts, |parts| Ok((status::overview(parts)?, settings::settings(parts)?))).await?;
        let report = json!({
            "format": 1,
            "postern": env!("CARGO_PKG_VERSION"),
            "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            "time": crate::utc(postern_base::now()),
            "sync_interval_min": settings.sync_interval_min,
            "mail_bytes": settings.mail_bytes,
            "paused": overview.paused,
            "waiting": overview.waiting,
            "accounts": overview.accounts.iter().map(account).collect::<Value>(),
            "assistants": overview.assistants.iter().filter(|own| own.installed || own.grant.is_some()).map(assistant).collect::<Value>(),
        });
        Ok(format!("{report:#}\n"))
    }
}

fn account(account: &AccountView) -> Value {
    json!({
        "provider": Provider::of_host(&account.host).map(|provider| provider.name),
        "port": account.port,
        "security": account.security,
        "oauth": account.oauth,
        "pinned": account.pinned_certificate.is_some(),
        "chosen_folders": account.folders.as_ref().map(Vec::len),
        "has_trash_folder": account.trash_folder.is_some(),
        "state": account.state,
        "synced": account.synced,
        "total": account.total,
        "unreadable": account.unreadable,
        "last_sync": account.last_sync,
        "fault": code(&account.fault),
        "delete_blocked": code(&account.delete_blocked),
    })
}

fn assistant(view: &AssistantView) -> Value {
    json!({
        "assistant": view.assistant,
        "installed": view.installed,
        "connected": view.connected,
        "forum": view.forum,
        "may_delete": view.may_delete,
        "last_seen": view.last_seen,
        "fault": code(&view.fault),
    })
}

fn code(problem: &Option<Problem>) -> Value {
    json!(problem.as_ref().map(|problem| problem.code))
}
