//! The commands in a workflow that can be run as they stand.
//!
//! ```yaml
//! - run: npx tsc --noEmit
//!   working-directory: server
//! - run: npm test -- --shard ${{ matrix.shard }}    # not this one
//! ```

use regraft_base::edit::RelPath;
use serde_json::Value;

use super::kind::is_among;
use super::{Read, shell};
use crate::config::Config;

const KEYS: &str = "command commands run script test_script";
/// After one of these, a command means something else than it would alone.
const SHELL_WORDS: &str = "case cd export for if pushd source while";

/// Each with the folder that it runs in.
pub fn commands(workflow: &RelPath, read: Read<'_>) -> Vec<(RelPath, String)> {
    let config = read(workflow).and_then(|text| Config::parse(workflow, text).ok());
    let mut found = Vec::new();
    if let Some(document) = config.and_then(|config| config.root.to_json()) {
        collect(&document, &RelPath::root(), &mut found);
    }
    found
}

fn collect(value: &Value, folder: &RelPath, found: &mut Vec<(RelPath, String)>) {
    if let Value::Array(items) = value {
        items.iter().for_each(|item| collect(item, folder, found));
    }
    let Value::Object(entries) = value else { return };
    let own = entries.get("working-directory").or(value.pointer("/defaults/run/working-directory"));
    let folder = match own.and_then(Value::as_str) {
        Some(own) => RelPath::new(own).filter(|_| !own.contains('$')),
        None => Some(folder.clone()),
    };
    let Some(folder) = folder else { return };
    // What an action is given may be any language.
    for (key, value) in entries.iter().filter(|(key, _)| *key != "with") {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let lines: Vec<_> = items.iter().filter_map(Value::as_str).collect();
        if is_among(key, KEYS) && !lines.is_empty() {
            found.extend(
                plain_commands(&lines.join("\n")).into_iter().map(|it| (folder.clone(), it)),
            );
        }
        collect(value, &folder, found);
    }
}

fn plain_commands(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", " ");
    let steps = script.lines().flat_map(shell::steps).filter(|it| !it.starts_with('#'));
    let is_alone = |step: &&str| !is_among(step.split(' ').next().unwrap_or_default(), SHELL_WORDS);
    let steps = steps.take_while(is_alone).filter(|it| !it.contains(['$', '`', '>', '<']));
    steps.map(str::to_owned).collect()
}
