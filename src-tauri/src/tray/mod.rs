//! The tray icon and its menu.

mod panel;
mod status;

use std::sync::Mutex;

use postern_base::lock;
use tauri::image::Image;
use tauri::menu::{Menu, MenuBuilder, MenuEvent, MenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry, async_runtime, include_image};

pub use self::panel::is_visible;
use self::status::Look;
pub use self::status::TrayStatus;
use crate::runner::Runner;
use crate::words::say;
use crate::{quit, window};

struct Tray {
    icon: TrayIcon,
    menu: Menu<Wry>,
    /// The first items of the menu, one for each line of `shown`.
    lines: Vec<MenuItem<Wry>>,
    /// In the menu only while a request waits.
    review: MenuItem<Wry>,
    pause: MenuItem<Wry>,
    shown: TrayStatus,
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let review = MenuItem::with_id(app, "review", say("tray.review", &[]), true, None::<&str>)?;
    let pause = MenuItem::with_id(app, "pause", say("pause.pause", &[]), true, None::<&str>)?;
    let menu = MenuBuilder::new(app)
        .separator()
        .text("open", say("tray.open", &[]))
        .text("sync", say("accounts.sync", &[]))
        .text("trash", say("trash.title", &[]))
        .item(&pause)
        .separator()
        .text("quit", say("app.quit", &[]))
        .build()?;
    let shown = TrayStatus::starting();
    let icon = TrayIconBuilder::new()
        .icon(picture(shown.look))
        .tooltip(say("app.name", &[]))
        .menu(&menu)
        .on_menu_event(on_click)
        .build(app)?;
    app.manage(Mutex::new(Tray { icon, menu, lines: Vec::new(), review, pause, shown }));
    show(app, TrayStatus::starting());
    Ok(())
}

/// Returns at once: the main thread may be waiting for the caller, as it does when the app stops.
pub fn show(app: &AppHandle, status: TrayStatus) {
    let handle = app.clone();
    let posted = app.run_on_main_thread(move || {
        let tray = handle.state::<Mutex<Tray>>();
        if let Err(error) = lock(&tray).update(&handle, status) {
            tracing::warn!("cannot update the tray: {error}");
        }
    });
    if let Err(error) = posted {
        tracing::debug!("the tray is gone: {error}");
    }
}

impl Tray {
    /// Changes the menu in place, since replacing it would close it under the owner's pointer.
    fn update(&mut self, app: &AppHandle, status: TrayStatus) -> tauri::Result<()> {
        for surplus in self.lines.split_off(status.lines.len().min(self.lines.len())) {
            self.menu.remove(&surplus)?;
        }
        for (position, line) in status.lines.iter().enumerate() {
            // A single ampersand would mark a keyboard shortcut.
            let text = line.replace('&', "&&");
            match self.lines.get(position) {
                Some(_) if self.shown.lines.get(position) == Some(line) => {}
                Some(item) => item.set_text(text)?,
                None => {
                    let item = MenuItem::new(app, text, false, None::<&str>)?;
                    self.menu.insert(&item, position)?;
                    self.lines.push(item);
                }
            }
        }
        match (self.shown.waiting, status.waiting) {
            (false, true) => self.menu.insert(&self.review, self.lines.len() + 1)?,
            (true, false) => self.menu.remove(&self.review)?,
            _ => {}
        }
        if status.paused != self.shown.paused {
            self.pause.set_text(say(if status.paused { "pause.resume" } else { "pause.pause" }, &[]))?;
        }
        if status.look != self.shown.look {
            self.icon.set_icon(Some(picture(status.look)))?;
        }
        self.shown = status;
        Ok(())
    }
}

fn picture(look: Look) -> Image<'static> {
    match look {
        Look::Idle => include_image!("icons/tray-idle.png"),
        Look::Syncing => include_image!("icons/tray-syncing.png"),
        Look::Paused => include_image!("icons/tray-paused.png"),
        Look::Waiting => include_image!("icons/tray-waiting.png"),
        Look::Trouble => include_image!("icons/tray-trouble.png"),
    }
}

fn on_click(app: &AppHandle, event: MenuEvent) {
    match event.id.as_ref() {
        "open" => window::open(app, None),
        "review" => window::open(app, Some("approvals")),
        "sync" => drop(async_runtime::spawn(sync_now(app.clone()))),
        "trash" => window::open(app, Some("trash")),
        "pause" => {
            let paused = lock(&app.state::<Mutex<Tray>>()).shown.paused;
            async_runtime::spawn(set_paused(app.clone(), !paused));
        }
        "quit" => quit::quit(app),
        _ => {}
    }
}

async fn sync_now(app: AppHandle) {
    match app.state::<Runner>().owner().await {
        Ok(owner) => owner.sync_now(),
        // The window says why there is nothing to sync with.
        Err(_) => window::open(&app, None),
    }
}

async fn set_paused(app: AppHandle, paused: bool) {
    let set = async { app.state::<Runner>().owner().await?.set_paused(paused).await };
    if let Err(problem) = set.await {
        tracing::warn!("{problem}");
        // The owner must not believe in a pause that is not there. The window shows how things stand.
        window::open(&app, Some("assistants"));
    }
}
