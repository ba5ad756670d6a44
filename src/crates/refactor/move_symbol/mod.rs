//! Moves a top-level symbol to another file, with the helpers that only it uses.
//!
//! ```js
//! // cart.js                                  // tax.js
//! import { round } from './money.js';         import { round } from './money.js';
//! const RATE = 0.2;                       ->  const RATE = 0.2;
//! export const tax = (n) => round(n * RATE);  export const tax = (n) => round(n * RATE);
//! ```
//!
//! Its importers follow. If one cannot, or is outside the project, the source passes the symbol on.
//! Refuses a new cycle, a collision, a variable that both sides would assign, and code that depends on
//! its file or on when it runs.

mod cargo;
mod cycles;
mod error;
mod importers;
mod target;

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding, Range, RelPath, TextEditBuilder};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::members::{Named, named};
use regraft_js::module::{Export, ExportForm, Import, Module, Nature, Statement, StatementKind};
use regraft_js::symbols::Query;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::index::{Role, ScopeId, SymbolId, SymbolKind};
use regraft_js::symbols::linker::{Linker, Node};
use regraft_js::symbols::search::Search;
use regraft_js::syntax::Language;
use serde::{Deserialize, Serialize};
use swc_atoms::Atom;

use self::cargo::Cargo;
pub use self::error::MoveSymbolError;
use self::importers::Importers;
use crate::editing::{Drafts, NewImport, statements};
use crate::unused::is_for_a_framework;
use crate::verified::vet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub query: Query,
    pub to: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub to: RelPath,
    /// What went along.
    pub helpers: Vec<String>,
    pub importers_updated: usize,
    /// The source goes on exporting it.
    pub is_passed_on: bool,
}

struct Move<'a> {
    drafts: Drafts<'a>,
    source: &'a Module,
    cargo: Cargo<'a>,
    symbol: &'a Atom,
    to: &'a RelPath,
}

pub fn move_symbol(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    progress.begin("finding importers", 0);
    let linker = Linker::new(Files::new(workspace));
    let mut drafts = Drafts::new(&linker.files);
    let (from, symbol) = definition(&linker, &mut drafts, &options.query)?;
    let source = drafts.module(&from)?;
    let to = workspace.locate(&options.to).or_else(|_| workspace.locate_new(&options.to))?;
    target::prepare(&mut drafts, &source, &to)?;
    let importers = Importers::find(&linker, &drafts, &source, &symbol, &to);
    let cargo = Cargo::of(&source, &symbol, importers.needs_old_export);
    cargo.check(&to)?;
    cargo.check_conventions(&symbol, is_for_a_framework(&linker.files, &from))?;
    target::check_jsx(&cargo, &source, &drafts.module(&to)?)?;

    let mut this = Move { drafts, source: &source, cargo, symbol: &symbol, to: &to };
    this.check_names()?;
    this.leave_source(importers.needs_old_export)?;
    let is_type = this.cargo.is_only_a_type(&symbol);
    let importers_updated = importers.redirect(&mut this.drafts, &symbol, is_type, &to)?;
    this.enter_target()?;
    let Move { mut drafts, cargo, .. } = this;
    drafts.drop_freed_imports(&from)?;
    let (left, target) = (drafts.module(&from)?, drafts.module(&to)?);
    drafts.tidy_remains(
        &source,
        left.comments.iter().all(|it| target.text.contains(it.of(&left.text))),
    )?;
    let changes = drafts.finish()?;
    if let Some(files) = cycles::new_cycle(&linker.files, &changes) {
        let needed: BTreeSet<_> = cargo
            .needed()
            .filter(|it| it.role != Role::Type && source.binding(&it.text).is_none())
            .map(|it| it.text.to_string())
            .collect();
        return Err(MoveSymbolError::Cycle { files, needed: needed.into_iter().collect() }.into());
    }
    let findings = vet(workspace, &changes, progress)?;
    let helpers = cargo.names.iter().filter(|it| **it != symbol).map(Atom::to_string).collect();
    Ok((
        changes,
        findings,
        Report { to, helpers, importers_updated, is_passed_on: importers.needs_old_export },
    ))
}

