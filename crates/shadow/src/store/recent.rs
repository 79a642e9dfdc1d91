//! Spares a large shadow from rewriting its indexes for each batch of new mail.
//!
//! The keys of a batch lie all over an index. In a large one nearly every key changes a page of its own, which must be
//! read, encrypted and written twice. So new rows go to a small table, `recent_…`, and move to the main one many at a
//! time, in the order of their keys. Questions go to the view `all_…`, which joins the two.

use postern_mail_types::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::sql::{execute, row};

/// They take a few hundred pages, which the writer's cache holds.
const MAX_RECENT_ROWS: u32 = 40_000;

/// Moves the recent rows of `table` into it, once there are enough of them.
pub(super) fn merge_recent_rows(db: &Connection, table: &str) -> Result<()> {
    let count = row(db, &format!("SELECT count(*) FROM recent_{table}"), [], |row| row.get(0))?;
    if count < Some(MAX_RECENT_ROWS) {
        return Ok(());
    }
    let mut select = db.prepare(&format!("SELECT * FROM recent_{table} ORDER BY key"))?;
    let columns = select.column_count();
    // One statement for all rows would keep a copy of each page that it changes in memory, to be able to undo itself.
    let mut insert =
        db.prepare(&format!("INSERT OR IGNORE INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values: Vec<Value> = (0..columns).map(|column| row.get(column)).collect::<rusqlite::Result<_>>()?;
        insert.execute(params_from_iter(values))?;
    }
    execute(db, &format!("DELETE FROM recent_{table}"), []).map(drop)
}

#[cfg(test)]
mod tests {
    use super::super::FORMAT;
    use super::super::links::{links_with, set_links};
    use super::super::sql::rows;
    use super::*;

    fn shadow() -> Connection {
        let db = Connection::open_in_memory().unwrap();
        crate::bitmap::register(&db).unwrap();
        db.execute_batch(&FORMAT.migrations.concat()).unwrap();
        db
    }

    fn number(db: &Connection, sql: &str) -> u32 {
        db.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn links_are_found_and_erased_before_and_after_they_move() {
        let db = shadow();
        let naming_7 = || Vec::from_iter(links_with(&db, 7).unwrap().iter().map(|link| link.message));
        let many = Vec::from_iter((0..MAX_RECENT_ROWS).map(|key| (i64::from(key), false)));
        set_links(&db, [(1, &[(7, true)][..])]).unwrap();
        assert_eq!((naming_7(), number(&db, "SELECT count(*) FROM link_keys")), (vec![1], 0));

        set_links(&db, [(2, &many[..])]).unwrap();
        set_links(&db, [(3, &[(7, false)][..])]).unwrap();
        assert_eq!((naming_7(), number(&db, "SELECT count(*) FROM recent_link_keys")), (vec![1, 2, 3], 1));

        set_links(&db, [(1, &[][..]), (3, &[][..])]).unwrap();
        assert_eq!(naming_7(), [2]);
    }

    #[test]
    fn senders_go_with_their_messages_from_both_tables() {
        let db = shadow();
        db.execute_batch(&format!(
            "INSERT INTO accounts (id, name, identity, origin) VALUES (1, '', '', '');
             WITH ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id <= {MAX_RECENT_ROWS})
             INSERT INTO messages SELECT id, 1, CAST(id AS BLOB), 0 FROM ids;
             INSERT INTO recent_senders SELECT id, 'ann' FROM messages WHERE id > 1"
        ))
        .unwrap();
        merge_recent_rows(&db, "senders").unwrap();
        db.execute_batch("INSERT INTO recent_senders VALUES (1, 'ann')").unwrap();
        assert_eq!(number(&db, "SELECT count(*) FROM senders"), MAX_RECENT_ROWS);
        assert_eq!(number(&db, "SELECT count(*) FROM all_senders WHERE key = 'ann'"), MAX_RECENT_ROWS + 1);

        db.execute_batch("DELETE FROM messages WHERE id != 5").unwrap();
        assert_eq!(number(&db, "SELECT sum(message_id) FROM all_senders"), 5);
    }

    #[test]
    fn a_question_to_a_view_uses_the_index_of_each_table() {
        for view in ["all_link_keys", "all_senders"] {
            let sql = format!("EXPLAIN QUERY PLAN SELECT bitmap(message_id) FROM {view} WHERE key BETWEEN 1 AND 2");
            let steps: Vec<String> = rows(&shadow(), &sql, [], |row| row.get(3)).unwrap();
            assert_eq!(steps.iter().filter(|step| step.starts_with("SEARCH")).count(), 2, "{steps:?}");
        }
    }
}
