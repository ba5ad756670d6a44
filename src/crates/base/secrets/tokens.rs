//! Secrets that tell what they are by their form, and so need no name.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;
use super::format::Manner;
use super::spans::Spans;
use super::values::{Kind, is_placeholder, is_random, is_secret};

/// What services put before their tokens. No word or name starts like these.
pub const MARKS: &str = concat!(
    r"gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt)-|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-\d-",
    r"|AKIA|AIza|GOCSPX-|ya29\.|sk-(?:ant|proj|svcacct)-|pypi-AgE|do[opr]_v1_|dckr_pat_|shp(?:at|ca|pa|ss)_",
    r"|sntry[su]_|lin_api_|glsa_|hv[sb]\.|sb_secret_|AGE-SECRET-KEY-1|dp\.(?:pt|st)\.|PMAK-|sq0(?:atp|csp)-",
);
/// These can also start a name, as in `npm_config_cache`.
pub const SHORT_MARKS: &str = r"npm_|hf_|sk-|gsk_|sbp_|ASIA|SG\.";
/// Whoever knows the rest of the address can post to it.
pub const HOOKS: &str =
    r"hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/bot";
/// In an address, these are secret if their value is random. `sig` signs Azure's.
const PARAMETERS: &str = r"[?&;]sig=|[?&]key=|-Signature=";

pub fn find(text: &str, manner: Manner, spans: &mut Spans) {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!("{MARKS}|{SHORT_MARKS}|{HOOKS}|{PARAMETERS}|eyJ|Bearer |://"))
    });
    static IS_SHORT: LazyLock<Regex> = LazyLock::new(|| compile(&format!("^(?:{SHORT_MARKS})$")));
    let mut from = 0;
    while let Some(mark) = START.find_at(text.as_bytes(), from) {
        let (before, rest) = (&text.as_bytes()[..mark.start()], &text[mark.end()..]);
        from = mark.end();
        if mark.as_bytes() == b"://" {
            add_login(text, mark.end(), manner, spans);
            continue;
        }
        let is_hook = mark.as_bytes().contains(&b'/');
        let is_parameter = mark.as_bytes().ends_with(b"=");
        let is_inside_word = !matches!(before, [.., b'\\', b'n' | b't'])
            && before.last().is_some_and(|it| it.is_ascii_alphanumeric() || b"+_".contains(it));
        if is_inside_word && !is_hook && !is_parameter {
            continue;
        }
        let others = match mark.as_bytes() {
            _ if is_hook => "_-/:",
            _ if is_parameter => "_-%+/=",
            b"Bearer " => "_-.~+/=",
            _ => "_-.",
        };
        let length = rest.find(|it: char| !it.is_ascii_alphanumeric() && !others.contains(it));
        let body = rest[..length.unwrap_or(rest.len())].trim_end_matches('.');
        from += body.len();
        let is_token = match mark.as_bytes() {
            // Any JSON starts like this in base64. A signed token has three parts.
            b"eyJ" => body.split('.').count() >= 3 && body.rsplit('.').take(1).all(is_random),
            // Twenty characters, where other base64 goes on.
            b"AKIA" | b"ASIA" => body.len() == 16 && !body.contains(char::is_lowercase),
            mark if is_parameter || mark == b"Bearer " || IS_SHORT.is_match(mark) => {
                is_random(body)
            }
            _ => true,
        };
        let is_in_base64 = before.ends_with(b"/") && rest[body.len()..].starts_with(['+', '/']);
        if is_token && body.len() >= 16 && !is_placeholder(body) && !is_in_base64 {
            spans.add(mark.end()..from);
        }
    }
}

/// As in `postgres://app:password@host` and `https://token@host`.
fn add_login(text: &str, start: usize, manner: Manner, spans: &mut Spans) {
    const MAX_BYTES: usize = 2 << 10;
    let rest = &text[start..text.floor_char_boundary(start + MAX_BYTES)];
    let end = rest.find(|it: char| it.is_whitespace() || "\"'`<>\\".contains(it));
    let address = rest[..end.unwrap_or(rest.len())].split("://").next().unwrap_or_default();
    // A password that was not escaped can have a slash or an `@`.
    let Some(first_at) = address.find('@') else { return };
    let host_end = address[first_at..].find('/').map_or(address.len(), |at| first_at + at);
    let login = &address[..address[..host_end].rfind('@').unwrap_or(first_at)];
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if user.contains('/') || is_port {
        return;
    }
    if user.len() >= 20 && is_random(user) {
        spans.add(start..start + user.len());
    }
    if is_secret(Kind::Password, password, manner) {
        spans.add(start + login.len() - password.len()..start + login.len());
    }
}
