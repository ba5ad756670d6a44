//! Makes a default export a named one.
//!
//! ```js
//! export default function total() {}      export function total() {}
//! import sum from './total.js';       ->  import { total as sum } from './total.js';
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::{Place, Range, RelPath, TextEditBuilder};
use regraft_base::error::Result;
use regraft_js::components::is_component;
use regraft_js::module::{Export, ExportForm, Import, Module};
use regraft_js::project::{Resolved, module_stem};
use regraft_js::symbols::blind_spots::import_name;
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::index::{MAX_ALIASES, Request, Role, Target, Value};
use regraft_js::symbols::linker::{Node, Object};
use regraft_js::symbols::search::{Occurrence, Search};
use regraft_js::syntax::names::{camel_case, is_binding_name};
use regraft_js::syntax::print;
use swc_atoms::Atom;

use super::{Change, IMPORT_KEPT};
use crate::editing::NewImport;
use crate::editing::statements::with_comments;

impl Change<'_> {
    pub(super) fn name_default(&mut self, path: &RelPath) -> Result<()> {
        let (files, default) = (&self.linker.files, Atom::from("default"));
        let Some(file) = files.id(path).filter(|it| {
            !is_component(path) && files.index(*it).members.contains_key(&(None, default.clone()))
        }) else {
            return Ok(());
        };
        let module = self.drafts.original(path)?;
        let Some(export) =
            module.exports.iter().find(|it| it.name == default && module.index.has_module_syntax)
        else {
            return Ok(());
        };
        let mut search = Search::new(self.linker);
        let uses: Vec<_> = search
            .occurrences(&Node::Member(self.linker.exports_of(file), default.clone()))
            .into_iter()
            .filter(|it| it.file != file)
            .collect();
        let name = export.local.clone().unwrap_or_else(|| self.usual_name(&module, &uses));
        if let Some((place, why)) = self.obstacle(file, &module, export, &name) {
            self.findings.push(
                IMPORT_KEPT.at(place, format!("The default export of {path} stays, since {why}.")),
            );
            return Ok(());
        }
        self.rename_export(path, &name)?;
        self.report.modules += 1;
        for importer in uses.iter().map(|it| files.path(it.file)).collect::<BTreeSet<_>>() {
            self.follow(importer, path, &name)?;
        }
        Ok(())
    }

    /// What most importers call it, or else what its file is called.
    fn usual_name(&self, module: &Module, uses: &[Occurrence]) -> Atom {
        let local = |at: &Occurrence| {
            let index = self.linker.files.index(at.file);
            index
                .links
                .iter()
                .find(|it| it.source == at.name)
                .map(|it| index[it.alias].text.clone())
        };
        let mut names: Vec<_> = uses
            .iter()
            .filter_map(local)
            .filter(|it| is_binding_name(it) && module.index.spelt(it).all(|it| !it.1.is_lexical()))
            .collect();
        names.sort();
        let commonest =
            names.chunk_by(|a, b| a == b).max_by_key(|it| it.len()).map(|it| it[0].clone());
        commonest.unwrap_or_else(|| camel_case(module_stem(import_name(&module.path))).into())
    }

    fn obstacle(
        &self,
        file: FileId,
        module: &Module,
        export: &Export,
        name: &Atom,
    ) -> Option<(Place, String)> {
        let (linker, files, path) = (self.linker, &self.linker.files, &module.path);
        let here = |why: &str| Some((files.place(file, export.statement), why.to_owned()));
        let importers = files.importers_of(path);
        if importers.is_empty()
            || self.loaded_from_outside.contains(&file)
            || !files.computed_loads_of(file).is_empty()
        {
            return here("a tool, a framework or the package's users may take it");
        }
        let is_assigned =
            |local: &Atom| module.uses().any(|it| it.text == *local && it.role == Role::Write);
        if matches!(export.form, ExportForm::Statement { .. })
            && export.local.as_ref().is_some_and(is_assigned)
        {
            return here("it is the value of one moment, and its variable changes");
        }
        if files.family(file).len() > 1 {
            return here("its declarations or its mock have it too");
        }
        let is_taken = match export.local {
            Some(_) => module.exports.iter().any(|it| it.name == *name && it.local != export.local),
            None => !is_binding_name(name) || module.index.spelt(name).any(|it| it.1.is_lexical()),
        };
        if is_taken {
            return here(&format!("the name `{name}` is not free"));
        }
        importers.into_iter().find_map(|importer| {
            let Ok(other) = self.drafts.original(files.path(importer)) else { return Some((Place::start_of(files.path(importer).clone()), "this file does not parse".into())) };
            let index = files.index(importer);
            let is_it = |value| matches!(linker.object(importer, if let Value::Promise(it) = value { Value::Module(it) } else { value }), Object::Container(it) if it.file == file);
            let whole = index.leaks.iter().find(|it| is_it(it.value)).map(|it| (it.range, "the module is used as a whole here, as by `lazy()`".to_owned()));
            let is_clash = |it: &&Import| it.is_star && self.drafts.target(&other.path, &it.specifier).as_ref() == Some(path)
                && linker.providers(linker.exports_of(importer), name).iter().any(|it| it.file != file && it.file != importer);
            let clash = other.imports.iter().find(is_clash).map(|it| (it.range, format!("another `{name}` is passed on here")));
            let is_call = |(id, it): &(_, &Request)| *files.target(importer, *id) == Resolved::Own(path.clone()) && other.text[..it.range.start as usize].trim_end_matches(['\'', '"', '(']).ends_with("ock");
            let mock = index.requests.iter_enumerated().find(|it| is_call(it) && other.text[it.1.range.end as usize + 1..].starts_with(',')).map(|it| (it.1.range, "a test replaces it here".to_owned()));
            whole.or(clash).or(mock).map(|(range, why)| (files.place(importer, range), why))
        })
    }

    fn rename_export(&mut self, path: &RelPath, name: &Atom) -> Result<()> {
        let module = self.drafts.module(path)?;
        let mut edit = TextEditBuilder::default();
        for export in module.exports.iter().filter(|it| it.name == "default" && it.local.is_none())
        {
            match export.form {
                ExportForm::Statement { value } => edit.replace(
                    Range::new(export.statement.start, value.start),
                    format!("export const {name} = "),
                ),
                ExportForm::Keyword(words) => {
                    let rest = &module.text[words.end as usize..];
                    let head = ["abstract", "async", "class", "function", "*"]
                        .iter()
                        .fold(rest, |rest, word| {
                            rest.trim_start().strip_prefix(word).unwrap_or(rest)
                        });
                    let (at, gap) = (
                        (module.text.len() - head.len()) as u32,
                        head.len() - head.trim_start().len(),
                    );
                    let is_call = head.trim_start().starts_with(['(', '<'])
                        && !module.style().space_after_name;
                    edit.replace(words, "export ");
                    edit.replace(
                        Range::new(at, at + if is_call { gap as u32 } else { 0 }),
                        format!(" {name}"),
                    );
                }
                ExportForm::Item { .. } => {}
            }
        }
        // `export default a` goes, unless comments are about it.
        let has_comments = |it: &&Export| with_comments(&module, it.statement) != it.statement;
        for export in module
            .exports
            .iter()
            .filter(|it| it.name == "default" && it.local.is_some())
            .filter(has_comments)
        {
            if let ExportForm::Statement { value } = export.form {
                edit.replace(
                    Range::new(export.statement.start, value.end),
                    format!("export {}", print::braces(&[name.to_string()], 0, module.style())),
                );
            }
        }
        self.drafts.edit(&module, edit)?;
        self.drafts.unexport(path, |it| it.name == "default")?;
        self.drafts.export(path, name)
    }

    fn follow(&mut self, importer: &RelPath, exporter: &RelPath, name: &Atom) -> Result<()> {
        // `namespace.default`, and `{ default: a }` in a pattern that is no import of its own.
        let module = self.drafts.module(importer)?;
        let (index, mut edit) = (&module.index, TextEditBuilder::default());
        let held = |value: &Value| {
            if let Value::Name(it) = value {
                Some(index.scopes[index[*it].symbol()?].value)
            } else {
                None
            }
        };
        let is_exporter = |value| {
            let value = std::iter::successors(Some(value), held).take(MAX_ALIASES).last();
            matches!(value, Some(Value::Module(it)) if self.drafts.target(importer, &index[it].specifier).as_ref() == Some(exporter))
        };
        for (_, used) in
            index.spelt(&"default".into()).filter(|it| it.1.is_written() && it.1.role != Role::Doc)
        {
            if matches!(used.target, Target::Member(object) if is_exporter(object))
                && module.imports.iter().all(|it| !it.range.contains(used.range))
            {
                let pair = format!(": {name}");
                let rest = module.text[used.range.end as usize..].strip_prefix(&pair);
                let is_shorthand = rest.is_some_and(|it| it.trim_start().starts_with([',', '}']));
                edit.replace(
                    Range::new(
                        used.range.start,
                        used.range.end + if is_shorthand { pair.len() as u32 } else { 0 },
                    ),
                    &**name,
                );
                self.report.imports += 1;
            }
        }
        self.drafts.edit(&module, edit)?;
        for import in module
            .imports
            .iter()
            .filter(|it| self.drafts.target(importer, &it.specifier).as_ref() == Some(exporter))
            .collect::<Vec<_>>()
        {
            for binding in import.bindings.iter().filter(|it| it.name.as_deref() == Some("default"))
            {
                let new = NewImport {
                    name: Some(name.clone()),
                    ..NewImport::replacing(&module, import, binding, import.specifier.clone())
                };
                self.drafts.add_import(importer, &new, Some(&import.specifier))?;
                self.report.imports += 1;
            }
            self.drafts.remove_imports(importer, false, |other, it| {
                other.specifier == import.specifier && it.name.as_deref() == Some("default")
            })?;
        }
        Ok(())
    }
}
