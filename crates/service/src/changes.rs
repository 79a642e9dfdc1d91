//! Tells the window and the tray that something on show may have changed.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub(crate) struct Changes(watch::Sender<()>);

impl Changes {
    pub fn notify(&self) {
        self.0.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }

    /// For the mail crate, which reports a sync's progress the same way.
    pub fn sender(&self) -> watch::Sender<()> {
        self.0.clone()
    }
}
