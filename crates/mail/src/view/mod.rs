//! The shadow as one caller may see it.
//!
//! This is the one place that decides what is visible. A [`View`] holds only the folders in its [`Scope`], and every
//! set of messages starts from [`View::sets`], which has the hidden ones taken out. So search, counts, threads and ids
//! all hide the same mail, and hidden mail answers exactly as missing mail does.

mod count;
mod dates;
mod search;
mod senders;
mod tallies;
mod thread;
mod words;

use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

pub use count::{Backlog, FolderCount, GroupBy};
pub use search::{Filter, Hits, Order};
pub use tallies::GroupCount;

use crate::imap::Role;
use crate::shadow::{FolderSets, account_state, folders_of, locate, read_body, read_head, row, rows, trash_folders};
use crate::{AccountState, Error, Fingerprint, Folder, Head, Located, Result, Shadow, find_folder};

#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub accounts: Vec<AccountScope>,
    /// Mail dated before this is hidden.
    pub since: Option<i64>,
    /// Addresses, and domains with their subdomains. What the owner wrote to them is hidden too.
    pub hidden_senders: Vec<String>,
    /// Whether one-time codes and sign-in links can be read and searched for.
    pub secrets: bool,
}

#[derive(Debug, Clone, Default)]
pub struct AccountScope {
    pub name: String,
    /// The exact names of the only folders to show, or None for all.
    pub folders: Option<Vec<String>>,
    /// The folders that the owner has ticked, as the settings spell them. Empty for all.
    pub ticked_folders: Vec<String>,
    /// Addresses that are known to be the owner's. Those in the Sent folder count too.
    pub own_addresses: Vec<String>,
    /// These folders are hidden, and so is every other copy of the mail in them.
    pub trash_folders: Vec<String>,
    /// Mail that is hidden even before the shadow has seen it arrive in the trash.
    pub deleted: Vec<Fingerprint>,
}

pub struct View<'a> {
    db: &'a Connection,
    folders: Vec<Folder>,
    hidden: RoaringBitmap,
    /// The mail in Junk and Trash, which a folder of all mail does not show.
    discarded: RoaringBitmap,
    secrets: bool,
}

/// A message as a result shows it.
#[derive(Debug, Clone)]
pub struct Letter {
    pub id: String,
    pub account: String,
    pub folder: String,
    pub head: Head,
    pub date: i64,
    pub is_read: bool,
    pub is_replied: bool,
    /// Whether any copy has a star, in whatever folder.
    pub is_flagged: bool,
    message: u32,
}

impl Shadow {
    /// Runs `work` on one consistent snapshot of what `scope` allows.
    pub fn view<T>(&self, scope: &Scope, work: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        self.read(|db| work(&View::new(db, scope)?))
    }
}

impl<'a> View<'a> {
    fn new(db: &'a Connection, scope: &Scope) -> Result<Self> {
        let (hidden, discarded) = Default::default();
        let mut view = Self { db, folders: Vec::new(), hidden, discarded, secrets: scope.secrets };
        let mut shadowed = Vec::new();
        for account in &scope.accounts {
            let folders = folders_of(db, &account.name)?;
            view.add_account(account, &folders)?;
            shadowed.extend(folders);
        }
        if !scope.hidden_senders.is_empty() {
            view.hidden |= view.exchanged_with_hidden_senders(scope, &shadowed)?;
        }
        if let Some(since) = scope.since {
            view.hidden |= view.dated_in(&view.sets(&view.folders(None))?.members, &(i64::MIN..=since - 1))?;
        }
        Ok(view)
    }

    /// Adds the account's visible folders, and hides its deleted mail.
    fn add_account(&mut self, account: &AccountScope, folders: &[Folder]) -> Result<()> {
        let trash = trash_folders(folders, &account.trash_folders);
        self.hidden |= members(self.db, trash.iter().copied())?;
        for fingerprint in &account.deleted {
            self.hidden.extend(message_with(self.db, &account.name, fingerprint)?);
        }
        if folders.iter().any(|folder| folder.role.is_some_and(Role::is_virtual)) {
            self.discarded |= members(self.db, folders.iter().filter(|f| f.role.is_some_and(Role::is_discard)))?;
        }
        let ticked: Vec<_> = account.ticked_folders.iter().filter_map(|name| find_folder(folders, name)).collect();
        for folder in folders {
            let is_ticked = account.ticked_folders.is_empty() || ticked.iter().any(|own| own.id == folder.id);
            let is_granted = account.folders.as_ref().is_none_or(|names| names.contains(&folder.name));
            if folder.chosen && is_ticked && is_granted && !trash.iter().any(|own| own.id == folder.id) {
                self.folders.push(folder.clone());
            }
        }
        Ok(())
    }

    /// Whether a message that the server lists in `folder` counts as being there.
    fn counts_in(&self, folder: &Folder, message: u32) -> bool {
        !(folder.role.is_some_and(Role::is_virtual) && self.discarded.contains(message))
    }

