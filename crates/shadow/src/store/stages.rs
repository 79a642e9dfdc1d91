//! Records which version of each stage made each message's document, and so knows which documents are stale.
//!
//! The table `versions` has one bitmap of messages for each version of each stage. Nearly all messages share one
//! version, so this takes a few bytes in all, and a view can count the stale messages that it shows with no query.

use postern_mail_types::Result;
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};

use super::documents::Withhold;
use super::sql::{execute, rows};
use crate::bitmap;
use crate::text::TOKENS_VERSION;

/// What the shadow must know of the code that turns mail into text. That code is not its own, so its caller says.
#[derive(Debug, Clone, Copy)]
pub struct Stages {
    pub parser_version: u32,
    pub filter_version: u32,
    pub withhold: Withhold,
}

/// A step on the way from raw mail to the index.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    Parser,
    Filter,
    Tokens,
}

/// For each stage, the messages whose document another version of that stage made.
#[derive(Default)]
pub(crate) struct Stale {
    pub parser: RoaringBitmap,
    pub filter: RoaringBitmap,
    pub tokens: RoaringBitmap,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Parser, Self::Filter, Self::Tokens];

    fn name(self) -> &'static str {
        match self {
            Self::Parser => "parser",
            Self::Filter => "filter",
            Self::Tokens => "tokens",
        }
    }

    /// Each of its versions, with the messages that it made.
    fn versions(self, db: &Connection) -> Result<Vec<(u32, RoaringBitmap)>> {
        let sql = "SELECT version, messages FROM versions WHERE document = 'body' AND stage = ?";
        let stored: Vec<(u32, Vec<u8>)> = rows(db, sql, [self.name()], |row| row.try_into())?;
        stored.into_iter().map(|(version, blob)| Ok((version, bitmap::from_blob(&blob)?))).collect()
    }

    fn save(self, db: &Connection, version: u32, messages: RoaringBitmap) -> Result<()> {
        if messages.is_empty() {
            let sql = "DELETE FROM versions WHERE document = 'body' AND stage = ? AND version = ?";
            execute(db, sql, params![self.name(), version])?;
        } else {
            let sql = "INSERT INTO versions VALUES ('body', ?1, ?2, ?3) ON CONFLICT DO UPDATE SET messages = ?3";
            execute(db, sql, params![self.name(), version, bitmap::to_blob(messages)?])?;
        }
        Ok(())
    }

    /// Takes these messages off the record.
    pub fn forget(self, db: &Connection, messages: &RoaringBitmap) -> Result<()> {
        for (version, made) in self.versions(db)? {
            if !made.is_disjoint(messages) {
                self.save(db, version, made - messages)?;
            }
        }
        Ok(())
    }
}

impl Stages {
    fn version_of(&self, stage: Stage) -> u32 {
        match stage {
            Stage::Parser => self.parser_version,
            Stage::Filter => self.filter_version,
            Stage::Tokens => TOKENS_VERSION,
        }
    }

    pub(crate) fn stale(&self, db: &Connection) -> Result<Stale> {
        let of = |stage: Stage| {
            let mut stale = RoaringBitmap::new();
            for (version, made) in stage.versions(db)? {
                if version != self.version_of(stage) {
                    stale |= made;
                }
            }
            Ok::<_, postern_mail_types::Error>(stale)
        };
        Ok(Stale { parser: of(Stage::Parser)?, filter: of(Stage::Filter)?, tokens: of(Stage::Tokens)? })
    }

    /// Records that today's version of each of `stages` has made the documents of these messages.
    pub(super) fn record(&self, db: &Connection, stages: &[Stage], messages: &RoaringBitmap) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        for &stage in stages {
            let (current, mut up_to_date) = (self.version_of(stage), messages.clone());
            for (version, made) in stage.versions(db)? {
                if version == current {
                    up_to_date |= made;
                } else if !made.is_disjoint(messages) {
                    stage.save(db, version, made - messages)?;
                }
            }
            stage.save(db, current, up_to_date)?;
        }
        Ok(())
    }
}

impl Stale {
    /// Those that can be brought up to date from their stored text, with no network.
    pub fn redoable(&self) -> RoaringBitmap {
        &self.filter | &self.tokens
    }

    pub fn any(&self) -> RoaringBitmap {
        self.redoable() | &self.parser
    }
}
