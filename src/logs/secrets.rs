//! Masks tokens and passwords. It goes line by line, since a reply can start anywhere in a file.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "***";
const NAME: &str = r"(?i-u:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|(?:api|access|private|secret|signing|account|license)[_-]?key|_auth|signature|\bsig|session[_-]?id)";
/// JSON inside a JSON string has its quotes escaped.
const ASSIGNED: &str = r#"\\?["']?[ \t]*(?:=>|[:=])[ \t]*"#;

/// Each keeps what its first group matches, and masks its second.
static RULES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let rules = [
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)((?:[A-Za-z0-9+/= ]|\\[nr])+)".to_owned(),
        format!(r#"((?i-u:authorization|cookie){ASSIGNED}\[?\\?["']?)([^"'\\\r\n]+)"#),
        format!(r#"({NAME}{ASSIGNED}\\")([^\\\n]+)"#),
        format!(r#"({NAME}(?:{ASSIGNED}| )")((?:[^"\\\n]|\\.)+)"#),
        format!(r"({NAME}{ASSIGNED}')([^'\n]+)"),
        format!(r#"({NAME}{ASSIGNED}|--[a-z-]*{NAME} +)([^\s"'\\&,;{{}}\[\]-][^\s"'\\&,}}]*)"#),
        r"((?-u:\b)(?:[Bb]earer|Basic) +)([A-Za-z0-9._~+/=-]{12,})".to_owned(),
        r"(://[^\s:/@]*:| -u [^\s:]+:)([^\s/]+@|[^\s/@]+ )".to_owned(),
        r"((?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|sk-|[sr]k_(?:live|test)_|whsec_|xox[abprs]-|AKIA|ASIA|AIza|SG\.|eyJ))([A-Za-z0-9._-]{16,})".to_owned(),
        // A line of a key's body.
        r"(?m)(^|\s)([A-Za-z0-9+/]{60,76}={0,2})\r?$".to_owned(),
    ];
    rules.iter().map(|rule| Regex::new(rule).expect("the rules are valid")).collect()
});

pub fn mask(text: &str) -> Cow<'_, str> {
    RULES.iter().fold(text.into(), |masked, rule| {
        let replace = |found: &Captures<'_>| replacement(&masked, found);
        match rule.replace_all(&masked, replace) {
            Cow::Owned(changed) => changed.into(),
            Cow::Borrowed(_) => masked,
        }
    })
}

fn replacement(text: &str, found: &Captures<'_>) -> String {
    let (before, [lead, value]) = (&text[..found.get_match().start()], found.extract().1);
    let is_only = |test: fn(u8) -> bool| value.bytes().all(test);
    let is_syntax = before.ends_with("nexpected ");
    let is_tally = lead.len() < "password".len()
        && lead.to_ascii_lowercase().starts_with("pass")
        && is_only(|it| it.is_ascii_digit());
    let is_hash = lead.trim().is_empty() && is_only(|it| it.is_ascii_hexdigit());
    let is_name = lead == "npm_" && value.contains('_');
    let is_port = lead.starts_with("://") && !value.ends_with('@');
    if is_syntax
        || is_tally
        || is_hash
        || is_name
        || is_port
        || matches!(value, "null" | "undefined" | "true" | "false")
    {
        return found[0].to_owned();
    }
    [lead, MASK, &value[value.trim_end_matches(['@', ' ']).len()..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_the_value_and_keeps_its_name() {
        for expected in [
            "DB_PASSWORD=*** next",
            r#"{"user":"a","apiKey":"***","b":1}"#,
            r#"{"body":"{\"password\":\"***\"}"}"#,
            "{ secret: '***', a: 1 }",
            "GET /a?access_token=***&b=1",
            "authorization: ***",
            "sent Bearer *** to",
            "postgres://app:***@db:5432/a",
            "curl -u app:*** https://a",
            "deploy --api-token *** --force",
            "//registry.example/:_authToken=***",
            "found ghp_*** and eyJ***",
            r"-----BEGIN RSA PRIVATE KEY-----***-----END",
        ] {
            assert_eq!(mask(&expected.replace(MASK, "s3cretS3cretS3cret")), expected);
        }
        assert_eq!(mask(&format!("a\n{}\nb", "MIIE+w/z".repeat(8))), "a\n***\nb");
    }

    #[test]
    fn leaves_what_only_looks_like_one() {
        let hash = format!("sha256 {}", "ab12".repeat(16));
        for text in [
            "Unexpected token: }a",
            "pass: 12",
            "token=null",
            "npm_config_update_notifier",
            "http://a:80 b",
            "the password is required",
            &hash,
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
