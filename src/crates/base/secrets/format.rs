//! Which rules a file is judged by. `password: sesame` is a secret in YAML, and code in a script.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;
use super::settings::holds_tokens;
use super::values::Kind;
use super::words::{CODE, LANGUAGES, LOG_FOLDERS, LOGS, PROSE, SAMPLES};
use crate::edit::RelPath;

/// A text is a log if a third of its first lines start like a record.
const LINES_TRIED: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A package manager's.
    Settings,
    Log,
    /// Its name says that it may hold a secret and nothing else.
    Value(Manner),
    Text(Manner),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Manner {
    /// A value with no quotes is an expression.
    pub is_code: bool,
    /// Tests, examples and documentation, where a value such as `secret123` is made up.
    pub is_sample: bool,
}

impl Manner {
    pub const CODE: Self = Self { is_code: true, is_sample: false };
    pub const CONFIG: Self = Self { is_code: false, is_sample: false };
}

impl Format {
    pub fn of(path: &RelPath, text: &str) -> Self {
        let first_line = text.lines().next().unwrap_or_default();
        match Self::by_name(path) {
            Self::Text(manner) | Self::Value(manner)
                if first_line.starts_with("#!") && first_line.contains("node") =>
            {
                Self::Text(Manner { is_code: true, ..manner })
            }
            Self::Text(manner) | Self::Value(manner) if !manner.is_code && reads_like_log(text) => {
                Self::Log
            }
            format => format,
        }
    }

    fn by_name(path: &RelPath) -> Self {
        let lower = path.as_str().to_ascii_lowercase();
        let (folders, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let (is_code, is_prose) = (CODE.contains(&extension), PROSE.contains(&extension));
        // As in `app.log.1` and `logs/current`.
        let is_log = name.split(['.', '-']).skip(1).any(|part| part == "log")
            || LOGS.contains(&extension)
            || folders.split('/').any(|folder| LOG_FOLDERS.contains(&folder));
        if holds_tokens(path) {
            Self::Settings
        } else if is_log && !is_code && !is_prose && !matches!(extension, "json" | "yaml" | "yml") {
            Self::Log
        } else {
            let mut words = lower.split(['/', '.', '-', '_']);
            let is_sample =
                is_prose || is_translation(name) || words.any(|word| SAMPLES.contains(&word));
            let manner = Manner { is_code, is_sample };
            if !is_code && is_named_for_value(folders, name) {
                Self::Value(manner)
            } else {
                Self::Text(manner)
            }
        }
    }
}

/// Whether any text has the same secrets under either name.
pub fn judged_alike(one: &RelPath, other: &RelPath) -> bool {
    Format::by_name(one) == Format::by_name(other)
}

fn reads_like_log(text: &str) -> bool {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"\A\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|(?:\w{3} +\d+ )?\d\d:\d\d:\d\d",
            r#"|(?i:trace|debug|info|warn|warning|error|fatal)(?:\]| +[^\s=:])|\{"(?:level|time|log)"#,
            r"|npm (?:ERR|error|warn|verb)|\+ \w|[\d.]+ \S+ \S+ \[\d)",
        ))
    });
    let lines: Vec<_> = text.lines().take(LINES_TRIED).collect();
    let records = lines.iter().filter(|line| RECORD.is_match(line.as_bytes())).count();
    records > 0 && records * 3 >= lines.len()
}

/// `en.json`, `pt-br.yml`
fn is_translation(name: &str) -> bool {
    let Some((stem, "json" | "yaml" | "yml")) = name.split_once('.') else { return false };
    let (language, region) = stem.split_once(['-', '_']).unwrap_or((stem, ""));
    LANGUAGES.contains(&language) && matches!(region.len(), 0 | 2)
}

/// `.token`, `db_password.txt`, `secrets/stripe`
fn is_named_for_value(folders: &str, name: &str) -> bool {
    let stem = name.strip_suffix(".txt").unwrap_or(name);
    let is_in_secrets = matches!(folders.rsplit('/').next(), Some("secrets" | ".secrets"));
    matches!(Kind::of(stem), Some(Kind::Password | Kind::Token))
        || (is_in_secrets && !stem.contains('.'))
}
