//! OAuth 2 for an installed app (RFC 8252): the system's browser, PKCE, and a redirect to this computer.
//!
//! The `oauth2` crate writes the requests and reads the answers. No type of this module that holds a token implements
//! `Debug` or `Serialize`.

mod redirect;

use std::time::Duration;

use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, Scope,
    TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::{Address, Network, network};
use redirect::Redirect;

const TOKEN_DEADLINE: Duration = Duration::from_secs(30);
/// How long the user has in the browser.
const SIGN_IN_DEADLINE: Duration = Duration::from_secs(10 * 60);
/// For an access token whose lifetime the provider does not state.
const USUAL_LIFETIME: Duration = Duration::from_secs(60 * 60);
const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// The library's client, with an authorisation endpoint and a token endpoint.
type OAuth2Client = BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum OAuthProvider {
    Microsoft,
    Google,
}

struct Endpoints {
    authorize: &'static str,
    token: &'static str,
    scope: &'static str,
    /// The name for this computer that the provider's console lets a desktop app register.
    loopback: &'static str,
    extra: &'static [(&'static str, &'static str)],
}

impl OAuthProvider {
    pub const ALL: [Self; 2] = [Self::Microsoft, Self::Google];

    /// The only server that its tokens are for.
    pub const fn imap_host(self) -> &'static str {
        match self {
            Self::Microsoft => "outlook.office365.com",
            Self::Google => "imap.gmail.com",
        }
    }

    fn endpoints(self) -> Endpoints {
        match self {
            Self::Microsoft => Endpoints {
                authorize: "login.microsoftonline.com/common/oauth2/v2.0/authorize",
                token: "login.microsoftonline.com/common/oauth2/v2.0/token",
                scope: "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
                loopback: "localhost",
                extra: &[],
            },
            Self::Google => Endpoints {
                authorize: "accounts.google.com/o/oauth2/v2/auth",
                token: "oauth2.googleapis.com/token",
                scope: "https://mail.google.com/",
                loopback: "127.0.0.1",
                // Without these, a second sign-in gets no refresh token.
                extra: &[("access_type", "offline"), ("prompt", "consent")],
            },
        }
    }
}

/// The app as it is registered with a provider.
#[derive(Clone)]
pub struct Client {
    pub provider: OAuthProvider,
    pub id: String,
    /// Google issues one even to installed apps, and wants it back. It ships with the app, so it protects nothing.
    pub secret: Option<String>,
    pub network: Network,
}

pub struct Tokens {
    pub access: String,
    pub lifetime: Duration,
    /// A new refresh token, if the provider issued one. It replaces the old one, which may no longer work.
    pub refresh: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the sign-in was declined, or was not finished in time")]
    Declined,
    #[error("an administrator of the organisation must approve this app first")]
    NeedsApproval,
    #[error("the sign-in has expired or was revoked")]
    Revoked,
    /// Worth another try later.
    #[error("the provider's sign-in service cannot be reached")]
    Unreachable,
    #[error("the sign-in failed: {0}")]
    Failed(String),
}

/// A sign-in that waits for the user. Dropping it closes its port.
pub struct Authorization {
    client: Client,
    url: Url,
    redirect: Redirect,
    redirect_url: RedirectUrl,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
}

impl Client {
    pub async fn authorize(self, address: &Address) -> Result<Authorization, Error> {
        let endpoints = self.provider.endpoints();
        let redirect = Redirect::listen().await.map_err(failed)?;
        let redirect_url =
            RedirectUrl::new(format!("http://{}:{}", endpoints.loopback, redirect.port)).map_err(failed)?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let oauth2 = self.oauth2()?.set_redirect_uri(redirect_url.clone());
        let mut request = oauth2
            .authorize_url(CsrfToken::new_random)
            .add_scope(Scope::new(endpoints.scope.to_owned()))
            .add_extra_param("login_hint", address.to_string())
            .set_pkce_challenge(challenge);
        for &(name, value) in endpoints.extra {
            request = request.add_extra_param(name, value);
        }
        let (url, state) = request.url();
        Ok(Authorization { client: self, url, redirect, redirect_url, state, verifier })
    }

