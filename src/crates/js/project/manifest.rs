//! What a `package.json` says.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Format;
use crate::syntax::json;

/// The fields that say what loading the package gives.
pub const ENTRY_FIELDS: [&str; 7] =
    ["source", "exports", "types", "typings", "module", "main", "browser"];

#[derive(Clone, Debug, Default)]
pub struct Manifest(Value);

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, String> {
        match json::read_strict(text) {
            Ok(value) if value.is_object() => Ok(Self(value)),
            Ok(_) => Err("it holds no JSON object".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Where Node looks for that of an absolute `path`, nearest first: no further than a `node_modules`.
    pub(super) fn places_above(path: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = path.ancestors().skip(1).take_while(|dir| !dir.ends_with("node_modules"));
        folders.map(|dir| dir.join("package.json"))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.as_object().into_iter().flat_map(|object| object.keys().map(String::as_str))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn format(&self) -> Format {
        if self.text("type") == Some("module") { Format::Module } else { Format::CommonJs }
    }

    /// It only sets the format of its folder: `{ "type": "module" }`.
    pub fn is_marker(&self) -> bool {
        self.0.as_object().is_some_and(|object| object.len() == 1 && object.contains_key("type"))
    }

    pub fn is_published(&self) -> bool {
        let private =
            self.get("private").is_some_and(|private| private == true || private == "true");
        self.text("name").is_some() && !private
    }

    /// The version range under which it lists `package`.
    pub fn depends_on(&self, package: &str) -> Option<&str> {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        lists.iter().find_map(|list| self.get(list)?.get(package)?.as_str())
    }

    /// Whether every installation has `package`.
    pub fn always_has(&self, package: &str) -> bool {
        let lists = |list| self.get(list).is_some_and(|list| list.get(package).is_some());
        lists("dependencies") && !lists("optionalDependencies")
    }

    /// The subpaths of `exports` or `imports`, each with its targets under any condition.
    ///
    /// `{ "import": "./a.mjs", "require": "./a.cjs" }` is the one subpath `.` with two targets.
    pub fn mappings(&self, key: &str) -> Vec<(&str, Vec<&str>)> {
        match self.get(key) {
            Some(Value::Object(map)) if map.keys().any(|key| key.starts_with(['.', '#'])) => {
                map.iter().map(|(subpath, targets)| (subpath.as_str(), strings(targets))).collect()
            }
            Some(targets) => vec![(".", strings(targets))],
            None => Vec::new(),
        }
    }

    /// Every string under `key`, at any depth.
    pub fn strings(&self, key: &str) -> Vec<&str> {
        self.get(key).map(strings).unwrap_or_default()
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
