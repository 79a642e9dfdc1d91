//! The one layer ahead of every MCP route. It checks Host and Origin, then the token, then the request's size.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use postern_shim::MAX_REQUEST_BYTES;

use crate::ToolServer;

/// How long the rest of an oversized body is read and thrown away.
const LINGER: Duration = Duration::from_secs(2);

/// The grant behind a request. Only [`admit`] makes one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Caller(String);

impl Caller {
    pub(crate) fn into_name(self) -> String {
        self.0
    }
}

pub(crate) struct Gate {
    server: Arc<dyn ToolServer>,
    names: Names,
}

impl Gate {
    pub(crate) fn new(server: Arc<dyn ToolServer>, address: SocketAddr, base_url: Option<&str>) -> Self {
        Self { server, names: Names::new(address, base_url) }
    }

    async fn check(&self, request: Request) -> Result<Request, Refusal> {
        let (mut parts, body) = request.into_parts();
        self.names.check(&parts.headers)?;

        let token = bearer_token(&parts.headers).ok_or(Refusal::Token)?.to_owned();
        let mut grant = self.server.recognise(&token);
        if grant.is_none() {
            let server = self.server.clone();
            grant = tokio::task::spawn_blocking(move || server.authenticate(&token)).await.ok().flatten();
        }
        parts.extensions.insert(Caller(grant.ok_or(Refusal::Token)?));

        Ok(Request::from_parts(parts, read_within_limit(body).await?.into()))
    }
}

