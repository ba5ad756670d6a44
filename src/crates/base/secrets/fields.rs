//! Values that stand after the name of a secret, in code and in configuration.
//!
//! ```text
//! const apiKey = process.env.API_KEY || '***';       password: ***
//! const token = getToken();                          password: ${DB_PASSWORD}
//! ```

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::format::Manner;
use super::spans::Spans;
use super::values::{Kind, is_random, is_secret};
use super::words::{COMMANDS, SENTENCE_WORDS};
use super::{compile, expressions};

const MAX_NAME_BYTES: usize = 80;
/// For a value in the middle of a line, which may have any number of them.
const MAX_INLINE_BYTES: usize = 16 << 10;

pub fn find(text: &str, manner: Manner, spans: &mut Spans) {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let words = ["pass", "pw", "secret", "token", "key", "auth", "credential", "cookie"];
        let spellings = words.map(|word| {
            let upper = word.to_uppercase();
            format!("{word}|{}{}|{upper}", &upper[..1], &word[1..])
        });
        compile(&spellings.join("|"))
    });
    /// What stands between a name and its value.
    static JOINT: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            // `name: DB_PASSWORD` with `value: …` after it.
            r#"\A(?:\\?["']?,?\s*\\?["']?[Vv]alue\\?["']?[ \t]*[:=]"#,
            r#"|\\?["']?\]?(?:: string)?[ \t]*(?:=>|:=|[!=]==?|[:=]|\|\||\?\?)|["'],|>)[ \t]*"#,
        ))
    });
    let bytes = text.as_bytes();
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut from = 0;
    while let Some(word) = WORD.find_at(bytes, from) {
        from = word.end() + bytes[word.end()..].iter().take_while(is_name).count();
        let Some(joint) = JOINT.find(&bytes[from..]) else { continue };
        let lead = bytes[..from].iter().rev().take(MAX_NAME_BYTES).take_while(is_name).count();
        let name = from - lead..from;
        let Some(kind) = Kind::of(&text[name.clone()]) else { continue };
        let field = Field { text, joint: &text[from..from + joint.end()], name, kind, manner };
        for value in field.secrets() {
            let start = value.as_ptr().addr() - text.as_ptr().addr();
            from = start + value.len();
            spans.add_lines(bytes, start..from);
        }
    }
}

struct Field<'a> {
    text: &'a str,
    name: Range<usize>,
    joint: &'a str,
    kind: Kind,
    manner: Manner,
}

