//! Starting at login, hidden.

use postern_service::{Code, Problem};
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Wry};
use tauri_plugin_autostart::ManagerExt;

use crate::launch;

pub fn plugin() -> TauriPlugin<Wry> {
    tauri_plugin_autostart::Builder::new().arg(launch::HIDDEN).build()
}

/// `None` under `POSTERN_HOME`: the OS's entry carries no variable, so it would start the app on another home.
pub fn is_on(app: &AppHandle) -> Result<Option<bool>, Problem> {
    if launch::has_own_home() { Ok(None) } else { app.autolaunch().is_enabled().map(Some).map_err(refused) }
}

pub fn set(app: &AppHandle, on: bool) -> Result<(), Problem> {
    match (launch::has_own_home(), on) {
        (true, _) => Ok(()),
        (false, true) => app.autolaunch().enable().map_err(refused),
        (false, false) => app.autolaunch().disable().map_err(refused),
    }
}

/// Turns it off, unless it is off already.
pub fn remove(app: &AppHandle) -> Result<(), Problem> {
    if is_on(app)? == Some(true) { set(app, false) } else { Ok(()) }
}

fn refused(error: tauri_plugin_autostart::Error) -> Problem {
    Problem::new(Code::Storage, format!("Postern cannot use the list of programs that start at login: {error}."))
}
