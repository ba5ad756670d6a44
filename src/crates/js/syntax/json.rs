//! Reads JSON into plain data. `config` reads it with ranges, and edits it.

use jsonc_parser::ast::{Array, Object, ObjectProp, StringLit, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use regraft_base::edit::{Range, TextEdit, TextEditBuilder};

use super::{Source, Style, require_shallow};

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Reads JSON as Node does.
pub fn read_strict(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(without_bom(text))
}

/// Whether Node would read it. It builds nothing, and so has no limit on depth.
pub fn is_strict(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(without_bom(text)).is_ok()
}

/// Reads JSON with comments and trailing commas.
pub fn read_lenient(text: &str) -> Result<serde_json::Value, String> {
    require_shallow(text).map_err(|error| error.message)?;
    let value = jsonc_parser::parse_to_serde_value(without_bom(text), &ParseOptions::default());
    value.map(|value| value.unwrap_or(serde_json::json!({}))).map_err(|error| error.to_string())
}

// SWITCH: lead, project. All from here on is replaced by `config`.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The top-level object of `text`, and an editor for it.
pub fn open(text: &str) -> Option<(Object<'_>, Editor<'_>)> {
    require_shallow(text).ok()?;
    let body = without_bom(text);
    let parsed =
        jsonc_parser::parse_to_ast(body, &CollectOptions::default(), &ParseOptions::default());
    let Value::Object(root) = parsed.ok()?.value? else { return None };
    let bom = (text.len() - body.len()) as u32;
    let editor = Editor {
        text,
        bom,
        style: Style::of_layout(text),
        edit: TextEditBuilder::default(),
        additions: Vec::new(),
    };
    Some((root, editor))
}

pub struct Editor<'a> {
    text: &'a str,
    bom: u32,
    style: Style,
    edit: TextEditBuilder,
    additions: Vec<Addition>,
}

/// All that goes in at one place is written together, so that it gets its commas once.
struct Addition {
    container: Range,
    after: Option<Range>,
    items: Vec<String>,
}

