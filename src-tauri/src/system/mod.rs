//! What differs between systems in the app. Each file has the same functions. What needs no Tauri is in `crates/system`.

#[cfg(not(target_os = "macos"))]
mod elsewhere;
#[cfg(target_os = "macos")]
mod macos;

#[cfg(not(target_os = "macos"))]
pub use elsewhere::*;
#[cfg(target_os = "macos")]
pub use macos::*;
