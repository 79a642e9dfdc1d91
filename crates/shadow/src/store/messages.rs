//! Adds, replaces and erases messages, with all that is stored about them but their places.

use std::ops::RangeInclusive;

use postern_mail_types::{Result, short_hash};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::columns::Column;
use super::dates::set_dates;
use super::documents::{Document, Packed, Words, insert_documents, insert_words, replace_documents, replace_words};
use super::erased_senders::remember_senders;
use super::index::Index;
use super::links::{link_key, set_links};
use super::marks::Mark;
use super::recent::merge_recent_rows;
use super::sql::{execute, row};
use super::stages::{Stage, Stages};
use crate::text::fold;

/// What makes two copies the same message: their bytes, or on Gmail its id. Message-ID can be missing or shared.
pub type Fingerprint = [u8; 16];

/// All that has been worked out from a downloaded message.
pub struct Derived {
    pub fingerprint: Fingerprint,
    /// A digest of its header, which shows whether a UID on the server still means this message.
    pub stamp: i64,
    pub date: i64,
    /// The addresses in its From field.
    pub from: Vec<String>,
    /// The ids by which other messages refer to it, and those by which it refers to others.
    pub own_ids: Vec<String>,
    pub references: Vec<String>,
    /// Whether it has attachments whose text the queue is to fetch.
    pub has_documents: bool,
    /// The UID of each event in its invitations, with the times that it bears on.
    pub events: Vec<(String, RangeInclusive<i64>)>,
    pub document: Document,
}

/// A message made ready for storing, so that the slow work is done outside the transaction.
pub struct NewMessage {
    fingerprint: Fingerprint,
    pub(super) stamp: i64,
    date: u32,
    has_files: bool,
    is_bulk: bool,
    is_auto_reply: bool,
    is_scheduling: bool,
    has_documents: bool,
    sender_keys: Vec<String>,
    folded_sender: String,
    folded_recipients: String,
    address: String,
    /// The hash of each Message-ID that it names, and whether that is its own.
    links: Vec<(i64, bool)>,
    /// With the hash of each UID.
    events: Vec<(i64, RangeInclusive<i64>)>,
    packed: Packed,
    words: Words,
}

impl NewMessage {
    pub fn new(derived: &Derived) -> Result<Self> {
        let head = &derived.document.head;
        let link = |id: &String, own| (link_key(id), own);
        let own = derived.own_ids.iter().map(|id| link(id, true));
        let references = derived.references.iter().filter(|id| !derived.own_ids.contains(id));
        Ok(Self {
            fingerprint: derived.fingerprint,
            stamp: derived.stamp,
            date: u32::try_from(derived.date).map_err(std::io::Error::other)?,
            has_files: !head.attachments.is_empty(),
            is_bulk: head.is_bulk,
            is_auto_reply: head.is_auto_reply,
            is_scheduling: head.is_scheduling(),
            has_documents: derived.has_documents,
            sender_keys: derived.from.iter().map(|address| sender_key(address)).collect(),
            folded_sender: fold(&head.sender),
            folded_recipients: fold(&head.recipients()),
            address: derived.from.first().map(|address| address.to_lowercase()).unwrap_or_default(),
            links: own.chain(references.map(|id| link(id, false))).collect(),
            events: derived
                .events
                .iter()
                .map(|(uid, span)| (short_hash(&blake3::hash(uid.as_bytes())), span.clone()))
                .collect(),
            packed: derived.document.pack()?,
            words: derived.document.words(),
        })
    }
}

/// An address as `senders` holds it. For a bare domain, it is what all the keys in and under that domain start with.
pub(crate) fn sender_key(address: &str) -> String {
    let address = address.to_lowercase();
    let (local, domain) = address.rsplit_once('@').unwrap_or(("", &address));
    let domain = idna::domain_to_ascii(domain).unwrap_or_else(|_| domain.into());
    let domain: String = domain.rsplit('.').filter(|label| !label.is_empty()).flat_map(|label| [label, "."]).collect();
    // The closing + makes the key of bob a prefix of that of bob+news, and not of that of bobby.
    if local.is_empty() { domain } else { format!("{domain}@{local}+") }
}

