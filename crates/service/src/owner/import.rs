//! Takes the accounts of a mail-shadow-mcp `config.yaml`. That file is never changed, and no server is contacted.

use std::path::PathBuf;

use postern_base::Secret;
use postern_mail::imap::Role;

use super::accounts::free_id;
use super::secrets;
use crate::config::{AccountConfig, Fields, Foreign};
use crate::mailbox::MailboxKey;
use crate::state::State;
use crate::{ImportOutcome, ImportReport, ImportedAccount, OwnerApi, Problem, Result, blocking_on, keychain};

impl OwnerApi {
    /// Passwords go to the keychain. If that fails, nothing is imported.
    pub async fn import_config(&self, path: PathBuf) -> Result<ImportReport> {
        let parts = &self.parts;
        let editor = parts.accounts.editor().await;
        let current = editor.load().await?;
        if path.canonicalize().is_ok_and(|path| current.path.canonicalize().is_ok_and(|own| own == path)) {
            return Err(Problem::invalid("That is Postern's own settings file."));
        }
        let foreign = blocking_on(&parts.state, move |state| {
            let mut foreign = Foreign::load(&path)?;
            foreign.accounts.iter_mut().try_for_each(|fields| fill_in_earlier_choices(state, fields))?;
            Ok(foreign)
        });
        let foreign = foreign.await?;
        let is_literal = |fields: &Fields| fields.password.as_ref().is_some_and(|password| password.is_literal());
        let file_holds_passwords = foreign.accounts.iter().any(is_literal);

        let (mut added, mut accounts) = (Vec::<(AccountConfig, Option<Secret>)>::new(), Vec::new());
        for fields in foreign.accounts {
            let others: Vec<_> = current.file.accounts.iter().chain(added.iter().map(|(own, _)| own)).collect();
            let (line, account) = plan(fields, &others);
            accounts.push(line);
            added.extend(account);
        }
        let new: Vec<_> = added.iter().map(|(account, _)| account.clone()).collect();
        let saved = async {
            for (account, password) in added {
                let Some(password) = password else { continue };
                secrets::note(parts, &editor, &account).await?;
                keychain::set_password(&account, password).await?;
            }
            let new = new.clone();
            editor
                .change(move |config| {
                    config.file.sync_interval_min = config.file.sync_interval_min.or(foreign.sync_interval_min);
                    config.file.accounts.0.extend(new);
                    Ok(())
                })
                .await
        };
        let saved = saved.await;
        secrets::forget_unnamed(parts, &editor, &new).await;
        saved.map(|()| ImportReport { accounts, file_holds_passwords })
    }
}

/// Where the file says nothing, a mailbox that has been here before gets back its ticked folders and its trash folder.
fn fill_in_earlier_choices(state: &State, fields: &mut Fields) -> Result<()> {
    if let Some(earlier) = state.remembered_choices(&MailboxKey::new(&fields.username, &fields.host))? {
        fields.folders = fields.folders.take().filter(|folders| !folders.is_empty()).or(earlier.folders);
        fields.trash_folder = fields.trash_folder.take().or(earlier.trash_folder);
    }
    Ok(())
}

/// What becomes of one account, and the settings and password to keep.
fn plan(mut fields: Fields, others: &[&AccountConfig]) -> (ImportedAccount, Option<(AccountConfig, Option<Secret>)>) {
    // A `$NAME` is seldom set for an app that is started with a click.
    let password = fields.password.take().and_then(|password| password.resolve("a password").ok());
    let password = password.filter(|_| fields.oauth.is_none());
    let trash_folder_dropped = fields.trash_folder.take_if(|name| Role::from_name(name.trim()).is_some()).is_some();
    // The app pins a certificate instead, once the owner has seen its fingerprint.
    fields.tls_skip_verify = None;
    let id = fields.id.trim().to_owned();
    fields.id = free_id(&id, others);
    let line = |id: &str, outcome, detail| ImportedAccount { id: id.into(), outcome, trash_folder_dropped, detail };
    match AccountConfig::try_from(fields) {
        Err(why) => (line(&id, ImportOutcome::Unusable, Some(why)), None),
        Ok(account) if others.iter().any(|other| other.mailbox() == account.mailbox()) => {
            (ImportedAccount { trash_folder_dropped: false, ..line(&id, ImportOutcome::AlreadyThere, None) }, None)
        }
        Ok(account) => {
            let outcome = if password.is_some() { ImportOutcome::Imported } else { ImportOutcome::NeedsPassword };
            (line(&account.id, outcome, None), Some((account, password)))
        }
    }
}
