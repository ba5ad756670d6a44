//! Puts counts and untrusted text into messages.

use std::borrow::Cow;

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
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
    let is_bidi_or_separator = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    is_bidi_or_separator || (character.is_control() && character != '\t')
}

/// [`printable`], cut to `bytes`. The middle goes, since a message has its point at either end.
pub fn excerpt(text: &str, bytes: usize) -> String {
    const GAP: &str = "...";
    let text = printable(text);
    if text.len() <= bytes {
        return text.into_owned();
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
