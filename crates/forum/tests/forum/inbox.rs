use postern_forum::{Begun, Hub, HubAddress, Reach, begin};
use reqwest::Url;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::{cases, text, vectors};

/// What a hub with a scenario's records answers. None is a 404.
fn answer(records: &Value, keys: &Value, url: &Url) -> Option<Value> {
    let number = |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.parse::<u64>().unwrap());
    match url.path_segments()?.skip(1).collect::<Vec<_>>()[..] {
        ["channels"] => Some(json!({"channels": records["channels"]})),
        ["agents", id] => Some(json!({"agent": {"publicKey": keys.get(id)?}})),
        ["agents", _, "replies"] => records.get("replies").cloned(),
        ["channels", name, "messages"] => {
            let (all, limit) =
                (records["messages"][name].as_array().cloned().unwrap_or_default(), number("limit")? as usize);
            let skipped = match number("after") {
                Some(after) => all.iter().filter(|envelope| envelope["storedSeq"].as_u64() <= Some(after)).count(),
                None => all.len().saturating_sub(limit),
            };
            Some(json!({"messages": all.iter().skip(skipped).take(limit).collect::<Vec<_>>()}))
        }
        _ => None,
    }
}

async fn serve(records: Value, keys: Value) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let base = Url::parse(&address).unwrap();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut stream).lines();
            let request = lines.next_line().await.unwrap().unwrap();
            while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
            let body = answer(&records, &keys, &base.join(request.split(' ').nth(1).unwrap()).unwrap());
            let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
            let response = format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{}", body.unwrap_or_default());
            stream.write_all(response.as_bytes()).await.unwrap();
        }
    });
    address
}

/// The words by which each of the file's labels shows in our message.
fn words_for(label: &str) -> &'static str {
    match label {
        "bad_argument" => " must be ",
        "bad_checkpoint" => "The checkpoint ",
        "channel_not_public" => "is not a public channel",
        "gap" => "has a gap",
        "sender_lookup" => "no key for the sender",
        "verification" => "fails verification",
        other => panic!("{other}"),
    }
}

#[tokio::test]
async fn inboxes_confined_or_not() {
    let all = vectors("inbox");
    for scenario in cases(&all["scenarios"]) {
        let address = serve(scenario["hub"].clone(), all["publicKeys"].clone()).await;
        let hub = Hub::new(HubAddress::parse(&address).unwrap()).unwrap();
        let calls: Value =
            serde_json::from_str(&scenario["calls"].to_string().replace(text(&all["hubUrl"]), &address)).unwrap();
        for call in cases(&calls) {
            let (arguments, about) =
                (call["args"].as_object().unwrap(), format!("{} {}", scenario["name"], call["args"]));
            for reach in [Reach::Confined { own_id: Some(text(&arguments["agentId"]).into()) }, Reach::Anything] {
                let mut result = match begin(&hub, &reach, "read_inbox", arguments.clone()).await {
                    Ok(Begun::Answered(answer)) => answer.data,
                    Ok(Begun::Drafted(_)) => panic!("a read made a draft"),
                    Err(error) => {
                        let label = call["error"].as_str().unwrap_or_else(|| panic!("{about}: {error}"));
                        assert!(error.to_string().contains(words_for(label)), "{about}: {error}");
                        assert!(label != "verification" || call["args"]["fromBeginning"] == true, "{about}");
                        continue;
                    }
                };
                let rejected = result.as_object_mut().unwrap().remove("rejected").unwrap();
                if call["error"] == "verification" && call["args"]["fromBeginning"] != true {
                    let forged = &cases(&rejected)[0];
                    assert!(cases(&result["items"]).iter().all(|item| item["envelope"]["id"] != forged["id"]));
                    let channel = text(&forged["channel"]);
                    let last = cases(&scenario["hub"]["messages"][channel]).last().unwrap();
                    assert_eq!(result["checkpoint"]["channels"][channel]["after"], last["storedSeq"]);
                    continue;
                }
                result.as_object_mut().unwrap().remove("notice").unwrap();
                for item in result["items"].as_array_mut().unwrap() {
                    *item = json!({"reasons": item["reasons"], "id": item["envelope"]["id"]});
                }
                assert_eq!((&result, &rejected), (&call["result"], &json!([])), "{about}");
            }
        }
    }
}
