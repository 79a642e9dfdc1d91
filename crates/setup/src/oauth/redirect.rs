//! The port on this computer to which the browser brings the provider's answer.

use std::future::pending;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use axum::Router;
use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

/// It repeats nothing from the request, and promises nothing: the window says how the sign-in ended.
const PAGE: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>Postern</title>
<meta name="color-scheme" content="light dark"><body style="font: 1.2rem system-ui; text-align: center; margin-top: 30vh">
<p>You can close this page and go back to Postern.<p lang="ja">このページを閉じて、Postern に戻ってください。"#;

/// What the provider puts in the address that it sends the browser to (RFC 6749, 4.1.2). A missing field is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Callback {
    state: String,
    pub code: String,
    pub error: String,
    pub error_description: String,
}

pub(super) struct Redirect {
    pub port: u16,
    v4: TcpListener,
    /// A browser may try `::1` first for `localhost`. `None` on a computer without IPv6.
    v6: Option<TcpListener>,
}

impl Redirect {
    pub async fn listen() -> io::Result<Self> {
        let v4 = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = v4.local_addr()?.port();
        Ok(Self { port, v4, v6: TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await.ok() })
    }

    /// Waits for the first request that carries `state`, and then closes the port. Any other request gets a 404.
    pub async fn callback(self, state: &str) -> Callback {
        let (sender, mut callbacks) = mpsc::channel(1);
        let state = state.to_owned();
        let receive = move |Query(callback): Query<Callback>| async move {
            if callback.state != state {
                return StatusCode::NOT_FOUND.into_response();
            }
            // The channel is full or closed if the page is loaded twice. The first callback counts.
            let _ = sender.try_send(callback);
            ([(header::CACHE_CONTROL, "no-store")], Html(PAGE)).into_response()
        };
        let router = Router::new().route("/", get(receive));
        // Each connection has a task of its own, so the page is still sent after the listeners are dropped here.
        tokio::select! {
            Some(callback) = callbacks.recv() => callback,
            callback = serve(Some(self.v4), router.clone()) => callback,
            callback = serve(self.v6, router) => callback,
        }
    }
}

/// Never returns, since axum goes on accepting after an error.
async fn serve<Never>(listener: Option<TcpListener>, router: Router) -> Never {
    if let Some(listener) = listener {
        let _ = axum::serve(listener, router).await;
    }
    pending().await
}
