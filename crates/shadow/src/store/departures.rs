//! Where messages were before they moved, so that a sync can recognise them at their new places.
//!
//! A departure is written in the transaction that takes the place away, and lasts until the account's pass ends. So
//! the order in which folders are listed does not matter, and nor does a kill.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::Shadow;
use super::backlog::{WantedPlace, fill_place, is_still_numbered};
use super::folders::Folder;
use super::links::link_key;
use super::redo::message_at;
use super::sets::Touched;
use super::sql::{execute, row, rows};
use crate::bitmap;

/// The departures `d` of the account that is named `?1`.
const OF_ACCOUNT: &str = "departures d CROSS JOIN messages m
                          ON m.id = d.message_id AND m.account_id = (SELECT id FROM accounts WHERE name = ?1)";

/// A stored message, and the place from which it may have come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub message: u32,
    pub mailbox_id: i64,
    pub uid: u32,
}

/// The messages that have left a place, and have no other that is not flagged as deleted.
pub struct Strays(RoaringBitmap);

impl Strays {
    pub fn count_new_since(&self, earlier: &Self) -> usize {
        self.0.difference_len(&earlier.0) as usize
    }
}

impl Shadow {
    pub fn strays(&self, account: &str) -> Result<Strays> {
        let sql = format!(
            "SELECT bitmap(m.id) FROM {OF_ACCOUNT}
             WHERE NOT EXISTS (SELECT 1 FROM places WHERE message_id = m.id AND NOT deleted)"
        );
        self.read(|db| bitmap::select(db, &sql, [account])).map(Strays)
    }

    /// The size and time of arrival of each message that may be on the move. That is none, unless `fewest` have left.
    /// Those that are still in the same mailboxes count too: the move may have gone on since those were listed.
    pub fn on_the_move(&self, account: &str, fewest: usize) -> Result<HashSet<(u32, i64)>> {
        self.read(|db| {
            let sql = format!("SELECT size, arrived FROM {OF_ACCOUNT}");
            let departed: Vec<(u32, i64)> = rows(db, &sql, [account], |row| row.try_into())?;
            if departed.len() < fewest {
                return Ok(HashSet::new());
            }
            let sql = format!(
                "SELECT size, arrived FROM places
                 WHERE folder_id IN (SELECT mailbox_id FROM {OF_ACCOUNT}) AND message_id IS NOT NULL"
            );
            let mut all: HashSet<(u32, i64)> = rows(db, &sql, [account], |row| row.try_into())?;
            all.extend(departed);
            Ok(all)
        })
    }

    /// For each new place, given with its Message-ID: the account's only message with that id, if it has or had a place
    /// with the same size and time of arrival.
    pub fn origins(&self, account: &str, places: &[(WantedPlace, String)]) -> Result<Vec<(WantedPlace, Origin)>> {
        self.read(|db| {
            let mut found = Vec::new();
            for (place, message_id) in places {
                if let Some(origin) = origin_of(db, account, place, message_id)? {
                    found.push((*place, origin));
                }
            }
            Ok(found)
        })
    }

    /// Puts stored messages at their new places, without a download. `run` is in the order of its UIDs. It does nothing
    /// and gives false unless the first and the last have been downloaded, and have proved to be the expected messages.
    pub fn fill_run(&self, mailbox: &Folder, run: &[(WantedPlace, Origin)]) -> Result<bool> {
        let [first, between @ .., last] = run else { return Ok(false) };
        self.write(|db| {
            if !is_still_numbered(db, mailbox)? {
                return Ok(false);
            }
            for (place, origin) in [first, last] {
                if message_at(db, mailbox, place.uid)?.map(|(message, _)| message) != Some(origin.message) {
                    return Ok(false);
                }
            }
            let mut touched = Touched::default();
            for (place, origin) in between {
                // One that has been erased meanwhile stays in the backlog.
                if row(db, "SELECT 1 FROM messages WHERE id = ?", [origin.message], |_| Ok(()))?.is_some() {
                    touched.add(fill_place(db, mailbox, place.uid, origin.message)?);
                }
            }
            touched.settle(db).map(|()| true)
        })
    }
}

fn origin_of(db: &Connection, account: &str, place: &WantedPlace, message_id: &str) -> Result<Option<Origin>> {
    let sql = "SELECT m.id FROM all_link_keys CROSS JOIN messages m ON m.id = message_id
               WHERE key = ? AND own AND account_id = (SELECT id FROM accounts WHERE name = ?) LIMIT 2";
    let owners: Vec<u32> = rows(db, sql, params![link_key(message_id), account], |row| row.get(0))?;
    let [message] = owners[..] else { return Ok(None) };
    let sql = "SELECT mailbox_id, uid FROM departures WHERE (message_id, size, arrived) = (?1, ?2, ?3)
               UNION ALL
               SELECT folder_id, uid FROM places INDEXED BY places_by_message
               WHERE message_id = ?1 AND size = ?2 AND arrived = ?3";
    row(db, sql, params![message, place.size, place.arrived], |row| {
        Ok(Origin { message, mailbox_id: row.get(0)?, uid: row.get(1)? })
    })
}

/// To be called before these places of a mailbox go.
pub(super) fn note_departures(db: &Connection, mailbox_id: i64, uids: RangeInclusive<u32>) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO departures
               SELECT message_id, folder_id, uid, size, arrived FROM places
               WHERE folder_id = (SELECT id FROM folders WHERE id = ? AND label_of IS NULL)
                     AND uid BETWEEN ? AND ? AND message_id IS NOT NULL";
    execute(db, sql, params![mailbox_id, uids.start(), uids.end()]).map(drop)
}

pub(super) fn forget_departures(db: &Connection, account: &str) -> Result<()> {
    execute(db, &format!("DELETE FROM departures WHERE message_id IN (SELECT m.id FROM {OF_ACCOUNT})"), [account])
        .map(drop)
}
