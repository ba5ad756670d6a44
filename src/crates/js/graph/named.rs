//! The modules that a word of a command or of a configuration file names.
//!
//! ```text
//! node bin/start         bin/start.js
//! mocha 'test/*.js'      test/a.js, test/b.js
//! ```

use std::cell::LazyCell;

use globset::GlobBuilder;
use regraft_base::edit::RelPath;

use super::{Graph, ModuleId};
use crate::project::Rules;
use crate::project::arguments::unquoted;
use crate::project::script::Word;

impl Word<'_> {
    /// The modules that the word names, when read in `folder`.
    pub fn modules(&self, graph: &Graph, folder: &RelPath) -> Vec<ModuleId> {
        let Some(path) = self.path(folder) else { return Vec::new() };
        if self.is_glob() {
            return self.matches(self.text, graph, folder);
        }
        if let Some(id) = graph.id_of(&path) {
            return vec![id];
        }
        // `node start` loads start.js, but `npm run start` does not.
        let is_loaded = self.is_preloaded()
            || matches!(self.previous, "node" | "nodemon" | "main")
            || self.text.contains('/');
        if !is_loaded {
            return Vec::new();
        }
        let (from, specifier) = (folder.child("package.json"), path.relative_to(folder));
        let resolved = graph.resolver.resolve(&from, &specifier, Rules::Require);
        graph.target(resolved).module().into_iter().collect()
    }

    /// The modules that `pattern` would match in this word's place.
    pub fn matches(&self, pattern: &str, graph: &Graph, folder: &RelPath) -> Vec<ModuleId> {
        let pattern =
            pattern.trim_start_matches('!').trim_start_matches("./").trim_start_matches('/');
        let pattern = match self.previous {
            "-name" => &format!("{}**/{pattern}", searched_folder(self.command_before())),
            _ => pattern,
        };
        let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() else {
            return Vec::new();
        };
        // Compiling takes longer than ruling out every file by its two ends.
        let (start, end) = literal_ends(pattern);
        let glob = LazyCell::new(|| glob.compile_matcher());
        let is_visible = |inner: &&str| !inner.starts_with('.') || pattern.starts_with('.');
        let is_match = |id: &ModuleId| {
            graph
                .module(*id)
                .path
                .below(folder)
                .filter(|inner| {
                    inner.starts_with(start) && inner.ends_with(end) && is_visible(inner)
                })
                .is_some_and(|inner| glob.is_match(inner))
        };
        graph.inside(folder).filter(is_match).collect()
    }
}

/// `test/` for `find ./test -name`, and nothing if it is not one plain folder.
fn searched_folder(command: &str) -> String {
    let arguments = command.rsplit_once("find ").map_or("", |(_, rest)| rest).split_whitespace();
    let folders: Vec<_> = arguments.take_while(|it| !it.starts_with('-')).map(unquoted).collect();
    match folders[..] {
        [only] if !only.contains('$') => {
            let folder = RelPath::root().join(only).filter(|it| !it.is_root());
            folder.map_or_else(String::new, |it| format!("{it}/"))
        }
        _ => String::new(),
    }
}

/// What every match of a glob starts and ends with.
fn literal_ends(glob: &str) -> (&str, &str) {
    let mut literals = glob.split(['*', '?', '[', ']', '{', '}', '\\']);
    let start = literals.next().unwrap_or(glob);
    // `**/` also matches nothing at all.
    (start, literals.next_back().unwrap_or(glob).trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_literal_ends_of_a_glob_rule_out_no_match() {
        for (glob, path, ends) in [
            ("test/*.js", "test/a.js", ("test/", ".js")),
            ("**/a.js", "a.js", ("", "a.js")),
            ("a/**/b.js", "a/b.js", ("a/", "b.js")),
            ("a/**", "a/b.js", ("a/", "")),
            ("{a,b}/c.{js,ts}", "b/c.ts", ("", "")),
            ("a[]x].js", "ax.js", ("a", ".js")),
            (r"a\*b", "a*b", ("a", "b")),
            ("a.js", "a.js", ("a.js", "a.js")),
        ] {
            assert!(globset::Glob::new(glob).unwrap().compile_matcher().is_match(path), "{glob}");
            assert_eq!(literal_ends(glob), ends);
            assert!(path.starts_with(ends.0) && path.ends_with(ends.1), "{glob}");
        }
    }
}
