//! Whether a name calls its value a secret, and whether the value looks like one.

use super::format::{Manner, lists};

/// These can follow the word that counts, as in `SECRET_KEY_BASE` and `client-key-data`.
const QUALIFIERS: &str = "b base confirm confirmation data dev development hash hex live local new old \
    plain prod production raw staging str string test val value";
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "secret"];
const TOKENS: &[&str] = &["token", "apikey", "accesskey", "secretkey", "privatekey"];
const SECRET_KEYS: &str = "access account admin api app auth client consumer crypto deploy encryption \
    hmac jwt license master priv private role secret service session shared signing subscription";
/// Before `key` or `token`, these say that it is for anyone to see.
const OPEN: &str = "cache idempotency page partition primary pub public publishable row site sort";
/// What a setting has in the place of a secret.
const STAND_INS: &str = "any bar boolean changeit false foo inherit nil no none null number off on \
    optional pass passwd password pw pwd required secret string test todo token true undefined yes";
const PLACEHOLDER_PARTS: &str = "example your xxxx changeme change-me change_me placeholder replace \
    redacted insert dummy *** ...";
const SAMPLE_PARTS: &str =
    "pass secret test fake mock sample demo foo bar abc 123 token valid wrong";
/// A dependency's version, a file, or an address where the secret is kept.
const REFERENCES: &str = "$ {{ < % #{ ./ ../ ~/ !Ref !Sub !vault @ arn: catalog: env: file: git+ \
    github: http:// https:// link: npm: op:// process.env secrets. var. vault: workspace: data. local.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A person may have chosen it, so it can be any word.
    Password,
    /// A machine made it. The name has other uses: `token: 'identifier'`.
    Token,
    /// Any other key. Few are secret: `key: 'id'`.
    Key,
}

impl Kind {
    pub fn of(name: &str) -> Option<Self> {
        let words: Vec<_> = pieces(name).map(str::to_ascii_lowercase).collect();
        let is_qualifier = |word: &&str| lists(QUALIFIERS, word) || word.parse::<u64>().is_ok();
        let mut words = words.iter().map(String::as_str).rev().skip_while(is_qualifier);
        let (last, before) = (words.next()?, words.next().unwrap_or_default());
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
        match last {
            _ if lists(OPEN, before) || before == "existing" => None,
            "pass" | "pwd" => Some(Self::Password),
            "key" if before == "secret" => Some(Self::Password),
            "key" if lists(SECRET_KEYS, before) => Some(Self::Token),
            "key" => Some(Self::Key),
            "auth" | "authorization" | "cookie" | "credential" | "credentials" => Some(Self::Token),
            _ if ends_with(PASSWORDS) => Some(Self::Password),
            _ => ends_with(TOKENS).then_some(Self::Token),
        }
    }
}

pub fn is_secret(kind: Kind, value: &str, manner: Manner) -> bool {
    let schemes = ["Bearer ", "Basic ", "Token ", "token "];
    let value = schemes.iter().find_map(|it| value.strip_prefix(it)).unwrap_or(value);
    if value.is_empty() || is_reference(value) || is_placeholder(value) {
        return false;
    }
    let has_space = value.contains(char::is_whitespace);
    let has_digit = value.contains(|it: char| it.is_ascii_digit());
    match kind {
        Kind::Key => {
            // In code, most of these are ids and hashes: `key: '3fa9c1d2…'`.
            manner == Manner::CONFIG && value.len() >= 20 && !has_space && is_random(value)
        }
        _ if !has_space && is_random(value) => true,
        Kind::Password if manner == Manner::CONFIG => !is_label(value),
        Kind::Token if manner == Manner::CONFIG => {
            let is_one_long_word = value.len() >= 16 && pieces(value).count() == 1;
            !has_space && value.len() >= 6 && (has_digit || is_one_long_word)
        }
        _ => {
            let lower = value.to_ascii_lowercase();
            let made_up = if manner.is_sample { SAMPLE_PARTS } else { "password test" };
            value.len() >= if kind == Kind::Password { 8 } else { 12 }
                && has_digit
                && !has_space
                && value.contains(|it: char| it.is_ascii_alphabetic())
                && !is_constant(value)
                && !made_up.split(' ').any(|part| lower.contains(part))
        }
    }
}

