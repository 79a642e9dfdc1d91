//! Lists conversations, and tells whose turn it is in each.

use std::cmp::Reverse;

use foldhash::HashMap;
use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;

use super::threads::{Member, Threads};
use super::{Hits, Letter, View};
use crate::store::{Column, Folder, Mark};
use crate::text::{addresses_in, fold, name_and_address, people_in};

/// A thread's people are gathered from its first message and this many of its latest.
const MESSAGES_READ_FOR_PEOPLE: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitingOn {
    Owner,
    Others,
}

pub struct ThreadSummary {
    /// Of its first message.
    pub subject: String,
    /// Its latest message but for drafts. In a list of those that wait, it is the message that waits for an answer.
    pub last: Letter,
    /// All but the owner, with those who wrote first, the latest of them at the front.
    pub participants: Vec<String>,
    pub message_count: usize,
    pub unread: usize,
    pub has_draft: bool,
    pub waiting_on: Option<WaitingOn>,
}

impl Hits<'_> {
    /// How many threads have one of these messages, and a page of them, the latest first. A thread is judged as a
    /// whole, so a reply in Sent counts though only the inbox was searched.
    pub fn threads(&self, only: Option<WaitingOn>, offset: usize, limit: usize) -> Result<(usize, Vec<ThreadSummary>)> {
        let view = self.view;
        let folders = view.thread_folders(&self.folders);
        let sets = view.sets(&folders)?;
        // An answer that the owner has thrown away was an answer all the same.
        let thrown_away = view.sets(&view.folders_with(None, Role::Trash))?.members - &sets.members;
        let (threads, owner) = (Threads::of_folders(view, &(&sets.members | &thrown_away))?, view.owner()?);
        let taking_turns = |set| owner.taking_turns.get_or_work_out(set, || view.taking_turns(set));
        let turns = threads.last_among(&*taking_turns(&sets.members)?);
        let turns_in_trash = threads.last_among(&*taking_turns(&thrown_away)?);
        let waiting_on = |thread: u32| {
            let last = turns[thread as usize]?;
            if owner.mail.written.contains(last.id) {
                let is_answered = turns_in_trash[thread as usize].is_some_and(|answer| answer.order() > last.order());
                (!is_answered).then_some(WaitingOn::Others)
            } else {
                // The flag tells of a reply of which no copy is in sight.
                (!sets.replied.contains(last.id)).then_some(WaitingOn::Owner)
            }
        };

        let matches = threads.last_among(&self.matched).into_iter().flatten();
        let mut listed: Vec<&Member> = if only.is_some() {
            matches.filter(|hit| waiting_on(hit.thread) == only).filter_map(|hit| turns[hit.thread as usize]).collect()
        } else {
            let latest = threads.last_among(&(&sets.members - &view.sight.drafts));
            // A draft stands for its thread only where there is nothing else.
            matches.map(|hit| latest[hit.thread as usize].unwrap_or(hit)).collect()
        };
        let (total, end) = (listed.len(), offset.saturating_add(limit));
        let newest_first = |member: &&Member| Reverse((member.date, member.id));
        if end < total {
            listed.select_nth_unstable_by_key(end, newest_first);
            listed.truncate(end);
        }
        listed.sort_unstable_by_key(newest_first);
        let page = listed.get(offset..).unwrap_or_default();

        let mut members: HashMap<u32, Vec<&Member>> = page.iter().map(|last| (last.thread, Vec::new())).collect();
        for member in threads.members() {
            if let Some(thread) = members.get_mut(&member.thread)
                && !thrown_away.contains(member.id)
            {
                thread.push(member);
            }
        }
        let summaries = page.iter().map(|last| {
            let thread = members.remove(&last.thread).unwrap_or_default();
            view.summarise(&folders, &sets.unread, thread, last.id, waiting_on(last.thread))
        });
        Ok((total, summaries.collect::<Result<_>>()?))
    }
}

impl View<'_> {
    /// The messages in `set` that one person wrote to another, and that can be answered.
    fn taking_turns(&self, set: &RoaringBitmap) -> Result<RoaringBitmap> {
        let owner = self.owner()?;
        let mut personal = set - &self.sight.drafts - &owner.mail.doubtful;
        personal -= Mark::Bulk.messages(self.db)? | Mark::Scheduling.messages(self.db)?;
        // Notes to self.
        Column::Recipients.scan(self.db, &(&personal & &owner.mail.written), |id, header| {
            let mut addresses = addresses_in(header).peekable();
            if addresses.peek().is_some() && addresses.all(|address| owner.has(address)) {
                personal.remove(id);
            }
        })?;
        // Much mail from machines has no header that says so, but comes from an address that takes no answer.
        let mut no_reply = RoaringBitmap::new();
        let likely = self.with_any(Column::Address, &personal, &["reply", "daemon"].map(String::from))?;
        Column::Address.scan(self.db, &likely, |id, address| {
            if is_no_reply(address) {
                no_reply.insert(id);
            }
        })?;
        let answerable = Column::ReplyTo.containing(self.db, &no_reply, "@")?;
        Ok(personal - (no_reply - answerable))
    }

    fn summarise(
        &self,
        folders: &[&Folder],
        unread: &RoaringBitmap,
        mut thread: Vec<&Member>,
        last: u32,
        waiting_on: Option<WaitingOn>,
    ) -> Result<ThreadSummary> {
        thread.sort_unstable_by_key(|member| Reverse(member.order()));
        let is_draft = |member: &&Member| self.sight.drafts.contains(member.id);
        let read =
            thread.iter().take(MESSAGES_READ_FOR_PEOPLE).chain(thread.iter().skip(MESSAGES_READ_FOR_PEOPLE).last());
        let heads = read.map(|member| self.head_of(member.id)).collect::<Result<Vec<_>>>()?;

        let senders = heads.iter().map(|head| &head.sender);
        let headers = senders.chain(heads.iter().flat_map(|head| [&head.to, &head.cc]));
        let (owner, mut seen) = (self.owner()?, foldhash::HashSet::default());
        let participants = headers.flat_map(|header| people_in(header)).filter(|person| {
            let address = fold(name_and_address(person).1);
            !address.is_empty() && !owner.has(&address) && seen.insert(address)
        });
        Ok(ThreadSummary {
            participants: participants.map(String::from).collect(),
            subject: heads.last().map(|first| first.subject.clone()).unwrap_or_default(),
            last: self.letter_in(folders, last)?,
            message_count: thread.len(),
            unread: thread.iter().filter(|member| unread.contains(member.id) && !is_draft(member)).count(),
            has_draft: thread.iter().any(is_draft),
            waiting_on,
        })
    }
}

/// Such as `no-reply@`, `do_not_reply@`, `orders-noreply@` and `mailer-daemon@`.
fn is_no_reply(address: &[u8]) -> bool {
    let local = address.iter().take_while(|byte| **byte != b'@');
    let letters = String::from_iter(local.filter(|byte| byte.is_ascii_alphabetic()).map(|byte| char::from(*byte)));
    ["noreply", "donotreply", "mailerdaemon"].iter().any(|name| letters.contains(name))
}
