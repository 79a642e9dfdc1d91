//! Folders in the shadow, and the ids of the mail in them.

use std::collections::BTreeMap;

use postern_mail_types::{Cursor, MoveTarget, Result, Role, TrashTarget};
use roaring::RoaringBitmap;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::Shadow;
use super::accounts::account_id;
use super::sets::{FolderSets, empty_folder};
use super::sql::{execute, rows};

#[derive(Debug, Clone)]
pub struct Folder {
    pub id: i64,
    pub account: String,
    pub name: String,
    pub wire_name: String,
    pub role: Option<Role>,
    /// On Gmail, All Mail: a label's places have that folder's UIDs.
    pub label_of: Option<i64>,
    /// Whether its mail is kept in the shadow. A few folders' is even when the owner has unticked them.
    pub chosen: bool,
    pub uid_validity: Option<u32>,
    pub(crate) generation: u32,
    /// None until a whole listing is stored.
    pub cursor: Option<Cursor>,
    /// Whether the server shows only its newest messages.
    pub windowed: bool,
    /// Why its last listing failed.
    pub fault: Option<String>,
}

/// A folder that mail may be deleted into: it exists, and has no other job.
#[derive(Debug, Clone)]
pub struct TrashFolder {
    folder: Folder,
    target: TrashTarget,
}

/// A folder as it was at some time. A rename changes the name and, on most servers, keeps the UIDVALIDITY; a folder
/// that is made anew under the same name gets another.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FolderMark {
    pub name: String,
    /// None if the folder had not been opened yet.
    pub uid_validity: Option<u32>,
}

/// How a folder on the server is to be shadowed.
#[derive(Debug)]
pub struct FolderPlan {
    pub name: String,
    pub wire_name: String,
    pub role: Option<Role>,
    pub chosen: bool,
    pub is_label: bool,
}

impl Folder {
    /// `account:folder:uid`, and the generation once the folder has been renumbered.
    pub(crate) fn mail_id(&self, uid: u32) -> String {
        match self.generation {
            1 => format!("{}:{}:{uid}", self.account, self.name),
            generation => format!("{}:{}:{uid}~{generation}", self.account, self.name),
        }
    }

    /// The UID that `id` names in this folder as it is numbered now.
    pub(crate) fn uid_of(&self, id: &str) -> Option<u32> {
        let uid = id.rsplit(':').next()?.split('~').next()?.parse().ok()?;
        (self.mail_id(uid) == id).then_some(uid)
    }

    /// The folder whose UIDs this one's places have.
    pub fn mailbox_id(&self) -> i64 {
        self.label_of.unwrap_or(self.id)
    }

    pub fn target(&self) -> MoveTarget {
        MoveTarget { wire_name: self.wire_name.clone(), role: self.role }
    }

    pub fn is_listed(&self) -> bool {
        self.cursor.is_some()
    }

    pub fn mark(&self) -> FolderMark {
        // A Gmail label is stored with the UIDVALIDITY of All Mail, and some servers give every folder 0.
        let uid_validity = self.uid_validity.filter(|&validity| validity != 0 && self.label_of.is_none());
        FolderMark { name: self.name.clone(), uid_validity }
    }
}

impl FolderMark {
    /// Whether nothing shows that `other` is another folder.
    pub fn matches(&self, other: &Self) -> bool {
        self.name == other.name && self.uid_validity.zip(other.uid_validity).is_none_or(|(own, other)| own == other)
    }
}

impl TrashFolder {
    /// Fails with the role that rules the folder out.
    pub fn new(folder: &Folder) -> Result<Self, Role> {
        Ok(Self { target: TrashTarget::new(folder.target())?, folder: folder.clone() })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn target(&self) -> &TrashTarget {
        &self.target
    }
}

/// The folder that a person means by `name`: the exact one, else the one in another letter case or in its wire
/// spelling, else the one with that job, as `Sent` finds `[Gmail]/Sent Mail`.
pub fn find_folder<'a>(folders: impl IntoIterator<Item = &'a Folder>, name: &str) -> Option<&'a Folder> {
    find_named(folders, name, |folder| (&folder.name, &folder.wire_name, folder.role))
}

/// As [`find_folder`], among any items that `describe` gives a name, a wire name and a role.
pub fn find_named<'a, T>(
    items: impl IntoIterator<Item = &'a T>,
    name: &str,
    describe: impl Fn(&T) -> (&str, &str, Option<Role>),
) -> Option<&'a T> {
    let items = Vec::from_iter(items);
    if let Some(exact) = items.iter().find(|item| describe(item).0 == name) {
        return Some(exact);
    }
    let loose = |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let typed = loose(name);
    let role = Role::from_keyword(&typed).or_else(|| Role::from_name(&typed));
    let ranked = items.into_iter().filter_map(|item| {
        let (own, wire_name, own_role) = describe(item);
        let ways = [loose(own) == typed, wire_name == name, role.is_some() && own_role == role];
        Some((ways.iter().position(|&matched| matched)?, item))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, item)| item)
}

/// The folders that are, or once were, the account's trash. A name that turns out to be the provider's own Trash or
/// INBOX was never used as one.
pub fn trash_folders<'a>(folders: &'a [Folder], names: &[String]) -> Vec<&'a Folder> {
    let named: Vec<_> = names.iter().filter_map(|name| find_folder(folders, name)).map(|folder| folder.id).collect();
    folders.iter().filter(|folder| folder.role.is_none() && named.contains(&folder.id)).collect()
}

