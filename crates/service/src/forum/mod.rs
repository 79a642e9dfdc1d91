//! The forum server inside the service.
//!
//! `server` answers assistants. Where `mail` says that the home has mail, reads are confined, and whatever would carry
//! an assistant's words becomes a request in `outbox`, which alone sends drafts. `settings` says to which hub, and
//! `admission` whether a call may go on.

mod admission;
mod mail;
mod outbox;
mod server;
mod settings;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use postern_forum::{Author, Error, Hub, HubAddress, Identity, MaySend, Writer};

pub(crate) use mail::{has_mail, note_mail};
pub(crate) use outbox::approve;
pub(crate) use server::ForumServer;
#[cfg(test)]
pub(crate) use server::definitions;
pub(crate) use settings::{is_on, own_settings, own_variables, require_on, write_relay_key};

use crate::config::forum::ForumSettings;
use crate::core::Core;
use crate::{Code, Problem, Result, lock};

/// The hubs in use. Each remembers peers' keys, and how long it has asked to be left alone.
#[derive(Default)]
pub(crate) struct Hubs(Mutex<HashMap<HubAddress, Arc<Hub>>>);

impl Hubs {
    /// The first use of an address blocks, to load the system's certificates.
    fn get(&self, address: &HubAddress) -> Result<Arc<Hub>> {
        let mut hubs = lock(&self.0);
        if !hubs.contains_key(address) {
            hubs.insert(address.clone(), Arc::new(Hub::new(address.clone())?));
        }
        Ok(hubs[address].clone())
    }
}

/// The identity, or `None` if its file is yet to be created. Its id is noted, so that reads know it without opening the
/// file, and so that a file that goes missing is never taken for one that is yet to be created.
pub(crate) fn identity(core: &Core, settings: &ForumSettings) -> Result<Option<Identity>> {
    let path = &settings.identity;
    if let Some(identity) = Identity::load(path)? {
        core.state.note_forum_identity(path, &identity.agent_id(), false)?;
        return Ok(Some(identity));
    }
    if core.state.forum_identity(path)?.is_none() {
        return Ok(None);
    }
    let message = format!(
        "The identity file {} is missing, and no new key was made in its place. Put it back, or name another file \
         with SWARM_IDENTITY or in Postern's forum settings.",
        path.display()
    );
    Err(Problem::new(Code::IdentityMissing, message))
}

/// The identity, which is created if there has never been one in that file.
pub(crate) fn first_identity(core: &Core, settings: &ForumSettings) -> Result<Identity> {
    if let Some(identity) = identity(core, settings)? {
        return Ok(identity);
    }
    let identity = Identity::load_or_create(&settings.identity)?;
    core.state.note_forum_identity(&settings.identity, &identity.agent_id(), true)?;
    Ok(identity)
}

/// Creates an identity under a name that no other has had, so that a missing file can still come back.
pub(crate) fn fresh_identity(core: &Core) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let identity = core.home.data.join(format!("forum-key-{number}.json"));
        if !identity.exists() && core.state.forum_identity(&identity)?.is_none() {
            let settings = ForumSettings { identity, ..own_settings(core)? };
            return first_identity(core, &settings).map(|_| settings.identity);
        }
        number += 1;
    }
}

/// The files and folders to erase with everything else. The identity is among them only if Postern made it.
pub(crate) fn own_files(core: &Core) -> Result<Vec<PathBuf>> {
    let mut files = mail::own_markers(core);
    files.extend([spare_folder(core), postern_shim::swarm::key_file(&core.home)]);
    if let Ok(ForumSettings { identity: path, .. }) = own_settings(core)
        && let Ok(Some(identity)) = Identity::load(&path)
    {
        files.extend(postern_forum::ledger_files(&path, &identity.agent_id()));
        if core.state.forum_identity(&path)? == Some((identity.agent_id(), true)) {
            files.push(path);
        }
    }
    Ok(files)
}

fn spare_folder(core: &Core) -> PathBuf {
    core.home.data.join("forum")
}

/// Runs `work` with the identity, which is created if need be, and notes the name that it turns out to have.
pub(crate) async fn as_author<T>(
    core: &Arc<Core>,
    settings: &ForumSettings,
    may_send: MaySend,
    work: impl AsyncFnOnce(&Writer) -> postern_forum::Result<T>,
) -> Result<T> {
    let own = settings.clone();
    let (identity, hub) = core.run(move |core| Ok((first_identity(core, &own)?, core.forum.get(&own.hub)?))).await?;
    let (identity_file, name, spare_folder) = (settings.identity.clone(), settings.name.clone(), spare_folder(core));
    let writer = Writer::new(hub, Author { identity, identity_file, name, spare_folder }, may_send);
    let outcome = work(&writer).await;
    if let Err(Error::NameTaken(name)) = &outcome {
        settings::forget_refused_name(core, name).await.unwrap_or_else(|problem| tracing::warn!("{problem}"));
    }
    if let Some(name) = writer.registered_name() {
        let (hub, agent) = (settings.hub.clone(), writer.agent_id());
        let noted = core.run(move |core| core.state.note_forum_name(hub.as_str(), &agent, &name)).await;
        noted.unwrap_or_else(|problem| tracing::warn!("{problem}"));
    }
    Ok(outcome?)
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::Invalid(_) => Code::InvalidInput,
            Error::Confined(_) | Error::Stopped => Code::NotAllowed,
            Error::Identity { .. } => Code::InvalidIdentity,
            Error::File { .. } => Code::Storage,
            Error::NameTaken(_) => Code::NameTaken,
            // These are final: the same request would be refused again.
            Error::Refused { status: 400 | 403 | 409 | 413, .. } => Code::HubRefused,
            Error::Uncertain(_) => Code::PostUncertain,
            Error::Refused { .. } | Error::Unreachable(_) | Error::Busy(_) | Error::Hub(_) | Error::Occupied => {
                Code::HubUnreachable
            }
        };
        Self::new(code, error.to_string())
    }
}
