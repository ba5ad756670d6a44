//! Functions and classes.
//!
//! Each function is a routine of its own. One that is called on the spot, as in
//! `(function () {})()`, is part of the routine around it.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::{Access, Action, property_key};
use super::{AsyncRoutine, Collector, Context, This};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{Routine, RoutineId, SloppyThis, Step, SymbolId, SymbolKind};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

/// How a function comes to be called.
#[derive(Clone, Default)]
pub struct Role<'a> {
    pub name: Option<&'a Atom>,
    /// The variable that holds it.
    pub holder: Option<SymbolId>,
    pub called_on_the_spot: bool,
    /// The name is that of a value which only leads to it: `get name() {}`, or
    /// `const name = once(() => {})`.
    pub is_indirect: bool,
    /// What it gets as `this`, if that depends on sloppy mode.
    pub receiver: Option<SloppyThis>,
}

oxc_index::define_index_type! {
    /// An entry of `Collector::functions`.
    pub struct FunctionId = u32;
}

/// A function that has its own `this` and `arguments`.
#[derive(Default)]
pub struct FunctionInfo {
    pub routine: RoutineId,
    pub strict: bool,
    pub own_name: Option<Atom>,
    /// Where a name could be inserted. `None` for a method.
    pub name_at: Option<u32>,
    /// Empty unless all are plain names, as only those are tied to `arguments`.
    pub parameters: Vec<SymbolId>,
    pub this_uses: Vec<Range>,
    /// It tests `this instanceof F`, and so is ready for a call without `new`.
    pub guards_this: bool,
    /// It hands `this` on, through `call` or `apply`.
    pub passes_this: bool,
    pub receiver: Option<SloppyThis>,
    /// The uses of `arguments`, each with whether it writes.
    pub argument_uses: Vec<(Range, bool)>,
    /// Each `arguments.callee`.
    pub callee_uses: Vec<Range>,
}

impl FunctionInfo {
    pub fn needs_this(&self) -> bool {
        self.passes_this || !self.this_uses.is_empty()
    }
}

