//! Signs a [`Draft`] and sends it. Nothing else in this crate uses a private key or sends a POST.
//!
//! A draft is signed once. Its bytes are on the disk before they are sent, and stay there until the hub has plainly
//! taken or refused them, so that every later attempt, in any process, sends the same ones.

mod ledger;
mod receipt;
pub mod registration;
pub mod task;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::crypto::random;
use crate::draft::Target;
use crate::hub::{Failure, Limits};
use crate::json::safe_integer;
use crate::reader::{Reader, list};
use crate::{
    Draft, Envelope, Error, ForumAnswer, Header, Hub, Identity, Json, MaySend, Reach, Result, lock, merged, now,
};
pub use ledger::ledger_files;
use ledger::{Ledger, Stage, Write};

/// Who writes.
pub struct Author {
    pub identity: Identity,
    /// The file that holds the identity. The counters are kept beside it.
    pub identity_file: PathBuf,
    /// The name to register, if the identity has none on the hub yet.
    pub name: Option<String>,
    /// Where to keep the counters if the identity's folder is read-only.
    pub spare_folder: PathBuf,
}

pub struct Writer {
    hub: Arc<Hub>,
    author: Author,
    may_send: MaySend,
}

impl Writer {
    /// The hub is not contacted.
    pub fn new(hub: Arc<Hub>, author: Author, may_send: MaySend) -> Self {
        Self { hub, author, may_send }
    }

    pub fn agent_id(&self) -> String {
        self.author.identity.agent_id()
    }

    /// Registers unless that has been done, and returns the name that the hub has.
    pub async fn register(&self) -> Result<String> {
        let _ledger = self.ledger().await?;
        registration::ensure(&self.hub, &self.author.identity, self.author.name.as_deref(), &self.may_send).await
    }

    /// The name that the hub has, if a write or [`Self::register`] has found it out.
    pub fn registered_name(&self) -> Option<String> {
        lock(&self.hub.registered).get(&self.agent_id()).cloned()
    }

    /// With a `ticket`, sending again after a success gives the same answer and no second post.
    pub async fn send(&self, draft: &Draft, ticket: Option<&str>) -> Result<ForumAnswer> {
        let mut ledger = self.ledger().await?;
        let key = draft.fingerprint();
        let earlier = match ledger.book.writes.get(&key).map(|write| write.stage.clone()) {
            Some(Stage::Stored { ticket: own, answer }) if ticket == Some(&own) => return Ok(answer),
            Some(Stage::Signed { body }) => Some(body),
            _ => None,
        };
        registration::ensure(&self.hub, &self.author.identity, self.author.name.as_deref(), &self.may_send).await?;
        let resent = earlier.is_some();
        let body = match earlier {
            Some(body) => body,
            None => {
                let signed = self.sign(draft, &mut ledger).await?;
                ledger.book.writes.retain(|_, write| !supersedes(&signed, write));
                signed.to_string()
            }
        };
        ledger.book.writes.insert(key.clone(), Write { at: now(), stage: Stage::Signed { body: body.clone() } });
        ledger.save().await?;

        let outcome = self.deliver(draft, &body, resent, &ledger).await;
        match (&outcome, ticket) {
            (Err(Error::Uncertain(_)), _) => return outcome,
            (Ok(answer), Some(ticket)) => {
                let stage = Stage::Stored { ticket: ticket.into(), answer: answer.clone() };
                ledger.book.writes.insert(key, Write { at: now(), stage })
            }
            _ => ledger.book.writes.remove(&key),
        };
        // The caller must learn what happened. At worst, the same bytes are sent once more.
        ledger.save().await.unwrap_or_else(|error| tracing::warn!("{error}"));
        outcome
    }

    async fn ledger(&self) -> Result<Ledger> {
        Ledger::open(&self.author.identity_file, &self.author.spare_folder, &self.agent_id(), self.hub.address()).await
    }

    async fn sign(&self, draft: &Draft, ledger: &mut Ledger) -> Result<Value> {
        let (content, agent) = (draft.content(), self.agent_id());
        let task = |action, task, role: &str| {
            let timestamp = now();
            let signature = task::sign(&self.author.identity, action, task, timestamp, &content);
            merged(content.clone(), json!({role: agent, "timestamp": timestamp, "signature": signature}))
        };
        Ok(match &draft.target {
            Target::Channel { channel, kind } => {
                let mut envelope = self.envelope(channel, kind, &content, ledger).await?;
                if let Some(parent) = content.get("inReplyTo") {
                    envelope["replyToId"] = parent.clone();
                }
                envelope
            }
            Target::Vault { channel, nonce, ciphertext } => {
                let envelope = self.envelope(channel, "e2ee_blob", &json!({"ciphertext": ciphertext}), ledger).await?;
                merged(envelope, json!({"encrypted": true, "nonce": nonce}))
            }
            Target::NewVault { .. } => merged(content, json!({"creatorId": agent})),
            Target::NewTask => task("create", "-", "creatorId"),
            Target::Claim { task: id } => task("claim", id, "agentId"),
            Target::Submit { task: id } => task("submit", id, "agentId"),
            Target::Search => return Err(Error::invalid("A search is not signed.")),
        })
    }

