//! Numbers, strings and comments that only sloppy scripts may have, with their modern spelling.
//!
//! ```text
//! 0755  ->  0o755        '\033[0m'  ->  '\x1b[0m'        <!-- note  ->  // note
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::Lit;

use super::Collector;
use crate::facts::SloppyKind;
use crate::syntax::range;

impl Collector<'_> {
    pub(super) fn note_legacy_literal(&mut self, literal: &Lit) {
        let place = range(literal);
        let raw = place.of(self.source.text);
        let modern =
            if matches!(literal, Lit::Num(_)) { modern_number(raw) } else { modern_string(raw) };
        if let Some(modern) = modern {
            self.sloppy(place, SloppyKind::Literal(modern));
        }
    }

    pub(super) fn note_html_comments(&mut self) {
        for comment in self.source.comments {
            let opener = ["<!--", "-->"]
                .into_iter()
                .find(|opener| comment.of(self.source.text).starts_with(opener));
            if let Some(opener) = opener {
                self.sloppy(
                    Range::new(comment.start, comment.start + opener.len() as u32),
                    SloppyKind::Literal("//".into()),
                );
            }
        }
    }
}

/// `0755` gives `0o755`, and `09` gives `9`.
fn modern_number(raw: &str) -> Option<String> {
    let digits =
        raw.strip_prefix('0').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
    let is_octal = digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
    Some(if is_octal { format!("0o{digits}") } else { digits.trim_start_matches('0').to_owned() })
}

/// Spells octal escapes in hexadecimal, and `\8` and `\9` as the digits that they are.
fn modern_string(raw: &str) -> Option<String> {
    if !raw.contains('\\') {
        return None;
    }
    let mut modern = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, escape)) = rest.split_once('\\') {
        modern.push_str(before);
        let first = escape.chars().next()?;
        let most = if first <= '3' { 3 } else { 2 };
        let octal =
            escape.bytes().take(most).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let is_null = first == '0' && !escape[1..].starts_with(|c: char| c.is_ascii_digit());
        let taken = if octal > 0 && !is_null {
            modern.push_str(&format!("\\x{:02x}", u8::from_str_radix(&escape[..octal], 8).ok()?));
            octal
        } else {
            if !matches!(first, '8' | '9') {
                modern.push('\\');
            }
            modern.push(first);
            first.len_utf8()
        };
        rest = &escape[taken..];
    }
    modern.push_str(rest);
    (modern != raw).then_some(modern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn legacy_literals_keep_their_value() {
        assert_eq!(modern_number("0755").as_deref(), Some("0o755"));
        assert_eq!(modern_number("089.5").as_deref(), Some("89.5"));
        assert_eq!(modern_number("0.5"), None);
        assert_eq!(modern_string(r"'\033[\400\8\08'").as_deref(), Some(r"'\x1b[\x2008\x008'"));
        assert_eq!(modern_string(r"'\0 \\1'"), None);
    }
}