    pub async fn refresh(&self, token: &str) -> Result<Tokens, Error> {
        let (oauth2, network) = (self.oauth2()?, self.network);
        let token = RefreshToken::new(token.to_owned());
        tokens(oauth2.exchange_refresh_token(&token).request_async(&move |request| send(network, request)).await)
    }

    fn oauth2(&self) -> Result<OAuth2Client, Error> {
        let endpoints = self.provider.endpoints();
        let client = BasicClient::new(ClientId::new(self.id.clone()))
            .set_auth_uri(AuthUrl::from_url(self.network.url(endpoints.authorize).map_err(failed)?))
            .set_token_uri(TokenUrl::from_url(self.network.url(endpoints.token).map_err(failed)?))
            .set_auth_type(AuthType::RequestBody);
        Ok(match &self.secret {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret.clone())),
            None => client,
        })
    }
}

impl Authorization {
    /// The page to open in the system's browser.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    pub async fn finish(self) -> Result<Tokens, Error> {
        let callback = tokio::time::timeout(SIGN_IN_DEADLINE, self.redirect.callback(self.state.secret())).await;
        let callback = callback.map_err(|_| Error::Declined)?;
        if callback.code.is_empty() {
            return Err(refusal(&callback.error, &callback.error_description));
        }
        let (oauth2, network) = (self.client.oauth2()?.set_redirect_uri(self.redirect_url), self.client.network);
        let exchange = oauth2.exchange_code(AuthorizationCode::new(callback.code)).set_pkce_verifier(self.verifier);
        tokens(exchange.request_async(&move |request| send(network, request)).await)
    }
}

/// Carries the library's request to the token endpoint.
async fn send(network: Network, request: HttpRequest) -> Result<HttpResponse, Error> {
    // No redirect is followed, since it would carry the form to another host.
    let web = tokio::task::spawn_blocking(move || network.web(0, TOKEN_DEADLINE)).await;
    let web = web.map_err(failed)?.map_err(failed)?;
    let received = web.execute(request.try_into().map_err(failed)?).await.map_err(|_| Error::Unreachable)?;
    let status = received.status();
    if status.is_server_error() || status == reqwest::StatusCode::TOO_MANY_REQUESTS {
        return Err(Error::Unreachable);
    }
    let mut response = HttpResponse::new(network::body(received).await.ok_or(Error::Unreachable)?);
    *response.status_mut() = status;
    Ok(response)
}

/// The library's errors can hold the provider's whole answer, tokens included, so none of their text is kept.
fn tokens(response: Result<BasicTokenResponse, BasicRequestTokenError<Error>>) -> Result<Tokens, Error> {
    match response {
        Ok(response) => Ok(Tokens {
            access: response.access_token().secret().clone(),
            lifetime: response.expires_in().unwrap_or(USUAL_LIFETIME).min(LONGEST_LIFETIME),
            refresh: response.refresh_token().map(|token| token.secret().clone()).filter(|token| !token.is_empty()),
        }),
        Err(RequestTokenError::ServerResponse(refused)) => {
            Err(refusal(refused.error().as_ref(), refused.error_description().map_or("", String::as_str)))
        }
        Err(RequestTokenError::Request(error)) => Err(error),
        // An answer that is not OAuth at all most likely comes from a proxy, so it is worth another try later.
        Err(RequestTokenError::Parse(..) | RequestTokenError::Other(_)) => Err(Error::Unreachable),
    }
}

/// The description is searched but never repeated: a server may quote the request in it.
fn refusal(code: &str, description: &str) -> Error {
    // Microsoft's numbers for "admin consent is required", and for a request that now waits for one.
    let needs_admin = ["AADSTS90094", "AADSTS90095"].iter().any(|sign| description.contains(sign));
    match code {
        _ if needs_admin => Error::NeedsApproval,
        "admin_policy_enforced" | "consent_required" => Error::NeedsApproval,
        "access_denied" => Error::Declined,
        "invalid_grant" | "interaction_required" => Error::Revoked,
        "server_error" | "temporarily_unavailable" => Error::Unreachable,
        _ if code.len() <= 40 && !code.is_empty() && code.chars().all(|c| c.is_ascii_lowercase() || c == '_') => {
            Error::Failed(format!("the provider answered {code}"))
        }
        _ => Error::Failed("the provider's answer made no sense".into()),
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(error.to_string())
}
