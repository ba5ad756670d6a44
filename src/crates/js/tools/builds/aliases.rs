//! The names that a webpack configuration gives to the project's own folders and files.
//!
//! ```js
//! resolve: { alias: { '@util': path.resolve(__dirname, 'src/util') }, modules: ['src'] }
//! ```

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;

use super::settings::{Written, read};
use crate::project::{PackageId, Project, Resolved, Rules};

#[derive(Default)]
pub struct Aliases(FxHashMap<PackageId, Vec<Alias>>);

#[derive(PartialEq, Eq)]
struct Alias {
    /// Empty for a folder in which any specifier is looked up.
    name: String,
    target: RelPath,
}

impl Aliases {
    pub fn read<'a>(project: &Project, scripts: impl Iterator<Item = &'a RelPath>) -> Self {
        let mut all = Self::default();
        let configs = scripts.filter(|path| path.file_name().starts_with("webpack"));
        for config in configs.filter_map(|path| read(project.view().base(), path)) {
            let package = project.owner_of(&config.path);
            let place =
                |value| Written { config: &config, value }.path(&project.package(package).folder);
            let named = config.anywhere("alias").into_iter().flat_map(|it| it.properties());
            let named = named.map(|it| (it.name.trim_end_matches('$'), it.value));
            let lists =
                config.anywhere("resolve").into_iter().filter_map(|it| it.get("modules").found());
            let folders = lists.flat_map(|it| it.items()).map(|it| ("", it));
            let aliases = named.chain(folders).filter_map(|(name, value)| {
                Some(Alias { name: name.to_owned(), target: place(value)? })
            });
            all.0.entry(package).or_default().extend(aliases);
        }
        all
    }

    /// The project's own file that an alias in `specifier` leads to.
    pub fn resolve(&self, project: &Project, from: &RelPath, specifier: &str) -> Resolved {
        let found = self.matching(project, from, specifier).find_map(|(alias, rest)| {
            let relative = alias.target.join(rest)?.relative_to(&from.parent());
            let resolved = project.resolver.resolve(from, &relative, Rules::Compiler);
            matches!(resolved, Resolved::Own(_)).then_some(resolved)
        });
        found.unwrap_or(Resolved::Missing)
    }

    /// `specifier` with the same alias, and all of the rest of the way to `file`.
    pub fn spell_out(
        &self,
        project: &Project,
        from: &RelPath,
        specifier: &str,
        file: &RelPath,
    ) -> Option<String> {
        self.matching(project, from, specifier).find_map(|(Alias { name, target }, _)| {
            if file == target {
                return Some(name.clone());
            }
            Some(format!("{name}/{}", file.below(target)?).trim_start_matches('/').to_owned())
        })
    }

    /// Each alias that `specifier` starts with, and what follows it.
    fn matching<'a>(
        &'a self,
        project: &Project,
        from: &RelPath,
        specifier: &'a str,
    ) -> impl Iterator<Item = (&'a Alias, &'a str)> + use<'a> {
        let is_bare = !self.0.is_empty() && !specifier.starts_with('.');
        let aliases = is_bare.then(|| self.0.get(&project.owner_of(from))).flatten();
        aliases.into_iter().flatten().filter_map(move |alias| {
            let rest = specifier.strip_prefix(&alias.name)?;
            let is_whole = alias.name.is_empty() || rest.is_empty();
            Some((alias, if is_whole { rest } else { rest.strip_prefix('/')? }))
        })
    }
}
