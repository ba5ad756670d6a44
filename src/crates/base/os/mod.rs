//! What Unix and Windows do differently with files and processes, under one set of names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::{MAIN_SEPARATOR, Path};
use std::time::{Duration, SystemTime};

pub use self::native::*;

/// With `/` between its names. `None` if it is not UTF-8.
pub fn slashed(path: &Path) -> Option<Cow<'_, str>> {
    let text = path.to_str()?;
    Some(if cfg!(windows) { text.replace(MAIN_SEPARATOR, "/").into() } else { text.into() })
}

/// When the file's bytes were last written, since 1970.
pub fn modified(file: &Metadata) -> Duration {
    let time = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
