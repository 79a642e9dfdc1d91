//! The owner's side of the trash: seeing what is in it, and moving it back.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use postern_mail::imap::Mover;
use postern_mail::sync::Depth;
use postern_mail::{Error, Folder, trash_folders};
use tokio::time::timeout;

use super::{Trash, lost_during_move};
use crate::account::Account;
use crate::journal::{Journal, Trashed};
use crate::{Code, Failure, Problem, RestoreReport, Restored, Result, TrashItem, blocking_on, clip, utc};

const PREVIEW: usize = 280;
/// How long a restore waits for a sync to find mail that is no longer where Trash showed it.
const TIME_TO_LOOK: Duration = Duration::from_secs(30);

/// What has become of each message, by the id under which the owner asked for it.
type Outcomes = BTreeMap<String, Result<Restored>>;

impl Trash {
    /// The latest deleted first, and then what got there in other ways. It blocks.
    pub fn list(&self) -> Result<Vec<TrashItem>> {
        let mut items = Vec::new();
        for account in self.accounts.all() {
            let (journal, folders) = (&account.journal, self.shadow.folders(&account.config.id)?);
            let trashed = by_id(journal.trashed()?);
            let copies: Vec<_> = trashed.values().map(|item| item.copy.clone()).collect();
            let homes = homes(journal, &folders);
            items.extend(self.shadow.describe(&copies, |copy, head, date, body| {
                let trashed = &trashed[&copy.id];
                let deletion = trashed.entry.as_ref().and_then(|entry| Some((entry, entry.author.as_ref()?)));
                let item = TrashItem {
                    id: copy.id.clone(),
                    account_id: account.config.id.clone(),
                    sender: clip(&head.sender, 300),
                    subject: clip(&head.subject, 500),
                    date_utc: utc(date),
                    deleted_utc: deletion.map(|(entry, _)| utc(entry.at)),
                    deleted_by: deletion.map(|(_, author)| author.client.clone()),
                    batch: deletion.map(|(_, author)| author.batch),
                    restores_to: destination(trashed, &homes).map_or("INBOX", |folder| &folder.name).into(),
                    preview: clip(&body.split_whitespace().take(PREVIEW).collect::<Vec<_>>().join(" "), PREVIEW),
                };
                ((deletion.map(|(entry, _)| entry.id), date), item)
            })?);
        }
        items.sort_by_key(|(order, _)| Reverse(*order));
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }

    /// Every id ends up in one of the report's two lists.
    pub async fn restore(&self, ids: Vec<String>) -> Result<RestoreReport> {
        let (ids, mut outcomes) = (BTreeSet::from_iter(ids), Outcomes::new());
        for account in self.accounts.all() {
            let prefix = format!("{}:", account.config.id);
            if ids.iter().any(|id| id.starts_with(&prefix)) {
                let mut wanted = by_id(blocking_on(&account.journal, Journal::trashed).await?);
                wanted.retain(|id, _| ids.contains(id));
                outcomes.extend(self.restore_following(&account, wanted).await);
            }
        }
        let mut report = RestoreReport::default();
        for id in ids {
            match outcomes.remove(&id).unwrap_or_else(|| Err(not_in_trash(&id))) {
                Ok(restored) => report.restored.push(restored),
                Err(problem) => report.failed.push(Failure { id, problem }),
            }
        }
        self.changes.notify();
        Ok(report)
    }

    /// The trash folder may have been renamed since the last sync. So what is not found is looked for in others.
    async fn restore_following(&self, account: &Account, wanted: BTreeMap<String, Trashed>) -> Outcomes {
        let mut outcomes = self.restore_each(account, &wanted).await;
        let is_missing = |id: &String| outcomes[id].as_ref().is_err_and(|problem| problem.code == Code::NotFound);
        let missing: Vec<_> = wanted.iter().filter(|(id, _)| is_missing(id)).collect();
        if missing.is_empty() {
            return outcomes;
        }
        _ = timeout(TIME_TO_LOOK, account.answered(account.ask(Depth::Quick))).await;
        let trashed = blocking_on(&account.journal, Journal::trashed).await.unwrap_or_default();
        let mut trashed: BTreeMap<_, _> = trashed.into_iter().map(|item| (item.copy.fingerprint, item)).collect();
        let found = missing.into_iter().filter_map(|(id, old)| {
            let now = trashed.remove(&old.copy.fingerprint)?;
            (now.copy.folder.name != old.copy.folder.name).then(|| (id.clone(), now))
        });
        outcomes.extend(self.restore_each(account, &found.collect()).await);
        outcomes
    }

