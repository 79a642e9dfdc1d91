//! Single-use, expiring links to files.
//!
//! The link is the credential, so this server asks for no token. Its URL holds no path and no file name. A link that
//! is unknown, used, expired or no longer allowed gets one and the same answer.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::body::Body;
use axum::extract::{self, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use postern_base::lock;
use tokio::net::TcpListener;
use tokio_util::io::ReaderStream;
use tokio_util::sync::CancellationToken;

use crate::{listen, secret};

const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Clone)]
pub struct Downloads {
    base_url: String,
    ttl: Duration,
    links: Arc<Mutex<HashMap<String, Arc<Link>>>>,
}

struct Link {
    file: PathBuf,
    still_allowed: Box<dyn Fn() -> bool + Send + Sync>,
    /// Wall-clock time, because the monotonic clock stands still while a laptop sleeps.
    made: SystemTime,
}

impl Downloads {
    pub fn new(base_url: String, ttl: Duration) -> Self {
        Self { base_url: base_url.trim_end_matches('/').to_owned(), ttl, links: Arc::default() }
    }

    /// A URL that yields `file` once. `still_allowed` is asked at download time, and may block.
    pub fn link(&self, file: PathBuf, still_allowed: Box<dyn Fn() -> bool + Send + Sync>) -> String {
        let secret = secret::generate();
        let url = format!("{}/download/{secret}", self.base_url);
        let mut links = self.links();
        links.retain(|_, link| self.is_fresh(link));
        links.insert(secret, Arc::new(Link { file, still_allowed, made: SystemTime::now() }));
        url
    }

    /// Serves until `stop` is cancelled.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) {
        listen::run(listener, Router::new().route("/download/{secret}", get(download)).with_state(self), stop).await;
    }

    fn links(&self) -> MutexGuard<'_, HashMap<String, Arc<Link>>> {
        lock(&self.links)
    }

    fn is_fresh(&self, link: &Link) -> bool {
        link.made.elapsed().is_ok_and(|age| age < self.ttl)
    }

    async fn redeem(&self, method: &Method, secret: &str) -> Option<Response> {
        // Download managers and link previews ask with HEAD first, which must leave the link usable.
        let link = if method == Method::HEAD { self.links().get(secret).cloned() } else { self.links().remove(secret) };
        let link = link.filter(|link| self.is_fresh(link))?;
        let link = tokio::task::spawn_blocking(move || (link.still_allowed)().then_some(link)).await.ok()??;

        let file = tokio::fs::File::open(&link.file).await.ok()?;
        let length = file.metadata().await.ok().filter(|metadata| metadata.is_file())?.len();
        // A stranger chose the content, so no browser may render it, whatever it looks like.
        let headers = [
            (CONTENT_TYPE, "application/octet-stream".to_owned()),
            (CONTENT_LENGTH, length.to_string()),
            (CONTENT_DISPOSITION, content_disposition(&link.file)),
            (X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
            (CONTENT_SECURITY_POLICY, "sandbox".to_owned()),
            (CACHE_CONTROL, "no-store".to_owned()),
        ];
        Some((headers, Body::from_stream(ReaderStream::with_capacity(file, CHUNK_BYTES))).into_response())
    }
}

async fn download(
    State(downloads): State<Downloads>,
    method: Method,
    extract::Path(secret): extract::Path<String>,
) -> Response {
    downloads.redeem(&method, &secret).await.unwrap_or_else(|| {
        (StatusCode::NOT_FOUND, "This link has expired or has been used. Ask for a new one.").into_response()
    })
}

/// RFC 6266: a plain ASCII name for old clients, then the real one.
fn content_disposition(file: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

    let name = file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !" .-_()".contains(c), "_");
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(&name, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_break_out_of_its_header() {
        for (name, expected) in [
            ("invoice (2).pdf", r#"filename="invoice (2).pdf"; filename*=UTF-8''invoice%20%282%29.pdf"#),
            ("請求.pdf", r#"filename="__.pdf"; filename*=UTF-8''%E8%AB%8B%E6%B1%82.pdf"#),
            ("a\";\r\nX=%41", r#"filename="a____X__41"; filename*=UTF-8''a%22%3B__X%3D%2541"#),
        ] {
            assert_eq!(content_disposition(&Path::new("folder").join(name)), format!("attachment; {expected}"));
        }
    }
}
