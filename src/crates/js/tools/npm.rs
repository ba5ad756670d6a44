//! npm: what it publishes, and what the keys of `package.json` hold.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regraft_base::edit::RelPath;
use regraft_base::workspace::Workspace;

use crate::project::Manifest;

/// Which files `npm pack` takes.
pub struct Shipping {
    rules: Gitignore,
    /// The rules are those of `files`, and not of `.npmignore`.
    is_allow_list: bool,
}

impl Shipping {
    pub fn of(workspace: &Workspace, folder: &RelPath, manifest: &Manifest) -> Self {
        let is_allow_list = manifest.get("files").is_some();
        let ignored = workspace.read(&folder.child(".npmignore")).map_or("", |text| &text.content);
        let lines =
            if is_allow_list { manifest.strings("files") } else { ignored.lines().collect() };
        let mut builder = GitignoreBuilder::new("");
        for line in lines {
            // npm skips what is not a pattern too.
            builder.add_line(None, line.trim_start_matches("./")).ok();
        }
        Self { rules: builder.build().unwrap_or_else(|_| Gitignore::empty()), is_allow_list }
    }

    /// For a path relative to the package.
    pub fn ships(&self, path: &str) -> bool {
        self.rules.matched_path_or_any_parents(path, false).is_ignore() == self.is_allow_list
    }
}

/// The keys of `package.json` whose strings are not paths.
pub fn is_prose(key: &str) -> bool {
    key.ends_with("ependencies")
        || [
            "name",
            "version",
            "description",
            "keywords",
            "author",
            "contributors",
            "repository",
            "homepage",
            "bugs",
        ]
        .contains(&key)
}

/// The keys each of whose strings is one path, and no command.
pub fn is_entry_key(key: &str) -> bool {
    ["main", "bin", "exports", "imports", "types", "typings", "module"].contains(&key)
}