/// Stores those messages that the account does not have already, and returns the ids of all.
pub(super) fn insert_messages<'a>(
    db: &Connection,
    stages: &Stages,
    account: i64,
    messages: impl Iterator<Item = &'a NewMessage>,
) -> Result<Vec<u32>> {
    let (mut ids, mut added) = (Vec::new(), Vec::new());
    for new in messages {
        let sql = "SELECT id FROM messages WHERE account_id = ? AND fingerprint = ?";
        if let Some(known) = row(db, sql, params![account, new.fingerprint], |row| row.get(0))? {
            ids.push(known);
            continue;
        }
        execute(db, "INSERT INTO messages VALUES (NULL, ?, ?, ?)", params![account, new.fingerprint, new.has_files])?;
        let id = u32::try_from(db.last_insert_rowid()).map_err(std::io::Error::other)?;
        ids.push(id);
        added.push((id, new));
    }
    insert_documents(db, &Vec::from_iter(added.iter().map(|(id, new)| (*id, new.stamp, &new.packed))))?;
    insert_header_fields(db, &added)?;
    record_versions(db, stages, &added)?;
    insert_words(db, &Vec::from_iter(added.iter().map(|(id, new)| (*id, &new.words))))?;
    Ok(ids)
}

/// Stores what a new download of each of these messages gave. They keep their ids and fingerprints, by which the
/// trash journal, waiting requests and saved files know them.
pub(super) fn replace_messages(db: &Connection, stages: &Stages, messages: &[(u32, &NewMessage)]) -> Result<()> {
    for (id, new) in messages {
        execute(db, "UPDATE messages SET has_files = ? WHERE id = ?", params![new.has_files, id])?;
        execute(db, "DELETE FROM senders WHERE message_id = ?", [id])?;
        execute(db, "DELETE FROM recent_senders WHERE message_id = ?", [id])?;
        execute(db, "DELETE FROM events WHERE message_id = ?", [id])?;
    }
    replace_documents(db, &Vec::from_iter(messages.iter().map(|(id, new)| (*id, &new.packed))))?;
    insert_header_fields(db, messages)?;
    Stage::Extraction.forget(db, &messages.iter().map(|(id, _)| *id).collect())?;
    record_versions(db, stages, messages)?;
    replace_words(db, messages.iter().map(|(id, new)| (*id, &new.words)).collect())
}

pub(super) fn erase_messages(db: &Connection, ids: &[u32]) -> Result<()> {
    let erased = RoaringBitmap::from_iter(ids);
    remember_senders(db, &erased)?;
    for id in ids {
        // The rows that refer to it go with it.
        execute(db, "DELETE FROM messages WHERE id = ?", [id])?;
    }
    Index::Filtered.remove(db, ids)?;
    set_dates(db, ids.iter().map(|id| (*id, 0)))?;
    set_links(db, ids.iter().map(|id| (*id, &[][..])))?;
    for mark in Mark::all() {
        mark.set(db, ids.iter().map(|id| (*id, false)))?;
    }
    for column in Column::ALL {
        column.set(db, ids.iter().map(|id| (*id, "")))?;
    }
    for stage in Stage::ALL {
        stage.forget(db, &erased)?;
    }
    Ok(())
}

/// Records that today's stages have made these messages' documents, and that their attachments' text is to come.
fn record_versions(db: &Connection, stages: &Stages, messages: &[(u32, &NewMessage)]) -> Result<()> {
    stages.record(db, &Stage::OF_BODY, &messages.iter().map(|(id, _)| *id).collect())?;
    let with_documents = messages.iter().filter(|(_, new)| new.has_documents);
    Stage::Extraction.mark_missing(db, &with_documents.map(|(id, _)| *id).collect())
}

/// Stores what threads, filters and hidden senders go by.
fn insert_header_fields(db: &Connection, messages: &[(u32, &NewMessage)]) -> Result<()> {
    for (id, new) in messages {
        for (key, span) in &new.events {
            let sql = "INSERT INTO events VALUES (?1, ?2, ?3, ?4)
                       ON CONFLICT DO UPDATE SET first = min(first, ?3), last = max(last, ?4)";
            execute(db, sql, params![id, key, span.start(), span.end()])?;
        }
        for key in &new.sender_keys {
            execute(db, "INSERT OR IGNORE INTO recent_senders VALUES (?, ?)", params![id, key])?;
        }
    }
    merge_recent_rows(db, "senders")?;
    set_dates(db, messages.iter().map(|(id, new)| (*id, new.date)))?;
    set_links(db, messages.iter().map(|(id, new)| (*id, &*new.links)))?;
    Mark::Bulk.set(db, messages.iter().map(|(id, new)| (*id, new.is_bulk)))?;
    Mark::AutoReply.set(db, messages.iter().map(|(id, new)| (*id, new.is_auto_reply)))?;
    Mark::Scheduling.set(db, messages.iter().map(|(id, new)| (*id, new.is_scheduling)))?;
    Column::Sender.set(db, messages.iter().map(|(id, new)| (*id, &*new.folded_sender)))?;
    Column::Recipients.set(db, messages.iter().map(|(id, new)| (*id, &*new.folded_recipients)))?;
    Column::Address.set(db, messages.iter().map(|(id, new)| (*id, &*new.address)))
}
