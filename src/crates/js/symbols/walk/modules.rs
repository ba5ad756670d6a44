//! `import`, `export`, and the namespaces and enums that export members of their own.

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::{Context, Key, Walker, quoted_key};
use crate::project::Rules;
use crate::recognize::imports::source_of;
use crate::symbols::index::*;
use crate::syntax::range;

impl Walker<'_> {
    pub(super) fn items(&mut self, items: &[ModuleItem]) {
        let is_top = self.context.scope == ScopeId::TOP;
        let declarations = || items.iter().filter_map(ModuleItem::as_module_decl);
        if is_top {
            self.index.has_module_syntax = declarations().next().is_some();
            self.index.is_modern = true;
        }
        // In a `.d.ts` or a `declare namespace`, every declaration is exported, unless something
        // like `export { a }` lists the exports.
        let lists_exports = declarations().any(|it| {
            it.is_export_named() || it.is_ts_export_assignment() || it.is_export_default_expr()
        });
        let exports_all =
            self.context.is_ambient && !lists_exports && (self.index.has_module_syntax || !is_top);
        for item in items {
            match item {
                ModuleItem::ModuleDecl(declaration) => self.module_declaration(declaration),
                ModuleItem::Stmt(Stmt::Decl(it)) => self.declaration(it, exports_all),
                ModuleItem::Stmt(statement) => statement.visit_with(self),
            }
        }
    }

    fn module(&mut self, specifier: &Str, rules: Rules) -> Value {
        Value::Module(self.request(quoted_key(specifier), rules))
    }

    fn module_declaration(&mut self, declaration: &ModuleDecl) {
        let whole = range(declaration);
        let source = source_of(declaration).map(|(specifier, rules)| self.module(specifier, rules));
        let module = source.unwrap_or(Value::Unknown);
        match declaration {
            ModuleDecl::Import(import) => {
                import.specifiers.iter().for_each(|it| self.import_specifier(it, module));
            }
            ModuleDecl::ExportDecl(export) => self.declaration(&export.decl, true),
            ModuleDecl::ExportNamed(export) => {
                export.specifiers.iter().for_each(|it| self.export_specifier(it, source));
            }
            ModuleDecl::ExportAll(_) => {
                self.spreads.push((self.context.exports, module, whole));
            }
            ModuleDecl::ExportDefaultDecl(export) => {
                let value = self.default_declaration(&export.decl);
                self.export_default(value, whole);
            }
            ModuleDecl::ExportDefaultExpr(export) => {
                let value = self.exported_value(Value::Literal, &export.expr);
                self.export_default(value, whole);
            }
            ModuleDecl::TsImportEquals(import) => {
                let local = self.declare_as(&import.id, SymbolKind::Import, import.is_export);
                let (value, source) = match &import.module_ref {
                    TsModuleRef::TsExternalModuleRef(_) => {
                        (module, self.implied(module, MAIN, whole, Role::Import))
                    }
                    TsModuleRef::TsEntityName(entity) => {
                        let source = self.entity(entity, None, Meaning::ANY);
                        (Value::Name(source), source)
                    }
                };
                self.assign(local, value, whole);
                self.link(local, source);
            }
            ModuleDecl::TsExportAssignment(export) if self.context.exports == Value::Exports => {
                self.replace_exports(&export.expr);
            }
            ModuleDecl::TsExportAssignment(export) => {
                self.exported_value(Value::Literal, &export.expr);
            }
            ModuleDecl::TsNamespaceExport(_) => {}
        }
    }

    fn export_key(&self, name: &ModuleExportName) -> Key {
        match name {
            ModuleExportName::Ident(ident) => self.key_of(ident),
            ModuleExportName::Str(string) => quoted_key(string),
        }
    }

    fn import_specifier(&mut self, specifier: &ImportSpecifier, module: Value) {
        let local = self.declare(specifier.local(), SymbolKind::Import);
        let source = match specifier {
            ImportSpecifier::Namespace(_) => return self.assign(local, module, range(specifier)),
            ImportSpecifier::Default(_) => {
                self.implied(module, "default", range(specifier), Role::Import)
            }
            ImportSpecifier::Named(named) => {
                let key = named.imported.as_ref().map(|name| self.export_key(name));
                let key = key.unwrap_or_else(|| self.key_of(&named.local));
                let source = self.member(module, key, Role::Import);
                self.pair(source, " as ", local);
                source
            }
        };
        self.assign(local, Value::Name(source), range(specifier));
        self.link(local, source);
    }

    fn export_specifier(&mut self, specifier: &ExportSpecifier, module: Option<Value>) {
        let (key, value) = match specifier {
            ExportSpecifier::Namespace(it) => (self.export_key(&it.name), module),
            ExportSpecifier::Default(it) => (self.key_of(&it.exported), None),
            ExportSpecifier::Named(named) => {
                let (text, token) = self.export_key(&named.orig);
                let source = match module {
                    Some(module) => self.member(module, (text, token), Role::Export),
                    None => self.lexical(text, token, Role::Export, Meaning::ANY),
                };
                let key = self.export_key(named.exported.as_ref().unwrap_or(&named.orig));
                let export = self.export(key, Value::Name(source));
                return self.pair(source, " as ", export);
            }
        };
        self.export(key, value.unwrap_or(Value::Unknown));
    }

    fn export(&mut self, key: Key, value: Value) -> NameId {
        let token = key.1;
        let export = self.member(self.context.exports, key, Role::Export);
        self.assign(export, value, token);
        if let Value::Name(source) = value {
            self.link(export, source);
        }
        export
    }

    fn default_declaration(&mut self, declaration: &DefaultDecl) -> Value {
        let name = match declaration {
            DefaultDecl::Fn(FnExpr { ident, function }) => {
                let name = ident.as_ref().map(|ident| self.declare(ident, SymbolKind::Function));
                let receiver = name.map_or(Value::Unknown, |it| self.this_of(it, function));
                self.function(function, receiver, Value::Unknown);
                name
            }
            DefaultDecl::Class(ClassExpr { ident, class }) => {
                let name = ident.as_ref().map(|ident| self.declare(ident, SymbolKind::Class));
                self.class(class, name.map_or(Value::Literal, Value::Name), name);
                name
            }
            DefaultDecl::TsInterfaceDecl(interface) => {
                let name = self.declare(&interface.id, SymbolKind::Interface);
                self.interface(interface, name);
                Some(name)
            }
        };
        name.map_or(Value::Literal, Value::Name)
    }

    /// The word `default` is only listed as an occurrence where the export has no name to show, as
    /// in `export default () => {}`.
    fn export_default(&mut self, value: Value, statement: Range) {
        let start = statement.start + statement.of(self.text).find("default").unwrap_or(0) as u32;
        let export = self.export(("default".into(), Range::new(start, start + 7)), value);
        if matches!(value, Value::Name(_)) {
            self.shaped(export, Form::Implied);
        }
    }

    pub(super) fn declare_exported(&mut self, ident: &Ident, kind: SymbolKind) -> NameId {
        self.declare_member(self.key_of(ident), kind)
    }

    /// Declares a name that is exported where it stands: `export const a`, or a member of an enum.
    pub(super) fn declare_member(&mut self, key: Key, kind: SymbolKind) -> NameId {
        let here = self.context.scope;
        let scope = self.index.scopes[here].shared.unwrap_or(here);
        let name = self.declare_in(scope, key.clone(), kind);
        if scope != ScopeId::GLOBAL {
            let export = self.export(key, Value::Name(name));
            self.shaped(export, Form::Welded);
        }
        name
    }

    /// The context inside the namespace or enum that `name` declares.
    fn inside(&mut self, name: NameId, range: Range) -> Context {
        let shared = self.index[name].symbol().map(|symbol| {
            let key = (self.index.scopes[symbol].scope, self.index[name].text.clone());
            let empty = Range::empty(range.start);
            let scope = Scope { parent: None, kind: ScopeKind::Unit, range: empty, shared: None };
            *self.shared_scopes.entry(key).or_insert_with(|| self.index.scopes.add(scope))
        });
        Context { exports: Value::Name(name), ..self.open(ScopeKind::Unit, range, shared) }
    }

    pub(super) fn enumeration(&mut self, enumeration: &TsEnumDecl, is_exported: bool) {
        let name = self.declare_as(&enumeration.id, SymbolKind::Enum, is_exported);
        let context = self.inside(name, range(enumeration));
        self.with(context, |this| {
            for member in &enumeration.members {
                let key = match &member.id {
                    TsEnumMemberId::Ident(ident) => this.key_of(ident),
                    TsEnumMemberId::Str(string) => quoted_key(string),
                };
                this.declare_member(key, SymbolKind::EnumMember);
                member.init.visit_with(this);
            }
        });
    }

    pub(super) fn namespace(&mut self, namespace: &TsModuleDecl, is_exported: bool) {
        let whole = range(namespace);
        let mut context = match &namespace.id {
            _ if namespace.global => Context {
                is_ambient: true,
                ..self.open(ScopeKind::Unit, whole, Some(ScopeId::GLOBAL))
            },
            TsModuleName::Str(specifier) => {
                let exports = self.module(specifier, Rules::Import);
                Context { exports, ..self.open(ScopeKind::Unit, whole, None) }
            }
            TsModuleName::Ident(ident) => {
                let name = self.declare_as(ident, SymbolKind::Namespace, is_exported);
                self.inside(name, whole)
            }
        };
        let mut body = namespace.body.as_ref();
        while let Some(TsNamespaceBody::TsNamespaceDecl(nested)) = body {
            context = self.with(context, |this| {
                let name = this.declare_exported(&nested.id, SymbolKind::Namespace);
                this.inside(name, range(nested))
            });
            body = Some(&nested.body);
        }
        if let Some(TsNamespaceBody::TsModuleBlock(block)) = body {
            self.with(context, |this| this.items(&block.body));
        }
    }
}
