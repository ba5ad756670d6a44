//! An object of settings, taken apart into what is written and what it spreads.
//!
//! ```js
//! module.exports = { ...require('../base'), ...createDefaultPreset(), bail: 1 };   // three layers
//! module.exports = merge(base, { bail: 1 });                                       // two
//! ```

use super::settings::{NEUTRAL_PACKAGES, Settings};
use super::slot::{Manner, Place, Slot};
use crate::config::{Lookup, Origin};
use crate::project::{Project, Rules, package_name};

/// Bounds a chain of bases, which may be a cycle.
const MAX_DEPTH: usize = 8;

/// The first that has a key decides it.
#[derive(Clone, Debug, Default)]
pub struct Layers(pub(super) Vec<Layer>);

#[derive(Clone, Debug)]
pub(super) enum Layer {
    Object(Place),
    /// One of ts-jest's presets, or its `transform`.
    Preset(Place, Origin),
    Unknown(Place),
}

impl Layers {
    /// The value that is written for `key`, and the object that has it.
    pub(super) fn entry(&self, key: &str) -> Option<(Place, &Place)> {
        self.objects().find_map(|object| {
            let property = object.value.properties().into_iter().rfind(|it| it.name == key)?;
            Some((object.with(property.value), object))
        })
    }

    pub fn get(&self, key: &str) -> Option<Place> {
        self.entry(key).map(|(place, _)| place)
    }

    pub fn is_known(&self) -> bool {
        !self.0.iter().any(|layer| matches!(layer, Layer::Unknown(_)))
    }

    pub(super) fn objects(&self) -> impl DoubleEndedIterator<Item = &Place> {
        self.0.iter().filter_map(|layer| match layer {
            Layer::Object(place) => Some(place),
            _ => None,
        })
    }

    pub(super) fn preset(&self) -> Option<(&Place, &Origin)> {
        self.0.iter().find_map(|layer| match layer {
            Layer::Preset(place, origin) => Some((place, origin)),
            _ => None,
        })
    }

    /// Where a new key would override all others.
    pub(super) fn slot(&self) -> Option<Slot> {
        let Layer::Object(place) = self.0.first()? else { return None };
        place.is_own().then(|| Slot::new(place.clone(), Manner::Extend))
    }

    /// Where a new key would come before those that cannot be seen, if there are any.
    pub(super) fn front_slot(&self) -> Option<Slot> {
        let (Layer::Object(place) | Layer::Preset(place, _) | Layer::Unknown(place)) =
            self.0.first().filter(|_| !self.is_known())?;
        place.is_own().then(|| Slot::new(place.clone(), Manner::Prepend))
    }

    pub(super) fn over(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
}

impl Reader<'_> {
    pub fn layers(self, place: &Place) -> Layers {
        let mut layers = Vec::new();
        self.add(place, 0, &mut layers);
        Layers(layers)
    }

    /// Those of the object under `key`.
    pub fn inner(self, outer: &Layers, key: &str) -> Layers {
        outer.get(key).map(|place| self.layers(&place)).unwrap_or_default()
    }

    /// What a file exports, which `specifier` names beside `from`.
    pub fn exports(self, from: &Place, specifier: &str) -> Option<Place> {
        let resolver = &self.project.resolver;
        let file = [Rules::Require, Rules::Compiler].into_iter().find_map(|rules| {
            resolver.path_of(resolver.resolve_from(&from.source.file, specifier, rules))
        })?;
        let source = self.settings.sources.iter().find(|source| source.file == file)?;
        Some(Place { source: source.clone(), value: source.config.root.clone() })
    }

    fn add(self, place: &Place, depth: usize, layers: &mut Vec<Layer>) {
        if !place.value.is_object() {
            return self.add_unknown(place, depth, layers);
        }
        layers.push(Layer::Object(place.clone()));
        let spreads = place.value.unknown_spreads();
        if spreads.is_empty() && super::has_hidden_keys(&place.value) {
            layers.push(Layer::Unknown(place.clone()));
        }
        spreads.into_iter().rev().for_each(|it| self.add_unknown(&place.with(it), depth, layers));
    }

    fn add_unknown(self, place: &Place, depth: usize, layers: &mut Vec<Layer>) {
        let config = &place.source.config;
        let callee = place.value.range.of(&config.text).split('(').next().unwrap_or_default();
        if callee == "Object.assign" || callee.to_lowercase().contains("merge") {
            self.add_arguments(place, depth, layers);
            let given = config.origins(place.value.range).filter(|it| !it.is_called);
            let bases: Vec<_> = given.filter(|it| it.range != place.value.range).collect();
            bases.into_iter().rev().for_each(|it| self.add_origin(place, it, depth, layers));
        } else if let Some(origin) = config.origin_of(&place.value) {
            self.add_origin(place, origin, depth, layers);
        } else if !place.value.is_known() {
            layers.push(Layer::Unknown(place.clone()));
        }
    }

    fn add_arguments(self, call: &Place, depth: usize, layers: &mut Vec<Layer>) {
        let objects = call.value.parts().iter().rev().filter(|it| it.is_object());
        objects.for_each(|it| self.add(&call.with(it), depth, layers));
    }

    fn add_origin(self, place: &Place, origin: &Origin, depth: usize, layers: &mut Vec<Layer>) {
        let package = package_name(&origin.specifier);
        let is_preset = origin.specifier.contains("preset")
            || origin.keys.first().is_some_and(|name| name.ends_with("Preset"));
        if package == "ts-jest" && is_preset {
            layers.push(Layer::Preset(place.clone(), origin.clone()));
        } else if let Some(base) = self.follow(place, origin).filter(|_| depth < MAX_DEPTH) {
            let mut inherited = Vec::new();
            self.add(&base, depth + 1, &mut inherited);
            if origin.is_called && base.is_open() {
                self.add_arguments(place, depth, layers);
                inherited.retain(|it| !matches!(it, Layer::Unknown(it) if it.is_parameter()));
            }
            layers.extend(inherited);
        } else if origin.is_called || !NEUTRAL_PACKAGES.contains(&package) {
            layers.push(Layer::Unknown(place.clone()));
        }
    }

    fn follow(self, from: &Place, origin: &Origin) -> Option<Place> {
        let base = self.exports(from, &origin.specifier)?;
        let found = origin.keys.iter().fold(Lookup::Found(&base.value), |it, key| it.get(key));
        found.found().map(|value| base.with(value))
    }
}
