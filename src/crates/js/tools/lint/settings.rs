//! What the layers that apply to a file add up to.
//!
//! ```js
//! { rules: { quotes: ['error', 'single'] } }
//! { rules: { quotes: 'warn' } }               // ['warn', 'single']
//! ```

use std::collections::BTreeMap;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::{Key, Layer, LayerId};

/// The year that stands for `ecmaVersion: 'latest'`.
const LATEST: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Rule {
    /// As the configuration writes it.
    pub name: String,
    /// Null if it is not known.
    pub severity: Json,
    /// Each is null if it is not known.
    pub options: Vec<Json>,
    /// Only running the configuration would tell whether it is on.
    pub is_doubtful: bool,
}

impl Rule {
    pub fn is_warning(&self) -> bool {
        self.severity == 1 || self.severity == "warn"
    }

    /// A key of the first object among its options.
    pub fn option(&self, key: &str) -> Option<&Json> {
        self.options.iter().find_map(Json::as_object)?.get(key)
    }

    /// Its entry in a configuration, with these options.
    pub fn with_options(&self, options: impl IntoIterator<Item = Json>) -> Json {
        let severity = if self.severity.is_null() { "error".into() } else { self.severity.clone() };
        [severity].into_iter().chain(options).collect()
    }
}

#[derive(Clone, Default)]
pub struct Settings {
    pub layers: Vec<LayerId>,
    /// Each with the layer that had the last word.
    values: BTreeMap<Key, (Json, LayerId)>,
    rules: FxHashMap<String, Rule>,
}

impl Settings {
    pub fn of(ids: &[LayerId], layers: &IndexVec<LayerId, Layer>) -> Self {
        let mut settings = Self { layers: ids.to_vec(), ..Self::default() };
        for (id, layer) in ids.iter().map(|id| (*id, &layers[*id])) {
            for (key, new) in &layer.values {
                let value = combined(key, settings.get(key), new, layer.is_doubtful);
                settings.values.extend(value.map(|value| (key.clone(), (value, id))));
            }
        }
        for (key, (value, layer)) in &settings.values {
            if let Key::Rule(name) = key
                && let (severity, options) = split(value)
                && !is_off(severity)
            {
                let (severity, options) = (severity.clone(), options.to_vec());
                let is_doubtful = value.is_null() || layers[*layer].is_doubtful;
                let rule = Rule { name: name.clone(), severity, options, is_doubtful };
                settings.rules.insert(common_name(name), rule);
            }
        }
        settings
    }

    pub(super) fn of_values(values: Vec<(Key, Json)>) -> Self {
        let layers = index_vec![Layer { values, ..Layer::default() }];
        Self { layers: Vec::new(), ..Self::of(&[layers.last_idx()], &layers) }
    }

    /// Null if it is set, and not known to what.
    pub fn get(&self, key: &Key) -> Option<&Json> {
        self.values.get(key).map(|(value, _)| value)
    }

    pub fn layer_of(&self, key: &Key) -> Option<LayerId> {
        self.values.get(key).map(|(_, layer)| *layer)
    }

    /// A rule that is on, or may be. Forks go by one name: `import/` stands for `import-x/` too, `n/`
    /// for `node/`, and `semi` for `@stylistic/semi` and `@typescript-eslint/semi`.
    pub fn rule(&self, name: &str) -> Option<&Rule> {
        self.rules.get(name)
    }

    pub fn rule_at(&self, key: &Key) -> Option<&Rule> {
        if let Key::Rule(name) = key { self.rule(&common_name(name)) } else { None }
    }

    pub fn enables(&self, rule: &Key) -> bool {
        self.get(rule).is_some_and(|entry| !is_off(split(entry).0))
    }

    /// Whether any rule is on whose name starts like this.
    pub fn has_rules(&self, start: &str) -> bool {
        self.rules.keys().any(|name| name.starts_with(start))
    }

    pub fn is_module(&self) -> bool {
        self.get(&Key::SourceType).is_some_and(|it| it == "module")
            && self.get(&Key::ParserSourceType).is_none_or(|it| it == "module")
    }

    /// The setting that says which syntax ESLint's own parser reads.
    pub fn edition_key(&self) -> Key {
        if self.get(&Key::ParserEdition).is_some() { Key::ParserEdition } else { Key::Edition }
    }

    /// As a year. If it is not known, that of ES5.
    pub fn edition(&self) -> u32 {
        let edition = self.get(&self.edition_key()).or_else(|| self.get(&Key::EnvEdition));
        year_of(edition.unwrap_or(&Json::Null))
    }

    /// The package that parses in place of ESLint's own parser. Empty if it is not known which.
    pub fn parser(&self) -> Option<&str> {
        let name = self.get(&Key::Parser)?.as_str().unwrap_or_default();
        (name != "espree").then_some(name)
    }
}

/// What holds once a layer has set `new`, unless that is what held before.
fn combined(key: &Key, old: Option<&Json>, new: &Json, is_doubtful: bool) -> Option<Json> {
    match (key, old) {
        (Key::Rule(_), _) if is_doubtful && is_off(split(new).0) => None,
        (Key::Rule(_), Some(old)) if split(new).1.is_empty() && !split(old).1.is_empty() => {
            Some([split(new).0].into_iter().chain(split(old).1).cloned().collect())
        }
        (Key::EnvEdition, _) if is_doubtful => None,
        (Key::EnvEdition, Some(old)) => (year_of(new) > year_of(old)).then(|| new.clone()),
        (Key::Edition | Key::ParserEdition, Some(old)) if is_doubtful => {
            (year_of(new) < year_of(old)).then(|| new.clone())
        }
        (Key::SourceType, _) if is_doubtful => (old != Some(new)).then_some(Json::Null),
        _ => Some(new.clone()),
    }
}

/// The severity of a rule's entry, and its options.
fn split(entry: &Json) -> (&Json, &[Json]) {
    entry.as_array().and_then(|items| items.split_first()).unwrap_or((entry, &[]))
}

fn is_off(severity: &Json) -> bool {
    *severity == 0 || *severity == false || matches!(severity.as_str(), Some("off" | "allow"))
}

fn common_name(name: &str) -> String {
    let forks = [
        ("import-x/", "import/"),
        ("i/", "import/"),
        ("node/", "n/"),
        ("es-x/", "es/"),
        ("@stylistic/js/", ""),
        ("@stylistic/ts/", ""),
        ("@stylistic/", ""),
        ("@typescript-eslint/", ""),
        ("@eslint-community/", ""),
        ("eslint/", ""),
    ];
    let renamed = |(fork, common): &(&str, &str)| Some([common, name.strip_prefix(fork)?].concat());
    forks.iter().find_map(renamed).unwrap_or_else(|| name.to_owned())
}

/// Of an `ecmaVersion`, where 6 is 2015.
fn year_of(edition: &Json) -> u32 {
    match edition.as_u64() {
        Some(number @ 6..100) => number as u32 + 2009,
        Some(year @ 2015..3000) => year as u32,
        _ if edition == "latest" => LATEST,
        _ => 2009,
    }
}
