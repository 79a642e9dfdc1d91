//! JSON-RPC batches over Streamable HTTP. A server of revision 2025-03-26 must take them, and rmcp knows none.

use axum::Json;
use axum::body::{Bytes, to_bytes};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

/// All answers are held until the last is there, and each may be a picture.
const MAX_MESSAGES: usize = 64;

/// Passes a batch on as one request for each of its messages, in turn. Anything else goes on as it is.
pub(crate) async fn split(parts: Parts, body: Bytes, next: Next) -> Response {
    // Only later revisions send this header, so the specification takes a request without it for this one.
    let revision = parts.headers.get("MCP-Protocol-Version");
    let has_batches = revision.is_none_or(|revision| revision == ProtocolVersion::V_2025_03_26.as_str());
    let messages = match serde_json::from_slice::<Vec<Value>>(&body) {
        Ok(messages) if parts.method == Method::POST && has_batches && !messages.is_empty() => messages,
        _ => return next.run(Request::from_parts(parts, body.into())).await,
    };
    if messages.len() > MAX_MESSAGES {
        let refusal = refusal(format!("A batch may hold {MAX_MESSAGES} messages at most."));
        return (StatusCode::BAD_REQUEST, Json(refusal)).into_response();
    }

    let mut answers = Vec::new();
    for message in messages {
        let response = next.clone().run(Request::from_parts(parts.clone(), message.to_string().into())).await;
        if response.status() != StatusCode::ACCEPTED {
            answers.push(answer_to(&message, response).await);
        }
    }
    if answers.is_empty() { StatusCode::ACCEPTED.into_response() } else { Json(answers).into_response() }
}

/// rmcp refuses some messages in plain text or without their id, which within a batch would answer nothing.
async fn answer_to(message: &Value, response: Response) -> Value {
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let mut answer = match serde_json::from_slice(&body) {
        Ok(answer @ Value::Object(_)) => answer,
        _ => refusal(String::from_utf8_lossy(&body).into_owned()),
    };
    if let Some(id) = message.get("id").filter(|id| id.is_string() || id.is_i64()) {
        answer["id"] = id.clone();
    }
    answer
}

fn refusal(reason: String) -> Value {
    json!({ "jsonrpc": "2.0", "error": ErrorData::invalid_request(reason, None) })
}
