//! What a secret is: the files that no tool opens, and the text that is masked in all others.
//!
//! A text is always judged whole, and cut afterwards: half of a secret may match no rule.
//!
//! The rules are regraft's own: Kingfisher needs Vectorscan, which is C++, and ripsecrets only
//! scans files on disk and prints what it finds.
//!
//! Must never know: the disk, who asks.

mod documents;
mod expressions;
mod fields;
mod format;
mod keys;
mod names;
mod output;
mod phrases;
mod settings;
mod spans;
#[cfg(test)]
mod tests;
mod tokens;
mod values;
#[rustfmt::skip]
mod words;

use std::borrow::Cow;

use regex::bytes::{Regex, RegexBuilder};

pub use self::format::judged_alike;
use self::format::{Format, Manner};
pub use self::names::credential_patterns;
pub use self::names::is_credential;
pub(crate) use self::names::is_plain_script;
pub use self::settings::holds_tokens;
use self::spans::Spans;
pub use self::values::is_random;
use crate::edit::RelPath;

/// What a reader is shown in the place of a secret.
pub const MASK: &str = "***";
/// Stands for each byte of a secret where offsets must stay true. It is ASCII's "substitute".
pub const BLANK: char = '\x1a';

/// Whether a file has a credential in it, going by its name or its content.
pub fn holds_secret(path: &RelPath, bytes: &[u8]) -> bool {
    is_credential(path) || !in_file(path, &String::from_utf8_lossy(bytes)).is_empty()
}

/// A whole file as it may be shown. Every line keeps its number.
pub fn mask_file<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    in_file(path, text).masked(text)
}

/// For some lines of a file whose rest is not at hand, which may start in the middle of a key.
pub fn mask_excerpt<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    let mut spans = in_file(path, text);
    keys::find_lone_lines(text.as_bytes(), &mut spans);
    spans.masked(text)
}

/// A whole file as it may be searched: no match in it depends on a secret, and each has its
/// place in the true text. It is borrowed if there is no secret.
pub fn blank_file<'a>(path: &RelPath, text: &'a str) -> Cow<'a, str> {
    in_file(path, text).blanked(text)
}

/// A part of a blanked file, as it is shown.
pub fn mask_blanks(text: &str) -> Cow<'_, str> {
    Spans::of_blanks(text).masked(text)
}

/// A log or a command's output as it may be shown. Every line keeps its number.
pub fn mask_output(text: &str) -> Cow<'_, str> {
    output::find(text.as_bytes()).masked(text)
}

/// As [`mask_output`], for a log that need not be UTF-8.
pub fn mask_log(text: &[u8]) -> Cow<'_, [u8]> {
    output::find(text).masked_bytes(text)
}

/// Whether [`mask_log`] hides all that [`mask_file`] does.
pub fn is_safe_as_log(path: &RelPath, text: &str) -> bool {
    let secrets = in_file(path, text);
    secrets.is_empty() || output::find(text.as_bytes()).covers(&secrets)
}

/// One of regraft's own messages, which may quote code.
pub fn mask_message(text: &str) -> Cow<'_, str> {
    in_text(text, Manner::CODE).masked(text)
}

/// The secrets themselves, for a message that may quote one without its name.
pub fn values_in<'a>(path: &RelPath, text: &'a str) -> Vec<&'a str> {
    /// A shorter value could be any word of the message.
    const MIN_BYTES: usize = 6;
    let spans = in_file(path, text);
    spans.iter().filter_map(|span| text.get(span)).filter(|it| it.len() >= MIN_BYTES).collect()
}

fn in_file(path: &RelPath, text: &str) -> Spans {
    let (mut spans, manner) = match Format::of(path, text) {
        Format::Log => return output::find(text.as_bytes()),
        Format::Settings => {
            let mut spans = in_text(text, Manner::CODE);
            settings::find(text, &mut spans);
            return spans;
        }
        Format::Value(manner) => {
            let mut spans = in_text(text, manner);
            documents::find_lone_value(text, manner, &mut spans);
            (spans, manner)
        }
        Format::Text(manner) => (in_text(text, manner), manner),
    };
    if !manner.is_code {
        documents::find(text, manner, &mut spans);
        phrases::find_directives(text, manner, &mut spans);
    }
    spans
}

fn in_text(text: &str, manner: Manner) -> Spans {
    let mut spans = Spans::default();
    keys::find(text.as_bytes(), &mut spans);
    tokens::find(text, manner, &mut spans);
    fields::find(text, manner, &mut spans);
    phrases::find_statements(text, manner, &mut spans);
    spans
}

fn compile(rule: &str) -> Regex {
    RegexBuilder::new(rule).unicode(false).multi_line(true).build().expect("the rules are valid")
}
