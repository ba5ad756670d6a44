//! Names a file as its importer names others.

use regraft_base::edit::RelPath;
use regraft_js::project::{Format, is_relative, substitute};
use regraft_js::syntax::Language;

use super::Drafts;
use crate::move_file::spelling::Ending;

/// `target`, with the kind of ending that `model` gives `named`.
fn spelt(target: &RelPath, model: &str, named: &RelPath) -> RelPath {
    match target.extension() {
        "astro" | "json" | "svelte" | "vue" => target.clone(),
        _ => Ending::of(model, named).choices(named, target)[0].spell(target),
    }
}

impl Drafts<'_> {
    /// A specifier for `target` in the style of `model`, by which some file names `named`. `None` if
    /// that is the name of a package, whose other files are out of reach.
    pub fn specifier_like(
        &self,
        importer: &RelPath,
        target: &RelPath,
        model: &str,
        named: &RelPath,
    ) -> Option<String> {
        let project = &self.files.project;
        if is_relative(model) {
            return Some(
                spelt(target, model, named)
                    .relative_to(&importer.parent())
                    .trim_end_matches('/')
                    .to_owned(),
            );
        }
        let is_in_reach = project.owner_of(importer) == project.owner_of(target);
        self.aliased(importer, target, model, named)
            .or_else(|| is_in_reach.then(|| self.specifier(importer, target)))
    }

    fn aliased(
        &self,
        importer: &RelPath,
        target: &RelPath,
        model: &str,
        named: &RelPath,
    ) -> Option<String> {
        let mut aliases = self.files.project.aliases(self.models.get(importer).unwrap_or(importer));
        aliases.retain(|(key, _)| {
            key.contains('*')
                && (substitute(key, "", model).is_some() || key.trim_end_matches("/*") == model)
        });
        aliases
            .iter()
            .find_map(|(key, folder)| substitute(folder, key, spelt(target, model, named).as_str()))
    }

    /// In a file that leaves its folder only by aliases.
    fn usual_alias(&self, importer: &RelPath, target: &RelPath) -> Option<String> {
        let own = self.models.get(importer).unwrap_or(importer);
        let written = self.files.specifiers(self.files.id(own)?).iter().map(|it| &*it.specifier);
        if written.clone().any(|it| it.starts_with("..")) || target.is_within(&importer.parent()) {
            return None;
        }
        written
            .filter(|it| !is_relative(it))
            .find_map(|it| self.aliased(importer, target, it, &self.target(own, it)?))
    }

    /// A specifier for `target` in the style of those that `importer` has, or else the files around it.
    pub fn specifier(&self, importer: &RelPath, target: &RelPath) -> String {
        if let Some(aliased) = self.usual_alias(importer, target) {
            return aliased;
        }
        let (files, project) = (self.files, &self.files.project);
        let own = self.models.get(importer).unwrap_or(importer);
        let package = &project.package(project.owner_of(own)).folder;
        let is_alike = |it: &&RelPath| it.is_within(package) && it.extension() == own.extension();
        let neighbours = [own]
            .into_iter()
            .chain(files.workspace.files().filter(is_alike))
            .filter_map(|it| files.id(it));
        let model = neighbours.into_iter().find_map(|file| {
            let mut relative =
                files.specifiers(file).iter().filter(|it| is_relative(&it.specifier));
            relative.find_map(|it| {
                Some((
                    &*it.specifier,
                    self.target(files.path(file), &it.specifier)
                        .filter(|it| Language::of(it).is_some())?,
                ))
            })
        });
        let ending = match model {
            Some((written, named)) => Ending::of(written, &named).choices(&named, target)[0],
            None if project.format_of(importer) == Format::Module => Ending::Emitted,
            None => Ending::Bare,
        };
        let ending = match target.extension() {
            "cjs" | "mjs" | "cts" | "mts" if ending != Ending::Exact => Ending::Emitted,
            "astro" | "json" | "svelte" | "vue" => Ending::Exact,
            _ => ending,
        };
        ending.spell(target).relative_to(&importer.parent()).trim_end_matches('/').to_owned()
    }

    /// What `specifier` in `from` has to be in `to`.
    pub fn rebased(&self, specifier: &str, from: &RelPath, to: &RelPath) -> String {
        match from
            .sibling(specifier)
            .filter(|_| is_relative(specifier) && from.parent() != to.parent())
        {
            Some(path) => path.relative_to(&to.parent()).trim_end_matches('/').to_owned(),
            None => specifier.to_owned(),
        }
    }
}
