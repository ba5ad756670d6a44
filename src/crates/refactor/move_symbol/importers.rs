//! The files that take a moved symbol from its source.

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_js::module::{Binding, Import, Module};
use regraft_js::project::Resolved;
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::index::{MAIN, Name, Request, Value};
use regraft_js::symbols::linker::{Linker, Object};
use swc_atoms::Atom;

use crate::editing::{Drafts, NewImport};
use crate::unused::loaded_from_outside;

pub struct Importers<'a> {
    source: &'a RelPath,
    /// The names under which the source exports the symbol.
    names: Vec<Atom>,
    /// Those whose imports can be led to the new file.
    followers: Vec<Module>,
    /// Others are left, so the source has to go on exporting it.
    pub needs_old_export: bool,
}

impl<'a> Importers<'a> {
    pub fn find(
        linker: &Linker<'_>,
        drafts: &Drafts<'_>,
        source: &'a Module,
        symbol: &Atom,
        to: &RelPath,
    ) -> Self {
        let (files, path) = (&linker.files, &source.path);
        let names: Vec<_> = source
            .exports
            .iter()
            .filter(|it| it.local.as_ref() == Some(symbol))
            .map(|it| it.name.clone())
            .collect();
        let mut this = Self { source: path, names, followers: Vec::new(), needs_old_export: false };
        let Some(id) = files.id(path).filter(|_| !this.names.is_empty()) else { return this };
        let importers = files.importers_of(path);
        this.needs_old_export = importers.is_empty()
            || loaded_from_outside(files).contains(&id)
            || files.family(id).len() > 1
            || !files.computed_loads_of(id).is_empty()
            || this.names.iter().any(|it| it == MAIN);
        // A test that replaces the source has to go on replacing the symbol for all that use it.
        let mut is_replaced = files.family(id).len() > 1;
        for file in importers {
            let Ok(module) = drafts.original(files.path(file)) else {
                this.needs_old_export = true;
                continue;
            };
            let index = files.index(file);
            let requests = index
                .requests
                .iter_enumerated()
                .filter(|(it, _)| *files.target(file, *it) == Resolved::Own(path.clone()));
            for (_, Request { range, .. }) in requests {
                let import = module.imports.iter().find(|it| it.specifier_range == *range);
                let is_whole =
                    import.is_none_or(|it| it.bindings.iter().any(|it| it.name.is_none()));
                let is_reached =
                    is_whole && (import.is_none() || this.may_use_whole(linker, &module, file, id));
                is_replaced |= is_reached
                    && ["mock", "Mock", "spyOn", "stub", "proxyquire", "rewire"]
                        .iter()
                        .any(|it| module.text.contains(it));
                this.needs_old_export |= is_reached
                    || import.is_some_and(|it| {
                        (it.is_star || this.taken(it).next().is_some())
                            && drafts
                                .specifier_like(&module.path, to, &it.specifier, path)
                                .is_none()
                    });
            }
            this.followers.push(module);
        }
        if is_replaced {
            this.followers.retain(|it| it.path == *to);
        }
        this
    }

    fn may_use_whole(
        &self,
        linker: &Linker<'_>,
        module: &Module,
        file: FileId,
        source: FileId,
    ) -> bool {
        let index = linker.files.index(file);
        let is_source = |value: Value| matches!(linker.object(file, value), Object::Container(it) if it.file == source);
        let values = index
            .leaks
            .iter()
            .map(|it| it.value)
            .chain(index.stars.iter().copied())
            .chain(index.members.values().map(|it| it.1));
        let is_member = |it: &Name| {
            !it.is_lexical() && module.imports.iter().all(|import| !import.range.contains(it.range))
        };
        let is_named = |name: &Atom| {
            index.spelt(name).any(|it| is_member(it.1))
                || ['"', '\''].iter().any(|it| module.text.contains(&format!("{it}{name}{it}")))
        };
        self.names.iter().any(is_named) || values.into_iter().any(is_source)
    }

    fn taken<'i>(&self, import: &'i Import) -> impl Iterator<Item = &'i Binding> {
        import
            .bindings
            .iter()
            .filter(|it| it.name.as_ref().is_some_and(|name| self.names.contains(name)))
    }

    /// Returns how many files now import it from `to`.
    pub fn redirect(
        &self,
        drafts: &mut Drafts<'_>,
        symbol: &Atom,
        is_type: bool,
        to: &RelPath,
    ) -> Result<usize> {
        let mut count = 0;
        for module in &self.followers {
            let path = &module.path;
            let imports: Vec<_> = module
                .imports
                .iter()
                .filter(|it| drafts.target(path, &it.specifier).as_ref() == Some(self.source))
                .collect();
            let mut changed = Vec::new();
            for import in imports {
                let Some(specifier) =
                    drafts.specifier_like(path, to, &import.specifier, self.source)
                else {
                    continue;
                };
                let mut new: Vec<_> = self
                    .taken(import)
                    .map(|it| NewImport {
                        name: Some(symbol.clone()),
                        ..NewImport::replacing(module, import, it, specifier.clone())
                    })
                    .collect();
                let has_star_of = |it: &Import| {
                    it.is_star && drafts.target(path, &it.specifier).as_ref() == Some(to)
                };
                if import.is_star && !self.needs_old_export {
                    let passed_on = self.names.iter().filter(|it| {
                        *it != "default"
                            && !(*it == symbol && module.imports.iter().any(has_star_of))
                    });
                    let passed_on = passed_on.filter(|name| {
                        !module.index.members.contains_key(&(None, (*name).clone()))
                    });
                    new.extend(passed_on.map(|name| NewImport {
                        local: Some(name.clone()),
                        is_reexport: true,
                        ..NewImport::named(specifier.clone(), symbol, is_type || import.is_type)
                    }));
                }
                for new in new.iter().filter(|_| path != to) {
                    drafts.add_import(path, new, Some(&import.specifier))?;
                }
                changed.extend((!new.is_empty()).then_some(&import.specifier));
            }
            if !changed.is_empty() {
                drafts.remove_imports(path, true, |import, it| {
                    changed.contains(&&import.specifier)
                        && it.name.as_ref().is_some_and(|name| self.names.contains(name))
                })?;
                count += 1;
            }
        }
        Ok(count)
    }
}
