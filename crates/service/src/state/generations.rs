//! Each folder's generation, which keeps an id from ever coming to mean another message.

use postern_base::lock;
use postern_mail::Folder;
use postern_mail::sync::Generations;

use super::State;

pub(crate) struct AccountGenerations {
    pub state: State,
    /// Another server under the same account id is another numbering, whatever its UIDVALIDITY.
    pub identity: String,
}

impl Generations for AccountGenerations {
    fn generation(&self, folder: &Folder, numbering: &str, renumbered: bool) -> postern_mail::Result<u32> {
        let hash = |a: &str, b: &str| *blake3::hash(format!("{a}:{b}").as_bytes()).as_bytes();
        let sql = "INSERT INTO generations VALUES (?1, ?2, 1)
                   ON CONFLICT DO UPDATE SET generation = generation + (numbering != ?2 OR ?3), numbering = ?2
                   RETURNING generation";
        let values = (hash(&folder.account, &folder.name), hash(&self.identity, numbering), renumbered);
        let mut db = lock(&self.state.db);
        let tx = db.transaction()?;
        let generation = tx.prepare_cached(sql)?.query_row(values, |row| row.get(0))?;
        tx.commit()?;
        Ok(generation)
    }
}
