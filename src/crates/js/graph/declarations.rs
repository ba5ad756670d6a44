//! What a package's declarations export, as far as that can be told without a type checker.
//!
//! ```ts
//! export { default, default as Redis } from './Redis';   // two names for one class
//! export interface Options {}                            // has no value
//! ```

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use regraft_base::threads::lock;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Graph;
use crate::facts::declared_names;
use crate::project::{Format, TypeRules};
use crate::syntax::{Goal, Language, parse};

/// One file of declarations.
#[derive(Debug, Default)]
pub struct Declarations {
    pub path: PathBuf,
    pub format: Format,
    /// It has `export =`, and the members of that namespace count as its exports.
    pub is_assigned: bool,
    /// The names in `declare module 'x'`, if it is no module. The first counts as its contents.
    pub ambient: Vec<String>,
    /// Some signature in it ends with `asserts value`.
    pub has_assertions: bool,
    exported: FxHashMap<Atom, Meaning>,
    locals: FxHashMap<Atom, Meaning>,
    /// The specifiers of `export *`.
    passes_on: Vec<String>,
}

#[derive(Clone, Debug)]
enum Meaning {
    Declared { is_value: bool, is_type: bool },
    Local { name: Atom, is_type_only: bool },
    Imported { specifier: String, name: Atom, is_type_only: bool },
}

/// The declaration that an exported name leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    file: PathBuf,
    name: Atom,
    pub is_value: bool,
    /// A type, or a namespace of types.
    pub is_type: bool,
    /// Its file has assertion functions.
    pub may_assert: bool,
}

/// Reads each file once.
#[derive(Default)]
pub(super) struct DeclarationFiles(Mutex<FxHashMap<PathBuf, Arc<OnceLock<Arc<Declarations>>>>>);

type Seen = FxHashSet<(PathBuf, Atom)>;

impl Graph {
    pub fn declarations(
        &self,
        from: &Path,
        specifier: &str,
        rules: TypeRules,
    ) -> Option<Arc<Declarations>> {
        let path = self.resolver.resolve_types(from, specifier, rules)?;
        let slot = lock(&self.declaration_files.0).entry(path.clone()).or_default().clone();
        Some(slot.get_or_init(|| Arc::new(Declarations::read(path, self))).clone())
    }
}

impl Declarations {
    pub fn find(&self, name: &str, graph: &Graph) -> Option<Export> {
        self.follow_export(&name.into(), graph, &mut Seen::default())
    }

    /// Sorted, and without `default`.
    pub fn values(&self, graph: &Graph) -> Vec<Atom> {
        let mut names: Vec<_> = self.exported.keys().cloned().collect();
        let (mut queue, mut seen): (Vec<_>, _) =
            (self.passed_on(graph).collect(), FxHashSet::default());
        while let Some(file) = queue.pop() {
            if seen.insert(file.path.clone()) {
                names.extend(file.exported.keys().cloned());
                queue.extend(file.passed_on(graph));
            }
        }
        names.sort_unstable();
        names.dedup();
        names.retain(|it| it != "default" && self.find(it, graph).is_some_and(|it| it.is_value));
        names
    }

    /// A name under which the default export is exported too.
    pub fn twin_of_default(&self, graph: &Graph) -> Option<Atom> {
        let default = self.find("default", graph)?;
        let names = self.exported.keys().chain([&default.name]).filter(|it| *it != "default");
        let twins = names.filter(|it| self.find(it, graph).as_ref() == Some(&default));
        twins.min_by_key(|it| (**it != default.name, *it)).cloned()
    }

    fn load(&self, specifier: &str, graph: &Graph) -> Option<Arc<Self>> {
        graph.declarations(&self.path, specifier, TypeRules::Require)
    }

    fn passed_on(&self, graph: &Graph) -> impl Iterator<Item = Arc<Self>> {
        self.passes_on.iter().filter_map(|specifier| self.load(specifier, graph))
    }

    fn follow_export(&self, name: &Atom, graph: &Graph, seen: &mut Seen) -> Option<Export> {
        if !seen.insert((self.path.clone(), name.clone())) {
            return None;
        }
        match self.exported.get(name) {
            Some(meaning) => self.follow(name, meaning, graph, seen),
            None if name == "default" => None,
            None => self.passed_on(graph).find_map(|file| file.follow_export(name, graph, seen)),
        }
    }

