//! Changes to tests and to the settings of tools by which a check would pass more easily.
//!
//! ```diff
//! -it('adds', () => {          -"lines": 90          -'no-undef': 'error'
//! +it.skip('adds', () => {     +"lines": 50          +'no-undef': 'off'
//! ```

use std::collections::BTreeMap;

use memchr::memmem;
use regraft_base::edit::{FileChange, RelPath};
use serde_json::Value;

use super::kind::{Kind, has_any, is_among};
use super::weakened::laxity;
use crate::config::Config;
use crate::syntax::Language;
use crate::tools::is_settings;

const SILENCERS: &[&str] = &[
    "describe.skip",
    "it.skip",
    "test.skip",
    "describe.only",
    "it.only",
    "test.only",
    " xit(",
    "xdescribe(",
    "eslint-disable",
    "biome-ignore",
    "@ts-ignore",
    "@ts-nocheck",
];
const THRESHOLDS: &str = "branches functions lines statements";
const STRICTNESS: &[&str] = &[
    "check-coverage",
    "checkCoverage",
    "checkJs",
    "noImplicit",
    "noUnchecked",
    "noUnused",
    "strict",
];

/// How the change does, as a sentence.
pub fn loosened(change: &FileChange) -> Option<String> {
    let how = match change {
        FileChange::Delete { path, .. } if is_test(path) => "deletes a test".into(),
        FileChange::Delete { path, .. }
            if is_settings(path) && path.file_name() != "package.json" =>
        {
            "deletes a tool's settings".into()
        }
        FileChange::Create { path, .. } if is_ignore_list(path) => {
            "adds a list of files to ignore".into()
        }
        FileChange::Edit { from, before, after, .. } if is_ignore_list(from) => {
            let is_known = |line: &str| before.lines().any(|old| stem(old) == stem(line));
            let added = after.lines().find(|it| !it.starts_with(['#', '!']) && !is_known(it))?;
            format!("has a tool ignore {added}")
        }
        FileChange::Edit { from, before, after, .. } if is_shell_check(from) => {
            let stops = |text: &str| text.contains("set -e");
            let how = laxity(before, after)
                .or((stops(before) && !stops(after)).then(|| "no longer has `set -e`".into()))?;
            format!("changes a script, which {how}")
        }
        FileChange::Edit { from, to, before, after, .. } => {
            let silenced = SILENCERS.iter().filter(|_| Language::of(from).is_some());
            let count = |mark: &str, text: &str| memmem::find_iter(text.as_bytes(), mark).count();
            let mut silenced = silenced.filter(|it| count(it, after) > count(it, before));
            match silenced.next() {
                Some(mark) => format!("adds `{}`", mark.trim_matches([' ', '('])),
                None if is_settings(from) => {
                    laxer(&settings(from, before)?, &settings(to, after)?)?
                }
                None => return None,
            }
        }
        _ => return None,
    };
    Some(format!("It weakens a check: it {how}."))
}

fn is_test(path: &RelPath) -> bool {
    Language::of(path).is_some() && has_any(path.as_str(), "spec test tests")
}

fn is_shell_check(path: &RelPath) -> bool {
    matches!(path.extension(), "bash" | "sh") && Kind::of_name(path.as_str()).is_some()
}

fn is_ignore_list(path: &RelPath) -> bool {
    is_among(path.file_name(), ".eslintignore .jshintignore .prettierignore")
}

/// An entry stays the same if only its file's extension changes.
fn stem(entry: &str) -> &str {
    let entry = entry.trim();
    entry.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(entry, |it| it.0)
}

/// The known values by the keys that lead to them. The items of a list share their keys.
type Settings = BTreeMap<Vec<String>, Vec<Value>>;

fn settings(path: &RelPath, text: &str) -> Option<Settings> {
    fn add(value: &crate::config::Value, keys: &mut Vec<String>, all: &mut Settings) {
        if value.is_array() && keys.iter().rev().nth(1).is_some_and(|it| it == "rules") {
            // `['error', options]`
            return value.items().into_iter().take(1).for_each(|it| add(it, keys, all));
        }
        for property in value.properties() {
            keys.push(property.name.to_owned());
            add(property.value, keys, all);
            keys.pop();
        }
        value.parts().iter().for_each(|it| add(it, keys, all));
        if value.is_array() {
            value.items().into_iter().for_each(|it| add(it, keys, all));
        } else if !value.is_object() {
            all.entry(keys.clone()).or_default().extend(value.to_json());
        }
    }
    let mut all = Settings::new();
    add(&Config::parse(path, text).ok()?.root, &mut Vec::new(), &mut all);
    Some(all)
}

fn laxer(before: &Settings, after: &Settings) -> Option<String> {
    let laxer = |keys: &Vec<String>| {
        let [old, new] = [before, after].map(|it| it.get(keys).map_or(&[][..], Vec::as_slice));
        let name = keys.last()?;
        let lowest = |values: &[Value]| values.iter().filter_map(Value::as_f64).reduce(f64::min);
        let count =
            |values: &[Value], any: &[Value]| values.iter().filter(|it| any.contains(it)).count();
        let gains = |any: &[Value]| count(new, any) > count(old, any);
        let loses = |any: &[Value]| count(new, any) < count(old, any);
        if keys.iter().rev().nth(1).is_some_and(|it| it == "rules") {
            let is_laxer = gains(&["off".into(), 0.into()]) || loses(&["error".into(), 2.into()]);
            is_laxer.then(|| format!("turns down the rule {name}"))
        } else if is_among(name, THRESHOLDS) && lowest(new) < lowest(old) {
            Some(format!("lowers the coverage threshold for {name}"))
        } else if STRICTNESS.iter().any(|it| name.starts_with(it)) {
            (loses(&[true.into()]) || gains(&[false.into()])).then(|| format!("turns off {name}"))
        } else if is_among(name, "exclude ignore ignorePatterns ignores testPathIgnorePatterns") {
            let known: Vec<_> = old.iter().filter_map(Value::as_str).map(stem).collect();
            let added =
                new.iter().filter_map(Value::as_str).find(|it| !known.contains(&stem(it)))?;
            Some(format!("adds {added} to {name}"))
        } else {
            None
        }
    };
    before.keys().chain(after.keys()).find_map(laxer)
}
