//! Puts counts and untrusted text into messages.

use std::borrow::Cow;
use std::fmt::Display;

const MAX_LISTED: usize = 8;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b, c", or the first few "and 12 more".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let listed: Vec<_> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

/// Escapes whatever could end the line, drive a terminal or reorder the text around it.
///
/// The escapes are JSON's, so a line of JSON keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            _ if needs_escape(character) => {
                escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
            }
            _ => escaped.push(character),
        }
    }
    escaped.into()
}

fn needs_escape(character: char) -> bool {
    let is_separator = matches!(character, '\u{2028}' | '\u{2029}');
    is_separator || is_bidi_control(character) || (character.is_control() && character != '\t')
}

/// Unicode's `Bidi_Control` property.
pub fn is_bidi_control(character: char) -> bool {
    matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    )
}

/// [`printable`], and [`shortened`].
pub fn excerpt(text: &str, bytes: usize) -> String {
    shortened(&printable(text), bytes)
}

/// Cut to `bytes`. The middle goes, since a message has its point at either end.
pub fn shortened(text: &str, bytes: usize) -> String {
    const GAP: &str = "...";
    if text.len() <= bytes {
        return text.to_owned();
    }
    let half = bytes.saturating_sub(GAP.len()) / 2;
    let head = &text[..text.floor_char_boundary(half)];
    let tail = &text[text.ceil_char_boundary(text.len() - half)..];
    [head, GAP, tail].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_controls_and_keeps_text() {
        assert_eq!(printable("é\t\x1b[2J\r\n\u{9b}\u{202e}"), "é\t\\u001b[2J\\r\\n\\u009b\\u202e");
    }

    #[test]
    fn escaped_json_keeps_its_meaning() {
        let text = "\x7f\u{9b}\u{2028}\\\u{202e}";
        let json = serde_json::to_string(text).unwrap();
        assert_eq!(serde_json::from_str::<String>(&printable(&json)).unwrap(), text);
    }

    #[test]
    fn an_excerpt_keeps_both_ends_within_its_bytes() {
        assert_eq!(excerpt("short", 5), "short");
        assert_eq!(excerpt("aéééééééz", 11), "aé...éz");
    }
}