    fn follow(
        &self,
        own_name: &Atom,
        meaning: &Meaning,
        graph: &Graph,
        seen: &mut Seen,
    ) -> Option<Export> {
        let here = |is_value, is_type| Export {
            file: self.path.clone(),
            name: own_name.clone(),
            is_value,
            is_type,
            may_assert: self.has_assertions,
        };
        let (found, is_type_only) = match meaning {
            Meaning::Declared { is_value, is_type } => return Some(here(*is_value, *is_type)),
            Meaning::Local { name, is_type_only } => (
                self.locals.get(name).and_then(|it| self.follow(name, it, graph, seen)),
                is_type_only,
            ),
            Meaning::Imported { specifier, name, is_type_only } => {
                let file = self.load(specifier, graph);
                (file.and_then(|it| it.follow_export(name, graph, seen)), is_type_only)
            }
        };
        // A whole module, or a property of one.
        let found = found.unwrap_or_else(|| here(true, *is_type_only));
        Some(Export { is_value: found.is_value && !is_type_only, ..found })
    }

    fn read(path: PathBuf, graph: &Graph) -> Self {
        let _file = regraft_base::in_flight::enter(&path.to_string_lossy());
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let of_scope =
            || graph.resolver.manifest_for(&path).map(|it| it.format()).unwrap_or_default();
        let format = Format::of_file(extension, of_scope);
        let text = graph.resolver.read(&path).unwrap_or_default();
        let has_assertions = [": asserts ", "=> asserts "].iter().any(|it| text.contains(it));
        let mut file = Self { path, format, has_assertions, ..Self::default() };
        let items = match parse(&text, Language::Declarations, Goal::Module).map(|it| it.program) {
            Ok(Program::Module(module)) => module.body,
            Ok(Program::Script(script)) => script.body.into_iter().map(ModuleItem::Stmt).collect(),
            Err(_) => Vec::new(),
        };
        if !items.iter().any(ModuleItem::is_module_decl) {
            let ids = items.iter().filter_map(|it| declaration_of(it)?.as_ts_module()?.id.as_str());
            file.ambient = ids.map(|it| it.value.to_string_lossy().into_owned()).collect();
            bodies(&items, TsModuleName::is_str).take(1).for_each(|body| file.add_block(body));
        } else {
            file.add_block(&items);
        }
        file
    }

    fn add_block(&mut self, items: &[ModuleItem]) {
        // Until one statement does nothing but export, all that is declared is exported.
        let exports_all = !items.iter().filter_map(ModuleItem::as_module_decl).any(|it| {
            it.is_export_named() || it.is_export_default_expr() || it.is_ts_export_assignment()
        });
        let mut assigned = None;
        for item in items {
            match item {
                ModuleItem::Stmt(Stmt::Decl(inner)) => self.declare(inner, exports_all),
                ModuleItem::ModuleDecl(ModuleDecl::TsExportAssignment(it)) => assigned = Some(it),
                ModuleItem::ModuleDecl(inner) => self.add_statement(inner),
                ModuleItem::Stmt(_) => {}
            }
        }
        self.is_assigned |= assigned.is_some();
        let Some(object) = assigned.and_then(|it| it.expr.as_ident()) else { return };
        if let Some(Meaning::Imported { specifier, name, .. }) = self.locals.get(&object.sym)
            && name == "*"
        {
            self.passes_on.push(specifier.clone());
        }
        let is_object = |id: &TsModuleName| id.as_ident().is_some_and(|it| it.sym == object.sym);
        bodies(items, is_object).for_each(|body| self.add_block(body));
    }

