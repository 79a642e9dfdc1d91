//! The two full-text indexes. They are FTS5 tables, which hold tokens and no text.

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::sql::{execute, row};
use crate::bitmap;
use crate::text::Term;

/// The tokens of a message's subject, of its body, and of its people and file names.
pub(crate) type Tokens = [String; 3];

#[derive(Clone, Copy)]
pub(crate) enum Index {
    /// Every message, with markers in place of its sign-in secrets.
    Filtered,
    /// The few messages that hold sign-in secrets, with those secrets.
    Originals,
}

/// The part of a message in which words are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Within {
    Anywhere,
    Body,
}

impl Index {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Filtered => "words",
            Self::Originals => "original_words",
        }
    }

    /// The messages that have every one of `terms`.
    pub fn having_all(self, db: &Connection, terms: &[&Term], within: Within) -> Result<RoaringBitmap> {
        let column = if within == Within::Body { "body: " } else { "" };
        let expression =
            Vec::from_iter(terms.iter().map(|term| format!("{column}{}", term.expression()))).join(" AND ");
        bitmap::select(db, &format!("SELECT bitmap(rowid) FROM {}(?)", self.table()), [expression])
    }

    /// Whether any message has `term`.
    pub fn holds(self, db: &Connection, term: &Term) -> Result<bool> {
        let sql = format!("SELECT 1 FROM {}(?) LIMIT 1", self.table());
        Ok(row(db, &sql, [term.expression()], |_| Ok(()))?.is_some())
    }

    /// FTS5 gathers tokens in memory, and writes them out as a segment whenever an id is lower than the one before or
    /// another statement opens a savepoint. So give it a whole batch at once, in the order of their ids.
    pub(super) fn add<'a>(self, db: &Connection, messages: impl Iterator<Item = (u32, &'a Tokens)>) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, subject, body, other) VALUES (?, ?, ?, ?)", self.table());
        for (id, [subject, body, other]) in messages {
            execute(db, &sql, params![id, subject, body, other])?;
        }
        Ok(())
    }

    /// No search finds these messages afterwards. Their tokens stay in the file until `erasing` rewrites the index.
    pub(super) fn remove(self, db: &Connection, messages: &[u32]) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE rowid = ?", self.table());
        let mut removed = 0;
        for id in messages {
            removed += execute(db, &sql, [id])? as i64;
        }
        execute(db, "UPDATE erasures SET in_index = in_index + ?1 WHERE ?1 > 0", [removed])?;
        Ok(())
    }
}
