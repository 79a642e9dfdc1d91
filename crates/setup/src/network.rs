//! The one way out for lookups and sign-ins, which tests can turn towards this computer.

use std::net::Ipv4Addr;
use std::time::Duration;

use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::{RData, RecordType};
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use url::Url;

const STAND_INS: &str = "POSTERN_STAND_INS";
const MAX_ANSWER: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Internet,
    /// Ports on 127.0.0.1 that answer for every host. Their certificates are checked like any other.
    StandIns {
        dns: u16,
        https: u16,
        imap: u16,
    },
}

impl Network {
    /// Reads `POSTERN_STAND_INS=DNS,HTTPS,IMAP`. A port that cannot be read is 0, on which nothing answers.
    pub fn from_environment() -> Self {
        let Some(ports) = std::env::var_os(STAND_INS).filter(|ports| !ports.is_empty()) else { return Self::Internet };
        let ports = ports.to_string_lossy();
        let port = |index| ports.split(',').nth(index).and_then(|port| port.trim().parse().ok()).unwrap_or(0);
        Self::StandIns { dns: port(0), https: port(1), imap: port(2) }
    }

    /// A stand-in finds the host that was meant at the start of the path.
    pub(crate) fn url(self, host_and_path: &str) -> Result<Url, url::ParseError> {
        Url::parse(&match self {
            Self::Internet => format!("https://{host_and_path}"),
            Self::StandIns { https, .. } => format!("https://127.0.0.1:{https}/{host_and_path}"),
        })
    }

    /// A client that speaks HTTPS only, after a redirect too.
    pub(crate) fn web(self, redirects: usize, deadline: Duration) -> reqwest::Result<Client> {
        let builder = Client::builder().https_only(true).timeout(deadline);
        let builder = builder.user_agent(concat!("Postern/", env!("CARGO_PKG_VERSION")));
        let internet = self == Self::Internet;
        let policy = Policy::custom(move |next| {
            let allowed = internet || next.url().host_str() == Some("127.0.0.1");
            if allowed && next.previous().len() <= redirects { next.follow() } else { next.stop() }
        });
        if internet { builder } else { builder.no_proxy() }.redirect(policy).build()
    }

    /// The records of a name. There are none if DNS fails.
    pub(crate) async fn records(self, name: &str, kind: RecordType) -> Vec<RData> {
        let builder = match self {
            Self::Internet => TokioResolver::builder_tokio(),
            Self::StandIns { dns: 0, .. } => return Vec::new(),
            Self::StandIns { dns, .. } => {
                let mut server = NameServerConfig::udp(Ipv4Addr::LOCALHOST.into());
                for connection in &mut server.connections {
                    connection.port = dns;
                }
                let config = ResolverConfig::from_name_servers(vec![server]);
                Ok(TokioResolver::builder_with_config(config, TokioRuntimeProvider::default()))
            }
        };
        let Ok(resolver) = builder.and_then(|builder| builder.build()) else { return Vec::new() };
        // The final dot keeps the local network's search domains out of it.
        let found = resolver.lookup(format!("{name}."), kind).await;
        found.iter().flat_map(|found| found.answers()).map(|record| record.data.clone()).collect()
    }
}

/// None if it is cut off, or far larger than any honest answer.
pub(crate) async fn body(mut response: Response) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_ANSWER {
            return None;
        }
    }
    Some(bytes)
}
