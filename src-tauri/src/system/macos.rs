//! macOS. The app is in the Dock while it has a window, and otherwise only in the menu bar.

use std::path::PathBuf;

use tauri::{ActivationPolicy, App, AppHandle, Builder, Manager, RunEvent, WebviewWindow, Wry};

use crate::quit::Ending;

/// A hidden start leaves the keyboard with the app in which the owner is typing.
pub fn build(builder: Builder<Wry>, context: tauri::Context, hidden: bool) -> tauri::Result<App> {
    let mut app = builder.activate_ignoring_other_apps(!hidden).build(context)?;
    if hidden {
        app.set_activation_policy(ActivationPolicy::Accessory);
    }
    Ok(app)
}

pub fn note_window_opened(window: &WebviewWindow, takes_keyboard: bool) -> tauri::Result<()> {
    window.app_handle().set_activation_policy(ActivationPolicy::Regular)?;
    // A new window has the keyboard only within its own app, which this makes the active one.
    if takes_keyboard { window.set_focus() } else { Ok(()) }
}

pub fn leave_in_front(window: &WebviewWindow) -> tauri::Result<()> {
    window.set_always_on_top(false)
}

pub fn note_window_gone(app: &AppHandle) {
    if let Err(error) = app.set_activation_policy(ActivationPolicy::Accessory) {
        tracing::warn!("cannot leave the Dock: {error}");
    }
}

/// Opening an app that is running starts no second process here.
pub fn asks_for_window(event: &RunEvent) -> bool {
    matches!(event, RunEvent::Reopen { .. })
}

/// WKWebView ignores the folder that it is given, and keeps its files under the app's identifier.
pub fn other_web_view_folders(app: &AppHandle) -> Vec<PathBuf> {
    let Ok(user) = app.path().home_dir() else { return Vec::new() };
    let kinds = ["WebKit", "Caches", "HTTPStorages"];
    kinds.map(|kind| user.join("Library").join(kind).join(&app.config().identifier)).into()
}

/// tao reports the exit from inside `applicationWillTerminate:`, while AppKit is still handling the quit event.
pub fn ending() -> Ending {
    /// `kAEQuitReason`. An event can hold it as an attribute or as a parameter.
    const REASON: u32 = u32::from_be_bytes(*b"why?");
    let event = objc2_foundation::NSAppleEventManager::sharedAppleEventManager().currentAppleEvent();
    let names_reason = event.is_some_and(|event| {
        event.attributeDescriptorForKeyword(REASON).is_some() || event.paramDescriptorForKeyword(REASON).is_some()
    });
    Ending::AppKit { names_reason }
}
