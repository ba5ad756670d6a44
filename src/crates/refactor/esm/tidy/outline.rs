//! The top-level statements of a changed script, with the parts of its imports and exports.
//!
//! ```js
//! import a, { outer as local } from 'origin';
//! export { local as outer };
//! ```

use regraft_base::edit::Range;
use regraft_js::syntax::{Goal, Language, Parsed, Source, parse, range};
use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use swc_ecma_ast::{
    Decl, ExportSpecifier, Expr, Ident, ImportDecl, ImportSpecifier, ModuleDecl, ModuleItem,
    NamedExport, Stmt,
};
use swc_ecma_visit::{Visit, VisitWith};

pub struct Outline<'a> {
    pub text: &'a str,
    pub language: Language,
    pub items: Vec<Item<'a>>,
    parsed: Parsed,
}

pub struct Item<'a> {
    pub range: Range,
    pub kind: Kind<'a>,
    /// The specifier of any `export ... from`, without its quotes.
    pub exports_from: Option<&'a str>,
}

pub enum Kind<'a> {
    Import(Import<'a>),
    /// `export { a }`
    List(Vec<Name<'a>>),
    /// `export { a } from 'b'`
    PassedOn(Vec<Name<'a>>),
    /// `export default a`
    Default(&'a str),
    /// `const a = require('a')`
    Require,
    Expression,
    Other,
}

#[derive(Default)]
pub struct Import<'a> {
    /// Without its quotes.
    pub specifier: &'a str,
    /// The specifier as it is written, and any attributes.
    pub origin: &'a str,
    pub default: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub names: Vec<Name<'a>>,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub range: Range,
    pub local: &'a str,
    /// With its quotes, if it has any.
    pub outer: &'a str,
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str, language: Language) -> Option<Self> {
        let parsed = parse(text, language, Goal::Module).ok()?;
        let source = Source { text, comments: &parsed.comments };
        let item = |item| Item {
            range: source.own_part(range(item)),
            kind: kind_of(item, text),
            exports_from: exports_from(item, text),
        };
        let items = parsed.program.as_module()?.body.iter().map(item).collect();
        Some(Self { text, language, items, parsed })
    }

    pub fn source(&self) -> Source<'_> {
        Source { text: self.text, comments: &self.parsed.comments }
    }

    pub fn imports(&self) -> impl Iterator<Item = (Range, &Import<'a>)> {
        self.items.iter().filter_map(|item| Some((item.range, item.import()?)))
    }

    /// The top-level variables that something does more with than import or export them.
    pub fn used_names(&self) -> FxHashSet<Atom> {
        let mut uses = Uses { parsed: &self.parsed, names: FxHashSet::default() };
        let statements = self.parsed.program.as_module().into_iter().flat_map(|it| &it.body);
        for (statement, item) in statements.zip(&self.items) {
            if matches!(item.kind, Kind::Require | Kind::Expression | Kind::Other) {
                statement.visit_with(&mut uses);
            }
        }
        uses.names
    }
}

impl<'a> Item<'a> {
    pub fn has_own_lines(&self, source: Source<'_>) -> bool {
        source.starts_line(self.range.start)
            && source.ends_line(source.trailing_end(self.range.end))
    }

    pub fn import(&self) -> Option<&Import<'a>> {
        if let Kind::Import(import) = &self.kind { Some(import) } else { None }
    }
}

impl<'a> Import<'a> {
    /// Each local name, with the export that it stands for.
    pub fn bindings(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let whole =
            self.default.zip(Some("default")).into_iter().chain(self.namespace.zip(Some("*")));
        whole.chain(self.names.iter().map(|name| (name.local, name.outer)))
    }

    pub fn is_bare(&self) -> bool {
        self.bindings().next().is_none()
    }
}

fn kind_of<'a>(item: &ModuleItem, text: &'a str) -> Kind<'a> {
    match item {
        ModuleItem::ModuleDecl(ModuleDecl::Import(it)) => Kind::Import(import(it, text)),
        ModuleItem::ModuleDecl(ModuleDecl::ExportNamed(it)) => {
            list(it, text).unwrap_or(Kind::Other)
        }
        ModuleItem::ModuleDecl(ModuleDecl::ExportDefaultExpr(it)) if it.expr.is_ident() => {
            Kind::Default(range(&it.expr).of(text))
        }
        ModuleItem::Stmt(Stmt::Expr(_)) => Kind::Expression,
        ModuleItem::Stmt(Stmt::Decl(Decl::Var(it)))
            if it.decls.iter().filter_map(|it| it.init.as_deref()).any(is_require) =>
        {
            Kind::Require
        }
        _ => Kind::Other,
    }
}

fn exports_from<'a>(item: &ModuleItem, text: &'a str) -> Option<&'a str> {
    let literal = match item.as_module_decl()? {
        ModuleDecl::ExportAll(it) => range(&it.src),
        ModuleDecl::ExportNamed(it) => range(it.src.as_ref()?),
        _ => return None,
    };
    Some(Range::new(literal.start + 1, literal.end - 1).of(text))
}

fn is_require(value: &Expr) -> bool {
    match value {
        Expr::Member(member) => is_require(&member.obj),
        Expr::Call(call) => {
            call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"))
                && matches!(&call.args[..], [only] if only.expr.is_lit())
        }
        _ => false,
    }
}

fn import<'a>(declaration: &ImportDecl, text: &'a str) -> Import<'a> {
    let literal = range(&declaration.src);
    let end = declaration.with.as_ref().map_or(literal.end, |it| range(it).end);
    let mut import = Import {
        specifier: Range::new(literal.start + 1, literal.end - 1).of(text),
        origin: Range::new(literal.start, end).of(text),
        default: None,
        namespace: None,
        names: Vec::new(),
    };
    for specifier in &declaration.specifiers {
        let local = range(specifier.local()).of(text);
        match specifier {
            ImportSpecifier::Default(_) => import.default = Some(local),
            ImportSpecifier::Namespace(_) => import.namespace = Some(local),
            ImportSpecifier::Named(it) => {
                let outer = it.imported.as_ref().map_or(local, |name| range(name).of(text));
                import.names.push(Name { range: range(it), local, outer });
            }
        }
    }
    import
}

fn list<'a>(export: &NamedExport, text: &'a str) -> Option<Kind<'a>> {
    let name = |specifier: &ExportSpecifier| {
        let named = specifier.as_named().filter(|it| !it.is_type_only && !export.type_only)?;
        let local = range(&named.orig).of(text);
        let outer = named.exported.as_ref().map_or(local, |name| range(name).of(text));
        Some(Name { range: range(named), local, outer })
    };
    let names = export.specifiers.iter().map(name).collect::<Option<_>>()?;
    Some(if export.src.is_some() { Kind::PassedOn(names) } else { Kind::List(names) })
}

struct Uses<'p> {
    parsed: &'p Parsed,
    names: FxHashSet<Atom>,
}

impl Visit for Uses<'_> {
    fn visit_ident(&mut self, name: &Ident) {
        self.names.extend((name.ctxt == self.parsed.top_level).then(|| name.sym.clone()));
    }
}