    /// The visible messages of these folders together.
    fn sets(&self, folders: &[&Folder]) -> Result<FolderSets> {
        let mut all = FolderSets::default();
        for folder in folders {
            let mut sets = FolderSets::load(self.db, folder.id)?;
            if folder.role.is_some_and(Role::is_virtual) {
                sets.remove(&self.discarded);
            }
            all.members |= sets.members;
            all.unread |= sets.unread;
            all.replied |= sets.replied;
            all.with_files |= sets.with_files;
        }
        all.remove(&self.hidden);
        Ok(all)
    }

    /// The visible folders, of one account or of all.
    pub fn folders(&self, account: Option<&str>) -> Vec<&Folder> {
        self.folders.iter().filter(|folder| account.is_none_or(|account| folder.account == account)).collect()
    }

    /// The folders that a search covers: each account's folder of that name, or else all but Junk and Trash.
    pub fn searched_folders(&self, account: Option<&str>, name: Option<&str>) -> Vec<&Folder> {
        let mut folders = self.folders(account);
        let Some(name) = name else {
            folders.retain(|folder| !folder.role.is_some_and(Role::is_discard));
            return folders;
        };
        folders
            .chunk_by(|a, b| a.account == b.account)
            .filter_map(|own| find_folder(own.iter().copied(), name))
            .collect()
    }

    pub fn account_state(&self, account: &str) -> Result<AccountState> {
        account_state(self.db, account)
    }

    /// The copy that `id` names, unless it is missing or hidden.
    pub fn locate(&self, id: &str) -> Result<Option<Located>> {
        let place = self.folders.iter().find_map(|folder| Some((folder, folder.uid_of(id)?)));
        let mail = place.map_or(Ok(None), |(folder, uid)| locate(self.db, folder, uid))?;
        Ok(mail.filter(|mail| !self.hidden.contains(mail.message) && self.counts_in(&mail.folder, mail.message)))
    }

    /// Whether any copy of this message is visible. None if the shadow has no copy, whether or not the server does.
    pub fn shows(&self, account: &str, fingerprint: &Fingerprint) -> Result<Option<bool>> {
        let Some(message) = message_with(self.db, account, fingerprint)? else { return Ok(None) };
        let places: Vec<i64> =
            rows(self.db, "SELECT folder_id FROM places WHERE message_id = ? AND NOT deleted", [message], |r| {
                r.get(0)
            })?;
        let is_in_sight =
            self.folders.iter().any(|folder| places.contains(&folder.id) && self.counts_in(folder, message));
        Ok(if self.hidden.contains(message) { Some(false) } else { (!places.is_empty()).then_some(is_in_sight) })
    }

    pub fn letter(&self, mail: &Located) -> Result<Letter> {
        Ok(Letter { id: mail.id.clone(), ..self.letter_in(&[&mail.folder], mail.message)? })
    }

    pub fn body(&self, letter: &Letter) -> Result<String> {
        read_body(self.db, letter.message, self.secrets)
    }

    /// A message under the id of its most telling copy among `folders`. It is unread while any of those copies is.
    fn letter_in(&self, folders: &[&Folder], message: u32) -> Result<Letter> {
        let sql = "SELECT folder_id, uid, seen, answered, flagged FROM places
                   WHERE message_id = ? AND NOT deleted ORDER BY folder_id, uid";
        let places: Vec<(i64, u32, bool, bool, bool)> = rows(self.db, sql, [message], |row| row.try_into())?;
        let folder_with = |id| folders.iter().find(|folder| folder.id == id && self.counts_in(folder, message));
        let copies: Vec<_> = places.iter().filter_map(|place| Some((folder_with(place.0)?, place))).collect();
        let rank = |role| match role {
            Some(Role::Inbox) => 0,
            Some(Role::Sent | Role::Drafts) => 1,
            None | Some(Role::Archive) => 2,
            Some(Role::All) => 3,
            Some(_) => 4,
        };
        let (folder, (_, uid, ..)) = copies.iter().min_by_key(|(folder, _)| rank(folder.role)).ok_or(Error::Gone)?;
        let (head, date) = read_head(self.db, message, self.secrets)?;
        Ok(Letter {
            id: folder.mail_id(*uid),
            account: folder.account.clone(),
            folder: folder.name.clone(),
            head,
            date,
            is_read: copies.iter().all(|(_, (_, _, seen, ..))| *seen),
            is_replied: copies.iter().any(|(_, (.., answered, _))| *answered),
            is_flagged: places.iter().any(|(.., flagged)| *flagged),
            message,
        })
    }
}

/// All the messages in these folders, hidden or not.
fn members<'f>(db: &Connection, folders: impl IntoIterator<Item = &'f Folder>) -> Result<RoaringBitmap> {
    let mut members = RoaringBitmap::new();
    for folder in folders {
        members |= FolderSets::load(db, folder.id)?.members;
    }
    Ok(members)
}

fn message_with(db: &Connection, account: &str, fingerprint: &Fingerprint) -> Result<Option<u32>> {
    let sql = "SELECT m.id FROM accounts a JOIN messages m ON account_id = a.id WHERE name = ? AND fingerprint = ?";
    row(db, sql, params![account, fingerprint], |row| row.get(0))
}
