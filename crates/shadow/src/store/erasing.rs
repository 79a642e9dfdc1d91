//! Erases mail so that none of its words can be read from the file afterwards.
//!
//! SQLite overwrites the rows that it deletes. The index and the write-ahead log need more: both are rewritten.
//! All of it goes in small transactions, so that it needs little free space and goes on after a failure or a kill.

use postern_base::now;
use postern_mail_types::Result;
use rusqlite::Connection;

use super::Shadow;
use super::departures::forget_departures;
use super::index::Index;
use super::messages::erase_messages;
use super::sets::Touched;
use super::sql::{execute, row, rows};

const MESSAGES_AT_A_TIME: u32 = 2000;
const INDEX_PAGES_AT_A_TIME: i32 = 2000;
/// The index of up to this many messages is rewritten in under a second, so that need not wait.
const SMALL_SHADOW: i64 = 20_000;
/// A larger one is rewritten at most every half hour at 100,000 messages, and every five hours at a million.
const MESSAGES_PER_SECOND_OF_PAUSE: i64 = 55;

impl Shadow {
    /// Erases all that is left of removed accounts, unticked folders and unwanted attachments' text, however long that takes.
    pub fn erase_now(&self) -> Result<()> {
        let erased = self.erase_unwanted();
        // After a failure for lack of space, this gives the log's share back.
        erased.and(self.fold_log())
    }

    /// Erases the account's messages that are no longer on the server. In a large shadow their words go a little later.
    /// Other accounts' are left, since their own passes may be about to find them in another folder.
    pub fn erase_after_sync(&self, account: &str) -> Result<()> {
        self.write(|db| sweep(db, Some(account)).and_then(|()| forget_departures(db, account)))?;
        let sql = "SELECT (SELECT count(*) FROM messages), last_rewrite FROM erasures WHERE in_index > 0";
        let owed = self.read(|db| row(db, sql, [], |row| <(i64, i64)>::try_from(row)))?;
        let is_due = |(messages, last): (i64, i64)| {
            messages <= SMALL_SHADOW || (now() - last).abs() >= messages / MESSAGES_PER_SECOND_OF_PAUSE
        };
        if owed.is_some_and(is_due) { self.rewrite_index() } else { Ok(()) }
    }

    /// Whether an account has been removed whose mail is still here.
    pub fn holds_removed_accounts(&self) -> Result<bool> {
        Ok(self.read(|db| row(db, "SELECT 1 FROM accounts WHERE removed", [], |_| Ok(())))?.is_some())
    }

    fn erase_unwanted(&self) -> Result<()> {
        self.erase_damaged_copy()?;
        let had_accounts = self.holds_removed_accounts()?;
        while self.write(erase_some_of_removed_accounts)? {
            self.fold_log()?;
        }
        while self.write(|db| self.erase_some_unwanted_attachment_texts(db))? {
            self.fold_log()?;
        }
        self.write(|db| sweep(db, None))?;
        self.rewrite_index()?;
        self.write(|db| execute(db, "DELETE FROM accounts WHERE removed", []))?;
        if had_accounts && let Err(error) = vacuum(&self.writer()) {
            tracing::warn!(%error, "the mail is erased, but the shadow could not be made smaller");
        }
        // Unlike `fold_log`, this waits for readers, which would otherwise keep the old pages in the log.
        Ok(self.writer().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }

    /// Merges each index into one segment, which leaves out the words of erased messages.
    fn rewrite_index(&self) -> Result<()> {
        let sql = "SELECT in_index FROM erasures WHERE in_index > 0";
        let Some(erased) = self.read(|db| row(db, sql, [], |row| row.get::<_, i64>(0)))? else { return Ok(()) };
        for index in [Index::Filtered.table(), Index::Originals.table()] {
            // A merge that is half done may have copied those words already, so it is finished first.
            self.finish_merging(index)?;
            self.write(|db| merge(db, index, -INDEX_PAGES_AT_A_TIME))?;
            self.finish_merging(index)?;
        }
        let sql = "UPDATE erasures SET in_index = max(in_index - ?, 0), last_rewrite = ?";
        self.write(|db| execute(db, sql, [erased, now()]))?;
        while self.write(release_some_free_pages)? {}
        Ok(())
    }

    fn finish_merging(&self, index: &str) -> Result<()> {
        while self.write(|db| merge(db, index, INDEX_PAGES_AT_A_TIME))? {}
        Ok(())
    }
}

/// VACUUM makes a copy of the whole shadow, which is too large to hold in memory.
fn vacuum(db: &Connection) -> rusqlite::Result<()> {
    let vacuumed = db.execute_batch("PRAGMA temp_store = FILE; VACUUM");
    db.execute_batch("PRAGMA temp_store = MEMORY").and(vacuumed)
}

/// Runs FTS5's `merge` command, and tells whether it found work. A negative count starts a merge of all segments.
fn merge(db: &Connection, index: &str, pages: i32) -> Result<bool> {
    let before = db.total_changes();
    execute(db, &format!("INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)"), [pages])?;
    Ok(db.total_changes() - before >= 2)
}

/// Makes the file smaller, and tells whether it could. One that release 0.1.0 made keeps its free pages for later mail.
fn release_some_free_pages(db: &Connection) -> Result<bool> {
    // It gives an empty row for each page.
    let released: Vec<()> = rows(db, &format!("PRAGMA incremental_vacuum({INDEX_PAGES_AT_A_TIME})"), [], |_| Ok(()))?;
    Ok(!released.is_empty())
}

/// Tells whether there were any.
fn erase_some_of_removed_accounts(db: &Connection) -> Result<bool> {
    let sql = "SELECT m.id FROM accounts a JOIN messages m ON m.account_id = a.id WHERE removed ORDER BY m.id LIMIT ?";
    let ids: Vec<u32> = rows(db, sql, [MESSAGES_AT_A_TIME], |row| row.get(0))?;
    erase_messages(db, &ids)?;
    Ok(!ids.is_empty())
}

/// Erases the messages that have lost their last place in a chosen folder: those of one account, or else of all.
fn sweep(db: &Connection, account: Option<&str>) -> Result<()> {
    let sql = "SELECT m.id FROM unplaced CROSS JOIN messages m ON m.id = message_id
               WHERE (?1 IS NULL OR account_id = (SELECT id FROM accounts WHERE name = ?1)) AND NOT EXISTS (
                   SELECT 1 FROM places p JOIN folders f ON f.id = p.folder_id WHERE p.message_id = m.id AND chosen)";
    let ids: Vec<u32> = rows(db, sql, [account], |row| row.get(0))?;
    // On Gmail such a message is still listed in All Mail and under unticked labels. Those places become empty.
    let sql = "INSERT OR REPLACE INTO places (folder_id, uid, size, arrived, seen, answered, flagged, deleted)
               SELECT folder_id, uid, size, arrived, seen, answered, flagged, deleted FROM places WHERE message_id = ?
               RETURNING folder_id";
    let mut touched = Touched::default();
    for &id in &ids {
        touched.add(rows(db, sql, [id], |row| Ok((row.get(0)?, Some(id))))?);
    }
    touched.settle(db)?;
    erase_messages(db, &ids)?;
    let sql = "DELETE FROM unplaced WHERE NOT EXISTS (
                   SELECT 1 FROM messages m JOIN accounts a ON a.id = account_id WHERE m.id = message_id AND name != ?)";
    execute(db, sql, [account]).map(drop)
}
