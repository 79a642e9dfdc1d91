//! The two full-text indexes. They are FTS5 tables, which hold tokens and no text.

use std::ffi::CStr;

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::lengths::set_lengths;
use super::marks::Mark;
use super::phrase_walk::{self, Hit, PhraseWalk};
use super::sql::{execute, row};
use crate::bitmap;
use crate::text::{Language, Term};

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
    Subject,
    Body,
}

/// How often a word stands in each part of one message.
#[derive(Clone, Copy, Default)]
pub(crate) struct Occurrences {
    /// In the subject, or among the first of its people and file names.
    pub heading: u8,
    /// At the start of the body, where its author speaks before any quoted history.
    pub opening: u8,
    /// Further on in the body.
    pub body: u8,
    pub other: u8,
}

/// How many tokens of the other text count as heading, and how many of the body as its opening.
const HEADING_TOKENS: i32 = 40;
const OPENING_TOKENS: i32 = 80;
/// The first two columns of an index. The third is `other`.
const SUBJECT: i32 = 0;
const BODY: i32 = 1;

impl Index {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Filtered => "words",
            Self::Originals => "original_words",
        }
    }

    /// The messages that have a term of each group.
    pub fn having_all(self, db: &Connection, groups: &[Vec<Term>], within: Within) -> Result<RoaringBitmap> {
        let column = match within {
            Within::Anywhere => "",
            Within::Subject => "subject: ",
            Within::Body => "body: ",
        };
        let any = |terms: &Vec<Term>| format!("{column}({})", any_of(terms));
        let by_sql = |expression: String| {
            bitmap::select(db, &format!("SELECT bitmap(rowid) FROM {}(?)", self.table()), [expression])
        };
        // Where several words must occur, SQL lets a rare one skip through a common one.
        let [terms] = groups else { return by_sql(Vec::from_iter(groups.iter().map(any)).join(" AND ")) };
        // A walk would gather a prefix's hits twice, and cannot keep a term to its language.
        let (plain, others): (Vec<_>, Vec<_>) =
            terms.iter().cloned().partition(|term| !term.prefix && term.language.is_none());
        let mut found = RoaringBitmap::new();
        if !plain.is_empty() {
            found = RoaringBitmap::from_lsb0_bytes(0, &phrase_walk::walk::<HitBits>(db, self.table(), &any(&plain))?);
        }
        if !others.is_empty() {
            found |= by_sql(any(&others))?;
        }
        Ok(found)
    }

    /// Whether any message has `term`.
    pub fn holds(self, db: &Connection, term: &Term) -> Result<bool> {
        let sql = format!("SELECT 1 FROM {}(?) LIMIT 1", self.table());
        Ok(row(db, &sql, [term.expression()], |_| Ok(()))?.is_some())
    }

    /// FTS5 gathers tokens in memory, and writes them out as a segment whenever an id is lower than the one before or
    /// another statement opens a savepoint. So give it a whole batch at once, in the order of their ids.
    pub(super) fn add<'a>(self, db: &Connection, messages: impl Iterator<Item = (u32, &'a Tokens)>) -> Result<()> {
        let messages = Vec::from_iter(messages);
        if matches!(self, Self::Filtered) {
            set_lengths(db, &messages)?;
            set_languages(db, &messages)?;
        }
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

fn set_languages(db: &Connection, messages: &[(u32, &Tokens)]) -> Result<()> {
    let named = Vec::from_iter(messages.iter().map(|(id, [_, body, _])| (*id, Language::named_at_end(body))));
    for language in Language::all() {
        Mark::Language(language).set(db, named.iter().map(|&(id, own)| (id, own == Some(language))))?;
    }
    Ok(())
}

fn any_of(terms: &[Term]) -> String {
    Vec::from_iter(terms.iter().map(Term::expression)).join(" OR ")
}

/// Adds the SQL functions that searches of an index need.
pub(super) fn register_functions(db: &Connection) -> rusqlite::Result<()> {
    phrase_walk::register::<HitBits>(db)?;
    phrase_walk::register::<HitCounts>(db)
}

/// Notes a bit for each message.
struct HitBits;

impl PhraseWalk for HitBits {
    const NAME: &CStr = c"hit_bits";

    fn note(hit: &Hit<'_>, bits: &mut Vec<u8>) {
        bitmap::set_bit(bits, hit.message);
    }
}

/// Notes eight bytes for each message: its id, and then the four fields of [`Occurrences`].
struct HitCounts;

impl PhraseWalk for HitCounts {
    const NAME: &CStr = c"hit_counts";

    fn note(hit: &Hit<'_>, notes: &mut Vec<u8>) {
        let [mut heading, mut opening, mut body, mut other] = [0_u8; 4];
        hit.for_each_place(|column, offset| {
            let count = match (column, offset) {
                (SUBJECT, _) => &mut heading,
                (BODY, ..OPENING_TOKENS) => &mut opening,
                (BODY, _) => &mut body,
                (_, ..HEADING_TOKENS) => &mut heading,
                _ => &mut other,
            };
            *count = count.saturating_add(1);
        });
        notes.extend(hit.message.to_le_bytes());
        notes.extend([heading, opening, body, other]);
    }
}

/// Adds the places of one-token terms in the filtered index to `occurrences`, which is indexed by message id.
pub(crate) fn count_occurrences(db: &Connection, terms: &[Term], occurrences: &mut [Occurrences]) -> Result<()> {
    if terms.is_empty() {
        return Ok(());
    }
    let notes = phrase_walk::walk::<HitCounts>(db, Index::Filtered.table(), &any_of(terms))?;
    for &[a, b, c, d, heading, opening, body, other] in notes.as_chunks().0 {
        if let Some(own) = occurrences.get_mut(u32::from_le_bytes([a, b, c, d]) as usize) {
            own.heading = own.heading.saturating_add(heading);
            own.opening = own.opening.saturating_add(opening);
            own.body = own.body.saturating_add(body);
            own.other = own.other.saturating_add(other);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sqlite::{Format, Key};

    fn term(tokens: &str, prefix: bool) -> Term {
        Term { tokens: tokens.into(), prefix, language: None }
    }

    fn indexed(messages: &[(u32, [&str; 3])]) -> Connection {
        let db = Connection::open_in_memory().unwrap();
        bitmap::register(&db).unwrap();
        register_functions(&db).unwrap();
        for migration in super::super::FORMAT.migrations {
            db.execute_batch(migration).unwrap();
        }
        for (id, columns) in messages {
            Index::Filtered.add(&db, [(*id, &columns.map(String::from))].into_iter()).unwrap();
        }
        db
    }

    #[test]
    fn a_walk_keeps_to_its_column_and_leaves_out_erased_messages() {
        let db = indexed(&[
            (1, ["roof", "it leaks", ""]),
            (2, ["", "roofs leak", ""]),
            (3, ["roof", "", ""]),
            (70_000, ["", "a new roof", "roofer"]),
        ]);
        Index::Filtered.remove(&db, &[3]).unwrap();
        let found = |terms: &[Term], within| {
            Vec::from_iter(Index::Filtered.having_all(&db, &[terms.to_vec()], within).unwrap())
        };
        let forms = [term("roofed", false), term("roof", false), term("roofs", false)];
        assert_eq!(found(&forms, Within::Anywhere), [1, 2, 70_000]);
        assert_eq!(found(&forms, Within::Subject), [1]);
        assert_eq!(found(&forms, Within::Body), [2, 70_000]);
        assert_eq!(found(&[term("new roof", false), term("leak", true)], Within::Anywhere), [1, 2, 70_000]);
        assert!(found(&[term("roof new", false)], Within::Anywhere).is_empty());
    }

    #[test]
    fn languages_are_marked_by_the_migration_and_follow_the_tokens() {
        let (db, migrations) = (Connection::open_in_memory().unwrap(), super::super::FORMAT.migrations);
        bitmap::register(&db).unwrap();
        db.execute_batch(&migrations[..5].concat()).unwrap();
        db.execute_batch("INSERT INTO words (rowid, body) VALUES (1, 'haus §de'), (2, 'house'), (3, 'dach §de')")
            .unwrap();
        db.execute_batch(migrations[5]).unwrap();
        let marked =
            |token| Vec::from_iter(Mark::Language(Language::named_at_end(token).unwrap()).messages(&db).unwrap());
        assert_eq!((marked("§de"), marked("§fr")), (vec![1, 3], vec![]));

        Index::Filtered.remove(&db, &[3]).unwrap();
        Index::Filtered.add(&db, [(3, &["", "toit §fr", ""].map(String::from))].into_iter()).unwrap();
        assert_eq!((marked("§de"), marked("§fr")), (vec![1], vec![3]));
    }

    #[test]
    fn the_index_fills_its_pages_with_or_without_a_key() {
        let body = |id: u32| String::from_iter((0..300).map(|at| format!("w{} ", id * at % 7919)));
        let messages = Vec::from_iter((1..1000).map(|id| (id, [String::new(), body(id), String::new()])));
        let key = Key::new([1; 16], [2; 32]);
        for (page_size, key) in [(4096, None), (4096, Some(&key)), (8192, None), (8192, Some(&key))] {
            let folder = tempfile::tempdir().unwrap();
            let db = Format { page_size, ..super::super::FORMAT }.open(&folder.path().join("a.db"), key).unwrap();
            let number = |sql| db.query_row(sql, [], |row| row.get::<_, f64>(0)).unwrap();
            let pages_before = number("PRAGMA page_count");
            db.execute_batch("BEGIN").unwrap();
            Index::Filtered.add(&db, messages.iter().map(|(id, tokens)| (*id, tokens))).unwrap();
            db.execute_batch("COMMIT").unwrap();
            let taken = (number("PRAGMA page_count") - pages_before) * f64::from(page_size);
            let filled = number("SELECT sum(length(block)) FROM words_data") / taken;
            assert!(filled > 0.9, "{filled} of pages of {page_size} bytes, with a key: {}", key.is_some());
        }
    }

    #[test]
    fn occurrences_are_counted_by_where_they_stand() {
        let body = format!("roof roofs {}{}", "and ".repeat(80), "roof ".repeat(300));
        let db = indexed(&[(1, ["roof", &body, &format!("roof {}roof", "and ".repeat(40))]), (9, ["roof", "", ""])]);
        let mut occurrences = [Occurrences::default(); 2];
        count_occurrences(&db, &[term("roof", false), term("roofs", false)], &mut occurrences).unwrap();
        let Occurrences { heading, opening, body, other } = occurrences[1];
        assert_eq!([heading, opening, body, other], [2, 2, u8::MAX, 1]);
    }
}
