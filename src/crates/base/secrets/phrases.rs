//! Secrets that are known by their place in a directive, a statement or a call.
//!
//! ```text
//! ENV DB_PASSWORD ***        requirepass ***        CREATE USER app WITH PASSWORD '***'
//! ```

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;
use super::format::Manner;
use super::spans::Spans;
use super::values::{Kind, is_random, is_secret};

/// Lines of a Dockerfile, or of a server's configuration.
pub fn find_directives(text: &str, manner: Manner, spans: &mut Spans) {
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| compile(r"^[ \t]*(?:# ?)?[\w.-]+[ \t]+[^\s=:#][^\r\n]*"));
    for found in DIRECTIVE.find_iter(text.as_bytes()) {
        let line = text[found.range()].trim_start_matches([' ', '\t', '#']);
        let Some((first, rest)) = line.split_once([' ', '\t']) else { continue };
        let is_variable = matches!(first, "ENV" | "SetEnv" | "setenv");
        let (name, value) = match rest.trim_start().split_once([' ', '\t']) {
            Some(pair) if is_variable => pair,
            _ => (first, rest),
        };
        let value = value.split(" #").next().unwrap_or_default().trim_matches([' ', '\t', ';']);
        let value = value.trim_matches(['"', '\'']);
        // Any other line may be a sentence: `password reset`.
        let is_known = is_variable || matches!(name, "requirepass" | "masterauth");
        if (is_known || (!value.contains([' ', '=']) && is_random(value)))
            && !name.contains('=')
            && Kind::of(name).is_some_and(|kind| is_secret(kind, value, manner))
        {
            spans.add_part(text, value);
        }
    }
}

/// SQL, which may be in a string of any language, and calls such as `jwt.sign(claims, '…')`.
pub fn find_statements(text: &str, manner: Manner, spans: &mut Spans) {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"(?:PASSWORD|(?:with|encrypted|login) password",
            r"|IDENTIFIED (?:WITH \w+ )?BY|identified (?:with \w+ )?by) +'((?:[^'\n]|'')+)'",
            r"|(?:jwt\.(?:sign|verify)\(\s*(?:\{[^{}]*\}|[\w.]+),|createHmac\([^,()]+,|cookieParser\()",
            r#"\s*["']([^"'\n]+)["']"#,
        ))
    });
    for value in PASSWORD.captures_iter(text.as_bytes()).filter_map(|it| it.get(1).or(it.get(2))) {
        if is_secret(Kind::Password, &text[value.range()], manner) {
            spans.add(value.range());
        }
    }
}
