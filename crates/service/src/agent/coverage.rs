//! Says when an answer may be incomplete, so that "no results" never silently means "not synced yet".

use postern_base::now;
use postern_mail::{Folder, Shadow, View, find_folder};

use super::render::fitting;
use super::results::Gap;
use crate::account::SyncStatus;
use crate::config::AccountConfig;
use crate::meaning::Understanding;
use crate::{Result, clip, utc};

const BUDGET: usize = 4000;

/// What is known about an account outside the shadow.
pub(crate) struct AccountFacts {
    pub id: String,
    pub username: String,
    /// None where no service in this process syncs it.
    pub status: Option<SyncStatus>,
    /// Folders that the settings ask for and the server does not have.
    pub missing_folders: Vec<String>,
}

impl AccountFacts {
    /// The folders that a grant is limited to take the place of those in the settings.
    pub fn new(
        shadow: &Shadow,
        config: &AccountConfig,
        granted: Option<&Vec<String>>,
        status: Option<SyncStatus>,
    ) -> Result<Self> {
        let mut missing_folders = granted.or(config.folders.as_ref()).cloned().unwrap_or_default();
        if !missing_folders.is_empty() {
            let folders = shadow.folders(&config.id)?;
            // A grant's names are exact.
            let exists =
                |name: &str| find_folder(&folders, name).is_some_and(|own| granted.is_none() || own.name == name);
            missing_folders.retain(|name| !folders.is_empty() && !exists(name));
        }
        Ok(Self { id: config.id.clone(), username: config.username.clone(), status, missing_folders })
    }

    /// What is wrong with single folders among `folders`, in one sentence.
    pub fn folder_trouble(&self, folders: &[&Folder]) -> Option<String> {
        let faulty = folders.iter().find_map(|folder| {
            // A server's own words may end in a full stop.
            let fault = folder.fault.as_ref()?.trim_end_matches('.');
            Some(format!("Folder {} could not be read: {fault}.", folder.name))
        });
        let missing = || {
            format!(
                "The server has no folder {}, which the settings name. It may have been renamed.",
                self.missing_folders.join(", ")
            )
        };
        faulty.or_else(|| (!self.missing_folders.is_empty()).then(missing))
    }
}

/// The gaps in `searched`, for each of `accounts`. `interval` is the seconds between polls.
pub(super) fn coverage(
    view: &View<'_>,
    accounts: &[&AccountFacts],
    searched: &[&Folder],
    interval: i64,
) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    for account in accounts {
        let mut gap = |state: &'static str, messages: Option<u32>, note: String| {
            gaps.push(Gap { account_id: account.id.clone(), state, note: clip(&note, 400), messages });
        };
        let folders: Vec<_> = searched.iter().filter(|folder| folder.account == account.id).copied().collect();
        let (state, backlog) = (view.account_state(&account.id)?, view.backlog(&folders)?);
        let status = account.status.clone().unwrap_or_default();
        // After the clock has been put back, a sync that is dated in the future may be of any age.
        let age = state.last_sync.map(|time| (now() - time).abs());
        let since = state
            .last_sync
            .map_or("It has never finished a sync.".into(), |time| format!("It last synced at {}.", utc(time)));

        if let Some(fault) = &status.fault {
            gap("stale", None, format!("This account is not syncing. {since} {fault}"));
        } else if age.is_some_and(|age| age > 2 * interval + 300 || status.syncing && !status.has_listed && age > 60) {
            gap(if status.syncing { "syncing" } else { "stale" }, None, format!("Newer mail may be missing. {since}"));
        }
        let unlisted =
            state.can_move.is_none() || folders.iter().any(|folder| !folder.is_listed() && folder.fault.is_none());
        if backlog.waiting > 0 && status.capped {
            let note = "The daily download cap is reached. Older mail comes over the next days.";
            gap("paused", Some(backlog.waiting), note.into());
        } else if backlog.waiting > 0 || unlisted && status.fault.is_none() {
            let note = "Some mail has not been fetched yet. The newest comes first.";
            gap("syncing", Some(backlog.waiting).filter(|_| !unlisted), note.into());
        }
        if backlog.stale > 0 {
            let note = "Postern is bringing older mail up to date after an upgrade, newest first. That mail can be \
                        searched and read, but a search may miss details that only the new release finds.";
            gap("updating", Some(backlog.stale), note.into());
        }
        if backlog.attachments > 0 {
            let cause = if status.capped { "The daily download cap is reached." } else { "The newest come first." };
            let note = format!(
                "The text inside some messages' attachments cannot be searched yet. {cause} read_attachment can fetch \
                 one from the server."
            );
            gap("attachments", Some(backlog.attachments), note);
        }
        if backlog.failed > 0 {
            gap(
                "unreadable",
                Some(backlog.failed),
                "Some messages could not be fetched or read. Postern tries again.".into(),
            );
        }
        if let Some(trouble) = account.folder_trouble(&folders) {
            gap("unreadable", None, trouble);
        }
        if let Some(folder) = folders.iter().find(|folder| folder.windowed) {
            let note = format!(
                "The provider shows only the newest messages of {}, so older ones may be missing.",
                folder.name
            );
            gap("window", None, note);
        }
    }
    gaps.truncate(fitting(&gaps, BUDGET));
    Ok(gaps)
}

/// Adds the mail in `searched` that a question is matched with by its words alone, though the owner has asked for more.
pub(super) fn add_meaning_gaps(
    gaps: &mut Vec<Gap>,
    view: &View<'_>,
    searched: &[&Folder],
    understanding: &Understanding,
) -> Result<()> {
    let note = match understanding {
        Understanding::Off => return Ok(()),
        Understanding::Unavailable => {
            "Search by meaning is switched on, but its model is not ready. Mail is found only by its words, so try \
             other words too."
        }
        Understanding::Understood(_) => {
            "Some mail is not yet prepared for search by meaning. The newest comes first, and the work pauses on \
             battery. That mail is found only by its words."
        }
    };
    for folders in searched.chunk_by(|a, b| a.account == b.account) {
        let messages = view.awaiting_vectors(folders, understanding.vector())?;
        if messages > 0 {
            let account_id = folders[0].account.clone();
            gaps.push(Gap { account_id, state: "embedding", note: note.into(), messages: Some(messages) });
        }
    }
    gaps.truncate(fitting(gaps, BUDGET));
    Ok(())
}
