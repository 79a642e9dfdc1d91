//! The three ways in which the service runs.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Inside the tray app.
    Desktop,
    /// Under `postern serve`.
    Headless,
    /// For one command: accounts sync only when asked, and no assistant is served.
    Command,
}
