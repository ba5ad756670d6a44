//! A JSON, YAML or JavaScript configuration as a value with ranges.
//!
//! These three read as the same [`Value`], and an [`Editor`] sets a key of any of them in the
//! file's own style:
//!
//! ```text
//! { "env": { "node": true } }                  // .eslintrc.json
//! env: { node: true }                          // .eslintrc.yml
//! module.exports = { env: { node: true } };    // .eslintrc.js
//! ```
//!
//! Must never know: any one tool's settings.

mod code;
mod edit;
mod edits;
mod json;
#[cfg(test)]
mod tests;
mod value;
mod yaml;

use std::sync::Arc;

use regraft_base::edit::{Range, RelPath};
use regraft_base::workspace::Workspace;

pub use self::code::Origin;
pub use self::edit::{Editor, Reason, Refusal};
pub use self::edits::{Edits, EditsError};
pub use self::value::{Lookup, Property, Value};
use crate::syntax::{Language, SyntaxError};

/// Constants and aliases are expanded, and a few lines of them can stand for billions of values:
/// `const b = [a, a], c = [b, b]`. What lies past this many is unknown.
const MAX_EXPANDED: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With or without comments and trailing commas.
    Json,
    Yaml,
    Code(Language),
}

impl Format {
    /// A file such as `.eslintrc` or `.eslintrc-base` may be JSON or YAML, so its text decides.
    fn of(path: &RelPath, text: &str) -> Option<Self> {
        let is_rc_file = path.file_name().starts_with('.') && path.file_name().contains("rc");
        let opens_comment = || text.trim_start_matches('\u{feff}').trim_start().starts_with('/');
        match path.extension() {
            "json" | "jsonc" | "json5" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ if let Some(language) = Language::of(path) => Some(Self::Code(language)),
            _ if !is_rc_file => None,
            _ if opens_comment() || json::read(text).is_ok() => Some(Self::Json),
            _ => Some(Self::Yaml),
        }
    }

    fn read(self, text: &str) -> Result<Tree, SyntaxError> {
        match self {
            Self::Json => json::read(text),
            Self::Yaml => yaml::read(text),
            Self::Code(language) => code::read(text, language),
        }
    }
}

#[derive(Debug)]
pub struct Config {
    pub path: RelPath,
    pub text: Arc<str>,
    pub format: Format,
    /// For code, what it exports. An empty JSON or YAML file is null.
    pub root: Value,
    literals: Vec<Value>,
    origins: Vec<Origin>,
    comments: Vec<Range>,
    locks: Vec<Lock>,
}

/// What the reader of a format makes of a text.
struct Tree {
    root: Value,
    /// In code, every value that is written, whether or not it is seen to reach the export.
    literals: Vec<Value>,
    origins: Vec<Origin>,
    /// In text order.
    comments: Vec<Range>,
    locks: Vec<Lock>,
}

/// A stretch of the text whose values can be read, but not edited.
type Lock = (Range, Reason);

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}")]
    Unreadable(String),
    #[error("its name is not that of a JSON, YAML, JavaScript or TypeScript file")]
    UnknownFormat,
    #[error("{}", .0.message)]
    Syntax(SyntaxError),
}

impl Config {
    pub fn read(workspace: &Workspace, path: &RelPath) -> Result<Self, ReadError> {
        let text = workspace.read(path).map_err(|why| ReadError::Unreadable(why.to_owned()))?;
        let mut config = Self::parse(path, text.content.clone())?;
        if text.invalid_at.is_some() {
            config.locks.push((config.whole(), Reason::NotUtf8));
        }
        Ok(config)
    }

    pub fn parse(path: &RelPath, text: impl Into<Arc<str>>) -> Result<Self, ReadError> {
        let text = text.into();
        let format = Format::of(path, &text).ok_or(ReadError::UnknownFormat)?;
        let Tree { root, literals, origins, comments, locks } =
            format.read(&text).map_err(ReadError::Syntax)?;
        Ok(Self { path: path.clone(), text, format, root, literals, origins, comments, locks })
    }

    /// Like [`Value::anywhere`], for all of the file. It also finds what reaches the export in ways
    /// that cannot be followed: `Object.assign(config, { key: 1 })`.
    pub fn anywhere(&self, key: &str) -> Vec<&Value> {
        let values = [&self.root].into_iter().chain(&self.literals);
        value::in_text_order(values.flat_map(|value| value.anywhere(key)).collect())
    }

    pub fn whole(&self) -> Range {
        Range::new(0, self.text.len() as u32)
    }

    /// The expressions within `range` that other files give, each before those inside it.
    pub fn origins(&self, range: Range) -> impl Iterator<Item = &Origin> {
        self.origins.iter().filter(move |origin| range.contains(origin.range))
    }

    /// Where a value comes from, if all of it comes from another file.
    pub fn origin_of(&self, value: &Value) -> Option<&Origin> {
        self.origins.iter().find(|origin| origin.range == value.range && !value.is_known())
    }

    /// Every object in the file that has one of these keys itself, such as the argument of a call.
    pub fn objects_with(&self, keys: &[&str]) -> Vec<&Value> {
        let values = [&self.root].into_iter().chain(&self.literals).flat_map(Value::descendants);
        let has_key = |value: &&Value| {
            value.entries().iter().any(|entry| entry.name().is_some_and(|it| keys.contains(&it)))
        };
        value::in_text_order(values.filter(has_key).collect())
    }
}

/// The text after its byte order mark, and where that starts.
fn after_bom(text: &str) -> (&str, u32) {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    (body, (text.len() - body.len()) as u32)
}
