//! What is remembered of each mailbox, whether or not an account names it now.

use std::collections::BTreeMap;

use super::{State, from_json, to_json};
use crate::Result;
use crate::mailbox::MailboxKey;

/// Postern's own name for a trash folder, also where a server keeps all folders under INBOX. Such a folder is hidden
/// even if this home has never deleted to it, as after a reinstall.
const OWN_TRASH_NAMES: [&str; 3] = ["Postern Trash", "INBOX.Postern Trash", "INBOX/Postern Trash"];

/// The settings that an account had last.
#[derive(Debug)]
pub(crate) struct MailboxChoices {
    pub folders: Option<Vec<String>>,
    pub trash_folder: Option<String>,
}

impl State {
    /// The name of every folder that has been the mailbox's trash folder. They all stay hidden.
    pub fn trash_folders(&self, mailbox: &MailboxKey) -> Result<Vec<String>> {
        let mut names = self.rows("SELECT name FROM trash_folders WHERE mailbox = ?", [mailbox], |row| row.get(0))?;
        names.extend(OWN_TRASH_NAMES.map(String::from));
        Ok(names)
    }

    /// Writes nothing if these are the choices that it has.
    pub fn remember_choices(&self, mailbox: &MailboxKey, choices: &MailboxChoices) -> Result<()> {
        self.transaction(|db| {
            let sql = "INSERT INTO mailboxes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
                       SET folders = ?2, trash_folder = ?3 WHERE (folders, trash_folder) IS NOT (?2, ?3)";
            db.execute(sql, (mailbox, to_json(&choices.folders)?, &choices.trash_folder))?;
            if let Some(name) = &choices.trash_folder {
                db.execute("INSERT OR IGNORE INTO trash_folders VALUES (?, ?)", (mailbox, name))?;
            }
            Ok(())
        })
    }

    pub fn remembered_choices(&self, mailbox: &MailboxKey) -> Result<Option<MailboxChoices>> {
        self.row("SELECT folders, trash_folder FROM mailboxes WHERE mailbox = ?", [mailbox], |row| {
            Ok(MailboxChoices { folders: from_json(row, 0)?, trash_folder: row.get(1)? })
        })
    }

    /// Finishes the upgrade from format 1, whose rows named accounts: gives them the mailbox that each id stood for.
    pub fn bind_old_rows(&self, mailboxes: &BTreeMap<String, MailboxKey>) -> Result<()> {
        self.change_journal(|db| {
            for (account, mailbox) in mailboxes {
                for table in ["journal", "trash_folders"] {
                    let sql = format!("UPDATE OR REPLACE {table} SET mailbox = ? WHERE mailbox = 'account:' || ?");
                    db.execute(&sql, (mailbox, account))?;
                }
            }
            db.execute("UPDATE clients SET mailboxes = ? WHERE mailboxes IS NULL", [to_json(mailboxes)?]).map(drop)
        })
    }
}
