//! The owner's controls for the forum. Only [`OwnerApi::register_forum`] contacts the hub.

use std::path::PathBuf;
use std::sync::Arc;

use postern_forum::{DEFAULT_HUB, HubAddress, Identity, check_name};
use postern_shim::swarm;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::forum::ForumConfig;
use crate::{Code, OwnerApi, Problem, Result, forum};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ForumView {
    pub enabled: bool,
    pub hub: String,
    pub default_hub: String,
    /// The name that the owner has chosen.
    pub name: Option<String>,
    /// The name that the identity gets if none is chosen.
    pub default_name: Option<String>,
    /// The name that the hub has, which is permanent. Null until a post or a registration has shown it.
    pub registered_name: Option<String>,
    pub identity_path: String,
    /// Null while there is no usable identity file.
    pub agent_id: Option<String>,
    /// Why the file cannot be used, or that it has gone missing.
    pub identity_problem: Option<Problem>,
    /// Whether posts wait for the owner, as they do once the home has had mail.
    pub reviewed: bool,
    /// The `SWARM_*` variables that override the settings.
    pub fixed_by: Vec<String>,
}

/// Something that goes to a hub, or has gone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ForumPost {
    pub tool: String,
    pub hub: String,
    /// Null for tasks and searches.
    pub channel: Option<String>,
    /// Whether only holders of a vault's key can read it. The assistant may have given that key to anyone.
    pub encrypted: bool,
    /// Who signs it. Null for a search, and while the identity is yet to be created.
    pub agent_id: Option<String>,
    /// Set if sending it may also register this public name. Empty stands for the default name.
    pub registers_as: Option<String>,
    /// All that is sent, with invisible characters spelt like `<U+200B>`.
    pub parts: Vec<PostPart>,
    /// What helps to judge it and is not sent: `poll`, `option` and `closesAt`.
    pub about: Vec<PostPart>,
    /// The passages that also occur in the owner's mail.
    pub mail_passages: Vec<String>,
    /// False if the comparison is incomplete: the home has other mail, or the text is too long.
    pub mail_checked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PostPart {
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PostedItem {
    pub id: u32,
    pub at_utc: String,
    pub client: String,
    /// The message's or the task's id on the hub.
    pub reference: Option<String>,
    pub post: ForumPost,
}

impl OwnerApi {
    pub async fn forum(&self) -> Result<ForumView> {
        self.core
            .run(|core| {
                let settings = forum::own_settings(core)?;
                let (identity, identity_problem) = match forum::identity(core, &settings) {
                    Ok(identity) => (identity, None),
                    Err(problem) => (None, Some(problem)),
                };
                let agent_id = identity.as_ref().map(Identity::agent_id);
                Ok(ForumView {
                    enabled: forum::is_on(core),
                    hub: settings.hub.to_string(),
                    default_hub: DEFAULT_HUB.into(),
                    name: settings.name,
                    default_name: identity.as_ref().map(Identity::default_name),
                    registered_name: core
                        .state
                        .forum_name(settings.hub.as_str(), agent_id.as_deref().unwrap_or_default())?,
                    identity_path: settings.identity.to_string_lossy().into(),
                    agent_id,
                    identity_problem,
                    reviewed: forum::has_mail(core)?,
                    fixed_by: forum::own_variables(core).into_keys().collect(),
                })
            })
            .await
    }

    pub async fn set_forum_enabled(&self, enabled: bool) -> Result<()> {
        self.edit_forum(None, move |forum| forum.enabled = Some(enabled)).await
    }

    /// Empty is the default hub.
    pub async fn set_forum_hub(&self, typed: &str) -> Result<()> {
        let hub = unless_blank(typed, Code::InvalidHub, |typed| HubAddress::parse(typed).map(String::from))?;
        self.edit_forum(Some(swarm::HUB), move |forum| forum.hub = hub).await
    }

    /// Empty is the default name. It counts only on a hub where the identity has no name yet.
    pub async fn set_forum_name(&self, typed: &str) -> Result<()> {
        let name = unless_blank(typed, Code::InvalidName, check_name)?;
        self.edit_forum(Some(swarm::NAME), move |forum| forum.name = name).await
    }

    /// Makes the identity file, unless it exists. One that has gone missing is an error.
    pub async fn create_forum_identity(&self) -> Result<()> {
        self.core.run(|core| forum::first_identity(core, &forum::own_settings(core)?)).await?;
        self.core.ring();
        Ok(())
    }

    /// For an owner whose key is lost: makes a new one, in a file of its own, and uses that from now on.
    pub async fn replace_forum_identity(&self) -> Result<()> {
        self.require_unset(swarm::IDENTITY)?;
        self.use_forum_identity(self.core.run(forum::fresh_identity).await?).await
    }

    /// The file stays where it is, and is never changed.
    pub async fn use_forum_identity(&self, path: PathBuf) -> Result<()> {
        let checked = self.core.run(move |core| {
            let path = std::path::absolute(&path).map_err(Problem::file(&path))?;
            let identity = Identity::load(&path)?.ok_or_else(|| no_identity(&path))?;
            core.state.note_forum_identity(&path, &identity.agent_id(), false)?;
            Ok(path.to_string_lossy().into_owned())
        });
        let path = checked.await?;
        self.edit_forum(Some(swarm::IDENTITY), move |forum| forum.identity = Some(path)).await
    }

    /// Writes an owner-only copy of the identity file. It replaces no other file.
    pub async fn back_up_forum_identity(&self, path: PathBuf) -> Result<()> {
        self.core
            .run(move |core| {
                let own = forum::own_settings(core)?.identity;
                Ok(Identity::load(&own)?.ok_or_else(|| no_identity(&own))?.back_up(&path)?)
            })
            .await
    }

    /// Claims the name now rather than with the first post, so that the owner learns at once if it is taken.
    pub async fn register_forum(&self) -> Result<()> {
        let settings = self.core.run(|core| forum::require_on(core).and_then(|()| forum::own_settings(core))).await?;
        let core = self.core.clone();
        let may_send = Arc::new(move || forum::is_on(&core));
        let registered =
            forum::as_author(&self.core, &settings, may_send, async |writer| writer.register().await).await;
        self.core.ring();
        registered.map(drop)
    }

    /// The latest first. `before` is the id of the last item of the previous page.
    pub async fn forum_posts(&self, before: Option<u32>, limit: u32) -> Result<Vec<PostedItem>> {
        self.core.run(move |core| core.state.forum_posts(before, limit)).await
    }

    fn require_unset(&self, variable: &str) -> Result<()> {
        if forum::own_variables(&self.core).contains_key(variable) {
            return Err(Problem::new(Code::NotAllowed, format!("{variable} decides this. Start Postern without it.")));
        }
        Ok(())
    }

    /// `variable` is the one that would make this edit have no effect.
    async fn edit_forum(
        &self,
        variable: Option<&str>,
        edit: impl FnOnce(&mut ForumConfig) + Send + 'static,
    ) -> Result<()> {
        if let Some(variable) = variable {
            self.require_unset(variable)?;
        }
        let _editing = self.core.editing.lock().await;
        self.core
            .edit_config(|config| {
                edit(config.file.forum.get_or_insert_default());
                Ok(())
            })
            .await
    }
}

fn unless_blank(typed: &str, code: Code, check: fn(&str) -> postern_forum::Result<String>) -> Result<Option<String>> {
    (!typed.trim().is_empty()).then(|| check(typed)).transpose().map_err(|error| Problem::new(code, error.to_string()))
}

fn no_identity(path: &std::path::Path) -> Problem {
    Problem::new(Code::InvalidIdentity, format!("There is no identity file at {}.", path.display()))
}
