//! A small server, and a client that hides nothing of HTTP.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use postern_endpoint::{Options, Outcome, ToolServer};
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use ureq::http::Response;
use ureq::{Agent, Body};

pub const ALICE: (&str, &str) = ("Authorization", "Bearer alice-token");
pub const BOB: (&str, &str) = ("Authorization", "Bearer bob-token");
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Tools {
    pub grants: Mutex<BTreeMap<&'static str, &'static str>>,
    pub started: AtomicUsize,
    pub finished: AtomicUsize,
    /// Lets the tool `wait` return.
    pub release: Notify,
}

impl ToolServer for Tools {
    fn instructions(&self) -> String {
        "Be careful.".to_owned()
    }

    fn authenticate(&self, token: &str) -> Option<String> {
        self.grants.lock().unwrap().get(token).map(|name| name.to_string())
    }

    fn tools(&self) -> Vec<Value> {
        vec![json!({
            "name": "echo",
            "title": "Echo",
            "description": "Repeats its arguments",
            "inputSchema": { "type": "object" },
            "annotations": { "readOnlyHint": true },
        })]
    }

    fn call(
        self: Arc<Self>,
        caller: String,
        tool: String,
        arguments: Map<String, Value>,
    ) -> Pin<Box<dyn Future<Output = Outcome> + Send>> {
        Box::pin(async move {
            self.started.fetch_add(1, Ordering::SeqCst);
            match tool.as_str() {
                "echo" => Outcome::Json(json!({ "caller": caller, "arguments": arguments })),
                "picture" => {
                    Outcome::Image { about: json!({ "size": 3 }), mime_type: "image/png".into(), bytes: vec![1, 2, 3] }
                }
                "fail" => Outcome::Failure("No luck.".to_owned()),
                "panic" => panic!("a fault in a tool"),
                "wait" => {
                    self.release.notified().await;
                    self.finished.fetch_add(1, Ordering::SeqCst);
                    Outcome::Json(json!({}))
                }
                _ => Outcome::UnknownTool,
            }
        })
    }
}

/// Anything that serves on a port of its own, until this is dropped.
pub struct Running {
    pub address: SocketAddr,
    pub stop: CancellationToken,
    pub task: JoinHandle<()>,
    _runtime: Runtime,
}

impl Running {
    pub fn start<F>(serve: impl FnOnce(TcpListener, CancellationToken) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, stop) = (listener.local_addr().unwrap(), CancellationToken::new());
        Self { address, task: runtime.spawn(serve(listener, stop.clone())), stop, _runtime: runtime }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn post(&self, path: &str, headers: &[(&str, &str)], body: impl ToString) -> Response<Body> {
        let request = agent().post(self.url(path)).header("Accept", "application/json, text/event-stream");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        request.content_type("application/json").send(body.to_string()).unwrap()
    }

    /// Sends Alice's POST with this framing header and these bytes, which need not be the whole body.
    pub fn begin_post(&self, framing: &str, body: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: {}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\n{framing}\r\n\r\n{body}",
            ALICE.1
        );
        socket.write_all(request.as_bytes()).unwrap();
        socket
    }
}

pub fn endpoint(options: Options) -> (Running, Arc<Tools>) {
    let grants = BTreeMap::from([("alice-token", "alice"), ("bob-token", "bob")]);
    let tools = Arc::new(Tools { grants: Mutex::new(grants), ..Tools::default() });
    (Running::start(|listener, stop| postern_endpoint::serve(listener, tools.clone(), options, stop)), tools)
}

pub fn agent() -> Agent {
    Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE)).build().new_agent()
}

pub fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params })
}

pub fn call(tool: &str) -> Value {
    request("tools/call", json!({ "name": tool }))
}

pub fn initialize(revision: &str) -> Value {
    let client = json!({ "name": "test", "version": "1" });
    request("initialize", json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client }))
}

pub fn text_of(response: Response<Body>) -> String {
    response.into_body().read_to_string().unwrap()
}

pub fn json_of(response: Response<Body>) -> Value {
    assert_eq!(response.headers()["content-type"], "application/json");
    serde_json::from_str(&text_of(response)).unwrap()
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}
