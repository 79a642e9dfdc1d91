//! Sorts a whole set of messages into threads at once, by the rules that `thread` follows for one.

use std::sync::Arc;

use foldhash::HashMap;
use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::View;
use crate::store::scan_links;

/// In the order of their ids.
pub(super) struct Threads(Vec<Member>);

pub(super) struct Member {
    pub id: u32,
    pub date: i64,
    /// The same number for all of one thread. It is below the count of members.
    pub thread: u32,
    /// How many ids it refers to.
    pub references: u32,
    /// Its date, or just after that of a message which it answers, since a sender's clock may be wrong.
    written_at: i64,
}

/// An id to which some message refers.
struct Tie {
    referrer: u32,
    /// Of the earliest message whose own id it is.
    date: Option<i64>,
}

impl Member {
    /// Greater for a message that comes later in its thread.
    pub fn order(&self) -> (i64, u32, i64, u32) {
        // Ids follow the order of download, so they decide only when nothing else does.
        (self.written_at, self.references, self.date, self.id)
    }
}

impl Threads {
    /// Only the messages in `set` join threads together.
    pub fn of(view: &View<'_>, set: &RoaringBitmap) -> Result<Self> {
        let mut members = Vec::with_capacity(set.len() as usize);
        for span in view.sight.spans.holding(set) {
            for (date, id) in span.dated(view.db, set)? {
                members.push(Member { id, date, thread: members.len() as u32, references: 0, written_at: date });
            }
        }
        // Each key with the index of its member.
        let (mut own_keys, mut references, mut index) = (Vec::with_capacity(members.len()), Vec::new(), 0);
        scan_links(view.db, set, |link| {
            while members.get(index).is_some_and(|member| member.id < link.message) {
                index += 1;
            }
            if members.get(index).is_some_and(|member| member.id == link.message) {
                (if link.is_own { &mut own_keys } else { &mut references }).push((link.key, index as u32));
            }
        })?;
        let mut threads = Self(members);
        threads.tie(&own_keys, &references);
        Ok(threads)
    }

    /// As [`Threads::of`], for the mail of whole folders, which the next call is likely to ask about too.
    pub fn of_folders(view: &View<'_>, set: &RoaringBitmap) -> Result<Arc<Self>> {
        view.sight.threads.get_or_work_out(set, || Self::of(view, set))
    }

    fn tie(&mut self, own_keys: &[(i64, u32)], references: &[(i64, u32)]) {
        let mut ties = HashMap::with_capacity_and_hasher(references.len() / 2, Default::default());
        for &(key, index) in references {
            let tie = ties.entry(key).or_insert(Tie { referrer: index, date: None });
            self.join(index, tie.referrer);
        }
        for &(key, index) in own_keys {
            if let Some(tie) = ties.get_mut(&key) {
                let date = self.0[index as usize].date;
                tie.date = Some(tie.date.map_or(date, |other| other.min(date)));
                self.join(index, tie.referrer);
            }
        }
        for (key, index) in references {
            let member = &mut self.0[*index as usize];
            member.references += 1;
            if let Some(answered) = ties[key].date {
                member.written_at = member.written_at.max(answered + 1);
            }
        }
        for index in 0..self.0.len() {
            self.0[index].thread = self.root(index as u32);
        }
    }

    /// Union-find: until `tie` ends, `thread` is the index of another member on the way to the thread's root.
    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other) as usize].thread = one.min(other);
    }

    fn root(&mut self, mut index: u32) -> u32 {
        loop {
            let parent = self.0[index as usize].thread;
            if parent == index {
                return index;
            }
            let grandparent = self.0[parent as usize].thread;
            self.0[index as usize].thread = grandparent;
            index = grandparent;
        }
    }

    pub fn members(&self) -> &[Member] {
        &self.0
    }

    /// The members that are in `set`.
    pub fn among<'t>(&'t self, set: &RoaringBitmap) -> impl Iterator<Item = &'t Member> {
        let mut ids = set.iter().peekable();
        self.0.iter().filter(move |member| {
            while ids.next_if(|id| *id < member.id).is_some() {}
            ids.peek() == Some(&member.id)
        })
    }

    /// For each thread, by its number, its last member that is in `set`.
    pub fn last_among(&self, set: &RoaringBitmap) -> Vec<Option<&Member>> {
        let mut last = vec![None::<&Member>; self.0.len()];
        if set.is_empty() {
            return last;
        }
        for member in self.among(set) {
            let so_far = &mut last[member.thread as usize];
            if so_far.is_none_or(|other| other.order() < member.order()) {
                *so_far = Some(member);
            }
        }
        last
    }
}
