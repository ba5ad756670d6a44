//! The globs with which a linter picks or ignores files.
//!
//! ```js
//! files: ['test/**/*.?(c|m)js'], ignores: ['dist/', '!dist/keep.js']
//! ```

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regraft_base::edit::{Range, RelPath};

use super::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    /// `*.js` matches in every folder, as it does in `.gitignore`.
    pub at_any_depth: bool,
    /// A folder stands for the files in it.
    pub takes_folders: bool,
}

impl Syntax {
    pub const GITIGNORE: Self = Self { at_any_depth: true, takes_folders: true };
    pub const LEGACY_FILES: Self = Self { at_any_depth: true, takes_folders: false };
    pub const FLAT_FILES: Self = Self { at_any_depth: false, takes_folders: false };
    pub const FLAT_IGNORES: Self = Self { at_any_depth: false, takes_folders: true };
}

pub struct Patterns {
    pub folder: RelPath,
    pub syntax: Syntax,
    pub globs: Vec<String>,
    /// The array or the string, if one of the project's own configurations has it.
    pub place: Option<Place>,
    /// For a file with a glob on each line: its path, and where each of them is.
    pub lines: Option<(RelPath, Vec<Range>)>,
    matcher: Gitignore,
}

impl Patterns {
    pub fn new(folder: &RelPath, syntax: Syntax, globs: Vec<String>) -> Self {
        let mut builder = GitignoreBuilder::new("");
        for glob in globs.iter().flat_map(|glob| without_groups(glob)) {
            let (negation, glob) = glob.split_at(usize::from(glob.starts_with('!')));
            let is_anchored = !syntax.at_any_depth || glob.starts_with("./");
            let slash = if is_anchored && !glob.starts_with('/') { "/" } else { "" };
            let line = format!("{negation}{slash}{}", glob.trim_start_matches("./"));
            // What is no glob matches nothing.
            builder.add_line(None, &line).ok();
        }
        let matcher = builder.build().unwrap_or_else(|_| Gitignore::empty());
        Self { folder: folder.clone(), syntax, globs, place: None, lines: None, matcher }
    }

    /// Those of a file such as `.eslintignore`.
    pub fn of_lines(path: &RelPath, text: &str) -> Self {
        let (mut globs, mut ranges, mut start) = (Vec::new(), Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let glob = line.trim_end();
            if !glob.is_empty() && !glob.starts_with('#') {
                globs.push(glob.to_owned());
                ranges.push(Range::new(start, start + glob.len() as u32));
            }
            start += line.len() as u32;
        }
        let lines = Some((path.clone(), ranges));
        Self { lines, ..Self::new(&path.parent(), Syntax::GITIGNORE, globs) }
    }

    pub fn is_own(&self) -> bool {
        self.place.is_some() || self.lines.is_some()
    }

    pub fn matches(&self, path: &RelPath) -> bool {
        path.below(&self.folder).is_some_and(|inner| {
            if self.syntax.takes_folders {
                self.matcher.matched_path_or_any_parents(inner, false).is_ignore()
            } else {
                self.matcher.matched(inner, false).is_ignore()
            }
        })
    }
}

/// `*.?(c)js` is `*.js` and `*.cjs`. A group that may repeat is taken once.
fn without_groups(glob: &str) -> Vec<String> {
    const MAX_GROUPS: usize = 4;
    let start = ["?(", "@(", "+(", "*("].iter().filter_map(|opener| glob.find(opener)).min();
    let Some((start, (choices, rest))) =
        start.and_then(|start| Some((start, glob[start + 2..].split_once(')')?)))
    else {
        return vec![glob.to_owned()];
    };
    if glob.matches('(').count() > MAX_GROUPS {
        return Vec::new();
    }
    let nothing = glob[start..].starts_with(['?', '*']).then_some("");
    let globs = choices.split('|').chain(nothing).map(|it| format!("{}{it}{rest}", &glob[..start]));
    globs.flat_map(|glob| without_groups(&glob)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::path;

    #[test]
    fn each_syntax_has_its_own_reach() {
        for (syntax, glob, file, is_match) in [
            (Syntax::LEGACY_FILES, "*.js", "app/lib/a.js", true),
            (Syntax::LEGACY_FILES, "./a.js", "app/lib/a.js", false),
            (Syntax::LEGACY_FILES, "lib", "app/lib/a.js", false),
            (Syntax::FLAT_FILES, "*.js", "app/lib/a.js", false),
            (Syntax::FLAT_FILES, "**/*.{js,cjs}", "app/.a.cjs", true),
            (Syntax::FLAT_FILES, "**/*.?(c|m)js", "app/a.js", true),
            (Syntax::FLAT_IGNORES, "lib/", "app/lib/a.js", true),
            (Syntax::GITIGNORE, "*.js", "other/a.js", false),
        ] {
            let patterns = Patterns::new(&path("app"), syntax, vec![glob.to_owned()]);
            assert_eq!(patterns.matches(&path(file)), is_match, "{glob}");
        }
    }
}
