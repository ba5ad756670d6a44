//! Imports each name from the file that defines it, and not through a barrel.
//!
//! ```js
//! import { Button, total } from './lib';      import { Button } from './lib/button';
//!                                         ->  import { total } from './lib/cart';
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_js::module::{ExportForm, ImportForm, Module, StatementKind};
use regraft_js::symbols::index::MAX_ALIASES;
use swc_atoms::Atom;

use super::{Change, IMPORT_KEPT};
use crate::editing::NewImport;

/// A file, and a name that it exports. `None` for all of it.
type Origin = (RelPath, Option<Atom>);

impl Change<'_> {
    pub(super) fn go_direct(&mut self, barrels: &[&RelPath]) -> Result<()> {
        let files = &self.linker.files;
        let importers = files.importing(&barrels.iter().copied().collect(), |_| true);
        let mut passed = BTreeSet::new();
        for file in importers {
            let Ok(module) = self.drafts.original(files.path(file)) else { continue };
            let path = &module.path;
            for import in module.imports.iter().filter(|it| it.form != ImportForm::Reexport) {
                let Some(barrel) =
                    self.drafts.target(path, &import.specifier).filter(|it| barrels.contains(&it))
                else {
                    continue;
                };
                let origins = import.bindings.iter().filter_map(|it| {
                    Some((
                        it,
                        self.origin(&barrel, it.name.as_ref()?)
                            .filter(|it| it.0 != barrel && it.0 != *path)?,
                    ))
                });
                let new = origins.map(|(binding, (target, name))| {
                    let specifier =
                        self.drafts.specifier_like(path, &target, &import.specifier, &barrel)?;
                    Some(NewImport {
                        name,
                        ..NewImport::replacing(&module, import, binding, specifier)
                    })
                });
                let new: Vec<_> = new.flatten().collect();
                if new.is_empty() {
                    continue;
                }
                let obstacle = match self.is_mocked(&barrel) {
                    true => Some("a test replaces it"),
                    false => self
                        .drafts
                        .has_outward_effects(path, &import.specifier)
                        .then_some("loading it has an effect"),
                };
                if let Some(why) = obstacle {
                    let reason = format!("This goes on using {barrel}, since {why}.");
                    self.findings.push(IMPORT_KEPT.at(files.place(file, import.range), reason));
                    continue;
                }
                new.iter()
                    .rev()
                    .try_for_each(|it| self.drafts.add_import(path, it, Some(&import.specifier)))?;
                self.drafts.remove_imports(path, false, |other, it| {
                    other.specifier == import.specifier
                        && new.iter().any(|new| new.local.as_ref() == Some(&it.local))
                })?;
                self.report.imports += new.len();
                passed.insert(barrel);
            }
        }
        self.report.modules = passed.len();
        Ok(())
    }

    fn is_mocked(&self, barrel: &RelPath) -> bool {
        let files = &self.linker.files;
        let mocks = |file| {
            let (text, mut requests) = (files.text(file), files.index(file).requests.iter());
            requests.any(|it| {
                text[..it.range.start as usize].trim_end_matches(['\'', '"', '(']).ends_with("ock")
                    && self.drafts.target(files.path(file), &it.specifier).as_ref() == Some(barrel)
            })
        };
        files.holding("jest").into_iter().chain(files.holding("vi")).any(mocks)
    }

    /// Follows a name for as long as files only pass it on, within its package.
    fn origin(&self, barrel: &RelPath, name: &Atom) -> Option<Origin> {
        let project = &self.linker.files.project;
        let step = |(file, name): &Origin| {
            self.source_of(&self.drafts.original(file).ok()?, name.as_ref()?)
                .filter(|it| project.owner_of(&it.0) == project.owner_of(barrel))
        };
        std::iter::successors(Some((barrel.clone(), Some(name.clone()))), step)
            .take(MAX_ALIASES)
            .last()
    }

    fn source_of(&self, module: &Module, name: &Atom) -> Option<Origin> {
        // `use client` has to stay between the importer and what is behind it.
        if module.statements.iter().any(|it| {
            it.kind == StatementKind::Directive && !it.range.of(&module.text).contains("strict")
        }) {
            return None;
        }
        let own = module
            .exports
            .iter()
            .find(|it| it.name == *name && !matches!(it.form, ExportForm::Keyword(_)));
        let reexports = module.imports.iter().filter(|it| it.form == ImportForm::Reexport);
        let passed = reexports.clone().find_map(|import| {
            Some((import, import.bindings.iter().find(|it| it.local == *name)?))
        });
        if let Some((import, binding)) = passed.or_else(|| module.binding(own?.local.as_ref()?)) {
            return Some((
                self.drafts.target(&module.path, &import.specifier)?,
                binding.name.clone(),
            ));
        }
        let linker = self.linker;
        let definer = linker.definer(linker.exports_of(linker.files.id(&module.path)?), name)?;
        let is_source = |target: &RelPath| {
            linker
                .files
                .id(target)
                .is_some_and(|it| linker.definer(linker.exports_of(it), name) == Some(definer))
        };
        let mut stars = reexports
            .filter(|it| it.is_star)
            .filter_map(|it| self.drafts.target(&module.path, &it.specifier));
        Some((stars.find(is_source)?, Some(name.clone())))
    }
}
