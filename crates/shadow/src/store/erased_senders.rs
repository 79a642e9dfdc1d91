//! Remembers who sent erased mail, so that the owner's answers to a hidden sender stay hidden.
//!
//! An answer that went to another address, such as a Reply-To, is known only by the Message-ID that it refers to. So when
//! a message is erased, hashes of that id and of its sender stay. They do so for every sender, since any may be hidden
//! later. They last as long as a message refers to the id, and for a month in any case: the answer may not be synced yet.

use postern_base::now;
use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::Connection;

use super::Shadow;
use super::links::{Link, link_key, scan_links};
use super::messages::sender_key;
use super::sql::{execute, row, rows};

const SECONDS_BETWEEN_REVIEWS: i64 = 30 * 24 * 60 * 60;
/// Real mail has a handful. A made-up From header could have thousands.
const MAX_RULES_FOR_A_MESSAGE: usize = 100;

impl Shadow {
    /// Forgets the senders of erased mail that has had its month, and to which no message refers.
    pub fn trim_erased_senders(&self) -> Result<()> {
        let sql = "SELECT 1 FROM erased_senders WHERE review_at <= ?";
        let is_any_due = self.read(|db| row(db, sql, [now()], |_| Ok(())))?.is_some();
        if is_any_due { self.write(|db| review(db, now())) } else { Ok(()) }
    }
}

/// To be called before these messages are erased.
pub(super) fn remember_senders(db: &Connection, messages: &RoaringBitmap) -> Result<()> {
    let mut own_links = Vec::new();
    scan_links(db, messages, |link| own_links.extend(link.is_own.then_some(link)))?;
    // Some mailers give all their mail one Message-ID, which is then looked up once.
    own_links.sort_unstable_by_key(|link| link.key);
    for same_id in own_links.chunk_by(|one, other| one.key == other.key) {
        if is_named_by_a_kept_account(db, same_id[0].key)? {
            same_id.iter().try_for_each(|link| remember(db, *link))?;
        }
    }
    Ok(())
}

fn remember(db: &Connection, own: Link) -> Result<()> {
    let sql = "SELECT key FROM all_senders WHERE message_id = ?";
    let senders: Vec<String> = rows(db, sql, [own.message], |row| row.get(0))?;
    let review_at = now() + SECONDS_BETWEEN_REVIEWS;
    for rule in senders.iter().flat_map(|sender| rules_for(sender)).take(MAX_RULES_FOR_A_MESSAGE) {
        execute(db, "INSERT OR REPLACE INTO erased_senders VALUES (?, ?, ?)", [link_key(rule), own.key, review_at])?;
    }
    Ok(())
}

/// The Message-IDs, as links hold them, of the erased mail that this address or domain would hide.
pub(crate) fn erased_mail_from(db: &Connection, address_or_domain: &str) -> Result<Vec<i64>> {
    let sender = link_key(&sender_key(address_or_domain));
    rows(db, "SELECT link FROM erased_senders WHERE sender = ?", [sender], |row| row.get(0))
}

/// Whether an account that is not removed has a message with this id, or one that refers to it. So a removed account leaves
/// behind only what another account has answered.
fn is_named_by_a_kept_account(db: &Connection, key: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM all_link_keys CROSS JOIN messages m ON m.id = message_id
               CROSS JOIN accounts a ON a.id = account_id WHERE key = ? AND NOT removed";
    Ok(row(db, sql, [key], |_| Ok(()))?.is_some())
}

/// Of the rows that are due at the time `now`, removes those to which no message refers, and keeps the rest another month.
fn review(db: &Connection, now: i64) -> Result<()> {
    let sql = "DELETE FROM erased_senders
               WHERE review_at <= ? AND NOT EXISTS (SELECT 1 FROM all_link_keys WHERE key = link AND NOT own)";
    execute(db, sql, [now])?;
    let sql = "UPDATE erased_senders SET review_at = ?2 WHERE review_at <= ?1";
    execute(db, sql, [now, now + SECONDS_BETWEEN_REVIEWS]).map(drop)
}

/// The key of each address or domain that can hide the sender with this key. Each is a beginning of it.
fn rules_for(sender_key: &str) -> impl Iterator<Item = &str> {
    let at = sender_key.find('@').unwrap_or(sender_key.len());
    let ends = sender_key.char_indices().filter(move |&(index, c)| c == if index < at { '.' } else { '+' });
    // The first is a top-level domain, which cannot be hidden.
    ends.skip(1).map(|(index, _)| &sender_key[..=index])
}

#[cfg(test)]
mod tests {
    use super::super::FORMAT;
    use super::super::links::set_links;
    use super::super::messages::erase_messages;
    use super::*;

    const STATEMENT: i64 = 7;

    /// Message 1 of account 1 is a bank's statement.
    fn shadow() -> Connection {
        let db = Connection::open_in_memory().unwrap();
        crate::bitmap::register(&db).unwrap();
        db.execute_batch(&FORMAT.migrations.concat()).unwrap();
        db.execute_batch(
            "INSERT INTO accounts (id, name, identity, origin) VALUES (1, 'home', '', ''), (2, 'work', '', '');
             INSERT INTO messages VALUES (1, 1, x'01', 0)",
        )
        .unwrap();
        db.execute("INSERT INTO senders VALUES (1, ?)", [sender_key("No.Reply+may@mail.bank.example")]).unwrap();
        set_links(&db, [(1, &[(STATEMENT, true), (8, false)][..])]).unwrap();
        db
    }

    fn answer_from(db: &Connection, account: i64) {
        db.execute("INSERT INTO messages VALUES (2, ?, x'02', 0)", [account]).unwrap();
        set_links(db, [(2, &[(STATEMENT, false)][..])]).unwrap();
    }

    fn is_remembered(db: &Connection) -> bool {
        erased_mail_from(db, "bank.example").unwrap() == [STATEMENT]
    }

    fn review_after_months(db: &Connection, months: i64) {
        review(db, now() + months * SECONDS_BETWEEN_REVIEWS).unwrap();
    }

    #[test]
    fn erased_mail_is_found_by_each_rule_that_hid_it() {
        let db = shadow();
        erase_messages(&db, &[1]).unwrap();
        for rule in
            ["bank.example", "mail.bank.example", "no.reply@mail.bank.example", "no.reply+may@mail.bank.example"]
        {
            assert_eq!(erased_mail_from(&db, rule).unwrap(), [STATEMENT], "{rule}");
        }
        for rule in ["ank.example", "no@mail.bank.example", "no.reply@bank.example", "no.reply+june@mail.bank.example"]
        {
            assert_eq!(erased_mail_from(&db, rule).unwrap(), [0; 0], "{rule}");
        }
    }

    #[test]
    fn a_sender_is_remembered_for_a_month_and_then_while_there_is_an_answer() {
        let db = shadow();
        erase_messages(&db, &[1]).unwrap();
        review_after_months(&db, 0);
        answer_from(&db, 1);
        review_after_months(&db, 1);
        assert!(is_remembered(&db));

        erase_messages(&db, &[2]).unwrap();
        review_after_months(&db, 2);
        assert!(!is_remembered(&db));
    }

    #[test]
    fn a_removed_account_leaves_only_what_another_account_has_answered() {
        for (answering_account, is_kept) in [(1, false), (2, true)] {
            let db = shadow();
            answer_from(&db, answering_account);
            db.execute_batch("UPDATE accounts SET removed = 1 WHERE id = 1").unwrap();
            erase_messages(&db, &[1]).unwrap();
            assert_eq!(is_remembered(&db), is_kept);
        }
    }
}
