//! Finds a conversation by walking Message-IDs outwards from one message.
//!
//! No message is stored with its thread, so a parent may come late or never, ids may loop, and a hidden message neither
//! shows nor joins two threads together.

use std::collections::BTreeSet;

use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;

use super::{Hits, View};
use crate::store::{Folder, Located, links_with, scan_links};

impl<'a> View<'a> {
    pub fn thread(&'a self, mail: &Located) -> Result<Hits<'a>> {
        let folders = self.thread_folders(&[&mail.folder]);
        let sets = self.sets(&folders)?;
        let start = RoaringBitmap::from([mail.message]);
        let matched = self.walk(&start, &sets.members)? | start;
        Ok(Hits { view: self, folders, matched, unread: sets.unread, query: None })
    }

    /// The folders that hold the threads of mail in `folders`: all, but Junk and Trash only where they are among those.
    pub(super) fn thread_folders(&self, folders: &[&Folder]) -> Vec<&Folder> {
        let mut all = self.folders(None);
        all.retain(|own| !own.role.is_some_and(Role::is_discard) || folders.iter().any(|folder| folder.id == own.id));
        all
    }

    /// The threads of `starts`, as far as the messages in `set` tie them together. A message that is tied to no other is
    /// left out.
    pub(super) fn walk(&self, starts: &RoaringBitmap, set: &RoaringBitmap) -> Result<RoaringBitmap> {
        let (mut tied, mut walked, mut followed) = (RoaringBitmap::new(), RoaringBitmap::new(), BTreeSet::new());
        let mut next = starts.clone();
        while !next.is_empty() {
            let mut links = Vec::new();
            scan_links(self.db, &next, |link| links.push(link))?;
            for link in links.into_iter().filter(|link| followed.insert((link.key, link.is_own))) {
                for other in links_with(self.db, link.key)? {
                    // Some mailers give all their mail one Message-ID, so sharing that alone is no tie.
                    let is_tie = other.message != link.message && !(link.is_own && other.is_own);
                    if is_tie && set.contains(other.message) {
                        tied.extend([link.message, other.message]);
                    }
                }
            }
            walked |= next;
            next = &tied - &walked;
        }
        Ok(tied)
    }
}
