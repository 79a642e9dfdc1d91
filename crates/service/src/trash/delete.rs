//! Moves messages into the trash folder, one at a time. Before each, it checks that the assistant still may.

use std::collections::BTreeSet;

use postern_mail::imap::Mover;
use postern_mail::sync::Depth;
use postern_mail::{Error, Located, TrashFolder};

use super::{Trash, lost_during_move, trash_folder};
use crate::account::Account;
use crate::guard::Client;
use crate::journal::BeforeSync;
use crate::state::NewDeletion;
use crate::{Code, Failure, Problem, Result, blocking_on};

/// On whose word messages are deleted.
#[derive(Debug, Clone)]
pub(crate) struct DeleteJob {
    /// As it stood when the messages were looked up.
    pub client: Client,
    pub batch: u32,
    pub consent: Consent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consent {
    /// The grant alone, which does not reach flagged mail.
    Grant,
    /// The owner's approval. A pause stops the job, unless they approved it during that pause.
    Approval { while_paused: bool },
}

/// A message from the client's own view.
#[derive(Debug, Clone)]
pub(crate) struct Target {
    pub mail: Located,
    /// The approved request that names it.
    pub request: Option<String>,
    /// Whether it has been sent a MOVE before, whose answer was lost.
    pub is_repeat: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Deleted {
    pub moved: BTreeSet<String>,
    /// The ids that stayed because the server showed a star on them.
    pub flagged: BTreeSet<String>,
    pub failed: Vec<Failure>,
    /// How many of the failed may have been moved all the same.
    pub uncertain: u32,
}

/// How the turn of one message ended.
enum Fate {
    /// With the copy that was moved.
    Moved(Box<Located>),
    Flagged,
    Failed(Problem),
    /// The connection ended after its MOVE was sent.
    Unknown(Problem),
}

impl Trash {
    pub async fn delete(&self, job: &DeleteJob, mut targets: Vec<Target>) -> Deleted {
        let mut deleted = Deleted::default();
        targets.sort_by(|a, b| a.mail.folder.account.cmp(&b.mail.folder.account));
        for own in targets.chunk_by(|a, b| a.mail.folder.account == b.mail.folder.account) {
            let mut left = own;
            if let Err(problem) = self.delete_in_account(job, &mut left, &mut deleted).await {
                let failure = |target: &Target| Failure { id: target.mail.id.clone(), problem: problem.clone() };
                deleted.failed.extend(left.iter().map(failure));
            }
        }
        if let Err(problem) = blocking_on(&self.saved_files, |files| files.withdraw()).await {
            tracing::warn!("{problem}");
        }
        self.changes.notify();
        deleted
    }

    /// Takes each target off `left` as it is settled. An error stands for all those that remain.
    async fn delete_in_account(&self, job: &DeleteJob, left: &mut &[Target], deleted: &mut Deleted) -> Result<()> {
        let account = self.accounts.get(&left[0].mail.folder.account)?;
        let _moving = account.sole_mover().await;
        let login = account.trusted_login().await?;
        let mut mover = Mover::connect(&login).await.map_err(|error| account.failed(error))?;
        let turn = account.syncer.turn().await;
        let folder = trash_folder(&account.config, &account.list_folders(mover.reader(), &turn).await?)?;

        let (mut moved, mut ending) = (Vec::new(), Ok(()));
        while let Some((target, rest)) = left.split_first() {
            let id = target.mail.id.clone();
            let fate = match self.delete_one(&account, &mut mover, &folder, job, target).await {
                Ok(fate) => fate,
                Err(problem) => {
                    ending = Err(problem);
                    break;
                }
            };
            *left = rest;
            match fate {
                Fate::Moved(copy) => {
                    deleted.moved.insert(id);
                    moved.push((*copy, folder.folder().clone()));
                }
                Fate::Flagged => _ = deleted.flagged.insert(id),
                Fate::Failed(problem) => deleted.failed.push(Failure { id, problem }),
                Fate::Unknown(problem) => {
                    deleted.failed.push(Failure { id, problem: lost_during_move() });
                    deleted.uncertain += 1;
                    return Err(problem);
                }
            }
        }
        if account.is_stopped() {
            // Its successor's first sync shows the moves. This one's settings no longer hold.
            return ending;
        }
        // Also after a stop, so that the owner finds in Trash what has moved.
        account.after_moves(account.syncer.follow_moves(&login, mover.into_reader(), &moved, &turn).await);
        ending.and(account.reconcile(BeforeSync::default(), &turn).await)
    }

