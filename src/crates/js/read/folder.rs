//! What a folder holds.

use regraft_base::edit::RelPath;
use regraft_base::secrets::is_credential;
use regraft_base::workspace::{Kind, Workspace};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Entry {
    /// `files` counts those at any depth.
    Folder {
        name: String,
        files: usize,
    },
    File {
        name: String,
    },
    /// No tool opens it.
    Closed {
        name: String,
        why: &'static str,
    },
}

/// Folders first. Like git, it does not show one that holds nothing.
pub fn list(workspace: &Workspace, folder: &RelPath) -> Vec<Entry> {
    let below = || {
        let entries = workspace.entries().iter();
        entries.filter_map(|(path, kind)| Some((path, path.below(folder)?, *kind)))
    };
    let mut files_in = FxHashMap::<&str, usize>::default();
    for (_, inner, kind) in below().filter(|(.., kind)| *kind != Kind::Folder) {
        if let Some((child, _)) = inner.split_once('/') {
            *files_in.entry(child).or_default() += usize::from(kind == Kind::File);
        }
    }

    let children = below().filter(|(_, name, _)| !name.is_empty() && !name.contains('/'));
    let entries =
        children.filter(|(_, name, _)| *name != ".git").filter_map(|(path, name, kind)| {
            let closed = |slash: &str, why| Entry::Closed { name: format!("{name}{slash}"), why };
            Some(match kind {
                _ if is_credential(path) => closed("", "may hold credentials"),
                Kind::File => Entry::File { name: name.to_owned() },
                Kind::Folder => {
                    Entry::Folder { name: name.to_owned(), files: *files_in.get(name)? }
                }
                Kind::Symlink => closed("", "symlink"),
                Kind::IgnoredFile => closed("", "ignored"),
                Kind::IgnoredFolder => closed("/", "ignored"),
                Kind::UnreadableFolder => closed("/", "unreadable"),
                Kind::Unusable => closed("", "not a usable file"),
            })
        });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| !matches!(entry, Entry::Folder { .. }));
    entries
}
