//! What kind of mail a message is and what language it is in, as one bitmap for each answer.

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::sql::{execute, row};
use crate::bitmap;
use crate::text::Language;

#[derive(Clone, Copy)]
pub(crate) enum Mark {
    /// Automatic replies are bulk mail too.
    Bulk,
    AutoReply,
    /// An invitation, or an update, cancellation or answer to one.
    Scheduling,
    /// English has none.
    Language(Language),
}

impl Mark {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [Self::Bulk, Self::AutoReply, Self::Scheduling].into_iter().chain(Language::all().map(Self::Language))
    }

    fn name(self) -> String {
        match self {
            Self::Bulk => "bulk".into(),
            Self::AutoReply => "auto_reply".into(),
            Self::Scheduling => "scheduling".into(),
            Self::Language(language) => language.token(),
        }
    }

    /// The messages that have this mark, hidden ones too.
    pub fn messages(self, db: &Connection) -> Result<RoaringBitmap> {
        let blob = row(db, "SELECT messages FROM marks WHERE name = ?", [self.name()], |row| row.get::<_, Vec<u8>>(0))?;
        blob.map_or(Ok(RoaringBitmap::new()), |blob| bitmap::from_blob(&blob))
    }

    /// Gives this mark to each message, or takes it away.
    pub(super) fn set(self, db: &Connection, messages: impl IntoIterator<Item = (u32, bool)>) -> Result<()> {
        let (mut marked, mut has_changed) = (self.messages(db)?, false);
        for (id, is_marked) in messages {
            has_changed |= if is_marked { marked.insert(id) } else { marked.remove(id) };
        }
        if has_changed {
            let values = params![self.name(), bitmap::to_blob(marked)?];
            execute(db, "INSERT OR REPLACE INTO marks VALUES (?, ?)", values)?;
        }
        Ok(())
    }
}