/// All the messages in these folders, hidden or not.
pub(crate) fn members<'f>(db: &Connection, folders: impl IntoIterator<Item = &'f Folder>) -> Result<RoaringBitmap> {
    let mut members = RoaringBitmap::new();
    for folder in folders {
        members |= FolderSets::load(db, folder.id)?.members;
    }
    Ok(members)
}

pub(crate) fn folders_of(db: &Connection, account: &str) -> Result<Vec<Folder>> {
    select_folders(db, account, "f.account_id = (SELECT id FROM accounts WHERE name = ?)", [account])
}

/// The folders `f` that meet an SQL `condition`, with INBOX first. A label gets the cursor of its mailbox `m`.
fn select_folders(
    db: &Connection,
    account: &str,
    condition: &str,
    params: impl rusqlite::Params,
) -> Result<Vec<Folder>> {
    let sql = format!(
        "SELECT f.id, f.name, f.wire_name, f.role, f.label_of, f.chosen, f.uid_validity, f.generation,
                m.count, m.uid_next, m.mod_seq, m.windowed, m.fault
         FROM folders f CROSS JOIN folders m ON m.id = coalesce(f.label_of, f.id)
         WHERE {condition} ORDER BY f.name != 'INBOX', f.name"
    );
    rows(db, &sql, params, |row| {
        let (uid_validity, count): (Option<u32>, Option<u32>) = (row.get(6)?, row.get(8)?);
        let (uid_next, mod_seq) = (row.get(9)?, row.get(10)?);
        Ok(Folder {
            id: row.get(0)?,
            account: account.into(),
            name: row.get(1)?,
            wire_name: row.get(2)?,
            role: row.get::<_, Option<String>>(3)?.as_deref().and_then(Role::from_keyword),
            label_of: row.get(4)?,
            chosen: row.get(5)?,
            uid_validity,
            generation: row.get(7)?,
            cursor: uid_validity.zip(count).map(|(uid_validity, count)| Cursor {
                uid_validity,
                count,
                uid_next,
                mod_seq,
            }),
            windowed: row.get(11)?,
            fault: row.get(12)?,
        })
    })
}

impl Shadow {
    /// All of an account's folders, hidden ones included, with INBOX first.
    pub fn folders(&self, account: &str) -> Result<Vec<Folder>> {
        self.read(|db| folders_of(db, account))
    }

    /// One of an account's mailboxes, and on Gmail the labels whose places have its UIDs.
    pub fn mailbox_and_labels(&self, account: &str, mailbox_id: i64) -> Result<Vec<Folder>> {
        let condition = "f.id IN (SELECT ?1 UNION ALL SELECT id FROM folders WHERE label_of = ?1)
                         AND coalesce(f.label_of, f.id) = ?1";
        self.read(|db| select_folders(db, account, condition, [mailbox_id]))
    }

    /// Makes the account's folders those of `plans`. The mail of a folder that is gone, or no longer chosen, goes.
    pub fn set_folders(&self, account: &str, plans: &[FolderPlan], can_move: bool) -> Result<()> {
        self.write(|db| {
            let account_id = account_id(db, account)?;
            execute(
                db,
                "UPDATE accounts SET can_move = ?1 WHERE id = ?2 AND can_move IS NOT ?1",
                params![can_move, account_id],
            )?;
            for FolderPlan { name, wire_name, role, chosen, .. } in plans {
                let sql = "INSERT INTO folders (account_id, name, wire_name, role, chosen) SELECT ?1, ?2, ?3, ?4, ?5
                           WHERE NOT EXISTS (SELECT 1 FROM folders WHERE account_id = ?1 AND name = ?2)";
                execute(db, sql, params![account_id, name, wire_name, role.map(Role::keyword), chosen])?;
            }
            let folders = folders_of(db, account)?;
            let by_name = BTreeMap::from_iter(plans.iter().map(|plan| (&plan.name, plan)));
            let plan_of = |folder: &Folder| by_name.get(&folder.name);
            let all_mail = folders.iter().find(|f| plan_of(f).is_some_and(|plan| plan.role == Some(Role::All)));
            for folder in &folders {
                let Some(plan) = plan_of(folder) else {
                    empty_folder(db, folder.id)?;
                    execute(db, "DELETE FROM folders WHERE id = ?", [folder.id])?;
                    continue;
                };
                let label_of = all_mail.map(|all| all.id).filter(|_| plan.is_label);
                if (folder.chosen, folder.label_of) != (plan.chosen, label_of) {
                    empty_folder(db, folder.id)?;
                    execute(db, "UPDATE folders SET uid_validity = NULL, fault = NULL WHERE id = ?", [folder.id])?;
                    // A label's mail is learnt from All Mail, which must therefore be listed again.
                    execute(db, "UPDATE folders SET count = NULL WHERE id IN (?, ?)", params![folder.id, label_of])?;
                }
                let sql = "UPDATE folders SET (wire_name, role, label_of, chosen) = (?2, ?3, ?4, ?5)
                           WHERE id = ?1 AND (wire_name, role, label_of, chosen) IS NOT (?2, ?3, ?4, ?5)";
                let role = plan.role.map(Role::keyword);
                execute(db, sql, params![folder.id, plan.wire_name, role, label_of, plan.chosen])?;
            }
            Ok(())
        })
    }

    pub fn set_folder_fault(&self, folder: &Folder, fault: &str) -> Result<()> {
        self.write(|db| execute(db, "UPDATE folders SET fault = ? WHERE id = ?", params![fault, folder.id]).map(drop))
    }
}
