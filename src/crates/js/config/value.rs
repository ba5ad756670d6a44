//! The value of a configuration, and the questions that a tool asks of it.
//!
//! [`Value::get`] says what a key is for certain, and [`Value::possible`] all that it may be:
//!
//! ```text
//! module.exports = { a: 1, b: ci ? 2 : 3 };
//! // get:      a is 1, b is unknown, c is absent
//! // possible: a is 1, b is 2 or 3
//! ```

use regraft_base::edit::Range;
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub struct Value {
    /// Where it is written, quotes included. For a constant or an alias, that is the definition.
    pub range: Range,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// Also `undefined`.
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Entry>),
    /// A later entry overrides an earlier one.
    Object(Vec<Entry>),
    /// `ci ? a : b`
    OneOf(Vec<Value>),
    /// With the values that are written inside it, such as `'src'` in `path.join(root, 'src')`.
    Unknown(Vec<Value>),
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// All of `key: value`, without its comma.
    pub range: Range,
    pub key: Key,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Key {
    /// An item of an array has no key.
    Item,
    /// Always a string.
    Name(Value),
    /// `[name]: value`
    Computed,
    /// `...value`, or YAML's `<<: *value`.
    Spread,
    /// What other code may put there: `config.name = value`. With no name, it may be any key.
    Later(Option<String>),
}

impl Entry {
    pub fn name(&self) -> Option<&str> {
        match &self.key {
            Key::Name(name) => name.as_str(),
            _ => None,
        }
    }

    /// Whether it sets `key`, or might. A spread has to be looked into.
    pub fn may_set(&self, key: &str) -> bool {
        match &self.key {
            Key::Name(name) => name.as_str() == Some(key),
            Key::Later(name) => name.as_ref().is_none_or(|name| name == key),
            Key::Computed => true,
            Key::Item | Key::Spread => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub name: &'a str,
    /// The name as a string with a range.
    pub key: &'a Value,
    pub value: &'a Value,
}

#[derive(Clone, Copy, Debug)]
pub enum Lookup<'a> {
    Absent,
    /// The value [is known](Value::is_known), though its parts need not be.
    Found(&'a Value),
    /// Only running the code at this range would tell.
    Unknown(Range),
}

impl<'a> Lookup<'a> {
    pub(super) fn among(entries: impl DoubleEndedIterator<Item = &'a Entry>, key: &str) -> Self {
        let answer = |entry: &'a Entry| match &entry.key {
            Key::Spread => entry.value.get(key),
            _ if !entry.may_set(key) => Self::Absent,
            Key::Name(_) if entry.value.is_known() => Self::Found(&entry.value),
            Key::Name(_) => Self::Unknown(entry.value.range),
            _ => Self::Unknown(entry.range),
        };
        entries.rev().map(answer).find(|answer| !answer.is_absent()).unwrap_or(Self::Absent)
    }

    pub fn get(self, key: &str) -> Self {
        self.found().map_or(self, |value| value.get(key))
    }

    pub fn found(self) -> Option<&'a Value> {
        match self {
            Self::Found(value) => Some(value),
            Self::Absent | Self::Unknown(_) => None,
        }
    }

    pub fn is_absent(self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.found()?.as_str()
    }

    pub fn as_bool(self) -> Option<bool> {
        self.found()?.as_bool()
    }
}

impl Value {
    pub(super) fn new(range: Range, kind: Kind) -> Self {
        Self { range, kind }
    }

    pub(super) fn unknown(range: Range) -> Self {
        Self::new(range, Kind::Unknown(Vec::new()))
    }

    /// An object of which all that is known is that the code at `range` sets `key`.
    pub(super) fn later(key: Option<String>, value: Self, range: Range) -> Self {
        Self::new(range, Kind::Object(vec![Entry { range, key: Key::Later(key), value }]))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Kind::Number(number) = self.kind { Some(number) } else { None }
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    /// Whether it is a literal. `[a()]` is known to be an array, and its item is not known.
    pub fn is_known(&self) -> bool {
        !matches!(self.kind, Kind::OneOf(_) | Kind::Unknown(_))
    }

    /// What `key` is for certain. Only an object has keys.
    pub fn get(&self, key: &str) -> Lookup<'_> {
        match &self.kind {
            Kind::Object(entries) => Lookup::among(entries.iter(), key),
            Kind::OneOf(arms) if arms.iter().all(|arm| arm.get(key).is_absent()) => Lookup::Absent,
            Kind::OneOf(_) | Kind::Unknown(_) => Lookup::Unknown(self.range),
            _ => Lookup::Absent,
        }
    }

    /// Every value that may be at `path`, in text order. Where there may be more than the text
    /// shows, the list has the unknown value that hides them.
    pub fn possible(&self, path: &[&str]) -> Vec<&Self> {
        let mut found = Vec::new();
        self.add_possible(path, &mut found);
        in_text_order(found)
    }

