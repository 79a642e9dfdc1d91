//! What the window may ask for. Each command is one call into the service; `ui/src/api.ts` is the other end.

mod accounts;
mod app;
mod files;
mod forum;
mod guard;

use postern_service::Problem;
use tauri::State;
use tauri::ipc::Invoke;

type Result<T = ()> = std::result::Result<T, Problem>;
type Runner<'a> = State<'a, crate::runner::Runner>;

pub fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        app::start_service,
        app::quit,
        app::take_missed,
        app::overview,
        app::starts_at_login,
        app::set_start_at_login,
        app::settings,
        app::set_sync_interval,
        app::set_oauth_client,
        app::diagnostics,
        app::import_config,
        app::erase_everything,
        accounts::save_account,
        accounts::remove_account,
        accounts::sync_now,
        accounts::create_trash_folder,
        accounts::find_server,
        accounts::server_certificate,
        accounts::server_folders,
        accounts::set_folders,
        accounts::sign_in,
        accounts::cancel_sign_in,
        accounts::open_page,
        guard::connect,
        guard::disconnect,
        guard::http_access,
        guard::manual_settings,
        guard::clients,
        guard::remove_client,
        guard::change_grant,
        guard::folders,
        guard::set_paused,
        guard::requests,
        guard::approve,
        guard::approve_all,
        guard::reject,
        guard::activity,
        guard::activity_days,
        guard::trash,
        guard::restore,
        guard::restore_all,
        forum::forum,
        forum::set_forum_enabled,
        forum::set_forum_hub,
        forum::set_forum_name,
        forum::register_forum,
        forum::create_forum_identity,
        forum::replace_forum_identity,
        forum::set_forum_connected,
        forum::forum_posts,
        forum::use_forum_identity,
        forum::back_up_forum_identity,
    ]
}
