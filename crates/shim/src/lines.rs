//! The transport under `rmcp`'s server: one JSON-RPC message a line, in and out.
//!
//! `rmcp` has such a transport too, but it leaves some requests unanswered, and the assistant then waits until it times
//! out: an oversized one whose id comes last (as the official TypeScript client writes it), one that is not valid JSON,
//! a last line without its line end, and a call that is still running five seconds after the input has closed.

use std::collections::HashSet;
use std::future::{pending, ready};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread::{self, JoinHandle};

use rmcp::model::{ClientJsonRpcMessage, ClientNotification, ClientRequest, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;

/// The largest request that the shim or the endpoint accepts.
pub const MAX_REQUEST_BYTES: usize = 1024 * 1024;

/// An oversized line is still kept up to here, because most clients put the id last and the refusal needs it.
const MAX_LINE_BYTES: usize = 8 * MAX_REQUEST_BYTES;

pub(crate) struct Lines<W> {
    incoming: mpsc::Receiver<Incoming>,
    output: W,
    /// The requests that are neither answered nor cancelled.
    unanswered: HashSet<RequestId>,
    /// A handshake or ping, which is answered before the next line is taken.
    answer_first: Option<RequestId>,
}

enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    Refused { id: Option<RequestId>, error: ErrorData },
}

impl<W: Write> Lines<W> {
    /// Also returns the thread that reads `input` to its end.
    pub(crate) fn start(
        input: impl Read + Send + 'static,
        output: W,
    ) -> io::Result<(Self, JoinHandle<io::Result<()>>)> {
        let (sender, incoming) = mpsc::channel(1);
        let reader = thread::Builder::new().spawn(move || {
            let mut input = BufReader::new(input);
            while let Some(line) = read_line(&mut input)? {
                if let Some(incoming) = interpret(&line) {
                    sender.blocking_send(incoming).map_err(|_| io::Error::other("the server has stopped"))?;
                }
            }
            Ok(())
        })?;
        Ok((Self { incoming, output, unanswered: HashSet::new(), answer_first: None }, reader))
    }

    /// Keeps track of the requests that wait for an answer. Returns whether `message` is to be passed on.
    fn admit(&mut self, message: &ClientJsonRpcMessage) -> bool {
        match message {
            ClientJsonRpcMessage::Request(request) => {
                if !self.unanswered.insert(request.id.clone()) {
                    let error = ErrorData::invalid_request("A call with this id has not been answered yet.", None);
                    self.refuse(Some(&request.id), &error);
                    return false;
                }
                if matches!(request.request, ClientRequest::InitializeRequest(_) | ClientRequest::PingRequest(_)) {
                    self.answer_first = Some(request.id.clone());
                }
            }
            ClientJsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notification.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_) => {}
        }
        true
    }

    fn refuse(&mut self, id: Option<&RequestId>, error: &ErrorData) {
        // A client that no longer reads has gone, and the end of its input will stop the server.
        let _ = self.write(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
    }

    fn write(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.output.write_all(&line)?;
        self.output.flush()
    }
}

impl<W: Write + Send> Transport<RoleServer> for Lines<W> {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            ServerJsonRpcMessage::Request(_) | ServerJsonRpcMessage::Notification(_) => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
            self.answer_first.take_if(|first| first == id);
        }
        ready(self.write(&message))
    }

    /// Where this waits for an answer, it needs no waking: `rmcp` has to drop the future in order to call `send`, and
    /// then calls this again.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.answer_first.is_some() {
            return pending().await;
        }
        while let Some(incoming) = self.incoming.recv().await {
            match incoming {
                Incoming::Refused { id, error } => self.refuse(id.as_ref(), &error),
                Incoming::Message(message) => {
                    if self.admit(&message) {
                        return Some(*message);
                    }
                }
            }
        }
        if self.unanswered.is_empty() { None } else { pending().await }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
    if length == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((length > 0).then_some(line))
}

/// `None` for a line that calls for nothing.
fn interpret(line: &[u8]) -> Option<Incoming> {
    // PowerShell and .NET put a byte order mark ahead of what they pipe.
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    let refuse = |error| Some(Incoming::Refused { id: salvage_id(line), error });
    let refuse_as_invalid = |reason: &str| refuse(ErrorData::invalid_request(reason.to_owned(), None));
    if line.len() > MAX_REQUEST_BYTES {
        return refuse_as_invalid(&format!("The request is larger than the limit of {MAX_REQUEST_BYTES} bytes."));
    }
    let mut message = match serde_json::from_slice(line) {
        Ok(Value::Object(message)) => message,
        Ok(_) => return refuse_as_invalid("A message must be one JSON object. Batches are not supported."),
        Err(error) => return refuse(ErrorData::parse_error(format!("The line is not valid JSON: {error}"), None)),
    };
    let has_method = message.get("method").is_some_and(Value::is_string);
    // The shim asks nothing, so it expects no answer. Refusing one could start an exchange without end.
    if !has_method && (message.contains_key("result") || message.contains_key("error")) {
        return None;
    }
    let id = message.get("id");
    if !has_method || id.is_some_and(|id| RequestId::deserialize(id).is_err()) {
        return refuse_as_invalid("A request needs a method, and a string or whole number as its id.");
    }
    let is_request = id.is_some();
    message.entry("jsonrpc").or_insert_with(|| "2.0".into());
    match serde_json::from_value(message.into()) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Some(Incoming::Message(Box::new(request))),
        _ if is_request => refuse(ErrorData::invalid_params("The request's parameters cannot be read.", None)),
        Ok(notification) => Some(Incoming::Message(Box::new(notification))),
        // A notification is never answered, not even with an error.
        Err(_) => None,
    }
}

/// Without the id, a client would wait for its answer until it timed out. Skipping the other members gets past
/// what cannot be parsed in full, such as a lone surrogate or very deep nesting.
fn salvage_id(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct OnlyId {
        id: RequestId,
    }
    // serde would also take an array for this struct.
    if !line.starts_with(b"{") {
        return None;
    }
    serde_json::from_slice::<OnlyId>(line).ok().map(|message| message.id)
}
