//! The app's service without its window, for the tests in this folder: one call of `OwnerApi` for each line of input.
//!
//! A line is `[method, argument…]`, and its answer is `{"ok": value}` or `{"problem": {code, message}}`.

use postern_service::{CancellationToken, Home, OwnerApi, Result, Service};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::task::JoinHandle;

/// An account that is being added, and the way to cancel that.
type SigningIn = Option<(JoinHandle<Result<bool>>, CancellationToken)>;

#[tokio::main]
async fn main() -> Result<()> {
    let service = Service::start_desktop(Home::find().unwrap()).await?;
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    let mut signing_in = None;
    while let Some(line) = lines.next_line().await.unwrap() {
        let call: Vec<Value> = serde_json::from_str(&line).unwrap();
        if call[0] != "erase" {
            answer(run(service.owner(), &call, &mut signing_in).await);
            continue;
        }
        let erasure = service.owner().disconnect_everything().await;
        match erasure {
            Ok(erasure) => {
                service.stop().await;
                answer(erasure.finish().map(|()| Value::Null));
                return Ok(());
            }
            Err(problem) => answer(Err(problem)),
        }
    }
    service.stop().await;
    Ok(())
}

async fn run(owner: OwnerApi, call: &[Value], signing_in: &mut SigningIn) -> Result<Value> {
    let text = |index: usize| call[index].as_str().unwrap();
    Ok(match text(0) {
        "overview" => json!(owner.overview().await?),
        "find_server" => json!(owner.find_server(text(1)).await?),
        "server_certificate" => json!(owner.server_certificate(text(1), typed(&call[2]), typed(&call[3])).await?),
        "save_account" => json!(owner.save_account(typed(&call[1]), CancellationToken::new()).await?),
        "begin_save_account" => {
            let (form, cancel) = (typed(&call[1]), CancellationToken::new());
            let own = cancel.clone();
            *signing_in = Some((tokio::spawn(async move { owner.save_account(form, own).await }), cancel));
            Value::Null
        }
        "remove_account" => json!(owner.remove_account(text(1)).await?),
        "begin_sign_in" => {
            let pending = owner.begin_sign_in(typed(&call[1])).await?;
            let url = json!(pending.url());
            let cancel = CancellationToken::new();
            *signing_in = Some((tokio::spawn(pending.finish(cancel.clone())), cancel));
            url
        }
        "finish_sign_in" => json!(signing_in.take().unwrap().0.await.unwrap()?),
        "cancel_sign_in" => json!(signing_in.as_ref().unwrap().1.cancel()),
        "create_trash_folder" => json!(owner.create_trash_folder(text(1)).await?),
        "sync" => json!(owner.sync().await),
        "connect" => json!(owner.connect(typed(&call[1])).await?),
        "disconnect" => json!(owner.disconnect(typed(&call[1])).await?),
        "set_forum_connected" => json!(owner.set_forum_connected(typed(&call[1]), typed(&call[2])).await?),
        "manual_settings" => json!(owner.manual_settings().await?),
        "server_folders" => json!(owner.server_folders(text(1)).await?),
        "set_folders" => json!(owner.set_folders(text(1), typed(&call[2])).await?),
        "settings" => json!(owner.settings().await?),
        "set_sync_interval" => json!(owner.set_sync_interval(typed(&call[1])).await?),
        "set_oauth_client" => json!(owner.set_oauth_client(typed(&call[1]), text(2), text(3)).await?),
        "import_config" => json!(owner.import_config(text(1).into()).await?),
        "diagnostics" => json!(owner.diagnostics().await?),
        "forum" => json!(owner.forum().await?),
        "set_forum_enabled" => json!(owner.set_forum_enabled(typed(&call[1])).await?),
        "set_forum_hub" => json!(owner.set_forum_hub(text(1)).await?),
        "set_forum_name" => json!(owner.set_forum_name(text(1)).await?),
        "create_forum_identity" => json!(owner.create_forum_identity().await?),
        "use_forum_identity" => json!(owner.use_forum_identity(text(1).into()).await?),
        "back_up_forum_identity" => json!(owner.back_up_forum_identity(text(1).into()).await?),
        "register_forum" => json!(owner.register_forum().await?),
        "forum_posts" => json!(owner.forum_posts(None, 100).await?),
        "approve_all" => json!(owner.approve_all(typed(&call[1])).await?),
        "approve" => json!(owner.approve(text(1)).await?),
        "reject" => json!(owner.reject(text(1)).await?),
        "requests" => json!(owner.requests().await?),
        "trash" => json!(owner.trash().await?),
        "restore" => json!(owner.restore(text(1)).await?),
        "restore_all" => json!(owner.restore_all(typed(&call[1])).await?),
        "clients" => json!(owner.clients().await?),
        "token" => json!(owner.token(text(1)).await?),
        "add_client" => json!(owner.add_client(text(1), typed(&call[2])).await?),
        "remove_client" => json!(owner.remove_client(text(1)).await?),
        "change_grant" => json!(owner.change_grant(text(1), typed(&call[2]), typed(&call[3])).await?),
        "set_paused" => json!(owner.set_paused(typed(&call[1])).await?),
        "activity" => json!(owner.activity(None, call.get(1).map_or(100, typed)).await?),
        "folders" => json!(owner.folders().await?),
        "http_access" => json!(owner.http_access().await?),
        other => panic!("there is no method {other}"),
    })
}

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn answer(result: Result<Value>) {
    println!("{}", result.map_or_else(|problem| json!({"problem": problem}), |value| json!({"ok": value})));
}
