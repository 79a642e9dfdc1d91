//! Finds the mail that a hidden sender hides: their own, and the owner's to them, which often quotes it.
//!
//! Other people's mail to a hidden sender stays. Otherwise hiding one's own company would hide all mail.

use std::collections::{BTreeMap, HashSet};

use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;
use rusqlite::Connection;

use super::scope::Scope;
use crate::bitmap;
use crate::store::{Column, Folder, members, sender_key};
use crate::text::fold;

/// The messages whose From address is, or is under, the key `?1`.
const FROM_KEY: &str = "senders.key BETWEEN ?1 AND ?1 || char(1114111)";

/// `folders` are all those of the scope's accounts, visible or not.
pub(super) fn exchanged_with_hidden_senders(
    db: &Connection,
    scope: &Scope,
    folders: &[Folder],
) -> Result<RoaringBitmap> {
    let (mut theirs, mut answers) = (RoaringBitmap::new(), RoaringBitmap::new());
    // An answer may go to a Reply-To address elsewhere, so it is also known by the message that it refers to.
    let answers_sql = format!(
        "SELECT bitmap(answer.message_id) FROM senders
         JOIN links asked ON asked.message_id = senders.message_id AND asked.own
         JOIN links answer ON answer.key = asked.key AND NOT answer.own WHERE {FROM_KEY}"
    );
    for sender in &scope.hidden_senders {
        theirs |= sent_from(db, sender)?;
        answers |= bitmap::select(db, &answers_sql, [sender_key(sender)])?;
    }
    let owners = written_by_owner(db, scope, folders)?;
    let rules = scope.hidden_senders.iter().flat_map(|sender| spellings(sender)).collect();
    Column::Recipients.scan(db, &owners, |message, recipients| {
        if names_any(&String::from_utf8_lossy(recipients), &rules) {
            answers.insert(message);
        }
    })?;
    Ok(theirs | (answers & owners))
}

fn sent_from(db: &Connection, address_or_domain: &str) -> Result<RoaringBitmap> {
    let sql = format!("SELECT bitmap(message_id) FROM senders WHERE {FROM_KEY}");
    bitmap::select(db, &sql, [sender_key(address_or_domain)])
}

/// The mail in Sent and Drafts, and all other mail from the owner's addresses.
fn written_by_owner(db: &Connection, scope: &Scope, folders: &[Folder]) -> Result<RoaringBitmap> {
    let is_outgoing = |folder: &&Folder| matches!(folder.role, Some(Role::Sent | Role::Drafts));
    let mut written = members(db, folders.iter().filter(is_outgoing))?;
    let mut senders = BTreeMap::new();
    Column::Address.scan(db, &written, |_, address| {
        if !senders.contains_key(address) {
            senders.insert(address.to_vec(), String::from_utf8_lossy(address).into_owned());
        }
    })?;
    let known = scope.accounts.iter().flat_map(|account| &account.own_addresses);
    for address in known.chain(senders.values()).filter(|address| address.contains('@')) {
        written |= sent_from(db, address)?;
    }
    Ok(written)
}

/// A hidden address or domain as folded recipients may spell it: with its domain in Unicode, or in Punycode.
fn spellings(rule: &str) -> [String; 2] {
    let (local, domain) = rule.split_at(rule.rfind('@').map_or(0, |at| at + 1));
    let ascii = idna::domain_to_ascii(domain).unwrap_or_else(|_| domain.into());
    [idna::domain_to_unicode(domain).0, ascii].map(|domain| fold(&format!("{local}{domain}")))
}

/// Whether any address in `recipients` is one of `rules`, with or without a `+tag`, or is in or under one of them.
fn names_any(recipients: &str, rules: &HashSet<String>) -> bool {
    let words = recipients.split(|c: char| c.is_whitespace() || "<>,;()\"".contains(c));
    words.filter_map(|word| word.trim_matches(['\'', '.']).rsplit_once('@')).any(|(local, domain)| {
        let locals = local.match_indices('+').map(|(at, _)| &local[..at]).chain([local]);
        let domains = domain.match_indices('.').map(|(at, _)| &domain[at + 1..]).chain([domain]);
        locals.map(|local| format!("{local}@{domain}")).chain(domains.map(String::from)).any(|own| rules.contains(&own))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recipients_match_as_senders_do() {
        let rules = ["bank.example", "bob@shop.example", "bücher.example"].into_iter().flat_map(spellings).collect();
        for (recipients, expected) in [
            ("Ann <ann@home.example>, The Bank <Help@Mail.Bank.example>", true),
            ("bob+orders@shop.example", true),
            ("info@xn--bcher-kva.example", true),
            ("info@bücher.example", true),
            ("bobby@shop.example, bob@other.shop.example", false),
            ("help@riverbank.example\nbank.example <ann@bank.example.org>", false),
        ] {
            assert_eq!(names_any(&fold(recipients), &rules), expected, "{recipients}");
        }
    }
}
