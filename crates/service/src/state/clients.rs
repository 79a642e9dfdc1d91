//! Each assistant's token and grant.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use postern_base::Secret;
use rusqlite::Row;

use super::{State, from_json, to_json};
use crate::mailbox::MailboxKey;
use crate::{Grant, Result, random_hex};

/// The grant of the bare shim, of stdio and of `http_bearer_token`.
pub(crate) const DEFAULT_CLIENT: &str = "default";

const SELECT: &str = "SELECT name, token, grant, mailboxes, connected, for_mail, last_seen, entry_left FROM clients";

/// An assistant that is connected, or once was. `Guard` works out from this what it may do now.
#[derive(Debug, Clone)]
pub(crate) struct StoredClient {
    pub name: String,
    pub token: Secret,
    pub grant: Grant,
    /// The mailbox that each account id in the grant meant when it was granted.
    pub mailboxes: BTreeMap<String, MailboxKey>,
    pub connected: bool,
    /// False for one that was connected to the forum alone. Its grant's limits wait until it is connected to mail.
    pub for_mail: bool,
    pub last_seen: Option<i64>,
    /// Whether Postern's entry may still be in its own settings, although it is disconnected.
    pub entry_left: bool,
}

impl StoredClient {
    /// One that has never been connected.
    pub fn new(name: &str, grant: Grant) -> Result<Self> {
        let (name, token) = (name.into(), Secret::new(random_hex::<32>()?));
        Ok(Self {
            name,
            token,
            grant,
            mailboxes: BTreeMap::new(),
            connected: false,
            for_mail: true,
            last_seen: None,
            entry_left: false,
        })
    }

    /// Ends its token, and keeps its grant.
    pub fn disconnect(&mut self) -> Result<()> {
        (self.connected, self.token) = (false, Secret::new(random_hex::<32>()?));
        Ok(())
    }

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            name: row.get(0)?,
            token: Secret::new(row.get::<_, String>(1)?),
            grant: from_json(row, 2)?,
            mailboxes: from_json::<Option<_>>(row, 3)?.unwrap_or_default(),
            connected: row.get(4)?,
            for_mail: row.get(5)?,
            last_seen: row.get(6)?,
            entry_left: row.get(7)?,
        })
    }
}

impl State {
    pub fn clients(&self) -> Result<Vec<StoredClient>> {
        self.rows(&format!("{SELECT} ORDER BY name"), [], StoredClient::read)
    }

    pub fn client(&self, name: &str) -> Result<Option<StoredClient>> {
        self.row(&format!("{SELECT} WHERE name = ?"), [name], StoredClient::read)
    }

    /// When a token ends, its requests go with it, so that none can be approved later or read under a new token.
    pub fn save_client(&self, client: &StoredClient) -> Result<()> {
        let StoredClient { name, token, grant, mailboxes, connected, for_mail, entry_left, .. } = client;
        self.transaction(|db| {
            let sql = "DELETE FROM requests WHERE client = (SELECT name FROM clients WHERE name = ? AND token != ?)";
            db.execute(sql, (name, token.expose()))?;
            let sql = "INSERT INTO clients (name, token, grant, mailboxes, connected, for_mail, entry_left)
                       VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
                       token = ?2, grant = ?3, mailboxes = ?4, connected = ?5, for_mail = ?6, entry_left = ?7,
                       last_seen = iif(token = ?2 AND connected, last_seen, NULL)";
            db.execute(
                sql,
                (name, token.expose(), to_json(grant)?, to_json(mailboxes)?, connected, for_mail, entry_left),
            )
            .map(drop)
        })?;
        self.client_revision.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    /// A number that rises whenever a client has been saved. It does not block.
    pub fn client_revision(&self) -> u64 {
        self.client_revision.load(Ordering::SeqCst)
    }

    /// Notes that a client has connected for the first time.
    pub fn greet_client(&self, name: &str) -> Result<()> {
        self.execute("UPDATE clients SET last_seen = ? WHERE name = ?", (postern_base::now(), name)).map(drop)
    }

    pub fn paused(&self) -> Result<bool> {
        Ok(self.setting("paused")?.unwrap_or(false))
    }

    pub fn set_paused(&self, paused: bool) -> Result<()> {
        self.set_setting("paused", paused)
    }
}
