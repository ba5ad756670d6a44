//! Which of a TypeScript file's names are only types, and what it does with its imports as values.
//!
//! ```ts
//! export interface Options {}
//! export const entities = [User, ...Object.values(more)];
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{VisitMut, VisitMutWith};

use super::access::{Access, Action, Reference};
use super::{Collector, Origin};
use crate::facts::{LocalExport, PassedImport, Runtime, RuntimeUse, SiteKind};
use crate::syntax::names::words;
use crate::syntax::range;

impl Collector<'_> {
    pub(super) fn note_type(&mut self, declaration: &Decl) {
        let name = match declaration {
            Decl::TsInterface(it) => Some(&it.id),
            Decl::TsTypeAlias(it) => Some(&it.id),
            Decl::TsModule(it) => it.id.as_ident(),
            _ => None,
        };
        if let Some(name) = name.filter(|_| self.at.block.is_none() && !self.at.in_any_function) {
            let list = match is_only_types(declaration) {
                true => &mut self.facts.typed.types,
                false => &mut self.pending.namespaces_with_values,
            };
            list.push(name.sym.clone());
        }
    }

    pub(super) fn note_local_exports(&mut self, declaration: &ModuleDecl) {
        let default = match declaration {
            ModuleDecl::ExportNamed(list) if list.src.is_none() => {
                for entry in list.specifiers.iter().filter_map(|it| it.as_named()) {
                    self.facts.typed.local_exports.push(LocalExport {
                        name: entry.exported.as_ref().unwrap_or(&entry.orig).atom().into_owned(),
                        local: entry.orig.atom().into_owned(),
                        listed: Some((range(entry), range(list))),
                        type_only: list.type_only || entry.is_type_only,
                    });
                }
                None
            }
            ModuleDecl::ExportDefaultExpr(export) => export.expr.as_ident(),
            ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                DefaultDecl::Class(ClassExpr { ident, .. })
                | DefaultDecl::Fn(FnExpr { ident, .. }) => ident.as_ref(),
                DefaultDecl::TsInterfaceDecl(it) => {
                    self.facts.typed.types.push(it.id.sym.clone());
                    Some(&it.id)
                }
            },
            _ => None,
        };
        self.facts.typed.local_exports.extend(default.map(|local| LocalExport {
            name: "default".into(),
            local: local.sym.clone(),
            listed: None,
            type_only: false,
        }));
    }

    pub(super) fn note_use_of_import(&mut self, reference: &Reference, origin: &Origin) {
        let site = &self.facts.sites[origin.site];
        let is_default = |range: Range| {
            let default = site.import().and_then(|it| it.default.as_ref());
            matches!(site.kind, SiteKind::Import(_))
                && default.is_some_and(|it| it.local == range.of(self.source.text))
        };
        let tests_key =
            reference.depth == 1 && reference.first.as_deref() == Some("hasOwnProperty");
        let name = match (&origin.member, reference.depth) {
            _ if tests_key && !is_default(reference.range) && reference.range != site.range => {
                let test = (origin.site, origin.member.clone(), reference.range);
                return self.facts.typed.own_key_tests.push(test);
            }
            _ if origin.derived => return,
            (Some(name), 0) => name.clone(),
            (None, 0) if is_default(reference.range) => "default".into(),
            (None, 0) if reference.action == Action::Enumerate => {
                return self.facts.typed.enumerations.push((origin.site, reference.range));
            }
            (None, 1)
                if !is_default(reference.range)
                    && let Some(name) = &reference.first =>
            {
                name.clone()
            }
            _ => return,
        };
        // `export { name }` passes on the variable, and reads nothing.
        let mut lists = self.facts.typed.local_exports.iter().filter_map(|it| it.listed);
        if matches!(reference.action, Action::Read | Action::Lend { .. } | Action::Test)
            && !lists.any(|(entry, _)| entry.contains(reference.range))
        {
            let (site, offset, routine) = (origin.site, reference.range.start, reference.routine);
            self.facts.typed.passed_imports.push(PassedImport { site, name, offset, routine });
        }
    }

    /// Whether this `module.hot` is the test of an `if`, or may be behind one.
    pub(super) fn note_hot_reloading(&mut self, place: Range, access: Access<'_>) -> bool {
        if !access.is(Action::Test) || !self.source.slice(0, place.start).ends_with("if (") {
            return self.at.conditional
                && self.facts.runtime.iter().any(|it| it.kind == Runtime::HotTest);
        }
        // `declare const module` goes on giving the name its type.
        let text = self.source.text;
        self.facts.runtime.retain(|it| {
            let code = it.range.of(text);
            !(code.starts_with("declare") && words(code).any(|word| word == "module"))
        });
        self.runtime(place, Runtime::HotTest);
        true
    }

    pub(super) fn finish_types(&mut self) {
        let symbols = self.facts.symbols.iter().filter(|it| it.top_level && it.declarations > 0);
        let values: FxHashSet<&Atom> =
            symbols.map(|it| &it.name).chain(&self.pending.namespaces_with_values).collect();
        self.facts.typed.types.retain(|name| !values.contains(name));
    }
}

/// After `declare const __dirname: string`, the name is still CommonJS's. Returns the statements to drop.
pub fn undeclare_wrapper(
    program: &mut Program,
    top_level: SyntaxContext,
    unresolved: SyntaxContext,
) -> Vec<RuntimeUse> {
    let statements: Vec<&Stmt> = match &*program {
        Program::Module(module) => module.body.iter().filter_map(|it| it.as_stmt()).collect(),
        Program::Script(script) => script.body.iter().collect(),
    };
    let (mut names, mut dropped) = (Vec::new(), Vec::new());
    for statement in statements {
        let name = match statement.as_decl() {
            Some(Decl::Fn(it)) if it.declare => &it.ident,
            Some(Decl::Var(it))
                if it.declare
                    && let [VarDeclarator { name: Pat::Ident(name), .. }] = &it.decls[..] =>
            {
                &name.id
            }
            _ => continue,
        };
        if matches!(&*name.sym, "require" | "module" | "exports" | "__dirname" | "__filename") {
            names.push((name.sym.clone(), top_level));
            let kind = Runtime::Decided { branch: None, is_statement: true };
            dropped.push(RuntimeUse { range: range(statement), kind });
        }
    }
    if !names.is_empty() {
        program.visit_mut_with(&mut Undeclare { names, unresolved });
    }
    dropped
}

struct Undeclare {
    names: Vec<Id>,
    unresolved: SyntaxContext,
}

impl VisitMut for Undeclare {
    fn visit_mut_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Ident(name) if self.names.contains(&name.to_id()) => name.ctxt = self.unresolved,
            _ => expr.visit_mut_children_with(self),
        }
    }
}

fn is_only_types(declaration: &Decl) -> bool {
    let is_type = |item: &ModuleItem| match item {
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(ExportDecl { decl, .. }))
        | ModuleItem::Stmt(Stmt::Decl(decl)) => is_only_types(decl),
        _ => false,
    };
    match declaration {
        Decl::TsInterface(_) | Decl::TsTypeAlias(_) => true,
        Decl::TsModule(namespace) => match &namespace.body {
            Some(TsNamespaceBody::TsModuleBlock(block)) => block.body.iter().all(is_type),
            _ => false,
        },
        _ => false,
    }
}
