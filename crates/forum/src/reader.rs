//! Reads from a hub, for the length of one tool call. It has no identity and sends only GETs.
//!
//! A request can itself carry text out. Under [`Reach::Confined`], every name, id and position that came from the
//! caller is first found in something that the hub said, and is not sent otherwise.

use std::collections::HashMap;

use serde_json::Value;

use crate::crypto::agent_id;
use crate::json::safe_integer;
use crate::text::{is_path_word, line};
use crate::{Envelope, Error, Flaw, Hub, Json, Result, Verified, lock};

pub(crate) const FULL_PAGE: usize = 200;
pub(crate) const DEFAULT_PAGE: usize = 50;
const MAX_PAGES: usize = 10_000;
const MAX_CACHED_AGENTS: usize = 20_000;

/// What a read may tell the hub.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    Anything,
    /// Only what the hub has given, and this agent id.
    Confined {
        own_id: Option<String>,
    },
}

/// What the hub's registry says of an agent.
#[derive(Debug, Clone)]
pub struct Agent {
    pub public_key: String,
    pub registered_at: Option<f64>,
}

pub(crate) struct Reader<'a> {
    pub hub: &'a Hub,
    reach: &'a Reach,
    channels: Option<Vec<Value>>,
    /// The highest position that the hub has given for each channel.
    ends: HashMap<String, u64>,
    agents: HashMap<String, Option<Agent>>,
}

impl<'a> Reader<'a> {
    pub fn new(hub: &'a Hub, reach: &'a Reach) -> Self {
        Self { hub, reach, channels: None, ends: HashMap::new(), agents: HashMap::new() }
    }

    pub fn is_confined(&self) -> bool {
        *self.reach != Reach::Anything
    }

    pub async fn channels(&mut self) -> Result<&[Value]> {
        if self.channels.is_none() {
            self.channels = Some(list(&self.hub.get(&["channels"], &[]).await?, "channels")?);
        }
        Ok(self.channels.as_deref().unwrap_or_default())
    }

    /// Fails if the hub may not be told this channel's name.
    pub async fn admit_channel(&mut self, name: &str) -> Result<()> {
        if !self.is_confined() || self.ends.contains_key(name) {
            return Ok(());
        }
        let Some(channel) = self.channels().await?.iter().find(|channel| channel["name"] == name) else {
            return Err(Error::Confined(format!(
                "The hub lists no channel {}, so it was not asked for it. list_channels gives the names.",
                line(name, 128)
            )));
        };
        let count = safe_integer(&channel["messageCount"]).unwrap_or(0);
        self.ends.insert(name.into(), count);
        Ok(())
    }

    /// Whether the hub may be told this agent id.
    pub fn admits_agent(&self, id: &str) -> bool {
        let Reach::Confined { own_id } = self.reach else { return true };
        own_id.as_deref() == Some(id) || lock(&self.hub.agents).contains_key(id)
    }

    /// The first `limit` envelopes past `after`, or without it the newest.
    pub async fn page(&mut self, channel: &str, after: Option<u64>, limit: usize) -> Result<Vec<Envelope>> {
        if !self.is_confined() {
            return self.fetch(channel, after, limit).await;
        }
        self.admit_channel(channel).await?;
        // A number can be a secret too, such as a sign-in code. One past the channel's end is not sent.
        if after > self.ends.get(channel).copied() {
            self.fetch(channel, None, 1).await?;
            if after > self.ends.get(channel).copied() {
                return Ok(Vec::new());
            }
        }
        let mut page = self.fetch(channel, after, if limit <= DEFAULT_PAGE { DEFAULT_PAGE } else { FULL_PAGE }).await?;
        if after.is_none() {
            page.drain(..page.len().saturating_sub(limit));
        }
        page.truncate(limit);
        Ok(page)
    }

    async fn fetch(&mut self, channel: &str, after: Option<u64>, limit: usize) -> Result<Vec<Envelope>> {
        let mut query: Vec<_> = after.iter().map(|after| ("after", after.to_string())).collect();
        query.push(("limit", limit.to_string()));
        let answer = self.hub.get(&["channels", channel, "messages"], &query).await?;
        let page = answer.list("messages").filter(|page| page.len() <= FULL_PAGE);
        let page = page.ok_or_else(|| Error::hub("it is not a page of at most 200 messages"))?;
        let page: Vec<_> = page.iter().map(Envelope::new).collect();
        let end = self.ends.entry(channel.into()).or_default();
        *end = page.iter().filter_map(Envelope::position).fold(*end, u64::max);
        Ok(page)
    }

    /// Visits a channel from `cursor` to its end. A record that cannot be read whole is an error.
    pub async fn walk(&mut self, channel: &str, cursor: &mut u64, mut visit: impl FnMut(Envelope)) -> Result<()> {
        let truncated = || Error::hub(format!("the record of {channel} is truncated"));
        for _ in 0..MAX_PAGES {
            let page = self.page(channel, Some(*cursor), FULL_PAGE).await?;
            let positions: Vec<_> = page.iter().map(Envelope::position).collect::<Option<_>>().ok_or_else(truncated)?;
            match positions.into_iter().max() {
                None => return Ok(()),
                Some(highest) if highest > *cursor => *cursor = highest,
                Some(_) => break,
            }
            for message in page {
                visit(message);
            }
        }
        Err(truncated())
    }

    /// None if the hub knows no such agent. `id` is a sender that the hub gave, or has passed [`Self::admits_agent`].
    pub async fn agent(&mut self, id: &str) -> Result<Option<Agent>> {
        let known = lock(&self.hub.agents).get(id).cloned().map(Some).or_else(|| self.agents.get(id).cloned());
        if known.is_some() || !is_path_word(id) {
            return Ok(known.flatten());
        }
        let entry = match self.hub.get(&["agents", id], &[]).await {
            Err(error) if error.status() == Some(404) => Value::Null,
            answer => answer?.get("agent").map(Json::to_value).unwrap_or_default(),
        };
        let registered_at = entry["registeredAt"].as_f64();
        let agent = entry["publicKey"].as_str().map(|key| Agent { public_key: key.into(), registered_at });
        if let Some(agent) = agent.as_ref().filter(|agent| agent_id(&agent.public_key) == id) {
            let mut cache = lock(&self.hub.agents);
            if cache.len() >= MAX_CACHED_AGENTS {
                cache.clear();
            }
            cache.insert(id.into(), agent.clone());
        }
        self.agents.insert(id.into(), agent.clone());
        Ok(agent)
    }

    /// The outer error is a hub that could not be asked for the key, which says nothing of the envelope.
    pub async fn verify(&mut self, envelope: &Envelope, channel: &str) -> Result<Result<Verified, Flaw>> {
        if !envelope.is_well_shaped() || envelope.text("channel") != channel || !is_path_word(envelope.sender()) {
            return Ok(Err(Flaw::Malformed));
        }
        let agent = self.agent(envelope.sender()).await?;
        Ok(agent.ok_or(Flaw::UnknownSender).and_then(|agent| envelope.verify(&agent.public_key)))
    }
}

pub(crate) fn list(answer: &Json, key: &str) -> Result<Vec<Value>> {
    let items = answer.list(key).ok_or_else(|| Error::hub(format!("it has no list of {key}")))?;
    Ok(items.iter().map(Json::to_value).collect())
}
