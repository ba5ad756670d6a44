//! The functions and the calls of one file, each by where its name starts.

mod callables;
mod calls;

use std::mem::{replace, take};

use regraft_js::syntax::expr::{member_of, string_literal, unwrapped};
use regraft_js::syntax::{Source, range};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

pub use self::callables::{Callable, Parameter, parameter};
pub use self::calls::{Argument, Call};

/// What a class that extends another does with that one's constructor.
#[derive(Clone, Debug)]
pub enum Heir {
    Calls(Vec<Call>),
    /// It has none of its own. The offset is that of its name.
    Inherits(Option<u32>),
}

#[derive(Default)]
pub struct Sites {
    /// A class has those of its constructor.
    pub callables: FxHashMap<u32, Vec<Callable>>,
    pub calls: FxHashMap<u32, Vec<Call>>,
    /// By the name after `extends`.
    pub heirs: FxHashMap<u32, Heir>,
    /// From the `f` of `const g = f` to the `g`.
    pub aliases: FxHashMap<u32, u32>,
    /// Uses that never lead to a call: `typeof f`, `f.name`, `a instanceof F`, `if (a.f)`.
    pub harmless: FxHashSet<u32>,
}

struct Walk<'a> {
    source: Source<'a>,
    sites: Sites,
    super_calls: Vec<Call>,
    /// The name of the class whose static code this is.
    static_owner: Option<u32>,
    /// That of the class around, which `this.constructor` is.
    owner: Option<u32>,
}

pub fn collect(program: &Program, source: Source<'_>) -> Sites {
    let mut walk = Walk {
        source,
        sites: Sites::default(),
        super_calls: Vec::new(),
        static_owner: None,
        owner: None,
    };
    program.visit_with(&mut walk);
    walk.sites
}

/// Where the name starts by which the index knows an expression: the `b` of `a.b`, the path of a `require`.
fn name_at(expr: &Expr) -> Option<u32> {
    match (unwrapped(expr), member_of(unwrapped(expr)).map(|it| &it.prop)) {
        (Expr::Ident(name), _) => Some(range(name).start),
        (Expr::Seq(sequence), _) => name_at(sequence.exprs.last()?),
        (Expr::TsInstantiation(it), _) => name_at(&it.expr),
        (Expr::SuperProp(it), _) => Some(range(&it.prop).start),
        (Expr::Call(call), _) if call.callee.as_expr()?.is_ident_ref_to("require") => {
            Some(string_literal(&call.args.first()?.expr)?.1.start)
        }
        (_, Some(MemberProp::Computed(key))) => Some(string_literal(&key.expr)?.1.start),
        (_, property) => Some(range(property?).start),
    }
}

fn is_static(member: &ClassMember) -> bool {
    match member {
        ClassMember::Method(it) => it.is_static,
        ClassMember::PrivateMethod(it) => it.is_static,
        ClassMember::ClassProp(it) => it.is_static,
        ClassMember::PrivateProp(it) => it.is_static,
        other => other.is_static_block(),
    }
}

fn key_at(key: &PropName) -> u32 {
    range(key).start + u32::from(key.is_str())
}

impl Walk<'_> {
    fn class(&mut self, name: Option<&Ident>, class: &Class) {
        let name = name.map(|it| range(it).start);
        name.into_iter().for_each(|it| self.constructors(it, class));
        let outer =
            (take(&mut self.super_calls), self.static_owner, replace(&mut self.owner, name));
        class.decorators.visit_with(self);
        class.super_class.visit_with(self);
        for member in &class.body {
            self.static_owner = name.filter(|_| is_static(member));
            member.visit_with(self);
        }
        let calls = replace(&mut self.super_calls, outer.0);
        (self.static_owner, self.owner) = (outer.1, outer.2);
        let heir = if class.body.iter().any(ClassMember::is_constructor) {
            Heir::Calls(calls)
        } else {
            Heir::Inherits(name)
        };
        self.sites
            .heirs
            .extend(class.super_class.as_deref().and_then(name_at).map(|it| (it, heir)));
    }

    fn test(&mut self, expr: &Expr) {
        self.sites.harmless.extend(name_at(expr));
    }
}

