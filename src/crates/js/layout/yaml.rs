//! What Prettier changes in edited YAML: the quotes, and where a list in brackets breaks.
//!
//! ```yaml
//! files: ["*.cjs"]
//! extends:
//!   ["a-list-that-does-not-fit-on-the-line-of-its-key", "goes-below-it"]
//! ```

use regraft_base::edit::{Range, RelPath, TextEditBuilder};
use unicode_width::UnicodeWidthStr;

use super::{Options, TrailingCommas};
use crate::config::{Config, Value};
use crate::syntax::Source;

/// Like [`super::code`].
pub fn yaml(path: &RelPath, before: &str, after: &str, options: &Options) -> Option<String> {
    let config = Config::parse(path, after).ok()?;
    let source = Source { text: after, comments: &[] };
    let mut walk = Walk { source, before, options, edit: TextEditBuilder::default() };
    walk.value(&config.root);
    Some(walk.edit.finish().ok()?.apply(after))
}

struct Walk<'a> {
    source: Source<'a>,
    before: &'a str,
    options: &'a Options,
    edit: TextEditBuilder,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value) {
        if value.as_str().is_some() && self.is_new(value.range) {
            self.edit.replace(value.range, self.requoted(value));
        }
        for item in value.items().into_iter().filter(|_| value.is_array()) {
            self.value(item);
        }
        for property in value.properties() {
            self.value(property.key);
            if !self.list(property.key.range, property.value) {
                self.value(property.value);
            }
        }
    }

    fn is_new(&self, range: Range) -> bool {
        let (start, end) = (self.source.line_start(range.start), self.source.next_line(range.end));
        !self.before.contains(self.source.slice(start, end))
    }

    fn requoted(&self, scalar: &Value) -> String {
        let written = scalar.range.of(self.source.text);
        let body = written.strip_prefix(['\'', '"']).and_then(|it| it.strip_suffix(['\'', '"']));
        match body.filter(|it| !it.contains(['\'', '"', '\\'])).zip(self.options.quote) {
            Some((body, quote)) => format!("{quote}{body}{quote}"),
            None => written.to_owned(),
        }
    }

    /// Returns whether `value` is an edited list of scalars in brackets, which it then lays out.
    fn list(&mut self, key: Range, value: &Value) -> bool {
        let (source, items) = (self.source, value.items());
        let range = Range::new(key.end, value.range.end.max(key.end));
        let written = range.of(source.text);
        let is_plain = written.strip_prefix(':').is_some_and(|it| it.trim_start().starts_with('['))
            && !written.contains(" #")
            && source.ends_line(range.end)
            && items
                .iter()
                .all(|it| value.range.contains(it.range) && !it.is_array() && !it.is_object());
        if !is_plain || items.is_empty() || !self.is_new(range) {
            return false;
        }
        let Options { width, tab_width, newline, trailing_commas, .. } = *self.options;
        let line_start = source.line_start(key.start);
        let margin = " ".repeat((key.start - line_start) as usize + tab_width);
        let items: Vec<_> = items.iter().map(|item| self.requoted(item)).collect();
        let flat = format!("[{}]", items.join(", "));
        let text = if source.slice(line_start, key.end).width() + ": ".len() + flat.width() <= width
        {
            format!(": {flat}")
        } else if margin.len() + flat.width() <= width {
            format!(":{newline}{margin}{flat}")
        } else {
            let line = format!("{newline}{margin}{}", " ".repeat(tab_width));
            let comma = if trailing_commas > TrailingCommas::None { "," } else { "" };
            let items = items.join(&format!(",{line}"));
            format!(":{newline}{margin}[{line}{items}{comma}{newline}{margin}]")
        };
        self.edit.replace(range, text);
        true
    }
}
