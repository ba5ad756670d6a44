//! Which rules a file is judged by. `password: sesame` is a secret in YAML, and code in a script.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;
use super::settings::holds_tokens;
use crate::edit::RelPath;

const CODE: &str = "astro c cc cjs coffee cpp cs css cts ejs flow go gql graphql h hbs hpp htm html \
    java js jsx kt less lua map mjs mts php prisma proto pug py rb rs sass scss snap svelte svg swift \
    ts tsx vue";
const PROSE: &str = "adoc markdown md mdx rst";
const LOGS: &str = "err har jsonl log ndjson out";
const LOG_FOLDERS: &str = "_logs log logs";
/// A path with one of these words holds made-up values, or the word for "password" in a language.
const SAMPLES: &str = "cy e2e example examples fixture fixtures i18n l10n lang langs locale locales \
    messages mock mocks openapi sample samples snapshots spec specs stories swagger template test \
    testdata tests translation translations";
/// A text is a log if a third of its first lines start like a record.
const LINES_TRIED: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A package manager's.
    Settings,
    Log,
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
            Self::Text(manner) if first_line.starts_with("#!") && first_line.contains("node") => {
                Self::Text(Manner { is_code: true, ..manner })
            }
            Self::Text(manner) if !manner.is_code && reads_like_log(text) => Self::Log,
            format => format,
        }
    }

    fn by_name(path: &RelPath) -> Self {
        let lower = path.as_str().to_ascii_lowercase();
        let (folders, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let (is_code, is_prose) = (lists(CODE, extension), lists(PROSE, extension));
        // As in `app.log.1` and `logs/current`.
        let is_log = name.split(['.', '-']).skip(1).any(|part| part == "log")
            || lists(LOGS, extension)
            || folders.split('/').any(|folder| lists(LOG_FOLDERS, folder));
        if holds_tokens(path) {
            Self::Settings
        } else if is_log && !is_code && !is_prose && !matches!(extension, "json" | "yaml" | "yml") {
            Self::Log
        } else {
            let mut words = lower.split(['/', '.', '-', '_']);
            let is_sample = is_prose || words.any(|word| lists(SAMPLES, word));
            Self::Text(Manner { is_code, is_sample })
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

/// `list` has its words parted by spaces.
pub fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
