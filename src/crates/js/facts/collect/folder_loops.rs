//! Finds the [`FolderLoop`]s of a file.
//!
//! ```js
//! const files = fs.readdirSync(folder).filter((file) => file.endsWith('.js'));   // a listing
//! for (const file of files) {
//!     const target = path.join(folder, file);   // the path of each file,
//!     add(require(target));                     // and its one `require`
//! }
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::Collector;
use super::access::{Reference, Root};
use crate::facts::{FolderLoop, ForEach, ListedPath, SiteId};
use crate::project::is_relative;
use crate::recognize::paths::{Path, Start, path_of};
use crate::syntax::expr::{callee_names, string_literal, unwrapped};
use crate::syntax::range;

/// The names that `readdirSync` gives, or some of them.
#[derive(Clone)]
pub struct Listing {
    folder: Path,
    suffix: Option<String>,
}

impl Collector<'_> {
    pub(super) fn listing_of(&self, expr: &Expr) -> Option<Box<Listing>> {
        let call = match unwrapped(expr) {
            Expr::Ident(variable) => return self.binding_of(variable)?.listing.clone(),
            other => other.as_call()?,
        };
        let callee = call.callee.as_expr()?;
        match (callee_names(callee).1, &call.args[..]) {
            ("readdirSync", [folder]) => {
                Some(Box::new(Listing { folder: path_of(&folder.expr, self), suffix: None }))
            }
            ("sort" | "reverse", _) => self.listing_of(&callee.as_member()?.obj),
            ("filter", [test]) => {
                let mut listing = self.listing_of(&callee.as_member()?.obj)?;
                listing.suffix = listing.suffix.or_else(|| required_suffix(result_of(&test.expr)?));
                Some(listing)
            }
            _ => None,
        }
    }

    /// Notes a top-level statement that has just been walked, if it is such a loop.
    pub(super) fn note_folder_loop(&mut self, statement: &Stmt, first_site: SiteId) -> Option<()> {
        self.facts.sites[first_site..].iter().find(|site| site.specifier.fixed().is_none())?;
        let (list, variable, mut body) = parts_of_loop(statement)?;
        let listing = self.listing_of(list)?;
        let mut loads = std::mem::take(&mut body.requires).into_iter().filter_map(|call| {
            let argument = &*call.args.first()?.expr;
            let held = argument.as_ident().and_then(|name| body.value_of(name));
            Some((range(&call), self.folder_before(held.unwrap_or(argument), variable)?))
        });
        let (call, folder) = loads.next().filter(|_| loads.next().is_none())?;
        let is_absolute = folder.start == Start::OwnFolder;
        let is_replaceable = listing.folder.start == Start::OwnFolder;
        let folder = folder.into_relative().filter(|it| is_relative(it) && it.ends_with('/'))?;
        let (site, _) = self.facts.sites.iter_enumerated().rfind(|(_, it)| it.range == call)?;
        if !listing.is_of(&folder) || (body.for_each.is_some() && body.needs_function) {
            return None;
        }
        let variable = self.symbol(variable);
        self.facts.folder_loops.push(FolderLoop {
            statement: self.source.own_part(range(statement)),
            site,
            folder,
            suffix: listing.suffix,
            variable,
            path: match is_absolute {
                true => ListedPath::Absolute { is_replaceable },
                false => ListedPath::Relative,
            },
            for_each: body.for_each,
            files: Vec::new(),
        });
        Some(())
    }

    /// The known start of a path that ends in `variable`.
    fn folder_before(&self, path: &Expr, variable: &Ident) -> Option<Path> {
        let parts: Vec<&Expr> = match unwrapped(path) {
            Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) => vec![left, right],
            Expr::Tpl(it) if it.quasis.last()?.raw.is_empty() => {
                it.exprs.iter().map(|part| &**part).collect()
            }
            other => other.as_call()?.args.iter().map(|part| &*part.expr).collect(),
        };
        let (last, others) = parts.split_last()?;
        let is_last = last.as_ident().is_some_and(|it| it.to_id() == variable.to_id());
        (is_last && others.iter().all(|part| path_of(part, self).is_complete))
            .then(|| path_of(path, self))
    }

    pub(super) fn finish_folder_loops(&mut self, references: &[Reference]) {
        let facts = &mut self.facts;
        facts.folder_loops.retain(|it| {
            !references.iter().any(|used| {
                used.root == Root::Symbol(it.variable) && used.depth == 0 && used.action.writes()
            })
        });
        for each in &mut facts.folder_loops {
            let ListedPath::Absolute { is_replaceable } = &mut each.path else { continue };
            let argument = facts.sites[each.site].argument;
            let (inside, outside): (Vec<_>, Vec<_>) =
                references.iter().partition(|used| argument.contains(used.range));
            *is_replaceable &= inside.iter().all(|used| {
                used.root == Root::Symbol(each.variable)
                    || outside.iter().any(|other| other.root == used.root)
            });
        }
    }
}

impl Listing {
    /// A plain relative path goes by the working folder, so only its last name can be compared.
    fn is_of(&self, folder: &str) -> bool {
        let listed = self.folder.clone().into_relative().filter(|_| self.folder.is_complete);
        let last_name =
            |path: &str| path.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
        listed.is_some_and(|listed| match self.folder.start {
            Start::OwnFolder => listed.trim_end_matches('/') == folder.trim_end_matches('/'),
            _ => last_name(&listed) == last_name(folder),
        })
    }
}

