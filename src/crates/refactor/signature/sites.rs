//! The functions and the calls of one file, each by where its name starts.

use std::mem::{replace, take};

use regraft_base::edit::Range;
use regraft_js::module::Nature;
use regraft_js::syntax::expr::{member_of, string_literal, unwrapped};
use regraft_js::syntax::{Source, range};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

#[derive(Clone, Debug)]
pub struct Parameter {
    /// With its decorators and its default.
    pub range: Range,
    /// `None` for a pattern.
    pub name: Option<Atom>,
    pub default: Option<(Range, Nature)>,
    /// `a?: T`
    pub is_optional: bool,
    pub is_rest: bool,
    /// `private a`
    pub is_property: bool,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub whole: Range,
    /// Between its parentheses, or the `a` of `a => 1`.
    pub list: Range,
    pub has_parentheses: bool,
    /// TypeScript's `this: T`, which stays first.
    pub receiver: Option<Range>,
    pub parameters: Vec<Parameter>,
    pub has_body: bool,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub range: Range,
    pub nature: Nature,
    pub is_spread: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Between its parentheses. `new A` has none, and this is where they would go.
    pub list: Range,
    pub has_parentheses: bool,
    /// The first of `f.call(this, a)`.
    pub receiver: Option<Range>,
    pub arguments: Vec<Argument>,
}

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

pub fn parameter(pattern: &Pat, whole: Range) -> Parameter {
    let (target, default) =
        pattern.as_assign().map_or((pattern, None), |it| (&*it.left, Some(&*it.right)));
    let name = target.as_rest().map_or(target, |it| &it.arg).as_ident();
    let is_optional = match target {
        Pat::Ident(it) => it.optional,
        Pat::Object(it) => it.optional,
        Pat::Array(it) => it.optional,
        _ => false,
    };
    let default = default.map(|it| (range(it), Nature::of(it)));
    Parameter {
        range: whole,
        name: name.map(|it| it.sym.clone()),
        default,
        is_optional,
        is_rest: target.is_rest(),
        is_property: false,
    }
}

/// swc leaves a name's type out of its range, and an arrow's `...` out of that of its rest.
fn with_type(pattern: &Pat) -> Range {
    let (start, annotation) = match pattern {
        Pat::Ident(it) => (range(it).start, &it.type_ann),
        Pat::Rest(it) => (range(&it.dot3_token).start, &it.type_ann),
        Pat::Array(it) => (range(it).start, &it.type_ann),
        Pat::Object(it) => (range(it).start, &it.type_ann),
        _ => return range(pattern),
    };
    Range::new(start, annotation.as_deref().map_or(0, |it| range(it).end).max(range(pattern).end))
}

