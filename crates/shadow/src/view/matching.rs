//! Works out which messages meet a query's tree.

use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::View;
use crate::bitmap;
use crate::store::{Column, Folder, FolderSets, Head, Mark, Within};
use crate::text::{Clause, Condition, Language, fold};

/// FTS5 finds words that must all occur faster together than apart, since a rare one lets it skip through a common
/// one. But it holds all the hits of each prefix in memory, so it gets only this many words at a time.
const KEYWORDS_AT_A_TIME: usize = 4;

/// The folders that one search covers.
pub(super) struct Searched<'a> {
    pub view: &'a View<'a>,
    pub folders: &'a [&'a Folder],
    /// Those of `folders` whose mail is shown. That of the others is only counted.
    pub shown: &'a [&'a Folder],
    pub sets: &'a FolderSets,
}

impl Searched<'_> {
    /// The messages in `set` that match `clause`.
    pub fn matching(&self, mut set: RoaringBitmap, clause: &Clause, within: Within) -> Result<RoaringBitmap> {
        if set.is_empty() {
            return Ok(set);
        }
        match clause {
            Clause::Condition(condition) => set = self.meeting(set, condition)?,
            Clause::Keyword(keyword) => set = self.view.with_all(&set, &[keyword.terms(&self.languages()?)], within)?,
            Clause::Not(part) => set -= self.matching(set.clone(), part, within)?,
            Clause::Any(parts) => {
                let mut unmatched = set.clone();
                for part in parts {
                    unmatched -= self.matching(unmatched.clone(), part, within)?;
                }
                set -= unmatched;
            }
            Clause::All(parts) => {
                let languages = self.languages()?;
                let keywords = parts.iter().filter_map(Clause::keyword);
                for groups in Vec::from_iter(keywords.map(|own| own.terms(&languages))).chunks(KEYWORDS_AT_A_TIME) {
                    set = self.view.with_all(&set, groups, within)?;
                }
                for part in parts.iter().filter(|part| part.keyword().is_none()) {
                    set = self.matching(set, part, within)?;
                }
            }
        }
        Ok(set)
    }

    /// Each language costs every word a look into the index, which in a large one is worth saving. So beyond the first
    /// 10,000 messages, a language must have one in 400 of them. Stray spam has fewer.
    fn languages(&self) -> Result<Vec<Language>> {
        self.view.languages(&self.sets.members, self.sets.members.len().saturating_sub(10_000) / 400)
    }

    /// The messages in `set` that meet `condition`.
    fn meeting(&self, set: RoaringBitmap, condition: &Condition) -> Result<RoaringBitmap> {
        let view = self.view;
        Ok(match condition {
            Condition::Person(party, text) => view.naming(&set, *party, text)?,
            Condition::Subject(text) => view.with_subject(&set, &fold(text))?,
            Condition::FileName(text) => view.with_file(&(set & &self.sets.with_files), &fold(text))?,
            Condition::Folder(name) => set & view.sets(&view.folders_called(name))?.members,
            Condition::Dated(from, to) => view.dated_in(&set, &(*from..=*to))?,
            Condition::HasAttachments => set & &self.sets.with_files,
            Condition::Unread => set & &self.sets.unread,
            Condition::Read => set - &self.sets.unread,
            Condition::Replied => (self.answered(&set)? | &self.sets.replied) & set,
            Condition::Flagged => set & self.flagged()?,
            Condition::Arrived(from) => set & self.arrived(*from)?,
            Condition::Bulk => set & Mark::Bulk.messages(view.db)?,
            Condition::Draft => set & &view.sight.drafts,
        })
    }

    /// The messages in `set` that a reply of the owner's follows. A thread goes through Trash and Junk only for mail that
    /// is there, as it does in each result's `is_replied`.
    fn answered(&self, set: &RoaringBitmap) -> Result<RoaringBitmap> {
        let (view, mut answered) = (self.view, RoaringBitmap::new());
        let shown = set & view.sets(self.shown)?.members;
        let counted = set - &shown;
        for (part, folders) in [(shown, self.shown), (counted, self.folders)] {
            if !part.is_empty() {
                answered |= part & view.answered(&view.sets(&view.thread_folders(folders))?.members)?;
            }
        }
        Ok(answered)
    }

    /// The messages of which a copy in these folders reached the server at or after `from`.
    fn arrived(&self, from: i64) -> Result<RoaringBitmap> {
        let sql = "SELECT bitmap(message_id) FROM places
                   WHERE folder_id = ? AND arrived >= ? AND NOT deleted AND message_id IS NOT NULL";
        let mut arrived = RoaringBitmap::new();
        for folder in self.folders {
            arrived |= bitmap::select(self.view.db, sql, [folder.id, from])?;
        }
        Ok(arrived)
    }

    /// The messages with a star on a copy in these folders.
    fn flagged(&self) -> Result<RoaringBitmap> {
        let sql = "SELECT bitmap(message_id) FROM places INDEXED BY starred
                   WHERE folder_id = ? AND flagged AND NOT deleted AND message_id IS NOT NULL";
        let mut flagged = RoaringBitmap::new();
        for folder in self.folders {
            flagged |= bitmap::select(self.view.db, sql, [folder.id])?;
        }
        Ok(flagged)
    }
}

impl View<'_> {
    /// What `in:` means: each account's folder of that name, or else the folders of that role, such as `sent`.
    pub fn folders_called(&self, name: &str) -> Vec<&Folder> {
        let mut folders = self.searched_folders(None, Some(name));
        if folders.is_empty() {
            folders = self.folders(None);
            folders.retain(|folder| folder.role.is_some_and(|role| role.keyword().eq_ignore_ascii_case(name)));
        }
        folders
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

    /// The messages in `set`, which all have attachments, with `part` in the folded name of one.
    fn with_file(&self, set: &RoaringBitmap, part: &str) -> Result<RoaringBitmap> {
        let has_file = |head: &Head| head.folded_file_names().contains(part);
        let mut found = Column::FileNames.containing(self.db, set, part)?;
        // Mail that was stored before this column existed has nothing in it.
        for message in set - Column::FileNames.containing(self.db, set, "\n")? {
            if has_file(&self.head_of(message)?) {
                found.insert(message);
            }
        }
        self.confirmed(found, |document| has_file(&document.head))
    }
}
