//! Changes that are allowed, and that decide what runs on a developer's machine.

use std::path::Path;

use regraft_base::edit::RelPath;
use regraft_base::wording::excerpt;
use serde_json::{Map, Value};

use super::text::new_bidi_lines;
use crate::git::Snapshot;
use crate::record::{Change, Content, Warning};

const SCRIPT_FIELDS: &str = "scripts bin gypfile husky simple-git-hooks lint-staged pre-commit";
const DEPENDENCY_FIELDS: &str = "dependencies devDependencies optionalDependencies peerDependencies
    bundleDependencies bundledDependencies overrides resolutions pnpm packageManager workspaces";
const LOCK_FILES: &str =
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock";
const MAX_VALUE_BYTES: usize = 300;

pub fn warnings(content: &Content, checkout: &Path, head: &Snapshot) -> Vec<Warning> {
    let new_paths = content.changes.iter().flat_map(|change| &change.new).map(|new| &new.path);
    let taken = new_paths
        .filter(|path| !head.files.contains_key(*path) && checkout.join(path.as_str()).is_file());
    let text = "The checkout has an uncommitted file of this name, which would stop a merge.";
    let in_the_way = taken.map(|path| Warning::new("in-the-way", path, text.to_owned()));
    content
        .changes
        .iter()
        .flat_map(|change| of_change(change, content.texts(change)))
        .chain(in_the_way)
        .collect()
}

fn of_change(change: &Change, [before, after]: [&[u8]; 2]) -> Vec<Warning> {
    let Some(new) = &change.new else { return Vec::new() };
    let name = new.path.file_name().to_ascii_lowercase();
    // A file that is moved into such a name is new in that role.
    let is_moved = change.old.as_ref().is_some_and(|old| old.path != new.path);
    let mut warnings = Vec::new();
    let mut warn = |code, text: &str| warnings.push(Warning::new(code, &new.path, text.to_owned()));

    if new.executable && !change.old.as_ref().is_some_and(|old| old.executable) {
        warn("executable", "This is a new executable.");
    }
    if LOCK_FILES.split(' ').any(|lock_file| lock_file == name) {
        warn("dependencies", "This file decides which packages are installed, and from where.");
    }
    if new.path.is_installed() {
        warn("dependencies", "This file is among the installed packages.");
    }
    if name == "binding.gyp" {
        warn("scripts", "npm runs a build from this file when the package is installed.");
    }
    if let Some((line, _)) = new_bidi_lines(before, after).next() {
        warn("bidi", &format!("Line {line} changes, and holds a bidirectional control character."));
    }
    if name == "package.json" && is_moved {
        warn(
            "scripts",
            "This manifest is moved here, with any scripts and dependencies that it has.",
        );
    }
    if name == "package.json" && change.alters_bytes() {
        warnings.extend(of_manifest(&new.path, before, after));
    }
    warnings
}

fn of_manifest(path: &RelPath, before: &[u8], after: &[u8]) -> Vec<Warning> {
    let parse = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        serde_json::from_str::<Map<String, Value>>(text.trim_start_matches('\u{feff}'))
    };
    let Ok(new) = parse(after) else {
        let text = "It is not a JSON object, so its scripts and dependencies cannot be compared.";
        return vec![Warning::new("scripts", path, text.to_owned())];
    };
    let old = parse(before).unwrap_or_default();
    let mut warnings = Vec::new();
    for (code, fields) in [("scripts", SCRIPT_FIELDS), ("dependencies", DEPENDENCY_FIELDS)] {
        for field in fields.split_whitespace() {
            let texts = differences(field, old.get(field), new.get(field));
            warnings.extend(texts.into_iter().map(|text| Warning::new(code, path, text)));
        }
    }
    warnings
}

/// A sentence for each value under `name` that differs.
fn differences(name: &str, old: Option<&Value>, new: Option<&Value>) -> Vec<String> {
    let show = |value: &Value| excerpt(&value.to_string(), MAX_VALUE_BYTES);
    if old.iter().chain(&new).all(|value| value.is_object()) {
        let [old_keys, new_keys] =
            [old, new].map(|side| side.and_then(Value::as_object).into_iter().flat_map(Map::keys));
        let at = |side: Option<&Value>, key: &String| side.and_then(|it| it.get(key)).cloned();
        let keys = new_keys.chain(old_keys.filter(|key| at(new, key).is_none()));
        let inner = |key| {
            let name = excerpt(&format!("{name}.{key}"), MAX_VALUE_BYTES);
            differences(&name, at(old, key).as_ref(), at(new, key).as_ref())
        };
        return keys.flat_map(inner).collect();
    }
    let sentence = match (old, new) {
        (Some(old), Some(new)) if old != new => {
            format!("{name} changes from {} to {}", show(old), show(new))
        }
        (None, Some(new)) => format!("{name} is added: {}", show(new)),
        (Some(_), None) => format!("{name} is removed"),
        _ => return Vec::new(),
    };
    vec![sentence]
}
