//! The one window. Closing destroys it, so that no web view takes up memory while the app sits in the tray.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tauri::{AppHandle, Emitter, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent};

use crate::missed::Missed;
use crate::runner::Runner;
use crate::sign_ins::SignIns;
use crate::words::{LOCALE, say};
use crate::{system, tray};

const LABEL: &str = "main";
/// How long a window manager is given to raise the window.
const TIME_TO_RAISE: Duration = Duration::from_millis(500);
/// How much longer a busy one is waited for. Under Wayland none ever says that the window is on top.
const PATIENCE: Duration = Duration::from_millis(2500);

#[derive(PartialEq)]
enum Keyboard {
    Take,
    Leave,
}

/// Whether the page holds edits that closing the window would lose.
static HAS_UNSAVED_EDITS: AtomicBool = AtomicBool::new(false);

/// Held from looking for the window until it is made. A question that waits at the start asks for it just as the app does.
static OPENING: Mutex<()> = Mutex::new(());

/// Brings the window to the front, making it if need be. `screen` is a name from `ui/src/route.ts`.
pub fn open(app: &AppHandle, screen: Option<&'static str>) {
    let app = app.clone();
    // On Windows, making a web view inside an event handler deadlocks.
    std::thread::spawn(move || {
        let _opening = postern_base::lock(&OPENING);
        let opened = match app.get_webview_window(LABEL) {
            Some(window) => raise(&window, screen),
            None => create(&app, screen, Keyboard::Take).map(drop),
        };
        if let Err(error) = opened {
            tracing::error!("cannot open the window: {error}");
        }
    });
}

/// As [`open`], but what the owner types still goes where it went.
pub fn reveal(app: &AppHandle) {
    let app = app.clone();
    std::thread::spawn(move || {
        let _opening = postern_base::lock(&OPENING);
        let revealed = match app.get_webview_window(LABEL) {
            // It keeps the keyboard. GTK can miss that the keyboard has gone, so it may be covered or minimised all the same.
            Some(window) if matches!(window.is_focused(), Ok(true)) && is_on_show(&app) => {
                system::leave_in_front(&window)
            }
            Some(window) => raise_without_keyboard(&window),
            None => create(&app, None, Keyboard::Leave).and_then(|window| raise_without_keyboard(&window)),
        };
        if let Err(error) = revealed {
            tracing::error!("cannot show the window: {error}");
        }
    });
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    match event {
        WindowEvent::CloseRequested { api, .. } => {
            window.state::<SignIns>().cancel_all();
            window.state::<Runner>().decline_commands();
            // Where no tray can be seen, closing only minimises: the task bar is then the way back.
            if !tray::is_visible() {
                api.prevent_close();
                if let Err(error) = window.minimize() {
                    tracing::warn!("cannot minimise the window: {error}");
                }
            } else if HAS_UNSAVED_EDITS.swap(false, Ordering::SeqCst) && window.emit("closing", ()).is_ok() {
                // The page asks the owner. It gets one chance, so a page that hangs cannot keep the window open.
                api.prevent_close();
            }
        }
        WindowEvent::Destroyed => {
            set_has_unsaved_edits(false);
            window.state::<Missed>().note_window_gone();
            system::note_window_gone(window.app_handle());
        }
        _ => {}
    }
}

pub fn set_has_unsaved_edits(has_edits: bool) {
    HAS_UNSAVED_EDITS.store(has_edits, Ordering::SeqCst);
}

/// Whether there is a window, and it is not minimised.
pub fn is_on_show(app: &AppHandle) -> bool {
    app.get_webview_window(LABEL).is_some_and(|window| window.is_minimized().is_ok_and(|minimised| !minimised))
}

/// Makes the window, if there is one, load what it shows again.
pub fn notify_changed(app: &AppHandle) {
    if let Err(error) = app.emit("changed", ()) {
        tracing::warn!("cannot tell the window of a change: {error}");
    }
}

/// Closes the window and removes the web view's own files.
pub async fn erase(app: &AppHandle) -> std::io::Result<()> {
    app.get_webview_window(LABEL).map_or(Ok(()), |window| window.destroy()).map_err(std::io::Error::other)?;
    let mut folders = system::other_web_view_folders(app);
    folders.push(files(app));
    let mut tries = 20;
    loop {
        // The web view's processes end a moment after the window, and hold their files until then.
        tokio::time::sleep(Duration::from_millis(500)).await;
        match folders.iter().try_for_each(|folder| remove_if_present(folder)) {
            Err(_) if tries > 0 => tries -= 1,
            removed => return removed,
        }
    }
}

fn remove_if_present(folder: &Path) -> std::io::Result<()> {
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn files(app: &AppHandle) -> PathBuf {
    app.state::<Runner>().home().data.join("webview")
}

fn raise(window: &WebviewWindow, screen: Option<&str>) -> tauri::Result<()> {
    if let Some(screen) = screen {
        window.eval(format!("location.hash = '{screen}'"))?;
    }
    window.unminimize()?;
    window.set_focus()
}

/// No system has a call for this. So for a moment the window is on top of all others, and refuses the keyboard.
fn raise_without_keyboard(window: &WebviewWindow) -> tauri::Result<()> {
    window.set_focusable(false)?;
    let raised = window.unminimize().and_then(|()| window.set_always_on_top(true));
    std::thread::sleep(TIME_TO_RAISE);
    // A window manager takes requests in order. Until it has reached the last, it may yet give the window the keyboard.
    let deadline = Instant::now() + PATIENCE;
    while matches!(window.is_always_on_top(), Ok(false)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
    }
    raised.and(system::leave_in_front(window)).and(window.set_focusable(true))
}

/// With [`Keyboard::Leave`], the window refuses the keyboard until [`raise_without_keyboard`] has ended.
fn create(app: &AppHandle, screen: Option<&str>, keyboard: Keyboard) -> tauri::Result<WebviewWindow> {
    let page = format!("index.html?locale={}#{}", *LOCALE, screen.unwrap_or_default());
    let files = files(app);
    // Left to Tauri, this could make the home itself, readable by everyone.
    postern_base::create_private_dir(&files)?;
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::App(page.into()))
        .title(say("app.name", &[]))
        .inner_size(900.0, 680.0)
        .min_inner_size(720.0, 520.0)
        .center()
        .focused(keyboard == Keyboard::Take)
        .focusable(keyboard == Keyboard::Take)
        .prevent_overflow()
        .general_autofill_enabled(false)
        .data_directory(files)
        .on_navigation(is_our_page)
        .build()?;
    system::note_window_opened(&window, keyboard == Keyboard::Take)?;
    Ok(window)
}

/// A link or a file dropped on the window must not replace the app.
fn is_our_page(url: &Url) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.host_str() == Some(host) && url.port().is_none()
}
