//! Narrows the visible mail by a filter, and orders what is left.

use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;

use super::matching::Searched;
use super::{Letter, View};
use crate::store::{Column, Folder, Within};
use crate::text::{Clause, Condition, Party, Query};

/// Every part that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub query: Option<Query>,
    /// Like `query`, in the body alone.
    pub body: Option<Query>,
    pub subject: Option<String>,
    /// Any one of these people. "me" is the owner.
    pub sender: Vec<String>,
    pub recipient: Vec<String>,
    pub participant: Vec<String>,
    /// A part of a file's name.
    pub attachment: Option<String>,
    /// Unix seconds, inclusive.
    pub from: Option<i64>,
    pub to: Option<i64>,
    /// When it reached the server, at the earliest.
    pub arrived_from: Option<i64>,
    pub is_read: Option<bool>,
    pub is_replied: Option<bool>,
    pub is_flagged: Option<bool>,
    pub is_bulk: Option<bool>,
    pub has_attachments: Option<bool>,
    /// An account and its address: mail in its Sent folder, or from that address, but no draft.
    pub sent_by: Option<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Newest,
    Oldest,
    /// Newest, where the filter has no words.
    Relevance,
}

/// The messages that matched.
pub struct Hits<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) folders: Vec<&'a Folder>,
    pub(super) matched: RoaringBitmap,
    pub(super) unread: RoaringBitmap,
    pub(super) query: Option<Query>,
}

/// How many more messages match in the provider's Trash and Junk.
#[derive(Debug, Clone, Copy, Default)]
pub struct Discarded {
    pub in_trash: u64,
    pub in_junk: u64,
}

impl Filter {
    /// The parts that a query could also ask for, the quickest to check first.
    fn conditions(&self) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for (wanted, condition) in [
            (self.is_read, Condition::Read),
            (self.has_attachments, Condition::HasAttachments),
            (self.is_flagged, Condition::Flagged),
            (self.is_bulk, Condition::Bulk),
            (self.is_replied, Condition::Replied),
        ] {
            match wanted {
                Some(true) => clauses.push(Clause::Condition(condition)),
                Some(false) => clauses.push(Clause::Not(Clause::Condition(condition).into())),
                None => {}
            }
        }
        if self.from.or(self.to).is_some() {
            clauses
                .push(Clause::Condition(Condition::Dated(self.from.unwrap_or(i64::MIN), self.to.unwrap_or(i64::MAX))));
        }
        if let Some(from) = self.arrived_from {
            clauses.push(Clause::Condition(Condition::Arrived(from)));
        }
        for (names, party) in
            [(&self.sender, Party::Sender), (&self.recipient, Party::Recipient), (&self.participant, Party::Anyone)]
        {
            if !names.is_empty() {
                let people = names.iter().map(|name| Condition::Person(party, name.clone()));
                clauses.push(Clause::Any(people.map(Clause::Condition).collect()));
            }
        }
        let texts = [self.subject.clone().map(Condition::Subject), self.attachment.clone().map(Condition::FileName)];
        clauses.extend(texts.into_iter().flatten().map(Clause::Condition));
        clauses
    }
}

impl<'a> View<'a> {
    /// `folders` come from [`View::searched_folders`].
    pub fn search(&'a self, folders: Vec<&'a Folder>, filter: &Filter) -> Result<Hits<'a>> {
        let sets = self.sets(&folders)?;
        let matched =
            self.matching(&Searched { view: self, folders: &folders, shown: &folders, sets: &sets }, filter)?;
        let query = filter.query.clone().filter(|query| !query.keywords().is_empty());
        Ok(Hits { view: self, folders, matched, unread: sets.unread, query })
    }

    /// Searches all the folders of one account, or of all. What is only in Junk or Trash is counted, and is no hit.
    pub fn search_all(&'a self, account: Option<&str>, filter: &Filter) -> Result<(Hits<'a>, Discarded)> {
        let folders = self.searched_folders(account, None);
        let mut sets = self.sets(&folders)?;
        let kept = sets.members.clone();
        let mut add_folders_with = |role| -> Result<RoaringBitmap> {
            let mut more = self.sets(&self.folders_with(account, role))?;
            more.remove(&sets.members);
            let added = more.members.clone();
            sets.add(more);
            Ok(added)
        };
        let (trash, junk) = (add_folders_with(Role::Trash)?, add_folders_with(Role::Junk)?);
        // The index gives all of a word's hits at once, so one search costs less than three.
        let all = self.folders(account);
        let matched = self.matching(&Searched { view: self, folders: &all, shown: &folders, sets: &sets }, filter)?;
        let discarded =
            Discarded { in_trash: trash.intersection_len(&matched), in_junk: junk.intersection_len(&matched) };
        let query = filter.query.clone().filter(|query| !query.keywords().is_empty());
        Ok((Hits { view: self, folders, matched: matched & kept, unread: sets.unread, query }, discarded))
    }

    fn matching(&self, searched: &Searched<'_>, filter: &Filter) -> Result<RoaringBitmap> {
        let mut matched = searched.sets.members.clone();
        for (query, within) in [(&filter.query, Within::Anywhere), (&filter.body, Within::Body)] {
            match query.as_ref().map(|query| &query.clause) {
                Some(Some(clause)) => matched = searched.matching(matched, clause, within)?,
                Some(None) => matched.clear(),
                None => {}
            }
        }
        for clause in filter.conditions() {
            matched = searched.matching(matched, &clause, Within::Anywhere)?;
        }
        if let Some((account, address)) = &filter.sent_by {
            let (address, mut from_address) = (address.to_lowercase(), RoaringBitmap::new());
            Column::Address.scan(self.db, &matched, |id, own| {
                if own == address.as_bytes() {
                    from_address.insert(id);
                }
            })?;
            matched &= self.sets(&self.folders_with(Some(account), Role::Sent))?.members | from_address;
            matched -= &self.sight.drafts;
        }
        Ok(matched)
    }
}

impl Hits<'_> {
    pub fn total(&self) -> u64 {
        self.matched.len()
    }

    pub fn page(&self, order: Order, offset: usize, limit: usize) -> Result<Vec<Letter>> {
        let newest = |count| self.view.sight.spans.newest(self.view.db, &self.matched, count);
        let ordered = match (order, &self.query) {
            (Order::Oldest, _) => newest(usize::MAX)?.into_iter().rev().collect(),
            (Order::Relevance, Some(query)) => {
                let count = offset.saturating_add(limit);
                let (_, best) = self.best_by_words(query, count)?;
                let mut ordered = Vec::from_iter(best.iter().map(|scored| scored.message));
                // With `word OR is:starred`, a message can match and have no word.
                let unscored = &self.matched - RoaringBitmap::from_iter(&ordered);
                ordered.extend(self.view.sight.spans.newest(self.view.db, &unscored, count - ordered.len())?);
                ordered
            }
            _ => newest(offset.saturating_add(limit))?,
        };
        self.letters(ordered.into_iter().skip(offset).take(limit))
    }

    pub(super) fn letters(&self, messages: impl Iterator<Item = u32>) -> Result<Vec<Letter>> {
        let messages = Vec::from_iter(messages);
        self.view.look_for_replies(&self.folders, RoaringBitmap::from_iter(&messages))?;
        messages.into_iter().map(|message| self.view.letter_in(&self.folders, message)).collect()
    }
}
