//! Linux and Windows. Their task bars list windows and not apps, and their web views keep to the folder that they get.

use std::path::PathBuf;

use tauri::{App, AppHandle, Builder, RunEvent, WebviewWindow, Wry};

use crate::quit::Ending;

pub fn build(builder: Builder<Wry>, context: tauri::Context, _hidden: bool) -> tauri::Result<App> {
    builder.build(context)
}

/// Under GTK, the page of a window that was made without the keyboard would get no key until it is clicked. This makes
/// it the part of the window that keys go to, and takes the keyboard from no other window.
///
/// It cannot wait until the window gets the keyboard: Tauri does not tell of that if it happens while the window is made.
#[cfg(target_os = "linux")]
pub fn note_window_opened(window: &WebviewWindow, _takes_keyboard: bool) -> tauri::Result<()> {
    AsRef::<tauri::Webview>::as_ref(window).set_focus()
}

#[cfg(windows)]
pub fn note_window_opened(_window: &WebviewWindow, _takes_keyboard: bool) -> tauri::Result<()> {
    Ok(())
}

/// Ends "always on top". Openbox then puts a window behind the one that has the keyboard, so it is raised once more.
#[cfg(target_os = "linux")]
pub fn leave_in_front(window: &WebviewWindow) -> tauri::Result<()> {
    use gtk::prelude::{GtkWindowExt, WidgetExt};

    let raised = window.clone();
    window.run_on_main_thread(move || {
        // The owner may have closed it meanwhile.
        let Ok(frame) = raised.gtk_window() else { return };
        frame.set_keep_above(false);
        if let Some(surface) = frame.window() {
            surface.raise();
        }
    })
}

#[cfg(windows)]
pub fn leave_in_front(window: &WebviewWindow) -> tauri::Result<()> {
    window.set_always_on_top(false)
}

pub fn note_window_gone(_app: &AppHandle) {}

pub fn asks_for_window(_event: &RunEvent) -> bool {
    false
}

pub fn other_web_view_folders(_app: &AppHandle) -> Vec<PathBuf> {
    Vec::new()
}

pub fn ending() -> Ending {
    Ending::Session
}
