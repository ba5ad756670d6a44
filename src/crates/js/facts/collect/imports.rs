//! `import` and `export` declarations, TypeScript's included.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::Access;
use super::functions::Role;
use super::statements::Place;
use super::{Collector, Origin};
use crate::facts::{
    Import, ImportedName, MAIN, NamespaceMember, Position, SiteId, SiteKind, Specifier, SymbolId,
    SymbolKind, TsExportAssignment,
};
use crate::project::package_name;
use crate::recognize::constants::Constant;
use crate::recognize::imports::imported_loaders;
use crate::syntax::range;

fn export_name(name: &ModuleExportName) -> Atom {
    name.atom().into_owned()
}

impl Collector<'_> {
    pub(super) fn module_declaration(&mut self, declaration: &ModuleDecl) {
        // The `export` in `namespace A { export const b = 1; }` is no export of the file.
        let is_top_level = self.at.block.is_none();
        self.facts.has_module_syntax |= is_top_level;
        let whole = range(declaration);
        let exported_before = self.facts.exports.declared.len();
        if is_top_level && self.has_types {
            self.note_local_exports(declaration);
        }
        match declaration {
            ModuleDecl::Import(import) => self.import(import),
            ModuleDecl::ExportAll(all) => {
                let import = Import {
                    type_only: all.type_only,
                    is_export: true,
                    exports_all: true,
                    ..Import::default()
                };
                self.declared_site(SiteKind::Import(Box::new(import)), whole, &all.src);
            }
            ModuleDecl::ExportNamed(named) => self.export_list(named),
            ModuleDecl::ExportDecl(export) => {
                self.facts.exports.declared.extend(declared_names(&export.decl));
                self.declaration(&export.decl, whole, Place::Alone);
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                self.facts.exports.declared.push("default".into());
                self.default_declaration(&export.decl, whole);
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                self.facts.exports.declared.push("default".into());
                self.named_value(&export.expr, Some(&MAIN.into()), None);
            }
            ModuleDecl::TsImportEquals(import) => self.import_equals(import),
            ModuleDecl::TsExportAssignment(assignment) if is_top_level => {
                self.facts.exports.assignment = Some(Box::new(TsExportAssignment {
                    statement: self.source.own_part(whole),
                    value: range(&assignment.expr),
                    variable: assignment.expr.as_ident().map(|ident| ident.sym.clone()),
                    members: Vec::new(),
                }));
                self.named_value(&assignment.expr, Some(&MAIN.into()), None);
            }
            ModuleDecl::TsExportAssignment(_) => self.facts.traits.declares_commonjs_module = true,
            ModuleDecl::TsNamespaceExport(_) => {}
        }
        for (local, loader) in imported_loaders(declaration) {
            let symbol = self.symbol(local);
            self.bindings[symbol].constant = Some(Constant::Loader(loader));
        }
        if !is_top_level {
            self.facts.exports.declared.truncate(exported_before);
        }
    }

    fn default_declaration(&mut self, declaration: &DefaultDecl, whole: Range) {
        let name: Atom = MAIN.into();
        match declaration {
            DefaultDecl::Fn(FnExpr { ident, function }) => {
                let holder =
                    ident.as_ref().map(|ident| self.declare(ident, SymbolKind::Function, 0, false));
                self.function(
                    function,
                    ident.as_ref(),
                    Role { name: Some(&name), holder, ..Role::default() },
                );
            }
            DefaultDecl::Class(ClassExpr { ident, class }) => {
                if let Some(ident) = ident {
                    self.declare(ident, SymbolKind::Class, whole.end, false);
                }
                self.class(class, Some(&name));
            }
            DefaultDecl::TsInterfaceDecl(interface) => interface.visit_children_with(self),
        }
    }

    fn declared_site(&mut self, kind: SiteKind, whole: Range, source: &Str) -> SiteId {
        self.vote_on_quotes(source);
        let whole = self.terminated(whole);
        let specifier = Specifier::Fixed(source.value.to_string_lossy().into());
        self.push_site(kind, whole, specifier, range(source))
    }

    pub(super) fn type_import(&mut self, source: &Str) {
        let specifier = Specifier::Fixed(source.value.to_string_lossy().into());
        self.push_site(SiteKind::TypeImport, range(source), specifier, range(source));
    }

    /// The last word on one identifier stands.
    pub(super) fn note_position(&mut self, symbol: SymbolId, ident: &Ident, position: Position) {
        // An import may follow its uses, and then has no kind yet.
        let kind = self.facts.symbol(symbol).kind;
        if self.has_types && matches!(kind, SymbolKind::Import | SymbolKind::Other) {
            let references = &mut self.bindings[symbol].references;
            references.pop_if(|(last, _)| *last == range(ident));
            references.push((range(ident), position));
        }
    }

    fn bind_import(
        &mut self,
        local: &Ident,
        member: Option<Atom>,
        mut name: ImportedName,
    ) -> ImportedName {
        let symbol = self.declare(local, SymbolKind::Import, 0, false);
        let site = self.facts.sites.next_idx();
        self.bindings[symbol].origin = Some(Origin { site, member, derived: false });
        name.symbol = Some(symbol);
        name
    }

    fn import(&mut self, declaration: &ImportDecl) {
        let mut import = Import {
            type_only: declaration.type_only,
            has_attributes: declaration.with.is_some(),
            ..Import::default()
        };
        for specifier in &declaration.specifiers {
            let local = specifier.local();
            let name = |name: Atom| {
                ImportedName::new(
                    name,
                    local.sym.clone(),
                    range(specifier),
                    specifier.is_type_only(),
                )
            };
            match specifier {
                ImportSpecifier::Default(_) => {
                    import.default = Some(self.bind_import(local, None, name("default".into())))
                }
                ImportSpecifier::Namespace(_) => {
                    import.namespace = Some(self.bind_import(local, None, name("*".into())))
                }
                ImportSpecifier::Named(named) => {
                    let key = named.imported.as_ref().map_or(local.sym.clone(), export_name);
                    import.names.push(self.bind_import(local, Some(key.clone()), name(key)));
                }
            }
        }
        self.declared_site(
            SiteKind::Import(Box::new(import)),
            range(declaration),
            &declaration.src,
        );
    }

    fn export_list(&mut self, list: &NamedExport) {
        let mut import = Import {
            type_only: list.type_only,
            is_export: true,
            has_attributes: list.with.is_some(),
            ..Import::default()
        };
        for specifier in &list.specifiers {
            let (original, exported, is_type) = match specifier {
                ExportSpecifier::Named(named) => {
                    let is_type = named.is_type_only || list.type_only;
                    if !is_type
                        && list.src.is_none()
                        && let ModuleExportName::Ident(local) = &named.orig
                    {
                        // In TypeScript, `export { User }` may export no more than a type.
                        if !(self.has_types && local.sym.starts_with(char::is_uppercase)) {
                            self.identifier(local, Access::READ);
                        }
                        let symbol = self.symbol(local);
                        self.bindings[symbol].used_as_type = true;
                        self.note_position(symbol, local, Position::Export);
                    }
                    (
                        export_name(&named.orig),
                        export_name(named.exported.as_ref().unwrap_or(&named.orig)),
                        is_type,
                    )
                }
                ExportSpecifier::Namespace(all) => ("*".into(), export_name(&all.name), false),
                ExportSpecifier::Default(default) => {
                    ("default".into(), default.exported.sym.clone(), false)
                }
            };
            self.facts.exports.declared.push(exported.clone());
            let name = ImportedName {
                used_as_value: !is_type,
                ..ImportedName::new(original, exported, range(specifier), true)
            };
            if name.name == "*" { import.namespace = Some(name) } else { import.names.push(name) }
        }
        if let Some(source) = &list.src {
            self.declared_site(SiteKind::Import(Box::new(import)), range(list), source);
        }
    }

    fn import_equals(&mut self, declaration: &TsImportEqualsDecl) {
        let TsImportEqualsDecl { id, is_export, is_type_only, module_ref, .. } = declaration;
        if *is_export {
            self.facts.exports.declared.push(id.sym.clone());
        }
        match module_ref {
            TsModuleRef::TsExternalModuleRef(external) => {
                let name =
                    ImportedName::new("default".into(), id.sym.clone(), range(id), *is_type_only);
                let default = Some(self.bind_import(id, None, name));
                let import = Import {
                    type_only: *is_type_only,
                    is_export: *is_export,
                    default,
                    ..Import::default()
                };
                self.declared_site(
                    SiteKind::ImportEquals(Box::new(import)),
                    range(declaration),
                    &external.expr,
                );
            }
            TsModuleRef::TsEntityName(name) => {
                self.declare(id, SymbolKind::Other, 0, false);
                name.visit_with(self);
            }
        }
    }

    pub(super) fn type_declaration(&mut self, declaration: &Decl) {
        self.note_type(declaration);
        let Decl::TsModule(namespace) = declaration else {
            return declaration.visit_children_with(self);
        };
        if let (TsModuleName::Ident(name), Some(TsNamespaceBody::TsModuleBlock(body))) =
            (&namespace.id, &namespace.body)
        {
            self.pending.namespaces.push((name.sym.clone(), members_of(body, namespace.declare)));
        }
        // `declare module './x'` adds to that module, so it has to go on naming it.
        if let TsModuleName::Str(name) = &namespace.id
            && name.value.as_str().is_some_and(is_path)
        {
            self.type_import(name);
        }
        let whole = range(namespace);
        self.within(
            |at| (at.block, at.scope) = (Some(whole), whole),
            |this| namespace.body.visit_with(this),
        );
    }
}

