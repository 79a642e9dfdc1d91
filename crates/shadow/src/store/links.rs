//! The Message-IDs that tie messages together. `packed_links` holds each message's, by chunk, and `link_keys` says
//! which messages name an id.
//!
//! A packed link takes seven bytes, big-endian: its message's position in the chunk, its key, and one bit that says
//! whether the id is the message's own.

use postern_mail_types::{Result, short_hash};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::columns::{CHUNK, by_chunk, chunks_of, ids_of};
use super::recent::merge_recent_rows;
use super::sql::{execute, row, rows};

/// Among 200,000 ids, two share these 47 bits in one mailbox of 7,000.
const KEY_BITS: i64 = (1 << 47) - 1;

type PackedLink = [u8; 7];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub message: u32,
    pub key: i64,
    pub is_own: bool,
}

impl Link {
    fn pack(self) -> PackedLink {
        let bits = i64::from(self.message % CHUNK) << 48 | self.key << 1 | i64::from(self.is_own);
        let [_, packed @ ..] = bits.to_be_bytes();
        packed
    }

    fn unpack(chunk: u32, [position, a, b, c, d, e, f]: PackedLink) -> Self {
        let bits = i64::from_be_bytes([0, 0, a, b, c, d, e, f]);
        Self { message: ids_of(chunk).start + u32::from(position), key: bits >> 1, is_own: bits & 1 == 1 }
    }
}

/// A Message-ID as a link holds it.
pub(super) fn link_key(message_id: &str) -> i64 {
    short_hash(&blake3::hash(message_id.as_bytes())) & KEY_BITS
}

/// The links of every message that has this id or refers to it.
pub(crate) fn links_with(db: &Connection, key: i64) -> Result<Vec<Link>> {
    rows(db, "SELECT message_id, own FROM all_link_keys WHERE key = ?", [key], |row| {
        Ok(Link { message: row.get(0)?, key, is_own: row.get(1)? })
    })
}

/// Visits the links of the messages in `set`, in the order of the messages' ids.
pub(crate) fn scan_links(db: &Connection, set: &RoaringBitmap, mut visit: impl FnMut(Link)) -> Result<()> {
    for chunk in chunks_of(set) {
        let mut is_wanted = [false; CHUNK as usize];
        for id in set.range(ids_of(chunk)) {
            is_wanted[(id % CHUNK) as usize] = true;
        }
        for packed in load_chunk(db, chunk)?.as_chunks().0 {
            if is_wanted[usize::from(packed[0])] {
                visit(Link::unpack(chunk, *packed));
            }
        }
    }
    Ok(())
}

/// Sets the links of these messages: each key, and whether it is the message's own. An erased message gets none.
pub(super) fn set_links<'a>(
    db: &Connection,
    messages: impl IntoIterator<Item = (u32, &'a [(i64, bool)])>,
) -> Result<()> {
    let mut added = Vec::new();
    for (chunk, changes) in by_chunk(messages) {
        let mut packed: Vec<PackedLink> = load_chunk(db, chunk)?.as_chunks().0.to_vec();
        for old in packed.extract_if(.., |link| changes.iter().any(|(position, _)| *position == usize::from(link[0]))) {
            let Link { message, key, .. } = Link::unpack(chunk, old);
            execute(db, "DELETE FROM link_keys WHERE key = ? AND message_id = ?", params![key, message])?;
            execute(db, "DELETE FROM recent_link_keys WHERE key = ? AND message_id = ?", params![key, message])?;
        }
        for (position, links) in changes {
            let message = ids_of(chunk).start + position as u32;
            for &(key, is_own) in links {
                let link = Link { message, key, is_own };
                packed.push(link.pack());
                added.push(link);
            }
        }
        packed.sort_unstable();
        execute(db, "INSERT OR REPLACE INTO packed_links VALUES (?, ?)", params![chunk, packed.as_flattened()])?;
    }
    // In this order, each page of the table is visited once.
    added.sort_by_key(|link| link.key);
    for Link { message, key, is_own } in added {
        execute(db, "INSERT OR IGNORE INTO recent_link_keys VALUES (?, ?, ?)", params![key, message, is_own])?;
    }
    merge_recent_rows(db, "link_keys")
}

fn load_chunk(db: &Connection, chunk: u32) -> Result<Vec<u8>> {
    Ok(row(db, "SELECT links FROM packed_links WHERE chunk = ?", [chunk], |row| row.get(0))?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::super::FORMAT;
    use super::*;

    fn all_links(db: &Connection) -> Vec<Link> {
        let mut links = Vec::new();
        scan_links(db, &RoaringBitmap::from([1, 255, 600]), |link| links.push(link)).unwrap();
        assert!(links.is_sorted_by_key(|link| link.message));
        links.sort();
        let mut by_key =
            Vec::from_iter([7, KEY_BITS - 4, KEY_BITS].into_iter().flat_map(|key| links_with(db, key).unwrap()));
        by_key.sort();
        assert_eq!(by_key, links);
        links
    }

    #[test]
    fn the_migrations_store_links_as_a_sync_does() {
        let db = Connection::open_in_memory().unwrap();
        crate::bitmap::register(&db).unwrap();
        db.execute_batch(&format!("PRAGMA foreign_keys = OFF; {}", FORMAT.migrations[..3].concat())).unwrap();
        let stored: [(u32, &[(i64, bool)]); 4] =
            [(255, &[(-5, true), (i64::MAX, false)]), (1, &[(7, true)]), (2, &[(8, true)]), (600, &[(-5, false)])];
        for (message, links) in stored {
            for (key, own) in links {
                db.execute("INSERT INTO links VALUES (?, ?, ?)", params![message, key, own]).unwrap();
            }
        }
        db.execute_batch(&FORMAT.migrations[3..].concat()).unwrap();
        let migrated = all_links(&db);
        assert_eq!((migrated.len(), migrated[0]), (4, Link { message: 1, key: 7, is_own: true }));

        set_links(&db, stored.map(|(message, _)| (message, &[][..]))).unwrap();
        assert_eq!(all_links(&db), []);
        for (message, links) in stored {
            let links = Vec::from_iter(links.iter().map(|(key, own)| (key & KEY_BITS, *own)));
            set_links(&db, [(message, &links[..])]).unwrap();
        }
        assert_eq!(all_links(&db), migrated);
    }
}
