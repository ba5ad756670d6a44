//! Where a setting can be written, whether or not the objects that lead to it exist.
//!
//! ```js
//! preset: 'ts-jest',                     // transform: { '^.+\\.tsx?$': ['ts-jest', { new: 1 }] }
//! transform: { '\\.ts$': 'ts-jest' },    // ['ts-jest', { new: 1 }]
//! ...createDefaultPreset(),              // createDefaultPreset({ new: 1 })
//! ```

use regraft_base::edit::RelPath;
use serde_json::{Map, Value as Json, json};

use super::settings::{Origin, Source};
use crate::config::{Editor, Edits, Refusal, Value};

/// A value, with the file that it is written in.
#[derive(Clone, Debug)]
pub struct Place {
    pub(super) source: Source,
    pub value: Value,
}

impl Place {
    pub fn path(&self) -> &RelPath {
        &self.source.config.path
    }

    pub fn text(&self) -> &str {
        &self.source.config.text
    }

    /// The path that it spells, also in pieces: `path.join(__dirname, 'a', 'b')`.
    pub fn as_path(&self) -> String {
        let strings = self.value.strings().into_iter();
        let pieces = strings.filter(|(_, it)| self.value.range.contains(it.range));
        pieces.map(|(text, _)| text).collect::<Vec<_>>().join("/")
    }

    /// Whether it spreads a parameter of the function that returns it.
    pub(super) fn is_open(&self) -> bool {
        let mut spreads = self.value.unknown_spreads().into_iter();
        spreads.any(|it| self.with(it).is_parameter())
    }

    pub(super) fn is_parameter(&self) -> bool {
        self.value.parts().is_empty() && self.source.config.origin_of(&self.value).is_none()
    }

    /// All that share the value are settings of Jest, and want the same.
    pub fn editor<'e>(&self, edits: &'e mut Edits<'_>) -> &'e mut Editor {
        let editor = edits.config(&self.source.config);
        editor.unlock(&self.value);
        editor
    }

    pub(super) fn with(&self, value: &Value) -> Self {
        Self { source: self.source.clone(), value: value.clone() }
    }

    pub(super) fn is_own(&self) -> bool {
        self.source.origin != Origin::Elsewhere
    }
}

#[derive(Clone, Debug)]
pub struct Slot {
    place: Place,
    manner: Manner,
    missing: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Manner {
    Extend,
    Prepend,
    Replace,
    /// With the offset between the parentheses of a call.
    Argument(u32),
}

#[derive(Clone, Debug)]
enum Step {
    Key(String),
    /// The second item of `[transformer, options]`.
    OptionsOf(String),
}

impl Slot {
    pub(super) fn new(place: Place, manner: Manner) -> Self {
        Self { place, manner, missing: Vec::new() }
    }

    pub(super) fn in_front(mut self) -> Self {
        if self.missing.is_empty() {
            self.manner = Manner::Prepend;
        }
        self
    }

    pub(super) fn key(mut self, key: &str) -> Self {
        self.missing.push(Step::Key(key.to_owned()));
        self
    }

    pub(super) fn options_of(mut self, transformer: &str) -> Self {
        self.missing.push(Step::OptionsOf(transformer.to_owned()));
        self
    }

    /// The same for all the runs that share it.
    pub fn identity(&self) -> (&RelPath, u32) {
        (self.place.path(), self.place.value.range.start)
    }

    pub fn write(&self, edits: &mut Edits<'_>, entries: Map<String, Json>) -> Result<(), Refusal> {
        if entries.is_empty() {
            return Ok(());
        }
        self.write_with(self.place.editor(edits), entries)
    }

    pub(super) fn is_editable(&self) -> bool {
        let mut editor = Editor::new(&self.place.source.config);
        editor.unlock(&self.place.value);
        let entries = Map::from_iter([("new".to_owned(), Json::Null)]);
        self.place.is_own() && self.write_with(&mut editor, entries).is_ok()
    }

    fn write_with(&self, editor: &mut Editor, entries: Map<String, Json>) -> Result<(), Refusal> {
        let new = self.missing.iter().rfold(Json::Object(entries), |inner, step| match step {
            Step::Key(key) => json!({ key: inner }),
            Step::OptionsOf(transformer) => json!([transformer, inner]),
        });
        let old = &self.place.value;
        match (self.manner, new) {
            (Manner::Argument(offset), new) => editor.add_argument(offset, &new),
            (Manner::Prepend, Json::Object(new)) => editor.prepend(old, &new),
            (Manner::Extend, Json::Object(new)) => {
                new.into_iter().try_for_each(|(key, value)| editor.set(old, &[&key], value, &[]))
            }
            (_, new) => editor.replace_by_lines(old, &new),
        }
    }
}
