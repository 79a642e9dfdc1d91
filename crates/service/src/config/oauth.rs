//! The clients under which Postern signs in with OAuth: the owner's own, or else those that the publisher built in.

use postern_setup::oauth::Client;
use postern_setup::{Network, OAuthProvider};
use serde::{Deserialize, Serialize};

use super::Config;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct OAuthClient {
    pub client_id: String,
    /// Google's, for an installed app, which by Google's own account is not confidential.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    client_id: String,
    client_secret: Option<String>,
}

impl TryFrom<Written> for OAuthClient {
    type Error = &'static str;
    fn try_from(written: Written) -> Result<Self, Self::Error> {
        Self::new(&written.client_id, &written.client_secret.unwrap_or_default())
    }
}

impl OAuthClient {
    pub fn new(id: &str, secret: &str) -> Result<Self, &'static str> {
        let (id, secret) = (id.trim(), secret.trim());
        let is_word = |text: &str| text.len() <= 200 && text.chars().all(|c| c.is_ascii_graphic());
        if id.is_empty() || !is_word(id) || !is_word(secret) {
            return Err("a client's id and secret are each one word of plain letters, digits and signs");
        }
        Ok(Self { client_id: id.into(), client_secret: (!secret.is_empty()).then(|| secret.into()) })
    }
}

/// From variables that were set while Postern was compiled. The source holds none.
pub(crate) fn built_in_client(provider: OAuthProvider) -> Option<OAuthClient> {
    let (id, secret) = match provider {
        OAuthProvider::Microsoft => (option_env!("POSTERN_MICROSOFT_CLIENT_ID"), None),
        OAuthProvider::Google => (option_env!("POSTERN_GOOGLE_CLIENT_ID"), option_env!("POSTERN_GOOGLE_CLIENT_SECRET")),
    };
    OAuthClient::new(id?, secret.unwrap_or_default()).ok()
}

impl Config {
    pub(crate) fn oauth_client(&self, provider: OAuthProvider) -> Option<Client> {
        let client = self.own_oauth_client(provider).cloned().or_else(|| built_in_client(provider))?;
        Some(Client {
            provider,
            id: client.client_id,
            secret: client.client_secret,
            network: Network::from_environment(),
        })
    }

    pub(crate) fn own_oauth_client(&self, provider: OAuthProvider) -> Option<&OAuthClient> {
        self.file.oauth.as_ref()?.get(&provider)
    }

    pub(crate) fn set_oauth_client(&mut self, provider: OAuthProvider, client: Option<OAuthClient>) {
        let mut clients = self.file.oauth.take().unwrap_or_default();
        clients.remove(&provider);
        clients.extend(client.map(|client| (provider, client)));
        self.file.oauth = (!clients.is_empty()).then_some(clients);
    }
}
