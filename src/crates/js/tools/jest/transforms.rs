//! What compiles TypeScript and JavaScript in one run, and where its options are.
//!
//! ```js
//! preset: 'ts-jest',
//! transform: { '\\.js$': ['babel-jest', { plugins: [] }] },
//! globals: { 'ts-jest': { tsconfig: 'test/tsconfig.json' } },   // before ts-jest 29
//! ```

use regex::Regex;

use super::layers::{Layer, Layers, Reader};
use super::slot::{Manner, Place, Slot};
use crate::config::{Origin, Value};
use crate::project::package_name;

/// The files that Jest gives to Babel unless it is told otherwise.
pub const USUAL_PATTERN: &str = r"\.[jt]sx?$";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Compiler {
    Babel,
    Esbuild,
    Swc,
    TsJest,
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Transform {
    pub compiler: Compiler,
    pattern: String,
    pub options: Layers,
    /// Where new options go.
    pub slot: Option<Slot>,
}

impl Transform {
    /// `table` is the slot of `transform` itself.
    pub(super) fn unwritten(pattern: &str, name: &str, table: Option<&Slot>) -> Self {
        Self {
            compiler: Compiler::named(name),
            pattern: pattern.to_owned(),
            options: Layers::default(),
            slot: table.map(|table| table.clone().key(pattern).options_of(name)),
        }
    }

    /// Those of the object `transform` and of the `preset`, or else Jest's own.
    pub(super) fn all_in(
        reader: Reader<'_>,
        table: &Layers,
        preset: Option<&str>,
        slot: Option<&Slot>,
    ) -> Vec<Self> {
        let mut all = Self::of_table(reader, table);
        if let Some(name) = preset.filter(|it| package_name(it) == "ts-jest") {
            let is_shadowed = all.iter().any(|it| it.takes("ts"));
            let inherited = Self::of_preset(name, slot).into_iter();
            all.extend(inherited.filter(|it| !(is_shadowed && it.compiler == Compiler::TsJest)));
        } else if table.0.is_empty() {
            all.push(Self::unwritten(USUAL_PATTERN, "babel-jest", slot));
        }
        all
    }

    /// Drops a slot that cannot be edited. ts-jest also takes options from `globals`, and once took no others.
    pub(super) fn settle(&mut self, globals: &Layers, slot: Option<&Slot>, has_tuples: bool) {
        self.slot.take_if(|slot| !slot.is_editable());
        if self.compiler == Compiler::TsJest {
            let prefers_globals = self.options.0.is_empty() && !globals.0.is_empty();
            let own = self.slot.take().filter(|_| has_tuples && !prefers_globals);
            self.slot = own.or_else(|| slot.cloned());
            self.options.0.extend(globals.0.iter().cloned());
        }
    }

    fn of_table(reader: Reader<'_>, table: &Layers) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for layer in &table.0 {
            let found = match layer {
                Layer::Object(object) => {
                    let properties = object.value.properties().into_iter().rev();
                    properties
                        .map(|it| Self::written(reader, it.name, &object.with(it.value)))
                        .collect()
                }
                Layer::Preset(place, origin) => {
                    Self::of_spread_preset(reader, place, origin, table.slot().as_ref())
                }
                Layer::Unknown(_) => Vec::new(),
            };
            for transform in found {
                if all.iter().all(|known| known.pattern != transform.pattern) {
                    all.push(transform);
                }
            }
        }
        all
    }

    /// For `ts-jest/presets/js-with-ts`, `jsWithTs` and `createJsWithTsPreset` alike.
    fn of_preset(name: &str, table: Option<&Slot>) -> Vec<Self> {
        let name = name.to_lowercase().replace('-', "");
        let ts_jest = if name.contains("legacy") { "ts-jest/legacy" } else { "ts-jest" };
        let pattern = if name.contains("jswithts") { r"^.+\.[tj]sx?$" } else { r"^.+\.tsx?$" };
        let babel = name
            .contains("jswithbabel")
            .then(|| Self::unwritten(r"^.+\.jsx?$", "babel-jest", table));
        [Self::unwritten(pattern, ts_jest, table)].into_iter().chain(babel).collect()
    }

    pub(super) fn of_spread_preset(
        reader: Reader<'_>,
        place: &Place,
        origin: &Origin,
        table: Option<&Slot>,
    ) -> Vec<Self> {
        let mut all = Self::of_preset(&[&*origin.specifier, &origin.keys.concat()].concat(), table);
        if let Some(options) = first_object(&place.value).filter(|_| origin.is_called) {
            all[0].options = reader.layers(&place.with(options));
            all[0].slot = all[0].options.slot();
        } else if origin.is_called {
            let call = format!("{}()", origin.keys.first().map_or("", String::as_str));
            let text = &place.source.config.text;
            let offset = text.find(&call).filter(|_| text.matches(&call).count() == 1);
            let inside = |start: usize| Manner::Argument((start + call.len() - 1) as u32);
            all[0].slot = offset.map(|start| Slot::new(place.clone(), inside(start)));
        }
        all
    }

    fn written(reader: Reader<'_>, pattern: &str, entry: &Place) -> Self {
        let name = entry.value.strings().first().map_or("a computed transformer", |it| it.0);
        let given = entry.value.items().get(1).map(|options| reader.layers(&entry.with(options)));
        let slot = match &given {
            Some(options) => options.slot(),
            None => Some(Slot::new(entry.clone(), Manner::Replace).options_of(name)),
        };
        let (compiler, options) = (Compiler::named(name), given.unwrap_or_default());
        Self { compiler, pattern: pattern.to_owned(), options, slot }
    }

    pub(super) fn takes(&self, extension: &str) -> bool {
        match Regex::new(&self.pattern) {
            Ok(pattern) => pattern.is_match(&format!("/src/a.{extension}")),
            // A lookahead mostly leaves scripts to another transformer.
            Err(_) => !matches!(self.compiler, Compiler::Other(_)),
        }
    }
}

impl Compiler {
    fn named(name: &str) -> Self {
        let known = [
            ("@swc/jest", Self::Swc),
            ("babel-jest", Self::Babel),
            ("esbuild-jest", Self::Esbuild),
            ("ts-jest", Self::TsJest),
        ];
        let path = format!("/{name}/");
        let found = known.into_iter().find(|(package, _)| path.contains(&format!("/{package}/")));
        found.map_or_else(|| Self::Other(name.to_owned()), |(_, compiler)| compiler)
    }
}

/// The argument in `create({ ... }).transform`.
fn first_object(value: &Value) -> Option<&Value> {
    value.parts().iter().find_map(|it| if it.is_object() { Some(it) } else { first_object(it) })
}