/// The file that declares it, and its name there. `exports.a = () => {}` first gets a variable.
fn definition(
    linker: &Linker<'_>,
    drafts: &mut Drafts<'_>,
    query: &Query,
) -> Result<(RelPath, Atom)> {
    let (files, mut search) = (&linker.files, Search::new(linker));
    let not_top_level = |file, range| {
        MoveSymbolError::NotTopLevel { name: query.symbol.clone(), place: files.place(file, range) }
            .into()
    };
    let selection = match named(linker, query)? {
        Named::Symbol(selection) => selection,
        Named::Member(spot) => return Err(not_top_level(spot.file, spot.range)),
    };
    for node in search.reach([selection.node], |_, _, edge| edge.is_source) {
        let is_variable = matches!(&node, Node::Binding(file, symbol)
            if files.index(*file).scopes[*symbol].scope == ScopeId::TOP);
        let (file, name) = match &node {
            Node::Binding(file, symbol)
                if is_variable || names_its_export(&drafts.module(files.path(*file))?, *symbol) =>
            {
                (*file, search.text(&node))
            }
            Node::Member(container, name) if container.owner.is_none() => {
                (container.file, name.clone())
            }
            _ => continue,
        };
        let module = drafts.module(files.path(file))?;
        let mut own = module
            .statements
            .iter()
            .filter(|it| it.kind == StatementKind::Declaration && it.names.contains(&name))
            .peekable();
        let is_module = !module.index.is_script() && module.language != Language::Declarations;
        if is_variable && is_module && own.peek().is_some() && own.all(|it| it.names.len() == 1) {
            return Ok((module.path.clone(), name));
        }
        let inline = module.exports.iter().find(|it| {
            it.name == name && it.local.is_none() && module.is_commonjs() && !module.declares(&name)
        });
        if let Some((export, &ExportForm::Statement { value })) =
            inline.map(|it| (it, &it.form)).filter(|_| !module.text.contains("this."))
        {
            let (style, mut edit) = (module.style(), TextEditBuilder::default());
            let head = Range::new(export.statement.start, value.start);
            edit.replace(
                head,
                format!("{} {name} = ", if module.index.keeps_to_es5() { "var" } else { "const" }),
            );
            edit.insert(
                module.source().trailing_end(export.statement.end),
                [style.newline, head.of(&module.text), &name, style.semicolon()].concat(),
            );
            drafts.edit(&module, edit)?;
            return Ok((module.path, name));
        }
    }
    Err(not_top_level(selection.at.file, search.name(selection.at).range))
}

/// As the second `a` of `exports.a = function a() {}` does.
fn names_its_export(module: &Module, symbol: SymbolId) -> bool {
    let scopes = &module.index.scopes;
    let (symbol, name) = (&scopes[symbol], &module.index.names[scopes[symbol].declaration]);
    matches!(symbol.kind, SymbolKind::Function | SymbolKind::Class)
        && scopes[symbol.scope].parent == Some(ScopeId::TOP)
        && module.exports.iter().any(|it| it.name == name.text && it.statement.contains(name.range))
}

