//! A message's content as the shadow stores and indexes it.

use std::mem::replace;

use postern_content::Address;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::columns::{Fields, date_of, set_fields};
use super::originals::{Original, original_body, original_subject};
use super::packing::{pack, unpack};
use super::{execute, row};
use crate::imap::{Download, stamp};
use crate::text::{fold, index_text};
use crate::{Error, Result, short_hash};

const DAY: i64 = 86_400;
/// 1980. Earlier dates come from clocks that were never set.
const EARLIEST: i64 = 315_532_800;

/// What makes two copies the same message: their bytes, or on Gmail its id. Message-ID can be missing or shared.
pub type Fingerprint = [u8; 16];

/// All of a message but its body.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    pub subject: String,
    pub sender: String,
    pub to: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cc: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub bcc: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Whether text that a person would not see was taken out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden_removed: bool,
    /// Whether markers stand in the place of sign-in secrets.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secrets_withheld: bool,
    /// Whether the end of a huge text stayed on the server.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub filename: String,
    pub content_type: String,
    pub size_bytes: u64,
}

/// A message made ready for storing, so that the slow work is done outside the transaction.
pub(crate) struct NewMessage {
    fingerprint: Fingerprint,
    stamp: i64,
    has_files: bool,
    senders: Vec<String>,
    fields: Fields,
    /// Subject, body and the rest.
    words: [String; 3],
    head: String,
    body: Vec<u8>,
    /// Each key, and whether it is the message's own.
    links: Vec<(i64, bool)>,
    original: Option<Original>,
}

impl NewMessage {
    pub fn new(download: &Download, arrived: i64, now: i64) -> Result<Self> {
        let mut message = postern_content::parse(&download.raw);
        let original = postern_content::withhold_secrets(&message.subject, &message.body)
            .map(|text| (replace(&mut message.subject, text.subject), replace(&mut message.body, text.body)));
        let list = |addresses: &[Address]| addresses.iter().map(Address::to_string).collect::<Vec<_>>().join(", ");
        let attachments = message.attachments.into_iter().map(|attachment| {
            let omitted = download.omitted.iter().find(|(offset, _)| *offset == attachment.offset);
            let size_bytes = omitted.map_or(attachment.size_bytes, |(_, size)| *size);
            Attachment { filename: attachment.filename, content_type: attachment.content_type, size_bytes }
        });
        let head = Head {
            subject: message.subject,
            sender: list(&message.from),
            to: list(&message.to),
            cc: list(&message.cc),
            bcc: list(&message.bcc),
            attachments: attachments.collect(),
            hidden_removed: message.hidden_removed,
            secrets_withheld: original.is_some(),
            cut: download.cut,
        };
        let recipients = [&*head.to, &head.cc, &head.bcc].join("\n").trim_end().to_owned();
        let files: Vec<_> = head.attachments.iter().map(|attachment| attachment.filename.as_str()).collect();
        let link = |id: &String, own| (short_hash(&blake3::hash(id.as_bytes())), own);
        let own = message.message_id.iter().map(|id| link(id, true));
        let address = message.from.first().map(|from| address_of(from).to_lowercase()).unwrap_or_default();
        let other_words = index_text(&format!("{} {recipients} {}", head.sender, files.join(" ")));
        Ok(Self {
            original: original.map(|(subject, body)| Original::new(subject, &body, &other_words)).transpose()?,
            fingerprint: fingerprint(download),
            stamp: stamp(&download.raw),
            has_files: !files.is_empty(),
            senders: message.from.iter().map(|from| sender_key(address_of(from))).collect(),
            fields: Fields {
                date: u32::try_from(believable_date(message.date, arrived, now)).map_err(std::io::Error::other)?,
                texts: [fold(&head.sender), fold(&head.subject), fold(&recipients), address],
            },
            words: [index_text(&head.subject), index_text(&message.body), other_words],
            head: serde_json::to_string(&head).map_err(std::io::Error::from)?,
            body: pack(&message.body)?,
            links: own.chain(message.references.iter().map(|id| link(id, false))).collect(),
        })
    }
}

fn fingerprint(download: &Download) -> Fingerprint {
    let mut hasher = blake3::Hasher::new();
    if let Some(id) = download.gmail_id {
        hasher.update(&id.to_le_bytes());
    } else {
        hasher.update(&download.raw);
        download.omitted.iter().for_each(|(_, size)| _ = hasher.update(&size.to_le_bytes()));
    }
    let hash = hasher.finalize();
    std::array::from_fn(|index| hash.as_bytes()[index])
}

/// Some mailers quote or encode the whole From field, which leaves the address in the name.
fn address_of(from: &Address) -> &str {
    let in_name = || from.name.split([' ', '<', '>', '(', ')', '"', '\'']).rfind(|word| word.contains('@'));
    if from.address.contains('@') { &from.address } else { in_name().unwrap_or(&from.address) }
}

