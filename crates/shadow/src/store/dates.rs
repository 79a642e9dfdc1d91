//! Stores the dates of messages, and narrows and orders messages by them.
//!
//! Dates are packed by chunk, as `columns` packs texts. The span from a chunk's oldest date to its newest often answers
//! for all its messages, whose own dates are then not read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Range, RangeInclusive};

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::columns::{CHUNK, by_chunk, chunks_of, ids_of};
use super::sql::{execute, row, rows};

/// The span of every chunk, in the order of their ids.
pub(crate) struct Spans(Vec<Span>);

pub(crate) struct Span {
    chunk: u32,
    earliest: i64,
    latest: i64,
}

impl Spans {
    pub fn load(db: &Connection) -> Result<Self> {
        let spans = rows(db, "SELECT chunk, earliest, latest FROM date_spans ORDER BY chunk", [], |row| {
            Ok(Span { chunk: row.get(0)?, earliest: row.get(1)?, latest: row.get(2)? })
        });
        spans.map(Self)
    }

    /// Those that hold a message of `set`.
    pub fn holding(&self, set: &RoaringBitmap) -> impl Iterator<Item = &Span> {
        chunks_of(set)
            .filter_map(|chunk| self.0.binary_search_by_key(&chunk, |span| span.chunk).ok())
            .map(|index| &self.0[index])
    }

    /// The messages in `set` whose date is in `range`.
    pub fn dated_in(&self, db: &Connection, set: &RoaringBitmap, range: &RangeInclusive<i64>) -> Result<RoaringBitmap> {
        let mut inside = RoaringBitmap::new();
        for span in self.holding(set) {
            if range.contains(&span.earliest) && range.contains(&span.latest) {
                inside.insert_range(span.ids());
            } else if span.earliest <= *range.end() && *range.start() <= span.latest {
                let dated = span.dated(db, set)?.into_iter();
                inside.extend(dated.filter(|(date, _)| range.contains(date)).map(|(_, id)| id));
            }
        }
        Ok(inside & set)
    }

    /// The newest `count` messages in `set`, newest first.
    pub fn newest(&self, db: &Connection, set: &RoaringBitmap, count: usize) -> Result<Vec<u32>> {
        let mut spans = Vec::from_iter(&self.0);
        spans.sort_unstable_by_key(|span| Reverse(span.latest));
        // The oldest of the messages kept so far is on top.
        let mut kept = BinaryHeap::<Reverse<(i64, u32)>>::new();
        for span in spans {
            if kept.len() == count && kept.peek().is_none_or(|Reverse((date, _))| *date > span.latest) {
                break;
            }
            for message in span.dated(db, set)? {
                kept.push(Reverse(message));
                if kept.len() > count {
                    kept.pop();
                }
            }
        }
        Ok(kept.into_sorted_vec().into_iter().map(|Reverse((_, id))| id).collect())
    }
}

impl Span {
    fn ids(&self) -> Range<u32> {
        ids_of(self.chunk)
    }

    /// The date and id of each of its messages that is in `set`.
    pub fn dated(&self, db: &Connection, set: &RoaringBitmap) -> Result<Vec<(i64, u32)>> {
        let mut ids = set.range(self.ids()).peekable();
        if ids.peek().is_none() {
            return Ok(Vec::new());
        }
        let dates = load_chunk(db, self.chunk)?;
        Ok(ids.map(|id| (dates[(id % CHUNK) as usize].into(), id)).collect())
    }
}

pub(crate) fn date_of(db: &Connection, message: u32) -> Result<i64> {
    Ok(load_chunk(db, message / CHUNK)?[(message % CHUNK) as usize].into())
}

/// Sets the dates of these messages. That of an erased message is set to 0.
pub(super) fn set_dates(db: &Connection, messages: impl IntoIterator<Item = (u32, u32)>) -> Result<()> {
    for (chunk, changes) in by_chunk(messages) {
        let mut dates = load_chunk(db, chunk)?;
        for (position, date) in changes {
            dates[position] = date;
        }
        let known = || dates.iter().filter(|date| **date != 0);
        let span = params![chunk, known().min().unwrap_or(&0), known().max().unwrap_or(&0)];
        execute(db, "INSERT OR REPLACE INTO date_spans VALUES (?, ?, ?)", span)?;
        let packed: Vec<u8> = dates.iter().flat_map(|date| date.to_le_bytes()).collect();
        execute(db, "INSERT OR REPLACE INTO dates VALUES (?, ?)", params![chunk, packed])?;
    }
    Ok(())
}

fn load_chunk(db: &Connection, chunk: u32) -> Result<[u32; CHUNK as usize]> {
    let packed: [u8; 4 * CHUNK as usize] =
        row(db, "SELECT dates FROM dates WHERE chunk = ?", [chunk], |row| row.get(0))?.unwrap_or([0; _]);
    Ok(std::array::from_fn(|at| u32::from_le_bytes(packed.as_chunks().0[at])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_narrow_and_order_across_chunks() {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(super::super::FORMAT.migrations[0]).unwrap();
        set_dates(&db, [(1, 30), (2, 10), (255, 20), (600, 5), (601, 25)]).unwrap();
        set_dates(&db, [(1, 0)]).unwrap();
        let (spans, set) = (Spans::load(&db).unwrap(), RoaringBitmap::from([2, 255, 600, 601]));
        assert_eq!(Vec::from_iter(spans.0.iter().map(|span| (span.earliest, span.latest))), [(10, 20), (5, 25)]);
        assert_eq!(spans.newest(&db, &set, 3).unwrap(), [601, 255, 2]);
        assert_eq!(spans.dated_in(&db, &set, &(5..=20)).unwrap(), RoaringBitmap::from([2, 255, 600]));
    }
}
