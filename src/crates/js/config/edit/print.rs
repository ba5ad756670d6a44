//! Writes new values in the way that a configuration writes its own.

use regraft_base::edit::Range;
use serde_json::Value as Json;

use crate::config::value::{Key, Kind, Value};
use crate::config::{Config, Format, yaml};
use crate::syntax::names::is_identifier_name;
use crate::syntax::{Source, Style, print};

#[derive(Clone, Copy)]
pub struct Printer {
    pub format: Format,
    pub style: Style,
    /// `{ 'a': 1 }`, where `a` would do.
    quotes_keys: bool,
    /// `a: 'b'`, where YAML needs no quotes.
    quotes_words: bool,
    /// After the last entry of a list that has a line for each.
    trailing_commas: bool,
    /// The dashes of a YAML list are further in than its key.
    pub indents_items: bool,
}

/// Counts the places that have a habit against those that do not.
#[derive(Default)]
struct Votes(i32);

impl Votes {
    fn add(&mut self, has_habit: bool) {
        self.0 += if has_habit { 1 } else { -1 };
    }

    fn result(&self, on_a_tie: bool) -> bool {
        if self.0 == 0 { on_a_tie } else { self.0 > 0 }
    }
}

impl Printer {
    pub fn of(config: &Config) -> Self {
        let mut printer = Self {
            format: config.format,
            style: Style::of_layout(&config.text),
            quotes_keys: false,
            quotes_words: false,
            trailing_commas: false,
            indents_items: true,
        };
        // There is one way to write JSON that every reader takes.
        if config.format != Format::Json {
            printer.adopt_habits(config);
        }
        printer
    }

    fn adopt_habits(&mut self, config: &Config) {
        let source = Source { text: &config.text, comments: &config.comments };
        let from = |offset| source.slice(offset, source.end());
        let is_quoted = |value: &Value| from(value.range.start).starts_with(['\'', '"']);
        let [mut doubles, mut keys, mut words, mut commas, mut spaces, mut items] =
            <[Votes; 6]>::default();
        for value in config.root.descendants() {
            if let Some(text) = value.as_str() {
                if is_quoted(value) {
                    doubles.add(from(value.range.start).starts_with('"'));
                }
                if is_yaml_word(text) {
                    words.add(is_quoted(value));
                }
            }
            for entry in value.entries() {
                let Key::Name(key) = &entry.key else { continue };
                if entry.name().is_some_and(is_identifier_name) {
                    keys.add(is_quoted(key));
                }
                if entry.value.is_array() && self.is_block(entry.value.range, source.text) {
                    let [of_key, of_items] =
                        [key, &entry.value].map(|it| source.indentation(it.range.start));
                    items.add(of_items.len() > of_key.len());
                }
            }
            let Some(last) = value.entries().last() else { continue };
            if source.starts_line(last.range.start) {
                commas.add(from(last.range.end).starts_with(','));
            } else if let Some(inside) = from(value.range.start).strip_prefix('{') {
                spaces.add(inside.starts_with(' '));
            }
        }
        let first_quote = source.text.chars().find(|it| matches!(it, '\'' | '"'));
        self.style.quote = if doubles.result(first_quote == Some('"')) { '"' } else { '\'' };
        self.style.brace_spaces = spaces.result(true);
        self.quotes_keys = keys.result(false);
        self.quotes_words = words.result(false);
        self.trailing_commas = commas.result(false);
        self.indents_items = items.result(true);
    }

    /// Whether the object or array at `range` is laid out by indentation.
    pub fn is_block(&self, range: Range, text: &str) -> bool {
        self.format == Format::Yaml && !range.of(text).starts_with(['{', '['])
    }

    /// For a string in the place of `old`, which keeps its quotes or its lack of them.
    pub fn like(mut self, old: &Value, text: &str) -> Self {
        if old.as_str().is_some() {
            let quote = old.range.of(text).chars().next().filter(|it| matches!(it, '\'' | '"'));
            self.quotes_words = quote.is_some();
            self.style.quote = quote.unwrap_or(self.style.quote);
        }
        self
    }

