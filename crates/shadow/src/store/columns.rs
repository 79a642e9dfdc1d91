//! The fields that filters and counts go through, packed by column.
//!
//! One row holds one field of 256 messages with consecutive ids, so a pass over a field reads a few large values
//! rather than a row for each message.

use std::collections::BTreeMap;
use std::ops::Range;

use postern_mail_types::{Error, Result};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::sql::{execute, row};

/// How many messages share a row.
pub(super) const CHUNK: u32 = 256;
/// Enough for a thousand recipients. It bounds the size of a row.
const MAX_TEXT: usize = 64 << 10;

/// All but `Address` and `Lengths` are folded. A column's place in this list is part of its rows' keys.
#[derive(Clone, Copy)]
pub(crate) enum Column {
    Sender,
    Subject,
    Recipients,
    /// The first From address, in lower case.
    Address,
    ReplyTo,
    /// Each ends in a line break.
    FileNames,
    /// As `lengths` writes them.
    Lengths,
}

impl Column {
    pub(super) const ALL: [Self; 7] =
        [Self::Sender, Self::Subject, Self::Recipients, Self::Address, Self::ReplyTo, Self::FileNames, Self::Lengths];

    /// Sets the texts of these messages. That of an erased message is set to nothing.
    pub(super) fn set<'a>(self, db: &Connection, messages: impl IntoIterator<Item = (u32, &'a str)>) -> Result<()> {
        for (chunk, changes) in by_chunk(messages) {
            let old: String =
                row(db, "SELECT texts FROM texts WHERE key = ?", [self.key(chunk)], |r| r.get(0))?.unwrap_or_default();
            if old.is_empty() && self.may_lack_rows() && changes.iter().all(|(_, text)| text.is_empty()) {
                continue;
            }
            let mut texts: Vec<_> = old.split('\0').map(String::from).collect();
            texts.resize(CHUNK as usize, String::new());
            for (position, text) in changes {
                texts[position] = text[..text.floor_char_boundary(MAX_TEXT)].replace('\0', " ");
            }
            execute(db, "INSERT OR REPLACE INTO texts VALUES (?, ?)", params![self.key(chunk), texts.join("\0")])?;
        }
        Ok(())
    }

    /// Whether a chunk with no row has empty texts. In the other columns, that is damage.
    fn may_lack_rows(self) -> bool {
        matches!(self, Self::ReplyTo | Self::FileNames | Self::Lengths)
    }

    fn key(self, chunk: u32) -> i64 {
        (self as i64) << 32 | i64::from(chunk)
    }

    /// Visits each message in `set` with its text, as UTF-8, in the order of their ids.
    pub fn scan(self, db: &Connection, set: &RoaringBitmap, mut visit: impl FnMut(u32, &[u8])) -> Result<()> {
        self.chunks(db, set, |ids, texts| {
            let (is_all_wanted, mut wanted) = (set.contains_range(ids.clone()), set.range(ids.clone()).peekable());
            let (mut start, last) = (0, set.range(ids.clone()).next_back().unwrap_or(ids.start));
            for (id, end) in (ids.start..=last).zip(memchr::memchr_iter(0, texts).chain([texts.len()])) {
                if is_all_wanted || wanted.next_if_eq(&id).is_some() {
                    visit(id, &texts[start..end]);
                }
                start = end + 1;
            }
        })
    }

    /// The messages in `set` whose text contains `part`.
    pub fn containing(self, db: &Connection, set: &RoaringBitmap, part: &str) -> Result<RoaringBitmap> {
        let part = part.replace('\0', " ");
        let finder = memchr::memmem::Finder::new(&part);
        let mut found = Vec::new();
        self.chunks(db, set, |ids, mut rest| {
            let mut id = ids.start;
            while let Some(at) = finder.find(rest) {
                id += memchr::memchr_iter(0, &rest[..at]).count() as u32;
                found.push(id);
                let Some(end) = memchr::memchr(0, &rest[at..]) else { break };
                (id, rest) = (id + 1, &rest[at + end + 1..]);
            }
        })?;
        Ok(RoaringBitmap::from_sorted_iter(found).map_err(|_| Error::Damaged)? & set)
    }

    /// Visits the chunks that hold a message of `set`.
    fn chunks(self, db: &Connection, set: &RoaringBitmap, mut visit: impl FnMut(Range<u32>, &[u8])) -> Result<()> {
        let mut statement = db.prepare_cached("SELECT texts FROM texts WHERE key = ?")?;
        for chunk in chunks_of(set) {
            let ids = ids_of(chunk);
            let mut rows = statement.query([self.key(chunk)])?;
            match rows.next()? {
                Some(row) => visit(ids, row.get_ref(0)?.as_bytes().map_err(|_| Error::Damaged)?),
                None if self.may_lack_rows() => visit(ids, &[0; CHUNK as usize - 1]),
                None => return Err(Error::Damaged),
            }
        }
        Ok(())
    }
}

pub(super) fn ids_of(chunk: u32) -> Range<u32> {
    chunk * CHUNK..(chunk + 1) * CHUNK
}

/// The chunks that hold a message of `set`, in order.
pub(super) fn chunks_of(set: &RoaringBitmap) -> impl Iterator<Item = u32> {
    let first_of_next_chunk = |id: &u32| set.range(ids_of(id / CHUNK).end..).next();
    std::iter::successors(set.min(), first_of_next_chunk).map(|id| id / CHUNK)
}

/// Sorts the values of messages by chunk, each with its message's position in that chunk.
pub(super) fn by_chunk<T>(messages: impl IntoIterator<Item = (u32, T)>) -> BTreeMap<u32, Vec<(usize, T)>> {
    let mut chunks = BTreeMap::<u32, Vec<_>>::new();
    for (id, value) in messages {
        chunks.entry(id / CHUNK).or_default().push(((id % CHUNK) as usize, value));
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_are_found_across_chunks_and_go_with_their_message() {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(super::super::FORMAT.migrations[0]).unwrap();
        for message in [(1, "ab ab"), (2, "a\0b"), (255, "cab"), (600, "ab")] {
            Column::Subject.set(&db, [message]).unwrap();
        }
        let set = RoaringBitmap::from([1, 2, 255, 600]);
        let find = |set, part| Vec::from_iter(Column::Subject.containing(&db, set, part).unwrap());
        assert_eq!(find(&set, "ab"), [1, 255, 600]);
        assert_eq!(find(&set, "b\0a"), [1]);
        assert_eq!(find(&set, ""), [1, 2, 255, 600]);
        let two = RoaringBitmap::from([2, 255]);
        assert_eq!(find(&two, "ab"), [255]);

        Column::Subject.set(&db, [(1, "")]).unwrap();
        assert_eq!(find(&set, "ab"), [255, 600]);
    }
}
