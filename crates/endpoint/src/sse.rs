//! The HTTP+SSE transport of MCP 2024-11-05, which rmcp no longer has.
//!
//! `GET /sse` opens a stream, whose first event says where to POST. Answers come back on the stream. Only the caller
//! that opened a stream can post to it, and it is forgotten when it closes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use futures::channel::mpsc;
use futures::{SinkExt, StreamExt, stream};
use postern_base::lock;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use tokio_util::sync::CancellationToken;

use crate::gate::Caller;
use crate::handler::Handler;
use crate::secret;

const QUEUED_MESSAGES: usize = 16;

struct Transport {
    handler: Handler,
    /// Empty when there is none: clients then resolve the path against the stream's own URL.
    base_url: String,
    stop: CancellationToken,
    sessions: Mutex<HashMap<String, Session>>,
}

#[derive(Clone)]
struct Session {
    caller: Caller,
    incoming: mpsc::Sender<ClientJsonRpcMessage>,
}

impl Transport {
    fn sessions(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        lock(&self.sessions)
    }
}

/// Owned by the stream. Dropping it closes the session's input, which ends rmcp's task.
struct Registration {
    transport: Arc<Transport>,
    id: String,
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.transport.sessions().remove(&self.id);
    }
}

pub(crate) fn routes(handler: Handler, base_url: Option<&str>, stop: CancellationToken) -> Router {
    let base_url = base_url.unwrap_or_default().trim().trim_end_matches('/').to_owned();
    let transport = Transport { handler, base_url, stop, sessions: Mutex::default() };
    Router::new().route("/sse", get(open)).route("/message", post(receive)).with_state(Arc::new(transport))
}

async fn open(State(transport): State<Arc<Transport>>, Extension(caller): Extension<Caller>) -> Response {
    let (incoming, from_client) = mpsc::channel(QUEUED_MESSAGES);
    let (to_client, outgoing) = mpsc::channel::<ServerJsonRpcMessage>(QUEUED_MESSAGES);
    let service = rmcp::service::serve_directly(transport.handler.clone(), (to_client, from_client), None);
    tokio::spawn(service.waiting());

    let id = secret::generate();
    transport.sessions().insert(id.clone(), Session { caller, incoming });
    let endpoint = Event::default().event("endpoint").data(format!("{}/message?sessionId={id}", transport.base_url));
    let stopped = transport.stop.clone().cancelled_owned();
    let registration = Registration { transport, id };
    let messages = outgoing.map(move |message| {
        let _held_by_the_stream = &registration;
        Event::default().event("message").json_data(message)
    });
    let events = stream::iter([Ok(endpoint)]).chain(messages).take_until(stopped);
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

async fn receive(
    State(transport): State<Arc<Transport>>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<HashMap<String, String>>,
    parts: Parts,
    body: Bytes,
) -> Response {
    const NO_SESSION: (StatusCode, &str) = (StatusCode::NOT_FOUND, "There is no such session. Open /sse again.");

    let session = query.get("sessionId").and_then(|id| transport.sessions().get(id).cloned());
    let Some(mut session) = session.filter(|session| session.caller == caller) else {
        return NO_SESSION.into_response();
    };
    let Ok(mut message) = serde_json::from_slice::<ClientJsonRpcMessage>(&body) else {
        return (StatusCode::BAD_REQUEST, "The body is not a JSON-RPC message.").into_response();
    };
    message.insert_extension(parts);
    match session.incoming.send(message).await {
        Ok(()) => StatusCode::ACCEPTED.into_response(),
        Err(_) => NO_SESSION.into_response(),
    }
}