/// The list, the variable and the body of a `for...of` or of a call to `forEach`.
fn parts_of_loop(statement: &Stmt) -> Option<(&Expr, &Ident, Body)> {
    let mut body = Body::default();
    if let Stmt::ForOf(each) = statement {
        each.body.visit_with(&mut body);
        let variable = each.left.as_var_decl()?.decls.first()?.name.as_ident()?;
        return Some((&each.right, variable, body));
    }
    let call = statement.as_expr()?.expr.as_call()?;
    let callee = call.callee.as_expr().filter(|it| callee_names(it).1 == "forEach")?.as_member()?;
    let [callback] = &call.args[..] else { return None };
    let (parameters, extent, is_block): (Vec<&Pat>, _, _) = match &*callback.expr {
        Expr::Arrow(arrow) if !arrow.is_async => {
            arrow.body.visit_children_with(&mut body);
            let is_block = matches!(*arrow.body, ArrowFunctionBody::FunctionBody(_));
            (arrow.params.iter().collect(), range(&*arrow.body), is_block)
        }
        Expr::Fn(FnExpr { ident: None, function })
            if !function.is_async && !function.is_generator =>
        {
            let block = function.body.as_ref()?;
            block.visit_children_with(&mut body);
            (function.params.iter().map(|it| &it.pat).collect(), range(block), true)
        }
        _ => return None,
    };
    let [Pat::Ident(variable)] = parameters[..] else { return None };
    body.for_each = Some(ForEach {
        list: range(&*callee.obj),
        method: range(&callee.prop).start,
        body: extent,
        is_block,
        returns: std::mem::take(&mut body.returns),
    });
    Some((&callee.obj, variable, body))
}

/// What a loop does with each name, apart from the functions that it makes.
#[derive(Default)]
struct Body {
    for_each: Option<ForEach>,
    requires: Vec<CallExpr>,
    constants: Vec<(Id, Expr)>,
    returns: Vec<Range>,
    /// It has a `var`, a `this` or a `return` that would mean something else in a block.
    needs_function: bool,
    in_inner_loop: bool,
    in_arrow: bool,
}

impl Body {
    fn value_of(&self, name: &Ident) -> Option<&Expr> {
        self.constants.iter().find(|(id, _)| *id == name.to_id()).map(|(_, value)| value)
    }
}

impl Visit for Body {
    fn visit_function(&mut self, _: &Function) {}

    fn visit_class(&mut self, _: &Class) {}

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        let mut inner = Self { in_arrow: true, ..Self::default() };
        arrow.visit_children_with(&mut inner);
        self.needs_function |= inner.needs_function;
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.needs_function |= expr.is_this() || expr.is_ident_ref_to("arguments");
        expr.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        if call.callee.as_expr().is_some_and(|it| it.is_ident_ref_to("require")) {
            self.requires.push(call.clone());
        }
        call.visit_children_with(self);
    }

    fn visit_var_decl(&mut self, variables: &VarDecl) {
        self.needs_function |= variables.kind == VarDeclKind::Var && !self.in_arrow;
        let constants = variables.decls.iter().filter(|_| variables.kind == VarDeclKind::Const);
        self.constants.extend(
            constants.filter_map(|it| Some((it.name.as_ident()?.to_id(), *it.init.clone()?))),
        );
        variables.visit_children_with(self);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let outer = self.in_inner_loop;
        match statement {
            Stmt::Return(exit) if !self.in_arrow => {
                let start = range(exit).start;
                self.needs_function |= exit.arg.is_some() || outer;
                self.returns.push(Range::new(start, start + "return".len() as u32));
            }
            Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) | Stmt::While(_) | Stmt::DoWhile(_) => {
                self.in_inner_loop = true;
            }
            _ => {}
        }
        statement.visit_children_with(self);
        self.in_inner_loop = outer;
    }
}

/// What a function gives that does nothing but return.
fn result_of(function: &Expr) -> Option<&Expr> {
    let statements = match function {
        Expr::Arrow(arrow) => match &*arrow.body {
            ArrowFunctionBody::Expr(result) => return Some(result),
            ArrowFunctionBody::FunctionBody(body) => &body.stmts,
        },
        other => &other.as_fn_expr()?.function.body.as_ref()?.stmts,
    };
    let [Stmt::Return(exit)] = &statements[..] else { return None };
    exit.arg.as_deref()
}

/// The `.js` of `file.endsWith('.js')`, `file.slice(-3) === '.js'` or `extname(file) === '.js'`.
fn required_suffix(test: &Expr) -> Option<String> {
    let method = |expr: &Expr| Some(callee_names(expr.as_call()?.callee.as_expr()?).1.to_owned());
    let literal = match unwrapped(test) {
        Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd, left, right, .. }) => {
            return required_suffix(left).or_else(|| required_suffix(right));
        }
        Expr::Bin(BinExpr { op: BinaryOp::EqEq | BinaryOp::EqEqEq, left, right, .. })
            if matches!(&*method(left)?, "slice" | "substr" | "extname") =>
        {
            right
        }
        call if method(call)? == "endsWith" => &call.as_call()?.args.first()?.expr,
        _ => return None,
    };
    Some(string_literal(literal)?.0.to_owned()).filter(|it| it.ends_with("js"))
}
