//! The words of a command or a configuration file that name files.

use std::cell::LazyCell;

use globset::GlobBuilder;
use regraft_base::edit::RelPath;
use regraft_js::modules::{Graph, ModuleId, Rules};

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub previous: &'a str,
}

/// Commas end a word, but for those between the braces of a glob.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut found: Vec<Word<'_>> = Vec::new();
    let (mut start, mut in_braces) = (0, false);
    for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
        in_braces = (in_braces || (character == '{' && at > start)) && character != '}';
        if character.is_whitespace()
            || "\"'`;&|()<>=:".contains(character)
            || (character == ',' && !in_braces)
        {
            if at > start {
                let previous = found.last().map_or("", |word| word.text);
                found.push(Word { text: &text[start..at], offset: start, previous });
            }
            (start, in_braces) = (at + character.len_utf8(), false);
        }
    }
    found
}

impl Word<'_> {
    pub fn is_glob(&self) -> bool {
        self.text.contains(['*', '?', '[', '{'])
    }

    pub fn is_preloaded(&self) -> bool {
        matches!(self.previous, "-r" | "--require" | "require" | "--file")
    }

    /// The word as a path below `folder`. Jest's `<rootDir>/` leaves a leading slash.
    pub fn path(&self, folder: &RelPath) -> Option<RelPath> {
        folder.join(if self.previous == "rootDir" {
            self.text.trim_start_matches('/')
        } else {
            self.text
        })
    }

    /// The modules that the word names, when read in `folder`.
    pub fn modules(&self, graph: &Graph, folder: &RelPath) -> Vec<ModuleId> {
        let Some(path) = self.path(folder) else { return Vec::new() };
        if self.is_glob() {
            return self.matches(self.text, graph, folder);
        }
        if let Some(id) = graph.id_of(&path) {
            return vec![id];
        }
        // Other words are only taken for paths without an extension where Node would load them.
        let is_loaded = self.is_preloaded()
            || matches!(self.previous, "node" | "nodemon" | "main")
            || self.text.contains('/');
        let resolved = is_loaded.then(|| {
            graph.resolver.resolve(
                &folder.child("package.json"),
                &path.relative_to(folder),
                Rules::Require,
            )
        });
        resolved.and_then(|resolved| graph.target(resolved).module()).into_iter().collect()
    }

    /// The modules that `pattern` would match in this word's place.
    pub fn matches(&self, pattern: &str, graph: &Graph, folder: &RelPath) -> Vec<ModuleId> {
        let pattern =
            pattern.trim_start_matches('!').trim_start_matches("./").trim_start_matches('/');
        let pattern = if self.previous == "-name" { &format!("**/{pattern}") } else { pattern };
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

    /// For a glob that ends in `.js`, one that also takes `.cjs` and `.mjs`, in any shell.
    pub fn widened(&self) -> Option<String> {
        Some(format!("{}.*js", self.text.strip_suffix(".js")?))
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

    #[test]
    fn splits_commands_and_lists() {
        let texts = |text| words(text).into_iter().map(|word| word.text).collect::<Vec<_>>();
        assert_eq!(
            texts("mocha --require=./a 'test/*.{js,mjs}'"),
            ["mocha", "--require", "./a", "test/*.{js,mjs}"]
        );
        assert_eq!(texts("a.js,b.js && $(ls c)"), ["a.js", "b.js", "$", "ls", "c"]);
    }
}