/// Whether it changes between digits, small and capital letters more often than names do.
pub fn is_random(value: &str) -> bool {
    const MIN_CHANGES: usize = 5;
    let is_scrap = |piece: &str| piece.len() <= 2 || piece.as_bytes()[0].is_ascii_digit();
    let (mut changes, mut scrap_bytes) = (0, 0);
    for run in value.split(|it: char| !it.is_ascii_alphanumeric()) {
        let pieces: Vec<_> = pieces(run).collect();
        changes += pieces.windows(2).filter(|pair| pair.iter().any(|it| is_scrap(it))).count();
        scrap_bytes += pieces.iter().filter(|it| is_scrap(it)).map(|it| it.len()).sum::<usize>();
    }
    changes >= MIN_CHANGES && scrap_bytes * 4 >= value.len() && !is_syntax(value)
}

/// As in `YOUR_API_KEY` and `ghp_xxxxxxxx`.
pub fn is_placeholder(value: &str) -> bool {
    // A long key can have any short word in it.
    let lower = value[..value.floor_char_boundary(48)].to_ascii_lowercase();
    lists(STAND_INS, &lower)
        || PLACEHOLDER_PARTS.split(' ').any(|part| lower.contains(part))
        || lower.bytes().all(|byte| lower.as_bytes()[0] == byte)
}

fn is_reference(value: &str) -> bool {
    let range = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let (major, rest) =
        range.split_at(range.find(|it: char| !it.is_ascii_digit()).unwrap_or(range.len()));
    let is_version = (1..=3).contains(&major.len()) && (rest.is_empty() || rest.starts_with('.'));
    let is_path = value.starts_with('/') && !is_random(value);
    // `$2b$10$…` is a password's hash, and `@9xK2!…` a password.
    let is_named = REFERENCES
        .split(' ')
        .any(|start| value.starts_with(start) && (start.len() > 1 || !is_random(value)));
    is_version || is_path || is_named || value.contains("${") || value.contains("{{")
}

/// A sentence or a caption, such as `"password": "Mot de passe"`.
fn is_label(value: &str) -> bool {
    let is_wording = |it: char| it.is_alphabetic() || " .,:'?".contains(it);
    let has_space = value.contains(' ');
    is_syntax(value)
        || !value.contains(|it: char| it.is_ascii_alphanumeric())
        || (has_space && (value.starts_with(char::is_uppercase) || value.contains(" -")))
        || (value.chars().all(is_wording) && !value.is_ascii())
}

/// A call or a regular expression.
fn is_syntax(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| it.is_alphabetic() || "_.".contains(it));
    let is_call = value.ends_with(')') && value.split_once('(').is_some_and(|it| is_name(it.0));
    is_call
        || ["a-z", "A-Z", "0-9", "\\u", "\\x", "\\d"]
            .iter()
            .any(|part| value.contains(part) && (part.starts_with('\\') || value.contains('[')))
}

/// Words that name something: `x-amz-s3session-token`, `oauth2AccessToken`.
fn is_constant(value: &str) -> bool {
    let words = pieces(value).filter(|piece| !piece.starts_with(|it: char| it.is_ascii_digit()));
    let has_long_number = pieces(value).any(|it| it.len() > 3 && it.parse::<u64>().is_ok());
    value.chars().all(|it| it.is_ascii_alphanumeric() || "_-.:/#".contains(it))
        && !has_long_number
        && !value.ends_with(|it: char| it.is_ascii_digit())
        && words.count() >= 2
        && (Kind::of(value).is_some() || value.contains(['_', '-', '.', ':', '/']))
}

/// The words and numbers: `AWSSecret_key2` has `AWS`, `Secret`, `key` and `2`.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| !it.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let count = |from: usize, test: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| test(byte)).count()
        };
        let length = match count(0, u8::is_ascii_uppercase) {
            0 if bytes.first()?.is_ascii_digit() => count(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => count(capitals, u8::is_ascii_lowercase),
            capitals if bytes.get(capitals).is_some_and(u8::is_ascii_lowercase) => capitals - 1,
            capitals => capitals,
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        Some(piece)
    })
}
