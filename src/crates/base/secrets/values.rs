//! Whether a name calls its value a secret, and whether the value looks like one.

use super::format::Manner;
use super::words::{
    ACTIONS, CAPTIONS, DESCRIPTIONS, OPEN, PASSWORDS, PLACEHOLDER_PARTS, QUALIFIERS, REFERENCES,
    SAMPLE_PARTS, SECRET_KEYS, STAND_INS, TOKENS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A person may have chosen it, so it can be any word.
    Password,
    /// A machine made it. The name has other uses: `token: 'identifier'`.
    Token,
    /// Any other key. Few are secret: `key: 'id'`.
    Key,
    /// A secret's word is in the name, which may yet be about something else: `API_KEY_MAPS`,
    /// `tokens`, `passwordHint`. The value has to tell.
    Mention,
}

impl Kind {
    pub fn of(name: &str) -> Option<Self> {
        let words: Vec<_> = pieces(name).map(str::to_ascii_lowercase).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let is_qualifier = |word: &&str| QUALIFIERS.contains(word) || word.parse::<u64>().is_ok();
        let last = words.iter().rposition(|word| !is_qualifier(word))?;
        let before = |at: usize| at.checked_sub(1).map_or("", |at| words[at]);
        let is_mention = |at: usize| {
            let word = words[at].strip_suffix('s').filter(|it| *it != "pas").unwrap_or(words[at]);
            !matches!(word, "auth" | "authorization" | "cookie")
                && matches!(Self::of_word(before(at), word), Some(Self::Password | Self::Token))
        };
        Self::of_word(before(last), words[last]).or_else(|| {
            let is_open = OPEN.contains(&before(last));
            ((0..=last).any(is_mention) && !is_open && !is_description(name))
                .then_some(Self::Mention)
        })
    }

    fn of_word(before: &str, word: &str) -> Option<Self> {
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
        match word {
            _ if OPEN.contains(&before) || before == "existing" => None,
            "password" if ACTIONS.contains(&before) => Some(Self::Mention),
            "pass" | "pwd" => Some(Self::Password),
            "pw" if !before.is_empty() => Some(Self::Password),
            "key" if before == "secret" => Some(Self::Password),
            "key" if SECRET_KEYS.contains(&before) => Some(Self::Token),
            "key" => Some(Self::Key),
            "auth" | "authorization" | "cookie" | "credential" | "credentials" => Some(Self::Token),
            _ if ends_with(PASSWORDS) => Some(Self::Password),
            _ => ends_with(TOKENS).then_some(Self::Token),
        }
    }
}

/// `TOKEN_URL` and `passwordField`, but not Vault's `secret_id`, which is a password.
pub fn is_description(name: &str) -> bool {
    match &pieces(name).map(str::to_ascii_lowercase).collect::<Vec<_>>()[..] {
        [.., before, last] if before == "secret" && last == "id" => false,
        [.., last] => DESCRIPTIONS.contains(&last.as_str()),
        [] => false,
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
        // A short one may be a colour or a class name: `tokenColor: '#1a2b3c'`.
        Kind::Mention if is_public(value) || (manner.is_code && value.len() < 16) => false,
        _ if !has_space && is_random(value) => true,
        Kind::Mention => {
            manner == Manner::CONFIG
                && value.len() >= 8
                && is_chosen(value)
                && has_both_cases(value)
        }
        // Cookies: `sid=…; theme=dark`.
        Kind::Token if value.contains("; ") => {
            value.split("; ").any(|it| it.contains('=') && !it.contains(' ') && is_random(it))
        }
        Kind::Password if manner == Manner::CONFIG => !is_label(value),
        Kind::Token if manner == Manner::CONFIG => {
            let is_one_long_word = value.len() >= 16 && pieces(value).count() == 1;
            !has_space && value.len() >= 6 && (has_digit || is_one_long_word)
        }
        _ => {
            value.len() >= if kind == Kind::Password { 8 } else { 12 }
                && (has_digit || (kind == Kind::Password && is_joined_by_symbols(value)))
                && !has_space
                && value.contains(|it: char| it.is_ascii_alphabetic())
                && !is_constant(value)
                && !is_made_up(value, manner)
        }
    }
}

fn is_made_up(value: &str, manner: Manner) -> bool {
    let lower = value.to_ascii_lowercase();
    if manner.is_sample {
        return SAMPLE_PARTS.iter().any(|part| lower.contains(part));
    }
    pieces(value).any(|word| word.to_ascii_lowercase().starts_with("test"))
        || (lower.contains("password") && !(is_chosen(value) && has_both_cases(value)))
}

/// As people meet a password policy: `Summer2024`, `$ummer!`.
fn is_chosen(value: &str) -> bool {
    let core = value.trim_end_matches(['!', '#', '$', '%', '&', '*', '?', '@']);
    let digits = core.bytes().rev().take_while(u8::is_ascii_digit).count();
    (digits >= 2 || value.ends_with('!'))
        && value.contains(char::is_lowercase)
        && !value.contains([' ', '_', '-', '.', '/', ':', '(', '{'])
}

/// `Winter!Is#Coming`, but not a selector or a list of symbols.
fn is_joined_by_symbols(value: &str) -> bool {
    let words: Vec<_> = value.split(['!', '#', '$', '%', '&', '*', '@']).collect();
    words.iter().filter(|word| !word.is_empty()).count() >= 3
        && words.iter().all(|word| word.chars().all(char::is_alphabetic))
        && has_both_cases(value)
}

/// Random, and yet no secret: an inline image, a package's hash or an Ethereum address.
fn is_public(value: &str) -> bool {
    ["data:", "sha1-", "sha256-", "sha512-"].iter().any(|start| value.starts_with(start))
        || (value.starts_with("0x") && value.len() == 42)
}

fn has_both_cases(value: &str) -> bool {
    value.contains(char::is_lowercase) && value.contains(char::is_uppercase)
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
    STAND_INS.contains(&lower.as_str())
        || PLACEHOLDER_PARTS.iter().any(|part| lower.contains(part))
        || lower.bytes().all(|byte| lower.as_bytes()[0] == byte)
}

fn is_reference(value: &str) -> bool {
    let range = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let (major, rest) =
        range.split_at(range.find(|it: char| !it.is_ascii_digit()).unwrap_or(range.len()));
    let is_version = (1..=3).contains(&major.len()) && (rest.is_empty() || rest.starts_with('.'));
    let is_path = value.starts_with('/') && !is_random(value);
    // `$2b$10$…` is a password's hash, and `@Admin2024` a password.
    let is_named = REFERENCES.iter().any(|start| {
        value.starts_with(start) && (start.len() > 1 || !(is_random(value) || is_chosen(value)))
    });
    is_version || is_path || is_named || value.contains("${") || value.contains("{{")
}

/// A caption or a command, such as `"password": "Mot de passe"`.
fn is_label(value: &str) -> bool {
    let lower = value.to_lowercase();
    let has_space = value.contains(' ');
    let is_wording = value.starts_with(char::is_uppercase) && (has_space || !value.is_ascii());
    let mut words = lower.split(|it: char| !it.is_alphanumeric());
    is_syntax(value)
        || !value.contains(|it: char| it.is_ascii_alphanumeric())
        || value.contains(" -")
        || CAPTIONS.contains(&lower.as_str())
        || (is_wording
            && (value.ends_with(['.', ':', '?']) || words.any(|it| CAPTIONS.contains(&it))))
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