/// `./x` or `kit/x`, and neither `kit` nor `*.svg`.
fn is_path(name: &str) -> bool {
    name.starts_with('.') || (package_name(name) != name && !name.contains('*'))
}

fn members_of(namespace: &TsModuleBlock, is_ambient: bool) -> Vec<NamespaceMember> {
    let lists = namespace.body.iter().filter_map(|item| item.as_module_decl()?.as_export_named());
    // An ambient namespace exports all that it declares, unless it has `export { ... }`.
    let exports_all = is_ambient && lists.clone().next().is_none();
    let declarations = namespace.body.iter().filter_map(|item| match item {
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(export)) => Some(&export.decl),
        ModuleItem::Stmt(Stmt::Decl(inner)) if exports_all => Some(inner),
        _ => None,
    });
    let declared = declarations.flat_map(|inner| {
        let is_value =
            !matches!(inner, Decl::TsInterface(_) | Decl::TsTypeAlias(_) | Decl::TsModule(_));
        declared_names(inner).into_iter().map(move |name| NamespaceMember { name, is_value })
    });
    let listed = lists.flat_map(|list| &list.specifiers).filter_map(|it| it.as_named()).map(|it| {
        let name = it.exported.as_ref().unwrap_or(&it.orig).atom().into_owned();
        NamespaceMember { name, is_value: false }
    });
    declared.chain(listed).collect()
}

pub fn declared_names(declaration: &Decl) -> Vec<Atom> {
    match declaration {
        Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => {
            vec![ident.sym.clone()]
        }
        Decl::Var(variables) => {
            let mut names = BoundNames(Vec::new());
            variables.decls.iter().for_each(|declarator| declarator.name.visit_with(&mut names));
            names.0
        }
        Decl::TsInterface(interface) => vec![interface.id.sym.clone()],
        Decl::TsTypeAlias(alias) => vec![alias.id.sym.clone()],
        Decl::TsEnum(enumeration) => vec![enumeration.id.sym.clone()],
        Decl::TsModule(namespace) => {
            namespace.id.as_ident().map(|ident| ident.sym.clone()).into_iter().collect()
        }
        Decl::Using(_) => Vec::new(),
    }
}

struct BoundNames(Vec<Atom>);

impl swc_ecma_visit::Visit for BoundNames {
    fn visit_binding_ident(&mut self, binding: &BindingIdent) {
        self.0.push(binding.sym.clone());
    }

    fn visit_expr(&mut self, _: &Expr) {}
}
