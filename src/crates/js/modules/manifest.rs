//! `package.json`, and the format that it gives the files below it.

use regraft_base::edit::RelPath;
use regraft_base::workspace::{View, Workspace};
use serde_json::Value;

use crate::syntax::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    CommonJs,
    Module,
}

impl Format {
    /// The format that an extension gives a file in any scope.
    pub fn fixed_by(extension: &str) -> Option<Self> {
        match extension {
            "cjs" | "cts" => Some(Self::CommonJs),
            "mjs" | "mts" => Some(Self::Module),
            _ => None,
        }
    }
}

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

    /// The nearest one that is not inside the workspace.
    pub fn above(workspace: &Workspace) -> Option<Self> {
        let above = workspace.root().ancestors().skip(1);
        let mut folders = above.take_while(|dir| !dir.ends_with("node_modules"));
        let text =
            folders.find_map(|dir| workspace.read_outside(&dir.join("package.json")).ok())?;
        Self::parse(&text).ok()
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

    /// It is only there to set the format of its folder.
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

/// The format of the files in `folder` whose extension leaves it open.
pub fn format_of(view: &View, folder: &RelPath) -> Format {
    let mut folder = folder.clone();
    loop {
        if let Some(text) = view.read(&folder.child("package.json")) {
            return Manifest::parse(text).unwrap_or_default().format();
        }
        if folder.is_root() {
            return Manifest::above(view.base()).unwrap_or_default().format();
        }
        folder = folder.parent();
    }
}
