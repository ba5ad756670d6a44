//! Masks the tokens in package managers' settings, which are otherwise fit to read.

use std::borrow::Cow;

use crate::edit::RelPath;

const FILES: &[&str] = &[".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml"];
/// A setting holds a secret if its name ends with one of these, in any case.
const SECRET_ENDINGS: &[&str] =
    &["token", "_auth", "authident", "password", "secret", "key", "otp"];
const MASK: &str = "***";

pub fn holds_tokens(path: &RelPath) -> bool {
    FILES.iter().any(|name| name.eq_ignore_ascii_case(path.file_name()))
}

/// One line, without its end. Comments are masked too, since old tokens are left in them.
pub fn mask_tokens(line: &str) -> Cow<'_, str> {
    let shown = match secret_value(line) {
        Some(start) => Cow::Owned([&line[..start], MASK].concat()),
        None => Cow::Borrowed(line),
    };
    // As in `https://user:password@host`.
    let login = shown.match_indices("://").map(|(at, _)| at + 3).find_map(|start| {
        let length = shown[start..].rfind('@')?;
        let has_password = shown[start..start + length].split('/').next()?.contains(':');
        (has_password || !shown[start..start + length].contains('/')).then_some((start, length))
    });
    match login {
        Some((start, length)) => [&shown[..start], MASK, &shown[start + length..]].concat().into(),
        None => shown,
    }
}

/// Where the first secret value starts. One that only names a variable is no secret.
fn secret_value(line: &str) -> Option<usize> {
    let lower = line.to_ascii_lowercase();
    let name_ends = SECRET_ENDINGS
        .iter()
        .flat_map(|ending| lower.match_indices(ending).map(|(at, word)| at + word.len()));
    let starts = name_ends.filter_map(|end| {
        let rest = line[end..].trim_start_matches(['"', '\'']);
        let value = rest.trim_start_matches(['=', ':', ' ', '\t']);
        let variable = value.trim().trim_matches(['"', '\'']).strip_prefix("${");
        let is_variable = variable
            .and_then(|it| it.strip_suffix('}'))
            .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        let is_secret = value.len() < rest.len() && !value.is_empty() && !is_variable;
        is_secret.then_some(line.len() - value.len())
    });
    starts.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_keeps_settings() {
        for (line, masked) in [
            ("//host.test/:_authToken=abc", "//host.test/:_authToken=***"),
            ("# _auth = YTpi", "# _auth = ***"),
            ("//host.test/:_password=\"a b\"", "//host.test/:_password=***"),
            ("  npmAuthToken: abc", "  npmAuthToken: ***"),
            ("\"//host.test/:_authToken\" \"abc\"", "\"//host.test/:_authToken\" ***"),
            ("_authToken=${TOKEN:-abc}", "_authToken=***"),
            ("registry=https://me:a/b@host.test/", "registry=https://***@host.test/"),
            ("registry=https://abc@host.test/", "registry=https://***@host.test/"),
        ] {
            assert_eq!(mask_tokens(line), masked);
        }
        for line in ["_authToken=${NPM_TOKEN}", "always-auth=true", "a=https://host.test/@scope"] {
            assert_eq!(mask_tokens(line), line);
        }
    }
}
