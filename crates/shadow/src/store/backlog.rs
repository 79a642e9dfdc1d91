//! The places whose message is yet to be fetched. They are stored, so a sync goes on where it stopped.

use std::collections::BTreeSet;

use postern_mail_types::Result;
use rusqlite::{Connection, params};

use super::Shadow;
use super::accounts::account_id;
use super::folders::Folder;
use super::messages::{NewMessage, insert_messages};
use super::places::IN_MAILBOX;
use super::sets::Touched;
use super::sql::{execute, row, rows};

/// A place on the server from which a message is to be fetched.
#[derive(Debug, Clone, Copy)]
pub struct WantedPlace {
    pub mailbox_id: i64,
    pub uid: u32,
    pub size: u32,
    pub arrived: i64,
    /// The date that the shadow has for it, if it has been fetched before.
    pub known_date: Option<i64>,
}

/// Whether fetching a message has been tried already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tried {
    Never,
    InVain,
}

/// The messages that came from one mailbox, and the UIDs that failed.
pub struct MailboxBatch<T> {
    pub mailbox: Folder,
    pub messages: Vec<T>,
    pub failed: Vec<u32>,
}

impl Shadow {
    /// The account's places with no message, but for the mailboxes in `skip`. Those that have failed least often come
    /// first, and among them the newest.
    pub fn backlog(&self, account: &str, tried: Tried, skip: &[i64], limit: u32) -> Result<Vec<WantedPlace>> {
        let failures = if tried == Tried::InVain { "failures > 0" } else { "failures = 0" };
        let condition = format!(
            "a.name = ? AND {failures} AND coalesce(f.label_of, f.id) NOT IN (SELECT value FROM json_each(?))
             ORDER BY failures, arrived DESC, uid DESC LIMIT ?"
        );
        self.wanted(&condition, params![account, serde_json::Value::from(skip).to_string(), limit])
    }

    /// The places with no message among those that came to a folder last.
    pub fn latest_backlog(&self, folder: &Folder, limit: u32) -> Result<Vec<WantedPlace>> {
        self.wanted("f.id = ?1 ORDER BY uid DESC LIMIT ?2", params![folder.id, limit])
    }

    fn wanted(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<WantedPlace>> {
        let sql = format!(
            "SELECT coalesce(f.label_of, f.id), uid, size, arrived
             FROM places INDEXED BY backlog CROSS JOIN folders f ON f.id = folder_id CROSS JOIN accounts a ON a.id = account_id
             WHERE message_id IS NULL AND chosen AND {condition}"
        );
        let mut wanted: Vec<WantedPlace> = self.read(|db| {
            rows(db, &sql, params, |row| {
                let (mailbox_id, uid, size, arrived) = row.try_into()?;
                Ok(WantedPlace { mailbox_id, uid, size, arrived, known_date: None })
            })
        })?;
        // On Gmail one message has a place under each of its labels.
        let mut seen = BTreeSet::new();
        wanted.retain(|place| seen.insert((place.mailbox_id, place.uid)));
        Ok(wanted)
    }

    /// Stores one account's messages at their places, and notes the UIDs that failed.
    pub fn fill(&self, batches: &[MailboxBatch<(u32, NewMessage)>]) -> Result<()> {
        self.write(|db| {
            let batches = still_numbered(db, batches)?;
            let Some(first) = batches.first() else { return Ok(()) };
            let account = account_id(db, &first.mailbox.account)?;
            let messages = batches.iter().flat_map(|batch| &batch.messages).map(|(_, new)| new);
            let mut ids = insert_messages(db, self.stages(), account, messages)?.into_iter();

            let mut touched = Touched::default();
            for MailboxBatch { mailbox, messages, failed } in batches {
                for ((uid, _), id) in messages.iter().zip(&mut ids) {
                    let places = fill_place(db, mailbox, *uid, id)?;
                    if places.is_empty() {
                        execute(db, "INSERT OR IGNORE INTO unplaced VALUES (?)", [id])?;
                    }
                    touched.add(places);
                }
                note_failures(db, mailbox, failed)?;
            }
            touched.settle(db)
        })
    }
}

/// Puts a message at a UID that has none yet. Gives it with each folder that now has it there.
pub(super) fn fill_place(db: &Connection, mailbox: &Folder, uid: u32, message: u32) -> Result<Vec<(i64, Option<u32>)>> {
    // One statement with RETURNING would make a temporary table for each message.
    let sql = "SELECT id FROM folders CROSS JOIN places ON folder_id = id AND uid = ?2 WHERE label_of = ?1";
    let labels: Vec<i64> = rows(db, sql, params![mailbox.id, uid], |row| row.get(0))?;
    let mut filled = Vec::new();
    for folder in [mailbox.id].into_iter().chain(labels) {
        // OR FAIL needs no undo log of its own. An error ends the whole transaction in any case.
        let sql = "UPDATE OR FAIL places SET message_id = ?, failures = 0
                   WHERE folder_id = ? AND uid = ? AND message_id IS NULL";
        if execute(db, sql, params![message, folder, uid])? > 0 {
            filled.push((folder, Some(message)));
        }
    }
    Ok(filled)
}

/// The batches whose mailbox has not been renumbered since they were asked for. The UIDs of the others mean nothing.
pub(super) fn still_numbered<'a, T>(
    db: &Connection,
    batches: &'a [MailboxBatch<T>],
) -> Result<Vec<&'a MailboxBatch<T>>> {
    let mut current = Vec::new();
    for batch in batches {
        if is_still_numbered(db, &batch.mailbox)? {
            current.push(batch);
        }
    }
    Ok(current)
}

pub(super) fn is_still_numbered(db: &Connection, mailbox: &Folder) -> Result<bool> {
    let generation = row(db, "SELECT generation FROM folders WHERE id = ?", [mailbox.id], |row| row.get(0))?;
    Ok(generation == Some(mailbox.generation))
}

pub(super) fn note_failures(db: &Connection, mailbox: &Folder, uids: &[u32]) -> Result<()> {
    for uid in uids {
        let sql = format!("UPDATE places SET failures = failures + 1 WHERE {IN_MAILBOX} AND uid = ?2");
        execute(db, &sql, params![mailbox.id, uid])?;
    }
    Ok(())
}