impl Walk<'_> {
    /// What lies between the parentheses around `items`, or the first empty ones from `from` on.
    fn list(&self, items: impl Iterator<Item = Range>, from: u32) -> Option<Range> {
        let source = self.source;
        let is = |offset: u32, sign: char| source.slice(offset, source.end()).starts_with(sign);
        let items: Vec<_> = items.collect();
        let Some((first, last)) = items.first().zip(items.last()) else {
            let mut opens = source
                .slice(from, source.end())
                .match_indices('(')
                .map(|it| from + it.0 as u32 + 1);
            return opens
                .find(|it| is(source.next_token(*it), ')'))
                .map(|it| Range::new(it, source.next_token(it)));
        };
        let (start, after) = (source.previous_token_end(first.start), source.next_token(last.end));
        let end = if is(after, ',') { source.next_token(after + 1) } else { after };
        (start > 0 && is(start - 1, '(') && is(end, ')')).then(|| Range::new(start, end))
    }

    fn callable(
        &self,
        whole: Range,
        from: u32,
        receiver: Option<Range>,
        parameters: Vec<Parameter>,
        has_body: bool,
    ) -> Callable {
        let list =
            self.list(receiver.into_iter().chain(parameters.iter().map(|it| it.range)), from);
        Callable {
            whole,
            has_parentheses: list.is_some(),
            list: list.or(parameters.first().map(|it| it.range)).unwrap_or(whole),
            receiver,
            parameters,
            has_body,
        }
    }

    fn param(&self, param: &Param) -> Parameter {
        let own = with_type(&param.pat);
        parameter(
            &param.pat,
            Range::new(param.decorators.first().map_or(own.start, |it| range(it).start), own.end),
        )
    }

    fn function(&mut self, name: u32, function: &Function) {
        let from = function
            .type_params
            .as_deref()
            .map_or(name.max(range(function).start), |it| range(it).end);
        let parameters = function.params.iter().map(|it| self.param(it)).collect();
        let callable = self.callable(
            range(function),
            from,
            function.this_param.as_deref().map(range),
            parameters,
            function.body.is_some(),
        );
        self.sites.callables.entry(name).or_default().push(callable);
    }

    fn signature(&mut self, name: u32, whole: Range, parameters: &[TsFnParam]) {
        let patterns = parameters.iter().map(|it| match it.clone() {
            TsFnParam::Ident(it) => Pat::Ident(it),
            TsFnParam::Array(it) => Pat::Array(it),
            TsFnParam::Rest(it) => Pat::Rest(it),
            TsFnParam::Object(it) => Pat::Object(it),
        });
        let mut parameters: Vec<_> = patterns.map(|it| parameter(&it, with_type(&it))).collect();
        let receiver = parameters
            .first()
            .is_some_and(|it| it.name.as_deref() == Some("this"))
            .then(|| parameters.remove(0).range);
        let callable = self.callable(whole, name, receiver, parameters, false);
        self.sites.callables.entry(name).or_default().push(callable);
    }

    /// `name` has this type, or else this value.
    fn define(&mut self, name: u32, annotation: Option<&TsTypeAnn>, value: Option<&Expr>) {
        match annotation.map(|it| &*it.type_ann) {
            Some(TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it))) => {
                self.signature(name, range(it), &it.params)
            }
            // A named type has parameters of its own, and other users.
            Some(_) => return,
            None => {}
        }
        match value.map(Expr::unwrap_parens) {
            Some(Expr::Fn(FnExpr { ident, function })) => {
                self.function(name, function);
                self.sites.aliases.extend(ident.as_ref().map(|it| (name, range(it).start)));
            }
            Some(Expr::Arrow(arrow)) => {
                let parameters =
                    arrow.params.iter().map(|it| parameter(it, with_type(it))).collect();
                let callable =
                    self.callable(range(arrow), range(arrow).start, None, parameters, true);
                self.sites.callables.entry(name).or_default().push(callable);
            }
            Some(Expr::Class(it)) => self.constructors(name, &it.class),
            Some(other) => self.sites.aliases.extend(name_at(other).map(|it| (it, name))),
            None => {}
        }
    }

    fn constructors(&mut self, name: u32, class: &Class) {
        for constructor in class.body.iter().filter_map(ClassMember::as_constructor) {
            let parameters = constructor.params.iter().map(|it| match it {
                ParamOrTsParamProp::Param(plain) => self.param(plain),
                ParamOrTsParamProp::TsParamProp(property) => {
                    let pattern = match property.param.clone() {
                        TsParamPropParam::Ident(it) => Pat::Ident(it),
                        TsParamPropParam::Assign(it) => Pat::Assign(it),
                    };
                    let start = property
                        .decorators
                        .iter()
                        .map(|it| range(it).start)
                        .fold(range(property).start, u32::min);
                    Parameter {
                        is_property: true,
                        ..parameter(&pattern, Range::new(start, with_type(&pattern).end))
                    }
                }
            });
            let callable = self.callable(
                range(constructor),
                range(&constructor.key).end,
                None,
                parameters.collect(),
                constructor.body.is_some(),
            );
            self.sites.callables.entry(name).or_default().push(callable);
        }
    }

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

    fn arguments(&self, end: u32, arguments: Option<&[ExprOrSpread]>) -> Call {
        let all = arguments.unwrap_or_default().iter().map(|it| Argument {
            range: Range::new(
                it.spread.map_or(range(&it.expr), |it| range(&it)).start,
                range(&it.expr).end,
            ),
            nature: Nature::of(&*it.expr),
            is_spread: it.spread.is_some(),
        });
        let all: Vec<_> = all.collect();
        let start =
            self.source.previous_token_end(all.first().map_or(end - 1, |it| it.range.start));
        let list = if arguments.is_some() { Range::new(start, end - 1) } else { Range::empty(end) };
        Call { list, has_parentheses: arguments.is_some(), receiver: None, arguments: all }
    }

    fn call(&mut self, callee: &Expr, mut call: Call) {
        let through_call = member_of(unwrapped(callee)).filter(|it| {
            it.prop.is_ident_with("call") && call.arguments.first().is_some_and(|it| !it.is_spread)
        });
        let name = match member_of(unwrapped(callee)) {
            Some(it) if it.prop.is_ident_with("constructor") && unwrapped(&it.obj).is_this() => {
                self.owner
            }
            _ if unwrapped(callee).is_this() => self.static_owner,
            _ => name_at(callee),
        };
        if let Some(name) = name {
            self.sites.calls.entry(name).or_default().push(call.clone());
        }
        if let Some(name) = through_call.and_then(|it| name_at(&it.obj)) {
            call.receiver = Some(call.arguments.remove(0).range);
            self.sites.calls.entry(name).or_default().push(call);
        }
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