    /// An error ends the job, and means that this message was not touched.
    async fn delete_one(
        &self,
        account: &Account,
        mover: &mut Mover,
        folder: &TrashFolder,
        job: &DeleteJob,
        target: &Target,
    ) -> Result<Fate> {
        let named = target.mail.clone();
        let copy = blocking_on(&self.shadow, move |shadow| Ok(shadow.copy_to_move(&named)?)).await?;
        let selected = match mover.select(&copy.reference).await {
            Ok(selected) => selected,
            Err(error @ (Error::Gone | Error::Refused { .. })) => return Ok(Fate::Failed(account.failed(error))),
            Err(error) => return Err(account.failed(error)),
        };

        // This comes after the last round trip before the MOVE, so at most one message moves after a pause.
        let (own_job, mail) = (job.clone(), target.mail.clone());
        if !blocking_on(self, move |trash| trash.may_still_delete(&own_job, &mail)).await? {
            return Ok(Fate::Failed(Error::Gone.into()));
        }
        if account.is_stopped() {
            return Err(Problem::new(Code::NotAllowed, "The account's settings were changed meanwhile. Try again."));
        }
        if job.consent == Consent::Grant && selected.is_flagged() {
            return Ok(Fate::Flagged);
        }
        let new = NewDeletion {
            copy: copy.clone(),
            client: job.client.name.clone(),
            batch: job.batch,
            trash: folder.folder().mark(),
            request: target.request.clone().map(|request| (request, target.mail.id.clone())),
            is_repeat: target.is_repeat,
        };
        let begun = blocking_on(&account.journal, move |journal| journal.begin(&new)).await;
        let Some(entry) = begun.inspect_err(|_| _ = account.ask(Depth::Quick))? else {
            return Ok(Fate::Failed(Error::Gone.into()));
        };

        // If either note below cannot be written, the next sync finds the truth.
        let (fate, noted) = match selected.move_to_trash(folder.target()).await {
            Ok(()) if target.request.is_none() => (Fate::Moved(copy.into()), Ok(())),
            Ok(()) => {
                (Fate::Moved(copy.into()), blocking_on(&self.state, move |own| own.confirm_deletion(entry)).await)
            }
            Err(error @ Error::Refused { .. }) => {
                let noted = blocking_on(&account.journal, move |journal| journal.abandon(entry)).await;
                (Fate::Failed(account.failed(error)), noted)
            }
            Err(error) => (Fate::Unknown(account.failed(error)), Ok(())),
        };
        noted.unwrap_or_else(|problem| tracing::warn!("{problem}"));
        Ok(fate)
    }

    /// False if the owner has hidden this message since the job began. An error if they have stopped the job.
    fn may_still_delete(&self, job: &DeleteJob, mail: &Located) -> Result<bool> {
        let client = match job.consent {
            Consent::Approval { while_paused: true } => self.guard.current(&job.client)?,
            _ => self.guard.admit_again(&job.client)?,
        };
        if !client.grant.may_delete {
            return Err(Problem::new(Code::NotAllowed, "The user no longer allows this assistant to delete."));
        }
        if client.has_access_of(&job.client) {
            return Ok(true);
        }
        self.guard.view_unfinished(&client.grant, |view| Ok(view.locate(&mail.id)?.is_some()))
    }
}
