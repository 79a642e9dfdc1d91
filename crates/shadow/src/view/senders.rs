//! Finds the mail that a hidden sender hides: their own, and the owner's to them, which often quotes it.
//!
//! Other people's mail to a hidden sender stays. Otherwise hiding one's own company would hide all mail.

use std::collections::{BTreeMap, HashMap};

use postern_mail_types::{Result, Role};
use roaring::{MultiOps, RoaringBitmap};
use rusqlite::Connection;

use super::scope::Scope;
use crate::bitmap;
use crate::store::{Column, Folder, erased_mail_from, links_with, members, scan_links, sender_key};
use crate::text::fold;

/// `folders` are all those of the scope's accounts, visible or not.
pub(super) fn exchanged_with_hidden_senders(
    db: &Connection,
    scope: &Scope,
    folders: &[Folder],
) -> Result<RoaringBitmap> {
    Ok(hidden_by_each(db, scope, folders)?.union())
}

/// What each of the scope's hidden senders hides, in their order.
pub(super) fn hidden_by_each(db: &Connection, scope: &Scope, folders: &[Folder]) -> Result<Vec<RoaringBitmap>> {
    let owners = written_by_owner(db, scope, folders)?;
    let mut hidden = Vec::new();
    for sender in &scope.hidden_senders {
        let theirs = sent_from(db, sender)?;
        // An answer may go to a Reply-To address elsewhere, so it is also known by the message that it refers to.
        let mut their_ids = erased_mail_from(db, sender)?;
        scan_links(db, &theirs, |link| their_ids.extend(link.is_own.then_some(link.key)))?;
        hidden.push((referring_to(db, &their_ids)? & &owners) | theirs);
    }
    let rules = by_spelling(&scope.hidden_senders);
    Column::Recipients.scan(db, &owners, |message, recipients| {
        for position in rules_naming(&String::from_utf8_lossy(recipients), &rules) {
            hidden[position].insert(message);
        }
    })?;
    Ok(hidden)
}

/// `message_ids` are as links hold them.
fn referring_to(db: &Connection, message_ids: &[i64]) -> Result<RoaringBitmap> {
    let mut referring = RoaringBitmap::new();
    for &key in message_ids {
        referring.extend(links_with(db, key)?.iter().filter(|other| !other.is_own).map(|other| other.message));
    }
    Ok(referring)
}

fn sent_from(db: &Connection, address_or_domain: &str) -> Result<RoaringBitmap> {
    let sql = "SELECT bitmap(message_id) FROM all_senders WHERE key BETWEEN ?1 AND ?1 || char(1114111)";
    bitmap::select(db, sql, [sender_key(address_or_domain)])
}

/// Without the mail from the same address with a `+tag`.
pub(super) fn sent_from_exactly(db: &Connection, address: &str) -> Result<RoaringBitmap> {
    bitmap::select(db, "SELECT bitmap(message_id) FROM all_senders WHERE key = ?", [sender_key(address)])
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

/// The positions of `rules`, under each of their spellings.
fn by_spelling(rules: &[String]) -> HashMap<String, Vec<usize>> {
    let mut positions = HashMap::<_, Vec<_>>::new();
    for (position, rule) in rules.iter().enumerate() {
        for spelling in spellings(rule) {
            positions.entry(spelling).or_default().push(position);
        }
    }
    positions
}

/// The positions of the rules that an address in `recipients` is, with or without a `+tag`, or is in or under.
fn rules_naming(recipients: &str, rules: &HashMap<String, Vec<usize>>) -> Vec<usize> {
    let mut positions = Vec::new();
    let words = recipients.split(|c: char| c.is_whitespace() || "<>,;()\"".contains(c));
    for (local, domain) in words.filter_map(|word| word.trim_matches(['\'', '.']).rsplit_once('@')) {
        let locals = local.match_indices('+').map(|(at, _)| &local[..at]).chain([local]);
        let domains = domain.match_indices('.').map(|(at, _)| &domain[at + 1..]).chain([domain]);
        let names = locals.map(|local| format!("{local}@{domain}")).chain(domains.map(String::from));
        positions.extend(names.filter_map(|name| rules.get(&name)).flatten().copied());
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recipients_match_as_senders_do() {
        let rules = by_spelling(&["bank.example", "bob@shop.example", "bücher.example"].map(String::from));
        for (recipients, expected) in [
            ("Ann <ann@home.example>, The Bank <Help@Mail.Bank.example>", true),
            ("bob+orders@shop.example", true),
            ("info@xn--bcher-kva.example", true),
            ("info@bücher.example", true),
            ("bobby@shop.example, bob@other.shop.example", false),
            ("help@riverbank.example\nbank.example <ann@bank.example.org>", false),
        ] {
            assert_eq!(!rules_naming(&fold(recipients), &rules).is_empty(), expected, "{recipients}");
        }
    }
}
