//! What the reader of a rename should know.

use regraft_base::edit::Finding;
use regraft_js::symbols::blind_spots::{
    blind_spots, is_documentation, mentions, place_of, unresolved,
};
use regraft_js::symbols::findings;
use regraft_js::symbols::index::{Meaning, Role, Target};
use regraft_js::symbols::linker::{Node, Object};
use regraft_js::symbols::search::Occurrence;

use super::Rename;
use super::extent::Doubt;

impl Rename<'_> {
    pub(super) fn findings(&mut self) -> Vec<Finding> {
        let nodes = &self.extent.nodes | &self.extent.carriers;
        let mut findings = blind_spots(&mut self.search, &nodes, &self.extent.exposures);
        findings.extend(self.extent.kept.iter().map(|Doubt { suspect, reason, .. }| {
            let reason = format!("The export keeps the name `{}`, since {reason}.", self.old);
            findings::EXPORT_KEPT.at(suspect.clone(), reason)
        }));
        findings.extend(self.public_exports().or_else(|| self.outside_users()));
        findings.extend(self.local_aliases());
        findings.extend(self.type_and_value());
        if !self.extent.exposures.is_empty() || !self.extent.carriers.is_empty() {
            findings.extend(self.stale_docs());
        }
        findings
    }

    fn public_exports(&self) -> Option<Finding> {
        let linker = self.search.linker;
        self.extent.exposures.iter().find_map(|exposure| {
            let modules = exposure.containers.iter().filter(|it| it.owner.is_none());
            let mut paths =
                modules.flat_map(|it| linker.parts(*it)).map(|it| linker.files.path(it));
            let entry = paths.find(|path| linker.files.project.is_public_entry(path))?;
            let (file, name, _) = linker.definitions(exposure.definer, &self.old).next()?;
            let reason = format!(
                "The package exports `{}` from {entry}, so its users will break.",
                self.old
            );
            Some(findings::PUBLIC_API.at(place_of(&self.search, Occurrence { file, name }), reason))
        })
    }

    fn outside_users(&self) -> Option<Finding> {
        let linker = self.search.linker;
        self.extent.exposures.iter().find_map(|exposure| {
            let mut modules = exposure.containers.iter().filter(|it| it.owner.is_none());
            let entry = modules.find(|it| !linker.files.is_imported(it.file))?;
            let (file, name, _) = linker.definitions(exposure.definer, &self.old).next()?;
            let reason = format!(
                "Nothing in the project imports {}, so something outside may read `{}`.",
                linker.files.path(entry.file),
                self.old
            );
            Some(
                findings::OUTSIDE_USERS
                    .at(place_of(&self.search, Occurrence { file, name }), reason),
            )
        })
    }

    /// Imports from outside the project, which become `import { size as length } from 'dependency'`.
    fn local_aliases(&mut self) -> Vec<Finding> {
        let linker = self.search.linker;
        let mut findings = Vec::new();
        for at in self.extent.nodes.iter().flat_map(|node| self.search.occurrences(node)) {
            let index = linker.files.index(at.file);
            for link in index.links.iter().filter(|link| link.alias == at.name) {
                let source = &index[link.source];
                let Target::Member(object) = source.target else { continue };
                let is_cut = source.text == self.old
                    && matches!(source.role, Role::Import | Role::Export)
                    && linker.node(at.file, link.source).is_none();
                if !is_cut {
                    continue;
                }
                if let Object::Missing(file, request) = linker.object(at.file, object) {
                    let request = &linker.files.index(file)[request];
                    findings.extend(unresolved(
                        &linker.files,
                        file,
                        &request.specifier,
                        request.range,
                    ));
                }
                let reason =
                    format!("No definition of `{}` is in sight, so it gets an alias.", self.old);
                findings.push(
                    findings::LOCAL_ALIAS.at(linker.files.place(at.file, source.range), reason),
                );
            }
        }
        findings
    }

    /// `const Size = ...; type Size = ...` are renamed as one.
    fn type_and_value(&self) -> Option<Finding> {
        let files = &self.search.linker.files;
        let declarations = self.extent.nodes.iter().flat_map(|node| {
            let binding =
                if let Node::Binding(file, it) = node { Some((*file, *it)) } else { None };
            binding.into_iter().flat_map(|(file, root)| {
                files.index(file).scopes.merged(root).map(move |(_, symbol)| (file, symbol))
            })
        });
        let having = |has: Meaning, lacks: Meaning| {
            declarations
                .clone()
                .find(|(_, it)| it.kind.meaning().meets(has) && !it.kind.meaning().meets(lacks))
        };
        let (value_file, _) = having(Meaning::VALUE, Meaning::TYPE.and(Meaning::NAMESPACE))?;
        let (file, symbol) =
            having(Meaning::TYPE, Meaning::VALUE).filter(|it| it.0 == value_file)?;
        let place = place_of(&self.search, Occurrence { file, name: symbol.declaration });
        let reason = format!("The type and the value named `{}` are renamed together.", self.old);
        Some(findings::TYPE_AND_VALUE.at(place, reason))
    }

    /// Markdown, and JSDoc that names the symbol without importing it.
    fn stale_docs(&mut self) -> Vec<Finding> {
        let mut stray = self.search.occurrences(&Node::Global(self.old.clone()));
        stray.retain(|at| self.search.name(*at).role == Role::Doc);
        stray.dedup_by_key(|at| at.file);
        let prose = mentions(self.search.linker.files.workspace, &[&self.old], is_documentation);
        let comments = stray.into_iter().map(|at| place_of(&self.search, at));
        let places = comments.chain(prose.into_iter().map(|(place, _)| place));
        places
            .map(|place| findings::STALE_DOC.at(place, format!("This mentions `{}`.", self.old)))
            .collect()
    }
}
