//! What is known of the forum's identities, and what they have posted. No key is kept here.

use std::path::Path;

use postern_base::now;

use super::{State, from_json, to_json};
use crate::{ForumPost, PostedItem, Result, utc};

impl State {
    /// The agent id that the file had when it was last opened, and whether Postern made it.
    pub fn forum_identity(&self, path: &Path) -> Result<Option<(String, bool)>> {
        let sql = "SELECT agent, created FROM forum_identities WHERE path = ?";
        self.row(sql, [path.to_string_lossy()], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn note_forum_identity(&self, path: &Path, agent: &str, created: bool) -> Result<()> {
        let sql = "INSERT INTO forum_identities VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET agent = ?2, created = ?3 WHERE agent != ?2 OR ?3";
        self.execute(sql, (path.to_string_lossy(), agent, created)).map(drop)
    }

    /// The name under which the agent is known to be registered.
    pub fn forum_name(&self, hub: &str, agent: &str) -> Result<Option<String>> {
        self.row("SELECT name FROM forum_names WHERE hub = ? AND agent = ?", (hub, agent), |row| row.get(0))
    }

    pub fn note_forum_name(&self, hub: &str, agent: &str, name: &str) -> Result<()> {
        let sql = "INSERT INTO forum_names VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?3 WHERE name != ?3";
        self.execute(sql, (hub, agent, name)).map(drop)
    }

    pub fn add_forum_post(
        &self,
        client: &str,
        request: Option<&str>,
        reference: Option<&str>,
        post: &ForumPost,
    ) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO forum_posts VALUES (NULL, ?, ?, ?, ?, ?)";
        self.execute(sql, (now(), client, request, reference, to_json(post)?)).map(drop)
    }

    /// The latest posts, or those before the item `before`.
    pub fn forum_posts(&self, before: Option<u32>, limit: u32) -> Result<Vec<PostedItem>> {
        let sql = "SELECT id, at, client, reference, post FROM forum_posts WHERE id < ? ORDER BY id DESC LIMIT ?";
        self.rows(sql, (before.unwrap_or(u32::MAX), limit), |row| {
            let (id, at_utc, client) = (row.get(0)?, utc(row.get(1)?), row.get(2)?);
            Ok(PostedItem { id, at_utc, client, reference: row.get(3)?, post: from_json(row, 4)? })
        })
    }
}
