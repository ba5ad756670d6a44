//! A top-level statement that does nothing but take names from a module.
//!
//! ```js
//! import a, { b as c } from './x';    export { b } from './x';    const { b: c } = require('./x');
//! ```

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use crate::syntax::expr::{string_literal, unquoted};
use crate::syntax::range;

#[derive(Clone, Debug)]
pub struct Import {
    pub range: Range,
    pub form: ImportForm,
    pub specifier: String,
    /// Without its quotes.
    pub specifier_range: Range,
    pub bindings: Vec<Binding>,
    /// What lies between its braces.
    pub list: Option<Range>,
    /// `import type`
    pub is_type: bool,
    /// `export * from`
    pub is_star: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportForm {
    Import,
    Reexport,
    Require,
}

#[derive(Clone, Debug)]
pub struct Binding {
    /// `None` for the whole module.
    pub name: Option<Atom>,
    /// For a re-export, the name that it is exported under.
    pub local: Atom,
    pub is_type: bool,
    pub range: Range,
}

impl Import {
    /// It is there for what loading the module does.
    pub fn is_bare(&self) -> bool {
        self.bindings.is_empty() && !self.is_star && !self.is_type
    }

    pub fn listed(&self) -> impl Iterator<Item = &Binding> {
        self.bindings
            .iter()
            .filter(|binding| self.list.is_some_and(|it| it.contains(binding.range)))
    }
}

pub(super) fn of(item: &ModuleItem, whole: Range, text: &str) -> Option<Import> {
    let new =
        |form, (specifier, specifier_range): (&str, Range), is_type, mut bindings: Vec<Binding>| {
            bindings.iter_mut().for_each(|it| it.is_type |= is_type);
            let head = Range::new(whole.start, specifier_range.start).of(text);
            let list = head.find('{').zip(head.rfind('}')).map(|(open, close)| {
                Range::new(whole.start + open as u32 + 1, whole.start + close as u32)
            });
            Import {
                range: whole,
                form,
                specifier: specifier.into(),
                specifier_range,
                bindings,
                list,
                is_type,
                is_star: false,
            }
        };
    Some(match item {
        ModuleItem::ModuleDecl(ModuleDecl::Import(import)) => new(
            ImportForm::Import,
            unquoted(&import.src),
            import.type_only,
            import.specifiers.iter().map(imported).collect(),
        ),
        ModuleItem::ModuleDecl(ModuleDecl::ExportNamed(export)) => new(
            ImportForm::Reexport,
            unquoted(export.src.as_ref()?),
            export.type_only,
            export.specifiers.iter().map(passed_on).collect(),
        ),
        ModuleItem::ModuleDecl(ModuleDecl::ExportAll(export)) => Import {
            is_star: true,
            ..new(ImportForm::Reexport, unquoted(&export.src), export.type_only, Vec::new())
        },
        ModuleItem::Stmt(Stmt::Expr(statement)) => {
            new(ImportForm::Require, required(&statement.expr)?, false, Vec::new())
        }
        ModuleItem::Stmt(Stmt::Decl(Decl::Var(variables))) => {
            let [VarDeclarator { name: pattern, init: Some(value), .. }] = &variables.decls[..]
            else {
                return None;
            };
            let member =
                value.as_member().and_then(|it| Some((&it.obj, it.prop.as_ident()?.sym.clone())));
            let specifier = required(member.as_ref().map_or(value, |it| it.0))?;
            let bindings = match (pattern, member) {
                (Pat::Ident(local), member) => vec![Binding {
                    name: member.map(|it| it.1),
                    local: local.sym.clone(),
                    is_type: false,
                    range: range(local),
                }],
                (Pat::Object(object), None) => {
                    object.props.iter().map(taken).collect::<Option<_>>()?
                }
                _ => return None,
            };
            new(ImportForm::Require, specifier, false, bindings)
        }
        _ => return None,
    })
}

fn required(expr: &Expr) -> Option<(&str, Range)> {
    let call = expr
        .as_call()
        .filter(|it| it.callee.as_expr().is_some_and(|it| it.is_ident_ref_to("require")))?;
    string_literal(&call.args.first()?.expr)
}

fn imported(specifier: &ImportSpecifier) -> Binding {
    let local = specifier.local().sym.clone();
    let name = match specifier {
        ImportSpecifier::Named(it) => {
            Some(it.imported.as_ref().map_or(local.clone(), |it| it.atom().into_owned()))
        }
        ImportSpecifier::Default(_) => Some("default".into()),
        ImportSpecifier::Namespace(_) => None,
    };
    Binding { name, local, is_type: specifier.is_type_only(), range: range(specifier) }
}

pub(super) fn passed_on(specifier: &ExportSpecifier) -> Binding {
    let (name, local, is_type) = match specifier {
        ExportSpecifier::Named(it) => (
            Some(it.orig.atom().into_owned()),
            it.exported.as_ref().unwrap_or(&it.orig).atom().into_owned(),
            it.is_type_only,
        ),
        ExportSpecifier::Default(it) => (Some("default".into()), it.exported.sym.clone(), false),
        ExportSpecifier::Namespace(it) => (None, it.name.atom().into_owned(), false),
    };
    Binding { name, local, is_type, range: range(specifier) }
}

fn taken(property: &ObjectPatProp) -> Option<Binding> {
    let (name, local) = match property {
        ObjectPatProp::Assign(it) if it.value.is_none() => (&it.key.sym, &it.key.sym),
        ObjectPatProp::KeyValue(it) => (&it.key.as_ident()?.sym, &it.value.as_ident()?.sym),
        _ => return None,
    };
    Some(Binding {
        name: Some(name.clone()),
        local: local.clone(),
        is_type: false,
        range: range(property),
    })
}
