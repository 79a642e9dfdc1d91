//! Brings the shadow up to date with one account.
//!
//! A pass lists the folders, surveys those that may have changed, and then works off the backlog, newest mail first.
//! What is stale comes after that: see `queue`. Every step commits by itself, so a pass can be cut anywhere and the
//! next one goes on from there.

mod attachments;
mod batches;
mod choosing;
mod derive;
mod fetch;
mod files;
mod filter;
mod link;
mod moves;
mod pass;
mod plan;
mod queue;
mod salvage;
mod store;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use postern_base::blocking;
use postern_imap::{Login, Reader};
use postern_mail_types::{Result, Role};
use postern_shadow::{Folder, FolderMark, Located, Shadow, find_folder};
use tokio::sync::{Mutex, MutexGuard, watch};

pub use self::derive::STAGES;
pub use self::files::{Asker, ListedFile};
pub use self::pass::Pass;

use self::fetch::Fetcher;
use self::link::Link;
use self::store::Purpose;

/// Gmail suspends IMAP past 2,500 MB a day. The rest is left for the owner's other mail programs.
const GMAIL_DAILY_MB: u32 = 2000;

pub struct Syncer {
    shadow: Shadow,
    settings: Settings,
    generations: Arc<dyn Generations>,
    progress: watch::Sender<()>,
    turn: Mutex<()>,
    /// Files that are asked for come one at a time, so that each is booked before the next is checked against the cap.
    downloading: Mutex<()>,
    /// The folders in which deleted mail was last seen. They are shadowed even if they are not ticked.
    holders: watch::Sender<Vec<FolderMark>>,
    /// By mailbox, the UIDs that the server would not describe. They are asked for apart from the others.
    suspects: Mutex<BTreeMap<i64, BTreeSet<u32>>>,
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub account: String,
    /// None for all.
    pub folders: Option<Vec<String>>,
    pub idle_folders: Vec<String>,
    /// The trash folder and the former ones, which are always shadowed.
    pub trash_folders: Vec<String>,
    pub daily_download_mb: Option<u32>,
}

/// Counts how often a folder has been renumbered. It is kept outside the shadow, so that ids outlast a rebuild.
pub trait Generations: Send + Sync {
    /// The generation of `folder` under `numbering`. With `renumbered`, it is a new one even if that is the last known.
    fn generation(&self, folder: &Folder, numbering: &str, renumbered: bool) -> Result<u32>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// After IDLE has reported a change: the idle folders, and those whose counts changed.
    Quick,
    /// Also flags on servers without CONDSTORE, and messages that failed before.
    Full,
}

/// How a pass ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ended {
    Done,
    /// Another pass must follow at once: this one made way for it, or saw mail leave that may be about to turn up.
    Interrupted,
    /// The day's downloads have reached their cap.
    Paused,
}

/// The right to list or move. A listing that began before a move would otherwise undo it in the shadow.
pub struct Turn<'a>(#[expect(dead_code, reason = "held for its lock")] MutexGuard<'a, ()>);

impl Syncer {
    /// `progress` is notified whenever the shadow has changed.
    pub fn new(
        shadow: Shadow,
        settings: Settings,
        generations: Arc<dyn Generations>,
        progress: watch::Sender<()>,
    ) -> Self {
        Self {
            shadow,
            settings,
            generations,
            progress,
            turn: Mutex::default(),
            downloading: Mutex::default(),
            holders: watch::Sender::default(),
            suspects: Mutex::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub async fn turn(&self) -> Turn<'_> {
        Turn(self.turn.lock().await)
    }

    /// Takes out of the shadow the copies that the server has just moved, in the same turn as their move.
    pub async fn vacate(&self, mut moved: Vec<Located>, _turn: &Turn<'_>) -> Result<()> {
        // A folder of all mail may keep the message. Its next listing tells.
        moved.retain(|mail| mail.folder.role != Some(Role::All));
        self.write(move |shadow| shadow.vacate(&moved)).await
    }

    /// Makes the shadow show each of these messages in the folder that the server has moved it to.
    pub async fn follow_moves(&self, login: &Login, reader: Reader, moved: &[(Located, Folder)]) -> Result<()> {
        let mut to_list = BTreeSet::new();
        for (mail, target) in moved {
            if target.chosen {
                to_list.insert(target.mailbox_id());
            }
            // On Gmail a move only changes labels, which a listing of All Mail shows.
            if mail.folder.role == Some(Role::All) || mail.folder.label_of.is_some() {
                to_list.insert(mail.folder.mailbox_id());
            }
        }
        let to_list: Vec<_> = self.folders().await?.into_iter().filter(|folder| to_list.contains(&folder.id)).collect();
        let mut link = Link::new(login, reader);
        for mailbox in &to_list {
            self.survey(&mut link, mailbox.id, &self.turn().await).await?;
        }
        Fetcher::new(self, link, Purpose::Missing).latest(to_list, moved.len()).await
    }

    /// Idles in a folder, calling `notify_changed` whenever it may have changed. It ends well only where there is nothing to
    /// wait for: a server without IDLE, or no such folder.
    pub async fn watch(&self, login: &Login, name: &str, notify_changed: impl Fn()) -> Result<()> {
        let folders = self.folders().await?;
        let Some(folder) = find_folder(&folders, name) else { return Ok(()) };
        let mut reader = Reader::connect(login).await?;
        if !reader.can_idle() {
            reader.log_out().await;
            return Ok(());
        }
        // Mail that came between the last pass and now would otherwise wait for the next poll.
        let cursor = reader.examine(&folder.wire_name).await?;
        let mut changed = match folder.label_of {
            // A label has the cursor of All Mail, with which it shares only the mod-sequence.
            Some(_) => cursor.mod_seq.is_none() || folder.cursor.and_then(|all| all.mod_seq) != cursor.mod_seq,
            None => folder.cursor != Some(cursor),
        };
        loop {
            if changed {
                notify_changed();
            }
            changed = reader.idle().await?;
        }
    }

    async fn folders(&self) -> Result<Vec<Folder>> {
        let account = self.settings.account.clone();
        self.read(move |shadow| shadow.folders(&account)).await
    }

    async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Shadow) -> Result<T> + Send + 'static) -> Result<T> {
        let shadow = self.shadow.clone();
        blocking(move || work(&shadow)).await
    }

    async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Shadow) -> Result<T> + Send + 'static) -> Result<T> {
        let result = self.read(work).await;
        self.progress.send_replace(());
        result
    }

    fn daily_cap(&self, is_gmail: bool) -> Option<u64> {
        self.settings.daily_download_mb.or(is_gmail.then_some(GMAIL_DAILY_MB)).map(|mb| u64::from(mb) * 1_000_000)
    }

    /// Books `bytes`, and returns the total of the last 24 hours.
    async fn count_download(&self, bytes: u64) -> Result<u64> {
        let account = self.settings.account.clone();
        self.read(move |shadow| shadow.count_download(&account, bytes)).await
    }
}
