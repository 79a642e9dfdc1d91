//! OAuth tokens. The refresh token is stored in the keychain, and the access token nowhere.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use postern_base::{Secret, lock};
use postern_setup::oauth::{self, Client, Tokens};
use postern_setup::{Network, OAuthProvider};
use serde::{Deserialize, Serialize};

use crate::config::AccountConfig;
use crate::keychain::{self, Keychain};
use crate::{Code, Problem, Result};

/// A token is not used this close to its end.
const MARGIN: Duration = Duration::from_secs(120);

/// By keychain entry. A slot is locked while its entry is in use, since a refresh may spend the token that it reads.
static SLOTS: Mutex<BTreeMap<String, Slot>> = Mutex::new(BTreeMap::new());

type Slot = Arc<tokio::sync::Mutex<Held>>;

#[derive(Default)]
struct Held {
    /// With its end by the wall clock, which goes on while the computer sleeps.
    access: Option<(Secret, SystemTime)>,
    /// What the keychain has, if the last refresh did not replace it. macOS may ask the owner at each reading. A token
    /// that is replaced each time is read each time, so that none is spent while the keychain could not take the next.
    unchanged: Option<Secret>,
}

/// A refresh token works only for the client that it was given to, whatever the settings name by now.
#[derive(Serialize, Deserialize)]
struct Saved {
    client_id: String,
    client_secret: Option<String>,
    refresh_token: String,
}

pub(crate) async fn access(keychain: &Keychain, account: &AccountConfig, provider: OAuthProvider) -> Result<Secret> {
    let (mut slot, keychain, account) = (slot(account).lock_owned().await, keychain.clone(), account.clone());
    if let Some((token, _)) = slot.access.as_ref().filter(|(_, end)| SystemTime::now() + MARGIN < *end) {
        return Ok(token.clone());
    }
    // A task of its own, so that a new refresh token is saved even if the caller is cancelled.
    let refresh = tokio::spawn(async move {
        let stored = match slot.unchanged.take() {
            Some(stored) => stored,
            None => keychain.get_long(&account).await?.ok_or(oauth::Error::Revoked)?,
        };
        let saved: Saved = serde_json::from_str(stored.expose()).map_err(|_| oauth::Error::Revoked)?;
        let network = Network::from_environment();
        let client = Client { provider, id: saved.client_id, secret: saved.client_secret, network };
        let granted = match client.refresh(&saved.refresh_token).await {
            Ok(granted) => granted,
            Err(error @ oauth::Error::Unreachable) => {
                slot.unchanged = Some(stored);
                return Err(error.into());
            }
            Err(lasting) => return Err(Problem { code: Code::SignInAgain, ..lasting.into() }),
        };
        match granted.refresh.clone().filter(|new| *new != saved.refresh_token) {
            Some(new) => save(&keychain, &account, &client, new).await?,
            None => slot.unchanged = Some(stored),
        }
        Ok(slot.access.insert(timed(granted)).0.clone())
    });
    refresh.await.map_err(|_| oauth::Error::Unreachable)?
}

pub(crate) async fn store(
    keychain: &Keychain,
    account: &AccountConfig,
    client: &Client,
    granted: Tokens,
) -> Result<()> {
    let lasting = granted.refresh.clone();
    let lasting = lasting.ok_or_else(|| oauth::Error::Failed("the provider gave no lasting access".into()))?;
    let mut slot = slot(account).lock_owned().await;
    save(keychain, account, client, lasting).await?;
    *slot = Held { access: Some(timed(granted)), unchanged: None };
    Ok(())
}

pub(crate) async fn remove(keychain: &Keychain, account: &AccountConfig) -> Result<()> {
    let mut slot = slot(account).lock_owned().await;
    *slot = Held::default();
    keychain.remove(keychain::entry_name(account)).await
}

/// For an access token that the mail server has refused. If the slot is busy, a new one is on its way.
pub(crate) fn discard_access(account: &AccountConfig) {
    if let Ok(mut slot) = slot(account).try_lock() {
        slot.access = None;
    }
}

fn slot(account: &AccountConfig) -> Slot {
    lock(&SLOTS).entry(keychain::entry_name(account)).or_default().clone()
}

fn timed(granted: Tokens) -> (Secret, SystemTime) {
    (Secret::new(granted.access), SystemTime::now() + granted.lifetime)
}

async fn save(keychain: &Keychain, account: &AccountConfig, client: &Client, refresh_token: String) -> Result<()> {
    let saved = Saved { client_id: client.id.clone(), client_secret: client.secret.clone(), refresh_token };
    keychain.set_long(account, Secret::new(serde_json::json!(saved).to_string())).await
}