impl Move<'_> {
    /// Whether `import` in `module` leads to `file`.
    fn leads_to(&self, module: &Module, import: &Import, file: &RelPath) -> bool {
        self.drafts.target(&module.path, &import.specifier).as_ref() == Some(file)
    }

    /// Whether `name` is in the target what it is in the source.
    fn is_shared(&self, target: &Module, name: &Atom) -> bool {
        let exports = |module: &Module, exported: &Option<Atom>| {
            module
                .exports
                .iter()
                .any(|it| Some(&it.name) == exported.as_ref() && it.local.as_ref() == Some(name))
        };
        match (self.source.binding(name), target.binding(name)) {
            (Some((own, ours)), Some((other, theirs))) => {
                let places = [(self.source, own), (target, other)].map(|(module, it)| {
                    self.drafts
                        .target(&module.path, &it.specifier)
                        .map_or(it.specifier.trim_start_matches("node:").to_owned(), |it| {
                            it.to_string()
                        })
                });
                ours.name == theirs.name && places[0] == places[1]
            }
            (Some((own, ours)), None) => {
                self.leads_to(self.source, own, self.to) && exports(target, &ours.name)
            }
            (None, Some((other, theirs))) => {
                self.leads_to(target, other, &self.source.path)
                    && exports(self.source, &theirs.name)
            }
            (None, None) => false,
        }
    }

    fn check_names(&self) -> Result<()> {
        let target = self.drafts.module(self.to)?;
        let is_global_there = |name: &Atom| {
            target
                .index
                .spelt(name)
                .any(|(_, it)| it.is_lexical() && it.symbol().is_none() && it.role != Role::Doc)
        };
        let mut brought = self.cargo.names.iter().chain(self.cargo.needed().map(|it| &it.text));
        let is_renamed_import = |name: &Atom| {
            self.source.binding(name).is_some_and(|it| self.leads_to(self.source, it.0, self.to))
        };
        let taken = brought.find(|name| {
            !self.is_shared(&target, name)
                && (target.declares(name) || is_global_there(name) || is_renamed_import(name))
        });
        let captured = self.cargo.globals().map(|it| &it.text).find(|it| target.declares(it));
        let exported = target
            .index
            .members
            .contains_key(&(None, self.symbol.clone()))
            .then_some(self.symbol)
            .filter(|_| {
                !target.imports.iter().any(|it| self.leads_to(&target, it, &self.source.path))
            });
        match taken.or(captured).or(exported) {
            Some(name) => {
                Err(MoveSymbolError::Collision { name: name.to_string(), to: self.to.clone() }
                    .into())
            }
            None => Ok(()),
        }
    }

    /// An import of one of the source's own symbols, for these uses of it.
    fn import_of(
        &self,
        name: &Atom,
        specifier: String,
        mut roles: impl Iterator<Item = Role>,
    ) -> NewImport {
        let is_type = self.source.language.is_typescript()
            && (self.cargo.is_only_a_type(name)
                || roles.all(|it| it == Role::Type) && !self.source.text.contains('@'));
        NewImport::named(specifier, name, is_type)
    }

    fn leave_source(&mut self, passes_on: bool) -> Result<()> {
        let (source, path, symbol) = (self.source, &self.source.path, self.symbol);
        let (specifier, was_exported) = (
            self.drafts.specifier(path, self.to),
            Vec::from_iter(source.exports.iter().filter(|it| it.local.as_ref() == Some(symbol))),
        );
        let keeps_listing = passes_on && source.is_commonjs();
        if !keeps_listing {
            self.drafts.unexport(path, |it| {
                it.local.as_ref() == Some(symbol) && !matches!(it.form, ExportForm::Keyword(_))
            })?;
        }
        for _ in self.cargo.statements() {
            let module = self.drafts.module(path)?;
            let moved = |it: &&Statement| {
                matches!(it.kind, StatementKind::Declaration | StatementKind::Extension)
                    && it.names.iter().any(|it| self.cargo.names.contains(it))
            };
            let Some(statement) = module.statements.iter().rfind(moved) else { break };
            let (range, text) =
                statements::removal(&module, statements::with_comments(&module, statement.range));
            self.drafts.replace(&module, range, text)?;
        }
        let wanted: BTreeSet<_> = self
            .cargo
            .wanted_back()
            .map(|it| &it.text)
            .chain(keeps_listing.then_some(symbol))
            .collect();
        for name in wanted {
            let import = self.import_of(
                name,
                specifier.clone(),
                self.cargo.wanted_back().filter(|it| it.text == *name).map(|it| it.role),
            );
            self.drafts.add_import(path, &import, None)?;
        }
        for export in was_exported
            .iter()
            .map(|it| &it.name)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter(|_| passes_on && !keeps_listing)
        {
            let import =
                NewImport::named(specifier.clone(), symbol, self.cargo.is_only_a_type(symbol));
            self.drafts.add_import(
                path,
                &NewImport { local: Some(export.clone()), is_reexport: true, ..import },
                None,
            )?;
        }
        // Nothing else would load what it did when the source was loaded.
        if self.cargo.nature() == Nature::Acts && was_exported.is_empty() {
            self.drafts.add_import(path, &NewImport::bare(specifier), None)?;
        }
        for name in self
            .cargo
            .needed()
            .map(|it| &it.text)
            .filter(|it| source.binding(it).is_none())
            .collect::<BTreeSet<_>>()
        {
            self.drafts.export(path, name)?;
        }
        Ok(())
    }

    /// The moved statements without `export`, and with their paths as the target needs them.
    fn code(&self, newline: &str) -> String {
        let (source, mut code, mut end) = (self.source, String::new(), 0);
        for statement in self.cargo.statements() {
            let whole = statements::with_comments(source, statement.range);
            let keywords = source.exports.iter().filter_map(|it| {
                if let ExportForm::Keyword(words) = it.form {
                    Some((words, String::new()))
                } else {
                    None
                }
            });
            let requests = source
                .index
                .requests
                .iter()
                .filter(|it| it.range.of(&source.text) == &*it.specifier);
            let paths = requests
                .map(|it| (it.range, self.drafts.rebased(&it.specifier, &source.path, self.to)));
            let mut text = whole.of(&source.text).to_owned();
            for (range, new) in keywords
                .chain(paths)
                .filter(|it| whole.contains(it.0))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .rev()
            {
                text.replace_range(
                    (range.start - whole.start) as usize..(range.end - whole.start) as usize,
                    &new,
                );
            }
            let indentation = source.source().indentation(whole.start);
            if !text.contains('`') {
                text = text.replace(&format!("\n{indentation}"), "\n");
            }
            let is_close = source.source().line_breaks(end, whole.start) < 2;
            code.extend(
                [
                    &newline.repeat(if code.is_empty() { 0 } else { 2 - usize::from(is_close) }),
                    &text,
                ]
                .map(String::as_str),
            );
            end = whole.end;
        }
        code.replace("\r\n", "\n").replace('\n', newline)
    }

    fn enter_target(&mut self) -> Result<()> {
        let (source, to) = (self.source, self.to);
        let (target, newline) = (self.drafts.module(to)?, self.drafts.style(to)?.newline);
        let code = self.code(newline);
        let is_user = |it: &&Statement| {
            target
                .index
                .spelt(self.symbol)
                .any(|(_, name)| name.is_lexical() && it.range.contains(name.range))
        };
        let is_tail = |it: &&Statement| {
            let is_list = |export: &Export| {
                export.statement == it.range && matches!(export.form, ExportForm::Item { .. })
            };
            it.kind == StatementKind::Listing
                && Some(it.range) == target.statements.last().map(|it| it.range)
                || target.is_commonjs() && target.exports.iter().any(is_list)
        };
        let next = target
            .statements
            .iter()
            .filter(|it| it.kind != StatementKind::Import)
            .find(|it| is_user(it) || is_tail(it));
        let needs = |it: &&Statement| {
            it.kind == StatementKind::Declaration
                && self.cargo.needed().any(|name| it.names.contains(&name.text))
        };
        let (range, text) = match next.map(|it| statements::with_comments(&target, it.range).start)
        {
            Some(at)
                if self.cargo.nature() > Nature::Constant
                    && target.statements.iter().filter(needs).any(|it| it.range.start >= at) =>
            {
                return Err(MoveSymbolError::BadTarget {
                    to: to.clone(),
                    reason: "it uses the symbol above what the symbol needs",
                }
                .into());
            }
            Some(at) => (Range::empty(at), format!("{code}{newline}{newline}")),
            None => statements::appended(&target, &code, newline),
        };
        self.drafts.replace(&target, range, text)?;

        // What runs at once may need the polyfills and set-ups that the source has.
        let is_set_up = |it: &&Import| match self.cargo.nature() {
            Nature::Constant => it.is_bare() && it.specifier.ends_with("-only"),
            _ => {
                it.is_bare()
                    || self.cargo.reads_environment()
                        && source.loads(it)
                        && self.drafts.has_outward_effects(&source.path, &it.specifier)
            }
        };
        for import in Vec::from_iter(source.imports.iter().filter(is_set_up)) {
            self.drafts.add_import(
                to,
                &NewImport::bare(self.drafts.rebased(&import.specifier, &source.path, to)),
                None,
            )?;
        }
        let needed: BTreeSet<_> =
            self.cargo.needed().map(|it| &it.text).filter(|it| !target.declares(it)).collect();
        for (import, binding) in source
            .imports
            .iter()
            .flat_map(|import| import.bindings.iter().map(move |it| (import, it)))
        {
            if needed.contains(&binding.local)
                && source.binding(&binding.local).is_some_and(|it| it.1.range == binding.range)
            {
                let new = NewImport::like(
                    import,
                    binding,
                    self.drafts.rebased(&import.specifier, &source.path, to),
                );
                self.drafts.add_import(to, &new, None)?;
            }
        }
        for name in needed.into_iter().filter(|it| source.binding(it).is_none()) {
            let roles = self.cargo.needed().filter(|it| it.text == *name).map(|it| it.role);
            self.drafts.add_import(
                to,
                &self.import_of(name, self.drafts.specifier(to, &source.path), roles),
                None,
            )?;
        }
        let exported: BTreeSet<_> =
            self.cargo.wanted_back().map(|it| &it.text).chain([self.symbol]).collect();
        exported.into_iter().try_for_each(|name| self.drafts.export(to, name))
    }
}
