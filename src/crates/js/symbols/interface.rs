//! Tells a change that stays inside its files from one that their users may notice, such as an
//! export that is gone or a new `"main"`.

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use rustc_hash::FxHashSet;
use swc_atoms::Atom;

use super::index::Index;
use super::walk;
use crate::components::{self, is_component};
use crate::project::{ENTRY_FIELDS, Manifest};
use crate::syntax::Language;

/// Whether any other file could tell that `changes` were made.
pub fn may_concern_others(changes: &ChangeSet) -> bool {
    changes.files().par_iter().any(|change| match change {
        FileChange::Create { path, .. } => is_manifest(path),
        FileChange::Edit { from, to, before, after, .. } if from == to => {
            let of_component = || is_component(from).then(|| components::language(from, after));
            let Some(language) = Language::of(from).or_else(of_component) else {
                return is_manifest(from) && entry_settings(before) != entry_settings(after);
            };
            let _file = regraft_base::in_flight::enter(from.as_str());
            match [before, after].map(|text| walk::index_file(from, text, language)) {
                [Ok(before), Ok(after)] => !offers_the_same(&before, &after),
                _ => false,
            }
        }
        _ => true,
    })
}

/// What a manifest says of how its package is loaded.
fn entry_settings(manifest: &str) -> Vec<Option<serde_json::Value>> {
    let manifest = Manifest::parse(manifest).unwrap_or_default();
    let fields = ENTRY_FIELDS.iter().chain(&["name", "type", "imports"]);
    fields.map(|field| manifest.get(field).cloned()).collect()
}

fn offers_the_same(before: &Index, after: &Index) -> bool {
    let names: FxHashSet<_> = after.members.keys().map(|(_, name)| name).collect();
    let specifiers = |index: &Index| -> FxHashSet<Atom> {
        index.requests.iter().map(|request| request.specifier.clone()).collect()
    };
    before.has_module_syntax == after.has_module_syntax
        && before.members.keys().all(|(_, name)| names.contains(name))
        && (before.stars.is_empty()
            || before.stars.len() <= after.stars.len()
                && specifiers(before).is_subset(&specifiers(after)))
}

pub(super) fn is_manifest(path: &RelPath) -> bool {
    path.file_name() == "package.json"
}
