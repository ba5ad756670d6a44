//! What a secret is: the files that no tool opens, and the text that is masked in all others.
//!
//! Must never know: the disk, who asks.

mod names;
mod output;
mod settings;

use std::borrow::Cow;

#[cfg(feature = "ebpf")]
pub use self::names::credential_patterns;
pub use self::names::{is_credential, is_plain_script};
pub use self::output::mask as mask_log;
pub use self::settings::{holds_tokens, mask_tokens};
use crate::edit::RelPath;

/// Whether a file has a credential in it, going by its name or its content.
#[allow(dead_code)]
pub fn holds_secret(path: &RelPath, bytes: &[u8]) -> bool {
    is_credential(path) || matches!(mask_file(path, &String::from_utf8_lossy(bytes)), Cow::Owned(_))
}

/// A whole file as it may be shown. Every line keeps its number.
pub fn mask_file<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    if holds_tokens(path) && mask_tokens(text).any(|line| matches!(line, Cow::Owned(_))) {
        return mask_tokens(text).map(|line| line + "\n").collect::<String>().into();
    }
    if text.contains("PRIVATE KEY-----") { mask_output(text) } else { text.into() }
}

/// A log or a command's output as it may be shown. Every line keeps its number.
pub fn mask_output(text: &str) -> Cow<'_, str> {
    match mask_log(text.as_bytes()) {
        Cow::Owned(masked) => String::from_utf8_lossy(&masked).into_owned().into(),
        Cow::Borrowed(_) => text.into(),
    }
}
