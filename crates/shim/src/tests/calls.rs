//! Calls that go to the service.

use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::support::{Client, Service, home, meta};
use crate::handler::MAX_IN_FLIGHT;
use crate::locate::Target;
use crate::{Endpoint, Published};

#[test]
fn a_call_travels_under_its_grants_token_and_comes_back_in_the_clients_style() {
    let (_folder, home) = home();
    let (service, _published) = Service::published(&home);
    let mut client = Client::start_as(&home, "claude", Target::Any { config: None, launcher: None });
    client.send(9, "tools/call", json!({ "name": "a", "arguments": { "q": "東京\n" }, "_meta": meta("2026-07-28") }));

    let request = service.next();
    assert_eq!(request.token, "token-1");
    assert_eq!(request.message["params"], json!({ "name": "a", "arguments": { "q": "東京\n" } }));
    let large = "x".repeat(12 * 1024 * 1024);
    request.answer(json!({ "content": [{ "type": "text", "text": large }] }));

    let answer = client.next();
    assert_eq!((&answer["id"], &answer["result"]["resultType"]), (&json!(9), &json!("complete")));
    assert!(answer["result"]["content"][0]["text"] == large);
}

#[test]
fn the_services_refusals_are_passed_on() {
    let (_folder, home) = home();
    let (service, _published) = Service::published(&home);
    let mut client = Client::start(&home);
    let error = json!({ "code": -32602, "message": "Unknown tool" });
    client.call(4);
    service.next().respond(200, &json!({ "id": 1, "error": error }).to_string());
    assert_eq!(client.next(), json!({ "jsonrpc": "2.0", "id": 4, "error": error }));

    client.call(5);
    service.next().respond(413, "Too large.");
    client.expect_tool_error("(HTTP 413): Too large.");
}

#[test]
fn a_slow_call_holds_up_nothing_and_is_answered_after_the_input_closes() {
    let (_folder, home) = home();
    let (service, _published) = Service::published(&home);
    let mut client = Client::start(&home);
    client.call(7);
    let slow = service.next();
    service.expect_call_from(&mut client);
    assert_eq!(client.ask("ping", json!({}))["result"], json!({}));
    client.call(7);
    assert_eq!(client.next()["error"]["code"], -32600);

    let rest = client.close();
    slow.answer(json!({ "content": [] }));
    assert_eq!(rest.collect::<Vec<_>>(), [json!({ "jsonrpc": "2.0", "id": 7, "result": { "content": [] } })]);
}

#[test]
fn calls_past_the_limit_are_refused_until_there_is_room() {
    let (_folder, home) = home();
    let (service, _published) = Service::published(&home);
    let mut client = Client::start(&home);
    let begin = |id| {
        client.call(id);
        service.next()
    };
    let waiting: Vec<_> = (100..).take(MAX_IN_FLIGHT).map(begin).collect();
    client.call(1);
    client.expect_tool_error("Too many calls");

    for request in waiting {
        request.answer(json!({ "content": [] }));
        assert_eq!(client.next()["result"], json!({ "content": [] }));
    }
    service.expect_call_from(&mut client);
}

#[test]
fn a_call_that_may_have_been_received_is_not_repeated() {
    let (_folder, home) = home();
    let (service, _published) = Service::published(&home);
    let mut client = Client::start(&home);
    client.call(1);
    drop(service.next());
    client.expect_tool_error("may or may not have been carried out");
    client.call(2);
    service.next().respond(500, "");
    client.expect_tool_error("may or may not have been carried out");
    assert!(service.was_left_alone());
    service.expect_call_from(&mut client);
}

#[test]
fn the_shim_outlives_a_restart() {
    let (_folder, home) = home();
    let (first, published) = Service::published(&home);
    let mut client = Client::start(&home);
    first.expect_call_from(&mut client);

    drop(published);
    client.call(2);
    client.expect_tool_error("Postern is not running, so nothing was done");

    let (second, _published) = Service::published(&home);
    second.expect_call_from(&mut client);
    assert!(first.was_left_alone());
}

#[test]
fn a_call_that_found_the_port_closed_goes_to_the_next_service() {
    let (_folder, home) = home();
    let service = Service::new(&home);
    // The port of an outgoing connection refuses others, and no other test can take it meanwhile.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let closed = holder.local_addr().unwrap();
    let dying = Endpoint { url: format!("http://{closed}"), ..service.endpoint.clone() };
    let published = Published::new(&home, "main", &dying).unwrap();
    let mut client =
        Client::start_as(&home, "default", Target::Database { key: "main".into(), absent: Box::new(|| None) });
    client.call(1);
    assert!(service.was_left_alone());
    published.update(&service.endpoint).unwrap();
    service.next().answer(json!({ "content": [] }));
    assert_eq!(client.next()["result"], json!({ "content": [] }));
}

#[test]
fn a_cancelled_call_is_not_answered_and_if_still_waiting_not_sent() {
    let cancel = "{\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":1}}\n";
    let (_folder, home) = home();
    let mut client = Client::start(&home);
    client.call(1);
    client.write(cancel);
    client.ask("ping", json!({}));
    let (service, _published) = Service::published(&home);
    assert_eq!(client.close().count(), 0);
    assert!(service.was_left_alone());

    let mut client = Client::start(&home);
    client.call(1);
    let request = service.next();
    client.write(cancel);
    client.ask("ping", json!({}));
    request.answer(json!({ "content": [] }));
    assert_eq!(client.close().count(), 0);
}
