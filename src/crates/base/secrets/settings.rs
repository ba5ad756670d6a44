//! The tokens in package managers' settings, which are otherwise fit to read.

use std::ops::Range;

use super::spans::Spans;
use crate::edit::RelPath;

pub const TOKEN_FILES: &[&str] =
    &[".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", ".bunfig.toml"];
/// A setting holds a secret if its name ends with one of these, in any case.
const SECRET_ENDINGS: &[&str] =
    &["token", "_auth", "authident", "password", "secret", "key", "otp"];

pub fn holds_tokens(path: &RelPath) -> bool {
    TOKEN_FILES.iter().any(|name| name.eq_ignore_ascii_case(path.file_name()))
}

/// How a secret goes on below the line of its name.
#[derive(Clone, Copy)]
enum Rest {
    /// In YAML, on the lines that are indented further.
    Indented { beyond: usize, is_comment: bool },
    /// In TOML, up to these quotes.
    Quoted(&'static str),
}

pub fn find(text: &str, spans: &mut Spans) {
    let mut rest = None;
    for line in text.lines() {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let mut add = |span: Range<usize>| spans.add(start + span.start..start + span.end);
        let indentation = |is_comment: bool| {
            let is_margin = |it: char| it == ' ' || it == '\t' || (is_comment && it == '#');
            line.len() - line.trim_start_matches(is_margin).len()
        };
        let is_comment = line.trim_start().starts_with('#');
        // Comments are masked too, since old tokens are left in them.
        let value_start = secret_value(line);
        value_start.map(|at| at..line.len()).into_iter().chain(login(line)).for_each(&mut add);
        match rest {
            Some(_) if line.trim().is_empty() => {}
            Some(Rest::Quoted(quotes)) => {
                add(0..line.len());
                if line.contains(quotes) {
                    rest = None;
                }
            }
            Some(Rest::Indented { beyond, is_comment }) if indentation(is_comment) > beyond => {
                add(indentation(is_comment)..line.len());
            }
            // A comment can stand between a name and its value.
            Some(Rest::Indented { is_comment: false, .. }) if is_comment => {}
            _ => {
                let value = value_start.map(|at| &line[at..]);
                let is_open =
                    |quotes: &&str| value.is_some_and(|it| it.matches(quotes).count() == 1);
                rest =
                    ["\"\"\"", "'''"].into_iter().find(is_open).map(Rest::Quoted).or_else(|| {
                        (value.is_some() || awaits_value(line))
                            .then(|| Rest::Indented { beyond: indentation(is_comment), is_comment })
                    });
            }
        }
    }
}

fn awaits_value(line: &str) -> bool {
    let name = line.trim_end().strip_suffix(':').unwrap_or_default();
    let name = name.trim_end_matches(['"', '\'', ' ']).to_ascii_lowercase();
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// As in `https://user:password@host`.
fn login(line: &str) -> Option<Range<usize>> {
    line.match_indices("://").map(|(at, _)| at + 3).find_map(|start| {
        let login = start..start + line[start..].rfind('@')?;
        let has_password = line[login.clone()].split('/').next()?.contains(':');
        (has_password || !line[login.clone()].contains('/')).then_some(login)
    })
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

    fn mask(text: &str) -> String {
        let mut spans = Spans::default();
        find(text, &mut spans);
        spans.masked(text).into_owned()
    }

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
            assert_eq!(mask(line), masked);
        }
        for line in ["_authToken=${NPM_TOKEN}", "always-auth=true", "a=https://host.test/@scope"] {
            assert_eq!(mask(line), line);
        }
    }

    #[test]
    fn masks_a_value_below_its_name() {
        for (text, masked) in [
            ("npmAuthToken: >-\n  a\n\n  b\nc: d", "npmAuthToken: ***\n  ***\n\n  ***\nc: d"),
            (" npmAuthIdent:\n# old\n  a\n c: d", " npmAuthIdent:\n# old\n  ***\n c: d"),
            ("# npmAuthToken:\n#   a\n# b", "# npmAuthToken:\n#   ***\n# b"),
            ("token = '''\na\n'''\nb = 1", "token = ***\n***\n***\nb = 1"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
