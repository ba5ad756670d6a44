//! A part of a regex that finds lines before they are masked.
//!
//! `/token=\S+ expired/` matches `token=*** expired`, whatever the secret. Its part ` expired`
//! cannot touch a mask, so a line that has it after masking had it before.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// A regex that every line matches whose masked text matches `pattern`.
pub fn lead_of(pattern: &str) -> String {
    let mut parser = ParserBuilder::new();
    let parsed = parser
        .case_insensitive(true)
        .multi_line(true)
        .crlf(true)
        .utf8(false)
        .build()
        .parse(pattern);
    match parsed {
        Ok(whole) if avoids_masks(&whole) => pattern.to_owned(),
        // The part spells out its cases.
        Ok(whole) => format!("(?-i){}", required_part(&whole)),
        Err(_) => String::new(),
    }
}

/// It is empty if nothing is required.
fn required_part(hir: &Hir) -> Hir {
    match hir.kind() {
        _ if avoids_masks(hir) => hir.clone(),
        HirKind::Capture(capture) => required_part(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_part(&repetition.sub),
        HirKind::Alternation(choices) => {
            Hir::alternation(choices.iter().map(required_part).collect())
        }
        HirKind::Concat(parts) => {
            let runs = parts.split(|part| !avoids_masks(part)).map(|run| Hir::concat(run.to_vec()));
            let inner = parts.iter().filter(|part| !avoids_masks(part)).map(required_part);
            let longest = runs.chain(inner).max_by_key(|part| part.properties().minimum_len());
            longest.unwrap_or_else(Hir::empty)
        }
        _ => Hir::empty(),
    }
}

/// Whether it matches no star, and looks for no word's end, which a mask can make.
fn avoids_masks(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => !literal.0.contains(&b'*'),
        HirKind::Class(Class::Unicode(class)) => {
            !class.iter().any(|range| (range.start()..=range.end()).contains(&'*'))
        }
        HirKind::Class(Class::Bytes(class)) => {
            !class.iter().any(|range| (range.start()..=range.end()).contains(&b'*'))
        }
        HirKind::Look(_) => !hir.properties().look_set().contains_word(),
        kind => kind.subs().iter().all(avoids_masks),
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;

    #[test]
    fn a_lead_finds_the_line_and_passes_over_others() {
        for pattern in [r"TOKEN=\*{3}$", r"token=(abc|.)", r"\btoken=\B", r"n=\S+$|other.*"] {
            let lead = Regex::new(&lead_of(pattern)).unwrap();
            assert!(lead.is_match("token=secret") && !lead.is_match("a line"), "{pattern}");
        }
        assert!(Regex::new(&lead_of(r"\*|guess")).unwrap().is_match("a line"));
    }
}
