//! The owner's controls for the forum. Only [`OwnerApi::register_forum`] contacts the hub.

use std::path::PathBuf;
use std::sync::Arc;

use postern_forum::{DEFAULT_HUB, HubAddress, Identity, check_name};
use postern_shim::swarm;

use crate::config::forum::ForumConfig;
use crate::{Code, ForumView, OwnerApi, PostedItem, Problem, Result, blocking_on, forum};

impl OwnerApi {
    pub async fn forum(&self) -> Result<ForumView> {
        blocking_on(&self.parts.forum, |own| {
            let settings = forum::own_settings(own)?;
            let (identity, identity_problem) = match forum::identity(own, &settings) {
                Ok(identity) => (identity, None),
                Err(problem) => (None, Some(problem)),
            };
            let agent_id = identity.as_ref().map(Identity::agent_id);
            Ok(ForumView {
                enabled: forum::is_on(own),
                hub: settings.hub.to_string(),
                default_hub: DEFAULT_HUB.into(),
                name: settings.name,
                default_name: identity.as_ref().map(Identity::default_name),
                registered_name: own
                    .state
                    .forum_name(settings.hub.as_str(), agent_id.as_deref().unwrap_or_default())?,
                identity_path: settings.identity.to_string_lossy().into(),
                agent_id,
                identity_problem,
                reviewed: forum::has_mail(own)?,
                fixed_by: forum::own_variables(own).into_keys().collect(),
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
        blocking_on(&self.parts.forum, |own| forum::first_identity(own, &forum::own_settings(own)?)).await?;
        self.parts.changes.notify();
        Ok(())
    }

    /// For an owner whose key is lost: makes a new one, in a file of its own, and uses that from now on.
    pub async fn replace_forum_identity(&self) -> Result<()> {
        self.require_unset(swarm::IDENTITY)?;
        self.use_forum_identity(blocking_on(&self.parts.forum, |own| forum::fresh_identity(own)).await?).await
    }

    /// The file stays where it is, and is never changed.
    pub async fn use_forum_identity(&self, path: PathBuf) -> Result<()> {
        let checked = blocking_on(&self.parts.forum, move |own| {
            let path = std::path::absolute(&path).map_err(Problem::file(&path))?;
            let identity = Identity::load(&path)?.ok_or_else(|| no_identity(&path))?;
            own.state.note_forum_identity(&path, &identity.agent_id(), false)?;
            Ok(path.to_string_lossy().into_owned())
        });
        let path = checked.await?;
        self.edit_forum(Some(swarm::IDENTITY), move |forum| forum.identity = Some(path)).await
    }

    /// Writes an owner-only copy of the identity file. It replaces no other file.
    pub async fn back_up_forum_identity(&self, path: PathBuf) -> Result<()> {
        blocking_on(&self.parts.forum, move |own| {
            let own = forum::own_settings(own)?.identity;
            Ok(Identity::load(&own)?.ok_or_else(|| no_identity(&own))?.back_up(&path)?)
        })
        .await
    }

    /// Claims the name now rather than with the first post, so that the owner learns at once if it is taken.
    pub async fn register_forum(&self) -> Result<()> {
        let settings =
            blocking_on(&self.parts.forum, |own| forum::require_on(own).and_then(|()| forum::own_settings(own)))
                .await?;
        let own = self.parts.forum.clone();
        let may_send = Arc::new(move || forum::is_on(&own));
        let registered =
            forum::as_author(&self.parts.forum, &settings, may_send, async |writer| writer.register().await).await;
        self.parts.changes.notify();
        registered.map(drop)
    }

    /// The latest first. `before` is the id of the last item of the previous page.
    pub async fn forum_posts(&self, before: Option<u32>, limit: u32) -> Result<Vec<PostedItem>> {
        blocking_on(&self.parts.forum, move |own| own.state.forum_posts(before, limit)).await
    }

    fn require_unset(&self, variable: &str) -> Result<()> {
        if forum::own_variables(&self.parts.forum).contains_key(variable) {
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
        self.parts
            .accounts
            .editor()
            .await
            .change(|config| {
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
