//! Finds the mail that the owner has answered, which many mail programs do not flag.

use std::sync::Arc;

use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::View;
use super::owner::OwnMail;
use super::threads::Threads;
use crate::store::{Column, Folder, Mark};

/// What one view has found out so far, so that it walks each thread once.
#[derive(Default)]
pub(super) struct KnownReplies {
    walked: RoaringBitmap,
    answered: RoaringBitmap,
}

impl View<'_> {
    /// Whether a reply of the owner's follows this message in its thread.
    pub(super) fn has_reply(&self, folders: &[&Folder], message: u32) -> Result<bool> {
        self.look_for_replies(folders, RoaringBitmap::from([message]))?;
        Ok(self.replies.borrow().answered.contains(message))
    }

    /// Works out [`View::has_reply`] for all these messages at once. Those of one page often share the rows that this reads.
    pub(super) fn look_for_replies(&self, folders: &[&Folder], messages: RoaringBitmap) -> Result<()> {
        let mut known = self.replies.borrow_mut();
        let starts = messages - &known.walked;
        if starts.is_empty() {
            return Ok(());
        }
        let threads = self.walk(&starts, &self.sets(&self.thread_folders(folders))?.members)?;
        if !threads.is_empty() {
            let own = self.own_mail_among(&threads)?;
            known.answered |= self.answered_among(&threads, &own, || Threads::of(self, &threads).map(Arc::new))?;
        }
        known.walked |= starts | threads;
        Ok(())
    }

    /// Those of `mail`, which is that of whole folders, that a reply of the owner's follows.
    pub(super) fn answered(&self, mail: &RoaringBitmap) -> Result<RoaringBitmap> {
        self.answered_among(mail, &self.owner()?.mail, || Threads::of_folders(self, mail))
    }

    /// Other people's messages that a reply of the owner's follows. `set` holds whole threads. A draft, a forward or
    /// an automatic reply answers nothing.
    fn answered_among(
        &self,
        set: &RoaringBitmap,
        own: &OwnMail,
        threads_of_set: impl FnOnce() -> Result<Arc<Threads>>,
    ) -> Result<RoaringBitmap> {
        let written = &own.written & set;
        if written.is_empty() {
            return Ok(RoaringBitmap::new());
        }
        let (is_forward, mut replies) = (self.shadow.stages().is_forward, RoaringBitmap::new());
        Column::Subject.scan(self.db, &(&written - Mark::AutoReply.messages(self.db)?), |id, subject| {
            if !is_forward(&String::from_utf8_lossy(subject)) {
                replies.insert(id);
            }
        })?;
        let threads = threads_of_set()?;
        let last_replies = threads.last_among(&replies);
        let theirs = set - written - &own.doubtful - &self.sight.drafts;
        let answered = threads
            .among(&theirs)
            .filter(|member| last_replies[member.thread as usize].is_some_and(|reply| reply.order() > member.order()));
        Ok(answered.map(|member| member.id).collect())
    }
}
