//! Masks tokens and passwords. Line ends always stay.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

const MASK: &str = "***";
const NAME: &str = concat!(
    r"(?:(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|_auth|signature|\bsig|session[_-]?id",
    r"|(?:api|access|private|secret|signing|account|license|encryption|master)[_-]?key)",
    r"|_KEY|(?:SECRET|PASSWORD|TOKEN)_[A-Z0-9_]+)",
);
const HEADER: &str = r"(?i:authorization|cookie)";
/// JSON inside a JSON string has its quotes escaped.
const ASSIGNED: &str = r#"\\?["']?[ \t]*(?:=>|[:=]|\\u003[dD]|%3[dD])[ \t]*"#;
/// Of a list, or of Python's bytes.
const OPENER: &str = r"(?:\[ ?|b)?";
const KEY_TEXT: &str = "[A-Za-z0-9+/]";
/// What follows a password's name in a message about it, or in a type.
const NO_PASSWORDS: &[&str] = &[
    "any",
    "boolean",
    "expected",
    "incorrect",
    "invalid",
    "missing",
    "must",
    "number",
    "required",
    "string",
    "unknown",
];

/// Each keeps what its first group matches, masks its second, and keeps its third.
fn rules() -> Vec<String> {
    vec![
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)((?:[A-Za-z0-9+/= ]|\\[nr]){20,})".into(),
        format!(r#"(^|[\s'"])({KEY_TEXT}+=*)((?:\\n)?['" +\r]*\n.*-----END [A-Z ]*PRIVATE KEY)"#),
        format!(r#"(^|[\s'"])({KEY_TEXT}{{60,76}}={{0,2}})(\r?$|\\n)"#),
        format!(r#"(['"](?:[\w-]*{NAME}|{HEADER}|(?i:set-cookie))['"],\s*(?:"?value"?: ?)?['"])([^'"\n]+)"#),
        format!(r#"({HEADER}{ASSIGNED}{OPENER}\\?["'])([^"'\\\r\n]+)"#),
        format!(r#"({HEADER}{ASSIGNED})([^\s"'\\\[{{](?:="[^"\n]*"|[^"'\\\r\n])*)"#),
        format!(r"((?i:cookies){ASSIGNED}\{{)([^}}\n]+)"),
        format!(r#"({NAME}{ASSIGNED}{OPENER}\\")([^\\\n]+)"#),
        format!(r#"({NAME}(?:{ASSIGNED}{OPENER}| )")((?:[^"\\\n]|\\.)+)"#),
        format!(r"({NAME}{ASSIGNED}{OPENER}'|PASSWORD '|IDENTIFIED BY ')([^'\n]+)"),
        format!(r"({NAME}{ASSIGNED}`)([^`\n]+)"),
        format!(r"(<\w*{NAME}>)([^<\n]+)"),
        format!(r#"([?&][\w.-]*{NAME}{ASSIGNED})([^\s"'\\&]+)"#),
        format!(r#"({NAME}{ASSIGNED}\[?|--[a-z-]*{NAME} +\b)([^\s"'`\\,;{{}}\[\]][^\s"'\\]*)"#),
        r"(\b(?:[Bb]earer|Basic) +)([A-Za-z0-9._~+/=-]{12,})".into(),
        r#"(://[^\s:/@"']*:)([^\s"']+)(@)"#.into(),
        r"(://)([\w-]{20,})(@)".into(),
        format!(r#"((?:curl .* (?:-u|--user) |curl (?:-u|--user) |\bauth{ASSIGNED})['"]?[^\s:'"]+:)([^\s'"]+)"#),
        r"(\bmysql\w* (?:.* )?-p)(\S+)".into(),
        r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)([\w/-]+)".into(),
        r"(\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|sk-|[sr]k_(?:live|test)_|whsec_|xox[abprs]-|AKIA|ASIA|AIza|SG\.|eyJ))([A-Za-z0-9._-]{16,})".into(),
    ]
}

fn compile(rule: &str) -> Regex {
    RegexBuilder::new(rule).unicode(false).multi_line(true).build().expect("the rules are valid")
}

pub fn mask(text: &[u8]) -> Cow<'_, [u8]> {
    static ANY: LazyLock<Regex> = LazyLock::new(|| compile(&rules().join("|")));
    static RULES: LazyLock<Vec<Regex>> =
        LazyLock::new(|| rules().iter().map(|it| compile(it)).collect());
    if !ANY.is_match(text) {
        return text.into();
    }
    RULES.iter().fold(text.into(), |masked, rule| {
        match rule.replace_all(&masked, |found: &Captures<'_>| replacement(&masked, found)) {
            Cow::Owned(changed) => changed.into(),
            Cow::Borrowed(_) => masked,
        }
    })
}

fn replacement(text: &[u8], found: &Captures<'_>) -> Vec<u8> {
    let before = &text[..found.get_match().start()];
    let (lead, mut value) = (&found[1], &found[2]);
    // Without quotes, a value runs into the punctuation around it.
    while let [rest @ .., b',' | b';' | b'}' | b']' | b')'] = value
        && !lead.ends_with(b"'")
        && !lead.ends_with(b"\"")
    {
        value = rest;
    }
    if is_harmless(before, &String::from_utf8_lossy(lead), &String::from_utf8_lossy(value)) {
        return found[0].to_owned();
    }
    [lead, MASK.as_bytes(), &found[0][lead.len() + value.len()..]].concat()
}

fn is_harmless(before: &[u8], lead: &str, value: &str) -> bool {
    let is_only = |test: fn(&u8) -> bool| value.as_bytes().iter().all(test);
    let is_whole_name = !before.last().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    let name = lead.trim_end_matches(|it: char| !it.is_ascii_alphabetic()).to_ascii_lowercase();
    let is_prose =
        (lead.ends_with(": ") || lead == "Basic " || lead.eq_ignore_ascii_case("bearer "))
            && value.split_whitespace().all(is_word)
            && !value.starts_with("Basic ")
            && !value.starts_with("Bearer ")
            && (!(name.starts_with("pass") || name == "pwd")
                || NO_PASSWORDS.contains(&&*value.to_ascii_lowercase()));
    let is_result =
        is_whole_name && name == "pass" && (lead == "PASS: " || is_only(u8::is_ascii_digit));
    let is_folder = lead == "PWD=" && value.starts_with('/');
    let is_hash = name.is_empty() && value.len() >= 60 && is_only(u8::is_ascii_hexdigit);
    let is_variable = lead == "npm_" && value.contains('_');
    let is_port = lead.starts_with("://")
        && value.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    before.ends_with(b"nexpected ")
        || value.starts_with(MASK)
        || (value == "b" && lead.ends_with('='))
        || matches!(value, "" | "null" | "undefined" | "true" | "false")
        || is_prose
        || is_result
        || is_folder
        || is_hash
        || is_variable
        || is_port
}

/// As `expired`, `Invalid` and `ECONNREFUSED` are, and a random string seldom is.
fn is_word(text: &str) -> bool {
    const MAX_BYTES: usize = 14;
    let letters = text.trim_end_matches(['.', ',', ':']).as_bytes();
    let is_all = |test: fn(&u8) -> bool| letters.iter().skip(1).all(test);
    letters.len() <= MAX_BYTES
        && letters.first().is_some_and(u8::is_ascii_alphabetic)
        && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        String::from_utf8(mask(text.as_bytes()).into()).unwrap()
    }

    #[test]
    fn masks_the_value_and_keeps_its_name() {
        for expected in [
            "DB_PASSWORD=*** SECRET_KEY_BASE=*** STRIPE_KEY=*** GITHUB_TOKEN_2=*** next",
            r#"{"user":"a","apiKey":"***","password":["***"],"b":1}"#,
            r#"{"body":"{\"password\":\"***\"}","url":"/a?token\u003d***"}"#,
            r#"{"name":"DB_PASSWORD","value":"***"}"#,
            "{ secret: '***', auth: 'me:***', cookies: {***}, password: `***` }",
            "rawHeaders: [\n  'Cookie',\n  '***',\n  'X-Api-Key',\n  '***',\n  'Host',\n  'a'\n]",
            "GET /a?access_token=***&b=1 next=%2F%3Ftoken%3D***",
            "authorization: ***",
            "sent Bearer *** to",
            "postgres://app:***@db:5432/a",
            "curl -u app:*** https://a",
            "curl https://a --user app:***",
            "mysql -uroot -p*** db",
            "<password>***</password> WITH PASSWORD '***' password=b'***' (password=[***])",
            "deploy --api-token *** --force",
            "//registry.example/:_authToken=***",
            "found ghp_*** and eyJ*** at https://***@a.example/",
            r"-----BEGIN RSA PRIVATE KEY-----***-----END",
        ] {
            assert_eq!(masked(&expected.replace(MASK, "s3cretS3cretS3cretS3cret")), expected);
        }
        for (text, expected) in [
            ("password=-a&b,c d", "password=*** d"),
            ("DB_PASS=1234 password: sesame", "DB_PASS=*** password: ***"),
            ("postgres://app:a/b@db", "postgres://app:***@db"),
            ("Cookie: theme=\"dark\"; sid=1", "Cookie: ***"),
            ("a\nLINE\nb", "a\n***\nb"),
            (
                "'LINE\\n' +\n'abc=\\n' +\n'-----END PRIVATE KEY-----'",
                "'***\\n' +\n'***\\n' +\n'-----END PRIVATE KEY-----'",
            ),
        ] {
            assert_eq!(masked(&text.replace("LINE", &"MIIE+w/z".repeat(8))), expected);
        }
    }

    #[test]
    fn leaves_what_only_looks_like_one() {
        let hash = format!("sha256 {}", "ab12".repeat(16));
        for text in [
            "Unexpected token: }a",
            "pass: 12",
            "PASS: TestCart in PWD=/home/a",
            "token=null",
            "npm_config_update_notifier",
            "http://a:80 b http://a:80/@scope/c",
            "the password is required",
            "Failed to refresh token: ECONNREFUSED 10.0.0.1:443",
            "Basic authentication failed",
            "authorization: user lacks the role",
            "Type '{ token: string; password: number; }' is not assignable",
            &hash,
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
