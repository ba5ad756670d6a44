//! The globs in shell scripts and the like. Those in the scripts of `package.json` follow a rename,
//! and a linter's may lose a file, so neither counts.

use std::collections::BTreeSet;

use globset::{Glob, GlobBuilder, GlobSet};
use regraft_base::edit::RelPath;
use regraft_js::project::script::words;
use regraft_js::tools::{self, TextKind, text_kind};

use super::survey::Survey;

pub struct CommandGlobs(GlobSet);

impl CommandGlobs {
    pub fn of(survey: &Survey<'_>) -> Self {
        let workspace = survey.graph.workspace();
        let is_commands = |path: &&RelPath| {
            survey.graph.id_of(path).is_none() && text_kind(path) == Some(TextKind::Commands)
        };
        let texts = workspace.files().filter(is_commands).filter_map(|it| workspace.read(it).ok());
        let all = texts.flat_map(|text| words(&text.content));
        let globs = all.filter(|it| it.is_glob() && !tools::is_lint_command(it.command_before()));
        Self(GlobSet::new(globs.filter_map(|word| from_anywhere(word.text))).unwrap_or_default())
    }

    /// By their numbers.
    pub fn matching(&self, path: &RelPath) -> BTreeSet<usize> {
        self.0.matches(path.as_str()).into_iter().collect()
    }

    /// Those that a glob picks out with the fewest others come first.
    pub fn sort_by_narrowest(&self, paths: &mut [RelPath]) {
        let mut sizes = vec![0_usize; self.0.len()];
        paths.iter().flat_map(|it| self.matching(it)).for_each(|glob| sizes[glob] += 1);
        let narrowest = |path: &RelPath| self.matching(path).iter().map(|it| sizes[*it]).min();
        paths.sort_by_cached_key(|path| narrowest(path).unwrap_or(usize::MAX));
    }
}

/// It starts from a folder that is not known: `$ROOT/lib/*.js`, or `find lib -name '*.js'`.
fn from_anywhere(glob: &str) -> Option<Glob> {
    let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains('$');
    let parts = glob.rsplit('/').take_while(is_plain);
    let end = parts.fold(String::new(), |end, it| format!("/{it}{end}"));
    let glob = GlobBuilder::new(&format!("**{end}")).literal_separator(true).build().ok();
    glob.filter(|_| end.contains(char::is_alphanumeric))
}
