//! Works out which folders and messages a scope shows. A reader keeps the outcome until the shadow changes.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::kept::KeptBySet;
use super::owner::Evidence;
use super::scope::{AccountScope, Scope};
use super::senders::exchanged_with_hidden_senders;
use super::threads::Threads;
use crate::store::{
    Fingerprint, Folder, FolderSets, Spans, Stages, Stale, find_folder, folders_of, members, row, trash_folders,
};
use crate::text::Language;

/// Enough for a few assistants and the owner's window to take turns.
const KEPT_SIGHTS: usize = 6;
const KEPT_UNIONS: usize = 8;

/// What one scope shows of one state of the shadow. It leaves out [`Scope::since`], which moves with the clock.
pub(super) struct Sight {
    scope: Scope,
    pub folders: Vec<Folder>,
    pub hidden: RoaringBitmap,
    /// The mail in Drafts, which is a draft in a folder of all mail too.
    pub drafts: RoaringBitmap,
    pub owner_evidence: RefCell<Option<Evidence>>,
    /// The threads of whole folders.
    pub threads: KeptBySet<Threads>,
    pub stale: Stale,
    pub spans: Spans,
    /// The messages of each language, hidden ones too. They are loaded by the first search for a word.
    pub languages: OnceCell<Vec<(Language, RoaringBitmap)>>,
    /// The mail in Junk and Trash, which a folder of all mail does not show.
    discarded: RoaringBitmap,
    /// The latest answers of [`Sight::sets`], by the ids of the folders.
    unions: RefCell<Vec<(Vec<i64>, FolderSets)>>,
}

/// The sights that one connection has worked out since the shadow last changed, with the latest at the end.
#[derive(Default)]
pub(super) struct KeptSights {
    data_version: i64,
    sights: Vec<Sight>,
}

impl KeptSights {
    /// `db` is in a transaction, so the sight holds for all that is read in it.
    pub fn of(&mut self, db: &Connection, stages: &Stages, scope: &Scope) -> Result<&Sight> {
        // SQLite changes this number whenever another connection has written, in this process or in another.
        let data_version = db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        if data_version != self.data_version {
            *self = Self { data_version, sights: Vec::new() };
        }
        let sight = match self.sights.iter().position(|sight| sight.scope.is_same_but_for_since(scope)) {
            Some(kept) => self.sights.remove(kept),
            None => Sight::new(db, stages, scope)?,
        };
        if self.sights.len() == KEPT_SIGHTS {
            self.sights.remove(0);
        }
        self.sights.push(sight);
        Ok(&self.sights[self.sights.len() - 1])
    }
}

impl Sight {
    fn new(db: &Connection, stages: &Stages, scope: &Scope) -> Result<Self> {
        let mut sight = Self {
            scope: scope.clone(),
            folders: Vec::new(),
            hidden: RoaringBitmap::new(),
            drafts: RoaringBitmap::new(),
            owner_evidence: RefCell::default(),
            threads: KeptBySet::new(),
            stale: stages.stale(db)?,
            spans: Spans::load(db)?,
            languages: OnceCell::new(),
            discarded: RoaringBitmap::new(),
            unions: RefCell::default(),
        };
        let mut shadowed = Vec::new();
        for account in &scope.accounts {
            let folders = folders_of(db, &account.name)?;
            sight.add_account(db, account, &folders)?;
            shadowed.extend(folders);
        }
        if !scope.hidden_senders.is_empty() {
            sight.hidden |= exchanged_with_hidden_senders(db, scope, &shadowed)?;
        }
        Ok(sight)
    }

    /// Adds the account's visible folders, and hides its deleted mail.
    fn add_account(&mut self, db: &Connection, account: &AccountScope, folders: &[Folder]) -> Result<()> {
        let trash = trash_folders(folders, &account.trash_folders);
        self.hidden |= members(db, trash.iter().copied())?;
        for fingerprint in &account.deleted {
            if let Some(message) = message_with(db, &account.name, fingerprint)? {
                self.hidden.insert(message);
            }
        }
        if folders.iter().any(is_virtual) {
            self.discarded |= members(db, folders.iter().filter(|folder| folder.role.is_some_and(Role::is_discard)))?;
        }
        let with_role = |role| members(db, folders.iter().filter(|folder| folder.role == Some(role)));
        let drafts = with_role(Role::Drafts)?;
        if !drafts.is_empty() {
            self.drafts |= drafts - with_role(Role::Sent)?;
        }
        let ticked = account.ticked_folders.iter().flatten().filter_map(|name| find_folder(folders, name));
        let ticked = BTreeSet::from_iter(ticked.map(|folder| folder.id));
        for folder in folders {
            let is_ticked = account.ticked_folders.is_none() || ticked.contains(&folder.id);
            let is_granted = account.folders.as_ref().is_none_or(|names| names.contains(&folder.name));
            if folder.chosen && is_ticked && is_granted && !trash.iter().any(|own| own.id == folder.id) {
                self.folders.push(folder.clone());
            }
        }
        Ok(())
    }

    /// The addresses that the settings show to be the owner's, for one account or for all.
    pub fn own_addresses(&self, account: Option<&str>) -> impl Iterator<Item = &String> {
        let accounts = self.scope.accounts.iter().filter(move |own| account.is_none_or(|name| own.name == name));
        accounts.flat_map(|account| &account.own_addresses)
    }

    /// Whether a message that the server lists in `folder` counts as being there.
    pub fn counts_in(&self, folder: &Folder, message: u32) -> bool {
        !(is_virtual(folder) && self.discarded.contains(message))
    }

    /// The messages of these folders together, without the hidden ones.
    pub fn sets(&self, db: &Connection, folders: &[&Folder]) -> Result<FolderSets> {
        let ids = Vec::from_iter(folders.iter().map(|folder| folder.id));
        let mut unions = self.unions.borrow_mut();
        if let Some((_, kept)) = unions.iter().find(|(own, _)| *own == ids) {
            return Ok(kept.clone());
        }
        let mut all = FolderSets::default();
        for folder in folders {
            let mut sets = FolderSets::load(db, folder.id)?;
            if is_virtual(folder) {
                sets.remove(&self.discarded);
            }
            all.add(sets);
        }
        all.remove(&self.hidden);
        if unions.len() == KEPT_UNIONS {
            unions.remove(0);
        }
        unions.push((ids, all.clone()));
        Ok(all)
    }
}

fn is_virtual(folder: &Folder) -> bool {
    folder.role.is_some_and(Role::is_virtual)
}

pub(super) fn message_with(db: &Connection, account: &str, fingerprint: &Fingerprint) -> Result<Option<u32>> {
    let sql = "SELECT m.id FROM accounts a JOIN messages m ON account_id = a.id WHERE name = ? AND fingerprint = ?";
    row(db, sql, params![account, fingerprint], |row| row.get(0))
}