pub(crate) async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    match gate.check(request).await {
        Ok(request) => next.run(request).await,
        Err(refusal) => {
            tracing::debug!(?refusal, "refused an MCP request");
            refusal.into_response()
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Refusal {
    Host,
    Origin,
    Token,
    TooLarge,
    CutOff,
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        match self {
            Self::Host => {
                let text = "Postern is not served under this host name. To allow it, set http_base_url.";
                (StatusCode::FORBIDDEN, text).into_response()
            }
            Self::Origin => (StatusCode::FORBIDDEN, "Postern takes no requests from web pages.").into_response(),
            Self::Token => {
                let text = "Postern needs a valid token, sent as \"Authorization: Bearer TOKEN\".";
                (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer realm=\"Postern\"")], text).into_response()
            }
            Self::TooLarge => {
                let text = format!("The request is larger than the limit of {MAX_REQUEST_BYTES} bytes.");
                (StatusCode::PAYLOAD_TOO_LARGE, text).into_response()
            }
            Self::CutOff => (StatusCode::BAD_REQUEST, "The request's body was cut off.").into_response(),
        }
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    // A token from a config file may hold more than ASCII, which `HeaderValue::to_str` would refuse.
    let (scheme, token) = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

async fn read_within_limit(body: Body) -> Result<Vec<u8>, Refusal> {
    let mut too_large = body.size_hint().lower() > MAX_REQUEST_BYTES as u64;
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    while !too_large {
        let Some(chunk) = chunks.next().await else { return Ok(bytes) };
        bytes.extend_from_slice(&chunk.map_err(|_| Refusal::CutOff)?);
        too_large = bytes.len() > MAX_REQUEST_BYTES;
    }
    // Closing a socket with unread data resets it, and the client would see that instead of the refusal
    // (RFC 9112, section 9.6).
    tokio::spawn(tokio::time::timeout(LINGER, discard(chunks)));
    Err(Refusal::TooLarge)
}

async fn discard(mut chunks: BodyDataStream) {
    while let Some(Ok(_)) = chunks.next().await {}
}

/// The names under which the endpoint knows itself.
struct Names {
    own: Vec<Origin>,
    /// On every interface, as in a container, there is no telling which names lead here.
    any_host: bool,
}

impl Names {
    fn new(address: SocketAddr, base_url: Option<&str>) -> Self {
        let any_host = address.ip().is_unspecified();
        let mut hosts = vec!["localhost".to_owned(), "127.0.0.1".to_owned(), "::1".to_owned()];
        if !any_host {
            hosts.push(address.ip().to_string());
        }
        let own = hosts
            .into_iter()
            .map(|host| Origin { secure: false, host, port: address.port() })
            .chain(base_url.and_then(Origin::parse))
            .collect();
        Self { own, any_host }
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let mut hosts = headers.get_all(HOST).iter();
        match (hosts.next(), hosts.next()) {
            (Some(host), None) if host.to_str().is_ok_and(|host| self.accepts_host(host)) => {}
            _ => return Err(Refusal::Host),
        }
        let mut origins = headers.get_all(ORIGIN).iter();
        if origins.all(|origin| origin.to_str().is_ok_and(|origin| self.accepts_origin(origin))) {
            Ok(())
        } else {
            Err(Refusal::Origin)
        }
    }

    /// The port is not compared: a tunnel changes it, and DNS rebinding needs a foreign name.
    fn accepts_host(&self, header: &str) -> bool {
        let host = header.parse().ok().and_then(|authority| host_of(&authority));
        self.any_host || self.own.iter().any(|own| Some(&own.host) == host.as_ref())
    }

    /// An Origin that merely agrees with Host is not enough, since a rebound page's does.
    fn accepts_origin(&self, header: &str) -> bool {
        Origin::parse(header).is_some_and(|origin| self.own.contains(&origin))
    }
}

#[derive(PartialEq, Eq)]
struct Origin {
    secure: bool,
    host: String,
    port: u16,
}

impl Origin {
    fn parse(url: &str) -> Option<Self> {
        let url: Uri = url.parse().ok()?;
        let (secure, default_port) = match url.scheme_str()? {
            "http" => (false, 80),
            "https" => (true, 443),
            _ => return None,
        };
        Some(Self { secure, host: host_of(url.authority()?)?, port: url.port_u16().unwrap_or(default_port) })
    }
}

/// The host in one spelling: lower case, and an IP address in its shortest form without brackets.
fn host_of(authority: &Authority) -> Option<String> {
    if authority.as_str().contains('@') {
        return None;
    }
    let host = authority.host().trim_start_matches('[').trim_end_matches(']');
    Some(host.parse::<IpAddr>().map_or_else(|_| host.to_ascii_lowercase(), |ip| ip.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(address: &str, base_url: Option<&str>) -> Names {
        Names::new(address.parse().unwrap(), base_url)
    }

    #[track_caller]
    fn check(names: &Names, host: &str, origin: Option<&str>, expected: Result<(), Refusal>) {
        let mut headers = HeaderMap::new();
        headers.insert(HOST, host.parse().unwrap());
        headers.extend(origin.map(|origin| (ORIGIN, origin.parse().unwrap())));
        assert_eq!(names.check(&headers), expected, "Host {host}, Origin {origin:?}");
    }

    #[test]
    fn on_loopback_only_loopback_names_are_hosts() {
        let names = names("127.0.0.1:8080", None);
        for host in ["localhost", "LocalHost:8080", "127.0.0.1:9000", "[::1]:8080", "[0:0:0:0:0:0:0:1]"] {
            check(&names, host, None, Ok(()));
        }
        for host in ["", "evil.example", "localhost.evil.example", "evil.example@localhost", "0.0.0.0:8080"] {
            check(&names, host, None, Err(Refusal::Host));
        }
    }

    #[test]
    fn a_missing_or_doubled_host_is_refused() {
        let names = names("127.0.0.1:8080", None);
        let mut headers = HeaderMap::new();
        assert_eq!(names.check(&headers), Err(Refusal::Host));
        headers.append(HOST, "localhost".parse().unwrap());
        headers.append(HOST, "evil.example".parse().unwrap());
        assert_eq!(names.check(&headers), Err(Refusal::Host));
    }

    #[test]
    fn only_the_endpoints_own_origin_is_accepted() {
        let names = names("127.0.0.1:8080", None);
        check(&names, "localhost:8080", Some("http://127.0.0.1:8080"), Ok(()));
        for origin in ["null", "", "http://evil.example:8080", "http://localhost:3000", "https://localhost:8080"] {
            check(&names, "localhost:8080", Some(origin), Err(Refusal::Origin));
        }
    }

    #[test]
    fn on_every_interface_any_host_is_accepted_but_not_any_origin() {
        for address in ["0.0.0.0:8080", "[::]:8080"] {
            let names = names(address, None);
            check(&names, "postern.example:8080", None, Ok(()));
            check(&names, "evil.example:8080", Some("http://evil.example:8080"), Err(Refusal::Origin));
        }
    }

    #[test]
    fn the_bound_address_and_the_base_url_are_own_names() {
        let names = names("192.0.2.7:8080", Some("https://Mail.example/postern/"));
        check(&names, "192.0.2.7:8080", Some("http://192.0.2.7:8080"), Ok(()));
        check(&names, "mail.example", Some("https://mail.example"), Ok(()));
        check(&names, "mail.example", Some("http://mail.example"), Err(Refusal::Origin));
        check(&names, "192.0.2.8:8080", None, Err(Refusal::Host));
    }
}
