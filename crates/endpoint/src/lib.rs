//! Serves MCP tools and download links over HTTP. It knows nothing of mail.
//!
//! Every request to the MCP port passes `gate` before it is routed, so a new route cannot be left open by mistake.
//! `handler` adapts a [`ToolServer`] to rmcp, for both Streamable HTTP (`/mcp`) and the older transport in `sse`.

mod batch;
mod downloads;
mod gate;
mod handler;
mod listen;
mod secret;
mod sse;

use std::pin::Pin;
use std::sync::Arc;

use axum::{Router, middleware};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Map, Value};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use downloads::Downloads;

use gate::Gate;
use handler::Handler;

/// A set of tools, and the judge of who may call them.
pub trait ToolServer: Send + Sync + 'static {
    /// Its name and its title.
    fn names(&self) -> (&'static str, &'static str) {
        ("postern", "Postern")
    }

    /// What the model is told about the tools as a whole.
    fn instructions(&self) -> String;

    /// The name of the grant that `token` belongs to. It is asked anew on every request, so a revocation applies at
    /// once. It may block.
    fn authenticate(&self, token: &str) -> Option<String>;

    /// As [`ToolServer::authenticate`], if the answer is at hand without blocking. That spares a request two changes of
    /// thread, each of which waits for its turn on a busy computer.
    fn recognise(&self, _token: &str) -> Option<String> {
        None
    }

    /// MCP `Tool` objects.
    fn tools(&self) -> Vec<Value>;

    /// Runs a tool. The future is driven to its end even if the client hangs up.
    fn call(
        self: Arc<Self>,
        caller: String,
        tool: String,
        arguments: Map<String, Value>,
    ) -> Pin<Box<dyn Future<Output = Outcome> + Send>>;
}

/// How a tool call ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// One text block of compact JSON, with the same object as `structuredContent`.
    Json(Value),
    /// `about` as a text block of compact JSON, and an image block.
    Image { about: Value, mime_type: String, bytes: Vec<u8> },
    /// These text blocks, with the same facts as `structuredContent`.
    Text { blocks: Vec<String>, data: Value },
    /// An `isError` result, which the model gets to read.
    Failure(String),
    /// A protocol error.
    UnknownTool,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Also serve the 2024-11-05 transport at `/sse`.
    pub sse: bool,
    /// The address under which clients know this endpoint, as behind a reverse proxy.
    pub base_url: Option<String>,
    /// More servers on Streamable HTTP, each at its path. The main server's tokens admit to them.
    pub beside: Vec<(&'static str, Arc<dyn ToolServer>)>,
}

/// Serves until `stop` is cancelled. Calls in flight then get a few seconds to answer.
pub async fn serve(listener: TcpListener, server: Arc<dyn ToolServer>, options: Options, stop: CancellationToken) {
    let address = match listener.local_addr() {
        Ok(address) => address,
        Err(error) => return tracing::error!(%error, "the MCP endpoint's socket is unusable"),
    };
    let gate = Gate::new(server.clone(), address, options.base_url.as_deref());
    let handler = Handler::new(server);

    let mut routes = Router::new().route_service("/mcp", streamable_http(handler.clone()));
    for (path, server) in options.beside {
        routes = routes.route_service(path, streamable_http(Handler::new(server)));
    }
    routes = routes.route_layer(middleware::from_fn(batch::split));
    if options.sse {
        routes = routes.merge(sse::routes(handler, options.base_url.as_deref(), stop.clone()));
    }
    listen::run(listener, routes.layer(middleware::from_fn_with_state(Arc::new(gate), gate::admit)), stop).await;
}

/// Without sessions, a client that outlives a restart of the service has nothing to renew.
fn streamable_http(handler: Handler) -> StreamableHttpService<Handler, NeverSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // The gate has checked Host, by rules that rmcp's own list would contradict.
        .disable_allowed_hosts();
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config)
}