impl Editor<'_> {
    pub fn range(&self, node: &impl Ranged) -> Range {
        Range::new(self.bom + node.start() as u32, self.bom + node.end() as u32)
    }

    pub fn replace(&mut self, node: &impl Ranged, text: &str) {
        self.edit.replace(self.range(node), quoted(text));
    }

    /// Gives `key` the JSON text `value`. A new key goes after the last of `neighbours` that is
    /// there, or at the end.
    pub fn set(&mut self, object: &Object<'_>, key: &str, value: &str, neighbours: &[&str]) {
        self.set_all(object, &[(key, value)], neighbours);
    }

    pub fn set_all(&mut self, object: &Object<'_>, entries: &[(&str, &str)], neighbours: &[&str]) {
        let mut added = Vec::new();
        for (key, value) in entries {
            match object.get(key) {
                Some(property) => self.edit.replace(self.range(&property.value), *value),
                None => added.push(format!("{}: {value}", quoted(key))),
            }
        }
        let is_neighbour =
            |property: &&ObjectProp<'_>| neighbours.contains(&property.name.as_str());
        let after = object.properties.iter().rfind(is_neighbour).or(object.properties.last());
        self.append(self.range(object), after.map(|property| self.range(property)), &added);
    }

    pub fn push(&mut self, array: &Array<'_>, items: &[String]) {
        let items: Vec<_> = items.iter().map(|item| quoted(item)).collect();
        self.append(self.range(array), array.elements.last().map(|last| self.range(last)), &items);
    }

    /// The text of a new object with these entries, to become a value inside `parent`.
    pub fn object(&self, parent: &Object<'_>, entries: &[(&str, &str)]) -> String {
        let entries: Vec<_> =
            entries.iter().map(|(key, value)| format!("{}: {value}", quoted(key))).collect();
        let first = parent.properties.first().map(|first| self.range(first).start);
        match first.filter(|start| self.source().starts_line(*start)) {
            Some(start) => {
                let Style { newline, indent, .. } = self.style;
                let outer = format!("{newline}{}", self.source().indentation(start));
                format!("{{{outer}{indent}{}{outer}}}", entries.join(&format!(",{outer}{indent}")))
            }
            None => format!("{{ {} }}", entries.join(", ")),
        }
    }

    fn append(&mut self, container: Range, after: Option<Range>, items: &[String]) {
        match self.additions.iter_mut().find(|it| (it.container, it.after) == (container, after)) {
            Some(known) => known.items.extend_from_slice(items),
            None => self.additions.push(Addition { container, after, items: items.to_vec() }),
        }
    }

    fn write(&mut self, Addition { container, after, items }: Addition) {
        if items.is_empty() {
            return;
        }
        let Some(after) = after else {
            return self.edit.insert(container.start + 1, format!(" {} ", items.join(", ")));
        };
        let source = self.source();
        if !source.starts_line(after.start) {
            return self.edit.insert(after.end, format!(", {}", items.join(", ")));
        }
        let line = format!("{}{}", self.style.newline, source.indentation(after.start));
        let items = items.join(&format!(",{line}"));
        // A comment at the end of the line belongs to the entry that is there.
        let line_end = source.line_end(after.end);
        let rest = source.slice(after.end, line_end).trim();
        let comment = rest.trim_start_matches([',', ' ', '\t']);
        if !(comment.starts_with("//") || comment.starts_with("/*") && comment.ends_with("*/")) {
            self.edit.insert(after.end, format!(",{line}{items}"));
        } else if rest.starts_with(',') {
            self.edit.insert(line_end, format!("{line}{items},"));
        } else {
            self.edit.insert(after.end, ",");
            self.edit.insert(line_end, format!("{line}{items}"));
        }
    }

    fn source(&self) -> Source<'_> {
        Source { text: self.text, comments: &[] }
    }

    pub fn into_edit(mut self) -> TextEditBuilder {
        for addition in std::mem::take(&mut self.additions) {
            self.write(addition);
        }
        self.edit
    }

    pub fn finish(self) -> TextEdit {
        self.into_edit().finish().expect("each value is set at most once")
    }
}

/// Every string inside `value`, at any depth. Keys are left out.
pub fn strings<'v, 'a>(value: &'v Value<'a>) -> Vec<&'v StringLit<'a>> {
    match value {
        Value::StringLit(string) => vec![string],
        Value::Array(array) => array.elements.iter().flat_map(strings).collect(),
        Value::Object(object) => object.properties.iter().flat_map(|p| strings(&p.value)).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_type(text: &str) -> String {
        let (root, mut editor) = open(text).unwrap();
        editor.set(&root, "type", "\"module\"", &["name"]);
        editor.finish().apply(text)
    }

    #[test]
    fn a_new_key_follows_the_layout() {
        assert_eq!(with_type("{}"), r#"{ "type": "module" }"#);
        assert_eq!(with_type(r#"{ "name": "a" }"#), r#"{ "name": "a", "type": "module" }"#);
        assert_eq!(
            with_type("\u{feff}{\r\n\t\"name\": \"a\",\r\n\t\"x\": 1\r\n}"),
            "\u{feff}{\r\n\t\"name\": \"a\",\r\n\t\"type\": \"module\",\r\n\t\"x\": 1\r\n}"
        );
    }

    #[test]
    fn a_comment_stays_with_its_entry() {
        assert_eq!(
            with_type("{\n  \"name\": \"a\" // why\n}"),
            "{\n  \"name\": \"a\", // why\n  \"type\": \"module\"\n}"
        );
    }

    #[test]
    fn several_additions_at_one_place_share_their_commas() {
        for text in ["{}", "{\n  \"a\": 1 // one\n}"] {
            let (root, mut editor) = open(text).unwrap();
            editor.set(&root, "b", "2", &[]);
            editor.set(&root, "c", "3", &[]);
            let edited = editor.finish().apply(text).replace("// one", "");
            assert_eq!(read_strict(&edited).unwrap()["c"], 3, "{edited}");
        }
    }
}
