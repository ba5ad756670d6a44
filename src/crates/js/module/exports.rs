//! The places where a file exports something of its own.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::imports::passed_on;
use super::{Binding, Nature};
use crate::symbols::index::{Index, MAIN, ScopeId};
use crate::syntax::range;

#[derive(Clone, Debug)]
pub struct Export {
    /// `default`, or [`MAIN`] for all of `module.exports`.
    pub name: Atom,
    /// The variable that it is, if any.
    pub local: Option<Atom>,
    pub statement: Range,
    pub form: ExportForm,
    /// Of working out its value.
    pub nature: Nature,
}

#[derive(Clone, Debug)]
pub enum ExportForm {
    /// `export const a`, `export default function a`. The range has the words before the declaration.
    Keyword(Range),
    /// `export { a }`, `module.exports = { a }`. `list` lies between the braces.
    Item { list: Range, items: Vec<Range>, position: usize },
    /// `export default a`, `exports.a = a`, `module.exports = a`
    Statement { value: Range },
}

pub(super) fn of(item: &ModuleItem, statement: Range, text: &str, index: &Index) -> Vec<Export> {
    let export = |name: &str, local: Option<&Atom>, form, nature| Export {
        name: name.into(),
        local: local.cloned(),
        statement,
        form,
        nature,
    };
    let of_value = |name, value: &Expr| {
        let form = ExportForm::Statement { value: range(value) };
        vec![export(name, value.as_ident().map(|it| &it.sym), form, Nature::of(value))]
    };
    let keyword = |words: &[&str]| {
        // Decorators may come first.
        let start = statement.start as usize + statement.of(text).find("export").unwrap_or(0);
        let rest = words
            .iter()
            .fold(&text[start..], |rest, word| rest.trim_start_matches(word).trim_start());
        ExportForm::Keyword(Range::new(start as u32, (text.len() - rest.len()) as u32))
    };
    match item {
        ModuleItem::ModuleDecl(ModuleDecl::ExportDecl(_)) => {
            let declared = index
                .scopes
                .symbols()
                .filter(|it| it.1.scope == ScopeId::TOP)
                .map(|it| &index[it.1.declaration]);
            let own = declared.filter(|it| statement.contains(it.range));
            own.map(|it| export(&it.text, Some(&it.text), keyword(&["export"]), Nature::Constant))
                .collect()
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultDecl(ExportDefaultDecl {
            decl, ..
        })) => {
            let name = match decl {
                DefaultDecl::Class(it) => it.ident.as_ref(),
                DefaultDecl::Fn(it) => it.ident.as_ref(),
                DefaultDecl::TsInterfaceDecl(it) => Some(&it.id),
            };
            vec![export(
                "default",
                name.map(|it| &it.sym),
                keyword(&["export", "default"]),
                Nature::of(decl),
            )]
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(it)) => of_value("default", &it.expr),
        ModuleItem::ModuleDecl(ModuleDecl::TsExportAssignment(it)) => of_value(MAIN, &it.expr),
        ModuleItem::ModuleDecl(ModuleDecl::ExportNamed(list @ NamedExport { src: None, .. })) => {
            let whole = statement.of(text);
            let braces = whole.find('{').zip(whole.rfind('}')).unwrap_or_default();
            let inside = Range::new(
                statement.start + braces.0 as u32 + 1,
                statement.start + braces.1 as u32,
            );
            let items: Vec<_> = list.specifiers.iter().map(range).collect();
            let listed = |(position, Binding { name, local, .. })| {
                export(
                    &local,
                    name.as_ref(),
                    ExportForm::Item { list: inside, items: items.clone(), position },
                    Nature::Constant,
                )
            };
            list.specifiers.iter().map(passed_on).enumerate().map(listed).collect()
        }
        ModuleItem::Stmt(Stmt::Expr(ExprStmt { expr, .. })) => {
            let Some((target, value)) = expr
                .as_assign()
                .and_then(|it| Some((it.left.as_simple()?.as_member()?, &*it.right)))
            else {
                return Vec::new();
            };
            let is_exports = |it: &Expr| {
                it.is_ident_ref_to("exports") || it.as_member().is_some_and(is_module_exports)
            };
            match (target.prop.as_ident(), value) {
                (_, Expr::Object(object)) if is_module_exports(target) => {
                    let (whole, items) =
                        (range(object), object.props.iter().map(range).collect::<Vec<_>>());
                    let listed = |(position, property): (usize, &PropOrSpread)| {
                        let (name, local) =
                            property.as_prop().and_then(|it| entry(it)).unwrap_or(("", None));
                        let form = ExportForm::Item {
                            list: Range::new(whole.start + 1, whole.end - 1),
                            items: items.clone(),
                            position,
                        };
                        export(name, local, form, Nature::of(property))
                    };
                    object.props.iter().enumerate().map(listed).collect()
                }
                _ if is_module_exports(target) => of_value(MAIN, value),
                (Some(key), _) if is_exports(&target.obj) => of_value(&key.sym, value),
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

fn is_module_exports(member: &MemberExpr) -> bool {
    member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports")
}

/// Its key, and the variable that is its value.
fn entry(property: &Prop) -> Option<(&str, Option<&Atom>)> {
    Some(match property {
        Prop::Shorthand(name) => (&name.sym, Some(&name.sym)),
        Prop::KeyValue(pair) => {
            (&pair.key.as_ident()?.sym, pair.value.as_ident().map(|it| &it.sym))
        }
        Prop::Method(method) => (&method.key.as_ident()?.sym, None),
        _ => return None,
    })
}
