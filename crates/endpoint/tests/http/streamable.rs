use std::io::Read;
use std::net::TcpStream;
use std::sync::atomic::Ordering;
use std::time::Duration;

use postern_endpoint::{Options, ToolServer};
use serde_json::{Value, json};

use crate::support::{ALICE, BOB, Running, Tools, agent, call, endpoint, eventually, initialize, json_of, request};

fn ask(running: &Running, message: Value) -> Value {
    json_of(running.post("/mcp", &[ALICE], message))
}

fn begin_waiting_call(running: &Running, tools: &Tools) -> TcpStream {
    let body = call("wait").to_string();
    let socket = running.begin_post(&format!("Content-Length: {}", body.len()), &body);
    eventually(|| tools.started.load(Ordering::SeqCst) == 1);
    socket
}

#[test]
fn every_revision_with_a_handshake_is_agreed_without_a_session() {
    let (running, _) = endpoint(Options::default());
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let response = running.post("/mcp", &[ALICE], initialize(revision));
        assert!(!response.headers().contains_key("mcp-session-id"));
        let result = &json_of(response)["result"];
        assert_eq!(result["protocolVersion"], revision);
        assert_eq!(result["instructions"], "Be careful.");
        assert_eq!(result["serverInfo"]["name"], "postern");
    }
}

#[test]
fn a_batch_is_answered_under_the_one_revision_that_has_batches() {
    let (running, tools) = endpoint(Options::default());
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch =
        json!([call("echo"), notification, { "id": "odd" }, 5, { "jsonrpc": "2.0", "id": 8, "method": "ping" }]);
    for headers in [&[ALICE][..], &[ALICE, ("MCP-Protocol-Version", "2025-03-26")]] {
        let answers = json_of(running.post("/mcp", headers, &batch));
        let [echo, odd, number, ping] = &answers.as_array().unwrap()[..] else { panic!("{answers}") };
        assert_eq!((&echo["id"], &echo["result"]["structuredContent"]["caller"]), (&json!(7), &json!("alice")));
        assert_eq!((&odd["id"], &odd["error"]["code"]), (&json!("odd"), &json!(-32600)));
        assert_eq!((number.get("id"), &number["error"]["code"]), (None, &json!(-32600)));
        assert_eq!(ping, &json!({ "jsonrpc": "2.0", "id": 8, "result": {} }));
    }
    assert_eq!(running.post("/mcp", &[ALICE], json!([notification])).status(), 202);

    assert_eq!(running.post("/mcp", &[], &batch).status(), 401);
    assert_eq!(running.post("/mcp", &[ALICE, ("MCP-Protocol-Version", "2025-06-18")], &batch).status(), 400);
    for refused in [json!([]), json!(vec![call("echo"); 65])] {
        assert_eq!(running.post("/mcp", &[ALICE], refused).status(), 400);
    }
    assert_eq!(tools.started.load(Ordering::SeqCst), 2);
}

#[test]
fn the_2026_revision_needs_no_handshake() {
    let (running, _) = endpoint(Options::default());
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let headers = [BOB, ("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "tools/call"), ("Mcp-Name", "echo")];
    let answer = json_of(running.post("/mcp", &headers, request("tools/call", json!({"name": "echo", "_meta": meta}))));
    assert_eq!(answer["result"]["resultType"], "complete");
    assert_eq!(answer["result"]["structuredContent"]["caller"], "bob");
}

#[test]
fn tools_are_listed_as_the_server_gave_them() {
    let (running, tools) = endpoint(Options::default());
    assert_eq!(ask(&running, request("tools/list", json!({})))["result"], json!({ "tools": tools.tools() }));
}

#[test]
fn each_outcome_has_its_shape() {
    let (running, _) = endpoint(Options::default());
    let echo = ask(&running, request("tools/call", json!({ "name": "echo", "arguments": { "q": "東京" } })));
    let expected = json!({
        "content": [{ "type": "text", "text": r#"{"caller":"alice","arguments":{"q":"東京"}}"# }],
        "structuredContent": { "caller": "alice", "arguments": { "q": "東京" } },
        "isError": false,
    });
    assert_eq!(echo["result"], expected);

    let blocks = json!([
        { "type": "text", "text": r#"{"size":3}"# },
        { "type": "image", "data": "AQID", "mimeType": "image/png" },
    ]);
    assert_eq!(ask(&running, call("picture"))["result"]["content"], blocks);

    let failure = json!({ "content": [{ "type": "text", "text": "No luck." }], "isError": true });
    assert_eq!(ask(&running, call("fail"))["result"], failure);
    assert_eq!(ask(&running, call("nope"))["error"], json!({ "code": -32602, "message": "Unknown tool: \"nope\"" }));
}

#[test]
fn a_tool_that_panics_fails_alone() {
    let (running, _) = endpoint(Options::default());
    assert_eq!(ask(&running, call("panic"))["result"]["isError"], true);
    assert_eq!(ask(&running, call("echo"))["result"]["isError"], false);
}

#[test]
fn a_call_runs_to_its_end_after_the_client_hangs_up() {
    let (running, tools) = endpoint(Options::default());
    drop(begin_waiting_call(&running, &tools));
    // Nothing shows when the server has noticed the hang-up, so it is given time to.
    std::thread::sleep(Duration::from_millis(200));
    tools.release.notify_one();
    eventually(|| tools.finished.load(Ordering::SeqCst) == 1);
}

#[test]
fn stopping_closes_the_port_but_lets_a_call_answer() {
    let (running, tools) = endpoint(Options::default());
    let mut socket = begin_waiting_call(&running, &tools);
    running.stop.cancel();
    eventually(|| TcpStream::connect(running.address).is_err());
    tools.release.notify_one();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(r#""isError":false"#), "{answer}");
}

#[test]
fn a_call_that_hangs_cannot_hold_up_stopping() {
    let (running, tools) = endpoint(Options::default());
    let _socket = begin_waiting_call(&running, &tools);
    running.stop.cancel();
    eventually(|| running.task.is_finished());
}

#[test]
fn there_is_no_stream_unless_asked_for() {
    let (running, _) = endpoint(Options::default());
    let get = |path| agent().get(running.url(path)).header(ALICE.0, ALICE.1).call().unwrap().status();
    assert_eq!(get("/mcp"), 405);
    assert_eq!(get("/sse"), 404);
}
