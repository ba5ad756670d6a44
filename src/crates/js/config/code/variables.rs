//! What a script assigns to each of its variables, and what it does to them afterwards.
//!
//! ```text
//! const config = { plugins: [] };    // a value of `config`
//! config.plugins.push('a');          // a change at `plugins`, under no known key
//! register(config);                  // a change of anything in it
//! module.exports = config;           // a value of the export, which now holds `config`
//! ```

use regraft_base::edit::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::{Wrapper, key_of};
use crate::syntax::expr::{member_of, unwrapped};
use crate::syntax::{Parsed, range};

/// Methods of arrays and strings that change nothing, and call nothing that could.
const READING_METHODS: &[&str] = &["concat", "includes", "indexOf", "join", "slice"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name {
    /// `module.exports`, or the default export.
    Export,
    Local(Id),
}

#[derive(Default)]
pub struct Variable {
    /// All that is assigned to it as a whole. `None` is a value that is not written out.
    pub values: Vec<(Range, Option<Expr>)>,
    /// One of them is assigned whatever happens.
    pub is_always_set: bool,
    pub changes: Vec<Change>,
    pub uses: usize,
    /// The variables whose values are made with it: `holder = { ...it }`.
    holders: Vec<Name>,
}

pub struct Change {
    pub range: Range,
    /// The keys that lead to what changes. `None` may be any key.
    pub path: Vec<Option<String>>,
    pub effect: Effect,
}

pub enum Effect {
    /// `config.a = value`. With `delete config.a` or `config.a += 1`, there is no value to show.
    Set(Option<Box<Expr>>),
    /// `use(config.a)`: other code has it, and may change anything inside.
    Escape,
}

pub struct Variables {
    by_name: FxHashMap<Name, Variable>,
    unresolved: SyntaxContext,
    /// How many `if`s, loops, functions and the like are around the code.
    branches: usize,
    /// The variable that holds the function around the code, and so what that returns.
    function: Option<Name>,
}

impl Variables {
    pub fn of(parsed: &Parsed) -> Self {
        let (by_name, unresolved) = (FxHashMap::default(), parsed.unresolved);
        let mut variables = Self { by_name, unresolved, branches: 0, function: None };
        variables.entry(Name::Export).uses = 1;
        parsed.program.visit_with(&mut variables);
        variables
    }

    pub fn get(&self, name: &Name) -> Option<&Variable> {
        self.by_name.get(name)
    }

    /// Where it may be changed under another name: `const other = it; other.a = 1`.
    pub fn change_through_holder(&self, variable: &Variable) -> Option<Range> {
        let (mut pending, mut seen) = (Vec::from_iter(&variable.holders), FxHashSet::default());
        while let Some(name) = pending.pop() {
            let Some(holder) = self.get(name) else { continue };
            if let Some(change) = holder.changes.first() {
                return Some(change.range);
            }
            pending.extend(holder.holders.iter().filter(|name| seen.insert(*name)));
        }
        None
    }

    pub fn name_of(&self, expr: &Expr) -> Option<Name> {
        let is_global = |expr: &Expr, name: &str| {
            expr.as_ident().is_some_and(|it| it.sym == name && it.ctxt == self.unresolved)
        };
        match expr {
            _ if is_global(expr, "exports") => Some(Name::Export),
            Expr::Ident(ident) => Some(Name::Local(ident.to_id())),
            Expr::Member(member) if is_global(&member.obj, "module") => {
                (key_of(&member.prop) == Some("exports")).then_some(Name::Export)
            }
            _ => None,
        }
    }

    fn entry(&mut self, name: Name) -> &mut Variable {
        self.by_name.entry(name).or_default()
    }

    /// Takes `config.a[b]` apart, into `config` and the keys `a` and any.
    fn place(&mut self, expr: &Expr) -> Option<(Name, Vec<Option<String>>)> {
        let expr = unwrapped(expr);
        if let Some(name) = self.name_of(expr) {
            return Some((name, Vec::new()));
        }
        let Some(member) = member_of(expr) else {
            expr.visit_with(self);
            return None;
        };
        member.prop.visit_with(self);
        let (name, mut path) = self.place(&member.obj)?;
        path.push(key_of(&member.prop).map(str::to_owned));
        Some((name, path))
    }

    fn define(&mut self, name: Name, range: Range, value: Option<&Expr>, is_certain: bool) {
        if let Some(value) = value {
            self.flow(value, &name);
        }
        let variable = self.entry(name);
        variable.values.push((range, value.cloned()));
        variable.is_always_set |= is_certain;
    }

    fn define_with_default(&mut self, name: &BindingIdent, default: &Expr) {
        name.visit_with(self);
        self.define(Name::Local(name.to_id()), range(default), Some(default), false);
    }

    fn set(&mut self, name: Name, path: Vec<Option<String>>, range: Range, value: Option<&Expr>) {
        if let Some(value) = value {
            self.flow(value, &name);
        }
        let effect = Effect::Set(value.cloned().map(Box::new));
        self.entry(name).changes.push(Change { range, path, effect });
    }

    /// Returns the variable that `target` is, or is a part of.
    fn assign(&mut self, target: &Expr, range: Range, value: Option<&Expr>) -> Option<Name> {
        let Some((name, path)) = self.place(target) else {
            value.inspect(|value| value.visit_with(self));
            return None;
        };
        if path.is_empty() {
            let is_certain = name == Name::Export && self.branches == 0;
            self.define(name.clone(), range, value, is_certain);
        } else {
            self.set(name.clone(), path, range, value);
        }
        Some(name)
    }

    fn assignment(&mut self, assignment: &AssignExpr) -> Option<Name> {
        let AssignExpr { op, left, right, .. } = assignment;
        let is_whole_value = *op == AssignOp::Assign || op.may_short_circuit();
        if !is_whole_value || left.is_pat() {
            right.visit_with(self);
        }
        let AssignTarget::Simple(target) = left else {
            left.visit_with(self);
            return None;
        };
        let target: Box<Expr> = target.clone().into();
        // `exports = module.exports = {}` assigns it once.
        if target.is_ident() && self.name_of(&target) == Some(Name::Export) {
            self.flow(right, &Name::Export);
            return Some(Name::Export);
        }
        self.assign(&target, range(assignment), is_whole_value.then_some(right))
    }

    fn hold(&mut self, name: Name, holder: &Name) {
        if name != *holder {
            let variable = self.entry(name);
            variable.uses += 1;
            variable.holders.push(holder.clone());
        }
    }

    /// Walks an expression whose value ends up in `holder`. A variable that is only built into that
    /// value stays as it is, where any other use might change it.
    fn flow(&mut self, expr: &Expr, holder: &Name) {
        match unwrapped(expr) {
            Expr::Object(object) => object.props.iter().for_each(|it| self.property(it, holder)),
            Expr::Array(array) => {
                array.elems.iter().flatten().for_each(|item| self.flow(&item.expr, holder));
            }
            Expr::Cond(CondExpr { test, cons, alt, .. }) => {
                test.visit_with(self);
                self.flow(cons, holder);
                self.flow(alt, holder);
            }
            Expr::Bin(BinExpr { op, left, right, .. }) if op.may_short_circuit() => {
                self.flow(left, holder);
                self.flow(right, holder);
            }
            Expr::Call(call) if Wrapper::of(call).is_some() => {
                call.args.iter().for_each(|argument| self.flow(&argument.expr, holder));
            }
            Expr::Assign(assignment) => {
                if let Some(name) = self.assignment(assignment) {
                    self.hold(name, holder);
                }
            }
            Expr::Arrow(arrow) => self.in_function(Some(holder), |this| {
                arrow.params.visit_with(this);
                match &*arrow.body {
                    ArrowFunctionBody::Expr(result) => this.flow(result, holder),
                    ArrowFunctionBody::FunctionBody(body) => body.visit_with(this),
                }
            }),
            Expr::Fn(it) => {
                self.in_function(Some(holder), |this| it.function.visit_children_with(this))
            }
            other => {
                if let Some((name, _)) = self.place(other) {
                    self.hold(name, holder);
                }
            }
        }
    }

    fn property(&mut self, property: &PropOrSpread, holder: &Name) {
        match property {
            PropOrSpread::Spread(spread) => self.flow(&spread.expr, holder),
            PropOrSpread::Prop(property) => match &**property {
                Prop::Shorthand(ident) => self.hold(Name::Local(ident.to_id()), holder),
                Prop::KeyValue(KeyValueProp { key, value }) => {
                    key.visit_with(self);
                    self.flow(value, holder);
                }
                other => other.visit_with(self),
            },
        }
    }

    fn in_function(&mut self, holder: Option<&Name>, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.function, holder.cloned());
        self.in_branch(walk);
        self.function = outer;
    }

    fn in_branch(&mut self, walk: impl FnOnce(&mut Self)) {
        self.branches += 1;
        walk(self);
        self.branches -= 1;
    }

    fn escape(&mut self, name: Name, path: Vec<Option<String>>, range: Range) {
        let variable = self.entry(name);
        variable.uses += usize::from(path.is_empty());
        variable.changes.push(Change { range, path, effect: Effect::Escape });
    }

    fn export(&mut self, value: &Expr) {
        self.define(Name::Export, range(value), Some(value), true);
    }
}

