//! Finds a conversation by walking Message-IDs outwards from one message.
//!
//! Nothing is stored about threads, so a parent may come late or never, ids may loop, and a hidden message neither
//! shows nor joins two threads together.

use std::collections::BTreeSet;

use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::{Hits, View};
use crate::store::{Located, rows};

impl<'a> View<'a> {
    pub fn thread(&'a self, mail: &Located) -> Result<Hits<'a>> {
        let mut folders = self.searched_folders(None, None);
        if !folders.iter().any(|folder| folder.id == mail.folder.id) {
            folders.extend(self.sight.folders.iter().filter(|folder| folder.id == mail.folder.id));
        }
        let sets = self.sets(&folders)?;
        let mut matched = RoaringBitmap::from([mail.message]);
        let mut queue = vec![mail.message];
        let mut followed = BTreeSet::new();
        while let Some(message) = queue.pop() {
            let links: Vec<(i64, bool)> =
                rows(self.db, "SELECT key, own FROM links WHERE message_id = ?", [message], |r| r.try_into())?;
            for (key, own) in links.into_iter().filter(|link| followed.insert(*link)) {
                // Some mailers give all their mail one Message-ID, so sharing that alone is no tie.
                let sql = "SELECT message_id FROM links WHERE key = ? AND NOT (own AND ?)";
                let others: Vec<u32> = rows(self.db, sql, (key, own), |row| row.get(0))?;
                queue.extend(others.into_iter().filter(|&other| sets.members.contains(other) && matched.insert(other)));
            }
        }
        Ok(Hits { view: self, folders, matched, unread: sets.unread, query: None })
    }
}