    pub fn last_comma(&self) -> &'static str {
        if self.trailing_commas { "," } else { "" }
    }

    pub fn key(&self, name: &str) -> String {
        match self.format {
            Format::Code(_) if !self.quotes_keys => print::key(name, self.style),
            Format::Yaml if !self.quotes_keys && is_yaml_word(name) => name.to_owned(),
            _ => self.quoted(name),
        }
    }

    fn quoted(&self, text: &str) -> String {
        match self.format {
            Format::Code(_) => print::string(text, self.style.quote),
            Format::Yaml if self.style.quote == '\'' && !text.contains(char::is_control) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            Format::Json | Format::Yaml => Json::from(text).to_string(),
        }
    }

    /// `key: value`, or an item if there is no key.
    pub fn entry(&self, key: Option<&str>, value: &Json, margin: Option<&str>) -> String {
        let value = self.value(value, margin);
        key.map_or_else(|| value.clone(), |key| format!("{}: {value}", self.key(key)))
    }

    /// Given the `margin` of the line that it starts on, an object gets a line for each key.
    pub fn value(&self, value: &Json, margin: Option<&str>) -> String {
        match (value, margin) {
            (Json::Object(object), Some(margin)) if !object.is_empty() => {
                let Style { newline, indent, .. } = self.style;
                let inner = format!("{margin}{indent}");
                let entries =
                    object.iter().map(|(key, it)| self.entry(Some(key), it, Some(&inner)));
                let entries = Vec::from_iter(entries).join(&format!(",{newline}{inner}"));
                format!("{{{newline}{inner}{entries}{}{newline}{margin}}}", self.last_comma())
            }
            (Json::Object(object), _) => {
                let entries = object.iter().map(|(key, it)| self.entry(Some(key), it, None));
                let space = if self.style.brace_spaces && !object.is_empty() { " " } else { "" };
                format!("{{{space}{}{space}}}", Vec::from_iter(entries).join(", "))
            }
            (Json::Array(items), Some(margin)) if self.needs_lines(items, margin) => {
                let Style { newline, indent, .. } = self.style;
                let inner = format!("{margin}{indent}");
                let items = Vec::from_iter(items.iter().map(|it| self.value(it, Some(&inner))));
                let items = items.join(&format!(",{newline}{inner}"));
                format!("[{newline}{inner}{items}{}{newline}{margin}]", self.last_comma())
            }
            (Json::Array(items), _) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item, None)).collect();
                format!("[{}]", items.join(", "))
            }
            (Json::String(text), _) => {
                let is_bare = self.format == Format::Yaml && !self.quotes_words;
                if is_bare && is_yaml_word(text) { text.clone() } else { self.quoted(text) }
            }
            (Json::Null | Json::Bool(_) | Json::Number(_), _) => value.to_string(),
        }
    }

    /// A list of settings does, and so does one that would be too long for a line with its key.
    fn needs_lines(&self, items: &[Json], margin: &str) -> bool {
        const ROOM: usize = 60;
        let is_settings = |item: &Json| item.as_object().is_some_and(|it| it.len() > 1);
        items.first().is_some_and(is_settings)
            || margin.len() + self.value(&Json::from(items), None).len() > ROOM
    }
}

/// Whether every YAML reader takes `text` for that string without quotes, also between brackets.
fn is_yaml_word(text: &str) -> bool {
    // YAML 1.1 has more booleans, and reads `1_000`, `1:30` and `2020-01-01` as numbers and dates.
    let is_old_boolean = ["y", "n", "yes", "no", "on", "off"].contains(&&*text.to_lowercase());
    text.starts_with(|it: char| it.is_alphanumeric() || "./_^$".contains(it))
        && text.chars().all(|it| it.is_alphanumeric() || " ./_^$-+=@:*<>()&|'\"".contains(it))
        && text.contains(char::is_alphabetic)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !is_old_boolean
        && matches!(yaml::plain(text), Kind::String(_))
}