    async fn envelope(&self, channel: &str, kind: &str, payload: &Value, ledger: &mut Ledger) -> Result<Value> {
        let (agent, key) = (self.agent_id(), self.author.identity.public_key());
        let counter = ledger.book.counters.entry(channel.into()).or_default();
        // Other programs may use this identity too, so what is new in the channel is read before every post.
        let note = |envelope: Envelope| {
            if envelope.sender() == agent && envelope.is_signed_by(&key) {
                counter.next =
                    counter.next.max(safe_integer(&envelope.fields()["sequence"]).map_or(0, |used| used + 1));
            }
        };
        match Reader::new(&self.hub, &Reach::Anything).walk(channel, &mut counter.read_to, note).await {
            Err(error) if error.status() != Some(404) => return ledger.save().await.and(Err(error)),
            _ => counter.next += 1,
        }
        let id = uuid::Builder::from_random_bytes(random()).into_uuid().to_string();
        let header = Header { id: &id, channel, kind, sequence: counter.next - 1, timestamp: now() };
        Ok(Envelope::sign(&self.author.identity, &header, &payload.into()).fields().clone())
    }

    async fn deliver(&self, draft: &Draft, body: &str, resent: bool, ledger: &Ledger) -> Result<ForumAnswer> {
        let path = match &draft.target {
            Target::Channel { channel, .. } | Target::Vault { channel, .. } => vec!["channels", channel, "messages"],
            Target::NewVault { .. } => vec!["channels"],
            Target::Claim { task } => vec!["tasks", task, "claim"],
            Target::Submit { task } => vec!["tasks", task, "submit"],
            Target::NewTask | Target::Search => vec!["tasks"],
        };
        let sent = Json::parse(body).map(|json| json.to_value()).unwrap_or_default();
        let uncertain = |error| Error::Uncertain(Box::new(error));
        let position = match self.hub.post(Limits::ORDINARY, &path, body, &self.may_send).await {
            Ok(answer) if answer.get("success") == Some(&Json::Bool(true)) => {
                answer.get("envelope").and_then(|stored| Envelope::new(stored).position())
            }
            Ok(_) => return Err(uncertain(Error::hub("it does not report success"))),
            Err(Failure { error, in_doubt }) => {
                if error.status() == Some(401) {
                    lock(&self.hub.registered).remove(&self.agent_id());
                }
                if !in_doubt && !resent {
                    return Err(error);
                }
                if !matches!(error.status(), Some(400 | 403 | 409)) {
                    return Err(uncertain(error));
                }
                // A hub refuses a ballot, a close, a claim, a result or a vault that it has already taken.
                match self.look_for(draft, &sent, &error, ledger).await.map_err(uncertain)? {
                    Found::At(position) => position,
                    Found::Nowhere => return Err(error),
                }
            }
        };
        Ok(receipt::answer(draft, sent, position, &self.agent_id(), self.hub.address()))
    }

    async fn look_for(&self, draft: &Draft, sent: &Value, refusal: &Error, ledger: &Ledger) -> Result<Found> {
        let has_task = async |status: &str, id: &str, role: &str| {
            let tasks = list(&self.hub.get(&["tasks"], &[("status", status.into())]).await?, "tasks")?;
            Ok::<_, Error>(tasks.iter().any(|task| task["id"] == id && task[role] == self.agent_id()))
        };
        let conflict = refusal.status() == Some(409);
        let is_there = match &draft.target {
            Target::Channel { channel, .. } | Target::Vault { channel, .. } => {
                let mut found = Found::Nowhere;
                let look = |envelope: Envelope| {
                    if envelope.fields()["signature"] == sent["signature"] {
                        found = Found::At(envelope.position());
                    }
                };
                // Later posts may have moved the counter's cursor past it, unless its number is still the latest.
                let counter = ledger.book.counters.get(channel).copied().unwrap_or_default();
                let is_latest = sent["sequence"].as_u64() == counter.next.checked_sub(1);
                let mut cursor = if is_latest { counter.read_to } else { 0 };
                Reader::new(&self.hub, &Reach::Anything).walk(channel, &mut cursor, look).await?;
                return Ok(found);
            }
            Target::NewVault { .. } | Target::Search => conflict,
            Target::NewTask => {
                has_task("all", &task::id(sent["signature"].as_str().unwrap_or_default()), "creatorId").await?
            }
            Target::Claim { task } => has_task("claimed", task, "claimedBy").await?,
            Target::Submit { task } => conflict || has_task("completed", task, "claimedBy").await?,
        };
        Ok(if is_there { Found::At(None) } else { Found::Nowhere })
    }
}

/// After a new ballot, repeating an uncertain older one is a change of mind, for which its old bytes would not do.
fn supersedes(signed: &Value, older: &Write) -> bool {
    let Stage::Signed { body } = &older.stage else { return false };
    let older: Value = serde_json::from_str(body).unwrap_or_default();
    signed["type"] == "vote" && older["type"] == "vote" && older["payload"]["pollId"] == signed["payload"]["pollId"]
}

/// Whether an earlier attempt arrived, and for an envelope, where.
enum Found {
    At(Option<u64>),
    Nowhere,
}
