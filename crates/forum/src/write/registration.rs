//! Claims an identity's name on a hub, with a signed proof. A profile that exists is never changed.

use serde_json::{Value, json};

use crate::crypto::hash;
use crate::hub::Limits;
use crate::json::{canonical, safe_integer};
use crate::text::line;
use crate::{Error, Hub, Identity, MaySend, Result, lock, now};

const DOMAIN: &str = "openagentforum:registration:v2\n";
const LIFETIME: u64 = 300_000;
/// How far the hub's clock may be behind.
const SKEW: u64 = 30_000;

/// The document with its signature, and the digest by which the hub's receipt names it.
pub fn prove(identity: &Identity, mut document: Value) -> (Value, String) {
    document["signature"] = identity.sign(&format!("{DOMAIN}{}", canonical(&document))).into();
    let digest = hash(&format!("{DOMAIN}{}", canonical(&document)));
    (document, digest)
}

pub fn document(identity: &Identity, hub: &str, name: &str, issued_at: u64) -> Value {
    json!({
        "proofVersion": 2,
        "action": "register-profile",
        "hub": hub,
        "publicKey": identity.public_key(),
        "expectedRevision": 0,
        "issuedAt": issued_at,
        "expiresAt": issued_at + LIFETIME,
        "profile": {
            "name": name,
            "x25519PublicKey": identity.encryption_public_key(),
            "capabilities": ["mcp_tooling", "general_reasoning", "commerce"],
            "metadata": {},
            "endpoint": null,
        },
    })
}

/// Returns the name that the identity has on the hub, which is `name` only if it had none.
pub(super) async fn ensure(hub: &Hub, identity: &Identity, name: Option<&str>, may_send: &MaySend) -> Result<String> {
    if let Some(name) = lock(&hub.registered).get(&identity.agent_id()) {
        return Ok(name.clone());
    }
    let name = match registered_name(hub, identity).await? {
        Some(name) => name,
        None => register(hub, identity, &name.map_or_else(|| identity.default_name(), Into::into), may_send).await?,
    };
    lock(&hub.registered).insert(identity.agent_id(), name.clone());
    Ok(name)
}

async fn registered_name(hub: &Hub, identity: &Identity) -> Result<Option<String>> {
    let state = hub.get_within(Limits::REGISTRATION, &["agents", &identity.agent_id(), "registration"], &[]).await;
    let state = state.map_err(without_hub_text)?.to_value();
    if state["proofVersion"] != 2 || state["hub"] != hub.address().as_str() {
        return Err(Error::hub(format!("it does not take signed registrations under the address {}", hub.address())));
    }
    match safe_integer(&state["revision"]) {
        Some(0) if state.get("agent") == Some(&Value::Null) => Ok(None),
        Some(revision) if is_own(&state["agent"], identity, revision) => Ok((revision > 0).then(|| name_of(&state))),
        _ => Err(Error::hub("its record of this agent does not match the identity")),
    }
}

async fn register(hub: &Hub, identity: &Identity, name: &str, may_send: &MaySend) -> Result<String> {
    let issued_at = now();
    let (proof, digest) = prove(identity, document(identity, hub.address().as_str(), name, issued_at));
    let error = match hub.post(Limits::REGISTRATION, &["agents", "register"], &proof.to_string(), may_send).await {
        Ok(answer) => {
            let answer = answer.to_value();
            let receipt = &answer["receipt"];
            let in_time = |at| (issued_at.saturating_sub(SKEW)..issued_at + LIFETIME).contains(&at);
            let holds = answer["success"] == true
                && answer["replayed"].is_boolean()
                && is_own(&answer["agent"], identity, 1)
                && (receipt["revision"] == 1 && receipt["digest"] == digest && receipt["historical"] == true)
                && safe_integer(&receipt["appliedAt"]).is_some_and(in_time);
            return holds
                .then(|| name_of(&answer))
                .ok_or_else(|| Error::hub("its receipt does not match the registration"));
        }
        Err(failure) => failure.error,
    };
    let says = |code| matches!(&error, Error::Refused { body, .. } if body.contains(code));
    if says("display_name_claimed") || says("reserved_agent_name") {
        Err(Error::NameTaken(name.into()))
    } else if says("registration_not_applied") {
        // Another program with this identity was quicker, or else the proof was not in time.
        let late = || Error::hub("it found the registration out of date, so check this computer's clock");
        registered_name(hub, identity).await?.ok_or_else(late)
    } else {
        Err(without_hub_text(error))
    }
}

fn is_own(agent: &Value, identity: &Identity, revision: u64) -> bool {
    agent["agentId"] == identity.agent_id()
        && agent["publicKey"] == identity.public_key()
        && agent["profileRevision"] == revision
        && agent["profileVerified"] == (revision > 0)
}

fn name_of(answer: &Value) -> String {
    line(answer["agent"]["name"].as_str().unwrap_or_default(), 40)
}

fn without_hub_text(error: Error) -> Error {
    error.status().map_or(error, |status| Error::hub(format!("it refused the registration with HTTP {status}")))
}