    fn add_statement(&mut self, statement: &ModuleDecl) {
        let text = |source: &Str| source.value.to_string_lossy().into_owned();
        let imported = |source: &Str, name: Atom, is_type_only| Meaning::Imported {
            specifier: text(source),
            name,
            is_type_only,
        };
        let local = |name: &Atom| Meaning::Local { name: name.clone(), is_type_only: false };
        let anything = Meaning::Declared { is_value: true, is_type: true };
        match statement {
            ModuleDecl::ExportDecl(export) => self.declare(&export.decl, true),
            ModuleDecl::ExportAll(all) if !all.type_only => self.passes_on.push(text(&all.src)),
            ModuleDecl::Import(import) => {
                for specifier in &import.specifiers {
                    let own = &specifier.local().sym;
                    let name = match specifier {
                        ImportSpecifier::Default(_) => "default".into(),
                        ImportSpecifier::Namespace(_) => "*".into(),
                        ImportSpecifier::Named(named) => {
                            named.imported.as_ref().map_or(own.clone(), |it| it.atom().into_owned())
                        }
                    };
                    let is_type_only = import.type_only || specifier.is_type_only();
                    self.locals.insert(own.clone(), imported(&import.src, name, is_type_only));
                }
            }
            ModuleDecl::TsImportEquals(import) => {
                let external = import.module_ref.as_ts_external_module_ref();
                let meaning = external.map_or(anything, |it| imported(&it.expr, "*".into(), false));
                self.locals.insert(import.id.sym.clone(), meaning);
                if import.is_export {
                    self.exported.insert(import.id.sym.clone(), local(&import.id.sym));
                }
            }
            ModuleDecl::ExportNamed(list) => {
                for all in list.specifiers.iter().filter_map(ExportSpecifier::as_namespace) {
                    self.exported.insert(all.name.atom().into_owned(), anything.clone());
                }
                for named in list.specifiers.iter().filter_map(ExportSpecifier::as_named) {
                    let name = named.orig.atom().into_owned();
                    let is_type_only = list.type_only || named.is_type_only;
                    let meaning = match &list.src {
                        Some(source) => imported(source, name, is_type_only),
                        None => Meaning::Local { name, is_type_only },
                    };
                    let exported = named.exported.as_ref().unwrap_or(&named.orig);
                    self.exported.insert(exported.atom().into_owned(), meaning);
                }
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                let meaning = export.expr.as_ident().map_or(anything, |it| local(&it.sym));
                self.exported.insert("default".into(), meaning);
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl, .. }) => {
                let own = match decl {
                    DefaultDecl::Class(class) => class.ident.as_ref(),
                    DefaultDecl::Fn(function) => function.ident.as_ref(),
                    DefaultDecl::TsInterfaceDecl(interface) => Some(&interface.id),
                };
                let name = own.map_or("default".into(), |it| it.sym.clone());
                self.exported.insert("default".into(), local(&name));
                self.merge(name, !decl.is_ts_interface_decl(), !decl.is_fn_expr());
            }
            _ => {}
        }
    }

    fn declare(&mut self, declaration: &Decl, is_exported: bool) {
        for name in declared_names(declaration) {
            if is_exported {
                let meaning = Meaning::Local { name: name.clone(), is_type_only: false };
                self.exported.insert(name.clone(), meaning);
            }
            let is_type = !matches!(declaration, Decl::Fn(_) | Decl::Var(_));
            self.merge(name, has_value(declaration), is_type);
        }
    }

    /// `declare const A` and `interface A` are one name.
    fn merge(&mut self, name: Atom, is_value: bool, is_type: bool) {
        let meaning = match self.locals.get(&name) {
            Some(Meaning::Declared { is_value: value, is_type: type_ }) => {
                Meaning::Declared { is_value: is_value || *value, is_type: is_type || *type_ }
            }
            _ => Meaning::Declared { is_value, is_type },
        };
        self.locals.insert(name, meaning);
    }
}

fn declaration_of(item: &ModuleItem) -> Option<&Decl> {
    match item {
        ModuleItem::ModuleDecl(inner) => Some(&inner.as_export_decl()?.decl),
        ModuleItem::Stmt(inner) => inner.as_decl(),
    }
}

fn body_of(namespace: &TsModuleDecl) -> &[ModuleItem] {
    namespace.body.as_ref().and_then(|it| it.as_ts_module_block()).map_or(&[], |it| &it.body)
}

fn bodies(
    items: &[ModuleItem],
    is_wanted: impl Fn(&TsModuleName) -> bool,
) -> impl Iterator<Item = &[ModuleItem]> {
    let namespaces = items.iter().filter_map(|item| declaration_of(item)?.as_ts_module());
    namespaces.filter(move |it| is_wanted(&it.id)).map(|it| body_of(it))
}

fn has_value(declaration: &Decl) -> bool {
    match declaration {
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => false,
        // tsc writes out the members of a `const enum`.
        Decl::TsEnum(enumeration) => !enumeration.is_const,
        Decl::TsModule(inner) => body_of(inner).iter().filter_map(declaration_of).any(has_value),
        _ => true,
    }
}