impl Visit for Variables {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assignment) => {
                // In `use(config = {})`, the value goes on.
                if let Some(name) = self.assignment(assignment) {
                    self.escape(name, Vec::new(), range(expr));
                }
            }
            Expr::Update(UpdateExpr { arg, .. })
            | Expr::Unary(UnaryExpr { op: UnaryOp::Delete, arg, .. }) => {
                self.assign(arg, range(expr), None);
            }
            _ if expr.is_ident() || member_of(expr).is_some() => {
                if let Some((name, path)) = self.place(expr) {
                    self.escape(name, path, range(expr));
                }
            }
            _ => expr.visit_children_with(self),
        }
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let Some(method) = call.callee.as_expr().and_then(|callee| member_of(callee)) else {
            return call.visit_children_with(self);
        };
        method.prop.visit_with(self);
        match (self.place(&method.obj), key_of(&method.prop)) {
            (Some((name, mut path)), Some("push" | "unshift")) => {
                path.push(None);
                for argument in &call.args {
                    self.set(name.clone(), path.clone(), range(call), Some(&argument.expr));
                }
                return;
            }
            (Some((name, path)), method)
                if method.is_none_or(|it| !READING_METHODS.contains(&it)) =>
            {
                self.escape(name, path, range(call));
            }
            _ => {}
        }
        call.args.visit_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::Shorthand(it) => self.escape(Name::Local(it.to_id()), Vec::new(), range(it)),
            other => other.visit_children_with(self),
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(ExprStmt { expr, .. }) => match unwrapped(expr) {
                Expr::Assign(assignment) => drop(self.assignment(assignment)),
                other => other.visit_with(self),
            },
            Stmt::Return(ReturnStmt { arg: Some(result), .. }) => match self.function.clone() {
                Some(holder) => self.flow(result, &holder),
                None => result.visit_with(self),
            },
            Stmt::Decl(declaration) => declaration.visit_with(self),
            _ => self.in_branch(|this| statement.visit_children_with(this)),
        }
    }

    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        // A `var` can be read outside the block that sets it.
        let is_certain = declaration.kind != VarDeclKind::Var || self.branches == 0;
        for declarator in &declaration.decls {
            match (&declarator.name, &declarator.init) {
                (Pat::Ident(name), Some(value)) => {
                    self.define(Name::Local(name.to_id()), range(value), Some(value), is_certain);
                }
                (Pat::Ident(_), None) => {}
                _ => declarator.visit_children_with(self),
            }
        }
    }

    /// A parameter, or a name in a pattern.
    fn visit_binding_ident(&mut self, name: &BindingIdent) {
        self.define(Name::Local(name.to_id()), range(name), None, true);
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            // `[config.a] = list`
            Pat::Expr(target) => drop(self.assign(target, range(pattern), None)),
            // `(files = ['a.js']) => ...` may be its default, or whatever is passed.
            Pat::Assign(AssignPat { left, right, .. }) if let Pat::Ident(name) = &**left => {
                self.define_with_default(name, right)
            }
            other => other.visit_children_with(self),
        }
    }

    fn visit_assign_pat_prop(&mut self, property: &AssignPatProp) {
        match &property.value {
            Some(default) => self.define_with_default(&property.key, default),
            None => property.key.visit_with(self),
        }
    }

    fn visit_fn_decl(&mut self, FnDecl { ident, function, .. }: &FnDecl) {
        let value = Expr::Fn(FnExpr { ident: None, function: function.clone() });
        self.define(Name::Local(ident.to_id()), range(&value), Some(&value), true);
    }

    fn visit_function(&mut self, function: &Function) {
        self.in_function(None, |this| function.visit_children_with(this));
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.in_function(None, |this| arrow.visit_children_with(this));
    }

    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        match declaration {
            ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { expr, .. })
            | ModuleDecl::TsExportAssignment(TsExportAssignment { expr, .. }) => self.export(expr),
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl {
                decl: DefaultDecl::Fn(it), ..
            }) => {
                self.export(&Expr::Fn(it.clone()));
            }
            ModuleDecl::ExportNamed(NamedExport { src: None, specifiers, .. }) => {
                for specifier in specifiers.iter().filter_map(ExportSpecifier::as_named) {
                    if let ModuleExportName::Ident(local) = &specifier.orig
                        && specifier.exported.as_ref().is_some_and(|it| &**it.atom() == "default")
                    {
                        self.export(&Expr::Ident(local.clone()));
                    }
                }
            }
            other => other.visit_children_with(self),
        }
    }
}
