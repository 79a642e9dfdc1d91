//! Narrows the visible mail by a filter, and orders what is left.

use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;

use super::{Letter, View};
use crate::bitmap;
use crate::store::{Column, Folder, Within};
use crate::text::{Query, fold};

/// Every part that is set must hold.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub query: Option<Query>,
    /// Like `query`, in the body alone.
    pub body: Option<Query>,
    pub subject: Option<String>,
    pub sender: Option<String>,
    pub recipient: Option<String>,
    /// Unix seconds, inclusive.
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub is_read: Option<bool>,
    pub is_replied: Option<bool>,
    pub has_attachments: Option<bool>,
    /// An account and its address: mail in its Sent folder, or from that address.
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

impl<'a> View<'a> {
    /// `folders` come from [`View::searched_folders`].
    pub fn search(&'a self, folders: Vec<&'a Folder>, filter: &Filter) -> Result<Hits<'a>> {
        let sets = self.sets(&folders)?;
        let mut matched = sets.members;
        let marks = [
            (filter.is_read.map(|read| !read), &sets.unread),
            (filter.is_replied, &sets.replied),
            (filter.has_attachments, &sets.with_files),
        ];
        for (wanted, set) in marks {
            match wanted {
                Some(true) => matched &= set,
                Some(false) => matched -= set,
                None => {}
            }
        }
        for (query, within) in [(&filter.query, Within::Anywhere), (&filter.body, Within::Body)] {
            if let Some(query) = query {
                matched = self.matching(matched, query, within)?;
            }
        }
        if filter.from.or(filter.to).is_some() {
            matched = self.dated_in(&matched, &(filter.from.unwrap_or(i64::MIN)..=filter.to.unwrap_or(i64::MAX)))?;
        }
        for (text, column) in [(&filter.sender, Column::Sender), (&filter.recipient, Column::Recipients)] {
            if let Some(text) = text {
                matched = column.containing(self.db, &matched, &fold(text))?;
            }
        }
        if let Some(text) = &filter.subject {
            matched = self.with_subject(&matched, &fold(text))?;
        }
        if let Some((account, address)) = &filter.sent_by {
            let mut sent = self.folders(Some(account));
            sent.retain(|folder| folder.role == Some(Role::Sent));
            let (address, mut from_address) = (address.to_lowercase(), RoaringBitmap::new());
            Column::Address.scan(self.db, &matched, |id, own| {
                if own == address.as_bytes() {
                    from_address.insert(id);
                }
            })?;
            matched &= self.sets(&sent)?.members | from_address;
        }
        let query = filter.query.clone().filter(|query| !query.groups.is_empty());
        Ok(Hits { view: self, folders, matched, unread: sets.unread, query })
    }

    /// The messages in `set` whose folded subject contains `part`.
    fn with_subject(&self, set: &RoaringBitmap, part: &str) -> Result<RoaringBitmap> {
        let mut found = Column::Subject.containing(self.db, set, part)?;
        if self.secrets {
            let sql = "SELECT bitmap(message_id) FROM originals WHERE instr(subject_key, ?)";
            found |= bitmap::select(self.db, sql, [part])? & set;
        }
        self.confirmed(found, |document| fold(&document.head.subject).contains(part))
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
                self.view.by_relevance(query, &self.matched, &self.view.sets(&self.folders)?.members)?
            }
            _ => newest(offset.saturating_add(limit))?,
        };
        ordered
            .into_iter()
            .skip(offset)
            .take(limit)
            .map(|message| self.view.letter_in(&self.folders, message))
            .collect()
    }
}