/// An address as `senders` holds it. For a bare domain, it is what all the keys in and under that domain start with.
pub(crate) fn sender_key(address: &str) -> String {
    let address = address.to_lowercase();
    let (local, domain) = address.rsplit_once('@').unwrap_or(("", &address));
    let domain = idna::domain_to_ascii(domain).unwrap_or_else(|_| domain.into());
    let domain: String = domain.rsplit('.').filter(|label| !label.is_empty()).flat_map(|label| [label, "."]).collect();
    // Mail from bob+news is mail from bob.
    if local.is_empty() { domain } else { format!("{domain}@{local}+") }
}

/// The Date header, unless it is missing, from before mail existed, or well after the message arrived.
fn believable_date(date: Option<i64>, arrived: i64, now: i64) -> i64 {
    let arrived = if (EARLIEST..=now + DAY).contains(&arrived) { arrived } else { now };
    date.filter(|date| (EARLIEST..=arrived + 2 * DAY).contains(date)).unwrap_or(arrived)
}

/// Stores those messages that the account does not have already, and returns the ids of all.
pub(super) fn insert_messages<'a>(
    db: &Connection,
    account: i64,
    messages: impl Iterator<Item = &'a NewMessage>,
) -> Result<Vec<u32>> {
    let (mut ids, mut added) = (Vec::new(), Vec::new());
    for new in messages {
        let sql = "SELECT id FROM messages WHERE account_id = ? AND fingerprint = ?";
        let known = row(db, sql, params![account, new.fingerprint], |row| row.get(0))?;
        let id = known.map_or_else(|| insert_message(db, account, new), Ok)?;
        added.extend(known.is_none().then_some((id, new)));
        ids.push(id);
    }
    set_fields(db, added.iter().map(|(id, new)| (*id, &new.fields)))?;
    // FTS5 writes out what it holds in memory whenever another statement opens a savepoint, so these come together.
    for (id, NewMessage { words: [subject, body, other], .. }) in added {
        let sql = "INSERT INTO words (rowid, subject, body, other) VALUES (?, ?, ?, ?)";
        execute(db, sql, params![id, subject, body, other])?;
    }
    Ok(ids)
}

/// Erases messages, with all that is stored about them but their places.
pub(super) fn erase_messages(db: &Connection, ids: &[u32]) -> Result<()> {
    for sql in ["DELETE FROM messages WHERE id = ?", "DELETE FROM words WHERE rowid = ?"] {
        ids.iter().try_for_each(|id| execute(db, sql, [id]).map(drop))?;
    }
    execute(db, "UPDATE erasures SET in_index = in_index + ?1 WHERE ?1 > 0", [ids.len() as i64])?;
    let blank = Fields::default();
    set_fields(db, ids.iter().map(|id| (*id, &blank)))
}

fn insert_message(db: &Connection, account: i64, new: &NewMessage) -> Result<u32> {
    execute(db, "INSERT INTO messages VALUES (NULL, ?, ?, ?)", params![account, new.fingerprint, new.has_files])?;
    let id = u32::try_from(db.last_insert_rowid()).map_err(std::io::Error::other)?;
    execute(db, "INSERT INTO contents VALUES (?, ?, ?, ?)", params![id, new.stamp, new.head, new.body])?;
    for (key, own) in &new.links {
        execute(db, "INSERT OR IGNORE INTO links VALUES (?, ?, ?)", params![id, key, own])?;
    }
    for key in &new.senders {
        execute(db, "INSERT OR IGNORE INTO senders VALUES (?, ?)", params![id, key])?;
    }
    new.original.iter().try_for_each(|original| original.insert(db, id))?;
    Ok(id)
}

/// A message's head and date, with or without its sign-in `secrets`.
pub(crate) fn read_head(db: &Connection, message: u32, secrets: bool) -> Result<(Head, i64)> {
    let sql = "SELECT head FROM contents WHERE message_id = ?";
    let head: String = db.prepare_cached(sql)?.query_row([message], |row| row.get(0))?;
    let mut head: Head = serde_json::from_str(&head).map_err(|_| Error::Damaged)?;
    if secrets && head.secrets_withheld {
        head.subject = original_subject(db, message)?.ok_or(Error::Damaged)?;
        head.secrets_withheld = false;
    }
    Ok((head, date_of(db, message)?))
}

pub(crate) fn read_body(db: &Connection, message: u32, secrets: bool) -> Result<String> {
    if secrets && let Some(body) = original_body(db, message)? {
        return Ok(body);
    }
    let sql = "SELECT body FROM contents WHERE message_id = ?";
    unpack(&db.prepare_cached(sql)?.query_row([message], |row| row.get::<_, Vec<u8>>(0))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absurd_date_gives_way_to_the_arrival() {
        let (arrived, now) = (1_500_000_000, 1_800_000_000);
        for (date, arrived, expected) in [
            (Some(1_400_000_000), arrived, 1_400_000_000),
            (Some(arrived + DAY), arrived, arrived + DAY),
            (Some(arrived + 400 * DAY), arrived, arrived),
            (Some(0), arrived, arrived),
            (None, arrived, arrived),
            (Some(1_400_000_000), 0, 1_400_000_000),
            (None, 0, now),
        ] {
            assert_eq!(believable_date(date, arrived, now), expected);
        }
    }
}