impl Visit for Walk<'_> {
    fn visit_fn_decl(&mut self, declaration: &FnDecl) {
        self.function(range(&declaration.ident).start, &declaration.function);
        declaration.visit_children_with(self);
    }

    fn visit_fn_expr(&mut self, function: &FnExpr) {
        function.ident.iter().for_each(|it| self.function(range(it).start, &function.function));
        function.visit_children_with(self);
    }

    fn visit_class_decl(&mut self, declaration: &ClassDecl) {
        self.class(Some(&declaration.ident), &declaration.class);
    }

    fn visit_class_expr(&mut self, class: &ClassExpr) {
        self.class(class.ident.as_ref(), &class.class);
    }

    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        let whole = range(declaration);
        let default = whole.start + whole.of(self.source.text).find("default").unwrap_or(0) as u32;
        match declaration {
            ModuleDecl::ExportDefaultExpr(it) if !it.expr.is_ident() => {
                self.define(default, None, Some(&it.expr))
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl {
                decl: DefaultDecl::Fn(FnExpr { ident: None, function }),
                ..
            }) => self.function(default, function),
            _ => {}
        }
        declaration.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        if let Pat::Ident(name) = &declarator.name {
            self.define(range(name).start, name.type_ann.as_deref(), declarator.init.as_deref());
        }
        declarator.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assign: &AssignExpr) {
        if let Some(member) = assign
            .left
            .as_simple()
            .and_then(|it| it.as_member())
            .filter(|_| !assign.right.is_ident())
        {
            // The index has all of `module.exports` at its value.
            let name = if member.prop.is_ident_with("exports") {
                range(&assign.right)
            } else {
                range(&member.prop)
            };
            self.define(name.start, None, Some(&assign.right));
        }
        assign.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::Method(method) => self.function(key_at(&method.key), &method.function),
            Prop::KeyValue(pair) if !pair.value.is_ident() => {
                self.define(key_at(&pair.key), None, Some(&pair.value))
            }
            _ => {}
        }
        property.visit_children_with(self);
    }

    fn visit_class_member(&mut self, member: &ClassMember) {
        match member {
            ClassMember::Method(it) if it.kind == MethodKind::Method => {
                self.function(key_at(&it.key), &it.function)
            }
            ClassMember::PrivateMethod(it) if it.kind == MethodKind::Method => {
                self.function(range(&it.key).start, &it.function)
            }
            ClassMember::ClassProp(it) => {
                self.define(key_at(&it.key), it.type_ann.as_deref(), it.value.as_deref())
            }
            ClassMember::PrivateProp(it) => {
                self.define(range(&it.key).start, it.type_ann.as_deref(), it.value.as_deref())
            }
            _ => {}
        }
        member.visit_children_with(self);
    }

    fn visit_ts_type_element(&mut self, element: &TsTypeElement) {
        match element {
            TsTypeElement::TsMethodSignature(it) => {
                self.signature(range(&it.key).start, range(it), &it.params)
            }
            TsTypeElement::TsPropertySignature(it) => {
                self.define(range(&it.key).start, it.type_ann.as_deref(), None)
            }
            _ => {}
        }
        element.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, statement: &IfStmt) {
        self.test(&statement.test);
        statement.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        if !["apply", "bind", "call", "length"].iter().any(|it| member.prop.is_ident_with(it)) {
            self.test(&member.obj);
        }
        member.visit_children_with(self);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let end = range(expr).end;
        match expr {
            Expr::Call(CallExpr { callee: Callee::Super(_), args, .. }) => {
                self.super_calls.push(self.arguments(end, Some(args)))
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                self.call(callee, self.arguments(end, Some(args)))
            }
            Expr::OptChain(chain) => chain
                .base
                .as_call()
                .into_iter()
                .for_each(|it| self.call(&it.callee, self.arguments(end, Some(&it.args)))),
            Expr::New(new) => self.call(&new.callee, self.arguments(end, new.args.as_deref())),
            Expr::Unary(it) => self.test(&it.arg),
            Expr::Bin(it) if it.op == BinaryOp::LogicalAnd => self.test(&it.left),
            Expr::Bin(it) if !it.op.may_short_circuit() => {
                [&it.left, &it.right].into_iter().for_each(|side| self.test(side))
            }
            Expr::Cond(it) => self.test(&it.test),
            _ => {}
        }
        expr.visit_children_with(self);
    }
}