impl<'a> Field<'a> {
    fn secrets(&self) -> Vec<&'a str> {
        let rest = &self.text[self.name.end + self.joint.len()..];
        if self.is_in_badge() {
            return Vec::new();
        }
        if let Some(value) = self.plain_secret(rest) {
            return vec![value];
        }
        if !matches!(self.joint.trim_matches(['"', '\'', ']', ' ', '\t']), "=" | ":" | ": string =")
        {
            return Vec::new();
        }
        let mut values = expressions::values(rest);
        // A list can also be of names: `secrets: ['db-password-v2']`.
        let is_list = rest.starts_with('[');
        let manner = if is_list { Manner { is_code: true, ..self.manner } } else { self.manner };
        values.retain(|value| is_secret(self.kind(), value, manner));
        values
    }

    fn plain_secret(&self, rest: &'a str) -> Option<&'a str> {
        // `setHeader('X-Api-Key', '…')`, but also `['password', 'sha256sum']`.
        let is_pair = self.joint.trim_end().ends_with(',');
        let (value, must_be_random) = match quoted(rest) {
            Some(value) if self.before().ends_with(['"', '\'']) => (value, is_pair),
            _ if is_pair => return None,
            Some(value) => (value, false),
            None => match self.shell_default(rest) {
                Some(value) => (value, false),
                None => match self.unquoted(rest) {
                    Some(value) => (value, self.manner.is_code),
                    None => (self.word_in_text(rest)?, true),
                },
            },
        };
        let first_line = value.lines().next()?.trim();
        let is_secret = is_secret(self.kind(), first_line, self.manner)
            && (!must_be_random || is_random(first_line));
        is_secret.then_some(value)
    }

    fn before(&self) -> &'a str {
        &self.text[..self.name.start]
    }

    /// What stands before the name on its line, as far as it matters.
    fn line_before(&self) -> &'a str {
        const MAX_BYTES: usize = 200;
        let earliest = self.text.ceil_char_boundary(self.name.start.saturating_sub(MAX_BYTES));
        self.before()[earliest..].rsplit('\n').next().unwrap_or_default()
    }

    /// The token in `badge.svg?token=…` is there to be published.
    fn is_in_badge(&self) -> bool {
        self.before().ends_with(['?', '&'])
            && self.line_before().rsplit_once("://").is_some_and(|(_, address)| {
                !address.contains([' ', ')', '"', '\''])
                    && ["/badge", ".svg?", "shields.io/"].iter().any(|it| address.contains(it))
            })
    }

    /// `${DB_PASSWORD:-…}`
    fn shell_default(&self, rest: &'a str) -> Option<&'a str> {
        let value = match self.joint {
            _ if !self.before().ends_with("${") => return None,
            ":" => rest.strip_prefix('-')?,
            ":=" => rest,
            _ => return None,
        };
        Some(inline(value).split(['}', '\n']).next()?.trim_matches(['"', '\'']))
    }

    /// `curl -H 'X-Api-Key: …'` and `**Password:** …`
    fn word_in_text(&self, rest: &'a str) -> Option<&'a str> {
        let is_in_text = !self.manner.is_code || self.before().ends_with(['"', '\'', '`']);
        if self.joint.trim_end() != ":" || !is_in_text || self.kind() == Kind::Key {
            return None;
        }
        let starts = ["** ", "Basic ", "Token ", "token "];
        let rest = starts.iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
        inline(rest).split(|it| " \t\r\n\"'`\\,;<([{".contains(it)).next()
    }

    /// `STRIPE_KEY` is spelt as an environment variable, so it is more likely a service's.
    fn kind(&self) -> Kind {
        let name = &self.text[self.name.clone()];
        let is_variable = name.contains("_KEY") && !name.contains("PUBLI");
        if self.kind == Kind::Key && is_variable { Kind::Token } else { self.kind }
    }

    fn unquoted<'t>(&self, rest: &'t str) -> Option<&'t str> {
        let before = self.before();
        let until = |ends: &str| inline(rest).split(|it| ends.contains(it)).next();
        if self.joint.starts_with('>') {
            return if before.ends_with('<') { until("<\n") } else { None };
        }
        if self.manner.is_code {
            // In a string: `Server=db;Password=…` and `?api_key=…`.
            let value = until(" \t\r\n\"'`\\;&,")?;
            let is_expression = value.contains(['(', ')', '[', '{', '.', '?']);
            return (self.joint == "=" && !is_expression).then_some(value);
        }
        let Some(margin) = self.margin() else {
            // YAML's `{ user: app, password: … }`. Documentation has JavaScript's in that form.
            let line = self.line_before();
            let is_in_map = self.joint.ends_with(": ")
                && !self.manner.is_sample
                && line.trim_end().ends_with(['{', ','])
                && line.matches('{').count() > line.matches('}').count()
                && !rest.starts_with(['{', '[', '*', '&', '!']);
            return match self.joint {
                "=" => until(" \t\r\n\"'`\\;&,)"),
                _ if is_in_map => until(",}\r\n").map(str::trim_end),
                _ => None,
            };
        };
        let line = rest.split(['\r', '\n']).next()?;
        let value = line.split(" #").next()?.trim_end().trim_end_matches([',', ';', '\\', ' ']);
        match value {
            "" | "|" | "|-" | "|+" | ">" | ">-" | ">+" if self.joint.contains(':') => {
                let block = indented_block(&rest[line.len()..], margin);
                let first = block.lines().next()?;
                let is_nested =
                    first.contains(": ") || first.ends_with(':') || first.starts_with(['-', '#']);
                (!is_nested).then_some(block)
            }
            // YAML's alias, tag and collections.
            _ if value.starts_with("[\"") || value.starts_with("['") => None,
            _ if value.starts_with(['{', '[', '*', '&', '!']) && !is_random(value) => None,
            // `PASSWORD=… npm start`
            _ if self.joint == "=" && before.ends_with(char::is_whitespace) && margin > 0 => {
                value.split(' ').next()
            }
            _ if self.joint == "=" && has_command(value) => value.split(' ').next(),
            _ if is_sentence(value) => None,
            _ => Some(value),
        }
    }

    /// The indentation of a name that is the first thing on its line.
    fn margin(&self) -> Option<usize> {
        let before = self.line_before();
        let rest = before.trim_start_matches([' ', '\t', '-', '#', ';', '\u{feff}']);
        // `spring.datasource.password`, and `name: DB_PASSWORD` with its value below.
        let is_first = rest.chars().all(|it| it.is_ascii_alphanumeric() || "._-\"'".contains(it));
        (is_first || self.joint.contains("alue")).then_some(before.len() - rest.len())
    }
}

fn inline(rest: &str) -> &str {
    &rest[..rest.floor_char_boundary(MAX_INLINE_BYTES)]
}

/// What follows `PGPASSWORD=` in `PGPASSWORD=… psql`.
fn has_command(value: &str) -> bool {
    let mut words = value.split(' ');
    let (Some(first), Some(second)) = (words.next(), words.next()) else { return false };
    is_random(first)
        || COMMANDS.contains(&second)
        || second.contains(['/', '='])
        || value.contains(" -")
}

/// `# Secret: The value that signs a cookie`
fn is_sentence(value: &str) -> bool {
    value.starts_with(char::is_uppercase)
        && value.split(' ').skip(1).any(|word| SENTENCE_WORDS.contains(&word))
}

/// The inside of the string that `text` starts with, perhaps on the next line.
fn quoted(text: &str) -> Option<&str> {
    let text = text.trim_start();
    for quotes in ["\"\"\"", "'''"] {
        if let Some(inside) = text.strip_prefix(quotes) {
            return Some(inside.split_once(quotes)?.0.trim());
        }
    }
    // JSON inside a string.
    if let Some(inside) = text.strip_prefix("\\\"") {
        return inside.split(['\\', '\n']).next();
    }
    let quote = text.bytes().next().filter(|byte| b"\"'`".contains(byte))?;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' => return None,
            // With a colon after it, it is the next name in YAML.
            _ if byte == quote => return (!text[at + 1..].starts_with(": ")).then(|| &text[1..at]),
            _ => {}
        }
    }
    None
}

/// The lines at the start of `text` that are indented beyond `margin`.
pub fn indented_block(text: &str, margin: usize) -> &str {
    let is_inside =
        |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > margin;
    let length = text.split_inclusive('\n').take_while(is_inside).map(str::len).sum();
    text[..length].trim()
}