    /// Gives an outcome for each of `wanted`.
    async fn restore_each(&self, account: &Account, wanted: &BTreeMap<String, Trashed>) -> Outcomes {
        let mut outcomes = Outcomes::new();
        let (to_move, to_show): (Vec<_>, Vec<_>) = wanted.iter().partition(|(_, item)| item.must_move);
        for (id, item) in to_show {
            outcomes.insert(id.clone(), self.end_deletion(item).await.map(|()| restored(id, item, &item.copy.folder)));
        }
        if !to_move.is_empty()
            && let Err(problem) = self.move_back(account, &to_move, &mut outcomes).await
        {
            for (id, _) in to_move {
                outcomes.entry(id.clone()).or_insert_with(|| Err(problem.clone()));
            }
        }
        outcomes
    }

    /// An error stands for all the messages that have no outcome yet.
    async fn move_back(&self, account: &Account, items: &[(&String, &Trashed)], outcomes: &mut Outcomes) -> Result<()> {
        let _moving = account.sole_mover().await;
        let login = account.trusted_login().await?;
        let mut mover = Mover::connect(&login).await.map_err(|error| account.failed(error))?;
        let turn = account.syncer.turn().await;
        let folders = account.list_folders(mover.reader(), &turn).await?;
        let homes = homes(&account.journal, &folders);
        let mut moved = Vec::new();
        for &(id, item) in items {
            let home = destination(item, &homes).ok_or(Error::Gone)?;
            let selected = if folders.iter().any(|folder| folder.name == item.copy.folder.name) {
                mover.select(&item.copy.reference).await
            } else {
                Err(Error::Gone)
            };
            let outcome = match selected {
                // Its folder has been given the name of the one that it came from.
                Ok(_) if home.name == item.copy.folder.name => Ok(()),
                Ok(selected) => match selected.restore(&home.target()).await {
                    Ok(()) => {
                        moved.push((item.copy.clone(), home.clone()));
                        Ok(())
                    }
                    Err(error @ Error::Refused { .. }) => Err(account.failed(error)),
                    Err(error) => {
                        outcomes.insert(id.clone(), Err(lost_during_move()));
                        return Err(account.failed(error));
                    }
                },
                Err(error @ (Error::Gone | Error::Refused { .. })) => Err(account.failed(error)),
                Err(error) => return Err(account.failed(error)),
            };
            let is_back = outcome.is_ok();
            outcomes.insert(id.clone(), outcome.map(|()| restored(id, item, home)));
            if is_back {
                self.end_deletion(item).await.inspect_err(|_| _ = account.ask(Depth::Quick))?;
            }
        }
        account.after_moves(account.syncer.follow_moves(&login, mover.into_reader(), &moved, &turn).await);
        Ok(())
    }

    async fn end_deletion(&self, item: &Trashed) -> Result<()> {
        let Some(entry) = item.entry.as_ref().map(|entry| entry.id) else { return Ok(()) };
        blocking_on(&self.state, move |state| state.end_deletion(entry)).await
    }
}

fn by_id(trashed: Vec<Trashed>) -> BTreeMap<String, Trashed> {
    trashed.into_iter().map(|item| (item.copy.id.clone(), item)).collect()
}

/// The folders that mail can be restored to, by name.
fn homes<'a>(journal: &Journal, folders: &'a [Folder]) -> BTreeMap<&'a str, &'a Folder> {
    let mut homes: BTreeMap<_, _> = folders.iter().map(|folder| (folder.name.as_str(), folder)).collect();
    for trash in trash_folders(folders, &journal.trash_names) {
        homes.remove(trash.name.as_str());
    }
    homes
}

/// Where the message came from, or INBOX if that is unknown, gone, or has since become a trash folder.
fn destination<'a>(item: &'a Trashed, homes: &BTreeMap<&str, &'a Folder>) -> Option<&'a Folder> {
    if !item.must_move {
        return Some(&item.copy.folder);
    }
    origin(item).and_then(|name| homes.get(name)).or(homes.get("INBOX")).copied()
}

fn origin(item: &Trashed) -> Option<&str> {
    Some(&item.entry.as_ref()?.author.as_ref()?.origin)
}

fn restored(id: &str, item: &Trashed, folder: &Folder) -> Restored {
    let to_origin = origin(item) == Some(&folder.name);
    Restored { id: id.into(), account_id: folder.account.clone(), folder: folder.name.clone(), to_origin }
}

fn not_in_trash(id: &str) -> Problem {
    let message = format!("The trash holds no message {}. It may have been restored already.", clip(id, 200));
    Problem::new(Code::NotFound, message)
}