    fn add_possible<'a>(&'a self, path: &[&str], found: &mut Vec<&'a Self>) {
        match (&self.kind, path) {
            (Kind::OneOf(arms), _) => arms.iter().for_each(|arm| arm.add_possible(path, found)),
            (_, []) => found.push(self),
            // `merge(base, { a: 1 })` may well have `a`.
            (Kind::Unknown(parts), _) => {
                found.push(self);
                parts.iter().for_each(|part| part.add_possible(path, found));
            }
            (Kind::Object(entries), [key, rest @ ..]) => {
                for entry in entries.iter().rev() {
                    let mut is_final = entry.name() == Some(key);
                    if matches!(entry.key, Key::Spread) {
                        entry.value.add_possible(path, found);
                        is_final = entry.value.get(key).found().is_some();
                    } else if entry.may_set(key) {
                        entry.value.add_possible(rest, found);
                    }
                    if is_final {
                        break;
                    }
                }
            }
            _ => {}
        }
    }

    /// Every value that is written for `key` at any depth, as in `projects: [{ key: 1 }]`.
    pub fn anywhere(&self, key: &str) -> Vec<&Self> {
        let is_for_key = |entry: &&Entry| match &entry.key {
            Key::Later(name) => name.as_deref() == Some(key),
            _ => entry.name() == Some(key),
        };
        let entries = self.descendants().flat_map(Self::entries).filter(is_for_key);
        in_text_order(entries.flat_map(|entry| entry.value.possible(&[])).collect())
    }

    /// Every item that an array may have. Tools take `'a'` for `['a']`, and so does this.
    pub fn items(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Null => Vec::new(),
            Kind::OneOf(arms) => arms.iter().flat_map(Self::items).collect(),
            Kind::Array(entries) => entries
                .iter()
                .flat_map(|entry| match entry.key {
                    Key::Spread => entry.value.items(),
                    _ => entry.value.possible(&[]),
                })
                .collect(),
            _ => vec![self],
        }
    }

    /// The properties that are written in an object or in what it spreads, overridden ones too.
    pub fn properties(&self) -> Vec<Property<'_>> {
        let mut properties = Vec::new();
        for Entry { key, value, .. } in self.entries() {
            match key {
                Key::Name(key) => {
                    properties.extend(key.as_str().map(|name| Property { name, key, value }));
                }
                Key::Spread => {
                    properties.extend(value.possible(&[]).into_iter().flat_map(Self::properties));
                }
                _ => {}
            }
        }
        properties
    }

    /// What an object spreads, at any depth, that is not written out: `base` in `{ ...base }`.
    pub fn unknown_spreads(&self) -> Vec<&Self> {
        let spreads = self.entries().iter().filter(|entry| matches!(entry.key, Key::Spread));
        let arms = spreads.flat_map(|entry| entry.value.possible(&[]));
        arms.flat_map(|it| if it.is_known() { it.unknown_spreads() } else { vec![it] }).collect()
    }

    /// The values that are written inside an unknown one: `'a'` in `load('a')`.
    pub fn parts(&self) -> &[Self] {
        if let Kind::Unknown(parts) = &self.kind { parts } else { &[] }
    }

    /// Every string in it at any depth, also inside unknown values. Keys are left out.
    pub fn strings(&self) -> Vec<(&str, &Self)> {
        self.descendants().filter_map(|value| Some((value.as_str()?, value))).collect()
    }

    /// `None` unless all of it is known.
    pub fn to_json(&self) -> Option<Json> {
        Some(match &self.kind {
            Kind::Null => Json::Null,
            Kind::Bool(value) => Json::from(*value),
            Kind::Number(number) if *number == *number as i64 as f64 => Json::from(*number as i64),
            Kind::Number(number) => Json::from(*number),
            Kind::String(text) => Json::from(text.as_str()),
            Kind::Array(entries) => {
                let mut items = Vec::new();
                for entry in entries {
                    match (&entry.key, entry.value.to_json()?) {
                        (Key::Item, item) => items.push(item),
                        (Key::Spread, Json::Array(more)) => items.extend(more),
                        _ => return None,
                    }
                }
                Json::Array(items)
            }
            Kind::Object(entries) => {
                let mut object = serde_json::Map::new();
                for entry in entries {
                    match (&entry.key, entry.value.to_json()?) {
                        (Key::Spread, Json::Object(more)) => object.extend(more),
                        (_, value) => drop(object.insert(entry.name()?.to_owned(), value)),
                    }
                }
                Json::Object(object)
            }
            Kind::OneOf(_) | Kind::Unknown(_) => return None,
        })
    }

    pub(super) fn entries(&self) -> &[Entry] {
        match &self.kind {
            Kind::Array(entries) | Kind::Object(entries) => entries,
            _ => &[],
        }
    }

    /// This value and all those inside it, each before its parts.
    pub(super) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let value = pending.pop()?;
            match &value.kind {
                Kind::OneOf(parts) | Kind::Unknown(parts) => pending.extend(parts.iter().rev()),
                _ => pending.extend(value.entries().iter().rev().map(|entry| &entry.value)),
            }
            Some(value)
        })
    }
}

/// A constant that is used twice is listed once.
pub(super) fn in_text_order(mut values: Vec<&Value>) -> Vec<&Value> {
    values.sort_by_key(|value| value.range);
    values.dedup_by_key(|value| value.range);
    values
}