impl Collector<'_> {
    pub(super) fn new_routine(&mut self, name: Option<&Atom>) -> RoutineId {
        let id = self.facts.routines.next_idx();
        self.facts.routines.push(Routine::default());
        self.pending.named_routines.extend(name.map(|name| (name.clone(), id)));
        id
    }

    /// Walks a function, arrow or class expression, and returns the routine that calling it runs.
    pub(super) fn function_value(&mut self, expr: &Expr, role: Role<'_>) -> RoutineId {
        match expr {
            Expr::Fn(FnExpr { ident, function }) => {
                let own_symbol =
                    ident.as_ref().map(|ident| self.declare_own_name(ident, range(function)));
                let first_info = self.functions.next_idx();
                let routine = self.function(function, ident.as_ref(), role);
                self.functions[first_info].name_at = Some(self.function_name_position(function));
                if let (Some(symbol), Some(ident)) = (own_symbol, ident) {
                    self.bindings[symbol].function = Some(first_info);
                    self.pending.named_routines.push((ident.sym.clone(), routine));
                }
                routine
            }
            Expr::Class(ClassExpr { ident, class }) => {
                if let Some(ident) = ident {
                    self.declare_own_name(ident, range(class));
                }
                self.class(class, role.name.or(ident.as_ref().map(|ident| &ident.sym)))
            }
            Expr::Arrow(arrow) => self.arrow(arrow, &role),
            _ => unreachable!("callers pass functions and classes only"),
        }
    }

    fn declare_own_name(&mut self, ident: &Ident, scope: Range) -> SymbolId {
        self.within(|at| at.scope = scope, |this| this.declare(ident, SymbolKind::Other, 0, false))
    }

    /// The offset after `function` or `function*`, where a name would go.
    pub(super) fn function_name_position(&self, function: &Function) -> u32 {
        let mut at = range(function).start;
        if function.is_async {
            at = self.source.next_token(at + "async".len() as u32);
        }
        at += "function".len() as u32;
        if function.is_generator { self.source.next_token(at) + 1 } else { at }
    }

    pub(super) fn function(
        &mut self,
        function: &Function,
        ident: Option<&Ident>,
        role: Role<'_>,
    ) -> RoutineId {
        let outer = self.at;
        function.decorators.visit_with(self);
        let routine = self.enter(range(function), function.is_async, function.is_generator, &role);
        let index = self.functions.next_idx();
        (self.at.function, self.at.this) = (Some(index), This::Function(index));
        if let Some(holder) = role.holder {
            self.bindings[holder].function = Some(index);
        }
        let body = function.body.as_ref().map_or(&[][..], |body| &body.stmts);
        let directives = self.directives(body.iter());
        self.functions.push(FunctionInfo {
            routine,
            strict: self.at.strict,
            own_name: ident.map(|ident| ident.sym.clone()),
            receiver: role.receiver,
            ..FunctionInfo::default()
        });
        for parameter in &function.params {
            parameter.decorators.visit_with(self);
            self.parameter(&parameter.pat);
        }
        if !self.at.strict {
            self.note_parameters(index, &function.params);
        }
        function.this_param.visit_with(self);
        function.type_params.visit_with(self);
        function.return_type.visit_with(self);
        self.statements(&body[directives..]);
        self.at = outer;
        routine
    }

    fn arrow(&mut self, arrow: &ArrowExpr, role: &Role<'_>) -> RoutineId {
        let outer = self.at;
        let routine = self.enter(range(arrow), arrow.is_async, false, role);
        for parameter in &arrow.params {
            self.parameter(parameter);
        }
        arrow.type_params.visit_with(self);
        arrow.return_type.visit_with(self);
        match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.body(body),
            ArrowFunctionBody::Expr(value) => self.returned_value(value),
        }
        self.at = outer;
        routine
    }

    fn body(&mut self, body: &FunctionBody) {
        let directives = self.directives(body.stmts.iter());
        self.statements(&body.stmts[directives..]);
    }

    fn parameter(&mut self, pattern: &Pat) {
        self.within(
            |at| at.can_await = false,
            |this| this.declare_pattern(pattern, SymbolKind::Parameter, 0),
        );
    }

    /// Moves the context into a function's body. The caller restores it.
    fn enter(
        &mut self,
        scope: Range,
        is_async: bool,
        is_generator: bool,
        role: &Role<'_>,
    ) -> RoutineId {
        let outer = self.at;
        let inside =
            Context { scope, block: None, in_any_function: true, can_await: is_async, ..outer };
        if role.called_on_the_spot && !is_async && !is_generator {
            self.at = inside;
            return outer.routine;
        }
        let routine = self.new_routine(role.name);
        self.facts.routines[routine].is_function = !role.is_indirect;
        if role.called_on_the_spot {
            self.step(scope.end, Step::Run { routine, discarded: true });
        }
        if let Some(holder) = role.holder {
            self.facts.symbols[holder].routine = Some(routine);
            self.bindings[holder].body = Some(scope);
        }
        self.at = Context {
            routine,
            conditional: false,
            returned: false,
            in_try: false,
            in_loop: false,
            ..inside
        };
        if is_async {
            self.effect(scope.start, Effects::writing(Resources::PROMISES));
            let ends_the_file = role.called_on_the_spot && outer.is_last && !outer.in_any_function;
            self.pending.async_routines.push(AsyncRoutine {
                routine,
                holder: role.holder,
                ends_the_file,
            });
        }
        routine
    }

    /// `${f}` and `f.toString()` give the text of a function.
    pub(super) fn note_stringified(&mut self, expr: &Expr) {
        match unwrapped(expr) {
            Expr::Fn(_) | Expr::Arrow(_) => self.pending.stringified_bodies.push(range(expr)),
            Expr::Ident(ident) if ident.ctxt != self.unresolved => {
                let symbol = self.symbol(ident);
                self.pending.stringified_symbols.push(symbol);
            }
            _ => {}
        }
    }

    /// Notes `callee(argument)`, since the callee may turn out to call `argument.toString()`.
    pub(super) fn note_passed_functions(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) {
        let unresolved = self.unresolved;
        let variable =
            |expr: &Expr| expr.as_ident().filter(|ident| ident.ctxt != unresolved).cloned();
        if let Some((callee, argument)) =
            variable(callee).zip(arguments.first().and_then(|it| variable(&it.expr)))
        {
            let pair = (self.symbol(&callee), self.symbol(&argument));
            self.pending.passed_variables.push(pair);
        }
    }

    /// Whoever gets a function back, as from `return () => {}`, is taken to call it. One that uses
    /// `this` is meant to become a method, and is not.
    pub(super) fn returned_value(&mut self, value: &Expr) {
        match unwrapped(value) {
            inner @ (Expr::Fn(_) | Expr::Arrow(_)) if self.at.routine != super::LOAD => {
                let info = self.functions.next_idx();
                let routine = self.function_value(inner, Role::default());
                if inner.is_arrow() || self.functions[info].this_uses.is_empty() {
                    self.step(range(value).end, Step::Run { routine, discarded: false });
                }
            }
            _ => self.expression(value, Access { is_result: true, ..Access::READ }),
        }
    }

    pub(super) fn class(&mut self, class: &Class, name: Option<&Atom>) -> RoutineId {
        let outer = self.at;
        (self.at.strict, self.at.class_routine) = (true, outer.routine);
        class.decorators.visit_with(self);
        class.implements.visit_with(self);
        class.type_params.visit_with(self);
        class.super_type_params.visit_with(self);
        self.note_class_getters_without_setters(class);
        if self.has_types {
            self.note_metadata(class);
        }
        let construction = self.new_routine(name);
        if let Some(parent) = &class.super_class {
            let sites_before = self.facts.sites.next_idx();
            self.expression(parent, Access::to(Action::Extend));
            if let Some(name) = name {
                let site = self.site_that_is(sites_before, parent);
                self.alias(name, unwrapped(parent), site);
            }
        }
        self.at = Context { this: This::Instance, function: None, can_await: false, ..self.at };
        for member in &class.body {
            self.class_member(member, construction);
        }
        self.at = outer;
        construction
    }

    fn class_member(&mut self, member: &ClassMember, construction: RoutineId) {
        let outer = self.at;
        match member {
            ClassMember::Method(ClassMethod { key, function, .. }) => {
                key.visit_with(self);
                let name = property_key(key);
                self.function(function, None, Role { name: name.as_ref(), ..Role::default() });
            }
            ClassMember::Constructor(constructor) => {
                let scope = range(constructor);
                self.at = Context { routine: construction, scope, in_any_function: true, ..outer };
                for parameter in &constructor.params {
                    match parameter {
                        ParamOrTsParamProp::Param(parameter) => {
                            parameter.decorators.visit_with(self);
                            self.parameter(&parameter.pat);
                        }
                        ParamOrTsParamProp::TsParamProp(property) => property.visit_with(self),
                    }
                }
                if let Some(body) = &constructor.body {
                    self.body(body);
                }
            }
            ClassMember::ClassProp(ClassProp { is_static: false, .. })
            | ClassMember::PrivateProp(PrivateProp { is_static: false, .. }) => {
                self.at.routine = construction;
                member.visit_children_with(self);
            }
            ClassMember::StaticBlock(block) => {
                self.at.scope = range(block);
                self.block(&block.body);
            }
            _ => member.visit_children_with(self),
        }
        self.at = outer;
    }
}
