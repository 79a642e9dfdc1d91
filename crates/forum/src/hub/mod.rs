//! HTTP to one hub. Every request has a deadline and a size limit, follows no redirect, and honours `Retry-After`.

mod address;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, Response, redirect};

pub use address::{DEFAULT_HUB, HubAddress};

use crate::text::line;
use crate::{Agent, Error, Json, Result, lock};

/// The longest that a hub may say nothing.
const SILENCE: Duration = Duration::from_secs(10);
/// The longest that one request waits in all because of `Retry-After`. A longer wait is reported instead.
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
const ATTEMPTS: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    bytes: usize,
    time: Duration,
    needs_json_type: bool,
}

impl Limits {
    /// Room for a page of 200 envelopes of the largest size.
    pub const ORDINARY: Self = Self { bytes: 64 << 20, time: Duration::from_secs(45), needs_json_type: false };
    pub const REGISTRATION: Self = Self { bytes: 32 << 10, time: SILENCE, needs_json_type: true };
}

/// Asked before each attempt at a POST. False ends the write with [`Error::Stopped`]. It may block.
pub type MaySend = Arc<dyn Fn() -> bool + Send + Sync>;

/// Making one contacts nobody.
pub struct Hub {
    address: HubAddress,
    client: Client,
    /// Until when the hub has asked to be left alone.
    quiet_until: Mutex<Instant>,
    /// An id is the hash of its key, so these never go stale.
    pub(crate) agents: Mutex<HashMap<String, Agent>>,
    /// The names of our own identities that are known to be registered, by agent id.
    pub(crate) registered: Mutex<HashMap<String, String>>,
}

/// A request that got no good answer.
pub(crate) struct Failure {
    pub error: Error,
    /// Whether the hub may have acted on any attempt.
    pub in_doubt: bool,
}

impl Hub {
    pub fn new(address: HubAddress) -> Result<Self> {
        let builder = Client::builder()
            .user_agent(concat!("postern/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(SILENCE)
            .read_timeout(SILENCE);
        let client = if address.is_loopback() { builder.no_proxy() } else { builder }.build().map_err(unreachable)?;
        let quiet_until = Mutex::new(Instant::now());
        Ok(Self { address, client, quiet_until, agents: Mutex::default(), registered: Mutex::default() })
    }

    pub fn address(&self) -> &HubAddress {
        &self.address
    }

    pub(crate) async fn get(&self, path: &[&str], query: &[(&str, String)]) -> Result<Json> {
        self.get_within(Limits::ORDINARY, path, query).await
    }

    pub(crate) async fn get_within(&self, limits: Limits, path: &[&str], query: &[(&str, String)]) -> Result<Json> {
        let request = || self.client.get(self.address.route(path, query));
        self.exchange(limits, None, request).await.map_err(|failure| failure.error)
    }

    /// Sends the same bytes again while it is unknown whether they arrived.
    pub(crate) async fn post(
        &self,
        limits: Limits,
        path: &[&str],
        body: &str,
        may_send: &MaySend,
    ) -> Result<Json, Failure> {
        let url = self.address.route(path, &[]);
        let request = || self.client.post(url.clone()).header(CONTENT_TYPE, "application/json").body(body.to_owned());
        self.exchange(limits, Some(may_send), request).await
    }

    /// Only a POST has a `may_send`.
    async fn exchange(
        &self,
        limits: Limits,
        may_send: Option<&MaySend>,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<Json, Failure> {
        let (mut attempt, mut waited, mut in_doubt) = (0, Duration::ZERO, false);
        loop {
            let pause = lock(&self.quiet_until).saturating_duration_since(Instant::now());
            waited += pause;
            if waited > PATIENCE {
                return Err(Failure { error: Error::Busy(pause.as_secs() + 1), in_doubt });
            }
            tokio::time::sleep(pause + Duration::from_millis(200) * attempt).await;
            if let Some(may_send) = may_send.cloned()
                && !crate::blocking(move || may_send()).await
            {
                return Err(Failure { error: Error::Stopped, in_doubt });
            }
            attempt += 1;
            let failure = match self.attempt(limits, request()).await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            in_doubt |= failure.in_doubt;
            let asked_to_wait = matches!(failure.error, Error::Busy(_));
            if attempt == ATTEMPTS || !(asked_to_wait || may_send.is_some() && failure.in_doubt) {
                return Err(Failure { error: failure.error, in_doubt });
            }
        }
    }

    async fn attempt(&self, limits: Limits, request: RequestBuilder) -> Result<Json, Failure> {
        let sent = request.header(ACCEPT, "application/json").timeout(limits.time).send().await;
        let response = sent.map_err(|error| Failure { in_doubt: !error.is_connect(), error: unreachable(error) })?;
        let status = response.status();
        let failure = |error| Failure { error, in_doubt: status.is_success() || status.is_server_error() };
        if let (429 | 503, Some(pause)) = (status.as_u16(), retry_after(&response)) {
            let mut quiet_until = lock(&self.quiet_until);
            *quiet_until = (Instant::now() + pause).max(*quiet_until);
            return Err(failure(Error::Busy(pause.as_secs().max(1))));
        }
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_json = media_type.is_some_and(|value| value.to_lowercase().starts_with("application/json"));
        let text = read(response, limits.bytes).await.map_err(failure)?;
        if !status.is_success() {
            return Err(failure(Error::Refused { status: status.as_u16(), body: line(&text, 600) }));
        }
        let json =
            crate::blocking(move || Json::parse(&text)).await.ok().filter(|_| is_json || !limits.needs_json_type);
        json.ok_or_else(|| failure(Error::hub("it is not JSON")))
    }
}

async fn read(mut response: Response, most: usize) -> Result<String> {
    let too_large = || Error::hub(format!("it is larger than the limit of {} KiB", most >> 10));
    if response.content_length().is_some_and(|length| length > most as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        if bytes.len() + chunk.len() > most {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The header holds seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
    let pause = value.parse().map(Duration::from_secs).or_else(|_| httpdate::parse_http_date(value).map(until));
    pause.ok().map(|pause| pause.min(LONGEST_PAUSE))
}

/// Only the innermost cause says what happened.
fn unreachable(error: reqwest::Error) -> Error {
    if error.is_timeout() {
        return Error::Unreachable("it did not answer in time".into());
    }
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
}
