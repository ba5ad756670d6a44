//! Which modules a path leads to, be it from a manifest, a string in code or a compiler's output.

use regraft_base::edit::{Range, RelPath};
use regraft_base::workspace::Kind;
use regraft_js::facts::Mention;
use regraft_js::graph::{Module, ModuleId, ModuleIds};
use regraft_js::project::{Resolved, Rules, is_relative};
use regraft_js::recognize::scan::scan_requires;

use super::Survey;

impl Survey<'_> {
    /// The modules whose path, from `folder`, starts with `prefix`.
    pub fn starting_with(&self, folder: &RelPath, prefix: &str) -> ModuleIds {
        // The added character keeps a trailing `/` or `.` from being normalised away.
        let Some(path) = folder.join(&format!("{prefix}_")) else { return ModuleIds::default() };
        self.graph.with_prefix(&path.as_str()[..path.as_str().len() - 1])
    }

    /// Each folder that a mention may be relative to, with the path that it then names.
    pub fn places_of(
        &self,
        module: &Module,
        mention: &Mention,
    ) -> impl Iterator<Item = (RelPath, RelPath)> {
        let working_folder =
            (!mention.anchored).then(|| self.graph.package(module.package).folder.clone());
        let bases = std::iter::once(module.path.parent()).chain(working_folder);
        bases.filter_map(|base| base.join(&mention.path).map(|path| (base, path)))
    }

    /// The module behind a `main` or the like, and the path that it names if that has to be built.
    pub fn entry(&self, folder: &RelPath, path: &str) -> (Option<ModuleId>, Option<RelPath>) {
        let Some(named) = folder.join(path) else { return (None, None) };
        if let Some(source) = self.source_of(&named) {
            return (Some(source), Some(named));
        }
        let resolved = self.graph.resolver.resolve(
            &folder.child("package.json"),
            &named.relative_to(folder),
            Rules::Require,
        );
        let is_built = match resolved {
            Resolved::Missing => {
                named.parent() != *folder || self.graph.workspace().is_ignored(&named)
            }
            Resolved::Foreign(_) => true,
            _ => false,
        };
        if is_built { (None, Some(named)) } else { (self.graph.target(resolved).module(), None) }
    }

    /// The modules that relative `require` calls name in a text that is not parsed, each with the range of its specifier.
    pub fn requires_in_text(
        &self,
        path: &RelPath,
        text: &str,
    ) -> impl Iterator<Item = (ModuleId, Range)> {
        scan_requires(text).filter(|(it, _)| is_relative(it)).filter_map(|(specifier, literal)| {
            let resolved = self.graph.resolver.resolve(path, specifier, Rules::Require);
            Some((self.graph.target(resolved).module()?, literal))
        })
    }

    /// Whoever points the link elsewhere expects the specifier to follow.
    pub fn crosses_symlink(&self, module: &Module, specifier: &str) -> bool {
        let is_link = |path: &str| self.graph.workspace().kind(path) == Some(Kind::Symlink);
        self.graph.workspace().has_symlinks()
            && module.path.sibling(specifier).is_some_and(|path| {
                path.ancestors().chain([path.as_str(), &format!("{path}.js")]).any(is_link)
            })
    }
}
