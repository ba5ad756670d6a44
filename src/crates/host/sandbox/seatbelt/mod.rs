//! Seatbelt, the sandbox of macOS.

#[cfg(target_os = "macos")]
mod enter;
mod profile;

#[cfg(target_os = "macos")]
pub use self::enter::{Jail, confine, layers_for};
